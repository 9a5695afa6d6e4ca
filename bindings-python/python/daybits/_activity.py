"""Everyone's days. Each question calls the native method of its name."""

import datetime as dt
import os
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
    """Which users were active on each day of one unbroken range. Ranges include both ends.

    A query outside the range is an error. A period or window that is not wholly in range gives no
    row and no return unless `partial=True`, but its days count as history for "new" and "first
    seen". With `start` and `end`, a table computes only those rows.

    `&`, `|` and `-` combine two activities of one range, day by day. `==` does not compare their
    days: compare their `to_events()`.

    A sparse day takes 4 bytes for each of its users, and a dense day takes a bit for each id.
    Values that are `bytes` are used in place. A Bitmap, and the rows of `streaks`, still follow the
    highest id, so load very scattered ids with an IdMap.
    """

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

        The activity takes offsets that suit them, unless you give it `ids` or a `shift`.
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
        """From keys and values in any layout. Per-user keys need `start` and `end`.

        Per-user keys cannot tell a future day from a missed one, which is why they need the range.
        A period with no per-user key at all counts as missing. A segment opens on the first day
        that has a key for it, even one given as None. From then on, each of its keys counts as
        missing if it is absent.
        """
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

        It takes anything with `__arrow_c_stream__`, reads it batch by batch with no copy, and
        releases the GIL. pandas needs no pyarrow. Of a polars LazyFrame, it collects only the
        columns that it needs. A DuckDB relation produces every column that it has, so select the
        two first. A load that takes over a second shows a progress bar, unless `progress=False`,
        and Ctrl-C stops it.

        The columns `uid` and `date` are found in any letter case. Empty rows are dropped, and
        half-empty rows are refused. Ids are integers, whole floats or decimals, text or UUIDs. An
        integer past 64 bits, as in DuckDB's HUGEINT or polars' Int128, becomes the text of its
        digits. A column may be dictionary-encoded or run-end encoded. Large integers get a map if
        they outnumber the rows 64 times. A date may also be a pandas period of one day; other
        periods are refused.

        The columns that are used are checked as they are read. Text that is not UTF-8, as in a
        Parquet file written in Latin-1, is refused with its column and its row, counted from 0. So
        are offsets, views and dictionary codes that point outside their data. An unknown extension
        type is read as the numbers or text that it stores, and is refused if it stores bytes.
        Arrow's interface does not carry the sizes of most buffers, so a producer that overstates a
        column's length or its last offset cannot be caught.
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

        An event that has no key on some day needs `missing="empty"`. Where an id and an event could
        part in several places of a name, the event is the longer.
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
        """From a live server or cluster, through your redis-py client, with read commands only.

        `client` is a blocking `Redis` or `RedisCluster` of redis-py or valkey-py, with RESP2 or
        RESP3 and any `decode_responses`.

        - A batch has at most 1,000 keys and 8 MiB. A larger value comes alone and whole, so it is
          never a mix of two versions. Per-user values are not measured first: each batch is sized
          by the one before.
        - It holds one connection to each node, and does not retry on a new one, since a SCAN cursor
          means nothing to a restarted server. A lost connection raises the client's error.
        - On a cluster it refreshes the client's slot map, reads the primaries and follows keys that
          have moved. If slots move during a scan, it scans again, and fails after six tries. A
          plain client on a cluster's node is refused.
        - A scan is no snapshot. A key that expires during it counts as absent, with a warning. A
          database that shrinks by a tenth gets a warning too.
        - A key of the wrong type is named in an error. If nothing matches, the error gives the
          patterns that do fit.
        - Keys that only resemble the pattern are left out. Without `ids`, so are a few keys with
          text for an id, such as `sign:total:202605`, and a warning names them. Rust and JavaScript
          also list them in `skipped_keys`. If they are half or more, it is an error.
        - A load that takes over a second shows a progress bar, unless `progress=False`, and Ctrl-C
          stops it.
        """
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
        """From an RDB file, gzipped or not, or a cluster's several. Expired keys are kept.

        Each is a path or a binary file. The reader streams it, steps over every other type and
        checks the CRC. A newer version is read for as long as its records are known, and the error
        names the first that is not.

        It is tested on files written by Redis 6.2, 7.4 and 8.8, Valkey 9.1 and `redis-cli --rdb -`.
        Its support for the following comes from reading about their formats, and from constructed
        files: Redis before 6.2, 8.6, 8.10 and Enterprise; the release candidates of 7.4; and
        Dragonfly's padded files, without its own types.

        A cluster's file that is left out gets a warning from Redis 7.4 and Valkey 8 on. Before
        those, it goes unnoticed with per-user keys. An append-only file is refused, and the base
        file of one gets a warning, since the later writes would be left out.
        """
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
        top: int = 8,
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
        """cohort, age, size, retained, rate: how many of each cohort came back at each age.

        Age starts at 0. A cell in the future has no row, and an empty cohort has no rate. `max_age`
        does not go with `brackets`. An Activity as the `cohort` gives a cohort for each period that
        it covers, and covering part of a period is an error. The Activity in `then` must cover the
        periods.

        With `brackets`, the table gains the column age_to. `size` has only the users whose bracket
        is over, and a cell with none has no row. Rust calls this `retention_brackets`.
        """
        return table_of(self._inner.retention(**options), options)

    @lists_options
    def retention_users(self, start: Day, age: int, **options: Unpack[CellOptions]) -> Bitmap:
        """The users retained at `age`, of the cohort that begins on `start`."""
        return self._inner.retention_users(start, age, **options)

    @lists_options
    def lifecycle(self, period: Period = "day", **options: Unpack[LifecycleOptions]) -> Table:
        """date, new, returning, resurrected, dormant: from the second period on.

        New users were never seen before, nor are they in `known_before`. Returning users are active
        now and were in the last period, and the other active users are resurrected. Dormant, or
        churned, users were active in the last period and are not now.
        """
        return table_of(self._inner.lifecycle(period=period, **options), options)

    @lists_options
    def days_active(self, start: Day, end: Day, **options: Unpack[Grouped]) -> Table:
        """days, users: how many were active on exactly so many days."""
        return table_of(self._inner.days_active(start, end, **options), options)

    @lists_options
    def streak_histogram(self, today: Day, **options: Unpack[HistogramOptions]) -> Table:
        """length, users, truncated: how many have a current streak of exactly that length.

        `truncated` marks each length that a streak which reaches the range's first day can have.
        """
        return table_of(self._inner.streak_histogram(today, **options), options)

    @lists_options
    def streaks(self, today: Day, **options: Unpack[StreakOptions]) -> Table:
        """uid, current, longest, truncated: a row for each offset, active or not.

        There are eight rows for each byte of the longest day, or one for each id that the IdMap had
        after the load. A `truncated` current streak reaches the range's first day, so its length
        means "at least".
        """
        rows, lengths = self._inner.streaks(today, **options)
        return Table(rows, lengths, size_of_where(options))

    @lists_options
    def leaderboard(
        self, today: Day, top: int = 10, **options: Unpack[LeaderboardOptions]
    ) -> Table:
        """rank, uid, current, longest, truncated. Ties rank 1, 1, 3.

        Tied users come in order of uid, and a streak of 0 has no row. `truncated` is about the
        streak that ranks.
        """
        return table_of(self._inner.leaderboard(today, top=top, **options), options)

    @lists_options
    def funnel(
        self, steps: "Iterable[Activity]", within: int, **options: Unpack[FunnelOptions]
    ) -> Table:
        """step, users, rate: who did this and then each of `steps`, all `within` so many days.

        `names` adds the column name, and `period` a first column date. A user counts in each
        period in which they entered.

        A period needs all of its days and their windows in range. `partial=True` adds the other
        periods, with `complete` false. `start` and `end` choose the periods that begin between
        them, or without a `period` the entry days.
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
        """uid, first_seen, last_seen, days, current, longest: for each user active up to today.

        Dates and streaks go back only as far as the range.
        """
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

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        title: str = "Activity",
        start: Day | None = None,
        finished: bool = False,
    ) -> None:
        """Writes the page of `daybits report`: one HTML file that needs no network.

        The page begins at `start`, and users who came before that are not new. The last day may
        be cut short, so the totals leave it out unless you say that it is `finished`.
        """
        # The page is made of this class's questions, so it cannot be imported before the class.
        from ._report.notebook import write_report

        write_report(self, path, title, start, finished)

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
