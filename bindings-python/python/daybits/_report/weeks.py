"""The last whole week beside the one before. Monthly keys are compared by the month."""

import datetime as dt
import itertools
import statistics
from dataclasses import dataclass

from .._activity import Activity
from .._types import Period
from .chart import sparkline
from .markup import NO_FIGURE, Html, block, change, count, faint, signed, table, tag, tile
from .subject import ONE_DAY, Subject

TREND_PERIODS = 12


@dataclass(frozen=True)
class Span:
    first: dt.date
    last: dt.date

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


@dataclass(frozen=True)
class Figures:
    """A figure is None where the data does not go back far enough for it."""

    users: int | None = None
    mean_dau: float | None = None
    new: int | None = None
    came_back: float | None = None


def period_of(subject: Subject) -> Period:
    return "month" if subject.activity.period == "month" else "week"


def whole_spans(subject: Subject) -> list[Span]:
    """Its whole weeks or months, the latest last."""
    if subject.finished is None:
        return []
    period = period_of(subject)
    starts = subject.finished.active(period=period)["date"].tolist()
    return [Span(first, next_start(first, period) - ONE_DAY) for first in starts]


def next_start(first: dt.date, period: Period) -> dt.date:
    return first + 7 * ONE_DAY if period == "week" else (first + 31 * ONE_DAY).replace(day=1)


def figures_in(span: Span, subject: Subject, finished: Activity) -> Figures:
    mean_dau = None
    if finished.period == "day":
        daily = finished.active(start=span.first, end=span.last)
        mean_dau = statistics.fmean(daily["users"].tolist())
    users = finished.count_any(span.first, span.last)
    states = finished.lifecycle(period_of(subject), **subject.history)
    for row in states.rows():
        if row["date"] == span.first:
            users_before = row["returning"] + row["dormant"]
            came_back = row["returning"] / users_before if users_before else None
            return Figures(users, mean_dau, row["new"], came_back)
    return Figures(users, mean_dau)


def last_week(subject: Subject) -> Html:
    period, spans = period_of(subject), whole_spans(subject)[-2:]
    title = f"The last whole {period}"
    if subject.finished is None or not spans:
        return block(title, f"The data has no whole {period} yet.")
    now = figures_in(spans[-1], subject, subject.finished)
    before = figures_in(spans[0], subject, subject.finished) if len(spans) == 2 else Figures()

    def compared(name: str, figure: str, earlier: str, difference: Html) -> Html:
        if earlier == NO_FIGURE:
            return tile(name, figure)
        return tile(name, figure, Html(f"{difference} {tag('span', f'from {earlier}')}"))

    tiles = [
        compared(
            "Active users", count(now.users), count(before.users), change(now.users, before.users)
        )
    ]
    if now.mean_dau is not None:
        difference = change(now.mean_dau, before.mean_dau)
        tiles.append(compared("Users a day", mean(now.mean_dau), mean(before.mean_dau), difference))
    if now.new is not None:
        tiles.append(
            compared("New users", count(now.new), count(before.new), change(now.new, before.new))
        )
    if now.came_back is not None:
        difference = points_between(now.came_back, before.came_back or 0)
        tiles.append(
            compared("Came back", share(now.came_back), share(before.came_back), difference)
        )
    meaning = f"{spans[-1]}, beside {spans[0]}." if len(spans) == 2 else f"{spans[0]}."
    return block(title, meaning, tag("dl", *tiles, kind="tiles lead"))


def points_between(now: float, before: float) -> Html:
    """The difference of the rates as they are shown, so that a reader's own sum agrees."""
    return signed(round(100 * now, 1) - round(100 * before, 1), " points")


def mean(users: float | None) -> str:
    return f"{users:.1f}" if users is not None and users < 100 else count(users)


def share(rate: float | None) -> str:
    return NO_FIGURE if rate is None else f"{rate:.1%}"


def overview(subjects: dict[str, Subject]) -> list[Html]:
    """A row for each subject, linked to its anchor. The weeks are those of the first."""
    main = next(iter(subjects.values()))
    period, spans = period_of(main), whole_spans(main)[-TREND_PERIODS:]
    if not spans:
        return totals(subjects)
    rows = []
    for anchor, subject in subjects.items():
        trend = [users_in(span, subject, period) for span in spans]
        *_, before, now = None, *trend
        latest = itertools.takewhile(lambda users: users is not None, reversed(trend))
        line = sparkline([users or 0 for users in latest][::-1])
        cells = [count(now), count(before), tag("td", change(now, before)), tag("td", line)]
        rows.append([link(anchor, subject), *cells])
    meaning = f"Active users in the last whole {period}, {spans[-1]}, and in the one before."
    if any(NO_FIGURE in row for row in rows):
        meaning += f" A dash stands where the data does not cover that {period}."
    headings = ["Activity", f"Last {period}", "Before", "Change", "Trend"]
    return [faint(meaning), table("Overview", headings, rows, "overview trends")]


def totals(subjects: dict[str, Subject]) -> list[Html]:
    rows = [
        [link(anchor, one), count(one.shown.count_any(one.shown.start, one.shown.end))]
        for anchor, one in subjects.items()
    ]
    meaning = "There is no whole week to compare yet. These are the users of all the days so far."
    return [faint(meaning), table("Overview", ["Activity", "Users"], rows, "overview")]


def link(anchor: str, subject: Subject) -> Html:
    return tag("a", subject.name, href=f"#{anchor}")


def users_in(span: Span, subject: Subject, period: Period) -> int | None:
    """None unless the subject has the whole of that span."""
    activity = subject.activity
    is_covered = activity.start <= span.first and span.last <= subject.last_whole_day
    if not is_covered or activity.period not in ("day", period):
        return None
    return activity.count_any(span.first, span.last)
