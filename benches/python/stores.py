"""Check-ins in SQL beside a bare upsert, the board at two sizes, and `statuses`."""

import datetime as dt
import functools
import itertools
import sqlite3
import statistics
import tempfile
from collections.abc import Callable
from contextlib import closing
from typing import Any

import daybits as db
import psycopg
from check_ins import seconds_each
from harness import MONTHLY, compare, relate
from redis import Redis
from servers import sql_server, sql_settings

TODAY = dt.date(2026, 5, 21)
USERS = 200
DAYS = 21
BOARD_SIZES = (1_000_000, 10_000)
FRIENDS = 50
KINDS = 100
UPSERT = """
    INSERT INTO bare VALUES (?, ?)
    ON CONFLICT (uid) DO UPDATE SET days = bare.days | excluded.days
"""
COPY_ROWS = """
    INSERT INTO {table}
    SELECT product, uid || '-' || copy, version, streak, alive_until, total, data
    FROM {table}, generate_series(2, %s) AS copy
"""


def time_check_ins(name: str, connection: Any, store: db.SqlStore, mark: str) -> None:
    """The connection has autocommit, so the upsert is one statement."""
    store.create()
    check_ins = db.CheckIns(store, MONTHLY, reward_every=7)
    connection.execute("CREATE TABLE bare (uid TEXT PRIMARY KEY, days BIGINT NOT NULL)")
    cursor, text = connection.cursor(), UPSERT.replace("?", mark)

    def upsert(uid: int, today: dt.date) -> object:
        return cursor.execute(text, (f"{uid}:{today:%Y%m}", 1 << today.day))

    rounds = [
        [seconds_each(write, range(USERS), TODAY + dt.timedelta(number)) for write in writes]
        for number, writes in enumerate([(upsert, check_ins.check_in)] * DAYS)
    ]
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    rates = f"{1 / ours:,.0f} a second, beside {1 / bare:,.0f}"
    print(f"A check-in on {name}, over an upsert's rate (target 0.4): {bare / ours:.2f} ({rates})")


def add_one_user_of_each_kind(check_ins: db.CheckIns) -> None:
    """Streaks of every length. Three in five have ended, and still lie on the board."""
    for kind in range(KINDS):
        last = TODAY - dt.timedelta([0, 1, 2, 30, kind][kind % 5])
        days = [last - dt.timedelta(back) for back in range(kind + 1)]
        check_ins.adjust(f"{kind:03}", last, "import", sign=days, rewards=False)


def redis_board(client: Redis, users: int) -> db.CheckIns:
    check_ins = db.CheckIns(client, MONTHLY, board=True, key_prefix=f"{users}:")
    add_one_user_of_each_kind(check_ins)
    [board] = client.scan_iter(f"{users}:*", _type="zset")
    send: Callable[..., Any] = client.execute_command
    members = send("ZRANGE", board, 0, -1)
    # A streak's or a total's member ends with the id. An owner's is never read by a leaderboard.
    copies = (b"%s-%d" % (each, copy) for copy in range(1, users // KINDS) for each in members)
    while batch := list(itertools.islice(copies, 10_000)):
        client.zadd(board, dict.fromkeys(batch, 0))
    return check_ins


def postgres_board(connection: Any, users: int) -> db.CheckIns:
    table = f"board_{users}"
    store = db.SqlStore.postgres(connection, table)
    store.create()
    check_ins = db.CheckIns(store, MONTHLY, board=True)
    add_one_user_of_each_kind(check_ins)
    connection.execute(COPY_ROWS.format(table=table), [users // KINDS])
    connection.execute(f"ANALYZE {table}")
    return check_ins


def time_boards(name: str, board_of: Callable[[int], db.CheckIns]) -> None:
    boards = [board_of(users) for users in BOARD_SIZES]
    sizes = " users over ".join(f"{users:,}" for users in BOARD_SIZES)
    for by in ("streak", "total"):
        large, small = (functools.partial(board.leaderboard, TODAY, by=by) for board in boards)
        assert [row.value for row in large()] == [row.value for row in small()] != []
        relate(f"The top 10 by {by} on {name}, at {sizes} (target 2 or less)", large, small)


def time_statuses(name: str, store: object) -> None:
    check_ins = db.CheckIns(store, "friend:{uid}:{yyyyMM}", reward_every=7)
    for uid in range(FRIENDS):
        days = [TODAY - dt.timedelta(back) for back in range(uid)]
        check_ins.adjust(uid, TODAY, "import", sign=days, rewards=False)
    compare(
        f"statuses of {FRIENDS} on {name} (target 3x)",
        lambda: check_ins.statuses(range(FRIENDS), TODAY),
        {"one at a time": lambda: [check_ins.status(uid, TODAY) for uid in range(FRIENDS)]},
    )


def run(client: Redis) -> None:
    time_statuses("Redis", client)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(sqlite3.connect(f"{folder}/app.db", isolation_level=None)) as file,
    ):
        file.execute("PRAGMA journal_mode = WAL")
        time_check_ins("SQLite", file, db.SqlStore.sqlite(file), "?")
    with (
        sql_server("postgres", "--fsync=on") as port,
        psycopg.connect(**sql_settings("postgres", port), autocommit=True) as connection,
    ):
        time_check_ins("PostgreSQL", connection, db.SqlStore.postgres(connection), "%s")
    with (
        sql_server("postgres") as port,
        psycopg.connect(**sql_settings("postgres", port), autocommit=True) as connection,
    ):
        store = db.SqlStore.postgres(connection)
        time_check_ins("PostgreSQL, with fsync off", connection, store, "%s")
        time_statuses("PostgreSQL", store)
        time_boards("PostgreSQL", functools.partial(postgres_board, connection))
    time_boards("Redis", functools.partial(redis_board, client))
