"""`daybits inspect`."""

import json
from argparse import Namespace
from typing import Any

from .._inspect import Family
from .selection import tolerances
from .source import Source
from .terminal import aligned, say

# A database may have thousands of small families that are of no use here.
MOST_WITHOUT_DAYS = 15


def list_families(source: Source, arguments: Namespace) -> None:
    families = source.families()
    if arguments.json:
        print(json.dumps([as_json(source, family) for family in families], indent=2))
        return
    if not families:
        say(f"{source.name} has no string key in this database.")
        return
    of_days = sum(family.holds == "bitmap" and family.start is not None for family in families)
    shown = families[: of_days + MOST_WITHOUT_DAYS]
    rows = [["pattern", "keys", "holds", "a bit is", "from", "to"], *map(row_of, shown)]
    for line in aligned(rows, numbers=1):
        say(line)
    if len(shown) < len(families):
        say(f"and {len(families) - len(shown):,} smaller families, which --json lists")

    shared = [note for note in shown[0].notes if all(note in family.notes for family in shown)]
    shared = shared if len(shown) > 1 else []
    for family in shown:
        lines = [f"- {note}" for note in family.notes if note not in shared]
        lines += filter(None, [load_line(source, family)])
        if lines:
            say()
            say(family.pattern)
            for line in lines:
                say(f"  {line}")
    for note in shared:
        say()
        say(f"For all: {note}")


def row_of(family: Family) -> list[str]:
    bit = ""
    if family.keys:
        bit = "a user" if family.keys.layout == "day" else f"a day of the {family.keys.period}"
    dates = (str(date or "") for date in (family.start, family.end))
    return [family.pattern, f"{family.count:,}", family.holds, bit, *dates]


def load_line(source: Source, family: Family) -> str | None:
    if family.keys is None:
        return None
    keys = f"daybits.{family.keys!r}" if family.keys._options() else repr(family.pattern)
    options = (f"{name}={value!r}" for name, value in tolerances(family).items())
    return source.call(keys, f"'{family.start}'", f"'{family.end}'", *options)


def as_json(source: Source, family: Family) -> dict[str, Any]:
    keys = family.keys
    return vars(family) | {
        "example": family.example.decode(errors="backslashreplace"),
        "keys": keys and {"pattern": keys.pattern, **keys._options()},
        "layout": keys and keys.layout,
        "period": keys and keys.period,
        "shift": keys.shift if keys else family.shift,
        "start": family.start and str(family.start),
        "end": family.end and str(family.end),
        "python": load_line(source, family),
    }
