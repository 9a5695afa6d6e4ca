"""SqlStore through every driver: transactions, races, faults and timeouts."""

import asyncio
import itertools
import multiprocessing
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager

import aiomysql
import daybits as db
import psycopg
import psycopg2.extras
import pymysql
import pytest
from databases import ASYNC, BLOCKING, CONNECTIONS, DRIVERS, KEYS, POOLS, Link, empty_database
from proxy import SqlProxy
from test_check_ins import RULES, TODAY, may, one_at_a_time, races

MARKS = "makeup:{uid}:{yyyyMM}"
OPTIONS = {"makeup_keys": MARKS, **RULES}
ON_SERVERS = [driver for driver, dialect in DRIVERS.items() if dialect != "sqlite"]
LEVELS = ["READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]


def through(drivers):
    return pytest.mark.parametrize("driver", list(drivers))


@pytest.fixture
def database(request, driver):
    return empty_database(request, DRIVERS[driver])


@pytest.fixture
def link(driver, database):
    with Link(driver, database) as link:
        yield link


def committed_days(database, uid=7):
    with Link(BLOCKING[database.dialect], database) as other:
        return [date.day for date in other.open().status(uid, TODAY).sign_ins.dates()]


@through(DRIVERS)
def test_own_work_is_committed_and_leaves_no_snapshot(link, database, recwarn):
    assert link.store().create() is None
    c = link.open(board=True)
    assert c.check_in(7, may(19)).accepted
    assert c.status(7, TODAY).total == 1
    with Link(BLOCKING[database.dialect], database) as other:
        assert other.open(board=True).check_in(7, may(20)).streak.length == 2
    assert c.leaderboard(TODAY) == [db.Ranked(1, "7", 2)]
    assert (c.rank(7, TODAY), list(c.at_risk(TODAY))) == (1, ["7"])
    assert c.check_in(7, TODAY).streak.length == 3
    assert (committed_days(database), list(recwarn)) == ([19, 20, 21], [])
    assert c.erase(7, TODAY)
    assert database.query("SELECT * FROM daybits") == []


@through(CONNECTIONS)
@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_a_callers_transaction_is_joined(link, database, ending):
    database.query("DROP TABLE IF EXISTS points")
    database.query("CREATE TABLE points (amount INT)")
    c = link.open(points=[5])
    c.check_in(7, may(20))
    link.begin()
    [reward] = c.check_in(7, TODAY).earned
    link.execute(f"INSERT INTO points VALUES ({reward.points})")
    assert c.mark_paid(7, reward.id)
    with pytest.raises(db.Error, match="cards"):
        c.adjust(7, TODAY, "refund", cards=-1)
    assert (c.status(7, TODAY).streak.length, committed_days(database)) == (2, [20])
    link.execute(ending)

    kept = ([20, 21], [(5,)]) if ending == "COMMIT" else ([20], [])
    assert (committed_days(database), database.query("SELECT * FROM points")) == kept
    c.check_in(8, TODAY)
    assert committed_days(database, 8) == [21]


@through(["sqlite3", "psycopg", "async psycopg", "psycopg2", "pymysql", "aiomysql"])
def test_the_connection_keeps_its_habits_even_after_an_error(link, database):
    c = link.open()
    c.check_in(7, TODAY)
    with pytest.raises(db.Error, match="cards"):
        c.adjust(7, TODAY, "refund", cards=-1)
    link.execute("DELETE FROM daybits")
    link.wait(link.connection.rollback())
    assert committed_days(database) == [21]


@through(["psycopg2"])
def test_psycopg2s_with_block(link, database):
    with link.connection:
        link.open().check_in(7, TODAY)
    assert (committed_days(database), link.connection.autocommit) == ([21], False)


@through(["psycopg"])
def test_a_pipeline_is_refused(link):
    with link.connection.pipeline(), pytest.raises(db.Error, match="pipeline"):
        link.open().check_in(7, TODAY)
    assert not link.connection.autocommit


@through(["pymysql", "aiomysql"])
def test_create_does_not_commit_for_the_caller(link):
    link.begin()
    with pytest.raises(db.Error, match="would commit"):
        link.store().create()


@through(["pymysql", "aiomysql"])
@pytest.mark.parametrize("flag", [0, pymysql.constants.CLIENT.FOUND_ROWS])
@pytest.mark.parametrize("has_row", [False, True])
def test_a_stale_snapshot_in_mysql_overwrites_nothing(driver, database, flag, has_row):
    with Link(driver, database, client_flag=flag) as link, Link("pymysql", database) as other:
        if has_row:
            other.open().check_in(7, may(19))
        link.begin()
        other.open().check_in(7, may(20))
        assert link.open().check_in(7, TODAY).streak.length == 2 + has_row
        link.execute("COMMIT")
    assert committed_days(database) == [19] * has_row + [20, 21]


@through(["psycopg", "psycopg2", "async psycopg", "asyncpg"])
def test_a_callers_serialization_failure_is_theirs_to_retry(link, database):
    link.execute("BEGIN" if link.driver == "asyncpg" else "SET lock_timeout = 0")
    link.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    link.execute("SELECT COUNT(*) FROM daybits")
    with Link("psycopg", database) as other:
        other.open().check_in(7, may(20))
    with pytest.raises(Exception, match="could not serialize"):
        link.open().check_in(7, TODAY)
    with pytest.raises(Exception, match="transaction is aborted"):
        link.execute("SELECT 1")


@through(["sqlite3"])
def test_a_check_in_on_sqlite_is_two_statements(link):
    sent = []
    link.connection.set_trace_callback(lambda text: sent.append(text.split()[0]))
    c = link.open(board=True, points=[1], **OPTIONS)
    c.check_in(7, may(20))
    c.check_in(7, TODAY)
    c.statuses(range(50), TODAY)
    assert sent == ["SELECT", "INSERT", "SELECT", "UPDATE", "SELECT"]


@contextmanager
def proxied(driver, database, **options):
    with (
        closing(SqlProxy(database.address)) as proxy,
        Link(driver, database._replace(address=proxy.port), **options) as link,
    ):
        try:
            yield proxy, link
        finally:
            proxy.thaw()


@through(["psycopg", "psycopg2", "async psycopg", "pymysql", "aiomysql"])
def test_a_check_in_on_a_server_is_two_round_trips(driver, database):
    options = {"autocommit": True} if database.dialect == "mysql" else {}
    with proxied(driver, database, **options) as (proxy, link):
        before = proxy.requests
        link.open(board=True, points=[1]).check_in(7, TODAY)
        assert proxy.requests - before == 2


@pytest.mark.parametrize(
    ("driver", "options"),
    [
        ("sqlite3", {}),
        ("aiosqlite", {}),
        ("psycopg", {"row_factory": psycopg.rows.dict_row, "cursor_factory": psycopg.RawCursor}),
        ("async psycopg", {"row_factory": psycopg.rows.dict_row}),
        ("psycopg2", {"cursor_factory": psycopg2.extras.RealDictCursor}),
        ("pymysql", {"cursorclass": pymysql.cursors.DictCursor, "charset": "latin1"}),
        ("pymysql", {"sql_mode": "ANSI,NO_BACKSLASH_ESCAPES", "use_unicode": False}),
        ("aiomysql", {"cursorclass": aiomysql.DictCursor, "charset": "latin1"}),
    ],
)
def test_ids_stay_apart_whatever_the_connections_settings(driver, database, options):
    uids = ["ann", "Ann", "ann ", "o'b\"`\\", "007", "7", "😀", "😁", "é", "e", "%s", "?", "$1"]
    with Link(driver, database, **options) as link:
        if database.dialect == "sqlite":
            link.connection.row_factory = lambda _, row: dict(enumerate(row))
            link.connection.text_factory = latin = lambda text: text.decode("latin1")
        c = link.open(board=True)
        for uid in uids + uids:
            c.check_in(uid, TODAY)
        assert [row.uid for row in c.leaderboard(TODAY, top=50)] == sorted(uids, key=str.encode)
        assert {status.total for status in c.statuses(uids, TODAY)} == {1}
        assert {f"sign:{uid}:202605" for uid in uids} < dict(link.store().items()).keys()
        assert database.dialect != "sqlite" or link.connection.text_factory is latin


@through(BLOCKING.values())
def test_odd_table_names(link):
    for table in ["select", "Check-Ins", "签到", "x" * 50]:
        store = link.store(table=table, timeout=120)
        store.create()
        c = link.open(store=store, board=True)
        assert c.check_in(7, TODAY).accepted
        assert c.rank(7, TODAY) == 1
    for table in ["", "a b", "public.daybits", 'a"; DROP TABLE daybits', "a%s", "x" * 51]:
        with pytest.raises(db.Error, match="table's name"):
            link.store(table=table)


@through(BLOCKING.values())
def test_products_share_a_table(link):
    products = [link.open(board=True), link.open("gym:{uid}:{yyyyMM}", board=True)]
    products.append(link.open(board=True, key_prefix="shop:"))
    for uid, c in enumerate(products):
        assert c.check_in("ann", TODAY).accepted
        c.check_in(uid, TODAY)
    assert products[0].erase("ann", TODAY)
    boards = [[row.uid for row in c.leaderboard(TODAY)] for c in products]
    assert boards == [["0"], ["1", "ann"], ["2", "ann"]]


@through([*BLOCKING.values(), *ASYNC.values()])
def test_the_items_are_the_keys_that_redis_would_hold(link, client, recwarn):
    options = {**OPTIONS, "points": [1, 2], "lifetime": True}
    for c in [link.open(**options), db.CheckIns(client, KEYS, **options)]:
        for uid in range(3):
            c.adjust(uid, TODAY, "gift", cards=1, sign=["2026-04-30"], excuse=[may(2)])
            c.check_in(uid, TODAY)
            c.check_in(uid, TODAY, date=may(20 - uid))
        c.erase(2, TODAY)
    items = list(link.store().items())
    in_redis = [(key.decode(), client.get(key)) for key in client.scan_iter()]
    assert (sorted(items), len(items) >= 8) == (sorted(in_redis), True)
    sources = [list(link.store().items(KEYS))] + ([] if link.is_async else [link.store().items()])
    for source in sources:
        activity = db.Activity.from_keys(source, KEYS, may(19), TODAY)
        assert (activity.active()["users"].tolist(), list(recwarn)) == ([1, 1, 2], [])


@through(DRIVERS)
def test_a_missing_table_is_named_and_the_advice_works(link, database):
    database.query("DROP TABLE IF EXISTS absent")
    store = link.store(table="absent", timeout=120)
    c = link.open(store=store, board=True)
    for call in [lambda: c.check_in(7, TODAY), lambda: c.leaderboard(TODAY), store.items]:
        with pytest.raises(db.Error, match=r'no table "absent".*create') as raised:
            list(call())
        assert raised.value.kind == "missing"
    store.create()
    assert c.check_in(7, TODAY).accepted
    assert database.query("SELECT COUNT(*) FROM absent") == [(1,)]


@through(["sqlite3"])
def test_what_cannot_work_is_refused_with_advice(link, database):
    for name, value in [("retention_days", 30), ("dau_keys", "dau:{yyyyMMdd}"), ("cluster", True)]:
        with pytest.raises(db.Error, match=name):
            link.open("sign:{{{uid}}}:{yyyyMM}", **{name: value})
    with pytest.raises(db.Error, match="255 bytes"):
        link.open().check_in("x" * 256, TODAY)
    for timeout in [0, -1, float("nan"), float("inf")]:
        with pytest.raises(db.Error, match="timeout"):
            link.store(timeout=timeout)
    mysqlclient = type("Connection", (), {"__module__": "MySQLdb.connections"})()
    with Link("aiosqlite", database) as other:
        for call, says in [
            (lambda: db.SqlStore.postgres(link.connection), "goes with SqlStore.sqlite"),
            (lambda: db.SqlStore.sqlite("app.db"), "got str, but expected a connection"),
            (lambda: db.SqlStore.mysql(mysqlclient), "use PyMySQL"),
            (lambda: db.CheckIns(link.connection, KEYS), "SqlStore"),
            (lambda: db.CheckIns(link.store(), KEYS, timeout=1), "give it to the SqlStore"),
            (lambda: db.AsyncCheckIns(link.store(), KEYS), "goes with CheckIns"),
            (lambda: db.CheckIns(other.store().inner, KEYS), "goes with AsyncCheckIns"),
            (db.SqlStore.sqlite(lambda: other.connection).create, "not a function"),
            (db.SqlStore.sqlite(lambda: None).create, "got NoneType"),
        ]:
            with pytest.raises(TypeError, match=says):
                call()


def test_no_driver_is_imported():
    drivers = "sqlite3 aiosqlite psycopg psycopg2 psycopg_pool asyncpg pymysql aiomysql"
    code = f"import daybits, sys; assert not sys.modules.keys() & {drivers!r}.split()"
    subprocess.run([sys.executable, "-c", code], check=True)


@through(DRIVERS)
def test_threads_or_tasks_share_a_connection(link, database):
    """Each has a store of its own, so only the connection is shared."""
    calls = [(link.open(), uid, may(day)) for uid in range(3) for day in range(1, 9)]

    async def together():
        await asyncio.gather(*(c.inner.check_in(uid, day) for c, uid, day in calls))

    if link.is_async:
        link.runner.run(together())
    else:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda call: call[0].check_in(*call[1:]), calls))
    assert [committed_days(database, uid) for uid in range(3)] == [list(range(1, 9))] * 3


