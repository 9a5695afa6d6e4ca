"""One user's days."""

import datetime as dt
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Unpack, final

from . import _native
from ._display import sign_ins_html
from ._options import Keys, lists_options
from ._pickles import Reduced, reduce
from ._redis import sign_ins_from_redis
from ._results import CheckIn, GoalStreak, Grid, Streak
from ._rules import ProductRules, StreakRules
from ._types import AnyDay, AnyKey, Cycle, Day, Pairs, Stray, Uid, Value


class CalendarOptions(ProductRules, total=False):
    made_up: Annotated["SignIns | None", "The user's second bitmap, of the days made up."]
    excused: Annotated["SignIns | None", "The user's own days that need no sign-in."]
    cards: Annotated[int | None, "How many make-up cards the user holds."]
    freezes: Annotated[int | None, "How many freezes a server holds; none is then worked out."]


class CheckInOptions(CalendarOptions, total=False):
    keys: Annotated[Keys | None, "The keys to write to. Without them, a write names its month."]
    makeup_keys: Annotated[Keys | None, "The keys that mark make-ups."]
    uid: Annotated[Uid | None, "Whose keys they are."]


@final
class SignIns:
    """The days on which one user signed in, and the days that are known at all.

    A key given as None means no sign-in, and a key that is not given is unknown. A key with an
    epoch makes every day known. `count`, `in`, `first_missed` and `recent` refuse an unknown day. A
    bit that can be no real day, such as 30 February, is refused with its likely causes unless
    `stray="ignore"`.
    """

    __module__ = "daybits"
    __slots__ = ("_inner",)

    def __init__(self, inner: _native.SignIns, /) -> None:
        if not isinstance(inner, _native.SignIns):
            raise TypeError("make SignIns with from_months or another from_ method")
        self._inner = inner

    @staticmethod
    def from_months(
        months: Pairs[str, Value], *, shift: int = 0, stray: Stray = "error"
    ) -> "SignIns":
        """From values by month, such as {"2026-05": raw}. None is a month with no sign-in."""
        return SignIns(_native.SignIns.from_months(months, shift=shift, stray=stray))

    @staticmethod
    def from_keys(
        values: Pairs[AnyKey, Value], keys: Keys, *, uid: Uid | None = None, stray: Stray = "error"
    ) -> "SignIns":
        """From one user's keys and values, in any layout. Per-day keys need the `uid`."""
        return SignIns(_native.SignIns.from_keys(values, keys, uid=uid, stray=stray))

    @staticmethod
    def from_bitfield(
        month: str,
        reply: int | str | list[int],
        *,
        width: int = 31,
        shift: int = 0,
        stray: Stray = "error",
    ) -> "SignIns":
        """From the reply to `BITFIELD key GET u<width> 0`. Later days are unknown."""
        # Clients reply with a list, one item for each operation.
        field = reply[0] if isinstance(reply, list) and len(reply) == 1 else reply
        return SignIns(
            _native.SignIns.from_bitfield(month, field, width=width, shift=shift, stray=stray)
        )

    @staticmethod
    def from_days(days: Pairs[AnyDay, int]) -> "SignIns":
        """From GETBIT replies on per-day keys. Only these days are known."""
        return SignIns(_native.SignIns.from_days(days))

    @staticmethod
    def from_dates(dates: Iterable[Day]) -> "SignIns":
        """These days are signed, and every other day is known to be unsigned."""
        return SignIns(_native.SignIns.from_dates(dates))

    @staticmethod
    def from_redis(
        client: Any, keys: Keys, start: Day, end: Day, *, uid: Uid, stray: Stray = "error"
    ) -> "SignIns":
        """One user's keys from `start` to `end`, in any layout, through a redis-py client."""
        return SignIns(sign_ins_from_redis(client, keys, start, end, uid, stray))

    @staticmethod
    def from_json(text: str) -> "SignIns":
        """Reads what `to_json` gave, before or after `json.loads`."""
        return SignIns(_native.SignIns(text))

    def to_json(self) -> str:
        """A short JSON string, for sending to a page."""
        return f'"{self._inner}"'

    def to_months(self) -> dict[str, bytes]:
        """The Redis value of each month that has a sign-in."""
        return self._inner.to_months()

    def to_keys(self, keys: Keys, uid: Uid) -> dict[str, bytes]:
        """The keys and values that SETBIT would have left."""
        return self._inner.to_keys(keys, uid)

    def dates(self) -> list[dt.date]:
        """The signed days, in order."""
        return self._inner.dates()

    def count(self, start: Day, end: Day) -> int:
        """How many days from `start` to `end` are signed. All of them must be known."""
        return self._inner.count(start, end)

    def first_missed(self, start: Day, end: Day) -> dt.date | None:
        """The first unsigned day from `start` to `end`. The days up to it must be known."""
        return self._inner.first_missed(start, end)

    def recent(self, today: Day, days: int) -> int:
        """The last `days` days as a number whose lowest bit is today."""
        return self._inner.recent(today, days)

    def merge(self, other: "SignIns") -> "SignIns":
        """The days that either knows."""
        return SignIns(self._inner.merge(other))

    @lists_options
    def streak(self, today: Day, **rules: Unpack[StreakRules]) -> Streak:
        """The run that is alive on `today`."""
        return self._inner.streak(today, **rules)

    @lists_options
    def longest_streak(self, today: Day, **rules: Unpack[StreakRules]) -> Streak:
        """The longest run up to `today`; the latest of equal ones.

        It is `truncated` while any earlier day is unknown, since a longer run may lie there.
        """
        return self._inner.longest_streak(today, **rules)

    @lists_options
    def runs(self, today: Day, **rules: Unpack[StreakRules]) -> list[Streak]:
        """Every run up to `today`, earliest first."""
        return self._inner.runs(today, **rules)

    @lists_options
    def month_grid(self, month: str, today: Day, **options: Unpack[CalendarOptions]) -> Grid:
        """A month's calendar as plain data."""
        return self._inner.month_grid(month, today, **options)

    @lists_options
    def year_grid(self, year: int, today: Day, **options: Unpack[CalendarOptions]) -> Grid:
        """A year's calendar as plain data."""
        return self._inner.year_grid(year, today, **options)

    @lists_options
    def range_grid(
        self, start: Day, end: Day, today: Day, **options: Unpack[CalendarOptions]
    ) -> Grid:
        """The calendar of the days from `start` to `end`, as plain data."""
        return self._inner.range_grid(start, end, today, **options)

    def goal_streak(
        self,
        today: Day,
        *,
        days: int,
        period: Cycle = "week",
        week_start: str = "mon",
        frozen: Iterable[Day] | None = None,
        starts: Day | None = None,
        ends: Day | None = None,
    ) -> GoalStreak:
        """How many weeks or months in a row have at least `days` signed days.

        Days outside the campaign do not count. A period that `frozen` days or the campaign leave
        too short for the goal is stepped over.
        """
        return self._inner.goal_streak(
            today,
            days=days,
            period=period,
            week_start=week_start,
            frozen=frozen,
            starts=starts,
            ends=ends,
        )

    @lists_options
    def check_in(self, date: Day, today: Day, **options: Unpack[CheckInOptions]) -> CheckIn:
        """Decides a check-in for `date`, which is today or a make-up. Nothing is changed.

        It earns the rise in what the days up to today are worth. A decision knows nothing of what
        was paid before: only CheckIns keeps debts. `earned` lists every reward, while `rewards` has
        only the streak lengths of the kinds "every" and "milestone".

        A day is refused as "excused" if it needs no make-up, or if it is `outside` the campaign.
        After "unknown", load the key of the day in `needs` and ask again. A quota needs `made_up`.

        Earned freezes and make-ups go together only in CheckIns, or when you pass its status's
        `freezes` and `excused`. If freezes were worked out from the days alone, a make-up would
        move the days that earned them, and could shorten the streak.

        In Rust, `made_up`, `excused`, `cards` and `freezes` are fields of `History`, and `in_keys`
        on the decision says where the bits go.
        """
        return self._inner.check_in(date, today, **options)

    def __contains__(self, date: Day, /) -> bool:
        return self.count(date, date) == 1

    def __or__(self, other: "SignIns", /) -> "SignIns":
        return self.merge(other) if isinstance(other, SignIns) else NotImplemented

    def __eq__(self, other: object, /) -> bool:
        return self._inner == other._inner if isinstance(other, SignIns) else NotImplemented

    def __reduce__(self) -> Reduced:
        return reduce("SignIns.from_json", str(self._inner))

    def __repr__(self) -> str:
        return repr(self._inner)

    def _repr_html_(self) -> str:
        return sign_ins_html(self.dates(), self.month_grid)


@lists_options
def fetch_streak(
    fetch: Callable[[str], "Value | int"],
    keys: Keys,
    today: Day,
    *,
    uid: Uid,
    lookback_days: int | None = None,
    **rules: Unpack[StreakRules],
) -> Streak:
    """The current streak, calling `fetch(key)` for each key that it reaches.

    `fetch` returns the value; for per-day keys, the GETBIT reply will do.

    It reads the latest key first. It stops at `lookback_days`, ten years unless told, and the
    streak is then `truncated`.
    """
    walk = _native.StreakFetch(keys, today, uid=uid, lookback_days=lookback_days, **rules)
    while (key := walk.next_key()) is not None:
        walk.add_reply(fetch(key))
    return walk.streak()
