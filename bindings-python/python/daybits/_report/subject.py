"""One kind of activity, and what the page must know to report on it truthfully."""

import datetime as dt
import itertools
from dataclasses import dataclass, field
from functools import cached_property

from .._activity import Activity
from .._native import Bitmap
from .._questions import History

ONE_DAY = dt.timedelta(1)


@dataclass(frozen=True)
class Silence:
    first: dt.date
    last: dt.date

    def __str__(self) -> str:
        days = f"on {self.last}" if self.first == self.last else f"from {self.first} to {self.last}"
        return f"Nobody was active {days}, just before the data's last day."


@dataclass(frozen=True)
class Subject:
    name: str
    activity: Activity
    may_be_unfinished: bool
    """Whether its last day, week or month may have been cut short."""
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    known_before: Bitmap | None = None
    """The users who came before its first day, and so are never new."""
    made_up: "Subject | None" = None
    """Those of its days that users signed later."""

    @cached_property
    def shown(self) -> Activity:
        """Without the days before anybody came, which would be empty cohorts."""
        if self.activity.period != "day":
            return self.activity
        return self.activity.between(active_days(self.activity)[0], self.activity.end)

    @cached_property
    def unfinished(self) -> dt.date | None:
        """The first day of the period that is left out of the figures."""
        if not self.may_be_unfinished:
            return None
        last: dt.date = self.activity.active(period=self.activity.period)["date"][-1].item()
        return last

    @property
    def last_whole_day(self) -> dt.date:
        return self.unfinished - ONE_DAY if self.unfinished else self.activity.end

    @cached_property
    def finished(self) -> Activity | None:
        """What the figures count, unless there is only an unfinished period."""
        if self.last_whole_day < self.shown.start:
            return None
        return self.shown.between(self.shown.start, self.last_whole_day)

    @property
    def history(self) -> History:
        """The options with which a question knows who is not new."""
        return {} if self.known_before is None else {"known_before": self.known_before}

    def silence_at_the_end(self) -> Silence | None:
        """The empty days before an unfinished one, unless an earlier gap was as long.

        One wrong date is enough to cause them, and the latest figures would then all be 0.
        """
        if not (self.unfinished and self.finished and self.finished.period == "day"):
            return None
        is_empty = (self.finished.active()["users"] == 0).tolist()
        gaps = [len(list(days)) for empty, days in itertools.groupby(is_empty) if empty]
        if not is_empty[-1] or gaps[-1] <= max(gaps[:-1], default=0):
            return None
        return Silence(self.unfinished - gaps[-1] * ONE_DAY, self.finished.end)


def active_days(activity: Activity) -> tuple[dt.date, dt.date]:
    """The first and the last day on which anybody came."""
    daily = activity.active()
    dates = daily["date"][daily["users"] > 0].tolist() or [activity.start, activity.end]
    return dates[0], dates[-1]
