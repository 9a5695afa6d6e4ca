"""Sends a task's statements through a blocking driver, which is imported only once it is in use.

If a transaction is open, the statements join it. Otherwise the work is the store's own. Each
statement is right by itself, so own work uses autocommit wherever that costs no round trip.
"""

import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, TypeAlias, TypeVar

from ._deadlines import Alarm, Deadline
from ._native import SqlTask
from ._sql_cancel import cancel_postgres, cancel_pymysql
from ._sql_errors import is_lost_race, refuse_implicit_commit, refuse_pipeline

T = TypeVar("T")
Parameters: TypeAlias = list[int | str | bytes]
Reply: TypeAlias = int | Iterable[Iterable[object]]
# libpq's states of a connection.
IDLE, ACTIVE, IN_TRANSACTION, IN_FAILED_TRANSACTION = range(4)


class Driver(ABC):
    """One call's use of one connection."""

    mark = "%s"

    def __init__(self, connection: Any, deadline: Deadline) -> None:
        self.connection = connection
        self.deadline = deadline
        self.is_own_work = False

    @abstractmethod
    def cursor(self) -> AbstractContextManager[Any]:
        """Sets `is_own_work`, gives a cursor of plain rows, and leaves the connection as it was."""

    @abstractmethod
    def is_in_transaction(self) -> bool: ...

    def run(self, task: SqlTask[T]) -> T:
        answer: T | None = None
        with self.cursor() as cursor:
            while answer is None:
                try:
                    answer = task.reply(self.send(cursor, *task.statement(self.mark)))
                except Exception as why:
                    if not (self.is_own_work and is_lost_race(why)) or self.deadline.is_near():
                        raise
                    self.connection.rollback()
        return answer

    def send(self, cursor: Any, text: str, parameters: Parameters, gives_rows: bool) -> Reply:
        cursor.execute(text, parameters)
        reply: Reply = cursor.fetchall() if gives_rows else max(cursor.rowcount, 0)
        return reply


class Sqlite3(Driver):
    """It waits for a locked file as long as the connection's own `timeout` says."""

    mark = "?"

    def is_in_transaction(self) -> bool:
        return bool(self.connection.in_transaction)

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        connection = self.connection
        cursor = connection.cursor()
        cursor.row_factory = None
        self.is_own_work = not connection.in_transaction
        text_factory, isolation_level = connection.text_factory, connection.isolation_level
        try:
            connection.text_factory = str
            if self.is_own_work:
                connection.isolation_level = None
            yield cursor
        finally:
            connection.text_factory = text_factory
            if self.is_own_work:
                connection.isolation_level = isolation_level
            cursor.close()


class Postgres(Driver):
    """What psycopg and psycopg2 share. Neither has a timeout of its own."""

    @abstractmethod
    def plain_cursor(self) -> Any: ...

    @abstractmethod
    def state(self) -> int: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Makes the call fail by the deadline's end. It runs on another thread."""

    @abstractmethod
    def cancel_from_outside(self) -> None: ...

    def is_in_transaction(self) -> bool:
        return self.state() != IDLE

    def run(self, task: SqlTask[T]) -> T:
        self.running = threading.Lock()
        with Alarm(self.deadline.soon, self.interrupt), self.running:
            return super().run(task)

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        connection = self.connection
        self.is_own_work = self.state() == IDLE
        switches = self.is_own_work and not connection.autocommit
        if switches:
            self.turn_autocommit_on()
        try:
            with self.plain_cursor() as cursor:
                yield cursor
            # Inside `with connection`, psycopg2 begins a transaction even under autocommit.
            if self.is_own_work and self.state() != IDLE:
                connection.commit()
        finally:
            if self.is_own_work and self.state() in (IN_TRANSACTION, IN_FAILED_TRANSACTION):
                connection.rollback()
            if switches and self.state() == IDLE:
                connection.autocommit = False

    def turn_autocommit_on(self) -> None:
        self.connection.autocommit = True

    def hang_up_at_the_end(self) -> None:
        if self.running.acquire(timeout=max(self.deadline.end - time.monotonic(), 0)):
            return
        # The connection may have closed meanwhile.
        with suppress(Exception), socket.socket(fileno=socket.dup(self.connection.fileno())) as end:
            self.cancel_from_outside()
            end.shutdown(socket.SHUT_RDWR)


