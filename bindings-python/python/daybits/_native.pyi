import datetime as dt
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal, NoReturn, Self, TypeVar, Unpack, final

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import ArrayLike, NDArray

from . import _results as results
from ._table import Table
from ._types import (
    BitOp,
    CalendarOptions,
    CheckInOptions,
    Day,
    File,
    Keys,
    Layout,
    LeaderboardOptions,
    LifecycleOptions,
    LoadOptions,
    Pairs,
    Period,
    Readable,
    RetentionOptions,
    Scheme,
    Stray,
    StreakOptions,
    StreakRules,
    Uid,
    Unit,
    Value,
    Where,
    WindowOptions,
)

_Key = TypeVar("_Key", bound=str | bytes)
_Uid = TypeVar("_Uid", bound=Uid)
_Day = TypeVar("_Day", bound=Day)

VERSION: str

@final
class Bitmap:
    """A Redis string, seen as bits. Bit 0 is the top bit of byte 0; `len` counts bytes."""

    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(cls, value: Value = None, /) -> Self: ...
    @staticmethod
    def from_offsets(
        offsets: ArrayLike | Iterable[int], *, max_offset: int | None = None
    ) -> Bitmap:
        """The value that SETBIT at each offset would leave, ready for one SET."""
    @staticmethod
    def from_hex(text: str) -> Bitmap: ...
    @staticmethod
    def from_base64(text: str) -> Bitmap: ...
    @staticmethod
    def from_cli(text: str) -> Bitmap:
        """Reads a value as redis-cli prints it in a terminal."""
    @staticmethod
    def from_cli_raw(piped: Value) -> Bitmap:
        """Reads the output of `redis-cli GET key > file`, which ends in an added newline."""
    @staticmethod
    def from_dump(payload: Value) -> Bitmap: ...
    def to_hex(self) -> str: ...
    def to_base64(self) -> str: ...
    def to_cli(self) -> str: ...
    def to_dump(self) -> bytes:
        """A payload for RESTORE."""
    def getbit(self, offset: int) -> int: ...
    def setbit(self, offset: int, bit: int, *, max_offset: int | None = None) -> int:
        """SETBIT: returns the old bit."""
    def bitcount(
        self, start: int | None = None, end: int | None = None, unit: Unit = "byte"
    ) -> int: ...
    def bitpos(
        self, bit: int, start: int = 0, end: int | None = None, unit: Unit = "byte"
    ) -> int: ...
    def bitfield(self, command: str, *, max_offset: int | None = None) -> list[int | None]:
        """BITFIELD, given the words after the key, such as "GET u31 0"."""
    def getrange(self, start: int, end: int) -> bytes: ...
    def setrange(self, start: int, value: Value, *, max_offset: int | None = None) -> int: ...
    def append(self, value: Value, *, max_offset: int | None = None) -> int: ...
    def strlen(self) -> int: ...
    def offsets(self, start: int = 0, limit: int | None = None) -> NDArray[np.uint32]:
        """The offsets of set bits, rising from `start`."""
    def highest_offsets(self, count: int = 10) -> list[int]:
        """The highest set offsets, falling. A stray id that inflated a key is the first."""
    def density(self) -> float:
        """The share of the value's bits that are set."""
    def complement(self, users: int, *, max_offset: int | None = None) -> Bitmap:
        """The offsets below `users` that are clear."""
    def __bytes__(self) -> bytes: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> NoReturn: ...
    def __getitem__(self, offset: int, /) -> int: ...
    def __setitem__(self, offset: int, bit: int, /) -> None: ...
    def __contains__(self, offset: int, /) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __and__(self, other: Value, /) -> Bitmap: ...
    def __or__(self, other: Value, /) -> Bitmap: ...
    def __xor__(self, other: Value, /) -> Bitmap: ...
    def __sub__(self, other: Value, /) -> Bitmap: ...
    def __iand__(self, other: Value, /) -> Self: ...
    def __ior__(self, other: Value, /) -> Self: ...
    def __ixor__(self, other: Value, /) -> Self: ...
    def __isub__(self, other: Value, /) -> Self: ...

