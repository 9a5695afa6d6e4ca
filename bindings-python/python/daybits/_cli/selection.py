"""Which families a command is about, and loading each with what `inspect` found."""

import datetime as dt
import re
import shlex
from argparse import Namespace
from dataclasses import dataclass, field
from typing import Any

from .._activity import Activity
from .._error import Error
from .._inspect import Family, Finding
from .._native import Found, KeyPattern
from .._report import active_days
from .arguments import PATTERN_OPTIONS
from .offers import advice, guesses_of, notes_of, offers_for
from .source import Source

__all__ = ["Choice", "Loaded", "advice", "choose", "findings_of", "of_days", "plan_of"]

MOST_NAMED_DAYS = 5


@dataclass
class Plan:
    """The days that the keys have, and the options without which a loader would refuse them."""

    start: dt.date | None
    end: dt.date | None
    tolerances: dict[str, str]


def plan_of(finding: Finding, keys: KeyPattern) -> Plan:
    start, end, allow_missing, ignore_strays = finding.native.plan(keys)
    if keys.epoch:
        # Such keys never end, and in some time zone it is tomorrow already.
        end = dt.date.today() + dt.timedelta(1)
    tolerances = {"missing": "empty"} if allow_missing else {}
    tolerances |= {"stray": "ignore"} if ignore_strays else {}
    return Plan(start, end, tolerances)


@dataclass
class Loaded:
    keys: KeyPattern
    activity: Activity
    notes: list[str]
    warnings: list[str]
    may_be_unfinished: bool
    """Whether its last day, or week or month, is the last that the source has."""
    guesses: list[str]
    """What could have moved a date or made up a user. These come before the warnings."""


@dataclass
class Choice:
    keys: KeyPattern
    finding: Finding
    start: dt.date | None
    end: dt.date | None
    guesses: list[str] = field(default_factory=list)
    not_users: list[str] = field(default_factory=list)
    """The ids to leave out, with * for any text."""

    def load(self, source: Source) -> Loaded:
        family, plan = self.finding.family, plan_of(self.finding, self.keys)
        start, end = self.days()
        if not self.is_in_range():
            raise Error(
                f"{self.keys.pattern} has no day in that range, only {plan.start} to {plan.end}"
            )
        options: dict[str, Any] = {"start": start, "end": end}
        warnings = []
        try:
            activity = source.load(self.keys, **options)
        except Error as why:
            # What inspect has counted is put up with, and said.
            if why.kind not in plan.tolerances:
                raise
            activity = source.load(self.keys, **options, **plan.tolerances)
            warnings += [about_absent_keys(activity)] if "missing" in plan.tolerances else []
            warnings += [about_stray_bits(family)] if "stray" in plan.tolerances else []
        if self.not_users:
            activity = without_ids(activity, self.not_users)
        if self.end is None and self.keys.layout != "day":
            activity = activity.between(activity.start, active_days(activity)[1])
        is_cut = self.end is not None and self.end < (family.end or dt.date.min)
        notes = notes_of(self.finding)
        notes += [f'the keys with "{uid}" for an id are left out' for uid in self.not_users]
        warnings += activity.warnings
        return Loaded(self.keys, activity, notes, warnings, not is_cut, self.guesses)

    def days(self) -> tuple[dt.date | None, dt.date | None]:
        """The range that was asked for, cut to what the keys have."""
        plan = plan_of(self.finding, self.keys)
        return (
            max(filter(None, [self.start, plan.start]), default=None),
            min(filter(None, [self.end, plan.end]), default=None),
        )

    def is_in_range(self) -> bool:
        start, end = self.days()
        return start is None or end is None or start <= end


def about_absent_keys(activity: Activity) -> str:
    counts = activity.active(period=activity.period)
    empty = [str(date) for date in counts["date"][counts["users"] == 0].tolist()]
    named = ", ".join(empty[:MOST_NAMED_DAYS]) + " and more" * (len(empty) > MOST_NAMED_DAYS)
    return (
        "Some periods have no key, and count as ones in which nobody was active. "
        + (f"With or without a key, these dates are empty: {named}. " if empty else "")
        + "If keys expired, streaks and retention are too low: give a later --start."
    )


def about_stray_bits(family: Family) -> str:
    dropped = "Bits that can be no real day were dropped."
    if not family.strays:
        return dropped
    return (
        f"{dropped} They were in {family.strays:,} of {family.count:,} keys. If the program counts "
        "months from 0, or days from the end of a key, the other dates are wrong too."
    )


def without_ids(activity: Activity, forms: list[str]) -> Activity:
    start, end = activity.start, activity.end
    is_left_out = re.compile("|".join(re.escape(form).replace(r"\*", ".*") for form in forms))
    everyone = activity.uids(activity.users_any(start, end)).tolist()
    uids = [uid for uid in everyone if is_left_out.fullmatch(str(uid))]
    if not uids:
        return activity
    left_out = activity.select(uids)
    days = {start + dt.timedelta(day): left_out for day in range((end - start).days + 1)}
    return activity - Activity.from_days(days)


