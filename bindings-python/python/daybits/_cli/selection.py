"""Which families a command is about, and loading each with what `inspect` found."""

import datetime as dt
import re
import sys
from argparse import Namespace
from dataclasses import dataclass
from typing import Any

from .._activity import Activity
from .._error import Error
from .._inspect import Family
from .._native import KeyPattern
from .arguments import PATTERN_OPTIONS
from .source import Source
from .terminal import say

JAVA_STREAM = b"\xac\xed"


@dataclass
class Loaded:
    keys: KeyPattern
    activity: Activity
    notes: list[str]
    warnings: list[str]
    may_be_unfinished: bool
    """Whether its last day, or week or month, is the last that the source has."""

    def print_warnings(self) -> None:
        for warning in self.warnings:
            say(f"warning: {self.keys.pattern}: {warning}", file=sys.stderr)


@dataclass
class Choice:
    keys: KeyPattern
    family: Family
    has_its_dates: bool
    """Whether the keys read the family's names as inspect did."""
    start: dt.date | None
    end: dt.date | None

    def load(self, source: Source) -> Loaded:
        first, last = self.known_days()
        start, end = self.days()
        if not self.is_in_range():
            raise Error(f"{self.keys.pattern} has no day in that range, only {first} to {last}")
        options: dict[str, Any] = {"start": start, "end": end}
        warnings = []
        try:
            activity = source.load(self.keys, **options)
        except Error as why:
            # What inspect has counted is put up with, and said.
            allowed = tolerances(self.family)
            # Names with no year do not tell which of its months to expect.
            allowed |= {"missing": "empty"} if self.keys.year else {}
            if why.kind not in allowed:
                raise
            activity = source.load(self.keys, **options, **allowed)
            warnings = [TOLERATED[name] for name in allowed]
        if self.end is None and self.keys.layout != "day":
            activity = activity.between(activity.start, active_days(activity)[1])
        is_cut = self.end is not None and self.end < (self.family.end or dt.date.min)
        return Loaded(
            self.keys, activity, self.family.notes, warnings + activity.warnings, not is_cut
        )

    def days(self) -> tuple[dt.date | None, dt.date | None]:
        """The range that was asked for, cut to what the keys have."""
        first, last = self.known_days()
        return (
            max(filter(None, [self.start, first]), default=None),
            min(filter(None, [self.end, last]), default=None),
        )

    def is_in_range(self) -> bool:
        start, end = self.days()
        return start is None or end is None or start <= end

    def known_days(self) -> tuple[dt.date | None, dt.date | None]:
        if self.keys.epoch:
            return self.keys.epoch, dt.date.today() + dt.timedelta(1)
        if self.keys == self.family.keys:
            return self.family.start, self.family.end
        if self.has_its_dates and self.family.end:
            # Under another shift, the last day that anyone signed is another day of its key.
            return self.family.start, self.keys.expires(self.family.end, 0) - dt.timedelta(1)
        if self.keys.year and self.keys.layout != "day":
            return days_of_year(self.keys.year, self.keys.period)
        return None, None


TOLERATED = {
    "missing": "Some periods have no key, and count as ones in which nobody was active. "
    "If keys expired, streaks and retention are too low: give a later --start.",
    "stray": "Bits that can be no real day were dropped.",
}


def tolerances(family: Family) -> dict[str, str]:
    """The options without which a loader would refuse it."""
    needed = {"missing": family.gaps and "empty", "stray": family.strays and "ignore"}
    return {name: value for name, value in needed.items() if value}


def days_of_year(year: int, period: str) -> tuple[dt.date, dt.date]:
    if period == "week":
        first, following = (dt.date.fromisocalendar(one, 1, 1) for one in (year, year + 1))
        return first, following - dt.timedelta(1)
    return dt.date(year, 1, 1), dt.date(year, 12, 31)


def active_days(activity: Activity) -> tuple[dt.date, dt.date]:
    """The first and the last day on which anybody came."""
    daily = activity.active()
    dates = daily["date"][daily["users"] > 0].tolist() or [activity.start, activity.end]
    return dates[0], dates[-1]


