"""Drivers for check-ins. They send the core's commands through a client, and know no rule."""

import asyncio
import inspect
import weakref
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Annotated, Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack

from . import _native
from ._connections import is_from_cluster, lone_node
from ._deadlines import Deadline
from ._native import MemoryStore, Task
from ._options import Keys, lists_options
from ._outcomes import Adjusted, Outcome, Ranked, Status
from ._rules import ProductRules
from ._sql import SqlStore
from ._types import Day, Uid

T = TypeVar("T")
Ranking: TypeAlias = Literal["streak", "total"]


class CheckInsOptions(ProductRules, total=False):
    makeup_keys: Annotated[Keys | None, "Per-user keys that mark the days which were made up."]
    dau_keys: Annotated[Keys | None, "Per-day keys, in which today's check-in sets the user's bit."]
    retention_days: Annotated[
        int | None, "Keys expire this many days after their last day, unless a rule needs them."
    ]
    max_offset: Annotated[int | None, "Refuses a user whose DAU bit would be past this offset."]
    lifetime: Annotated[
        bool | None, "Keeps each user's `total` and `longest` for their whole life."
    ]
    board: Annotated[
        bool | None, "Keeps what `leaderboard`, `rank` and `at_risk` need. It implies `lifetime`."
    ]
    key_prefix: Annotated[str | None, "Goes before every key, as a JavaScript client's does."]
    cluster: Annotated[bool | None, "Set it behind a cluster's proxy. A cluster client implies it."]


class Adjustment(TypedDict, total=False):
    cards: Annotated[int | None, "Make-up cards to give, or to take if it is negative."]
    freezes: Annotated[int | None, "Freezes to give, or to take if it is negative."]
    sign: Annotated[Iterable[Day] | None, "Days to sign, up to today. They use no quota or card."]
    unsign: Annotated[Iterable[Day] | None, "Signed days to take back."]
    excuse: Annotated[Iterable[Day] | None, "Days on which this user needs no check-in."]
    unexcuse: Annotated[Iterable[Day] | None, "Excused days to take back."]
    rewards: Annotated[bool | None, "Whether the days pay and owe as others do; True unless told."]


def check_client(client: Any, is_async: bool) -> None:
    if not hasattr(client, "execute_command"):
        expected = "a client or a MemoryStore, or a SQL connection wrapped in a SqlStore"
        raise TypeError(f"got {type(client).__name__}, but expected {expected}")
    if hasattr(client, "master_for"):
        raise TypeError("a Sentinel holds no keys: give the client that its master_for(...) makes")
    if hasattr(client, "execute"):
        raise TypeError("check-ins wait for each reply: give the client, not its pipeline")
    check_waiting(inspect.iscoroutinefunction(client.execute_command), is_async)


def check_waiting(client_is_async: bool, is_async: bool) -> None:
    if client_is_async != is_async:
        other = "CheckIns" if is_async else "AsyncCheckIns"
        raise TypeError(f"this kind of client goes with {other}")


def tasks_for(
    client: Any, keys: Keys, options: CheckInsOptions, is_async: bool
) -> _native.CheckIns:
    if isinstance(client, SqlStore):
        check_waiting(client._is_async, is_async)
        tasks = _native.CheckIns(keys, False, **options)
        client._statements.check(tasks)
        return tasks
    if not isinstance(client, MemoryStore):
        check_client(client, is_async)
    return _native.CheckIns(keys, hasattr(client, "get_primaries"), **options)


def send(client: Any, task: Task[T]) -> Any:
    """The reply as bytes, whatever `decode_responses` says; or an awaitable of it."""
    if isinstance(client, MemoryStore):
        return client._run(task)
    return client.execute_command("EVAL", *task.arguments(), NEVER_DECODE=True)


def explained(why: Exception) -> Exception:
    return lone_node() if is_from_cluster(why) else why


