"""What arguments may be."""

import datetime as dt
import os
from collections.abc import Iterable, Mapping
from typing import (
    TYPE_CHECKING,
    Literal,
    Protocol,
    TypeAlias,
    TypedDict,
    TypeVar,
    runtime_checkable,
)

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from ._native import Activity, Bitmap, IdMap, KeyPattern, SignIns

K = TypeVar("K")
V = TypeVar("V")

Pairs: TypeAlias = Mapping[K, V] | Iterable[tuple[K, V]]
Day: TypeAlias = dt.date | str
Uid: TypeAlias = int | str | bytes
Value: TypeAlias = "Buffer | Bitmap | None"
Keys: TypeAlias = "KeyPattern | str"
Unit: TypeAlias = Literal["byte", "bit"]
Scheme: TypeAlias = Literal["guava64", "guava32"]
Stray: TypeAlias = Literal["error", "ignore"]
BitOp: TypeAlias = Literal["and", "or", "xor", "not", "diff", "diff1", "andor", "one"]
Layout: TypeAlias = Literal["user_month", "user_year", "user_epoch", "day"]


class StreakRules(TypedDict, total=False):
    """The unsigned days that a streak steps over: today, some weekdays, some dates."""

    grace: bool
    rest_days: Iterable[str]
    frozen: Iterable[Day]


class CalendarOptions(StreakRules, total=False):
    """How a product's calendar works. `made_up` is the bitmap of days that were made up."""

    makeup_days: int
    makeups_per_month: int | None
    made_up: "SignIns | None"
    reward_every: int | None
    milestones: Iterable[int]
    week_start: str


class CheckInOptions(CalendarOptions, total=False):
    """Without `keys`, a write names its month."""

    keys: Keys
    makeup_keys: Keys
    uid: Uid


@runtime_checkable
class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


File: TypeAlias = str | os.PathLike[str] | Readable
Missing: TypeAlias = Literal["error", "empty"]
Period: TypeAlias = Literal["day", "week", "month"]


class LoadOptions(TypedDict, total=False):
    """`ids` is the map that per-day values were written with, or takes the ids a load finds."""

    missing: Missing
    stray: Stray
    ids: "IdMap | None"
    shift: int
    max_offset: int | None


class Where(TypedDict, total=False):
    """`where` narrows a result to the offsets of a Bitmap, such as `activity.select(uids)`."""

    where: Value


class WindowOptions(Where, total=False):
    week_start: str


class LifecycleOptions(WindowOptions, total=False):
    """`known_before` has the offsets that were seen before the range."""

    known_before: Value


class RetentionOptions(LifecycleOptions, total=False):
    """`cohort` may be an Activity of sign-ups, and `then` names another as the return event."""

    cohort: 'Literal["active", "first_seen"] | Activity'
    mode: Literal["on", "on_or_after", "every"]
    period: Period
    then: "Activity | None"


class StreakOptions(Where, total=False):
    """With `grace`, an inactive today ends no streak."""

    grace: bool


class LeaderboardOptions(StreakOptions, total=False):
    by: Literal["current", "longest"]
