"""The options of an Activity's queries, each described once."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypedDict

from ._rules import PointsEnd, Targets
from ._types import Day, Period, Value


class Where(TypedDict, total=False):
    where: Annotated[Value, "Only the users of this Bitmap, such as activity.select(uids)."]


class Grouped(Where, total=False):
    by: Annotated[
        Mapping[Any, Value] | None,
        "A Bitmap for each group. The table gains a column `group`, with each key as text.",
    ]


class Dated(Grouped, total=False):
    start: Annotated[Day | None, "The first date to get a row. Earlier days count as history."]
    end: Annotated[Day | None, "The last date to get a row. Later days count as returns."]


class Partial(TypedDict, total=False):
    partial: Annotated[bool | None, "Periods and windows that are not wholly in range count too."]


class Weeks(Partial, total=False):
    week_start: Annotated[str | None, "The first day of a week; Monday unless told."]


class Steps(Partial, Where, total=False):
    same_day: Annotated[
        bool | None, "With False, each step is on a later day than the one before it."
    ]
    names: Annotated[Iterable[str] | None, "A name for each step, the first one too."]


class Entries(Steps, Weeks, total=False):
    period: Annotated[Period | None, 'Takes those who entered in each "day", "week" or "month".']


class FunnelOptions(Entries, Dated, total=False):
    pass


class FunnelDaysOptions(Steps, Dated, total=False):
    pass


class FunnelUsersOptions(Entries, total=False):
    start: Annotated[Day | None, "The first entry day, or where the first period may begin."]
    end: Annotated[Day | None, "The last entry day, or where the last period may begin."]


class WindowOptions(Weeks, Dated, total=False):
    pass


class History(Weeks, Where, total=False):
    known_before: Annotated[Value, "A Bitmap of the users who were seen before the range."]


class LifecycleOptions(History, Dated, total=False):
    pass


class Returns(History, total=False):
    mode: Annotated[
        Literal["on", "on_or_after", "every"] | None,
        'A user is retained if active "on" that period, the default; "on_or_after" it; or in '
        '"every" one up to it.',
    ]
    period: Annotated[Period | None, 'A cohort is a "day", the default, a "week" or a "month".']


class ReturnOptions(Returns, Dated, total=False):
    brackets: Annotated[
        Iterable[int | tuple[int, int]] | None,
        "Ages in days from each user's own first day, such as [1, 7, (8, 30)].",
    ]
    max_age: Annotated[int | None, "The oldest age to get a cell, in periods."]


class Excuses(Where, total=False):
    rest_days: Annotated[Iterable[str] | None, 'Weekdays that end no streak, such as ["sun"].']
    frozen: Annotated[Iterable[Day] | None, "Dates that end no streak."]
    forgive: Annotated[int | None, "Up to this many missed days in a row end no streak."]


class StreakOptions(Excuses, total=False):
    grace: Annotated[bool | None, "An inactive today ends no streak."]


class HistogramOptions(StreakOptions, Grouped, total=False):
    pass


class LeaderboardOptions(StreakOptions, total=False):
    by: Annotated[
        Literal["current", "longest"] | None,
        'Ranks the "current" streak, the default, or the "longest".',
    ]


class RewardOptions(Excuses, Dated, total=False):
    reward_every: Annotated[int | None, "A reward at every multiple of this length."]
    milestones: Annotated[Targets | None, "A reward at each of these lengths; or {length: points}."]
    points: Annotated[Iterable[int] | None, "What a run's first day pays, its second, and so on."]
    points_end: Annotated[PointsEnd | None, 'After those, "repeat" the table or "hold" its last.']