def findings_of(source: Source) -> list[Finding]:
    try:
        return source.findings()
    except Error as why:
        # The file's keys are all in other databases, which the message names.
        if why.kind != "missing":
            raise
        raise Error(f"{why}, which --db picks") from None


def elsewhere(source: Source, findings: list[Finding]) -> str:
    """The end of a message that this database lacks what was wanted."""
    if source.client:
        return "; --db picks another database"
    others = findings[0].other_databases if findings else []
    return "".join(f"; db {number} has keys too, so try --db {number}" for number in others)


def about_plain_marks(findings: list[Finding]) -> str:
    """`SET signin:7:2026-12-01 1` makes no bitmap, but its key can be read as one."""
    patterns = (one.family.pattern for one in findings)
    marks = next((one for one in patterns if "{uid}" in one and re.search("{[^u}]*d", one)), None)
    if marks is None:
        return ""
    return f"; if any value marks its user's day, give {shlex.join(['--keys', marks])}"


def choose(source: Source, arguments: Namespace) -> tuple[list[Choice], list[Finding]]:
    """What to load, and the families of bitmaps that are not settled enough for that."""
    start, end = arguments.start, arguments.end
    given = {name: getattr(arguments, name) for name in PATTERN_OPTIONS}
    given = {name: value for name, value in given.items() if value is not None}
    given |= {"map_ids": True} if arguments.map_ids else {}
    if arguments.keys is not None:
        keys = KeyPattern(arguments.keys, **given)
        return [named_choice(finding_of(keys, source), keys, given, start, end)], []
    if given:
        raise Error(f"--{next(iter(given)).replace('_', '-')} goes with --keys")

    findings = findings_of(source)
    bitmaps = [one for one in findings if one.family.holds == "bitmap"]
    if not bitmaps:
        raise Error(
            f"{source.name} has no bitmap in this database, whose keys `daybits inspect` lists"
            + elsewhere(source, findings)
            + about_plain_marks(findings)
        )
    choices = [
        Choice(one.family.keys, one, start, end, guesses_of(one.family), one.family.not_users)
        for one in bitmaps
        if one.family.keys
    ]
    unsettled = [one for one in bitmaps if not one.family.keys]
    # The largest family with dates comes first. One with none may well be a cache.
    main = bitmaps[0]
    if not choices or (not main.family.keys and arguments.command != "show"):
        raise Error(f"give --keys and its options for {advice(main)}")
    return choices, unsettled


def named_choice(
    finding: Finding,
    keys: KeyPattern,
    given: dict[str, Any],
    start: dt.date | None,
    end: dt.date | None,
) -> Choice:
    """The user's own pattern, with what inspect knows of its keys where the user is silent."""
    has_a_bit_for_each_day = keys.layout != "day" and keys.period != "day" and not keys.epoch
    is_shift_open = has_a_bit_for_each_day and "shift" not in given
    guesses = check_shift(finding, keys) if is_shift_open else []
    # The core cannot tell --shift 0 from no shift, so what was given goes on top.
    options: dict[str, Any] = finding.native.keys_for(keys)._options() | given
    offers = offers_for(finding.family, keys.pattern)
    not_users = offers[0]["not_users"] if offers and "map_ids" not in given else []
    return Choice(KeyPattern(keys.pattern, **options), finding, start, end, guesses, not_users)


def check_shift(finding: Finding, keys: KeyPattern) -> list[str]:
    """Refuses keys that do not show the bit of their first day. A mere guess at it is a warning."""
    family = finding.family
    offers = offers_for(family, keys.pattern)
    shifts = list(dict.fromkeys(offer["options"]["shift"] for offer in offers))
    is_found = family.keys is not None or family.shift is not None
    if len(shifts) == 1 or (not shifts and is_found):
        return []
    if family.shift is None or not shifts:
        raise Error(f"give --shift 0 or --shift 1, as the bit of the first day in {keys.pattern}")
    return [
        f"No value has bit 0, so it is a guess that the first day is bit {shifts[0]}. "
        f"If it is bit {shifts[1]}, every date here is a day out: give --shift {shifts[1]}."
    ]


def finding_of(keys: KeyPattern, source: Source) -> Finding:
    findings = findings_of(source)
    position = Found.position([finding.native for finding in findings], keys)
    if position is None:
        bitmaps = [one.family.pattern for one in findings if one.family.holds == "bitmap"]
        found = ", ".join(bitmaps[:5]) or "no key"
        raise Error(
            f"no key fits {keys.pattern}; the bitmaps are in {found}{elsewhere(source, findings)}"
        )
    return findings[position]


def of_days(choices: list[Choice], _unsettled: list[Finding]) -> list[Choice]:
    """Those that tell on which days a user came, and have any in the range."""
    kept = [
        one for one in choices if one.keys.layout != "day" or one.keys.period in ("hour", "day")
    ]
    if not kept:
        raise Error(f"{choices[0].keys.pattern} does not say on which days a user came")
    # If none has a day in the range, loading the first says so.
    return [one for one in kept if one.is_in_range()] or kept[:1]
