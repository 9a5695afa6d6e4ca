"""What CheckIns returns, and its JSON for a page."""

import dataclasses
import datetime as dt
import json
import re
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._results import NextReward, Reason, Record, Reward, Streak
from ._sign_ins import SignIns
from ._time import end_of_day


@dataclass(frozen=True)
class Status(Record):
    """Where a user stands: all that a page needs. `rules` has those that are not the default.

    `alive_until` is the last day on which a check-in continues the streak, and `next_points` is
    what the next one would pay. `total` and `longest` need the option `lifetime`.

    A streak of 0 has no `alive_until`. `next_points` and `next_reward` allow for any debt:
    `next_reward` is the next by `reward_every` or `milestones` that would really be granted.
    `excused` includes the days that have spent a freeze. `unpaid` has the latest 50 rewards that
    are not marked as paid, and earlier rewards come into it as those are paid.
    """

    today: dt.date
    streak: Streak
    next_reward: NextReward | None
    makeups_left: int | None
    unpaid: list[Reward]
    sign_ins: SignIns
    made_up: SignIns
    rules: dict[str, object]
    cards: int = 0
    freezes: int = 0
    excused: SignIns = field(default_factory=lambda: SignIns.from_dates([]))
    alive_until: dt.date | None = None
    next_points: int = 0
    total: int | None = None
    longest: int | None = None

    def __post_init__(self) -> None:
        fields = vars(self)
        for name in ("sign_ins", "made_up", "excused"):
            if isinstance(days := fields[name], _native.SignIns):
                fields[name] = SignIns(days)

    def to_json(self, time_zone: str | dt.tzinfo = "UTC", *, day_starts_at: int = 0) -> str:
        """The body of a GET. Give the zone that `today` came from, for the instant that it ends.

        It is shorter than the body that Routes sends, and the calendar accepts it too.
        """
        return json.dumps(self._plain(time_zone, day_starts_at))

    def _plain(self, time_zone: str | dt.tzinfo, day_starts_at: int) -> object:
        ends_at = end_of_day(self.today, time_zone, day_starts_at)
        return plain(vars(self) | {"ends_at": f"{ends_at:%Y-%m-%dT%H:%M:%S}.000Z"})


@dataclass(frozen=True)
class Outcome(Record):
    """What became of a check-in. Show what it `earned`, and pay what is `unpaid`."""

    date: dt.date
    accepted: bool
    reason: Reason | None
    outside: bool
    streak: Streak
    earned: list[Reward]
    unpaid: list[Reward]
    status: Status

    def to_json(self, time_zone: str | dt.tzinfo = "UTC", *, day_starts_at: int = 0) -> str:
        """The body of a POST's reply. Give the zone that `today` came from."""
        status = self.status._plain(time_zone, day_starts_at)
        return json.dumps(plain(vars(self) | {"status": status}))


@dataclass(frozen=True)
class Adjusted(Record):
    """What became of an adjustment. It was not `applied` if its id had been seen before."""

    applied: bool
    earned: list[Reward]
    status: Status


@dataclass(frozen=True)
class Ranked(Record):
    """A row of a leaderboard. Like a row of a Table, it also reads as `row["rank"]`."""

    rank: int
    uid: str
    value: int

    def keys(self) -> list[str]:
        """The names of the fields, so that `dict(row)` works."""
        return list(vars(self))

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def plain(value: object) -> object:
    """As JavaScript has it: names in camel case, and dates and sign-ins as text."""
    match value:
        case SignIns():
            return json.loads(value.to_json())
        case dt.date():
            return value.isoformat()
        case list():
            return [plain(item) for item in value]
        case dict():
            return {camel_case(str(name)): plain(item) for name, item in value.items()}
    return plain(vars(value)) if dataclasses.is_dataclass(value) else value


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)