@through(["sqlite3"])
def test_a_function_gives_each_thread_its_connection(database):
    local = threading.local()
    c = db.CheckIns(db.SqlStore.sqlite(lambda: local.connection), KEYS)

    def check_in(day):
        with closing(sqlite3.connect(database.address, timeout=60)) as local.connection:
            c.check_in(7, may(day))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check_in, range(1, 9)))
    assert committed_days(database) == list(range(1, 9))


def racer_settings(dialect, level, process):
    """Six processes take every driver, and its ways of counting and committing."""
    drivers = [driver for driver in CONNECTIONS if CONNECTIONS[driver] == dialect]
    driver = drivers[process % len(drivers)]
    if dialect == "sqlite":
        return driver, {"timeout": 60}
    if driver == "asyncpg":
        return driver, {"server_settings": {"default_transaction_isolation": level}}
    if dialect == "postgres":
        return driver, {"options": "-c default_transaction_isolation=" + level.replace(" ", r"\ ")}
    return driver, {
        "init_command": f"SET SESSION TRANSACTION ISOLATION LEVEL {level}",
        "client_flag": pymysql.constants.CLIENT.FOUND_ROWS * (process % 3 == 0),
        "autocommit": process >= 4,
    }


RACES = races()[45:75] + [([], [19, 20, 21] * 2)] * 10