class CheckIns:
    """Check-ins that hold with any number of processes.

    `client` is a SqlStore, a MemoryStore, or a redis-py or valkey-py client: plain, cluster or from
    a Sentinel's `master_for`. Give such a client a `socket_timeout`, so that an outage fails soon.
    `grace` is on unless told.

    It is tested with pools, clusters, `decode_responses` and RESP3. A pipeline, or a Sentinel
    itself, is refused.

    A user's id is refused if it is empty or has a colon, if it would give them another user's key,
    or if on a cluster it starts with `}`. A key of another type, a HyperLogLog or a damaged value
    gives an error that names the key, and nothing is written. If your key names have no year, as in
    `sign:{uid}:{MM}`, give the pattern a `year`, and set `starts` and `ends` within it.

    Requests for one user that arrive together are all answered, but each write makes the others
    decide again. In AsyncCheckIns and in JavaScript, one object lets a user's writes take turns,
    and the wait counts towards their `timeout`.

    A time to live only ever grows, so lowering `retention_days` shortens none that a key already
    has. When you add or raise it, a streak's keys get the new time to live at the user's next
    check-in. When you remove it, a live streak's keys stay for as long as it needs them. Other keys
    still expire, unless you PERSIST them yourself.

    When you turn on `lifetime`, it counts the keys that a user already has. Nothing in Redis lists
    one user's keys, so it reads back until it has found five years with no key. It does so until
    that user's next write.

    A milestone is known by its length. So under `milestones_once`, moving one from 30 days to 31
    makes a new milestone, which a user who has had the old one can still reach.
    """

    __module__ = "daybits"

    @lists_options
    def __init__(self, client: Any, keys: Keys, **options: Unpack[CheckInsOptions]) -> None:
        """Checks the keys and the rules."""
        if "timeout" in options:
            raise TypeError(
                "CheckIns has no timeout: give it to the SqlStore, "
                "or give a Redis client a socket_timeout"
            )
        self._client = client
        self._shares_connection = isinstance(client, SqlStore) and not client._is_pool
        self._tasks = tasks_for(client, keys, options, is_async=False)

    def check_in(self, uid: Uid, today: Day, *, date: Day | None = None) -> Outcome:
        """Checks the user in for today, or makes up `date`. It is safe to repeat."""
        return self._run(self._tasks.check_in(uid, today, date))

    def status(
        self, uid: Uid, today: Day, *, start: Day | None = None, end: Day | None = None
    ) -> Status:
        """Where the user stands, with the days from `start` to `end`, or else today's month."""
        task = self._tasks.status(uid, today, start=start, end=end)
        return self._run(task)

    @lists_options
    def adjust(self, uid: Uid, today: Day, id: Uid, **changes: Unpack[Adjustment]) -> Adjusted:
        """Changes what the user holds, and their days, in one atomic step.

        It does nothing if it has seen `id` for this user in the last 30 days.

        `id` is text or an integer. A day that is signed here uses no quota or card, is not marked
        as made up, and sets no DAU bit. A day that is taken back loses its mark and its DAU bit.

        An adjustment is refused, and changes nothing, if it would leave a count below zero, signs a
        day in the future or outside the campaign, both gives and takes one day, or passes a limit.

        With `retention_days`, the keys of old days may have expired, and those days would look
        unsigned and be paid for again. So an adjustment with rewards is refused for such days. Pass
        `rewards=False`, or turn on `lifetime`, which keeps every day in the user's record, as
        `milestones_once` also does. The check goes by the present `retention_days`. So after you
        raise or remove it, pass `rewards=False` for the days whose keys expired under the old one.

        Days that change with `rewards=False` neither pay nor owe. Even so, a month's total is never
        granted twice.

        A freeze that was spent is not refunded if you sign or excuse its day. Signing a past day
        earns no freeze, and a day that you take back neither spends one nor takes one away.
        """
        return self._run(self._tasks.adjust(uid, today, id, **changes))

    def erase(self, uid: Uid, today: Day) -> bool:
        """Deletes the user's keys and record, clears their DAU bits, and tells if they had any.

        Their unpaid rewards go too. It reads back until it has found five years with no key. An
        erased user starts afresh, so the ids of their rewards and adjustments can come again.
        """
        return self._run(self._tasks.erase(uid, today))

    def mark_paid(self, uid: Uid, reward_id: str) -> bool:
        """Takes a reward out of `unpaid`, and returns whether it was still there."""
        return self._run(self._tasks.mark_paid(uid, reward_id))

    def statuses(self, uids: Iterable[Uid], today: Day) -> list[Status]:
        """The `status` of each user, in order. On a single server it is one round trip.

        It takes up to 1,000 users. A second round trip is needed for any user whose streak is over
        a year long, or whom `lifetime` has not seen check in.
        """
        return self._run(self._tasks.statuses(uids, today))

    def leaderboard(self, today: Day, top: int = 10, by: Ranking = "streak") -> list[Ranked]:
        """The best live streaks, or totals. Ties rank 1, 1, 3. It needs the option `board`.

        It gives up to 10,000 rows. Tied users come in order of id, and ids are text, as in the
        keys.
        """
        return self._run(self._tasks.leaderboard(today, top=top, by=by))

    def rank(self, uid: Uid, today: Day, by: Ranking = "streak") -> int | None:
        """The user's rank on that leaderboard, or None if they are not on it.

        In SQL it counts the users ahead, so a low rank takes longer.
        """
        return self._run(self._tasks.rank(uid, today, by=by)) or None

    def at_risk(self, today: Day) -> Iterator[str]:
        """The ids of the users whose `alive_until` is today, the longest streaks first."""

        def pages_from(task: Task[tuple[list[str], str | None]]) -> Iterator[str]:
            while True:
                uids, after = self._run(task)
                yield from uids
                if after is None:
                    return
                task = self._tasks.at_risk(today, after)

        return pages_from(self._tasks.at_risk(today, None))

    def _run(self, task: Task[T]) -> T:
        if isinstance(store := self._client, SqlStore):
            return store._run(store._statements.task(task))
        try:
            while (answer := task.reply(send(self._client, task))) is None:
                pass
        except Exception as why:
            raise explained(why)  # noqa: B904
        return answer


