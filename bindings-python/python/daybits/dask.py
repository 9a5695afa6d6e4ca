"""Counting metrics and the leaderboard on Dask, for more users than one machine holds.

Users are cut into shards by id range. Each task reads only its own bytes of each day, and the
results merge exactly. Tasks run on whichever Dask scheduler is active.
"""

import copy
import dataclasses
import datetime as dt
import functools
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar, Unpack

from ._activity import Activity
from ._error import DataWarning, Error
from ._extras import require
from ._native import Bitmap, KeyPattern
from ._options import Keys, lists_options
from ._questions import (
    Excuses,
    FunnelDaysOptions,
    FunnelOptions,
    Grouped,
    HistogramOptions,
    LeaderboardOptions,
    LifecycleOptions,
    ReturnOptions,
    RewardOptions,
    Where,
    WindowOptions,
)
from ._redis import pattern_of
from ._shard_stores import FileStore, RedisStore, Store
from ._table import Table
from ._types import Day, Missing, Period

__all__ = ["ShardedActivity"]

dask = require("dask", "dask")

T = TypeVar("T")
# A year of such a shard is 383 MB.
SHARD_USERS = 1 << 23


class ShardedRetentionOptions(ReturnOptions, total=False):
    cohort: Annotated[
        "Literal['active', 'first_seen'] | ShardedActivity | None",
        '"active", the default; "first_seen"; or another ShardedActivity.',
    ]
    then: Annotated["ShardedActivity | None", "Another ShardedActivity as the return event."]


@dataclasses.dataclass(frozen=True)
class Derivation:
    """A method that makes one activity of another. It looks at each user alone, so a shard can."""

    source: "ShardedActivity"
    method: Callable[..., Activity]
    options: Mapping[str, object]


@dataclasses.dataclass(frozen=True)
class Shard:
    """The bytes from `first` to `stop` of each day."""

    whole: "ShardedActivity"
    first: int
    stop: int
    # A worker's own warnings would reach nobody, so these go back with its answer.
    doubts: list[str] = dataclasses.field(default_factory=list)

    def load(self) -> Activity:
        whole = self.whole
        if whole._derivation is None:
            return self.read()
        source = dataclasses.replace(self, whole=whole._derivation.source)
        options = replaced(source.parts_of(whole._derivation.options), Shard, Shard.load)
        activity = source.load()
        derived = whole._derivation.method(activity, **options)
        inputs = [one for one in (activity, *options.values()) if isinstance(one, Activity)]
        known = {doubt for one in inputs for doubt in one.warnings}
        self.doubts.extend(doubt for doubt in derived.warnings if doubt not in known)
        return derived.between(whole.start, whole.end)

    def read(self) -> Activity:
        whole = self.whole
        keys = whole._keys
        names = keys.keys(whole.start, whole.end)
        values: dict[str, bytes | None] = dict.fromkeys(names, b"")
        present = [name for name in names if (whole._sizes[name] or 0) > self.first]
        values |= whole._store.read(present, self.first, self.stop)
        if self.first == 0:
            # Only the whole of a value can show that it is no bitmap.
            for name in present:
                size = whole._sizes[name] or 0
                if size > self.stop and Bitmap(values[name])._starts_like_foreign():
                    Activity.from_keys(whole._store.read([name], 0, size), keys)
        options: dict[str, Any] = {**keys._options(), "shift": keys.shift - self.first * 8}
        return Activity.from_keys(values, KeyPattern(keys.pattern, **options))

    def ask(
        self, query: Callable[..., T], args: tuple[object, ...], options: Mapping[str, object]
    ) -> tuple[T, list[str]]:
        """This shard's answer, and the doubts that came up on the way."""
        loaded = replaced(options, Shard, Shard.load)
        return query(self.load(), *args, **loaded), self.doubts

    def parts_of(self, options: Mapping[str, object]) -> Any:
        """What of each option this shard's task needs."""
        parts = replaced(
            options, ShardedActivity, lambda whole: dataclasses.replace(self, whole=whole)
        )
        return replaced(parts, Bitmap, lambda users: users.getrange(self.first, self.stop - 1))


