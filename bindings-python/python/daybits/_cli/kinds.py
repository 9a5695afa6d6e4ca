"""The subjects of a file of events: all its events together, and each kind."""

import dataclasses
import datetime as dt
import functools
import operator
from argparse import Namespace

from .._activity import Activity
from .._error import Error
from .._report import ONE_DAY, Subject, active_days
from .events import Events
from .events.columns import listing
from .flags import with_flags
from .timing import Moment

ANY_EVENT = "Any event"


def kinds_of(events: Events, arguments: Namespace) -> list[Subject]:
    """A subject for each kind of event, the most frequent first, or for the one of --event."""
    kinds = events.load(arguments.start, arguments.end)
    spans = [active_days(activity) for activity in kinds.values()]
    first, last = min(first for first, _ in spans), max(last for _, last in spans)
    if arguments.event is not None:
        kinds = {arguments.event: named_kind(kinds, arguments.event)}

    shared = []
    if rows := events.half_empty_rows:
        have = "1 row has" if rows == 1 else f"{rows:,} rows have"
        shared.append(f"{have} no id or no date, and cannot be counted.")
    subjects = [
        Subject(
            name or events.source.short_name,
            # An early --start or a late --end is no evidence that nobody came.
            activity.between(first, last),
            may_be_unfinished=arguments.end != last,
            warnings=shared + own_warnings(name, activity),
            notes=notes_on(events),
        )
        for name, activity in kinds.items()
    ]
    return sorted(subjects, key=lambda one: (-int(one.activity.active()["users"].sum()), one.name))


def named_kind(kinds: dict[str, Activity], name: str) -> Activity:
    if "" in kinds:
        raise Error("--event needs a column of the events' names: give --event-column")
    if name not in kinds:
        raise Error(f"no event is named {name!r}: give --event one of {listing(sorted(kinds))}")
    return kinds[name]


def own_warnings(name: str, activity: Activity) -> list[str]:
    warnings = (one.removeprefix(f"for {name!r}, ") for one in activity.warnings)
    # A file's ids have no flag like --map-ids, and need none to be counted rightly.
    return [with_flags(one.removesuffix("; if it is, give ids an IdMap")) for one in warnings]


def notes_on(events: Events) -> list[str]:
    ids, dates = events.columns["uid"], events.columns["date"]
    notes = [f"Each value of the column {ids!r} is one user, and {dates!r} says when they came."]
    if events.date_format:
        notes.append(f"The dates were read as with --date-format {events.date_format}.")
    if events.time_zone:
        return [*notes, f"Days are those of the time zone {events.time_zone}."]
    return [*notes, "Days are as the file writes them, with no change of time zone."]


def together(kinds: list[Subject]) -> Subject:
    """A user is active on the days on which they have any event."""
    if len(kinds) == 1:
        return kinds[0]
    activity = functools.reduce(operator.or_, (kind.activity for kind in kinds))
    shared = [one for one in kinds[0].warnings if all(one in kind.warnings for kind in kinds)]
    return dataclasses.replace(kinds[0], name=ANY_EVENT, activity=activity, warnings=shared)


def without_future(subjects: list[Subject], arguments: Namespace) -> list[Subject]:
    """They share one range, and the first has the days of all."""
    now, whole = Moment(dt.datetime.now(dt.UTC), "now"), subjects[0].activity
    last = now.last_true_day(whole)
    doubt = now.doubt_after(last, whole)
    if doubt is None or arguments.end == whole.end:
        return subjects
    if last >= whole.start:
        doubt += f" Such days are left out; --end {whole.end} counts them."
    return [
        dataclasses.replace(
            one,
            activity=one.activity.between(whole.start, last if last >= whole.start else whole.end),
            warnings=[doubt, *one.warnings],
        )
        for one in subjects
    ]


def with_history(main: Subject, events: Events, arguments: Namespace) -> Subject:
    """The users from before --start are not new."""
    if arguments.start is None:
        return main
    try:
        earlier = events.load(None, arguments.start - ONE_DAY)
    except Error as why:
        if why.kind == "missing":
            return main
        doubt = f"Old users count as new, since the days before --start cannot be read: {why}"
        return dataclasses.replace(main, warnings=[*main.warnings, doubt])
    wanted = [one for name, one in earlier.items() if arguments.event in (None, name)]
    if not wanted:
        return main
    before = functools.reduce(operator.or_, wanted)
    return dataclasses.replace(main, known_before=before.users_any(before.start, before.end))