def race(process, database, level, barrier):
    driver, options = racer_settings(database.dialect, level, process)
    results = []
    with Link(driver, database, **options) as link:
        c = link.open(board=True, **OPTIONS)
        for uid, (_, requests) in enumerate(RACES):
            barrier.wait(120)
            outcome = c.check_in(uid, TODAY, date=may(requests[process]))
            results.append((outcome.accepted, [reward.id for reward in outcome.earned]))
    return results


@pytest.fixture(scope="module")
def racers():
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(6, context) as pool:
        yield manager, pool


@pytest.mark.parametrize(
    ("driver", "level"), [("sqlite3", None), *itertools.product(["psycopg", "pymysql"], LEVELS)]
)
def test_racing_processes_equal_some_order(link, database, level, racers):
    manager, pool = racers
    c = link.open(board=True, **OPTIONS)
    for uid, (signed, _) in enumerate(RACES):
        if signed:
            c.adjust(uid, TODAY, "import", sign=map(may, signed), rewards=False)
    barrier = manager.Barrier(6)
    futures = [pool.submit(race, process, database, level, barrier) for process in range(6)]
    results = [future.result() for future in futures]

    totals = {row.uid: row.value for row in c.leaderboard(TODAY, top=100, by="total")}
    for uid, (signed, requests) in enumerate(RACES):
        outcomes = [each[uid] for each in results]
        accepted = sorted(day for day, (ok, _) in zip(requests, outcomes, strict=True) if ok)
        earned = sorted(reward for _, rewards in outcomes for reward in rewards)
        orders = itertools.permutations(requests)
        assert any((accepted, len(earned)) == one_at_a_time(signed, each) for each in orders)
        status = c.status(uid, TODAY)
        assert sorted(reward.id for reward in status.unpaid) == earned
        assert [date.day for date in status.sign_ins.dates()] == sorted(signed + accepted)
        assert totals[str(uid)] == len(signed + accepted)


