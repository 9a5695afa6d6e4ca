"""Sends a task's statements through an asyncio driver, by the rules of the blocking ones.

A call that takes too long is cancelled twice: first so that the driver can tidy up, and then, if
that hangs too, for good.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, TypeVar

from ._deadlines import Deadline
from ._native import SqlTask
from ._sql_cancel import cancel_aiomysql, cancel_postgres
from ._sql_drivers import ACTIVE, IDLE, Parameters, Reply
from ._sql_errors import is_lost_race, refuse_implicit_commit, refuse_pipeline

T = TypeVar("T")


class AsyncDriver(ABC):
    """One call's use of one connection."""

    mark: str | None = "%s"

    def __init__(self, connection: Any, deadline: Deadline) -> None:
        self.connection = connection
        self.deadline = deadline
        self.is_own_work = False

    @abstractmethod
    def cursor(self) -> AbstractAsyncContextManager[Any]:
        """Sets `is_own_work`, gives a cursor of plain rows, and leaves the connection as it was."""

    @abstractmethod
    async def is_in_transaction(self) -> bool: ...

    async def commit(self) -> None:
        await self.connection.commit()

    async def rollback(self) -> None:
        await self.connection.rollback()

    async def run(self, task: SqlTask[T]) -> T:
        answer: T | None = None
        async with self.cursor() as cursor:
            while answer is None:
                try:
                    answer = task.reply(await self.send(cursor, *task.statement(self.mark)))
                except Exception as why:
                    # The database has already rolled back.
                    if not (self.is_own_work and is_lost_race(why)) or self.deadline.is_near():
                        raise
        return answer

    async def send(self, cursor: Any, text: str, parameters: Parameters, gives_rows: bool) -> Reply:
        await cursor.execute(text, parameters)
        reply: Reply = await cursor.fetchall() if gives_rows else max(cursor.rowcount, 0)
        return reply


class Aiosqlite(AsyncDriver):
    mark = "?"

    async def is_in_transaction(self) -> bool:
        return bool(self.connection.in_transaction)

    @asynccontextmanager
    async def cursor(self) -> AsyncIterator[Any]:
        connection = self.connection
        # This waits its turn in the driver's thread, behind the rollback of any cancelled call.
        cursor = await connection.cursor()
        cursor.row_factory = None
        self.is_own_work = not connection.in_transaction
        text_factory, connection.text_factory = connection.text_factory, str
        try:
            yield cursor
            if self.is_own_work and connection.in_transaction:
                await connection.commit()
        except BaseException:
            if self.is_own_work:
                await connection.rollback()
            # A SELECT that was never read to its end would keep the file locked.
            await cursor.close()
            raise
        finally:
            connection.text_factory = text_factory


class AsyncPsycopg(AsyncDriver):
    async def is_in_transaction(self) -> bool:
        return bool(self.connection.pgconn.transaction_status != IDLE)

    @asynccontextmanager
    async def cursor(self) -> AsyncIterator[Any]:
        import psycopg

        connection, libpq = self.connection, self.connection.pgconn
        refuse_pipeline(libpq.pipeline_status)
        self.is_own_work = libpq.transaction_status == IDLE
        switches = self.is_own_work and not connection.autocommit
        if switches:
            await connection.set_autocommit(True)
        try:
            yield psycopg.AsyncCursor(connection, row_factory=psycopg.rows.tuple_row)
        finally:
            if self.is_own_work and libpq.transaction_status == ACTIVE:
                # The driver's own request to cancel did not get through in time.
                cancel_postgres(psycopg.connect, connection.info.dsn, connection.info)
                await connection.close()
            elif switches and libpq.transaction_status == IDLE:
                await connection.set_autocommit(False)


class Asyncpg(AsyncDriver):
    """It needs no cursor, and begins no transaction by itself."""

    mark = None

    async def is_in_transaction(self) -> bool:
        return bool(self.connection.is_in_transaction())

    async def commit(self) -> None:
        if self.connection.is_in_transaction():
            await self.connection.execute("COMMIT")

    async def rollback(self) -> None:
        if self.connection.is_in_transaction():
            await self.connection.execute("ROLLBACK")

    @asynccontextmanager
    async def cursor(self) -> AsyncIterator[None]:
        self.is_own_work = not self.connection.is_in_transaction()
        yield

    async def send(self, cursor: Any, text: str, parameters: Parameters, gives_rows: bool) -> Reply:
        if gives_rows:
            return list(await self.connection.fetch(text, *parameters))
        # A tag such as "INSERT 0 1" ends with the count, if it has one.
        count = (await self.connection.execute(text, *parameters)).split()[-1]
        return int(count) if count.isdigit() else 0


class Aiomysql(AsyncDriver):
    async def is_in_transaction(self) -> bool:
        if not self.connection.get_autocommit():
            # A SELECT opens a transaction, but the driver hears of it only from a later reply.
            await self.connection.ping(reconnect=False)
        return bool(self.connection.get_transaction_status())

    @asynccontextmanager
    async def cursor(self) -> AsyncIterator[Any]:
        import aiomysql

        connection = self.connection
        self.is_own_work = not await self.is_in_transaction()
        must_commit = self.is_own_work and not connection.get_autocommit()
        try:
            yield await connection.cursor(aiomysql.Cursor)
            if must_commit:
                await connection.commit()
        except BaseException as why:
            if connection.closed and isinstance(why, asyncio.CancelledError):
                cancel_aiomysql(connection)
            elif must_commit and not connection.closed:
                await connection.rollback()
            raise

    async def send(self, cursor: Any, text: str, parameters: Parameters, gives_rows: bool) -> Reply:
        if not self.is_own_work:
            refuse_implicit_commit(text)
        # aiomysql fills parameters in on the client too, but fails at bytes with PyMySQL 1.2.
        filled = text % tuple(map(mysql_literal, parameters))
        if not gives_rows:
            return int(await self.connection.query(filled))
        await cursor.execute(filled)
        return list(await cursor.fetchall())


def mysql_literal(value: int | str | bytes) -> str:
    """The core gives MySQL all text as bytes."""
    return f"_binary X'{value.hex()}'" if isinstance(value, bytes) else f"{value:d}"


@asynccontextmanager
async def borrow(pool: Any, driver: type[AsyncDriver], deadline: Deadline) -> AsyncIterator[Any]:
    if driver is AsyncPsycopg:
        loan = pool.connection(deadline.left())
    elif driver is Asyncpg:
        # Its timeout also bounds the reset of a connection that comes back.
        loan = pool.acquire(timeout=deadline.left())
    else:
        loan = pool.acquire()
    async with loan as connection:
        yield connection
