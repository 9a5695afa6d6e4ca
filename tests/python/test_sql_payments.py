"""The routes on one SQL connection, which `pay` shares."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import daybits as db
import pytest
from databases import BLOCKING, CONNECTIONS, DRIVERS, Link, empty_database, settled

NOW, TODAY = "2026-05-13T12:00Z", "2026-05-13"


def through(drivers):
    return pytest.mark.parametrize("driver", list(drivers))


@pytest.fixture
def link(request, driver):
    database = empty_database(request, DRIVERS[driver])
    database.query("DROP TABLE IF EXISTS credits")
    database.query("CREATE TABLE credits (uid INT)")
    with Link(driver, database) as link:
        yield link


def make_post(link, statements, errors, **options):
    """`statements(uid)` are what `pay` sends."""
    c = link.open(points=[5])

    def pay(uid, reward):
        for text in statements(uid):
            link.connection.cursor().execute(text)

    async def pay_async(uid, reward):
        for text in statements(uid):
            is_direct = link.driver == "asyncpg"
            cursor = link.connection if is_direct else await settled(link.connection.cursor())
            await cursor.execute(text)
        # A payment may use the check-ins too, even from another task.
        await asyncio.create_task(c.inner.adjust(uid, TODAY, reward.id, cards=1))

    options = {"on_error": errors.append, "timeout": 60} | options
    if link.is_async:
        routes = db.AsyncRoutes(c.inner, pay=pay_async, **options)
    else:
        routes = db.Routes(c, pay=pay, **options)
    return lambda uid: routes.respond("POST", uid, "", "application/json", b"{}", now=NOW)


def committed(link, uids):
    with Link(BLOCKING[link.database.dialect], link.database) as other:
        statuses = other.open(points=[5]).statuses(uids, TODAY)
    return [(status.streak.length, len(status.unpaid)) for status in statuses]


@through(CONNECTIONS)
def test_each_payment_is_committed_or_rolled_back_by_itself(link):
    def statements(uid):
        if link.driver == "asyncpg":
            yield "BEGIN"
        yield f"INSERT INTO credits VALUES ({uid})"
        if uid % 2:
            yield "SELECT * FROM no_such_table"

    errors, uids = [], [0, 1, 2, 3, 4, 5, 0, 0]
    post = make_post(link, statements, errors)

    async def together():
        return await asyncio.gather(*map(post, uids))

    if link.is_async:
        replies = link.runner.run(together())
    else:
        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(post, uids))
    assert sorted(status for status, _, _ in replies) == [200] * 6 + [409] * 2
    assert (sum(len(json.loads(body)["paid"]) for _, _, body in replies), len(errors)) == (3, 3)
    assert committed(link, range(6)) == [(1, 0), (1, 1)] * 3
    assert set(link.database.query("SELECT * FROM credits")) == {(0,), (2,), (4,)}


@through(CONNECTIONS)
@pytest.mark.parametrize("is_rolled_back", [False, True])
def test_a_check_in_that_a_failed_payment_undid_is_a_503(link, is_rolled_back):
    statements = ["ROLLBACK"] * is_rolled_back + ["SELECT * FROM no_such_table"]
    post = make_post(link, lambda _: statements, [])
    link.begin()
    status, _, _ = link.wait(post(7))
    link.wait(link.execute("COMMIT") if link.driver == "asyncpg" else link.connection.commit())
    is_undone = is_rolled_back or link.database.dialect == "postgres"
    assert (status, committed(link, [7])) == ((503, [(0, 0)]) if is_undone else (200, [(1, 1)]))


@through(["async psycopg", "asyncpg"])
def test_a_late_payment_gives_the_connection_back(link):
    errors = []
    statements = ["BEGIN", "INSERT INTO credits VALUES (7)", "SELECT pg_sleep(60)"]
    post = make_post(link, lambda _: statements, errors, timeout=0.3)
    assert (link.wait(post(7))[0], list(map(type, errors))) == (200, [TimeoutError])
    link.open().check_in(8, TODAY)
    assert committed(link, [7, 8]) == [(1, 1), (1, 0)]
    assert link.database.query("SELECT * FROM credits") == []
