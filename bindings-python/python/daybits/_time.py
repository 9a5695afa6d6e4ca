"""Time zones, which belong to the host and not to the core."""

import bisect
import datetime as dt
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ._error import Error
from ._native import date_at_hour

DAY_SECONDS = 86_400
MINUTE = dt.timedelta(minutes=1)
UNIX_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
FIRST_SECOND = int(dt.datetime(1, 1, 3, tzinfo=dt.UTC).timestamp())
LAST_SECOND = int(dt.datetime(9999, 12, 29, tzinfo=dt.UTC).timestamp())


def zone_named(time_zone: str | dt.tzinfo) -> dt.tzinfo:
    if isinstance(time_zone, dt.tzinfo):
        return time_zone
    try:
        return ZoneInfo(time_zone.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Error(f"{time_zone!r} is not a time zone name such as 'Asia/Shanghai'") from None


def column_zone(name: str) -> dt.tzinfo:
    """Arrow names a column's zone, or gives its offset as +08:00."""
    if name[0] in "+-":
        return dt.datetime.strptime(name, "%z").tzinfo or dt.UTC
    return zone_named(name)


def offsets_on(zone: dt.tzinfo, unix_day: int) -> tuple[int, int, int]:
    """A zone's offset as a day of UTC starts, the second at which that changes, and its next."""

    def offset_at(second: int) -> int:
        # Python cannot convert within a day of the ends of its years.
        second = min(max(second, FIRST_SECOND), LAST_SECOND)
        offset = (UNIX_EPOCH + dt.timedelta(seconds=second)).astimezone(zone).utcoffset()
        return int(offset.total_seconds()) if offset else 0

    seconds = range(unix_day * DAY_SECONDS, (unix_day + 1) * DAY_SECONDS)
    before, after = offset_at(seconds[0]), offset_at(seconds[-1])
    if before == after:
        return before, 0, after
    change = bisect.bisect_left(seconds, True, key=lambda second: offset_at(second) != before)
    return before, seconds[change], after


def instant_of(instant: dt.datetime | str) -> dt.datetime:
    if isinstance(instant, str):
        try:
            instant = dt.datetime.fromisoformat(instant.strip())
        except ValueError:
            raise Error(f"{instant!r} is not an instant such as '2026-05-13T08:00Z'") from None
    if not isinstance(instant, dt.datetime):
        raise TypeError(f"got {type(instant).__name__}, but expected a datetime or ISO 8601 text")
    if instant.utcoffset() is None:
        raise Error(f"{instant} has no UTC offset, so it is no instant: give it one")
    return instant


def date_of(
    instant: dt.datetime | str, time_zone: str | dt.tzinfo, *, day_starts_at: int = 0
) -> dt.date:
    """The date of an instant in a time zone, where the day turns at the hour `day_starts_at`.

    A zone is a name from the time zone database, such as "Asia/Shanghai" or "UTC". Abbreviations
    such as "CST", "BST" and "IST" are refused, because each can mean several zones. It uses the
    system's database, or else the `tzdata` package that is installed with daybits.

    Wherever daybits takes a date, a pandas or numpy time will do if it is naive and at midnight.
    """
    instant = instant_of(instant)
    try:
        local = instant.astimezone(zone_named(time_zone))
    except OverflowError:
        raise Error(f"{instant} is outside the years 1 to 9999 in {time_zone}", "range") from None
    return date_at_hour(local.date(), local.hour, day_starts_at or 0)


def end_of_day(
    date: dt.date, time_zone: str | dt.tzinfo, day_starts_at: int, now: dt.datetime | None = None
) -> dt.datetime:
    """The instant, in UTC, at which a later date begins. `now` is an instant of `date`."""
    zone = zone_named(time_zone)

    def is_later(instant: dt.datetime) -> bool:
        return date_of(instant, zone, day_starts_at=day_starts_at) > date

    midnight = dt.datetime.combine(date, dt.time())
    turn = (midnight + dt.timedelta(days=1, hours=day_starts_at or 0)).replace(tzinfo=zone)
    usual = turn.astimezone(dt.UTC)
    happens_once = turn.utcoffset() == turn.replace(fold=1).utcoffset()
    if happens_once and is_later(usual) and not is_later(usual - MINUTE):
        return usual

    # The clocks skip or repeat the hour at which the day turns, so it is found by bisection.
    start = (
        (now or usual - dt.timedelta(hours=36)).astimezone(dt.UTC).replace(second=0, microsecond=0)
    )
    within, past = 0, 48 * 60
    while past - within > 1:
        middle = (within + past) // 2
        if is_later(start + middle * MINUTE):
            past = middle
        else:
            within = middle
    return start + past * MINUTE
