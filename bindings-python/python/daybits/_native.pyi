import datetime as dt
from collections.abc import Callable, Iterable
from types import GenericAlias
from typing import Any, ClassVar, Generic, Literal, NoReturn, Self, TypedDict, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _results as results
from ._outcomes import Adjusted, Outcome, Ranked, Status
from ._types import (
    AnyDay,
    AnyKey,
    AnyUid,
    BitOp,
    Day,
    Layout,
    Pairs,
    Period,
    Readable,
    Scheme,
    Uid,
    Unit,
    Value,
)

# Each class's methods are in `bindings-python/src/`, in the file of its name: `Activity.retention`
# is `retention` in `activity.rs`. The build gives these docstrings to the extension too.

VERSION: str

@final
class Bitmap:
    """A Redis string, seen as bits. Bit 0 is the top bit of byte 0; `len` counts bytes.

    One that an Activity gave remembers whose offsets it holds, and so can meet any other.

    Such a set of users is matched by the users' own ids in `where`, `by`, `known_before`, `uids`,
    the values of `from_days` and `from_keys`, the operators and `==`, and through copies and
    pickles. Where the offsets already agree, this costs nothing. `bytes(bitmap)` forgets the users.
    Plain bytes, and a Bitmap made of them, are offsets of the activity that is asked. That includes
    a numpy array of `uint8`: for ids, call `Activity.select`.

    A Bitmap is indexed by offset, so `uid in users` does not ask about an id. Where an IdMap or a
    shift makes offsets differ from ids, `in`, indexing, `getbit`, `setbit`, `bitpos`, `offsets`,
    `highest_offsets` and `to_roaring` give a DataWarning. Call `Activity.uids` for the ids, or use
    `Bitmap(bytes(users))` to mean offsets.
    """

    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(cls, value: Value = None, /) -> Self: ...
    @staticmethod
    def from_offsets(
        offsets: ArrayLike | Iterable[int], *, max_offset: int | None = None
    ) -> Bitmap:
        """The value that SETBIT at each offset would leave, ready for one SET."""
    @staticmethod
    def from_hex(text: str) -> Bitmap:
        """Reads hex in either case, such as `E01C`, `e0 1c` or `0xe0, 0x1c`."""
    @staticmethod
    def from_base64(text: str) -> Bitmap:
        """Reads base64, standard or URL-safe, with or without padding."""
    @staticmethod
    def from_cli(text: str) -> Bitmap:
        """Reads a value as redis-cli prints it in a terminal.

        It also reads bytes as Python prints them. It refuses what other languages print, such as
        `<Buffer c0>` or `[192]`: print those bytes as hex, and call `from_hex`. Other text with no
        quotes stands for its own letters, so `c0` is two bytes.
        """
    @staticmethod
    def from_cli_raw(piped: Value) -> Bitmap:
        """Reads the output of `redis-cli GET key > file`, which ends in an added newline."""
    @staticmethod
    def from_dump(payload: Value) -> Bitmap:
        """Reads the reply to DUMP, which must be of a string key."""
    @staticmethod
    def from_roaring(portable: Value) -> Bitmap:
        """Reads a Roaring bitmap in the portable 32-bit format."""
    def to_roaring(self) -> bytes:
        """The set offsets as a Roaring bitmap, in the portable 32-bit format."""
    def to_hex(self) -> str:
        """The bytes in lower-case hex."""
    def to_base64(self) -> str:
        """The bytes in standard, padded base64."""
    def to_cli(self) -> str:
        """The bytes as redis-cli shows them, quotes included."""
    def to_dump(self) -> bytes:
        """A payload for RESTORE."""
    def getbit(self, offset: int) -> int:
        """GETBIT. Bits past the end are clear."""
    def setbit(self, offset: int, bit: int, *, max_offset: int | None = None) -> int:
        """SETBIT: returns the old bit."""
    def bitcount(
        self, start: int | None = None, end: int | None = None, unit: Unit = "byte"
    ) -> int:
        """BITCOUNT, of the whole value or of a range that includes both ends."""
    def bitpos(self, bit: int, start: int = 0, end: int | None = None, unit: Unit = "byte") -> int:
        """BITPOS: the offset of the first such bit, or -1."""
    def bitfield(self, command: str, *, max_offset: int | None = None) -> list[int | None]:
        """BITFIELD, given the words after the key, such as "GET u31 0"."""
    def getrange(self, start: int, end: int) -> bytes:
        """GETRANGE: the bytes from `start` to `end`, both included."""
    def setrange(self, start: int, value: Value, *, max_offset: int | None = None) -> int:
        """SETRANGE: overwrites from byte `start`, and returns the new length."""
    def append(self, value: Value, *, max_offset: int | None = None) -> int:
        """APPEND: returns the new length."""
    def strlen(self) -> int:
        """STRLEN: the length in bytes."""
    def offsets(self, start: int = 0, limit: int | None = None) -> NDArray[np.uint32]:
        """The offsets of set bits, rising from `start`."""
    def highest_offsets(self, count: int = 10) -> list[int]:
        """The highest set offsets, falling. A stray id that inflated a key is the first."""
    def density(self) -> float:
        """The share of the value's bits that are set."""
    def complement(self, users: int, *, max_offset: int | None = None) -> Bitmap:
        """The offsets below `users` that are clear."""
    def _ids(self) -> IdMap | None: ...
    def _shifted(self, shift: int, size: int) -> Bitmap: ...
    def _starts_like_foreign(self) -> bool: ...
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
    """BITOP. Sources are padded with zeros to the longest.

    Redis's NOT stops at a value's last byte. To find who left, use "diff". To find who was absent,
    use `Bitmap.complement`.
    """