def merged(
    merge: Callable[[T, T], T], ours: tuple[T, list[str]], theirs: tuple[T, list[str]]
) -> tuple[T, list[str]]:
    """Shards differ only in the counts that their doubts give, so one shard speaks for all."""
    return merge(ours[0], theirs[0]), ours[1] or theirs[1]


def after_quietly(
    activity: Activity, signups: Activity, days: object, **options: object
) -> Activity:
    """`Activity.after`, which leaves its doubts in the result's `warnings`."""
    return Activity(activity._inner.after(signups._inner, days, **options), None)


def replaced(option: Any, kind: type[T], replace: Callable[[T], object]) -> Any:
    """With each value of this kind replaced, also among a funnel's steps and in groups."""
    if isinstance(option, Mapping):
        return {name: replaced(item, kind, replace) for name, item in option.items()}
    if isinstance(option, list):
        return [replaced(item, kind, replace) for item in option]
    return replace(option) if isinstance(option, kind) else option


class ShardedActivity:
    """Per-day bitmaps that stay where they are. Its methods take what `Activity`'s do.

    It has the metrics that count users, `funnel`, `funnel_days` and `rewards` among them, and
    `leaderboard`. A shard has `shard_users` ids, 2^23 unless told. `after` and `reached` give a
    sharded activity, which each question works out again. Two sharded activities need one shift.

    If the keys were written with an IdMap, the leaderboard's `uid` holds its offsets. A Bitmap in
    `where` is matched by id. One from an IdMap gets a warning, and `bytes(bitmap)` means its
    offsets.
    """

    start: dt.date
    end: dt.date

    def __init__(
        self, store: Store, keys: Keys, start: Day, end: Day, missing: Missing, shard_users: int
    ) -> None:
        self._store = store
        self._derivation: Derivation | None = None
        self._keys = pattern_of(keys)
        if self._keys.layout != "day" or self._keys.segment_size is not None:
            raise Error(
                "shards are byte ranges of whole per-day keys: convert with Activity.to_keys"
            )
        if shard_users < 8 or shard_users % 8:
            raise Error(f"shard_users is a positive multiple of 8, not {shard_users}", "range")
        self._shard_bytes = shard_users // 8
        self._sizes = store.sizes(self._keys.keys(start, end))
        blanks = {key: None if size is None else b"" for key, size in self._sizes.items()}
        self._blank = Activity.from_keys(blanks, keys, start, end, missing=missing)
        self.start, self.end = self._blank.start, self._blank.end

    @staticmethod
    def from_redis(
        connect: Callable[[], Any] | str,
        keys: Keys,
        start: Day,
        end: Day,
        *,
        missing: Missing = "error",
        shard_users: int = SHARD_USERS,
    ) -> "ShardedActivity":
        """`connect` is a URL, or a function that each task calls for its own redis-py client."""
        if isinstance(connect, str):
            connect = functools.partial(require("redis", "redis").from_url, connect)
        if not callable(connect):
            raise TypeError("a client cannot travel to workers: give a URL, or a function for one")
        return ShardedActivity(RedisStore(connect), keys, start, end, missing, shard_users)

    @staticmethod
    def from_files(
        folder: str | os.PathLike[str],
        keys: Keys,
        start: Day,
        end: Day,
        *,
        missing: Missing = "error",
        shard_users: int = SHARD_USERS,
    ) -> "ShardedActivity":
        """Each day is a file of raw bytes that `keys` names, in a folder that all workers see."""
        if pattern_of(keys).serializer:
            raise Error("a serialised name is no file name: give a pattern with no serializer")
        return ShardedActivity(
            FileStore(os.path.abspath(folder)), keys, start, end, missing, shard_users
        )

    def between(self, start: Day, end: Day) -> "ShardedActivity":
        """The same users over part of the range."""
        return self._shaped_like(self._blank.between(start, end))

    @lists_options
    def after(
        self, signups: "ShardedActivity", days: int | tuple[int, int], **options: Unpack[Where]
    ) -> "ShardedActivity":
        """`Activity.after`. Each question works it out again, and gives its warnings."""
        if not isinstance(signups, ShardedActivity):
            raise TypeError(f"got {type(signups).__name__}, but expected a ShardedActivity")
        return self._derive(after_quietly, signups=signups, days=days, **options)

    @lists_options
    def reached(self, length: int, **options: Unpack[Excuses]) -> "ShardedActivity":
        """`Activity.reached`. Each question works it out again."""
        return self._derive(Activity.reached, length=length, **options)

    @lists_options
    def count_any(self, start: Day, end: Day, **options: Unpack[Where]) -> int:
        """`Activity.count_any`, over all shards."""
        return self.between(start, end)._compute(
            int.__add__, Activity.count_any, start, end, **options
        )

    @lists_options
    def count_every(self, start: Day, end: Day, **options: Unpack[Where]) -> int:
        """`Activity.count_every`, over all shards."""
        return self.between(start, end)._compute(
            int.__add__, Activity.count_every, start, end, **options
        )

    @lists_options
    def days_active(self, start: Day, end: Day, **options: Unpack[Grouped]) -> Table:
        """`Activity.days_active`, over all shards."""
        return self.between(start, end)._compute(
            Table.merge, Activity.days_active, start, end, **options
        )

    @lists_options
    def active(
        self,
        window: int | None = None,
        *,
        period: Period | None = None,
        **options: Unpack[WindowOptions],
    ) -> Table:
        """`Activity.active`, over all shards."""
        return self._compute(Table.merge, Activity.active, window, period=period, **options)

    @lists_options
    def stickiness(
        self,
        window: int | None = None,
        *,
        period: Period | None = None,
        **options: Unpack[WindowOptions],
    ) -> Table:
        """`Activity.stickiness`, over all shards."""
        return self._compute(Table.merge, Activity.stickiness, window, period=period, **options)

    @lists_options
    def retention(self, **options: Unpack[ShardedRetentionOptions]) -> Table:
        """`Activity.retention`, over all shards."""
        return self._compute(Table.merge, Activity.retention, **options)

    @lists_options
    def lifecycle(self, period: str = "day", **options: Unpack[LifecycleOptions]) -> Table:
        """`Activity.lifecycle`, over all shards."""
        return self._compute(Table.merge, Activity.lifecycle, period, **options)

    @lists_options
    def streak_histogram(self, today: Day, **options: Unpack[HistogramOptions]) -> Table:
        """`Activity.streak_histogram`, over all shards."""
        return self._compute(Table.merge, Activity.streak_histogram, today, **options)

    @lists_options
    def leaderboard(
        self, today: Day, top: int = 10, **options: Unpack[LeaderboardOptions]
    ) -> Table:
        """`Activity.leaderboard`, over all shards."""
        return self._compute(Table.merge, Activity.leaderboard, today, top, **options)

    @lists_options
    def funnel(
        self, steps: "Iterable[ShardedActivity]", within: int, **options: Unpack[FunnelOptions]
    ) -> Table:
        """`Activity.funnel`, over all shards."""
        return self._compute(
            Table.merge, Activity.funnel, steps=list(steps), within=within, **options
        )

    @lists_options
    def funnel_days(
        self, steps: "Iterable[ShardedActivity]", within: int, **options: Unpack[FunnelDaysOptions]
    ) -> Table:
        """`Activity.funnel_days`, over all shards."""
        return self._compute(
            Table.merge, Activity.funnel_days, steps=list(steps), within=within, **options
        )

    @lists_options
    def rewards(self, **options: Unpack[RewardOptions]) -> Table:
        """`Activity.rewards`, over all shards."""
        return self._compute(Table.merge, Activity.rewards, **options)

    def _shaped_like(self, blank: Activity) -> "ShardedActivity":
        other = copy.copy(self)
        other._blank, other.start, other.end = blank, blank.start, blank.end
        return other

    def _derive(self, method: Callable[..., Activity], /, **options: Any) -> "ShardedActivity":
        blank, options, _ = self._prepare(method, (), options)
        derived = self._shaped_like(blank)
        derived._derivation = Derivation(self, method, options)
        return derived

    def _prepare(
        self, query: Callable[..., T], args: tuple[object, ...], options: dict[str, Any]
    ) -> tuple[T, dict[str, Any], int]:
        """The answer for no users, the options as shards take them, and the longest day's size."""
        # Every shard reads each option, so none may be an iterator.
        options = {
            name: list(option) if isinstance(option, Iterator) else option
            for name, option in options.items()
        }
        given = [*options.values(), *options.get("steps", [])]
        if any(isinstance(option, Activity) for option in given):
            raise TypeError("got Activity, but expected a ShardedActivity beside a sharded one")
        others = [other for other in given if isinstance(other, ShardedActivity)]
        if any(other._keys.shift != self._keys.shift for other in others):
            raise Error("shards are byte ranges, so sharded activities need one shift", "mismatch")
        # A bad question fails here, before any worker reads a byte.
        blanks = replaced(options, ShardedActivity, lambda other: other._blank)
        blank_answer = query(self._blank, *args, **blanks)
        size = max(size or 1 for whole in (self, *others) for size in whole._sizes.values())
        for name in ("where", "known_before"):
            if options.get(name) is not None:
                options[name] = self._offsets(name, Bitmap(options[name]), size)
        if query is not Activity.leaderboard and options.get("by") is not None:
            groups = dict(options["by"]).items()
            options["by"] = {name: self._offsets("by", Bitmap(one), size) for name, one in groups}
        return blank_answer, options, size

    def _compute(
        self, merge: Callable[[T, T], T], query: Callable[..., T], /, *args: object, **options: Any
    ) -> T:
        _, options, size = self._prepare(query, args, options)
        # Under `delayed_pure`, Dask would take tasks of one name and no arguments for one task.
        delayed = functools.partial(dask.delayed, pure=False)
        tasks = []
        for first in range(0, size, self._shard_bytes):
            shard = Shard(self, first, first + self._shard_bytes)
            parts = shard.parts_of(options)
            answer = functools.partial(shard.ask, query, args, parts)
            tasks.append(delayed(answer, name=query.__name__)())
        while len(tasks) > 1:
            tasks = [
                *tasks[2:],
                delayed(functools.partial(merged, merge), name="merge")(*tasks[:2]),
            ]
        result: T
        result, doubts = tasks[0].compute()
        for doubt in dict.fromkeys(doubts):
            warnings.warn(f"in one of the shards, {doubt}", DataWarning, 3)
        return result

    def _offsets(self, name: str, users: Bitmap, size: int) -> Bitmap:
        """The users of a bitmap at the offsets of the keys, which may have come from a map."""
        ids = users._ids()
        if ids is None:
            return users._shifted(self._keys.shift, size)
        highest = Bitmap(bytes(users)).highest_offsets(1)
        are_text = any(isinstance(ids.uid(offset), str) for offset in highest)
        if are_text:
            doubt = f"{name} has text ids, so the keys are taken to be written with its IdMap"
        else:
            doubt = f"{name} comes from an IdMap, and the keys' offsets are taken to be its ids"
        warnings.warn(f"{doubt}: give bytes({name}) to mean its offsets", DataWarning, 5)
        return Bitmap(bytes(users)) if are_text else users._shifted(self._keys.shift, size)
