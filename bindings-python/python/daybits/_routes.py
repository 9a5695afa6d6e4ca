"""The routes for any web framework. The core has their rules; this gives it the time, and pays."""

import asyncio
import contextvars
import datetime as dt
import inspect
import json
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable
from concurrent import futures
from contextlib import nullcontext
from typing import Any, TypeAlias, TypeVar

from . import _native
from ._check_ins import AsyncCheckIns, CheckIns
from ._error import Error
from ._native import Reply, Task
from ._outcomes import Status
from ._results import Reward
from ._time import date_of, end_of_day, instant_of
from ._types import Uid

T = TypeVar("T")
Zone: TypeAlias = str | dt.tzinfo
Text: TypeAlias = str | bytes | bytearray | memoryview | None
Pay: TypeAlias = Callable[[Any, Reward], object]
OnError: TypeAlias = Callable[[Exception], object]
Response: TypeAlias = tuple[int, dict[str, str], bytes]


def as_bytes(text: Text) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="replace")
    if not isinstance(text, bytes | bytearray | memoryview | None):
        raise TypeError(f"got {type(text).__name__}, but expected the request's own bytes or text")
    return bytes(text or b"")


def as_text(text: Text) -> str:
    return as_bytes(text).decode(errors="replace")


def zone_name(zone: Zone | None) -> str:
    return as_text(str(zone) if isinstance(zone, dt.tzinfo) else zone).strip()


def log_error(why: Exception) -> None:
    logging.getLogger("daybits").error("the check-in routes met an error", exc_info=why)


def in_thread(work: Callable[[], T]) -> futures.Future[T]:
    """An executor's threads would keep the program from ending while a payment hangs."""
    outcome = futures.Future[T]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as why:
            outcome.set_exception(why)

    outcome.set_running_or_notify_cancel()
    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return outcome


def is_wrong_thread(why: BaseException | None) -> bool:
    """Only its words tell sqlite3's refusal from its other errors. An ORM's error repeats them."""
    return "can only be used in that same thread" in str(why)


class Told:
    """What a reply says was stored. A failed payment may have undone the caller's transaction."""

    def __init__(self, body: bytes) -> None:
        told = json.loads(body)
        self.today: str = told.get("status", told)["today"]
        self.signed: str | None = told.get("date") if told.get("accepted") else None
        self.paid = {reward["id"] for reward in told["paid"]}

    def confirm(self, now: Status) -> None:
        is_unsigned = self.signed and self.signed not in map(str, now.sign_ins.dates())
        if is_unsigned or any(reward.id in self.paid for reward in now.unpaid):
            raise Error("a failed payment rolled back the request's transaction", "interrupted")


def told_by(reply: Reply) -> Told | None:
    status, _, body = reply.response()
    return None if status == 503 else Told(body)


class BaseRoutes:
    """What the blocking routes and the asyncio ones share."""

    def __init__(
        self,
        tasks: _native.CheckIns,
        time_zone: Zone,
        pay: Pay | None,
        claim: Iterable[str] | None,
        day_starts_at: int,
        timeout: float | None,
        secret: str | None,
        on_error: OnError | None,
    ) -> None:
        time_zone = zone_name(time_zone)
        # A bad zone or hour fails now, and not at the first request.
        date_of(dt.datetime.now(dt.UTC), time_zone, day_starts_at=day_starts_at)
        kinds = [claim] if isinstance(claim, str) else list(claim or [])
        if kinds and pay is None:
            raise Error("a claim pays its reward, so `claim` needs `pay`")
        for name, function in {"pay": pay, "on_error": on_error}.items():
            if function is not None and not callable(function):
                raise TypeError(f"got {type(function).__name__}, but `{name}` is a function")
        if inspect.iscoroutinefunction(on_error):
            raise TypeError("nothing awaits `on_error`: give a plain function")
        if timeout is not None and not 0 < timeout <= threading.TIMEOUT_MAX:
            raise Error(f"timeout is a number of seconds above 0, not {timeout}")

        self._routes = _native.Routes(tasks, time_zone, claim=kinds, secret=secret)
        self._pay = pay
        self._day_starts_at = day_starts_at
        self._timeout = timeout or math.inf
        self._report = on_error or log_error

    def _start(
        self,
        method: str,
        uid: Uid | None,
        query: Text,
        content_type: Text,
        body: Text,
        time_zone: Zone | None,
        now: dt.datetime | str | None,
    ) -> Task[Reply] | Response:
        instant = dt.datetime.now(dt.UTC) if now is None else instant_of(now)

        def today_in(zone: str) -> tuple[dt.date, int]:
            date = date_of(instant, zone, day_starts_at=self._day_starts_at)
            return date, int(end_of_day(date, zone, self._day_starts_at, instant).timestamp())

        request = as_text(query), as_text(content_type), as_bytes(body), zone_name(time_zone)
        try:
            return self._routes.start(method, uid, *request, today_in)
        except Error as why:
            return self._unavailable(why)

    def _unavailable(self, why: Exception) -> Response:
        self._report(why)
        return _native.Routes.unavailable()

    def _report_late(self, reward: Reward) -> None:
        self._report(TimeoutError(f"{reward.id} was not paid within {self._timeout} seconds"))


