"""Routes and AsyncRoutes: payments, failures, and what frameworks give them."""

import asyncio
import contextvars
import datetime as dt
import json
import random
import sqlite3
import threading
import uuid
from zoneinfo import ZoneInfo

import daybits as db
import pytest
import redis
import redis.asyncio
from daybits._time import end_of_day
from redis.backoff import NoBackoff
from redis.retry import Retry
from route_cases import KEYS, MARKS
from servers import wait_until

NOW, TODAY, JSON = "2026-05-13T12:00Z", "2026-05-13", "application/json"
# A first check-in earns all three.
REWARDS = {"points": [5], "milestones": {1: 10}, "month_totals": {1: 20}}


class Site:
    """Either kind of routes, behind blocking calls."""

    def __init__(self, loop, store=None, **options):
        self.loop, self.errors = loop, []
        kinds = (db.AsyncCheckIns, db.AsyncRoutes) if loop else (db.CheckIns, db.Routes)
        self.check_ins = kinds[0](store or db.MemoryStore(), KEYS, **REWARDS)
        self.routes = kinds[1](self.check_ins, **{"on_error": self.errors.append} | options)

    def wait(self, answer):
        return self.loop.run(answer, context=contextvars.copy_context()) if self.loop else answer

    def send(self, method="POST", body="{}", query="", content_type=JSON, zone=None):
        answer = self.routes.respond(method, 7, query, content_type, body, zone, NOW)
        status, _, body = self.wait(answer)
        return status, json.loads(body)

    def unpaid(self):
        if self.loop:
            self.loop.run(asyncio.sleep(0.001))
        return sorted(one.points for one in self.wait(self.check_ins.status(7, TODAY)).unpaid)


@pytest.fixture(params=["blocking", "asyncio"])
def loop(request):
    with asyncio.Runner() as runner:
        yield runner if request.param == "asyncio" else None


def points(rewards):
    return sorted(reward["points"] for reward in rewards)


def test_a_failing_pay_leaves_only_its_own_reward(loop):
    def pay(uid, reward):
        if reward.points == 10:
            raise OSError("down")

    site = Site(loop, pay=pay)
    status, body = site.send()
    assert (status, points(body["paid"]), points(body["unpaid"])) == (200, [5, 20], [10])
    assert (site.unpaid(), [str(why) for why in site.errors]) == ([10], ["down"])


@pytest.mark.parametrize("fails", [False, True])
def test_a_reply_leaves_without_a_pay_that_hangs(loop, fails):
    released, calls = threading.Event(), []

    def pay(uid, reward):
        calls.append(reward.points)
        released.wait(30)
        if fails:
            raise OSError("late")

    site = Site(loop, pay=pay, timeout=0.2)
    status, body = site.send()
    assert (status, body["paid"], points(body["unpaid"])) == (200, [], [5, 10, 20])
    assert [type(why) for why in site.errors] == [TimeoutError]
    released.set()
    left = [one for one in [5, 10, 20] if fails or one != calls[0]]
    wait_until(lambda: site.unpaid() == left and len(site.errors) == 1 + fails)
    assert len(calls) == 1


def test_an_async_pay_outlives_the_reply():
    async def story():
        released = asyncio.Event()
        check_ins = db.AsyncCheckIns(db.MemoryStore(), KEYS, points=[5], timeout=0.2)
        routes = db.AsyncRoutes(check_ins, pay=lambda uid, reward: released.wait())
        _, _, body = await routes.respond("POST", 7, "", JSON, "{}", now=NOW)
        assert points(json.loads(body)["unpaid"]) == [5]
        released.set()
        while (await check_ins.status(7, TODAY)).unpaid:
            await asyncio.sleep(0.001)

    asyncio.run(asyncio.wait_for(story(), 30))


def test_a_plain_pay_may_need_the_event_loop():
    with asyncio.Runner() as loop:
        site = Site(loop, pay=lambda *_: asyncio.get_running_loop().run_in_executor(None, int))
        assert (points(site.send()[1]["paid"]), site.errors) == ([5, 10, 20], [])


