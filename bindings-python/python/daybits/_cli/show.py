"""`daybits show`."""

import datetime as dt
import itertools
from argparse import Namespace

from .._error import Error
from .._report import Subject
from .._results import Cell, Streak
from .._sign_ins import SignIns
from .events import read_events
from .families import family_until_taken
from .kinds import kinds_of, together, without_future
from .make_ups import is_explained, with_make_up_keys
from .selection import choose, of_days
from .source import Source
from .subjects import is_of_events, print_doubts, print_left_out
from .terminal import say

MONTHS_ACROSS = 2
RECENT_MONTHS = 4
WEEKDAYS = " Mo  Tu  We  Th  Fr  Sa  Su "


def show(source: Source, arguments: Namespace) -> None:
    uid = arguments.uid.strip()
    subjects = subjects_of(source, arguments)
    found = [(one, days) for one in subjects if (days := days_of(one, uid)) and days.dates()]
    if not found:
        raise Error(f"user {uid} has no day in {', '.join(one.name for one in subjects)}")
    print_doubts([subject for subject, _ in found])
    for subject, days in found:
        say(f"User {uid} in {subject.name}")
        for line in calendar(subject, days, is_whole=arguments.start is not None):
            say(line)
        marks = subject.made_up and days_of(subject.made_up, uid)
        if marks and marks.dates():
            say(f"Made up later, and counted as signed: {', '.join(map(str, marks.dates()))}")
        say()


def subjects_of(source: Source, arguments: Namespace) -> list[Subject]:
    if is_of_events(source, arguments):
        with read_events(source, arguments) as events:
            return without_future([together(kinds_of(events, arguments))], arguments)
    settled, unsettled = choose(source, arguments)
    choices = of_days(settled, unsettled)
    subjects = [family_until_taken(choice, source) for choice in choices]
    subjects = with_make_up_keys(subjects, choices, unsettled, source)
    print_left_out([one for one in unsettled if not is_explained(one, subjects[0])])
    return subjects


def days_of(subject: Subject, uid: str) -> SignIns | None:
    try:
        return subject.activity.sign_ins(uid)
    except Error as why:
        # Text is no id in a family of numbers.
        if why.kind != "range":
            raise
        return None


def calendar(subject: Subject, days: SignIns, is_whole: bool) -> list[str]:
    """The months up to the user's last, and their streak on the last day of the data."""
    today, dates = subject.activity.end, days.dates()
    first, last = (date.year * 12 + date.month - 1 for date in (dates[0], dates[-1]))
    months = [month_lines(days, month, today) for month in range(first, last + 1)]
    shown = months if is_whole else months[-RECENT_MONTHS:]
    lines = [""]
    for at in range(0, len(shown), MONTHS_ACROSS):
        beside = itertools.zip_longest(*shown[at : at + MONTHS_ACROSS], fillvalue="")
        lines += ["   ".join(part.ljust(len(WEEKDAYS)) for part in row).rstrip() for row in beside]
        lines.append("")
    streak = days.streak(today, grace=subject.may_be_unfinished)
    earlier = "; --start shows earlier months" if len(shown) < len(months) else ""
    return [
        *lines,
        f"Signed [n] on {len(dates):,} of the days from {dates[0]} to {dates[-1]}{earlier}",
        f"Streak on {today}: {length_of(streak)}",
        f"Longest: {length_of(days.longest_streak(today))}",
    ]


def month_lines(days: SignIns, month: int, today: dt.date) -> list[str]:
    name = f"{month // 12:04}-{month % 12 + 1:02}"
    weeks = days.month_grid(name, today).weeks
    return [f" {name}", WEEKDAYS, *("".join(map(day_text, week)) for week in weeks)]


def day_text(cell: Cell | None) -> str:
    if cell is None:
        return "    "
    if cell.state in ("future", "unknown"):
        return "  . "
    return f"[{cell.date.day:2}]" if cell.state == "signed" else f" {cell.date.day:2} "


def length_of(streak: Streak) -> str:
    if streak.length == 0:
        return "none"
    count = f"{streak.length:,} day{'' if streak.length == 1 else 's'}"
    return f"{'at least ' * streak.truncated}{count}, from {streak.start} to {streak.end}"
