"""What the time of a backup says about the last days in it."""

import datetime as dt
from dataclasses import dataclass

from .._activity import Activity
from .._report import ONE_DAY

# The program that wrote the days may be in any time zone.
MOST_BEHIND_UTC, MOST_AHEAD_OF_UTC = dt.timedelta(hours=12), dt.timedelta(hours=14)
# One user on the day after a day with this many is more likely a wrong clock than a new day.
CROWD = 20


@dataclass(frozen=True)
class Moment:
    """When the data was taken."""

    instant: dt.datetime
    name: str
    """As in "dated after the backup"."""

    def __str__(self) -> str:
        return f"{self.instant:%Y-%m-%d %H:%M} UTC"

    def may_be_in(self, date: dt.date) -> bool:
        """Whether that date was not yet over everywhere."""
        return date >= (self.instant - MOST_BEHIND_UTC).date()

    def last_true_day(self, activity: Activity) -> dt.date:
        """The last day of the activity that had begun. It is before the start if none had."""
        counts = activity.active(period=activity.period)
        starts, users = counts["date"].tolist(), counts["users"].tolist()
        latest = (self.instant + MOST_AHEAD_OF_UTC).date()
        begun = sum(start <= latest for start in starts)
        if activity.period == "day" and begun >= 2 and self.may_be_in(starts[begun - 2]):
            before, last = users[begun - 2 : begun]
            begun -= last <= 1 and before >= CROWD
        if begun == len(starts):
            return activity.end
        last_day: dt.date = starts[begun] - ONE_DAY
        if activity.period != "day":
            return last_day
        # The empty days up to it are in the range only because of the later ones.
        active = [start for start, count in zip(starts[:begun], users, strict=False) if count]
        return max(active, default=activity.start - ONE_DAY)

    def doubt_after(self, last_true_day: dt.date, activity: Activity) -> str | None:
        first = max(activity.start, last_true_day + ONE_DAY)
        users = activity.count_any(first, activity.end) if first <= activity.end else 0
        if users == 0:
            return None
        who = "1 user has" if users == 1 else f"{users:,} users have"
        return (
            f"{who} a day that seems to be after {self.name}, {self}, as late as {activity.end}. "
            "A clock may be wrong, or the dates misread."
        )
