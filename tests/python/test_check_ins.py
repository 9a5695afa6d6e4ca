"""CheckIns through real clients and servers, with races, lost replies and crashes."""

import asyncio
import datetime as dt
import itertools
import json
import multiprocessing
import os
import random
import signal
import uuid
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing

import daybits as db
import pytest
import redis
import redis.asyncio
import valkey
from proxy import Proxy
from redis.backoff import NoBackoff
from redis.retry import Retry
from servers import SERVER, VALKEY, redis_cluster, redis_server, setting

KEYS, MARKS, DAU = "sign:{{{uid}}}:{yyyyMM}", "makeup:{{{uid}}}:{yyyyMM}", "dau:{yyyy-MM-dd}"
RULES = {"reward_every": 7, "makeup_days": 20, "makeups_per_month": 3}
OPTIONS = {"makeup_keys": MARKS, "dau_keys": DAU, "retention_days": 400, **RULES}
TODAY = dt.date(2026, 5, 21)


def may(day):
    return TODAY.replace(day=day)


def seed(client, uid, days):
    client.mset(db.SignIns.from_dates(map(may, days)).to_keys(KEYS, uid))


def test_a_server_that_is_behind_counts_the_later_days(client):
    seed(client, 7, [15, 16, 17, 18, 20, 21])
    outcome = db.CheckIns(client, KEYS, **OPTIONS).check_in(7, may(20), date=may(19))
    assert (outcome.streak.length, [reward.at for reward in outcome.earned]) == (7, [7])
    assert client.keys("dau:*") == []


def test_the_keys_stay_plain_and_loaders_pass_over_the_record(client, recwarn):
    check_ins = db.CheckIns(client, "{uid}:{yyyyMM}", dau_keys=DAU, milestones=[1])
    assert check_ins.check_in(7, TODAY).unpaid[0].id == "milestone:1:2026-05-21"
    assert (client.getbit("7:202605", 20), client.getbit(f"dau:{TODAY}", 7)) == (1, 1)
    assert client.exists("daybits:rewards:7:yyyyMM")
    history = db.KeyPattern("{uid}", epoch="2026-05-01")
    client.flushall()
    db.CheckIns(client, history, milestones=[1]).check_in(7, TODAY)
    loaded = db.Activity.from_redis(client, history, TODAY, TODAY)
    assert (loaded.active()["users"].tolist(), list(recwarn)) == ([1], [])


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"reward_every": 0}, "1 or more"),
        ({"makeup_days": 3}, "make-up keys"),
        ({"freeze_every": 3}, "freezes"),
        ({"starts": "2026-05-02", "ends": "2026-05-01"}, "2026-05-02"),
        ({"dau_keys": KEYS}, "per-day"),
        ({"makeup_keys": "m:{uid}:{yyyyMM}", "cluster": True}, r"m:\{\{\{uid\}\}\}:"),
    ],
)
def test_bad_rules_fail_at_once(options, says):
    with pytest.raises(db.Error, match=says):
        db.CheckIns(db.MemoryStore(), KEYS, **options)


def test_a_client_of_the_other_kind_is_named():
    with pytest.raises(TypeError, match="AsyncCheckIns"):
        db.CheckIns(redis.asyncio.Redis(unix_socket_path="unused"), KEYS)


@pytest.mark.parametrize("uid", ["", "org:7"])
def test_an_id_that_loaders_would_lose_is_refused(uid):
    with pytest.raises(db.Error, match="colon"):
        db.CheckIns(db.MemoryStore(), KEYS).check_in(uid, TODAY)