def test_pay_may_use_the_callers_sqlite_connection_and_context(loop):
    wallet, tenant = sqlite3.connect(":memory:"), contextvars.ContextVar("tenant")
    wallet.execute("CREATE TABLE credits (tenant, points)")
    tenant.set("acme")

    def pay(uid, reward):
        credit = [tenant.get(), reward.points]
        wallet.execute("INSERT INTO credits VALUES (?, ?)", credit)

    site = Site(loop, pay=pay)
    assert (points(site.send()[1]["paid"]), site.errors) == ([5, 10, 20], [])
    assert wallet.execute("SELECT tenant, sum(points) FROM credits").fetchall() == [("acme", 35)]


def test_with_no_timeout_pay_stays_in_the_callers_thread():
    threads = set()
    Site(None, pay=lambda *_: threads.add(threading.current_thread()), timeout=None).send()
    assert threads == {threading.current_thread()}


def test_on_the_callers_connection_the_deadline_falls_between_payments():
    connection, threads = sqlite3.connect(":memory:", check_same_thread=False), []
    store = db.SqlStore.sqlite(connection)
    store.create()

    def pay(uid, reward):
        threads.append(threading.current_thread())
        threading.Event().wait(0.3)

    site = Site(None, store, pay=pay, timeout=0.2)
    connection.execute("BEGIN")
    assert (len(site.send()[1]["paid"]), threads) == (1, [threading.current_thread()])
    assert [type(why) for why in site.errors] == [TimeoutError]
    connection.rollback()
    assert site.check_ins.status(7, TODAY).streak.length == 0


def test_what_nobody_awaits_is_not_paid():
    site = Site(None, pay=lambda *_: asyncio.Future(loop=loop.get_loop()))
    with asyncio.Runner() as loop:
        assert site.send()[1]["paid"] == []
    assert (site.unpaid(), "AsyncRoutes" in str(site.errors[0])) == ([5, 10, 20], True)


def test_a_store_that_is_down_is_a_503_and_is_logged(loop, tmp_path, caplog):
    path = str(tmp_path / "nothing")
    if loop:
        down = redis.asyncio.Redis(unix_socket_path=path, retry=None)
    else:
        down = redis.Redis(unix_socket_path=path, retry=Retry(NoBackoff(), 0))
    assert Site(loop, down, on_error=None).send() == (503, {"error": "check-ins are unavailable"})
    assert [record.exc_info[0] for record in caplog.records] == [redis.ConnectionError]


def test_it_takes_what_frameworks_give(loop):
    site = Site(loop, time_zone=dt.UTC)
    kiritimati = ZoneInfo("Pacific/Kiritimati")
    status, body = site.send("POST", bytearray(b"{}"), None, JSON.encode(), kiritimati)
    assert (status, body["date"]) == (200, "2026-05-14")
    assert site.send("GET", None, b"end=2026-05-13&x=\xff", None)[0] == 200
    assert site.send("GET", query="end=\udcff")[0] == site.send(zone="\udcff")[0] == 400
    for zone in ["Asia", "../etc", "Asia/Tokyo\0", "x" * 5000]:
        assert "not a time zone" in site.send(zone=zone)[1]["error"]
    with pytest.raises(TypeError, match="got dict"):
        site.send(body={})
    with pytest.raises(db.Error, match="no UTC offset"):
        site.wait(site.routes.respond("GET", 7, now=dt.datetime(2026, 5, 13)))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"time_zone": "Mars/Olympus"}, "not a time zone"),
        ({"day_starts_at": 24}, "24"),
        ({"claim": ["milestone"]}, "needs `pay`"),
        ({"claim": ["monthly"], "pay": print}, "month_total"),
        ({"pay": "later"}, "function"),
        ({"timeout": 0}, "above 0"),
    ],
)
def test_bad_options_fail_at_once(loop, options, says):
    with pytest.raises((db.Error, TypeError), match=says):
        Site(loop, **options)


def test_blocking_and_asyncio_do_not_mix():
    with pytest.raises(TypeError, match="AsyncRoutes"):
        Site(None, pay=asyncio.sleep)
    with pytest.raises(TypeError, match="got AsyncCheckIns"):
        db.Routes(db.AsyncCheckIns(db.MemoryStore(), KEYS))
    with pytest.raises(TypeError, match="got CheckIns"):
        db.AsyncRoutes(db.CheckIns(db.MemoryStore(), KEYS))


