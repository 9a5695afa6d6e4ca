"""Stops a statement whose connection was closed at a timeout.

A server that waits for a lock does not notice that its client has gone, so such waiters would pile
up. A second connection tells it, in the background, since the server may not answer at all.
"""

import asyncio
import copy
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

SECONDS = 2
CANCEL_WAITER = """SELECT pg_cancel_backend(pid) FROM pg_stat_activity
    WHERE pid = %s AND wait_event_type = 'Lock'"""
# The event loop alone would not keep them alive.
UNDER_WAY = set[asyncio.Task[None]]()


def send_in_thread(connect: Callable[[], Any], statement: str, number: int) -> None:
    def send() -> None:
        with suppress(Exception), closing(connect()) as other:
            other.cursor().execute(statement, [number])

    threading.Thread(target=send, daemon=True).start()


def cancel_postgres(connect: Callable[..., Any], dsn: str, info: Any) -> None:
    """`info` is that of the connection, which must still be open."""
    settings = {"password": info.password or None, "connect_timeout": SECONDS}
    send_in_thread(lambda: connect(dsn, **settings), CANCEL_WAITER, info.backend_pid)


def cancel_pymysql(closed: Any) -> None:
    other = copy.copy(closed)
    other._read_timeout = other._write_timeout = SECONDS

    def connect() -> Any:
        other.connect()
        return other

    send_in_thread(connect, "KILL QUERY %s", closed.thread_id())


def cancel_aiomysql(closed: Any) -> None:
    other, statement = copy.copy(closed), f"KILL QUERY {closed.thread_id():d}"

    async def send() -> None:
        with suppress(Exception), closing(other):
            async with asyncio.timeout(SECONDS):
                # This is the public way to connect again.
                await other.ping(reconnect=True)
                await other.query(statement)

    task = asyncio.create_task(send())
    UNDER_WAY.add(task)
    task.add_done_callback(UNDER_WAY.discard)