def one_at_a_time(signed, requests):
    """The days accepted, and the rewards for every 7, under a quota of 3."""

    def owed(days):
        runs = "".join("x" if day in days else " " for day in range(32)).split()
        return sum(len(run) // 7 for run in runs)

    accepted = set()
    for day in requests:
        if day not in signed and (day == TODAY.day or len(accepted - {TODAY.day}) < 3):
            accepted.add(day)
    return sorted(accepted), owed(accepted | set(signed)) - owed(signed)


def races():
    """For each user, the days that are signed and the day that each of six processes asks for."""
    rng = random.Random(0)
    named = [
        ([10, 11, 12, 15, 16], [13, 14] * 3),
        ([15, 16, 17, 18, 19], [20, 21] * 3),
        ([1], [2, 3, 4, 5, 6, 7]),
    ]
    others = [(rng.sample(range(1, 22), 16), rng.choices(range(13, 22), k=6)) for _ in range(40)]
    return named * 20 + others


def connect(kind, address):
    module = {"async": redis.asyncio, "valkey": valkey}.get(kind, redis)
    if isinstance(address, int):
        return module.RedisCluster("127.0.0.1", address, decode_responses=kind == "text")
    return module.Redis(unix_socket_path=address, decode_responses=kind == "text")


def race(process, address, barrier):
    kind = ["plain", "async", "text", "valkey"][process % 4]
    make = db.AsyncCheckIns if kind == "async" else db.CheckIns
    results = []
    with asyncio.Runner() as runner:
        client = connect(kind, address)
        check_ins = make(client, KEYS, **OPTIONS)
        for uid, (_, requests) in enumerate(races()):
            barrier.wait(60)
            outcome = check_ins.check_in(uid, TODAY, date=may(requests[process]))
            outcome = runner.run(outcome) if kind == "async" else outcome
            results.append((outcome.accepted, [reward.id for reward in outcome.earned]))
        runner.run(client.aclose()) if kind == "async" else client.close()
    return results


@pytest.mark.parametrize("is_cluster", [False, True], ids=["plain", "cluster"])
@pytest.mark.parametrize("program", [SERVER, VALKEY], ids=["redis", "valkey"])
def test_racing_processes_equal_some_order(needs_redis, program, is_cluster):
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        if is_cluster:
            address, _ = stack.enter_context(redis_cluster(program))
        else:
            address = setting(stack.enter_context(redis_server(program=program)), "unixsocket")
        client = stack.enter_context(connect("plain", address))
        for uid, (signed, _) in enumerate(races()):
            seed(client, uid, signed)
        barrier = stack.enter_context(context.Manager()).Barrier(6)
        pool = stack.enter_context(ProcessPoolExecutor(6, context))
        results = list(pool.map(race, range(6), [address] * 6, [barrier] * 6))

        check_ins = db.CheckIns(client, KEYS, **OPTIONS)
        for uid, (signed, requests) in enumerate(races()):
            outcomes = [each[uid] for each in results]
            accepted = sorted(day for day, (ok, _) in zip(requests, outcomes, strict=True) if ok)
            earned = sorted(reward for _, rewards in outcomes for reward in rewards)
            orders = itertools.permutations(requests)
            assert any((accepted, len(earned)) == one_at_a_time(signed, each) for each in orders)
            status = check_ins.status(uid, TODAY)
            assert sorted(reward.id for reward in status.unpaid) == earned
            assert [date.day for date in status.sign_ins.dates()] == sorted(signed + accepted)
            assert client.getbit(f"dau:{TODAY}", uid) == (TODAY.day in requests)


@pytest.mark.parametrize("program", [SERVER, VALKEY], ids=["redis", "valkey"])
@pytest.mark.parametrize("cluster", [False, True], ids=["one slot", "DAU apart"])
@pytest.mark.parametrize("resends", [0, 1])
def test_a_fault_at_each_step_loses_and_doubles_nothing(needs_redis, program, cluster, resends):
    """The app tries again after an error, and the client may first resend by itself."""
    with redis_server(program=program) as client, ExitStack() as stack:
        proxy = stack.enter_context(closing(Proxy(setting(client, "unixsocket"))))
        # redis-py 5 resends only after the errors that it is told of.
        retries = {"retry": Retry(NoBackoff(), resends), "retry_on_error": [redis.ConnectionError]}
        flaky = redis.Redis("127.0.0.1", proxy.port, **retries)
        check_ins = db.CheckIns(stack.enter_context(flaky), KEYS, cluster=cluster, **OPTIONS)
        # Four make-ups, a check-in, and paying: each reads, and all but the fourth write.
        steps = 11 + cluster
        for uid, (step, is_run) in enumerate(itertools.product(range(steps), [False, True])):
            seed(client, uid, [15, 19, 20])
            proxy.fail(step + 1, is_run=is_run)
            paid = []
            for day in [16, 17, 18, 14, 21]:
                for _attempt in range(2):
                    try:
                        for reward in check_ins.check_in(uid, TODAY, date=may(day)).unpaid:
                            paid.append(reward.id)
                            check_ins.mark_paid(uid, reward.id)
                        break
                    except redis.ConnectionError:
                        assert not resends
            status = check_ins.status(uid, TODAY)
            assert (set(paid), status.unpaid) == ({"every:7:2026-05-21"}, [])
            assert (status.streak.length, status.makeups_left, proxy.faults) == (7, 0, {})
            assert client.getbit(f"dau:{TODAY}", uid) == 1


@pytest.mark.parametrize("program", [SERVER, VALKEY], ids=["redis", "valkey"])
def test_a_crash_after_the_write_keeps_the_reward(needs_redis, program, tmp_path):
    options = ["--appendonly", "yes", "--appendfsync", "always", "--dir", str(tmp_path)]
    with redis_server(*options, program=program) as client, ExitStack() as stack:
        seed(client, 7, range(15, 21))
        pid = client.info()["process_id"]
        proxy = stack.enter_context(closing(Proxy(setting(client, "unixsocket"))))
        proxy.fail(2, is_run=True, then=lambda: os.kill(pid, signal.SIGKILL))
        with pytest.raises(redis.ConnectionError):
            flaky = redis.Redis("127.0.0.1", proxy.port, retry=Retry(NoBackoff(), 0))
            db.CheckIns(flaky, KEYS, **OPTIONS).check_in(7, TODAY)
    with redis_server(*options, program=program) as client:
        outcome = db.CheckIns(client, KEYS, **OPTIONS).check_in(7, TODAY)
        assert (outcome.reason, outcome.earned) == ("already_signed", [])
        assert [reward.id for reward in outcome.unpaid] == ["every:7:2026-05-21"]


def test_waiting_users_each_fail_when_redis_is_frozen(client):
    async def three_users():
        frozen = redis.asyncio.Redis(unix_socket_path=path)
        check_ins = db.AsyncCheckIns(frozen, KEYS, timeout=0.2)
        calls = [check_ins.check_in(uid, TODAY) for uid in range(3)]
        return await asyncio.gather(*calls, return_exceptions=True)

    path = setting(client, "unixsocket")
    os.kill(client.info()["process_id"], signal.SIGSTOP)
    assert [type(result) for result in asyncio.run(three_users())] == [TimeoutError] * 3


def test_the_json_of_a_status():
    check_ins = db.CheckIns(db.MemoryStore(), KEYS, reward_every=7, rest_days=["Sunday"])
    outcome = json.loads(check_ins.check_in(7, "2026-03-08").to_json("America/New_York"))
    status = outcome["status"]
    assert (outcome["accepted"], outcome["streak"]["signedToday"]) == (True, True)
    assert (status["today"], status["endsAt"]) == ("2026-03-08", "2026-03-09T04:00:00.000Z")
    assert status["rules"] == {"grace": True, "restDays": ["sunday"], "rewardEvery": 7}
    assert db.SignIns.from_json(status["signIns"]).dates() == [dt.date(2026, 3, 8)]


def test_a_uuid_is_its_text():
    uid = uuid.UUID(int=0xABC)
    text = "00000000-0000-0000-0000-000000000abc"
    store = db.MemoryStore()
    check_ins = db.CheckIns(store, "sign:{uid}:{yyyyMM}", milestones=[1])
    [reward] = check_ins.check_in(uid, may(1)).unpaid
    assert store.get(f"sign:{text}:202605") == b"\x80"
    assert check_ins.status(uid, may(1)).unpaid == check_ins.status(text, may(1)).unpaid == [reward]
    assert check_ins.mark_paid(uid, reward.id)

    keys = db.KeyPattern("sign:{uid}:{yyyyMM}")
    assert keys.locate(may(1), uid).key == f"sign:{text}:202605"
    assert keys.keys(may(1), may(2), uid) == [f"sign:{text}:202605"]
    values = db.SignIns.from_dates([may(1)]).to_keys(keys, uid)
    assert db.SignIns.from_keys(values, keys, uid=uid).dates() == [may(1)]
    assert db.fetch_streak(store.get, keys, may(1), uid=uid).length == 1
