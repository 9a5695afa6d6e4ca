"""The board and `statuses` on every store, beside a naive model made from each user's status."""

import asyncio
import datetime as dt
import pickle
import random
from contextlib import ExitStack

import daybits as db
import pytest
import redis
import redis.asyncio
from databases import ASYNC, BLOCKING, Link, Waiting, empty_database
from servers import SERVER, VALKEY, redis_cluster, redis_server, setting

KEYS, MARKS = "sign:{{{uid}}}:{yyyyMM}", "makeup:{{{uid}}}:{yyyyMM}"
STORES = ["memory", "redis", "valkey", "cluster", *BLOCKING]
UIDS = ["ann", "Ann", "ann ", "an", "7", "007", "10", "😀", "\uffee", "o'b", "~", "s1"]


def may(day):
    return dt.date(2026, 4, 30) + dt.timedelta(day)


@pytest.fixture(scope="module")
def redis_clients(needs_redis):
    with ExitStack() as stack:
        port, _ = stack.enter_context(redis_cluster())
        yield {
            "redis": stack.enter_context(redis_server(program=SERVER)),
            "valkey": stack.enter_context(redis_server(program=VALKEY)),
            "cluster": stack.enter_context(redis.RedisCluster("127.0.0.1", port)),
        }


@pytest.fixture(params=STORES)
def store(request):
    if request.param == "memory":
        yield db.MemoryStore()
    elif request.param in BLOCKING:
        with Link(BLOCKING[request.param], empty_database(request, request.param)) as link:
            yield link.store(timeout=120)
    else:
        client = request.getfixturevalue("redis_clients")[request.param]
        client.flushall()
        yield client


def model(statuses, by):
    values = {
        uid: status.streak.length if by == "streak" else status.total
        for uid, status in statuses.items()
    }
    rows = [
        db.Ranked(1 + sum(other > value for other in values.values()), uid, value)
        for uid, value in values.items()
        if value
    ]
    return sorted(rows, key=lambda row: (row.rank, row.uid.encode()))


def compare_with_the_model(c, today):
    statuses = {uid: c.status(uid, today) for uid in UIDS}
    assert c.statuses(UIDS, today) == list(statuses.values())
    for by in ["streak", "total"]:
        rows = model(statuses, by)
        assert c.leaderboard(today, top=100, by=by) == rows
        assert c.leaderboard(today, top=3, by=by) == rows[:3]
        ranks = {row.uid: row.rank for row in rows}
        assert [c.rank(uid, today, by=by) for uid in UIDS] == [ranks.get(uid) for uid in UIDS]
    ending = [r.uid for r in model(statuses, "streak") if statuses[r.uid].alive_until == today]
    assert list(c.at_risk(today)) == ending
    return len(ending)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rest_days": ["saturday", "sunday"], "key_prefix": "shop:", "points": [1, 2]},
        {"freeze_every": 2, "max_freezes": 2, "reset": "month"},
    ],
    ids=["plain", "rest days", "freezes"],
)
def test_the_board_equals_the_model(store, options):
    c = db.CheckIns(store, KEYS, board=True, makeup_keys=MARKS, makeup_days=5, **options)
    rng, at_risk = random.Random(len(options)), 0
    for day in range(22, 38):
        today = may(day)
        for uid in UIDS:
            roll, near = rng.random(), [may(day + rng.randint(-4, 0))]
            if roll < 0.55:
                c.check_in(uid, today)
            elif roll < 0.65:
                c.check_in(uid, today, date=near[0])
            elif roll < 0.8:
                ahead = [may(day + rng.randint(-1, 3))]
                changes = [{"unsign": near}, {"sign": near}, {"excuse": ahead}, {"freezes": 1}]
                c.adjust(uid, today, day, **rng.choice(changes))
            elif roll < 0.82:
                c.erase(uid, today)
        if day % 3 == 1:
            # A look at the future must not spoil the present.
            assert c.leaderboard(may(400)) == []
            at_risk += compare_with_the_model(c, today) + compare_with_the_model(c, may(day + 1))
    assert at_risk > 0


def test_pages_go_past_a_thousand_ties(store):
    c = db.CheckIns(store, KEYS, board=True)
    uids = [f"{number:04}" for number in range(1003)]
    for uid in uids:
        c.check_in(uid, may(2))
    c.check_in(uids[-1], may(1))
    in_order = [uids[-1], *uids[:-1]]
    assert list(c.at_risk(may(3))) == in_order
    rows = c.leaderboard(may(3), top=10_000)
    assert [(row.rank, row.uid) for row in rows] == [*zip([1] + [2] * 1002, in_order, strict=True)]
    assert [each.total for each in c.statuses(uids[3:], may(3))] == [1] * 999 + [2]
    if isinstance(store, db.SqlStore):
        signed = [key for key, _ in store.items() if key.startswith("sign:")]
        assert signed == [f"sign:{{{uid}}}:202605" for uid in uids]


def test_users_from_before_the_option_join(store):
    before, c = db.CheckIns(store, KEYS), db.CheckIns(store, KEYS, board=True)
    for uid in "abcd":
        before.adjust(uid, may(2), "import", sign=[may(-300), may(1), may(2)])
    assert c.leaderboard(may(2)) == []
    assert c.check_in("a", may(3)).accepted
    assert not c.check_in("b", may(2)).accepted
    c.adjust("c", may(2), "join-board")
    rows = [(row.rank, row.uid, row.value) for row in c.leaderboard(may(3))]
    assert rows == [(1, "a", 3), (2, "b", 2), (2, "c", 2)]
    assert [row.value for row in c.leaderboard(may(3), by="total")] == [4, 3, 3]