class AsyncCheckIns:
    """CheckIns for an asyncio client. A call that takes `timeout` seconds raises TimeoutError."""

    __module__ = "daybits"

    @lists_options
    def __init__(
        self, client: Any, keys: Keys, *, timeout: float = 5, **options: Unpack[CheckInsOptions]
    ) -> None:
        """Checks the keys and the rules."""
        self._client = client
        self._shares_connection = isinstance(client, SqlStore) and not client._is_pool
        self._timeout = timeout or 5
        self._turns = weakref.WeakValueDictionary[Uid, asyncio.Lock]()
        self._tasks = tasks_for(client, keys, options, is_async=True)

    async def check_in(self, uid: Uid, today: Day, *, date: Day | None = None) -> Outcome:
        """Checks the user in for today, or makes up `date`. It is safe to repeat."""
        return await self._run(uid, self._tasks.check_in(uid, today, date))

    async def status(
        self, uid: Uid, today: Day, *, start: Day | None = None, end: Day | None = None
    ) -> Status:
        """Where the user stands, with the days from `start` to `end`, or else today's month."""
        task = self._tasks.status(uid, today, start=start, end=end)
        return await self._run(None, task)

    @lists_options
    async def adjust(
        self, uid: Uid, today: Day, id: Uid, **changes: Unpack[Adjustment]
    ) -> Adjusted:
        """Changes what the user holds, and their days, in one atomic step.

        It does nothing if it has seen `id` for this user in the last 30 days.
        """
        return await self._run(uid, self._tasks.adjust(uid, today, id, **changes))

    async def erase(self, uid: Uid, today: Day) -> bool:
        """Deletes the user's keys and record, clears their DAU bits, and tells if they had any."""
        return await self._run(uid, self._tasks.erase(uid, today))

    async def mark_paid(self, uid: Uid, reward_id: str) -> bool:
        """Takes a reward out of `unpaid`, and returns whether it was still there."""
        return await self._run(uid, self._tasks.mark_paid(uid, reward_id))

    async def statuses(self, uids: Iterable[Uid], today: Day) -> list[Status]:
        """The `status` of each user, in order. On a single server it is one round trip."""
        return await self._run(None, self._tasks.statuses(uids, today))

    async def leaderboard(self, today: Day, top: int = 10, by: Ranking = "streak") -> list[Ranked]:
        """The best live streaks, or totals. Ties rank 1, 1, 3. It needs the option `board`."""
        return await self._run(None, self._tasks.leaderboard(today, top=top, by=by))

    async def rank(self, uid: Uid, today: Day, by: Ranking = "streak") -> int | None:
        """The user's rank on that leaderboard, or None if they are not on it."""
        return await self._run(None, self._tasks.rank(uid, today, by=by)) or None

    def at_risk(self, today: Day) -> AsyncIterator[str]:
        """The ids of the users whose `alive_until` is today, the longest streaks first."""

        async def pages_from(task: Task[tuple[list[str], str | None]]) -> AsyncIterator[str]:
            while True:
                uids, after = await self._run(None, task)
                for uid in uids:
                    yield uid
                if after is None:
                    return
                task = self._tasks.at_risk(today, after)

        return pages_from(self._tasks.at_risk(today, None))

    async def _run(self, writer: Uid | None, task: Task[T]) -> T:
        """One user's writes take turns: sent at once, each would make the others start again."""
        turn = asyncio.Lock()
        # A connection has turns of its own, and a payment that holds it must not wait for these.
        if writer is not None and not self._shares_connection:
            turn = self._turns.setdefault(writer, turn)
        deadline = Deadline(self._timeout)
        try:
            async with asyncio.timeout(self._timeout) as limit, turn:
                return await self._carry_out(task, deadline)
        except Exception as why:
            raise deadline.error() if limit.expired() else explained(why)  # noqa: B904

    async def _carry_out(self, task: Task[T], deadline: Deadline) -> T:
        if isinstance(store := self._client, SqlStore):
            return await store._run_async(store._statements.task(task), deadline)
        answer: T | None = None
        while answer is None:
            reply = send(self._client, task)
            answer = task.reply(await reply if inspect.isawaitable(reply) else reply)
        return answer