def bitop(op: BitOp, *sources: Value) -> Bitmap:
    """BITOP. Sources are padded with zeros to the longest."""

def bitop_count(op: BitOp, *sources: Value) -> int:
    """The number of bits that `bitop` would set, without building the result."""

@final
class KeyPattern:
    """A family of keys, such as "sign:{uid}:{yyyyMM}" or "dau:{yyyy-MM-dd}"."""

    def __new__(
        cls,
        pattern: str,
        *,
        shift: int = 0,
        epoch: Day | None = None,
        segment_size: int | None = None,
    ) -> Self: ...
    @property
    def pattern(self) -> str: ...
    @property
    def layout(self) -> Layout: ...
    @property
    def shift(self) -> int: ...
    @property
    def epoch(self) -> dt.date | None: ...
    @property
    def segment_size(self) -> int | None: ...
    def locate(self, date: Day, uid: Uid) -> results.Slot:
        """The key and bit of a user's day."""
    def parse(self, key: str | bytes) -> results.ParsedKey | None:
        """Reads a key's name, or gives None if it is not of this pattern."""
    def keys(self, start: Day, end: Day, uid: Uid | None = None) -> list[str]:
        """The keys that hold the days from `start` to `end`."""
    def scan_pattern(self) -> str:
        """A glob for SCAN MATCH. It may match other keys too, so `parse` what it finds."""
    def expires(self, date: Day, retention_days: int) -> dt.date:
        """The day at whose start the key for `date` may expire; the same for every write."""
    def __eq__(self, other: object, /) -> bool: ...
    def estimate_memory(
        self, users: int, days: int, *, ttl: bool = False, whole: bool = False
    ) -> results.MemoryEstimate:
        """Redis's memory for this layout. Pass `whole` if values come by SET, not SETBIT."""
    def __hash__(self) -> int: ...

@final
class SignIns:
    """The days on which one user signed in, and the days that are known at all."""

    __hash__: ClassVar[None]  # type: ignore[assignment]
    @staticmethod
    def from_months(
        months: Pairs[str, Value], *, shift: int = 0, stray: Stray = "error"
    ) -> SignIns:
        """From values by month, such as {"2026-05": raw}. None is a month with no sign-in."""
    @staticmethod
    def from_keys(
        values: Pairs[_Key, Value], keys: Keys, *, uid: Uid | None = None, stray: Stray = "error"
    ) -> SignIns:
        """From one user's keys and values, in any layout. Per-day keys need the `uid`."""
    @staticmethod
    def from_bitfield(
        month: str,
        reply: int | str | list[int],
        *,
        width: int = 31,
        shift: int = 0,
        stray: Stray = "error",
    ) -> SignIns:
        """From the reply to `BITFIELD key GET u<width> 0`. Later days are unknown."""
    @staticmethod
    def from_days(days: Pairs[_Day, int]) -> SignIns:
        """From GETBIT replies on per-day keys. Only these days are known."""
    @staticmethod
    def from_dates(dates: Iterable[Day]) -> SignIns:
        """These days are signed, and every other day is known to be unsigned."""
    @staticmethod
    def from_redis(
        client: Any, keys: Keys, start: Day, end: Day, *, uid: Uid, stray: Stray = "error"
    ) -> SignIns:
        """One user's keys from `start` to `end`, in any layout, through a redis-py client."""
    @staticmethod
    def from_json(text: str) -> SignIns: ...
    def to_json(self) -> str:
        """A short JSON string, for sending to a page."""
    def to_months(self) -> dict[str, bytes]:
        """The Redis value of each month that has a sign-in."""
    def to_keys(self, keys: Keys, uid: Uid) -> dict[str, bytes]:
        """The keys and values that SETBIT would have left."""
    def dates(self) -> list[dt.date]: ...
    def count(self, start: Day, end: Day) -> int: ...
    def first_missed(self, start: Day, end: Day) -> dt.date | None: ...
    def recent(self, today: Day, days: int) -> int:
        """The last `days` days as a number whose lowest bit is today."""
    def merge(self, other: SignIns) -> SignIns:
        """The days that either knows."""
    def streak(self, today: Day, **rules: Unpack[StreakRules]) -> results.Streak:
        """The walk back from `today` to the first day that was missed."""
    def longest_streak(self, today: Day, **rules: Unpack[StreakRules]) -> results.Streak:
        """The longest run up to `today`; the latest of equal ones."""
    def runs(self, today: Day, **rules: Unpack[StreakRules]) -> list[results.Streak]:
        """Every run up to `today`, earliest first."""
    def month_grid(
        self, month: str, today: Day, **options: Unpack[CalendarOptions]
    ) -> results.Grid:
        """A month's calendar as plain data."""
    def year_grid(self, year: int, today: Day, **options: Unpack[CalendarOptions]) -> results.Grid:
        """A year's calendar as plain data."""
    def check_in(self, date: Day, today: Day, **options: Unpack[CheckInOptions]) -> results.CheckIn:
        """Decides a check-in for `date`, which is today or a make-up. Nothing is changed."""
    def __contains__(self, date: Day, /) -> bool: ...
    def __or__(self, other: SignIns, /) -> SignIns: ...
    def __eq__(self, other: object, /) -> bool: ...

