"""What arguments may be."""

import datetime as dt
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, TypeVar

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from ._native import Bitmap, KeyPattern, SignIns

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