def bitop_count(op: BitOp, *sources: Value) -> int:
    """The number of bits that `bitop` would set, without building the result."""

@final
class KeyPattern:
    """A family of keys, such as "sign:{uid}:{yyyyMM}" or "dau:{yyyy-MM-dd}".

    The fields are `{uid}`, `{event}`, `{segment}`, and dates in Java's letters: `yyyy`, `yy`, `MM`,
    `ww`, `dd` and `HH`, or `M`, `w`, `d` and `H` with no leading zero. Another spelling, such as
    `%Y%m` or `{userId}`, is refused, and the message gives the right one. Weeks are ISO weeks, and
    the year beside a week is that week's year. `yy` is a year from 2000 to 2099. Hourly keys can
    only be read: a day is the union of its hours, and is missing only if none has a key.

    No uid can be empty, and where a pattern has a colon, a uid cannot have one. Loaders name such
    keys and leave them out.

    `shift` is 1 where the first day is bit 1, and -1 where user 1 is bit 0. Names with no year need
    `year`; for two years, load each and `extend`. With `serializer="java"`, names are as Spring's
    default RedisTemplate writes them. Every name that a call gives is then bytes, and JavaScript's
    `toKeys` gives a Map. In Rust, take names from `text_names()` and pass each to `stored_name`.
    """

    def __new__(
        cls,
        pattern: str,
        *,
        shift: int = 0,
        epoch: Day | None = None,
        segment_size: int | None = None,
        year: int | None = None,
        event: str | None = None,
        serializer: Literal["java"] | None = None,
        map_ids: bool = False,
    ) -> Self: ...
    @property
    def pattern(self) -> str:
        """The pattern's text."""
    @property
    def layout(self) -> Layout:
        """What a bit of a key is: a user for "day", and otherwise one user's day."""
    @property
    def shift(self) -> int:
        """Added to the natural offset: 1 where the first day is bit 1."""
    @property
    def epoch(self) -> dt.date | None:
        """The day of bit 0, for a pattern with {uid} and no date."""
    @property
    def segment_size(self) -> int | None:
        """How many ids share a key, for a pattern with {segment}."""
    @property
    def period(self) -> Literal["hour", "day", "week", "month", "year", "endless"]:
        """How much time one key holds."""
    @property
    def year(self) -> int | None:
        """The year of names that have none."""
    @property
    def event(self) -> str | None:
        """What stands for {event}. Without it, the pattern is of every event."""
    @property
    def serializer(self) -> Literal["java"] | None:
        """How the names are wrapped. With one, each name that a call gives is bytes."""
    @property
    def map_ids(self) -> bool:
        """Whether a load that is given no IdMap makes its own, for text or large ids."""
    def _options(self) -> dict[str, object]: ...
    def _user_bit(self, uid: Uid) -> int: ...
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
        """Redis's memory for this layout. Pass `whole` if values come by SET, not SETBIT.

        It models Redis 8.8 with jemalloc, and the tests hold it within 25% of a real server.
        """
    def __hash__(self) -> int: ...

