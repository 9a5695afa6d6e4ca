"""One user's days, on bytes just read from a real Redis."""

import datetime as dt

import daybits as db
import pytest

LAYOUTS = [
    (db.KeyPattern("sign:{uid}:{yyyyMM}"), 3),
    (db.KeyPattern("user:signins:{yyyy}:{uid}", shift=1), 2),
    (db.KeyPattern("sign_{uid}", epoch="2025-01-01"), 1),
    (db.KeyPattern("dau:{yyyy-MM-dd}"), 41),
]


def test_the_main_job(client):
    for key, offsets in [("sign:1001:202604", [27, 28, 29]), ("sign:1001:202605", [0, 1])]:
        for offset in offsets:
            client.setbit(key, offset, 1)
    names = client.keys("sign:*")
    days = db.SignIns.from_keys(zip(names, client.mget(names), strict=True), "sign:{uid}:{yyyyMM}")
    assert days.dates() == [dt.date(2026, 4, 28) + dt.timedelta(n) for n in range(5)]
    assert days.streak("2026-05-02").length == 5
    reply = client.bitfield("sign:1001:202605").get("u2", 0).execute()
    assert (
        db.SignIns.from_bitfield("2026-05", reply, width=2).count("2026-05-01", "2026-05-02") == 2
    )


@pytest.mark.parametrize(("keys", "reads"), LAYOUTS)
def test_fetching_stops_where_the_streak_does(client, keys, reads):
    today, fetched = dt.date(2026, 1, 5), []
    for back in [*range(40), 200]:
        slot = keys.locate(today - dt.timedelta(back), uid=7)
        client.setbit(slot.key, slot.offset, 1)

    def fetch(key):
        fetched.append(key)
        return client.get(key)

    streak = db.fetch_streak(fetch, keys, today, uid=7)
    assert (streak.length, streak.truncated, len(fetched)) == (40, False, reads)
    capped = db.fetch_streak(client.get, keys, today, uid=7, lookback_days=2)
    assert capped.truncated == (keys.layout != "user_epoch")


@pytest.mark.parametrize("size", [1, 63, 64, 16383, 16384, 100_000])
def test_dumps_go_both_ways(client, size):
    value = (bytes(range(256)) * 400)[:size]
    client.restore("k", 0, db.Bitmap(value).to_dump())
    assert client.get("k") == value == bytes(db.Bitmap.from_dump(client.dump("k")))