@through([driver for driver in ON_SERVERS if driver in CONNECTIONS])
@pytest.mark.parametrize("is_run", [False, True], ids=["request lost", "reply lost"])
def test_a_dropped_connection_at_each_step_loses_and_doubles_nothing(driver, database, is_run):
    with Link(BLOCKING[database.dialect], database) as steady:
        again = steady.open(points=[5], board=True)
        for step in itertools.count(1):
            with proxied(driver, database) as (proxy, link):
                proxy.drop(step, is_run=is_run)
                try:
                    link.open(points=[5], board=True).check_in(step, TODAY)
                except Exception as why:
                    assert not isinstance(why, db.Error | TimeoutError)
                else:
                    break
            outcome = again.check_in(step, TODAY)
            assert [reward.id for reward in outcome.unpaid] == [f"points:1:{TODAY}"]
            assert (outcome.status.total, again.rank(step, TODAY)) == (1, 1)
    assert step > 2


@through(DRIVERS)
def test_a_locked_row_times_out(driver, database):
    options = {"timeout": 0.5} if database.dialect == "sqlite" else {}
    with Link(driver, database, **options) as link, closing(database.connect()) as locker:
        link.open().check_in(7, may(20))
        locker.cursor().execute("BEGIN")
        locker.cursor().execute("UPDATE daybits SET version = version + 1")
        # sqlite3's own timeout rules, and the others have time to cancel.
        with pytest.raises(TimeoutError, match="locked"):
            link.open(store=link.store(timeout=1)).check_in(7, TODAY)
        locker.cursor().execute("COMMIT")
        assert committed_days(database) == [20]

        if driver in ("psycopg2", "pymysql", "aiomysql") or is_closed(link):
            assert is_closed(link)
        else:
            assert link.open().check_in(7, TODAY).accepted
            assert committed_days(database) == [20, 21]


