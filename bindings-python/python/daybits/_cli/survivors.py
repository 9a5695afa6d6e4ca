"""Old keys that have expired for most users, and are kept only for those who go on coming.

Nothing is missing from such a month but the users who left, so its retention is 100%.
"""

import datetime as dt
from dataclasses import dataclass

from .._activity import Activity
from .._native import KeyPattern
from .._report import ONE_DAY, active_days
from .source import Source

USERS_SAMPLED = 50


@dataclass(frozen=True)
class KeyPeriod:
    """The days of one key, as far as the activity has them, and some of the keys that do."""

    first: dt.date
    last: dt.date
    ends: dt.datetime
    sample: list[bytes]


def last_thinned_day(
    activity: Activity, keys: KeyPattern, source: Source, taken: dt.datetime
) -> dt.date | None:
    """The end of the latest period whose keys have outlived the time that they are usually kept."""
    if keys.layout == "day" or keys.period in ("day", "endless"):
        return None
    periods = periods_of(activity, keys)
    # Most data is cleared by this, and is spared another reading.
    if len(periods) < 2 or not most_stayed(activity, *periods[:2]):
        return None
    expiries = source.expiries([key for period in periods for key in period.sample])
    expiring = [(period, key) for period in periods for key in period.sample if key in expiries]
    if not expiring:
        return None
    shortest = min(expiries[key] - period.ends.timestamp() for period, key in expiring)
    overdue = (
        one.last for one, _ in expiring if one.ends.timestamp() + shortest < taken.timestamp()
    )
    return max((last for last in overdue if last < activity.end), default=None)


def most_stayed(activity: Activity, oldest: KeyPeriod, following: KeyPeriod) -> bool:
    users = activity.users_any(oldest.first, oldest.last)
    return 2 * activity.count_any(following.first, following.last, where=users) >= users.bitcount()


def periods_of(activity: Activity, keys: KeyPattern) -> list[KeyPeriod]:
    periods = []
    first = active_days(activity)[0]
    while first <= activity.end:
        parsed = keys.parse(keys.locate(first, 1).key)
        assert parsed is not None
        last = min(parsed.end, activity.end)
        uids = activity.uids(activity.users_any(first, last))
        spread = uids[:: max(1, len(uids) // USERS_SAMPLED)].tolist()
        names = (keys.locate(first, uid).key for uid in spread)
        sample = [name.encode() if isinstance(name, str) else name for name in names]
        ends = dt.datetime.combine(parsed.end + ONE_DAY, dt.time(), dt.UTC)
        periods.append(KeyPeriod(first, last, ends, sample))
        first = last + ONE_DAY
    return periods
