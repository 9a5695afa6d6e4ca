"""How many users came: the latest figures, the chart, and a table of every day."""

import datetime as dt
import itertools

from .._activity import Activity
from .._table import Table
from .chart import Series, lines
from .markup import Html, block, count, table, tag, tile
from .subject import Subject

WINDOWS = {"DAU": 1, "WAU": 7, "MAU": 30}
MOST_CHARTED = 366


def actives(subject: Subject, anchor: str) -> Html:
    period, series = subject.shown.period, series_of(subject.shown)
    dates = list(next(iter(series.values())))
    meaning = f"Distinct users in each {period}"
    meaning += ", and in the 7 and 30 days that end on it." if period == "day" else "."
    if len(dates) > MOST_CHARTED:
        meaning += f" The chart has the last {MOST_CHARTED} {period}s."
    chart = lines(series, dates[-MOST_CHARTED:], subject.may_be_unfinished, anchor)
    columns = series
    if subject.made_up:
        meaning += f" {made_up_days(subject.made_up)}"
        columns = series | {
            "Made up": dict.fromkeys(dates, 0) | by_date(subject.made_up.activity.active())
        }
    tables = every_date(subject, columns, dates)
    return block("Active users", meaning, *latest_figures(subject, series), chart, tables)


def by_date(counts: Table) -> Series:
    return dict(zip(counts["date"].tolist(), counts["users"].tolist(), strict=True))


def series_of(activity: Activity) -> dict[str, Series]:
    """A window that is longer than the data has no series."""
    if activity.period != "day":
        name = "WAU" if activity.period == "week" else "MAU"
        return {name: by_date(activity.active(period=activity.period))}
    series = {name: by_date(activity.active(window)) for name, window in WINDOWS.items()}
    return {name: users for name, users in series.items() if users}


def latest_figures(subject: Subject, series: dict[str, Series]) -> list[Html]:
    finished = subject.finished
    if finished is None:
        return []
    tiles = []
    for name, users in series.items():
        if whole := [number for date, number in users.items() if date <= finished.end]:
            when = f"{'on' if name == 'DAU' else 'up to'} {finished.end}"
            tiles.append(tile(name, count(whole[-1]), when))
    everyone = finished.count_any(finished.start, finished.end)
    tiles.append(tile("All users", count(everyone), f"up to {finished.end}"))
    return [tag("dl", *tiles, kind="tiles")]


def made_up_days(made_up: Subject) -> str:
    days = int(made_up.activity.active()["users"].sum())
    return (
        f"Users made up {days:,} of these days by signing for them later, as {made_up.name} shows. "
        "A made-up day counts as an active day in every figure and streak here, "
        "so a count of who came on the day itself is lower."
    )


def every_date(subject: Subject, columns: dict[str, Series], dates: list[dt.date]) -> Html:
    """The latest first, in a fold for each month, or for each year of longer periods."""
    period = subject.shown.period

    def row_of(date: dt.date) -> list[str]:
        name = f"{date} {date:%a}" if period == "day" else str(date)
        so_far = ", so far" if date == subject.unfinished else ""
        return [name + so_far, *(count(users.get(date)) for users in columns.values())]

    def fold_of(date: dt.date) -> str:
        return f"{date:%B} {date.year}" if period == "day" else str(date.year)

    folds = []
    for name, group in itertools.groupby(reversed(dates), fold_of):
        its_dates = list(group)
        # One date in 1970 must not add six hundred empty months.
        if any(users.get(date) for users in columns.values() for date in its_dates):
            rows = table(name, [period.capitalize(), *columns], map(row_of, its_dates))
            folds.append(tag("details", tag("summary", name), rows))
    hint = f"To look up a {period}, tap the chart or use its arrow keys, or open a table:"
    return tag("div", tag("p", hint, kind="faint"), *folds, kind="lookup")