@through(ON_SERVERS)
def test_a_timeout_leaves_no_waiter_on_the_server(link, database):
    waiters = {
        "postgres": "SELECT pid FROM pg_locks WHERE NOT granted",
        "mysql": "SELECT id FROM information_schema.processlist WHERE info LIKE 'UPDATE%'",
    }[database.dialect]
    link.open().check_in(7, may(20))
    with closing(database.connect()) as locker:
        locker.cursor().execute("BEGIN")
        locker.cursor().execute("UPDATE daybits SET version = version + 1")
        with pytest.raises(TimeoutError):
            link.open(store=link.store(timeout=0.3)).check_in(7, TODAY)
        for _ in range(100):
            if not database.query(waiters):
                return
            link.wait(asyncio.sleep(0.05))
        pytest.fail("the statement still waits for the lock")


def is_closed(link):
    connection = link.connection
    return getattr(connection, "closed", False) or not getattr(connection, "open", True)


@through(ON_SERVERS)
def test_a_frozen_server_times_out(driver, database):
    with proxied(driver, database) as (proxy, link):
        link.open().check_in(7, may(20))
        proxy.freeze()
        # A driver that sat out its own five seconds for a cancel would see the server thaw.
        thaw = threading.Timer(4, proxy.thaw)
        thaw.start()
        with pytest.raises(TimeoutError, match=r"check-ins.*timeout of 0\.3 s"):
            link.open(store=link.store(timeout=0.3)).check_in(7, TODAY)
        assert thaw.is_alive()
        thaw.cancel()
        proxy.thaw()
        if driver in POOLS:
            assert link.open().check_in(7, TODAY).accepted


@through(POOLS)
def test_the_wait_for_a_pool_counts(link):
    pool = link.connection

    async def borrow():
        return await pool.acquire()

    is_psycopg = "psycopg" in link.driver
    lent = [link.wait(pool.getconn() if is_psycopg else borrow()) for _ in range(2)]
    c = link.open(timeout=0.2) if link.is_async else link.open(store=link.store(timeout=0.2))
    with pytest.raises(TimeoutError, match=r"timeout of 0\.2 s.*out of connections"):
        c.status(7, TODAY)

    async def give_back(connection):
        result = (pool.putconn if is_psycopg else pool.release)(connection)
        return result and await result

    for connection in lent:
        link.wait(give_back(connection))
    assert link.open().check_in(7, TODAY).accepted


@through(["psycopg"])
def test_calls_start_no_threads(link):
    c = link.open()
    c.check_in(7, TODAY)
    started = []
    threading.settrace(lambda *_: started.append(threading.current_thread().name))
    try:
        for day in range(1, 20):
            c.check_in(8, may(day))
    finally:
        threading.settrace(None)
    assert started == []
