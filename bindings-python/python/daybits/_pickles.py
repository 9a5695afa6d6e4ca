"""Every pickle is one call of `restore`, so this module and that function keep their names."""

import datetime as dt
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from ._error import Error

if TYPE_CHECKING:
    from ._native import Activity, KeyPattern

VERSION = 1
Reduced: TypeAlias = tuple[Callable[..., object], tuple[object, ...]]


def restore(version: int, maker: str, args: tuple[object, ...], options: dict[str, object]) -> Any:
    import daybits

    if version != VERSION:
        raise Error(f"this pickle is version {version}, not {VERSION}: upgrade daybits", "corrupt")
    make: Any = functools.reduce(getattr, maker.split("."), daybits)
    return make(*args, **options)


def reduce(maker: str, /, *args: object, **options: object) -> Reduced:
    """Pickles a value as a call of a public name, such as "IdMap.load"."""
    return restore, (VERSION, maker, args, options)


def reduce_key_pattern(keys: "KeyPattern") -> Reduced:
    return reduce(
        "KeyPattern",
        keys.pattern,
        shift=keys.shift,
        epoch=keys.epoch,
        segment_size=keys.segment_size,
    )


def reduce_activity(activity: "Activity") -> Reduced:
    count = (activity.end - activity.start).days + 1
    dates = [activity.start + dt.timedelta(number) for number in range(count)]
    days = {date: bytes(activity.users_any(date, date)) for date in dates}
    return reduce("Activity.from_days", days, ids=activity.ids, shift=activity.shift)
