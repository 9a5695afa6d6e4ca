"""What each command is about: the families of a backup or a server, or the kinds of event."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from .._error import Error
from .._inspect import Finding
from .._report import Subject
from .arguments import EVENT_OPTIONS, KEY_OPTIONS
from .events import are_events
from .flags import flag_of, with_flags
from .offers import advice
from .source import Source
from .terminal import say


def is_of_events(source: Source, arguments: Namespace) -> bool:
    """Whether the source is files of events. It refuses the flags that are for the other kind."""
    if arguments.start and arguments.end and arguments.start > arguments.end:
        raise Error(f"--start {arguments.start} is after --end {arguments.end}")
    of_events = source.client is None and are_events(source.files, arguments)
    for name in KEY_OPTIONS if of_events else EVENT_OPTIONS:
        value = getattr(arguments, name)
        if value is not None and value is not False:
            meant_for = "Redis keys" if of_events else "a CSV or Parquet file"
            raise Error(f"{flag_of(name)} is for {meant_for}, and {source.name} is not that")
    return of_events


def print_left_out(unsettled: Sequence[Finding]) -> None:
    """A lone key is no family, and is passed over."""
    for finding in unsettled:
        if "{" in finding.family.pattern:
            say(f"left out {with_flags(advice(finding))}", file=sys.stderr)


def print_doubts(subjects: Sequence[Subject]) -> None:
    """Guesses come first. A doubt that several subjects share is said once."""
    names: dict[str, list[str]] = {}
    guesses = [(guess, one.name) for one in subjects for guess in one.guesses]
    warnings = [(warning, one.name) for one in subjects for warning in one.warnings]
    for doubt, name in guesses + warnings:
        names.setdefault(doubt, []).append(name)
    for doubt, about in names.items():
        is_about_all = len(about) == len(subjects) > 1
        say(f"warning: {'' if is_about_all else ', '.join(about) + ': '}{doubt}", file=sys.stderr)