def bloom_size(
    capacity: int, error_rate: float, *, rounding: Literal["ceil", "truncate", "guava"] = "ceil"
) -> results.BloomSize:
    """The bits and hashes at which `capacity` items give false positives at `error_rate`.

    Ports round -n ln p / (ln 2)^2 differently. For 10 million items at 1%:

    - "ceil" rounds up, to 95,850,584 bits.
    - "truncate" rounds down, to 95,850,583, as most Java ports and a "guava32" filter do.
    - "guava" truncates and then raises to a multiple of 64, to 95,850,624, as a "guava64" filter
      does.

    The hashes are max(1, round(bits / n * ln 2)), from the bits before they are raised.
    """

def bloom_error_rate(bits: int, hashes: int, items: int) -> float:
    """The expected false-positive rate of a filter that holds `items`."""

@final
class BloomFilter:
    """A Bloom filter whose bytes are a Redis bitmap. An int is hashed as its decimal text.

    That is not what Guava's `longFunnel` does. Text is hashed as UTF-8, and bytes as they are.

    Let h1 and h2 be the little-endian halves of the item's MurmurHash3 x64-128, with seed 0, and
    let arithmetic wrap. With k hashes, the offsets of each `scheme` are:

    - "guava64": ((h1 + i * h2) AND (2^63 - 1)) mod bits, for i from 0 to k - 1.
    - "guava32", the common BloomFilterHelper: low32(h1) + i * high32(h1) as a signed 32-bit
      integer, inverted if negative, mod bits, for i from 1 to k. Most callers of that helper feed
      the text twice, so query "abab" for their "ab".
    """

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
    def load(saved: Value) -> BloomFilter:
        """Reads what `save` gave."""
    def save(self) -> bytes:
        """A versioned, checksummed form with the size and scheme. `bytes(f)` is the Redis value."""
    @property
    def bits(self) -> int:
        """How many bits it has."""
    @property
    def hashes(self) -> int:
        """How many bits each item sets."""
    @property
    def scheme(self) -> Scheme:
        """Which of Guava's two ways of hashing it follows."""
    def offsets(self, item: Uid) -> list[int]:
        """The item's bits, for a pipeline of SETBIT or GETBIT."""
    def add(self, item: Uid) -> bool:
        """Adds an item, and returns whether it was certainly new."""
    def update(self, items: ArrayLike | Iterable[Uid]) -> None:
        """Adds every item, or none if one is refused."""
    def contains_each(self, items: ArrayLike | Iterable[Uid]) -> NDArray[np.bool_]:
        """For each item, False if it was never added, and True if it probably was."""
    def union(self, other: BloomFilter) -> BloomFilter:
        """A filter of the items of both, which must have one size and scheme."""
    def estimated_items(self) -> float:
        """About how many distinct items it holds."""
    def error_rate(self) -> float:
        """The chance that it now says yes to an item that was never added."""
    def __contains__(self, item: Uid, /) -> bool: ...
    def __or__(self, other: BloomFilter, /) -> BloomFilter: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __bytes__(self) -> bytes: ...

@final
class IdMap:
    """Gives users' own ids dense offsets, which are never reassigned.

    A map holds either 64-bit integers or text, as its first id decides. 1001 and "1001" are one
    user. To mix the two kinds, give every id as text. An integer past 64 bits is its digits in a
    key, a lookup or a Bloom filter, and is refused among a map's or a column's integers.

    A `uuid.UUID` is its usual text, with hyphens, wherever an id is taken. A whole float or
    Decimal, such as 7.0, is the integer in a map's lookups, and in `from_frame`, `from_events`,
    `select` and `sign_ins`. A float that has a fraction is refused. So is a float from 2^53 up, or
    a float32 from 2^24 up, because it has already lost digits. Text stays as it is, so "7.0" is not
    user 7.

    A load adds the ids of per-user keys, segments and events to its map, if it succeeds. Activities
    that are loaded with one map share it, with no copy. In Rust, take the grown map from
    `activity.ids()`.
    """

    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(cls) -> Self: ...
    @staticmethod
    def from_pairs(pairs: Pairs[AnyUid, Any]) -> IdMap:
        """Adopts a mapping of ids to offsets, such as an HGETALL reply or a Series.

        It keeps gaps between the offsets, and refuses two ids on one offset.
        """
    @staticmethod
    def load(saved: Value) -> IdMap:
        """Reads what `save` gave."""
    def save(self) -> bytes:
        """A versioned, checksummed form."""
    def intern(self, uid: Uid) -> int:
        """The id's offset, which is the next free one if the id is new."""
    def intern_all(self, uids: ArrayLike | Iterable[Uid]) -> NDArray[np.uint32]:
        """Interns every id, or none if one is refused, and returns their offsets."""
    def offset(self, uid: Uid) -> int | None:
        """The id's offset, if it has one."""
    def offsets(self, uids: ArrayLike | Iterable[Uid]) -> NDArray[np.int64]:
        """Each id's offset, or -1 for an id that has none."""
    def uid(self, offset: int) -> int | str | None:
        """The id at an offset, if there is one."""
    def uids(self, offsets: ArrayLike | Iterable[int]) -> NDArray[Any]:
        """The ids at these offsets, all of which must have one."""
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

    It equals Guava's result for UTF-8 text, and refuses the one hash that stays negative.
    """

def hash_collisions(users: int) -> float:
    """How many of `users` are expected to share another's `hash_offset`."""