def test_statuses_keep_their_order_and_long_streaks(store):
    c = db.CheckIns(store, KEYS, points=[1])
    for uid, length in enumerate([1, 40, 800]):
        c.adjust(uid, may(1), "import", sign=[may(1 - back) for back in range(length)])
    uids = [2, "nobody", 0, "2", 1]
    assert c.statuses(iter(uids), may(1)) == [c.status(uid, may(1)) for uid in uids]
    assert [each.streak.length for each in c.statuses(uids, may(1))] == [800, 0, 1, 800, 40]
    assert c.statuses([], may(1)) == []


def test_statuses_are_one_round_trip(client):
    c = db.CheckIns(client, KEYS, makeup_keys=MARKS, makeup_days=7, board=True)
    for uid in range(50):
        c.adjust(uid, may(1), "import", sign=[may(1 - back) for back in range(uid * 6)])
    client.config_resetstat()
    assert [each.streak.length for each in c.statuses(range(50), may(1))] == [*range(0, 300, 6)]
    assert client.info("commandstats")["cmdstat_eval"]["calls"] == 1


@pytest.mark.parametrize("kind", ["redis", *ASYNC])
def test_async_calls_give_the_same(request, kind):
    with ExitStack() as stack:
        if kind == "redis":
            path = setting(request.getfixturevalue("client"), "unixsocket")
            runner = stack.enter_context(asyncio.Runner())
            client = redis.asyncio.Redis(unix_socket_path=path)
            stack.callback(lambda: runner.run(client.aclose()))
            c = Waiting(db.AsyncCheckIns(client, KEYS, board=True), runner)
        else:
            link = stack.enter_context(Link(ASYNC[kind], empty_database(request, kind)))
            c = link.open(KEYS, board=True)
        for index, uid in enumerate(UIDS):
            c.adjust(uid, may(4), "import", sign=[may(day) for day in range(1, index % 5 + 1)])
        assert compare_with_the_model(c, may(4)) == 2
        with pytest.raises(db.Error, match="2026-02-30"):
            c.inner.at_risk("2026-02-30")


def test_bad_arguments_fail_at_the_call():
    c, without = (db.CheckIns(db.MemoryStore(), KEYS, board=board) for board in (True, False))
    for call, error, says in [
        (lambda: without.at_risk(may(1)), db.Error, "option board"),
        (lambda: without.leaderboard(may(1)), db.Error, "option board"),
        (lambda: without.rank(7, may(1)), db.Error, "option board"),
        (lambda: c.at_risk("soon"), db.Error, "soon"),
        (lambda: c.leaderboard(may(1), top=0), db.Error, "top"),
        (lambda: c.leaderboard(may(1), by="points"), db.Error, "streak.*total"),
        (lambda: c.statuses("ann", may(1)), TypeError, "got str"),
        (lambda: c.statuses(b"ann", may(1)), TypeError, "got bytes"),
        (lambda: c.statuses(range(1001), may(1)), db.Error, "1000|1,000"),
    ]:
        with pytest.raises(error, match=says):
            call()


def test_a_row_reads_as_a_record_or_as_a_tables_row():
    c = db.CheckIns(db.MemoryStore(), KEYS, board=True)
    c.check_in(7, may(1))
    [row] = pickle.loads(pickle.dumps(c.leaderboard(may(1))))
    assert (row.uid, row["uid"], dict(row)) == ("7", "7", {"rank": 1, "uid": "7", "value": 1})


@pytest.mark.parametrize("denied", [None, "zadd", "zrem", "zrangebylex"])
def test_the_boards_permissions(client, denied):
    allowed = {"eval", "getrange", "setbit", "set", "zadd", "zrem", "zrangebylex", "zlexcount"}
    rights = [f"+{command}" for command in allowed - {denied}]
    keys = ["~sign:*", "~daybits:rewards:*"]
    client.execute_command("ACL", "SETUSER", "app", "on", "nopass", *rights, *keys)
    with redis.Redis(unix_socket_path=setting(client, "unixsocket"), username="app") as limited:
        c = db.CheckIns(limited, KEYS, board=True)
        if denied:
            with pytest.raises(redis.ResponseError, match="board"):
                c.check_in(7, may(1))
            assert client.keys() == []
        else:
            assert [c.check_in(7, may(day)).accepted for day in (1, 2)] == [True, True]
            assert (c.rank(7, may(3)), list(c.at_risk(may(3)))) == (1, ["7"])


@pytest.mark.parametrize(
    "keys", ["sign:{uid}:{yyyyMM}", db.KeyPattern("{uid}", epoch="2026-05-01")], ids=str
)
def test_loaders_and_inspect_pass_over_the_board(client, keys, recwarn):
    c = db.CheckIns(client, keys, board=True)
    for uid in range(200):
        c.check_in(uid, may(1))
    client.save()
    backup = f"{setting(client, 'dir')}/dump.rdb"
    [board] = client.scan_iter(_type="zset")
    for activity in [
        db.Activity.from_redis(client, keys, may(1), may(1)),
        db.Activity.from_rdb(backup, keys, may(1), may(1)),
    ]:
        assert activity.active()["users"].tolist() == [200]
    found = [db.inspect(source, progress=False) for source in (client, backup)]
    client.delete(board)
    client.save()
    assert found == [db.inspect(source, progress=False) for source in (client, backup)]
    assert list(recwarn) == []