def test_the_advice_for_dau_keys_with_uuids_works(client):
    uid, errors = uuid.UUID(int=0xABC), []
    with_dau = db.CheckIns(client, KEYS, dau_keys="dau:{yyyyMMdd}")
    routes = db.Routes(with_dau, on_error=errors.append)
    assert routes.respond("POST", uid, "", JSON, "{}", now=NOW)[0] == 503
    assert "by a numeric id, or leave the DAU keys out" in str(errors[0])
    assert client.keys() == []

    assert db.CheckIns(client, KEYS).check_in(uid, TODAY).accepted
    loaded = db.Activity.from_redis(client, KEYS, TODAY, TODAY, ids=db.IdMap())
    assert loaded.active()["users"].tolist() == [1]
    assert with_dau.check_in(7, TODAY).accepted
    assert client.getbit("dau:20260513", 7) == 1


RULES = [
    {"grace": False},
    {"rest_days": ["sun", "wed", "sun"]},
    {"frozen": ["2026-05-09", "2026-05-02", "2026-05-09"]},
    {"forgive": 1},
    {"freeze_every": 2, "max_freezes": 2},
    {"reset": "week"},
    {"week_start": "sun"},
    {"starts": "2026-05-03"},
    {"ends": "2026-05-12"},
    {"makeup_keys": MARKS, "makeup_days": 5},
    {"makeup_keys": MARKS, "makeup_days": 5, "makeups_per_month": 0},
    {"makeup_keys": MARKS, "makeup_days": 5, "makeup_cards": True},
    {"reward_every": 2},
    {"milestones": [5, 2]},
    {"milestones": {10: 0, 2: 20}, "milestones_once": True},
    {"month_totals": [4, 3]},
    {"month_totals": {12: 9, 3: 7}},
    {"points": [1, 0, 3]},
    {"points": [4], "points_end": "hold"},
    {"lifetime": True},
]


@pytest.mark.parametrize("seed", range(len(RULES) * 3))
def test_the_bodies_are_those_of_to_json(seed):
    draw = random.Random(seed)
    options = dict(RULES[seed % len(RULES)])
    for more in draw.sample(RULES, seed // len(RULES) * 3):
        if not {"forgive", "freeze_every"} <= {*options, *more}:
            options |= more
    served, direct = (db.CheckIns(db.MemoryStore(), KEYS, **options) for _ in range(2))
    routes = db.Routes(served, "Asia/Tokyo", day_starts_at=4)

    def body(method, today):
        reply = json.loads(routes.respond(method, 7, "", JSON, "{}", now=f"{today}T03:00Z")[2])
        del reply["paid"], reply["user"]
        for name in ("claim", "coming", "makeUps", "months"):
            del reply.get("status", reply)[name]
        return reply

    for day in sorted(draw.sample(range(1, 15), 10)):
        today = f"2026-05-{day:02}"
        for method, call in [("GET", direct.status), ("POST", direct.check_in)]:
            expected = call(7, today).to_json("Asia/Tokyo", day_starts_at=4)
            assert body(method, today) == json.loads(expected)


@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("America/New_York", "2026-03-08T07:00Z"),
        ("America/New_York", "2026-11-01T06:00Z"),
        ("America/Havana", "2026-03-08T05:00Z"),
        ("America/Havana", "2026-11-01T05:00Z"),
        ("America/Santiago", "2026-04-05T03:00Z"),
        ("Australia/Lord_Howe", "2026-10-03T15:30Z"),
        ("Pacific/Apia", "2011-12-30T10:00Z"),
    ],
)
@pytest.mark.parametrize("hour", [0, 1, 2, 3, 23])
def test_the_end_of_a_day_is_where_a_walk_finds_it(zone, change, hour):
    for hours in [-25, -3, 0, 3]:
        now = end = dt.datetime.fromisoformat(change) + dt.timedelta(hours=hours)
        today = db.date_of(now, zone, day_starts_at=hour)
        while db.date_of(end, zone, day_starts_at=hour) <= today:
            end += dt.timedelta(minutes=30)
        assert end_of_day(today, zone, hour, now) == end_of_day(today, zone, hour) == end