class Psycopg(Postgres):
    def plain_cursor(self) -> Any:
        import psycopg

        refuse_pipeline(self.connection.pgconn.pipeline_status)
        return psycopg.Cursor(self.connection, row_factory=psycopg.rows.tuple_row)

    def state(self) -> int:
        return int(self.connection.pgconn.transaction_status)

    def interrupt(self) -> None:
        import psycopg

        # Before libpq 17, a request to cancel would itself wait for ever on a frozen server.
        if psycopg.capabilities.has_cancel_safe():
            with suppress(psycopg.Error, TimeoutError):
                self.connection.cancel_safe(timeout=self.deadline.left())
        self.hang_up_at_the_end()

    def cancel_from_outside(self) -> None:
        import psycopg

        cancel_postgres(psycopg.connect, self.connection.info.dsn, self.connection.info)


class Psycopg2(Postgres):
    def plain_cursor(self) -> Any:
        import psycopg2.extensions

        return self.connection.cursor(cursor_factory=psycopg2.extensions.cursor)

    def state(self) -> int:
        return int(self.connection.info.transaction_status)

    def turn_autocommit_on(self) -> None:
        # This sends nothing, unless the driver has missed a COMMIT that was sent as a statement.
        self.connection.rollback()
        super().turn_autocommit_on()

    def interrupt(self) -> None:
        # Its cancel() has no timeout.
        self.hang_up_at_the_end()

    def cancel_from_outside(self) -> None:
        import psycopg2

        cancel_postgres(psycopg2.connect, self.connection.dsn, self.connection.info)


class PyMysql(Driver):
    def is_in_transaction(self) -> bool:
        from pymysql.constants.SERVER_STATUS import SERVER_STATUS_IN_TRANS

        connection = self.connection
        if not connection.get_autocommit():
            # A SELECT opens a transaction, but the driver hears of it only from a later reply.
            with self.limited_wait():
                connection.ping(reconnect=False)
        return bool(connection.server_status & SERVER_STATUS_IN_TRANS)

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        from pymysql.cursors import Cursor

        connection = self.connection
        self.is_own_work = not self.is_in_transaction()
        must_commit = self.is_own_work and not connection.get_autocommit()
        try:
            with connection.cursor(Cursor) as cursor:
                yield cursor
            if must_commit:
                with self.limited_wait():
                    connection.commit()
        except BaseException:
            if not connection.open and self.deadline.is_near():
                cancel_pymysql(connection)
            elif must_commit and connection.open:
                with self.limited_wait(self.deadline.seconds):
                    connection.rollback()
            raise

    def send(self, cursor: Any, text: str, parameters: Parameters, gives_rows: bool) -> Reply:
        if not self.is_own_work:
            refuse_implicit_commit(text)
        with self.limited_wait():
            return super().send(cursor, text, parameters, gives_rows)

    @contextmanager
    def limited_wait(self, seconds: float | None = None) -> Iterator[None]:
        """PyMySQL has no public way to change its timeouts once it has connected."""
        connection = self.connection
        timeouts = connection._read_timeout, connection._write_timeout
        connection._read_timeout = connection._write_timeout = seconds or self.deadline.left()
        try:
            yield
        finally:
            connection._read_timeout, connection._write_timeout = timeouts


@contextmanager
def borrow(psycopg_pool: Any, deadline: Deadline) -> Iterator[Any]:
    connection = psycopg_pool.getconn(deadline.left())
    try:
        yield connection
    finally:
        psycopg_pool.putconn(connection)
