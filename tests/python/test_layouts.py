"""Layouts that other programs write. tests/cases/layouts.json has the rules."""

import datetime as dt
import json
import pickle

import daybits as db
import pytest
from daybits.dask import ShardedActivity
from layouts import java
from sample import MONTHLY, events_of
from servers import ROOT

FILE = ROOT / "tests/wild/keys.rdb"
EVENTS = {
    name: {(uid, dt.date.fromisoformat(date)) for uid, date in pairs}
    for name, pairs in json.loads((ROOT / "tests/wild/events.json").read_text()).items()
}
START, END = dt.date(2026, 11, 30), dt.date(2027, 1, 3)
DAYS = "trackist_{event}_{yyyy}-{M}-{d}"
HOURS = DAYS + "-{H}"
SPRING = db.KeyPattern(MONTHLY, serializer="java")
OF_BITMAPIST = {name: EVENTS[name] for name in ("sign_up", "song:played")}


@pytest.fixture
def server(client):
    client.mset(dict(db.read_rdb(FILE)))
    return client


@pytest.mark.parametrize("pattern", [DAYS, HOURS])
def test_bitmapists_days_and_hours(server, pattern):
    keys = db.KeyPattern(pattern, event="song:played")
    assert events_of(db.Activity.from_rdb(FILE, keys)) == EVENTS["song:played"]
    assert events_of(db.Activity.from_redis(server, keys, START, END)) == EVENTS["song:played"]
    for source in (FILE, server):
        found = db.Activity.by_event(source, pattern)
        assert {name: events_of(one) for name, one in found.items()} == OF_BITMAPIST

    for uid in range(60):
        dates = sorted(date for user, date in EVENTS["song:played"] if user == uid)
        assert db.SignIns.from_redis(server, keys, START, END, uid=uid).dates() == dates
        streak = db.SignIns.from_dates(dates).streak(END).length
        assert db.fetch_streak(server.get, keys, END, uid=uid).length == streak


@pytest.mark.parametrize(
    ("pattern", "period", "first_day"),
    [
        ("trackist_{event}_W{yyyy}-{w}", "week", lambda date: date - dt.timedelta(date.weekday())),
        ("trackist_{event}_{yyyy}-{M}", "month", lambda date: date.replace(day=1)),
    ],
)
def test_bitmapists_weeks_and_months(server, pattern, period, first_day):
    users = {}
    for uid, date in sorted(EVENTS["sign_up"], key=lambda event: event[1]):
        users.setdefault(first_day(date), set()).add(uid)
    loaded = db.Activity.by_event(FILE, pattern)["sign_up"]
    keys = db.KeyPattern(pattern, event="sign_up")
    url = f"unix://{server.get_connection_kwargs()['path']}"
    sharded = ShardedActivity.from_redis(url, keys, loaded.start, loaded.end, shard_users=16)
    copies = [db.Activity.load(loaded.save()), pickle.loads(pickle.dumps(loaded)), loaded | loaded]
    for activity in [loaded, sharded, *copies]:
        rows = activity.active(period=period).rows()
        assert rows == [{"date": date, "users": len(uids)} for date, uids in users.items()]
        with pytest.raises(db.Error, match=f'ask by the period "{period}"'):
            activity.active()
    with pytest.raises(db.Error, match="which days"):
        db.SignIns.from_redis(server, keys, START, END, uid=7)


def test_inspect_finds_them_all():
    periods = ["{yyyy-M-d-H}", "{yyyy-M-d}", "W{yyyy-w}", "{yyyy-M}"]
    expected = {db.KeyPattern(f"trackist_{name}_{one}") for name in OF_BITMAPIST for one in periods}
    assert {family.keys for family in db.inspect(FILE)} == {*expected, SPRING}


def test_events_of_per_user_keys_share_one_map():
    values = {"log_in_ada_202605": b"\xc0", "buy_bob_202605": b"\x80", "buy_ada_202605": b"\x40"}
    ids = db.IdMap()
    found = db.Activity.by_event(
        values, "{event}_{uid}_{yyyyMM}", "2026-05-01", "2026-05-02", ids=ids
    )
    assert found["log_in"].funnel([found["buy"]], 1)["users"].tolist() == [1, 1]
    assert found["buy"].ids is found["log_in"].ids is ids and len(ids) == 2


def test_javas_names_are_read_and_written(server):
    activity = db.Activity.from_redis(server, SPRING, START, END, ids=db.IdMap())
    assert events_of(activity) == EVENTS["java"]
    theirs = {key: value for key, value in db.read_rdb(FILE) if key[0] == 0xAC}
    assert activity.to_keys(SPRING) == theirs
    assert {SPRING.parse(key).uid for key in theirs} == {"7", "用户", "😀"}
    assert SPRING.locate(END, "😀").key in theirs and SPRING.parse("sign:7:202612") is None
    days = db.SignIns.from_redis(server, SPRING, START, END, uid="😀")
    assert days.dates() == sorted(date for uid, date in EVENTS["java"] if uid == "😀")
    assert db.fetch_streak(server.get, SPRING, END, uid="😀") == days.streak(END)
    assert pickle.loads(pickle.dumps(SPRING)) == SPRING != db.KeyPattern(MONTHLY)


@pytest.mark.parametrize(
    ("pattern", "options", "rules"),
    [
        (MONTHLY, {"serializer": "java"}, {}),
        ("sign:{uid}:{yyyy}-W{ww}", {}, {}),
        ("sign:{uid}:{yyMM}", {}, {}),
        ("{event}:{uid}:{yyyyMM}", {"event": "sign"}, {}),
        ("sign:{uid}:{MM}", {"year": 2026}, {"starts": "2026-01-01", "ends": "2026-12-31"}),
    ],
)
def test_check_ins_write_each_per_user_layout(client, pattern, options, rules):
    keys, dau = db.KeyPattern(pattern, **options), db.KeyPattern("dau:{yyMMdd}", serializer="java")
    check_ins = db.CheckIns(client, keys, dau_keys=dau, reward_every=20, retention_days=9, **rules)
    dates = [dt.date(2026, 1, 1) + dt.timedelta(day) for day in range(45)]
    outcomes = [check_ins.check_in(7, date) for date in dates]
    assert [outcome.streak.length for outcome in outcomes] == list(range(1, 46))
    assert [reward.at for reward in outcomes[-1].unpaid] == [20, 40]
    loaded = db.Activity.from_redis(client, keys, dates[0], dates[-1])
    assert events_of(loaded) == {(7, date) for date in dates}
    assert client.getbit(java("dau:260214"), 7) == 1
    assert client.exists(java("sign:7:202602")) == ("serializer" in options)


def test_check_ins_refuse_names_that_they_cannot_keep_apart():
    for keys, options in [
        (db.KeyPattern("sign:{uid}:{MM}", year=2026), {}),
        ("{event}:{uid}:{yyyyMM}", {}),
        (MONTHLY, {"dau_keys": "dau:{yyyyMMddHH}"}),
    ]:
        with pytest.raises(db.Error, match=r"each year|every event|no hour"):
            db.CheckIns(db.MemoryStore(), keys, **options)
