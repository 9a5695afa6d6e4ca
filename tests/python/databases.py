"""SQL databases and every driver of each, behind one blocking interface."""

import asyncio
import inspect
import sqlite3
from contextlib import ExitStack, closing
from typing import NamedTuple

import aiomysql
import aiosqlite
import asyncpg
import daybits as db
import psycopg
import psycopg2
import psycopg_pool
import pymysql
from servers import sql_settings

KEYS = "sign:{uid}:{yyyyMM}"
CONNECTIONS = {
    "sqlite3": "sqlite",
    "aiosqlite": "sqlite",
    "psycopg": "postgres",
    "async psycopg": "postgres",
    "psycopg2": "postgres",
    "asyncpg": "postgres",
    "pymysql": "mysql",
    "aiomysql": "mysql",
}
POOLS = {
    "psycopg pool": "postgres",
    "async psycopg pool": "postgres",
    "asyncpg pool": "postgres",
    "aiomysql pool": "mysql",
}
DRIVERS = CONNECTIONS | POOLS
BLOCKING = {"sqlite": "sqlite3", "postgres": "psycopg", "mysql": "pymysql"}
ASYNC = {"sqlite": "aiosqlite", "postgres": "asyncpg pool", "mysql": "aiomysql"}


class Waiting:
    """An AsyncCheckIns or its store, whose calls wait for their answers."""

    def __init__(self, inner, runner):
        self.inner, self.runner = inner, runner

    def __getattr__(self, name):
        method = getattr(self.inner, name)
        return lambda *arguments, **options: self.runner.run(settled(method(*arguments, **options)))


async def settled(result):
    if inspect.isasyncgen(result):
        return [item async for item in result]
    return await result if inspect.isawaitable(result) else result


class Database(NamedTuple):
    dialect: str
    address: str | int
    """A file, or a port."""

    def connect(self):
        """A blocking connection with autocommit."""
        if self.dialect == "sqlite":
            return sqlite3.connect(self.address, isolation_level=None)
        driver = psycopg if self.dialect == "postgres" else pymysql
        return driver.connect(**sql_settings(*self), autocommit=True)

    def query(self, text):
        with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
            cursor.execute(text)
            return list(cursor.fetchall()) if cursor.description else None


async def connect(driver, database, options):
    """As a user would, so with the driver's defaults."""
    if driver == "sqlite3":
        return sqlite3.connect(database.address, check_same_thread=False, **options)
    if driver == "aiosqlite":
        return await aiosqlite.connect(database.address, **options)
    settings = sql_settings(*database) | options
    if driver.startswith("aiomysql"):
        settings["db"] = settings.pop("database")
    if driver == "psycopg pool":
        return psycopg_pool.ConnectionPool(kwargs=settings, min_size=2, open=True)
    if driver == "async psycopg pool":
        return await psycopg_pool.AsyncConnectionPool(
            kwargs=settings, min_size=2, open=False
        ).__aenter__()
    if driver == "asyncpg pool":
        return await asyncpg.create_pool(min_size=2, max_size=2, **settings)
    if driver == "aiomysql pool":
        return await aiomysql.create_pool(2, 2, **settings)
    modules = {"psycopg": psycopg, "async psycopg": psycopg.AsyncConnection, "psycopg2": psycopg2}
    modules |= {"asyncpg": asyncpg, "pymysql": pymysql, "aiomysql": aiomysql}
    return await settled(modules[driver].connect(**settings))


class Link(ExitStack):
    """One connection or pool."""

    def __init__(self, driver, database, **options):
        super().__init__()
        self.driver, self.database = driver, database
        self.is_async = driver.startswith(("aio", "async"))
        self.runner = self.enter_context(asyncio.Runner())
        self.connection = self.runner.run(connect(driver, database, options))
        self.callback(self.hang_up)

    def wait(self, result):
        return self.runner.run(settled(result))

    def hang_up(self):
        if self.driver == "pymysql" and not self.connection.open:
            return
        self.wait(getattr(self.connection, "terminate", self.connection.close)())
        if self.driver == "aiomysql pool":
            self.wait(self.connection.wait_closed())

    def store(self, **options):
        store = getattr(db.SqlStore, self.database.dialect)(self.connection, **options)
        return Waiting(store, self.runner) if self.is_async else store

    def open(self, keys=KEYS, store=None, **options):
        store = store or self.store(timeout=120)
        if not self.is_async:
            return db.CheckIns(store, keys, **options)
        return Waiting(
            db.AsyncCheckIns(store.inner, keys, **{"timeout": 120} | options), self.runner
        )

    def execute(self, text):
        if self.driver == "asyncpg":
            return self.wait(self.connection.execute(text))
        cursor = self.wait(self.connection.cursor())
        self.wait(cursor.execute(text))
        return self.wait(cursor.close())

    def begin(self):
        """As each driver's users do. With most, any statement begins a transaction."""
        is_explicit = self.driver in ("sqlite3", "aiosqlite", "asyncpg")
        self.execute("BEGIN" if is_explicit else "SELECT COUNT(*) FROM daybits")


def empty_database(request, dialect):
    """With the store's table and no rows."""
    if dialect == "sqlite":
        folder = request.getfixturevalue("tmp_path_factory").mktemp("sqlite")
        database = Database(dialect, str(folder / "app.db"))
        database.query("PRAGMA journal_mode = WAL")
    else:
        database = Database(dialect, request.getfixturevalue(f"{dialect}_port"))
    with closing(database.connect()) as connection:
        getattr(db.SqlStore, dialect)(connection, timeout=120).create()
        connection.cursor().execute("DELETE FROM daybits")
    return database
