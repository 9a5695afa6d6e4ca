"""Everyone's days. Each question calls the native method of its name."""

import datetime as dt
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, TypeVar, Unpack, final

from numpy.typing import ArrayLike

from . import _labels, _native, _rdb, _redis
from ._activity_data import ActivityData
from ._error import DataWarning
from ._event_loading import load_each_event
from ._frame_loading import load_frame
from ._native import Bitmap, IdMap, Loader, Rows, load_days, load_events
from ._options import Keys, LoadOptions, lists_options
from ._pickles import Reduced, reduce
from ._questions import (
    Excuses,
    FunnelDaysOptions,
    FunnelOptions,
    FunnelUsersOptions,
    Grouped,
    HistogramOptions,
    History,
    LeaderboardOptions,
    LifecycleOptions,
    ReturnOptions,
    Returns,
    RewardOptions,
    StreakOptions,
    Where,
    WindowOptions,
)
from ._sql_items import StoredItems
from ._table import Table
from ._types import AnyDay, AnyKey, ArrowTable, Day, File, Pairs, Period, Uid, Value

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Cohorts(TypedDict, total=False):
    cohort: Annotated[
        "Literal['active', 'first_seen'] | Activity | None",
        'Everyone "active" in a period, the default; those "first_seen" in it; or an Activity, '
        "such as one of sign-ups.",
    ]
    then: Annotated["Activity | None", "Another Activity as the return event."]


class RetentionOptions(Cohorts, ReturnOptions, total=False):
    pass


class CellOptions(Cohorts, Returns, total=False):
    pass