class Routes(BaseRoutes):
    """The routes that a check-in page talks to, for any blocking framework.

    `pay(uid, reward)` credits a reward, and may be called again for the same one. Rewards of the
    kinds in `claim` wait until the user claims them. A reply waits `timeout` seconds for all of its
    payments, so `pay` runs in another thread. It runs in the caller's thread if the store is on the
    caller's own connection, or with `timeout=None`. `secret` goes into the token that says whose a
    reply is. `on_error` gets each failure of the store or of `pay`; they are logged unless told.

    With no `secret`, someone who knows your key pattern can test guesses at the id behind a token.
    Every server needs the same one.

    On a single SQL connection with no transaction open, the routes commit whatever `pay` began
    together with its mark, or roll it back. Other requests wait meanwhile, so AsyncRoutes cancel a
    payment there at the `timeout`.

    A payment whose error aborts your own transaction gives a 503.
    """

    __module__ = "daybits"

    def __init__(
        self,
        check_ins: CheckIns,
        time_zone: Zone = "UTC",
        pay: Pay | None = None,
        claim: Iterable[str] | None = None,
        day_starts_at: int = 0,
        timeout: float | None = 5,
        secret: str | None = None,
        on_error: OnError | None = None,
    ) -> None:
        """Checks the options."""
        if not isinstance(check_ins, CheckIns):
            got = type(check_ins).__name__
            raise TypeError(f"got {got}, but Routes takes CheckIns, and AsyncRoutes AsyncCheckIns")
        if inspect.iscoroutinefunction(pay):
            raise TypeError("an async `pay` goes with AsyncRoutes")
        super().__init__(
            check_ins._tasks, time_zone, pay, claim, day_starts_at, timeout, secret, on_error
        )
        self._check_ins = check_ins
        self._pays_in_place = timeout is None or check_ins._shares_connection

    def respond(
        self,
        method: str,
        uid: Uid | None,
        query: Text = "",
        content_type: Text = None,
        body: Text = b"",
        time_zone: Zone | None = None,
        now: dt.datetime | str | None = None,
    ) -> Response:
        """The status, headers and body to send. `uid` is None if nobody is signed in.

        `time_zone` is the user's own, if they have one. A body of over 1,024 bytes is rejected, so
        there is no need to read more than 1,025.

        To test your app at another time, give an instant as `now`.
        """
        task = self._start(method, uid, query, content_type, body, time_zone, now)
        if isinstance(task, tuple):
            return task
        try:
            reply = self._check_ins._run(task)
            if self._pay and uid is not None:
                self._pay_what_is_due(self._pay, uid, reply)
        except Exception as why:
            return self._unavailable(why)
        return reply.response()

    def _pay_what_is_due(self, pay: Pay, uid: Uid, reply: Reply) -> None:
        deadline = time.monotonic() + self._timeout
        for reward in reply.due():
            if time.monotonic() >= deadline:
                return self._report_late(reward)
            payment = self._payment(pay, uid, reward, deadline)
            payment.add_done_callback(self._report_failure)
            if not payment.done():
                return self._report_late(reward)
            if not payment.exception():
                reply.settle(reward.id, payment.result())
            elif self._check_ins._shares_connection and (told := told_by(reply)):
                told.confirm(self._check_ins.status(uid, told.today, start=told.signed))

    def _payment(self, pay: Pay, uid: Uid, reward: Reward, deadline: float) -> futures.Future[bool]:
        """Whether the reward was still unpaid. Past the deadline, the payment may be under way."""

        def pay_and_mark() -> bool:
            store = self._check_ins._client
            with store._one_payment() if self._check_ins._shares_connection else nullcontext():
                if inspect.isawaitable(pay(uid, reward)):
                    raise TypeError("`pay` gave something to await, which goes with AsyncRoutes")
                return self._check_ins.mark_paid(uid, reward.id)

        if not self._pays_in_place:
            payment = in_thread(pay_and_mark)
            futures.wait([payment], deadline - time.monotonic())
            if not (payment.done() and is_wrong_thread(payment.exception())):
                return payment
            self._pays_in_place = True

        payment = futures.Future()
        try:
            payment.set_result(pay_and_mark())
        except Exception as why:
            payment.set_exception(why)
        return payment

    def _report_failure(self, payment: futures.Future[bool]) -> None:
        if isinstance(why := payment.exception(), Exception):
            self._report(why)


