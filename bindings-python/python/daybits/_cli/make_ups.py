"""Keys that mark which sign-ins were made up later. They explain a family, and are none."""

import dataclasses
import datetime as dt
import re
from typing import Any

from .._error import Error
from .._inspect import Finding
from .._native import KeyPattern
from .._report import Subject
from .families import as_loaded
from .selection import Choice
from .source import Source

# As in makeup:7:202605, but not in sign:7:202605.
MAKE_UP_WORDS = re.compile(r"ma[kd]e[-_]?up|re[-_]?sign|retro|repair|supplement|buqian|补签", re.I)


def with_make_ups(subjects: list[Subject]) -> list[Subject]:
    """Keys that are named for make-ups, and only repeat days of others, are no product."""
    marks = [one for one in subjects if MAKE_UP_WORDS.search(one.name)]
    kept = []
    for subject in subjects:
        own = next(
            (one for one in marks if one is not subject and marks_days_of(one, subject)), None
        )
        kept.append(dataclasses.replace(subject, made_up=own))
    taken = {one.made_up.name for one in kept if one.made_up}
    return [one for one in kept if one.name not in taken or one.made_up]


def marks_days_of(marks: Subject, signed: Subject) -> bool:
    marked, days = marks.activity, signed.activity
    if MAKE_UP_WORDS.search(signed.name) or not marked.period == days.period == "day":
        return False
    if not (days.start <= marks.shown.start and marked.end <= days.end):
        return False
    others = marks.shown - days.between(marks.shown.start, marked.end)
    return others.count_any(others.start, others.end) == 0


def with_make_up_keys(
    subjects: list[Subject], choices: list[Choice], unsettled: list[Finding], source: Source
) -> list[Subject]:
    """Make-ups may be too few to show their own layout, so they are tried with the sign-ins'."""
    main, *others = with_make_ups(subjects)
    choice = next(one for one in choices if one.keys.pattern == main.name)
    if main.made_up or choice.keys.layout == "day":
        return [main, *others]
    for finding in [*unsettled, *(one.finding for one in choices)]:
        for pattern in filter(MAKE_UP_WORDS.search, readings_of(finding)):
            marks = loaded_like(choice, pattern, finding, main.activity.end, source)
            if marks and marks_days_of(marks, main):
                others = [one for one in others if one.name != finding.family.pattern]
                return [dataclasses.replace(main, made_up=marks), *others]
    return [main, *others]


def readings_of(finding: Finding) -> list[str]:
    offered = (offer["pattern"] for offer in finding.family.offers)
    return list(dict.fromkeys([finding.family.pattern, *offered]))


def loaded_like(
    sign_ins: Choice, pattern: str, finding: Finding, end: dt.date, source: Source
) -> Subject | None:
    options: dict[str, Any] = sign_ins.keys._options()
    try:
        keys = KeyPattern(pattern, **options)
        if keys.layout != sign_ins.keys.layout:
            return None
        return as_loaded(Choice(keys, finding, sign_ins.start, end).load(source))
    except Error:
        return None


def is_explained(finding: Finding, main: Subject) -> bool:
    return main.made_up is not None and main.made_up.name in readings_of(finding)