@final
class Activity(ActivityData):
    """Which users were active on each day of one unbroken range. Ranges include both ends."""

    __module__ = "daybits"
    __slots__ = ()

    def __init__(self, inner: _native.Activity, ids: IdMap | None = None, /) -> None:
        if not isinstance(inner, _native.Activity):
            raise TypeError("make an Activity with from_days or another from_ method")
        self._inner = inner
        self._ids = inner.ids if ids is None else ids

    @staticmethod
    @lists_options
    def from_days(
        days: Pairs[AnyDay, Value],
        start: Day | None = None,
        end: Day | None = None,
        **options: Unpack[LoadOptions],
    ) -> "Activity":
        """From each day's value, such as {"2026-05-01": raw}. None is a key that Redis lacks.

        The users of a Bitmap that came from an activity keep their own ids.
        """
        return loaded(load_days(days, start=start, end=end, **options), options)

    @staticmethod
    @lists_options
    def from_keys(
        values: Pairs[AnyKey, Value],
        keys: Keys,
        start: Day | None = None,
        end: Day | None = None,
        **options: Unpack[LoadOptions],
    ) -> "Activity":
        """From keys and values in any layout. Per-user keys need `start` and `end`."""
        loader = Loader(keys, start=start, end=end, **options)
        if isinstance(values, StoredItems):
            values.add_to(loader)
        else:
            loader.add(values)
        return loaded(loader.finish(), options)

    @staticmethod
    @lists_options
    def from_events(
        uids: ArrayLike | Iterable[Uid],
        dates: ArrayLike | Iterable[Day],
        start: Day | None = None,
        end: Day | None = None,
        **options: Unpack[LoadOptions],
    ) -> "Activity":
        """From two columns: who was active, and on what date. A day with no event is empty."""
        return loaded(load_events(uids, dates, start=start, end=end, **options), options)

    @staticmethod
    @lists_options
    def from_frame(
        frame: "pd.DataFrame | pl.DataFrame | ArrowTable",
        start: Day | None = None,
        end: Day | None = None,
        *,
        uid: str = "uid",
        date: str = "date",
        time_zone: str | dt.tzinfo | None = None,
        day_starts_at: int = 0,
        progress: bool = True,
        **options: Unpack[LoadOptions],
    ) -> "Activity":
        """From pandas, polars, pyarrow, DuckDB or any Arrow stream, with ids and dates or times.

        Text, large or sparse ids get an IdMap.
        """
        ranged = {"start": start, "end": end, **options}
        [(_, inner)] = load_frame(frame, [uid, date], time_zone, day_starts_at, progress, ranged)
        return loaded(inner, options)

    @staticmethod
    @lists_options
    def by_event(
        source: Any,
        keys: Keys | None = None,
        start: Day | None = None,
        end: Day | None = None,
        *,
        event: str = "event",
        uid: str = "uid",
        date: str = "date",
        time_zone: str | dt.tzinfo | None = None,
        day_starts_at: int = 0,
        db: int = 0,
        progress: bool = True,
        **options: Unpack[LoadOptions],
    ) -> "dict[str, Activity]":
        """An Activity for each event, in one pass. They share one range and their ids.

        The source is a frame with a column of names, as for `from_frame`. With `keys`, a pattern
        that has {event}, it is a client, RDB files, or a dict of keys and values instead.
        """
        ranged = {"start": start, "end": end, **options}
        if keys is not None:
            found = load_each_event(source, keys, db or 0, progress, ranged)
        else:
            columns = [uid, date, event]
            found = load_frame(source, columns, time_zone, day_starts_at, progress, ranged)
        ids = options.get("ids")
        activities = {}
        for name, inner in found:
            own_doubts = [f"for {name!r}, {doubt}" for doubt in inner.warnings]
            for doubt in own_doubts:
                warnings.warn(doubt, DataWarning, stacklevel=2)
            activities[name] = Activity(inner.with_warnings(own_doubts), ids)
            ids = activities[name].ids
        return activities

    @staticmethod
    @lists_options
    def from_redis(
        client: Any,
        keys: Keys,
        start: Day | None = None,
        end: Day | None = None,
        *,
        progress: bool = True,
        **options: Unpack[LoadOptions],
    ) -> "Activity":
        """From a live server or cluster, through your redis-py client, with read commands only."""
        loader = Loader(keys, start=start, end=end, **options)
        _redis.load(loader, client, keys, progress)
        return loaded(loader.finish(), options)

    @staticmethod
    @lists_options
    def from_rdb(
        files: File | Iterable[File],
        keys: Keys,
        start: Day | None = None,
        end: Day | None = None,
        *,
        db: int = 0,
        progress: bool = True,
        **options: Unpack[LoadOptions],
    ) -> "Activity":
        """From an RDB file, gzipped or not, or a cluster's several. Expired keys are kept."""
        loader = Loader(keys, start=start, end=end, **options)
        _rdb.feed(loader, files, db or 0, progress)
        return loaded(loader.finish(), options)

    @staticmethod
    def load(saved: Value) -> "Activity":
        """Reads what `save` gave, in this release or an earlier one."""
        return Activity(_native.Activity.load(saved))

    def extend(
        self, later: "Activity", *, overlap: Literal["merge", "replace"] | None = None
    ) -> "Activity":
        """Both ranges, which must touch or overlap.

        On a day that both have, `later` wins, with a DataWarning if that drops users. With
        `overlap="merge"` the day has the users of either; "replace" lets `later` win in silence.
        """
        joined = self._inner.extend(inner_of(later), overlap=overlap)
        warn_of_new_doubts(joined, self, later)
        return Activity(joined)

    @lists_options
    def after(
        self, signups: "Activity", days: int | tuple[int, int], **options: Unpack[Where]
    ) -> "Activity":
        """Only these `days` of each user, such as (0, 6), where 0 is their first day in `signups`.

        `signups` may have another range and other ids, and a user whom it lacks has no days. Users
        whose window is not wholly in range keep the days that are, and a DataWarning counts them.
        """
        kept = self._inner.after(inner_of(signups), days, **options)
        warn_of_new_doubts(kept, self, signups)
        return Activity(kept, self._ids)

    @lists_options
    def reached(self, length: int, **options: Unpack[Excuses]) -> "Activity":
        """The days on which each user's streak became this long: one for each run that did.

        Runs are counted from the first day, so one that began before the range gets there late.
        """
        return Activity(self._inner.reached(length, **options), self._ids)

    @lists_options
    def groups(
        self,
        uids: ArrayLike | Iterable[Uid],
        labels: ArrayLike | Iterable[object],
        top: int | None = 8,
        **options: Unpack[Where],
    ) -> dict[str, Bitmap]:
        """A dict for `by`, from two columns: users, and a label for each, which becomes text.

        The `top` labels with the most active users come first, and ties go by their text. Then
        "other" has the other labels' users, and "unknown" the active users with no label, or with
        None, NaN or empty text. A group of nobody is left out. A real label "other" or "unknown"
        is named "other (label)" or "unknown (label)". A user with two labels is refused.

        A label's group also has its users who were never active, as a cohort may have them.
        """
        return dict(self._inner.groups(_labels.slices(uids, labels), top=top, **options))

    def __and__(self, other: "Activity") -> "Activity":
        return Activity(self._inner.intersection(inner_of(other)))

    def __or__(self, other: "Activity") -> "Activity":
        return Activity(self._inner.union(inner_of(other)))

    def __sub__(self, other: "Activity") -> "Activity":
        return Activity(self._inner.difference(inner_of(other)))

    def between(self, start: Day, end: Day) -> "Activity":
        """The same users over part of the range."""
        return Activity(self._inner.between(start, end), self._ids)

    @lists_options
    def count_any(self, start: Day, end: Day, **options: Unpack[Where]) -> int:
        """How many users were active on any day from `start` to `end`."""
        return self._inner.count_any(start, end, **options)

    @lists_options
    def count_every(self, start: Day, end: Day, **options: Unpack[Where]) -> int:
        """How many users were active on every day from `start` to `end`."""
        return self._inner.count_every(start, end, **options)

    @lists_options
    def users_any(self, start: Day, end: Day, **options: Unpack[Where]) -> Bitmap:
        """The users that `count_any` counts."""
        return self._inner.users_any(start, end, **options)

    @lists_options
    def users_every(self, start: Day, end: Day, **options: Unpack[Where]) -> Bitmap:
        """The users that `count_every` counts."""
        return self._inner.users_every(start, end, **options)

    @lists_options
    def active(
        self,
        window: int | None = None,
        *,
        period: Period | None = None,
        **options: Unpack[WindowOptions],
    ) -> Table:
        """date, users: in the `window` days that end on each date, or in each `period`."""
        return table_of(self._inner.active(window=window, period=period, **options), options)

    @lists_options
    def stickiness(
        self,
        window: int | None = None,
        *,
        period: Period | None = None,
        **options: Unpack[WindowOptions],
    ) -> Table:
        """date, dau, users, stickiness. For a `period`, dau is the mean."""
        rows, doubts = self._inner.stickiness(window=window, period=period, **options)
        for doubt in doubts:
            warnings.warn(doubt, DataWarning, stacklevel=2)
        return table_of(rows, options)

    @lists_options
    def retention(self, **options: Unpack[RetentionOptions]) -> Table:
        """cohort, age, size, retained, rate: how many of each cohort came back at each age."""
        return table_of(self._inner.retention(**options), options)

    @lists_options
    def retention_users(self, start: Day, age: int, **options: Unpack[CellOptions]) -> Bitmap:
        """The users retained at `age`, of the cohort that begins on `start`."""
        return self._inner.retention_users(start, age, **options)

    @lists_options
    def lifecycle(self, period: Period = "day", **options: Unpack[LifecycleOptions]) -> Table:
        """date, new, returning, resurrected, dormant: from the second period on."""
        return table_of(self._inner.lifecycle(period=period, **options), options)

    @lists_options
    def days_active(self, start: Day, end: Day, **options: Unpack[Grouped]) -> Table:
        """days, users: how many were active on exactly so many days."""
        return table_of(self._inner.days_active(start, end, **options), options)

    @lists_options
    def streak_histogram(self, today: Day, **options: Unpack[HistogramOptions]) -> Table:
        """length, users, truncated: how many have a current streak of exactly that length."""
        return table_of(self._inner.streak_histogram(today, **options), options)

    @lists_options
    def streaks(self, today: Day, **options: Unpack[StreakOptions]) -> Table:
        """uid, current, longest, truncated: a row for each offset, active or not."""
        rows, lengths = self._inner.streaks(today, **options)
        return Table(rows, lengths, size_of_where(options))

    @lists_options
    def leaderboard(
        self, today: Day, top: int = 10, **options: Unpack[LeaderboardOptions]
    ) -> Table:
        """rank, uid, current, longest, truncated. Ties rank 1, 1, 3."""
        return table_of(self._inner.leaderboard(today, top=top, **options), options)

    @lists_options
    def funnel(
        self, steps: "Iterable[Activity]", within: int, **options: Unpack[FunnelOptions]
    ) -> Table:
        """step, users, rate: who did this and then each of `steps`, all `within` so many days.

        `names` adds the column name, and `period` a first column date. A user counts in each
        period in which they entered.
        """
        return table_of(warned(*self._inner.funnel(steps, within, **options)), options)

    @lists_options
    def funnel_days(
        self, steps: "Iterable[Activity]", within: int, **options: Unpack[FunnelDaysOptions]
    ) -> Table:
        """days, users: those who finish a `funnel`, by their shortest time from first to last."""
        return table_of(warned(*self._inner.funnel_days(steps, within, **options)), options)

    @lists_options
    def funnel_users(
        self,
        steps: "Iterable[Activity]",
        within: int,
        reached: int | None = None,
        **options: Unpack[FunnelUsersOptions],
    ) -> Bitmap:
        """The users who `reached` a step of a `funnel`, counted from 1; the last unless told."""
        return warned(*self._inner.funnel_users(steps, within, reached=reached, **options))

    @lists_options
    def users(self, today: Day, **options: Unpack[StreakOptions]) -> Table:
        """uid, first_seen, last_seen, days, current, longest: for each user active up to today."""
        return table_of(self._inner.users(today, **options), options)

    @lists_options
    def users_at_least(self, days: int, start: Day, end: Day, **options: Unpack[Where]) -> Bitmap:
        """The users who were active on at least so many days from `start` to `end`."""
        return self._inner.users_at_least(days, start, end, **options)

    @lists_options
    def lifecycle_users(
        self,
        start: Day,
        state: Literal["new", "returning", "resurrected", "dormant"],
        period: Period = "day",
        **options: Unpack[History],
    ) -> Bitmap:
        """The users behind one cell of `lifecycle`, in the row of the date `start`."""
        return self._inner.lifecycle_users(start, state, period=period, **options)

    @lists_options
    def rewards(self, **options: Unpack[RewardOptions]) -> Table:
        """date, rewards: how many daily check-ins would have earned, counted from the first day.

        With `points`, or amounts for milestones, the column `points` has what they would cost.
        """
        return table_of(self._inner.rewards(**options), options)

    def __reduce__(self) -> Reduced:
        count, saved = (self.end - self.start).days + 1, self.save()
        # Plain days let several activities in one pickle share their map, but sparse ones are vast.
        if self.period != "day" or count * self._inner.size > 2 * len(saved) + 2**20:
            return reduce("Activity.load", saved)
        del saved
        dates = [self.start + dt.timedelta(number) for number in range(count)]
        days = {date: bytes(self.users_any(date, date)) for date in dates}
        # `streaks` has a row for each offset that was loaded, whatever days are left.
        days[self.start] = days[self.start].ljust(self._inner.size, b"\0")
        loaded_ids = self._inner.loaded_ids
        ids = self.ids if self.ids == loaded_ids else loaded_ids
        return reduce("Activity._restore", days, ids=ids, shift=self.shift, doubts=self.warnings)

    @staticmethod
    def _restore(
        days: dict[dt.date, bytes], ids: IdMap | None, shift: int, doubts: list[str]
    ) -> "Activity":
        """Pickles call it, so it keeps its name."""
        return Activity(load_days(days, ids=ids, shift=shift).with_warnings(doubts), ids)


def inner_of(other: Activity) -> _native.Activity:
    if not isinstance(other, Activity):
        raise TypeError(f"got {type(other).__name__}, but expected an Activity")
    return other._inner


Answer = TypeVar("Answer")


def warned(answer: Answer, doubts: list[str]) -> Answer:
    for doubt in doubts:
        warnings.warn(doubt, DataWarning, stacklevel=3)
    return answer


def warn_of_new_doubts(made: _native.Activity, *sources: Activity) -> None:
    for doubt in made.warnings:
        if not any(doubt in source.warnings for source in sources):
            warnings.warn(doubt, DataWarning, stacklevel=3)


def table_of(rows: Rows, options: Where) -> Table:
    return Table(rows, among=size_of_where(options))


def size_of_where(options: Where) -> int | None:
    users = options.get("where")
    return None if users is None else Bitmap(users).bitcount()


def loaded(inner: _native.Activity, options: LoadOptions) -> Activity:
    for doubt in inner.warnings:
        warnings.warn(doubt, DataWarning, stacklevel=3)
    return Activity(inner, options.get("ids"))