def choose(source: Source, arguments: Namespace) -> tuple[list[Choice], list[Family]]:
    """What to load, and the families of bitmaps that are not settled enough for that."""
    start, end = arguments.start, arguments.end
    if start and end and start > end:
        raise Error(f"--start {start} is after --end {end}")
    given = {name: getattr(arguments, name) for name in PATTERN_OPTIONS}
    given = {name: value for name, value in given.items() if value is not None}
    given |= {"map_ids": True} if arguments.map_ids else {}
    if arguments.keys is not None:
        keys = KeyPattern(arguments.keys, **given)
        return [named_choice(source.families(), keys, given, start, end)], []
    if given:
        raise Error(f"--{next(iter(given)).replace('_', '-')} goes with --keys")

    bitmaps = [family for family in source.families() if family.holds == "bitmap"]
    choices = [Choice(family.keys, family, True, start, end) for family in bitmaps if family.keys]
    unsettled = [family for family in bitmaps if not family.keys]
    if not choices and unsettled:
        first = unsettled[0]
        raise Error(f"give --keys and its options for {first.pattern}: {advice(first)}")
    if not choices:
        raise Error(
            f"{source.name} has no bitmap in this database: `daybits inspect` lists its keys"
        )
    return choices, unsettled


def named_choice(
    families: list[Family],
    keys: KeyPattern,
    given: dict[str, Any],
    start: dt.date | None,
    end: dt.date | None,
) -> Choice:
    """The user's own pattern, with what inspect knows of its keys where the user is silent."""
    family = family_of(keys, families)
    inferred: dict[str, Any] = family.keys._options() if family.keys else {}
    if family.example.startswith(JAVA_STREAM):
        inferred["serializer"] = "java"
    if keys.layout != "day" and not family.keys:
        inferred |= {"shift": family.shift, "map_ids": True}
        if family.shift is None and "shift" not in given and not keys.epoch:
            raise Error(f"give --shift 0 or 1, as the bit of the first day in {keys.pattern}")
    if is_within(keys, family):
        return Choice(KeyPattern(keys.pattern, **inferred | given), family, True, start, end)
    # Of another reading of the same names, nothing else holds.
    wrapping: dict[str, Any] = {"serializer": inferred.get("serializer")}
    return Choice(KeyPattern(keys.pattern, **wrapping | given), family, False, start, end)


def family_of(keys: KeyPattern, families: list[Family]) -> Family:
    options: dict[str, Any] = keys._options() | {"serializer": "java"}
    wrapped = KeyPattern(keys.pattern, **options)
    fitting = [family for family in families if is_within(keys, family)] or [
        family for family in families if keys.parse(family.example) or wrapped.parse(family.example)
    ]
    if not fitting:
        found = ", ".join([one.pattern for one in families if one.holds == "bitmap"][:5])
        raise Error(f"no key fits {keys.pattern}; the bitmaps are in {found or 'no key'}")
    return max(fitting, key=lambda family: family.count)


def is_within(keys: KeyPattern, family: Family) -> bool:
    """Whether it is the family's pattern, but for braces and for what stands for an event."""
    fixed_parts = re.split(r"\{event}|\{segment}|\*", family.pattern)
    form = ".+".join(re.escape(re.sub("[{}]", "", part)) for part in fixed_parts)
    texts = [keys.pattern, keys.pattern.replace("{event}", keys.event or "*")]
    return any(re.fullmatch(form, re.sub("[{}]", "", text)) for text in texts)


def advice(family: Family) -> str:
    """Its notes, in the command's words."""
    notes = "; ".join(family.notes).replace(", or load them all with by_event", "")
    return notes.replace("give a KeyPattern", "give --keys and")


def of_days(choices: list[Choice], unsettled: list[Family]) -> list[Choice]:
    """Those that tell on which days a user came, and have any in the range. It names the rest."""
    for family in unsettled:
        if "{" in family.pattern:
            say(f"left out {family.pattern}: {advice(family)}", file=sys.stderr)
    kept = [
        one for one in choices if one.keys.layout != "day" or one.keys.period in ("hour", "day")
    ]
    if not kept:
        raise Error(f"{choices[0].keys.pattern} does not say on which days a user came")
    # If none has a day in the range, loading the first says so.
    return [one for one in kept if one.is_in_range()] or kept[:1]
