"""Shards on two worker processes, against the answers of one process."""

import functools
import os

import dask
import daybits as db
import pyroaring
import pytest
import redis
from daybits.dask import ShardedActivity
from distributed import Client, get_worker
from sample import DAILY, DATES, END, START, daily_keys

KEYS = db.KeyPattern(DAILY, shift=-1)
WHOLE = db.Activity.from_keys(daily_keys(), KEYS)
PAYING = WHOLE.select(range(1, 3000, 3))


@pytest.fixture(scope="module")
def workers():
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        yield client


def answers(activity):
    return [
        activity.count_any(DATES[2], DATES[4]),
        activity.count_every(START, DATES[3], where=PAYING),
        activity.active(7),
        activity.stickiness(period="week"),
        activity.retention(cohort="first_seen", known_before=PAYING, mode="on_or_after"),
        activity.retention(cohort=activity.between(START, DATES[2]), then=activity),
        activity.lifecycle("week", week_start="sun"),
        activity.days_active(DATES[1], END),
        activity.streak_histogram(END, grace=True),
        activity.leaderboard(END, 300, by="longest", where=PAYING),
        activity.funnel(iter([activity, activity]), 3, by={"paying": PAYING, "nobody": b""}),
        activity.retention(period="week", brackets=[1, (2, 9)], partial=True, by={"a": PAYING}),
        activity.rewards(reward_every=2, rest_days=iter(["sun"]), start=DATES[3]),
        activity.streak_histogram(END, forgive=1, by={"paying": PAYING}),
        *later_questions(activity),
    ]


def later_questions(activity):
    arms = {"paying": PAYING, "free": WHOLE.select(range(2, 3000, 3)), "nobody": b""}
    repeats = {"steps": [activity], "within": 3, "same_day": False, "by": arms}
    funnel = activity.funnel(**repeats, names=iter(["came", "again"]), period="week", partial=True)
    brackets = activity.retention(cohort="first_seen", brackets=[1, (2, 9)], by=arms).average()
    streaks = activity.reached(3, rest_days=iter(["sun"]), where=PAYING)
    early = activity.after(streaks.between(START, DATES[5]), days=(1, 2))
    return [
        funnel,
        funnel.compare("free"),
        activity.funnel_days(**repeats),
        activity.retention(max_age=2, mode="on_or_after"),
        brackets,
        brackets.compare("free"),
        streaks.count_any(DATES[3], DATES[6]),
        activity.retention(cohort=streaks, max_age=4),
        early.active(by=arms),
        activity.funnel([streaks, early], 4),
    ]


@pytest.mark.filterwarnings("ignore:step 2 is the same activity")
def test_files(workers, tmp_path):
    for key, value in daily_keys().items():
        (tmp_path / key).write_bytes(value)
    assert answers(
        ShardedActivity.from_files(tmp_path, KEYS, START, END, shard_users=808)
    ) == answers(WHOLE)
    with pytest.raises(db.Error, match="2026-04-19"):
        ShardedActivity.from_files(tmp_path, KEYS, "2026-04-19", END)


def test_doubts_reach_the_caller(workers, tmp_path):
    for key, value in daily_keys().items():
        (tmp_path / key).write_bytes(value)
    sharded = ShardedActivity.from_files(tmp_path, KEYS, START, END, shard_users=808)
    with pytest.warns(db.DataWarning, match="same_day"):
        sharded.funnel_days([sharded], 3)
    cut_short = sharded.after(sharded, days=(0, 400))
    with pytest.warns(db.DataWarning, match="in one of the shards"):
        assert sharded.retention(then=cut_short)["size"].any()


def test_shards_stay_apart_where_dask_takes_every_call_for_pure(workers, tmp_path):
    for scheduler in ["sync", workers]:
        for value, users in [(b"\xe0\xc0\xc0\xc0", 9), (b"\x80\x80\x80\xff", 11)]:
            (tmp_path / f"dau:{END}").write_bytes(value)
            sharded = ShardedActivity.from_files(tmp_path, DAILY, END, END, shard_users=8)
            with dask.config.set(delayed_pure=True, scheduler=scheduler):
                assert sharded.count_any(END, END) == users


def test_each_worker_reads_only_its_range_of_redis(workers, client):
    client.mset(daily_keys())
    url = f"unix://{client.get_connection_kwargs()['path']}"
    sharded = ShardedActivity.from_redis(url, KEYS, START, END, shard_users=1000)
    assert sharded.retention() == WHOLE.retention()
    calls = client.info("commandstats")
    assert calls["cmdstat_getrange"]["calls"] == 3 * len(DATES)
    assert not {"cmdstat_get", "cmdstat_mget"} & set(calls)
    client.delete(f"dau:{DATES[5]}")
    with pytest.raises(db.Error, match=str(DATES[5])):
        sharded.active()


def connect_or_die(path, driver):
    """The fifth task to start takes its worker down, with the results that it holds."""
    client = redis.Redis(unix_socket_path=path)
    if os.getpid() != driver and get_worker() and client.incr("tasks") == 5:
        os._exit(1)
    return client


def test_a_worker_that_is_lost_midway(workers, client):
    client.mset(daily_keys())
    connect = functools.partial(connect_or_die, client.get_connection_kwargs()["path"], os.getpid())
    sharded = ShardedActivity.from_redis(connect, KEYS, START, END, shard_users=304)
    assert sharded.retention() == WHOLE.retention()
    assert int(client.get("tasks")) > 10


def test_users_from_elsewhere_are_matched_by_id(tmp_path):
    for key, value in daily_keys().items():
        (tmp_path / key).write_bytes(value)
    sharded = ShardedActivity.from_files(tmp_path, KEYS, START, END, shard_users=808)
    expected = WHOLE.active(where=PAYING)
    assert (
        sharded.active(where=db.Activity.from_days({END: b""}).select(range(1, 3000, 3)))
        == expected
    )
    mapped = db.Activity.from_days({END: b""}, ids=db.IdMap()).select(range(1, 3000, 3))
    with pytest.warns(db.DataWarning, match="IdMap"):
        assert sharded.active(where=mapped) == expected
    with pytest.raises(db.Error, match="one shift"):
        sharded.retention(then=ShardedActivity.from_files(tmp_path, DAILY, START, END))

    (tmp_path / f"dau:{END}").write_bytes(pyroaring.BitMap(range(0, 3000, 3)).serialize())
    with pytest.raises(db.Error, match="Roaring"):
        ShardedActivity.from_files(tmp_path, KEYS, START, END, shard_users=808).active()