def set_threads(threads: int | None) -> None:
    """How many threads a long query or load may use. None, the default, is one for each core.

    Queries release the GIL, and stop on Ctrl-C.
    """

@final
class MemoryStore:
    """Stands in for Redis under CheckIns, in demos and tests. Nothing in it expires."""

    def __new__(cls) -> Self: ...
    def get(self, key: str | bytes) -> bytes | None:
        """A key's value, as GET gives it."""
    def _run(self, task: Task[_Answer]) -> bytes: ...

# The rest serves the package's own Python modules.

@final
class SignIns:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(cls, text: str) -> Self: ...
    def __eq__(self, other: object, /) -> bool: ...
    @staticmethod
    def from_months(months: Pairs[str, Value], **options: object) -> SignIns: ...
    @staticmethod
    def from_keys(
        values: Pairs[AnyKey, Value], keys: KeyPattern | str, **options: object
    ) -> SignIns: ...
    @staticmethod
    def from_bitfield(month: str, reply: object, **options: object) -> SignIns: ...
    @staticmethod
    def from_days(days: Pairs[AnyDay, int]) -> SignIns: ...
    @staticmethod
    def from_dates(dates: Iterable[Day]) -> SignIns: ...
    def to_months(self) -> dict[str, bytes]: ...
    def to_keys(self, keys: KeyPattern | str, uid: Uid) -> dict[str, bytes]: ...
    def dates(self) -> list[dt.date]: ...
    def count(self, start: Day, end: Day) -> int: ...
    def first_missed(self, start: Day, end: Day) -> dt.date | None: ...
    def recent(self, today: Day, days: int) -> int: ...
    def merge(self, other: object) -> SignIns: ...
    def streak(self, today: Day, **rules: object) -> results.Streak: ...
    def longest_streak(self, today: Day, **rules: object) -> results.Streak: ...
    def runs(self, today: Day, **rules: object) -> list[results.Streak]: ...
    def month_grid(self, month: str, today: Day, **options: object) -> results.Grid: ...
    def year_grid(self, year: int, today: Day, **options: object) -> results.Grid: ...
    def range_grid(self, start: Day, end: Day, today: Day, **options: object) -> results.Grid: ...
    def goal_streak(self, today: Day, **options: object) -> results.GoalStreak: ...
    def check_in(self, date: Day, today: Day, **options: object) -> results.CheckIn: ...

def date_at_hour(date: Day, hour: int, day_starts_at: int) -> dt.date: ...

@final
class StreakFetch:
    def __new__(cls, keys: KeyPattern | str, today: Day, **options: object) -> Self: ...
    def next_key(self) -> str | None: ...
    def add_reply(self, reply: Value | int) -> None: ...
    def streak(self) -> results.Streak: ...