class AsyncRoutes(BaseRoutes):
    """Routes for asyncio. `timeout` is that of the AsyncCheckIns unless told.

    `pay` may be async. A plain one runs in a thread, so that it cannot hold up the event loop.
    """

    __module__ = "daybits"

    def __init__(
        self,
        check_ins: AsyncCheckIns,
        time_zone: Zone = "UTC",
        pay: Pay | None = None,
        claim: Iterable[str] | None = None,
        day_starts_at: int = 0,
        timeout: float | None = None,
        secret: str | None = None,
        on_error: OnError | None = None,
    ) -> None:
        """Checks the options."""
        if not isinstance(check_ins, AsyncCheckIns):
            got = type(check_ins).__name__
            raise TypeError(f"got {got}, but AsyncRoutes takes AsyncCheckIns, and Routes CheckIns")
        timeout = check_ins._timeout if timeout is None else timeout
        super().__init__(
            check_ins._tasks, time_zone, pay, claim, day_starts_at, timeout, secret, on_error
        )
        self._check_ins = check_ins
        self._pays_in_place = inspect.iscoroutinefunction(pay)
        # The event loop alone would not keep a late payment alive.
        self._payments = set[asyncio.Task[bool | None]]()

    async def respond(
        self,
        method: str,
        uid: Uid | None,
        query: Text = "",
        content_type: Text = None,
        body: Text = b"",
        time_zone: Zone | None = None,
        now: dt.datetime | str | None = None,
    ) -> Response:
        """The status, headers and body to send, as `Routes.respond` gives them."""
        task = self._start(method, uid, query, content_type, body, time_zone, now)
        if isinstance(task, tuple):
            return task
        try:
            reply = await self._check_ins._run(uid if method == "POST" else None, task)
            if self._pay and uid is not None:
                is_shared = self._check_ins._shares_connection
                pay_all = self._pay_on_connection if is_shared else self._pay_what_is_due
                await pay_all(self._pay, uid, reply)
        except Exception as why:
            return self._unavailable(why)
        return reply.response()

    async def _pay_on_connection(self, pay: Pay, uid: Uid, reply: Reply) -> None:
        """A payment holds the store's one connection, so a late one is cancelled."""
        deadline = time.monotonic() + self._timeout
        for reward in reply.due():
            if (left := deadline - time.monotonic()) <= 0:
                return self._report_late(reward)
            limit = asyncio.timeout(left)
            try:
                async with limit, self._check_ins._client._one_payment_async():
                    was_unpaid = await self._pay_and_mark(pay, uid, reward)
            except Exception as why:
                if limit.expired():
                    self._report_late(reward)
                else:
                    self._report(why)
                if told := told_by(reply):
                    told.confirm(await self._check_ins.status(uid, told.today, start=told.signed))
                if limit.expired():
                    return
            else:
                reply.settle(reward.id, was_unpaid)

    async def _pay_what_is_due(self, pay: Pay, uid: Uid, reply: Reply) -> None:
        deadline = time.monotonic() + self._timeout
        for reward in reply.due():
            if time.monotonic() >= deadline:
                return self._report_late(reward)
            payment = asyncio.create_task(self._try_to_pay(pay, uid, reward))
            self._payments.add(payment)
            payment.add_done_callback(self._payments.discard)
            await asyncio.wait([payment], timeout=deadline - time.monotonic())
            if not payment.done():
                return self._report_late(reward)
            if (was_unpaid := payment.result()) is not None:
                reply.settle(reward.id, was_unpaid)

    async def _try_to_pay(self, pay: Pay, uid: Uid, reward: Reward) -> bool | None:
        """Whether the reward was still unpaid, or None if a step failed."""
        try:
            return await self._pay_and_mark(pay, uid, reward)
        except Exception as why:
            self._report(why)
            return None

    async def _pay_and_mark(self, pay: Pay, uid: Uid, reward: Reward) -> bool:
        paying = await self._call(lambda: pay(uid, reward))
        if inspect.isawaitable(paying):
            await paying
        return await self._check_ins.mark_paid(uid, reward.id)

    async def _call(self, pay: Callable[[], object]) -> object:
        if not self._pays_in_place:
            try:
                return await asyncio.wrap_future(in_thread(pay))
            except Exception as why:
                # Such as `lambda uid, reward: asyncio.gather(...)`, which needs the loop's thread.
                if not (is_wrong_thread(why) or "event loop" in str(why)):
                    raise
                self._pays_in_place = True
        return pay()
