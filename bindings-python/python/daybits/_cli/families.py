"""The subjects of a backup or a server: each family of keys, with what is known of its days."""

import dataclasses

from .._error import Error
from .._native import KeyPattern
from .._report import ONE_DAY, Subject
from .flags import with_flags
from .selection import Choice, Loaded
from .source import Source
from .survivors import last_thinned_day


def as_loaded(loaded: Loaded) -> Subject:
    """With every day that the keys have."""
    return Subject(
        loaded.keys.pattern,
        loaded.activity,
        loaded.may_be_unfinished,
        guesses=loaded.guesses,
        warnings=[with_flags(warning) for warning in loaded.warnings],
        notes=[*layout_of(loaded.keys), *(with_flags(note) for note in loaded.notes)],
    )


def layout_of(keys: KeyPattern) -> list[str]:
    if keys.layout == "day":
        layout = f"Each key is one {keys.period}, and user 1 is bit {1 + keys.shift}."
    elif keys.period == "day":
        layout = "Each key is one user's day, and any bit in it marks that day."
    else:
        first_day = "Monday" if keys.period == "week" else keys.epoch or "its first day"
        period = "history" if keys.epoch else keys.period
        layout = f"Each key is one user's {period}, and {first_day} is bit {keys.shift}."
    return [layout, "Days are those of the program that wrote the keys, in its own time zone."]


def whole_family(choice: Choice, source: Source) -> Subject:
    """For an export, which drops no day, but says if some are doubtful."""
    subject, taken = as_loaded(choice.load(source)), source.moment(choice.finding)
    if taken:
        doubt = taken.doubt_after(taken.last_true_day(subject.activity), subject.activity)
        subject.warnings.extend(filter(None, [doubt]))
    return subject


def family_until_taken(choice: Choice, source: Source) -> Subject:
    """Without the days after the backup. Its last day is whole if the backup came after that."""
    subject, taken = as_loaded(choice.load(source)), source.moment(choice.finding)
    if taken is None:
        return subject
    whole = subject.activity
    last = taken.last_true_day(whole)
    doubt = taken.doubt_after(last, whole)
    is_insisted_on = doubt is not None and choice.end == whole.end == choice.finding.family.end
    if whole.start <= last < whole.end and not is_insisted_on:
        # Loaded again, so that the gap up to a stray day is not taken for lost keys.
        shorter = as_loaded(dataclasses.replace(choice, end=last).load(source))
        subject = dataclasses.replace(shorter, may_be_unfinished=True)
        doubt = doubt and f"{doubt} Such days are left out; --end {whole.end} counts them."
    if doubt:
        subject.warnings.insert(0, doubt)
    if subject.may_be_unfinished and not taken.may_be_in(subject.activity.end):
        subject = dataclasses.replace(subject, may_be_unfinished=False)
    return subject


def warn_of_expiry(subject: Subject, choice: Choice, source: Source) -> None:
    taken = source.moment(choice.finding)
    last = taken and last_thinned_day(subject.activity, choice.keys, source, taken.instant)
    if last:
        subject.warnings.append(
            f"The keys' times to live show that those up to {last} have begun to expire, and are "
            "kept only for users who went on coming. So those days have too few users, their "
            f"retention is too high, and old users count as new: give --start {last + ONE_DAY}."
        )


def with_history(subject: Subject, choice: Choice, source: Source) -> Subject:
    """The users from before --start are not new."""
    earlier = dataclasses.replace(choice, start=None, end=subject.activity.start - ONE_DAY)
    if choice.start is None or not earlier.is_in_range():
        return subject
    try:
        before = earlier.load(source).activity
    except Error:
        doubt = "The keys before --start could not be read, so any older users count as new."
        return dataclasses.replace(subject, warnings=[*subject.warnings, doubt])
    return dataclasses.replace(subject, known_before=before.users_any(before.start, before.end))