def fetch_streak(
    fetch: Callable[[str], Value | int],
    keys: Keys,
    today: Day,
    *,
    uid: Uid,
    lookback_days: int | None = None,
    **rules: Unpack[StreakRules],
) -> results.Streak:
    """The current streak, calling `fetch(key)` for each key that it reaches.

    `fetch` returns the value; for per-day keys, the GETBIT reply will do.
    """

def date_at_hour(date: Day, hour: int, day_starts_at: int) -> dt.date: ...
def bloom_size(
    capacity: int, error_rate: float, *, rounding: Literal["ceil", "truncate", "guava"] = "ceil"
) -> results.BloomSize:
    """The bits and hashes at which `capacity` items give false positives at `error_rate`."""

def bloom_error_rate(bits: int, hashes: int, items: int) -> float:
    """The expected false-positive rate of a filter that holds `items`."""

@final
class BloomFilter:
    """A Bloom filter whose bytes are a Redis bitmap. An int is hashed as its decimal text."""

    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(
        cls,
        capacity: int | None = None,
        error_rate: float | None = None,
        *,
        bits: int | None = None,
        hashes: int | None = None,
        scheme: Scheme = "guava64",
    ) -> Self: ...
    @staticmethod
    def from_bytes(
        value: Value, *, bits: int, hashes: int, scheme: Scheme = "guava64"
    ) -> BloomFilter:
        """From a Redis value, which may be shorter than the filter."""
    @staticmethod
    def load(saved: Value) -> BloomFilter: ...
    def save(self) -> bytes:
        """A versioned, checksummed form with the size and scheme. `bytes(f)` is the Redis value."""
    @property
    def bits(self) -> int: ...
    @property
    def hashes(self) -> int: ...
    @property
    def scheme(self) -> Scheme: ...
    def offsets(self, item: Uid) -> list[int]:
        """The item's bits, for a pipeline of SETBIT or GETBIT."""
    def add(self, item: Uid) -> bool:
        """Adds an item, and returns whether it was certainly new."""
    def update(self, items: ArrayLike | Iterable[Uid]) -> None: ...
    def contains_each(self, items: ArrayLike | Iterable[Uid]) -> NDArray[np.bool_]: ...
    def union(self, other: BloomFilter) -> BloomFilter: ...
    def estimated_items(self) -> float: ...
    def error_rate(self) -> float:
        """The chance that it now says yes to an item that was never added."""
    def __contains__(self, item: Uid, /) -> bool: ...
    def __or__(self, other: BloomFilter, /) -> BloomFilter: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __bytes__(self) -> bytes: ...

