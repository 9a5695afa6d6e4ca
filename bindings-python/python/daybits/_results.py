"""The plain records that calls return."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ._pickles import Reduced, reduce

Reason: TypeAlias = Literal[
    "already_signed", "future", "too_old", "excused", "quota", "unknown", "no_cards"
]


class Record:
    def __reduce__(self) -> Reduced:
        return reduce(type(self).__name__, **vars(self))


@dataclass(frozen=True)
class Slot(Record):
    """The arguments of SETBIT and GETBIT for one user on one day."""

    key: str
    offset: int


@dataclass(frozen=True)
class ParsedKey(Record):
    """What a key's name says: whose it is, and the days that it holds."""

    uid: str | None
    segment: int | None
    start: dt.date
    end: dt.date


@dataclass(frozen=True)
class Streak(Record):
    """A run of signed days. If `truncated`, it touches the unknown day `needs`.

    `length` counts its signed days. `start` and `end` are the first and last of them, or None at
    length 0, and `span` counts the calendar days from one to the other. `freezes` is how many it
    holds.
    """

    length: int
    span: int
    start: dt.date | None
    end: dt.date | None
    signed_today: bool
    truncated: bool
    needs: dt.date | None
    freezes: int = 0


@dataclass(frozen=True)
class GoalStreak(Record):
    """How many periods in a row met a goal, and how many days of today's are `done`."""

    length: int
    done: int
    truncated: bool
    needs: dt.date | None


@dataclass(frozen=True)
class Reward(Record):
    """A reward for reaching `at` days, of so many `points`. Its `id` is unique for its user.

    `at` is the length of the run, or the month's total. One change gives at most one reward of the
    kind "points". The `id` is the same when a lost write is done again. A month total's id names
    its month, as in "month_total:14:2026-05".
    """

    kind: Literal["every", "milestone", "month_total", "points"]
    at: int
    id: str
    points: int = 0


@dataclass(frozen=True)
class Cell(Record):
    """One day of a grid. It may be `outside` the campaign.

    A missed day that was forgiven, or that spent a freeze, has the state "frozen".
    """

    date: dt.date
    state: Literal[
        "signed", "made_up", "missed", "can_make_up", "rest", "frozen", "today", "future", "unknown"
    ]
    today: bool
    in_streak: bool
    next_reward: bool
    outside: bool = False


@dataclass(frozen=True)
class NextReward(Record):
    """The reward at `length` days, which comes on `date` if the user signs in every day."""

    length: int
    previous: int
    remaining: int
    date: dt.date


@dataclass(frozen=True)
class Grid(Record):
    """A range of days in weeks of seven cells, padded with None."""

    weeks: list[list[Cell | None]]
    signed: int
    streak: Streak
    next_reward: NextReward | None


@dataclass(frozen=True)
class Write(Record):
    """A bit to SETBIT: a sign-in, or the `mark` of a make-up."""

    date: dt.date
    key: str
    offset: int
    mark: bool


@dataclass(frozen=True)
class CheckIn(Record):
    """The decision on a check-in. `rewards` has the streak length of each one earned."""

    accepted: bool
    reason: Reason | None
    needs: dt.date | None
    writes: list[Write]
    streak: Streak
    rewards: list[int]
    earned: list[Reward] = field(default_factory=list)
    next_reward: NextReward | None = None
    makeups_left: int | None = None
    outside: bool = False


@dataclass(frozen=True)
class BloomSize(Record):
    """The shape of a Bloom filter."""

    bits: int
    hashes: int


@dataclass(frozen=True)
class MemoryEstimate(Record):
    """A layout's keys, the sum of their lengths, and what they add to Redis's `used_memory`."""

    keys: int
    value_bytes: int
    bytes: int
