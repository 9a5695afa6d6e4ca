"""The ways to read a family, as the flags that choose each."""

import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._inspect import Family, Finding

if TYPE_CHECKING:
    from .._native import _Offer

# For each option that a family needs: how the command asks for it, and its flag.
REQUESTS = {
    "epoch": "no date was found in the names: if each key is one user's whole history, "
    "give --keys and --epoch, the day of bit 0",
    "year": "the names have no year: give --keys and --year",
    "segment_size": "if the other number is a segment, give --keys and --segment-size; "
    "if it names an app or a kind, write one in its place; if it is a user, write {uid}",
    "event": "another part of the names varies: give --keys and one as --event",
    "shift": "unsettled: no value has bit 0, or a bit past its days, "
    "so the first day may be bit 0 or bit 1: give --keys and --shift 0 or --shift 1",
}
BLANKS = {
    "epoch": ["--epoch", "DATE"],
    "year": ["--year", "YEAR"],
    "segment_size": ["--segment-size", "N"],
    "event": ["--event", "NAME"],
}


@dataclass(frozen=True)
class Way:
    flags: list[str]
    """With a word in capitals for each value that only the keys' owner knows."""
    meaning: str

    def __str__(self) -> str:
        return f"{shlex.join(self.flags)} if {self.meaning}"


def ways_to_read(family: Family) -> list[Way]:
    """The likeliest comes first. There is none if the keys leave no doubt."""
    ways = []
    for offer in family.offers:
        flags, meaning = flags_of(offer), offer["meaning"]
        if ids := " or ".join(f'"{uid}"' for uid in offer["not_users"]):
            ways.append(Way(flags, f"{meaning}, and no user is called {ids}"))
            ways.append(Way([*flags, "--map-ids"], f"{meaning}, and a user is called {ids}"))
        else:
            ways.append(Way(flags, meaning))
    return ways


def offers_for(family: Family, pattern: str) -> "list[_Offer]":
    """Those with this pattern, in which {yyyy}{MM} is the same as {yyyyMM}."""
    return [
        one for one in family.offers if without_braces(one["pattern"]) == without_braces(pattern)
    ]


def without_braces(pattern: str) -> str:
    return pattern.replace("{", "").replace("}", "")


def flags_of(offer: "_Offer") -> list[str]:
    pattern, needs = offer["pattern"], offer["needs"]
    flags = [f"--keys={pattern}"] if pattern.startswith("-") else ["--keys", pattern]
    if "{uid}" in pattern and "epoch" not in needs:
        flags += ["--shift", str(offer["options"]["shift"])]
    return flags + [word for need in needs for word in BLANKS[need]]


def notes_of(finding: Finding) -> list[str]:
    """Its notes, which ask for each option in the command's words."""
    requests = {note: REQUESTS[need] for need, note in finding.native.needs().items()}
    return [requests.get(note, note) for note in finding.family.notes]


def advice(finding: Finding) -> str:
    """Why a family is not loaded, and the flags that would load it."""
    ways = ways_to_read(finding.family)
    choice = f". Give {'; or '.join(map(str, ways))}" if ways else ""
    return f"{finding.family.pattern}: {'; '.join(notes_of(finding))}{choice}"


def guesses_of(family: Family) -> list[str]:
    """Its warnings, of which the last has the flags for each other reading."""
    guesses = [f"{warning[0].upper()}{warning[1:]}." for warning in family.warnings]
    ways = ways_to_read(family)
    if guesses and len(ways) > 1:
        likeliest, *others = ways
        guesses[-1] += f" Give {'; or '.join(map(str, others))}."
        guesses[-1] += f" If the guess is right, {shlex.join(likeliest.flags)} says so."
    return guesses