@final
class IdMap:
    """Gives users' own ids dense offsets, which are never reassigned."""

    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(cls) -> Self: ...
    @staticmethod
    def from_pairs(pairs: Pairs[_Uid, Any]) -> IdMap:
        """Adopts a mapping of ids to offsets, such as an HGETALL reply or a Series."""
    @staticmethod
    def load(saved: Value) -> IdMap: ...
    def save(self) -> bytes:
        """A versioned, checksummed form."""
    def intern(self, uid: Uid) -> int:
        """The id's offset, which is the next free one if the id is new."""
    def intern_all(self, uids: ArrayLike | Iterable[Uid]) -> NDArray[np.uint32]: ...
    def offset(self, uid: Uid) -> int | None: ...
    def offsets(self, uids: ArrayLike | Iterable[Uid]) -> NDArray[np.int64]:
        """Each id's offset, or -1 for an id that has none."""
    def uid(self, offset: int) -> int | str | None: ...
    def uids(self, offsets: ArrayLike | Iterable[int]) -> NDArray[Any]: ...
    def __len__(self) -> int: ...
    def __contains__(self, uid: Uid, /) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...

def split_id(uid: int, segment_size: int) -> tuple[int, int]:
    """The segment that holds an id, and its offset there."""

def join_id(segment: int, offset: int, segment_size: int) -> int:
    """The inverse of `split_id`."""

def hash_offset(text: str) -> int:
    """Java's `Math.abs(murmur3_128(text).asInt())`, for keys already written that way.

    Each key costs about 256 MiB, and about 23,000 of 10 million users are lost to collisions.
    """

def hash_collisions(users: int) -> float:
    """How many of `users` are expected to share another's `hash_offset`."""