@final
class Activity:
    @property
    def period(self) -> Period: ...
    def extend(self, other: Activity, /, **options: object) -> Activity: ...
    def after(self, signups: Activity, days: object, /, **options: object) -> Activity: ...
    def reached(self, length: int, /, **options: object) -> Activity: ...
    def groups(
        self, slices: Iterable[object], /, **options: object
    ) -> list[tuple[str, Bitmap]]: ...
    def intersection(self, other: Activity) -> Activity: ...
    def union(self, other: Activity) -> Activity: ...
    def difference(self, other: Activity) -> Activity: ...
    def save(self) -> bytes: ...
    @staticmethod
    def load(saved: Value) -> Activity: ...
    def event_stream(self) -> object: ...
    @property
    def start(self) -> dt.date: ...
    @property
    def end(self) -> dt.date: ...
    @property
    def shift(self) -> int: ...
    @property
    def ids(self) -> IdMap | None: ...
    @property
    def loaded_ids(self) -> IdMap | None: ...
    @property
    def size(self) -> int: ...
    @property
    def warnings(self) -> list[str]: ...
    def with_warnings(self, warnings: list[str]) -> Activity: ...
    def between(self, start: Day, end: Day) -> Activity: ...
    def uids(self, users: Value) -> NDArray[Any]: ...
    def select(self, uids: ArrayLike | Iterable[Uid]) -> Bitmap: ...
    def sign_ins(self, uid: Uid) -> SignIns: ...
    def count_any(self, start: Day, end: Day, /, **options: object) -> int: ...
    def count_every(self, start: Day, end: Day, /, **options: object) -> int: ...
    def users_any(self, start: Day, end: Day, /, **options: object) -> Bitmap: ...
    def users_every(self, start: Day, end: Day, /, **options: object) -> Bitmap: ...
    def active(self, **options: object) -> Rows: ...
    def stickiness(self, **options: object) -> tuple[Rows, list[str]]: ...
    def retention(self, **options: object) -> Rows: ...
    def retention_users(self, start: Day, age: int, /, **options: object) -> Bitmap: ...
    def lifecycle(self, **options: object) -> Rows: ...
    def lifecycle_users(self, start: Day, state: str, /, **options: object) -> Bitmap: ...
    def days_active(self, start: Day, end: Day, /, **options: object) -> Rows: ...
    def users_at_least(self, days: int, start: Day, end: Day, /, **options: object) -> Bitmap: ...
    def streak_histogram(self, today: Day, /, **options: object) -> Rows: ...
    def streaks(
        self, today: Day, /, **options: object
    ) -> tuple[Rows, dict[str, NDArray[np.uint16]]]: ...
    def leaderboard(self, today: Day, /, **options: object) -> Rows: ...
    def funnel(
        self, steps: Iterable[object], within: int, /, **options: object
    ) -> tuple[Rows, list[str]]: ...
    def funnel_days(
        self, steps: Iterable[object], within: int, /, **options: object
    ) -> tuple[Rows, list[str]]: ...
    def funnel_users(
        self, steps: Iterable[object], within: int, /, **options: object
    ) -> tuple[Bitmap, list[str]]: ...
    def users(self, today: Day, /, **options: object) -> Rows: ...
    def rewards(self, **options: object) -> Rows: ...
    def to_keys(self, keys: KeyPattern | str, /, **options: object) -> dict[str, bytes]: ...
    def to_events(self, **options: object) -> dict[str, NDArray[Any]]: ...

def load_days(days: Pairs[AnyDay, Value], /, **options: object) -> Activity: ...
def load_events(uids: object, dates: object, /, **options: object) -> Activity: ...

@final
class Loader:
    def __new__(cls, keys: KeyPattern | str, /, **options: object) -> Self: ...
    def known_keys(self) -> list[bytes] | None: ...
    def lookalike_keys(self) -> list[bytes]: ...
    def check_by_event(self) -> None: ...
    def keeps_values(self) -> bool: ...
    def wanted(self, keys: Iterable[bytes]) -> list[bytes]: ...
    def add(self, values: Pairs[AnyKey, Value]) -> None: ...
    def add_rdb(self, file: Readable, db: int) -> None: ...
    def note_key_counts(self, before: int, after: int) -> None: ...
    def warn(self, warning: str) -> None: ...
    def found(self) -> int: ...
    def finish(self) -> Activity: ...
    def finish_by_event(self) -> list[tuple[str, Activity]]: ...

@final
class Inspector:
    HEAD: ClassVar[int]
    def __new__(cls) -> Self: ...
    def wanted(self, keys: Iterable[bytes]) -> list[bytes]: ...
    def add(self, key: bytes, head: bytes) -> None: ...
    def add_rdb(self, file: Readable, db: int) -> None: ...
    def set_time(self, unix_seconds: int) -> None: ...
    def other_databases(self) -> list[int]: ...
    def finish(self) -> list[Found]: ...

class _Offer(TypedDict):
    pattern: str
    options: dict[str, Any]
    needs: list[str]
    meaning: str
    not_users: list[str]

class _FamilyFields(TypedDict):
    pattern: str
    example: bytes
    count: int
    holds: Literal["bitmap", "hyperloglog", "roaring", "number", "other"]
    keys: KeyPattern | None
    start: dt.date | None
    end: dt.date | None
    shift: int | None
    gaps: int
    strays: int
    notes: list[str]
    warnings: list[str]
    offers: list[_Offer]
    not_users: list[str]

