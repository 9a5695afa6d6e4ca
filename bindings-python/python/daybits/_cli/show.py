"""`daybits show`."""

import datetime as dt
import itertools
from argparse import Namespace

from .._error import Error
from .._results import Cell, Streak
from .._sign_ins import SignIns
from .selection import Loaded, choose, of_days
from .source import Source
from .terminal import say

MONTHS_ACROSS = 2
RECENT_MONTHS = 4
WEEKDAYS = " Mo  Tu  We  Th  Fr  Sa  Su "


def show(source: Source, arguments: Namespace) -> None:
    uid = arguments.uid.strip()
    choices = of_days(*choose(source, arguments))
    is_found = False
    for choice in choices:
        loaded = choice.load(source)
        days = days_of(loaded, uid)
        if days and days.dates():
            say(f"User {uid} in {loaded.keys.pattern}")
            loaded.print_warnings()
            for line in calendar(loaded, days, is_whole=arguments.start is not None):
                say(line)
            is_found = True
    if not is_found:
        raise Error(f"user {uid} has no day in {', '.join(one.keys.pattern for one in choices)}")


def days_of(loaded: Loaded, uid: str) -> SignIns | None:
    try:
        return loaded.activity.sign_ins(uid)
    except Error as why:
        # Text is no id in a family of numbers.
        if why.kind != "range":
            raise
        return None


def calendar(loaded: Loaded, days: SignIns, is_whole: bool) -> list[str]:
    """The months up to the user's last, and their streak on the last day of the data."""
    today, dates = loaded.activity.end, days.dates()
    first, last = (date.year * 12 + date.month - 1 for date in (dates[0], dates[-1]))
    months = [month_lines(days, month, today) for month in range(first, last + 1)]
    shown = months if is_whole else months[-RECENT_MONTHS:]
    lines = [""]
    for at in range(0, len(shown), MONTHS_ACROSS):
        beside = itertools.zip_longest(*shown[at : at + MONTHS_ACROSS], fillvalue="")
        lines += ["   ".join(part.ljust(len(WEEKDAYS)) for part in row).rstrip() for row in beside]
        lines.append("")
    streak = days.streak(today, grace=loaded.may_be_unfinished)
    earlier = "; --start shows earlier months" if len(shown) < len(months) else ""
    return [
        *lines,
        f"Signed [n] on {len(dates):,} of the days from {dates[0]} to {dates[-1]}{earlier}",
        f"Streak on {today}: {length_of(streak)}",
        f"Longest: {length_of(days.longest_streak(today))}",
        "",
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
