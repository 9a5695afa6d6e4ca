"""Check-ins in a table of SQLite, PostgreSQL or MySQL."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, TypeVar

from . import _native, _sql_async_drivers, _sql_drivers
from ._deadlines import Deadline
from ._error import Error
from ._native import KeyPattern, SqlTask
from ._options import Keys
from ._sql_async_drivers import AsyncDriver
from ._sql_drivers import Driver, Psycopg
from ._sql_errors import is_locked_file, is_missing_table
from ._sql_items import Item, StoredItems, fits
from ._sql_sources import holding, is_function, kind_of, name_of, turn_here, turn_of

T = TypeVar("T")
A_DAY = 86_400


class SqlStore:
    """A table with one row for each user, to give to CheckIns or AsyncCheckIns.

    Make it with `sqlite`, `postgres` or `mysql`. In place of a blocking connection, each takes a
    function that returns the one to use now, such as the present thread's.

    The store commits its own work, unless a transaction is open when a call begins. Then it joins
    that one, and neither commits nor rolls back. A call that takes `timeout` seconds raises
    TimeoutError, and may close its connection.

    A pool replaces a closed connection, so prefer one. A call never leaves half of a write. A write
    that timed out may still arrive, and repeating the call is safe. `timeout` here is for a
    blocking driver; with an async one, set it on AsyncCheckIns. When the database is down, catch
    TimeoutError and your driver's own errors, such as `psycopg.OperationalError`, or OSError with
    asyncpg.

    Django's `atomic()` and psycopg2's `with connection:` open no transaction until their first
    statement. In MySQL at REPEATABLE READ, a `status` shows the row as your transaction first saw
    it.

    Products with different key patterns can share a table. Ids that differ only in case are
    different users, and an id has no NUL.
    """

    __module__ = "daybits"

    def __init__(self, dialect: str, source: Any, table: str, timeout: float, /) -> None:
        """Use `sqlite`, `postgres` or `mysql`."""
        self._statements = _native.SqlStore(dialect, table)
        self._dialect = dialect
        self._source = source
        self._timeout = checked_timeout(timeout)
        self._kind = None if is_function(source) else kind_of(source, dialect)
        self._is_pool = self._kind is not None and self._kind.is_pool
        self._is_async = self._kind is not None and issubclass(self._kind.driver, AsyncDriver)
        self._turn = turn_of(source, self._is_async)

    @staticmethod
    def sqlite(connection: Any, table: str = "daybits", timeout: float = 5) -> "SqlStore":
        """On sqlite3 or aiosqlite. sqlite3 waits for a locked file by its own `timeout`."""
        return SqlStore("sqlite", connection, table, timeout)

    @staticmethod
    def postgres(connection: Any, table: str = "daybits", timeout: float = 5) -> "SqlStore":
        """On a connection or pool of psycopg or asyncpg, or a connection of psycopg2."""
        return SqlStore("postgres", connection, table, timeout)

    @staticmethod
    def mysql(connection: Any, table: str = "daybits", timeout: float = 5) -> "SqlStore":
        """On a connection of PyMySQL, or a connection or pool of aiomysql."""
        return SqlStore("mysql", connection, table, timeout)

    def create(self) -> Any:
        """Makes the table and its indexes, if they are absent. Await it if the driver is async."""
        if self._is_async:
            return self._create_async()
        self._run(self._statements.create())
        return None

    def items(self, keys: Keys | None = None) -> Any:
        """The keys and values that Redis would hold, for `Activity.from_keys` or a move to Redis.

        It is an iterator of pairs, or an async iterator if the driver is async. If you collect
        them for `from_keys`, give their pattern as `keys`, to leave out those that do not fit it.
        """
        pattern = KeyPattern(keys) if isinstance(keys, str) else keys
        return self._items_async(pattern) if self._is_async else StoredItems(self._items(pattern))

    def _items(self, keys: KeyPattern | None) -> Iterator[Item]:
        after = None
        while True:
            page, after = self._run(self._statements.items(after))
            yield from ((key, value) for key, value in page if fits(key, keys))
            if after is None:
                return

    async def _items_async(self, keys: KeyPattern | None) -> AsyncIterator[Item]:
        after = None
        while True:
            page, after = await self._run_async(self._statements.items(after))
            for key, value in page:
                if fits(key, keys):
                    yield key, value
            if after is None:
                return

    async def _create_async(self) -> None:
        await self._run_async(self._statements.create())

    def _run(self, task: SqlTask[T]) -> T:
        deadline = Deadline(self._timeout)
        try:
            if self._is_pool:
                with _sql_drivers.borrow(self._source, deadline) as connection:
                    return Psycopg(connection, deadline).run(task)
            with self._blocking_driver(deadline) as driver:
                return driver.run(task)
        except Exception as why:
            self._explain(why, deadline)
            raise

    @contextmanager
    def _blocking_driver(self, deadline: Deadline) -> Iterator[Driver]:
        connection = self._source if self._kind else self._source()
        kind = self._kind or kind_of(connection, self._dialect)
        if kind.is_pool or not issubclass(kind.driver, Driver):
            raise TypeError(f"give the store the {name_of(type(connection))}, not a function")
        turn = self._turn if self._kind else turn_of(connection, is_async=False)
        if not turn.acquire(timeout=deadline.left()):
            raise deadline.error()
        try:
            yield kind.driver(connection, deadline)
        finally:
            turn.release()

    @contextmanager
    def _one_payment(self) -> Iterator[None]:
        """Ends a transaction that the block opens, and keeps other calls from joining it."""
        with self._blocking_driver(Deadline(self._timeout)) as driver:
            if driver.is_in_transaction():
                yield
                return
            try:
                yield
                driver.connection.commit()
            except BaseException:
                # A connection that has closed has nothing to roll back.
                with suppress(Exception):
                    driver.connection.rollback()
                raise

    @asynccontextmanager
    async def _one_payment_async(self) -> AsyncIterator[None]:
        assert self._kind and issubclass(self._kind.driver, AsyncDriver)
        async with holding(self._turn):
            driver = self._kind.driver(self._source, Deadline(self._timeout))
            if await driver.is_in_transaction():
                yield
                return
            try:
                yield
                await driver.commit()
            except BaseException:
                with suppress(Exception):
                    await asyncio.wait_for(driver.rollback(), self._timeout)
                raise

    async def _run_async(self, task: SqlTask[T], callers: Deadline | None = None) -> T:
        assert self._kind and issubclass(self._kind.driver, AsyncDriver)
        driver, deadline = self._kind.driver, Deadline(self._timeout)
        if callers and callers.end < deadline.end:
            deadline = callers
        try:
            left = deadline.left()
            async with asyncio.timeout(left), asyncio.timeout(left - deadline.margin):
                if self._is_pool:
                    async with _sql_async_drivers.borrow(self._source, driver, deadline) as lent:
                        return await driver(lent, deadline).run(task)
                async with turn_here(self._turn):
                    return await driver(self._source, deadline).run(task)
        except TimeoutError as why:
            raise deadline.error() from why
        except Exception as why:
            self._explain(why, deadline)
            raise

    def _explain(self, why: Exception, deadline: Deadline) -> None:
        """Raises a clearer error than the driver's, if there is one."""
        if is_missing_table(why):
            raise Error(self._statements.missing_table(), "missing") from why
        if is_locked_file(why):
            raise TimeoutError("another connection keeps the SQLite database locked") from why
        if deadline.is_near() and not isinstance(why, Error | TimeoutError):
            raise deadline.error() from why


def checked_timeout(seconds: float | None) -> float:
    if seconds is None:
        return 5
    if not isinstance(seconds, int | float):
        raise TypeError(f"timeout: got {type(seconds).__name__}, but expected a number of seconds")
    if not 0 < seconds <= A_DAY:
        raise Error(f"timeout is in seconds, above 0 and at most {A_DAY}, not {seconds}", "range")
    return seconds
