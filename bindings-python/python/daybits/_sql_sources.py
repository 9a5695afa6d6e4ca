"""Which driver a connection or pool belongs to, told by its class so that none is imported."""

import asyncio
import functools
import inspect
import threading
import weakref
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from ._sql_async_drivers import Aiomysql, Aiosqlite, AsyncDriver, Asyncpg, AsyncPsycopg
from ._sql_drivers import Driver, Psycopg, Psycopg2, PyMysql, Sqlite3


class Kind(NamedTuple):
    dialect: str
    driver: type[Driver] | type[AsyncDriver]
    is_pool: bool = False


KINDS = {
    "sqlite3.Connection": Kind("sqlite", Sqlite3),
    "aiosqlite.Connection": Kind("sqlite", Aiosqlite),
    "psycopg.Connection": Kind("postgres", Psycopg),
    "psycopg.AsyncConnection": Kind("postgres", AsyncPsycopg),
    "psycopg_pool.ConnectionPool": Kind("postgres", Psycopg, is_pool=True),
    "psycopg_pool.AsyncConnectionPool": Kind("postgres", AsyncPsycopg, is_pool=True),
    "psycopg2.connection": Kind("postgres", Psycopg2),
    "asyncpg.Connection": Kind("postgres", Asyncpg),
    "asyncpg.PoolConnectionProxy": Kind("postgres", Asyncpg),
    "asyncpg.Pool": Kind("postgres", Asyncpg, is_pool=True),
    "pymysql.Connection": Kind("mysql", PyMysql),
    "aiomysql.Connection": Kind("mysql", Aiomysql),
    "aiomysql.Pool": Kind("mysql", Aiomysql, is_pool=True),
}
EXPECTED = {
    "sqlite": "a connection of sqlite3 or aiosqlite",
    "postgres": "a connection or pool of psycopg or asyncpg, or a connection of psycopg2",
    "mysql": "a connection of PyMySQL, or a connection or pool of aiomysql",
}


def name_of(cls: type) -> str:
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}".removeprefix("builtins.")


@functools.cache
def known_kind(cls: type) -> Kind | None:
    return next((KINDS[name] for name in map(name_of, cls.__mro__) if name in KINDS), None)


def is_function(source: object) -> bool:
    """A connection of sqlite3 can be called too."""
    cls: type = type(source)
    return callable(source) and not known_kind(cls) and not inspect.iscoroutinefunction(source)


def kind_of(source: object, dialect: str) -> Kind:
    cls: type = type(source)
    kind = known_kind(cls)
    if kind and kind.dialect == dialect:
        return kind
    if kind:
        advice = f"it goes with SqlStore.{kind.dialect}"
    elif name_of(cls).startswith("MySQLdb."):
        advice = "mysqlclient cannot say whether a transaction is open, so use PyMySQL"
    elif inspect.isawaitable(source):
        advice = "await it first"
    else:
        advice = "a function that returns a blocking connection will do too"
    raise TypeError(f"got {name_of(cls)}, but expected {EXPECTED[dialect]}: {advice}")


TURNS = weakref.WeakValueDictionary[int, Any]()
TURNS_LOCK = threading.Lock()


def turn_of(connection: object, is_async: bool) -> Any:
    """The lock that every store on this connection takes. It lasts for as long as it is kept."""
    with TURNS_LOCK:
        return TURNS.setdefault(id(connection), asyncio.Lock() if is_async else threading.RLock())


STAND_INS = ContextVar[dict[asyncio.Lock, asyncio.Lock] | None]("stand_ins", default=None)


def turn_here(turn: asyncio.Lock) -> asyncio.Lock:
    """Inside `holding`, calls take turns only among themselves."""
    return (STAND_INS.get() or {}).get(turn, turn)


@asynccontextmanager
async def holding(turn: asyncio.Lock) -> AsyncIterator[None]:
    """Keeps the connection for this task and its children, as an RLock does for a thread."""
    async with turn_here(turn):
        stand_ins = {turn: asyncio.Lock()}
        token = STAND_INS.set(stand_ins)
        try:
            yield
        finally:
            # A task that outlives this block takes its turn like any other.
            stand_ins.clear()
            STAND_INS.reset(token)
