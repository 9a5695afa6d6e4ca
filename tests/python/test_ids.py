"""Ids, Bloom filters and memory estimates, at size and against a real Redis."""

import pickle
import subprocess
import sys

import daybits as db
import numpy as np
import pandas as pd
import polars as pl
import pytest


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, iter])
@pytest.mark.parametrize("uids", [[5, 2**62, 5], ["b", "a", "b"]])
def test_ids_come_in_any_column(column, uids):
    ids = db.IdMap()
    assert ids.intern_all(column(uids)).tolist() == [0, 1, 0]
    assert pickle.loads(pickle.dumps(ids)).uids([0, 1, 0]).tolist() == uids


def test_floats_and_lone_strings_are_refused_and_change_nothing():
    ids, seen = db.IdMap(), db.BloomFilter(10, 0.1)
    for bad in (np.array([1.0]), [1, None], "abc"):
        for add in (ids.intern_all, seen.update):
            with pytest.raises(TypeError):
                add(bad)
    assert (len(ids), seen.estimated_items()) == (0, 0)


def test_a_mapping_is_adopted_from_redis_or_a_table(client):
    client.hset("ids", mapping={"9f1c": 1, "07aa": 2})
    assert db.IdMap.from_pairs(client.hgetall("ids")) == db.IdMap.from_pairs(
        pd.Series([2, 1], ["07aa", "9f1c"])
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ten_million_ids_take_at_most_24_bytes_each():
    script = """if True:
        import numpy as np, daybits as db
        size = lambda: int(open("/proc/self/statm").read().split()[0]) * 4096
        uids, ids = np.arange(10**7) * 922_337_203_685, db.IdMap()
        before = size()
        ids.intern_all(uids)
        print((size() - before) / len(ids))"""
    assert 8 < float(subprocess.check_output([sys.executable, "-c", script])) <= 24


@pytest.mark.parametrize("scheme", ["guava64", "guava32"])
def test_ten_million_items_at_one_percent(scheme):
    seen, items = db.BloomFilter(10**7, 0.01, scheme=scheme), np.arange(10**7)
    seen.update(items)
    assert seen.contains_each(items).all()
    assert 0.009 < seen.contains_each(items[: 10**6] + 10**7).mean() < 0.011
    assert seen.estimated_items() == pytest.approx(10**7, 0.01)


def test_a_filter_goes_through_redis(client):
    seen = db.BloomFilter(capacity=1000, error_rate=0.01)
    for offset in seen.offsets("live"):
        client.setbit("seen", offset, 1)
    assert client.strlen("seen") < len(bytes(seen))
    seen = db.BloomFilter.from_bytes(client.get("seen"), bits=9600, hashes=7)
    assert "live" in seen and "local" not in seen
    seen.add("local")
    client.set("seen", bytes(seen))
    assert all(client.getbit("seen", offset) for offset in seen.offsets("local"))
    assert pickle.loads(pickle.dumps(seen)) == seen | seen


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("keys", "users", "days", "ttl"),
    [
        (db.KeyPattern("sign:{uid}:{yyyyMM}"), 8000, 90, False),
        (db.KeyPattern("user:sign:{uid}:{yyyy-MM}"), 15000, 31, True),
        (db.KeyPattern("user:signins:{yyyy}:{uid}"), 4000, 365, True),
        (db.KeyPattern("sign_{uid}", epoch="2026-01-01"), 2000, 800, False),
        (db.KeyPattern("dau:{yyyy-MM-dd}"), 10**6, 40, False),
        (db.KeyPattern("dau:{yyyy-MM-dd}"), 10**7, 30, True),
        (db.KeyPattern("dau:{yyyy-MM-dd}:{segment}", segment_size=10**5), 10**6, 10, False),
    ],
)
def test_estimates_are_within_a_quarter_of_a_real_server(client, keys, users, days, ttl, whole):
    dates = np.datetime64("2026-01-01") + np.arange(days)
    if keys.layout == "day":
        random = np.random.default_rng(0)
        slots = (keys.locate(day, uid) for day in dates for uid in random.integers(users, size=500))
    else:
        template = [keys.locate(day, "@") for day in dates[::8]]
        slots = (
            db.Slot(at.key.replace("@", f"{uid}"), at.offset)
            for uid in range(users)
            for at in template
        )
    offsets = {}
    for slot in slots:
        offsets.setdefault(slot.key, []).append(slot.offset)

    setbits = "for _, at in ipairs(ARGV) do redis.call('SETBIT', KEYS[1], at, 1) end"
    batch = client.pipeline(transaction=False)
    for key, bits in offsets.items():
        if whole:
            batch.set(key, bytes(db.Bitmap.from_offsets(bits)))
        else:
            batch.eval(setbits, 1, key, *bits)
        if ttl:
            batch.expire(key, 1000)
    batch.execute()
    full = client.info("memory")["used_memory"]
    client.flushall()
    used = full - client.info("memory")["used_memory"]
    assert keys.estimate_memory(users, days, ttl=ttl, whole=whole).bytes == pytest.approx(
        used, 0.25
    )


def test_an_id_past_64_bits_is_its_digits_until_it_must_be_stored_as_an_integer():
    wide, digits = 2**70, "1180591620717411303424"
    assert db.KeyPattern("s:{uid}:{yyyy}").locate("2026-05-01", wide).key == f"s:{digits}:2026"
    ids = db.IdMap()
    assert ids.intern_all(["a", wide]).tolist() == [0, 1]
    assert (ids.offset(wide), ids.uid(1)) == (1, digits)
    seen = db.BloomFilter(10, 0.01)
    assert seen.offsets(wide) == seen.offsets(digits)
    for store in (db.IdMap().intern, lambda uid: db.IdMap().intern_all([1, uid])):
        with pytest.raises(db.Error, match="wider than 64 bits") as raised:
            store(wide)
        assert raised.value.kind == "range"