@final
class Found:
    def fields(self) -> _FamilyFields: ...
    def taken_at(self) -> int | None: ...
    def needs(self) -> dict[str, str]: ...
    def keys_for(self, keys: KeyPattern) -> KeyPattern: ...
    def plan(self, keys: KeyPattern) -> tuple[dt.date | None, dt.date | None, bool, bool]: ...
    @staticmethod
    def position(families: list[Found], keys: KeyPattern) -> int | None: ...

def rdb_expiries(file: Readable, db: int, keys: list[bytes]) -> list[int | None]: ...

@final
class RdbStrings:
    def __new__(cls, file: Readable, db: int) -> Self: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> tuple[bytes, bytes]: ...

@final
class Rows:
    def stream(self) -> object: ...
    @staticmethod
    def load(saved: Value) -> Rows: ...
    def save(self) -> bytes: ...
    def shape(self) -> tuple[str, str, list[str], int]: ...
    def column(self, name: str) -> NDArray[Any]: ...
    def merge(self, other: Rows) -> Rows: ...
    def average(self) -> Rows: ...
    def compare(self, control: str) -> tuple[Rows, list[str]]: ...

@final
class CheckIns:
    def __new__(cls, keys: KeyPattern | str, is_cluster: bool, **options: object) -> Self: ...
    def check_in(self, uid: Uid, today: Day, date: Day | None) -> Task[Outcome]: ...
    def status(self, uid: Uid, today: Day, **options: object) -> Task[Status]: ...
    def adjust(self, uid: Uid, today: Day, id: Uid, **options: object) -> Task[Adjusted]: ...
    def erase(self, uid: Uid, today: Day) -> Task[bool]: ...
    def mark_paid(self, uid: Uid, reward_id: str) -> Task[bool]: ...
    def statuses(self, uids: Iterable[Uid], today: Day) -> Task[list[Status]]: ...
    def leaderboard(self, today: Day, **options: object) -> Task[list[Ranked]]: ...
    def rank(self, uid: Uid, today: Day, **options: object) -> Task[int]: ...
    def at_risk(self, today: Day, after: str | None) -> Task[tuple[list[str], str | None]]: ...

_Answer = TypeVar("_Answer")

@final
class Task(Generic[_Answer]):
    def __class_getitem__(cls, key: object) -> GenericAlias: ...
    def arguments(self) -> list[bytes]: ...
    def reply(self, reply: bytes) -> _Answer | None: ...

@final
class SqlStore:
    def __new__(cls, dialect: str, table: str | None) -> Self: ...
    def check(self, check_ins: CheckIns) -> None: ...
    def task(self, task: Task[_Answer]) -> SqlTask[_Answer]: ...
    def create(self) -> SqlTask[bool]: ...
    def items(
        self, after: str | None
    ) -> SqlTask[tuple[list[tuple[str | bytes, bytes]], str | None]]: ...
    def missing_table(self) -> str: ...

@final
class SqlTask(Generic[_Answer]):
    def __class_getitem__(cls, key: object) -> GenericAlias: ...
    def statement(self, mark: str | None) -> tuple[str, list[int | str | bytes], bool]: ...
    def reply(self, reply: int | Iterable[Iterable[object]]) -> _Answer | None: ...

@final
class Routes:
    def __new__(cls, check_ins: CheckIns, time_zone: str, **options: object) -> Self: ...
    def start(
        self,
        method: str,
        uid: Uid | None,
        query: str,
        content_type: str | None,
        body: bytes,
        time_zone: str | None,
        today_in: Callable[[str], tuple[dt.date, int]],
    ) -> Task[Reply] | tuple[int, dict[str, str], bytes]: ...
    @staticmethod
    def unavailable() -> tuple[int, dict[str, str], bytes]: ...

@final
class Reply:
    def due(self) -> list[results.Reward]: ...
    def settle(self, reward_id: str, was_unpaid: bool) -> None: ...
    def response(self) -> tuple[int, dict[str, str], bytes]: ...

@final
class ArrowStream:
    def __new__(cls, capsule: object) -> Self: ...
    def names(self) -> list[str]: ...

@final
class FrameLoader:
    def __new__(
        cls,
        names: list[str],
        time_zone: dt.tzinfo | None,
        day_starts_at: int,
        step: Callable[[int], object],
        /,
        **options: object,
    ) -> Self: ...
    def set_categories(self, column: int, stream: ArrowStream) -> None: ...
    def add_stream(self, stream: ArrowStream, places: list[int]) -> None: ...
    def add_columns(self, columns: list[Any]) -> None: ...
    def finish(self) -> list[tuple[str, Activity]]: ...