@final
class Activity:
    """Which users were active on each day of one unbroken range. Ranges include both ends."""

    @staticmethod
    def from_days(
        days: Pairs[_Day, Value],
        start: Day | None = None,
        end: Day | None = None,
        **options: Unpack[LoadOptions],
    ) -> Activity:
        """From each day's value, such as {"2026-05-01": raw}. None is a key that Redis lacks."""
    @staticmethod
    def from_keys(
        values: Pairs[_Key, Value],
        keys: Keys,
        start: Day | None = None,
        end: Day | None = None,
        **options: Unpack[LoadOptions],
    ) -> Activity:
        """From keys and values in any layout. Per-user keys need `start` and `end`."""
    @staticmethod
    def from_events(
        uids: ArrayLike | Iterable[Uid],
        dates: ArrayLike | Iterable[Day],
        start: Day | None = None,
        end: Day | None = None,
        **options: Unpack[LoadOptions],
    ) -> Activity:
        """From two columns: who was active, and on what date. A day with no event is empty."""
    @staticmethod
    def from_frame(
        frame: pd.DataFrame | pl.DataFrame,
        start: Day | None = None,
        end: Day | None = None,
        *,
        uid: str = "uid",
        date: str = "date",
        time_zone: str | dt.tzinfo | None = None,
        day_starts_at: int = 0,
        **options: Unpack[LoadOptions],
    ) -> Activity:
        """From ids and dates or zoned timestamps. Text, large or sparse ids get an IdMap."""
    @staticmethod
    def from_redis(
        client: Any,
        keys: Keys,
        start: Day | None = None,
        end: Day | None = None,
        *,
        progress: bool = True,
        **options: Unpack[LoadOptions],
    ) -> Activity:
        """From a live server or cluster, through your redis-py client, with read commands only."""
    @staticmethod
    def from_rdb(
        files: File | Iterable[File],
        keys: Keys,
        start: Day | None = None,
        end: Day | None = None,
        *,
        db: int = 0,
        progress: bool = True,
        **options: Unpack[LoadOptions],
    ) -> Activity:
        """From an RDB file, or a cluster's several. Keys past their TTL are kept."""
    @property
    def start(self) -> dt.date: ...
    @property
    def end(self) -> dt.date: ...
    @property
    def shift(self) -> int: ...
    @property
    def ids(self) -> IdMap | None: ...
    def between(self, start: Day, end: Day) -> Activity:
        """The same users over part of the range."""
    def uids(self, users: Value) -> NDArray[Any]:
        """The own ids of the users in a Bitmap."""
    def select(self, uids: ArrayLike | Iterable[Uid]) -> Bitmap:
        """The offsets of these users, for `where`. An id that the IdMap lacks is left out."""
    def sign_ins(self, uid: Uid) -> SignIns: ...
    def count_any(self, start: Day, end: Day, **options: Unpack[Where]) -> int: ...
    def count_every(self, start: Day, end: Day, **options: Unpack[Where]) -> int: ...
    def users_any(self, start: Day, end: Day, **options: Unpack[Where]) -> Bitmap: ...
    def users_every(self, start: Day, end: Day, **options: Unpack[Where]) -> Bitmap: ...
    def active(
        self,
        window: int | None = None,
        *,
        period: Period | None = None,
        **options: Unpack[WindowOptions],
    ) -> Table:
        """date, users: in the `window` days that end on each date, or in each `period`."""
    def stickiness(
        self,
        window: int | None = None,
        *,
        period: Period | None = None,
        **options: Unpack[WindowOptions],
    ) -> Table:
        """date, dau, users, stickiness. For a `period`, dau is the mean."""
    def retention(self, **options: Unpack[RetentionOptions]) -> Table:
        """cohort, age, size, retained, rate."""
    def retention_users(self, start: Day, age: int, **options: Unpack[RetentionOptions]) -> Bitmap:
        """The offsets retained at `age`, of the cohort that begins on `start`."""
    def lifecycle(self, period: Period = "day", **options: Unpack[LifecycleOptions]) -> Table:
        """date, new, returning, resurrected, dormant: from the second period on."""
    def days_active(self, start: Day, end: Day, **options: Unpack[Where]) -> Table:
        """days, users: how many were active on exactly so many days."""
    def streak_histogram(self, today: Day, **options: Unpack[StreakOptions]) -> Table:
        """length, users, truncated: how many have a current streak of exactly that length."""
    def streaks(self, today: Day, **options: Unpack[StreakOptions]) -> Table:
        """uid, current, longest, truncated: a row for each offset, active or not."""
    def leaderboard(
        self, today: Day, top: int = 10, **options: Unpack[LeaderboardOptions]
    ) -> Table:
        """rank, uid, current, longest, truncated. Ties rank 1, 1, 3."""
    def to_keys(self, keys: Keys, **options: Unpack[Where]) -> dict[str, bytes]:
        """The keys and values of any layout, ready for MSET."""
    def to_events(self, **options: Unpack[Where]) -> dict[str, NDArray[Any]]:
        """Who was active when, as the columns `uid` and `date`."""
    def to_pandas(self, **options: Unpack[Where]) -> pd.DataFrame: ...
    def to_polars(self, **options: Unpack[Where]) -> pl.DataFrame: ...

def set_threads(threads: int | None) -> None:
    """How many threads a long query may use. None, the default, is one for each core."""

# The rest serves the package's own Python modules.

@final
class Loader:
    def __new__(
        cls, keys: Keys, start: Day | None, end: Day | None, **options: Unpack[LoadOptions]
    ) -> Self: ...
    def wanted(self, keys: Iterable[bytes]) -> list[bytes]: ...
    def add(self, values: Pairs[_Key, Value]) -> None: ...
    def add_rdb(self, file: Readable, db: int) -> None: ...
    def found(self) -> int: ...
    def finish(self) -> Activity: ...

@final
class RdbStrings:
    def __new__(cls, file: Readable, db: int) -> Self: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> tuple[bytes, bytes]: ...

@final
class Rows:
    @staticmethod
    def load(saved: Value) -> Rows: ...
    def save(self) -> bytes: ...
    def shape(self) -> tuple[str, str, list[str], int]: ...
    def column(self, name: str) -> NDArray[Any]: ...
    def merge(self, other: Rows) -> Rows: ...
    def average(self) -> Rows: ...
