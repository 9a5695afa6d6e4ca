import datetime as dt
import gzip
import io
import os
import pickle
import random

import daybits as db
import pytest
import redis
from layouts import database, java, letters
from pyroaring import BitMap
from sample import DAILY, END, EVENTS, MONTHLY, START, daily_keys, events_of, monthly_keys, rdb_of
from servers import manuals_acl, redis_cluster

MONTH, YEAR, EVERYONE = b"\xc0\x01\x00\x10", b"\x80" + bytes(20) + b"\x08", bytes(300) + b"\x01"


def inspect(values):
    return db.inspect(io.BytesIO(rdb_of(values)))


@pytest.mark.parametrize("seed", range(int(os.environ.get("LAYOUTS", 60))))
def test_loading_with_what_it_found_gives_the_truth(seed):
    values, layouts = database(seed)
    found = [family for family in inspect(values) if family.keys]
    assert len(found) == len(layouts), ([one.description for one in layouts], inspect(values)[:6])
    for layout in layouts:
        [family] = [one for one in found if one.example in layout.values]
        assert (family.count, family.keys.shift) == (len(layout.values), layout.shift), family
        assert family.end == max(date for _, date in layout.events)
        file = io.BytesIO(rdb_of(values))
        activity = db.Activity.from_rdb(file, family.keys, family.start, family.end)
        assert {(str(uid), date) for uid, date in events_of(activity)} == layout.events


def each(form, value, *ranges):
    [first, second] = [*ranges, [None]][:2]
    return {form.format(one, other): value for one in first for other in second}


@pytest.mark.parametrize(
    ("values", "pattern"),
    [
        (each("s:{}:2026", YEAR, range(202601, 202620)), "s:{uid}:{yyyy}"),
        (each("s:{}:{}", MONTH, range(2001, 2013), [202604, 202605]), "s:{uid}:{yyyyMM}"),
        (each("s:{}:{}", MONTH, range(202601, 202620), [202604, 202605]), "s:{uid}:{yyyyMM}"),
        (each("s:202605:{}", MONTH, range(1, 6)), "s:{yyyyMM}:{uid}"),
        (each("s:2026-05:{}", MONTH, range(1, 6)), "s:{yyyy-MM}:{uid}"),
        (each("s:2026:05:{}", MONTH, range(1, 6)), "s:{yyyy}:{MM}:{uid}"),
        (each("s:{}:2026", YEAR, range(1, 6)), "s:{uid}:{yyyy}"),
        (each("s:2026:{}", YEAR, range(1, 41)), "s:{yyyy}:{uid}"),
        (each("s:2026:{}:05", MONTH, range(100, 140)), "s:{yyyy}:{uid}:{MM}"),
        (each("s:{}:{}", MONTH, range(40), [20269, 202610]), "s:{uid}:{yyyyM}"),
        (each("s:{}:{}", b"\xc2", range(40), [202604, 202605, 202606]), "s:{uid}:{yyyyww}"),
        (each("s:1001:{}", MONTH, [202604, 202605]), "s:{uid}:{yyyyMM}"),
        (each("s:{}:202605", MONTH, ["ada", "bob"]), "s:{uid}:{yyyyMM}"),
        (each("s:{}:{}", MONTH, ["ada", "bob", "eve"], [2604, 2605]), "s:{uid}:{yyMM}"),
        (each("s:{}:5-2026", MONTH, range(40, 80)), "s:{uid}:{M-yyyy}"),
        (each("s_{}_202605", MONTH, ["ada", "bob", "mary_jane"]), "s_{uid}_{yyyyMM}"),
        (each("s:{}:202605", MONTH, ["a@x.org", "b@x.org", "13@163.com"]), "s:{uid}:{yyyyMM}"),
        (each("s:{}:202605", MONTH, ["test1", "test2", "admin", "ada"]), "s:{uid}:{yyyyMM}"),
        (each("d:{:02}-05-2026", EVERYONE, range(1, 14)), "d:{dd-MM-yyyy}"),
        (each("d:05/{:02}/2026", EVERYONE, range(1, 14)), "d:{MM/dd/yyyy}"),
        (each("d:2605{:02}", EVERYONE, range(10, 29)), "d:{yyMMdd}"),
        (each("d:2026-05-{:02}", b"\x60", range(1, 4)), "d:{yyyy-MM-dd}"),
        (each("d:20260501:{:02}", EVERYONE, range(5)), "d:{yyyyMMdd}:{HH}"),
        (each("wau:2026-W{}", EVERYONE, range(1, 9)), "wau:{yyyy}-W{w}"),
        (each("mau:2026-{:02}", b"\x60", range(1, 9)), "mau:{yyyy-MM}"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_evidence_settles(values, pattern):
    [family] = inspect(values)
    assert (family.keys, family.count) == (db.KeyPattern(pattern), len(values))


@pytest.mark.parametrize(
    ("values", "says"),
    [
        (each("d:{:02}-05-2026", EVERYONE, range(1, 13)), '"d:{dd-MM-yyyy}" or "d:{MM-dd-yyyy}"'),
        (each("s:{}:{}", b"\xc0\x01", range(202601, 202613), [202604, 202605]), "s:{yyyyMM}:{uid}"),
        (each("s:{}:2026", YEAR, range(202601, 202613)), "s:{uid}:{yyyy}"),
        (each("s:2026:5:{}", MONTH, range(1, 6)), "s:{yyyy}:{M}:{uid}"),
        (each("s:{}:202605", b"\x00\x01", range(40)), "shift=0 or shift=1"),
        (
            each("s:{}:{}", b"\x7c", range(40), [202602, 202603]) | {"s:1:202602": b"\0\1"},
            "shift=0 or",
        ),
        (each("s:{}:2026:Mar", MONTH, range(40, 80)), "another period"),
        (each("s:{}:2026Q2", MONTH, range(40, 80)), "another period"),
        (each("dau:2026:{:03}", MONTH, range(60, 90)), "a bit is a user"),
        (each("wau:2026-W{:02}", EVERYONE, range(20)), "no ISO weeks"),
        (each("s:{}:05", MONTH, range(40, 80)), "the year"),
        (each("s:{}", YEAR, range(1001, 1032)), "epoch"),
        (each("d:20260501:{}", EVERYONE, range(4)), "an hour"),
        (each("d:20260501:{}", EVERYONE, range(40)), "segment_size"),
        (each("s:v{}:{}:202605", MONTH, [1, 2], range(40)), "by_event"),
        (each("s:ada:{}", MONTH, [202604, 202605]), "{uid}"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_what_is_unsettled_has_no_keys_and_says_what_to_pass(values, says):
    [family] = inspect(values)
    assert (family.holds, family.keys) == ("bitmap", None)
    assert says in " ".join(family.notes)


def test_families_that_look_alike_stay_apart():
    values = each("a:{}:2026050{}", EVERYONE, ["ios", "web"], range(1, 4))
    values |= each("a:{}:20260{}", EVERYONE, ["ios", "web"], range(1, 4))
    values |= each("app:{}_{}:202605", MONTH, ["sign", "login"], ["ada", "bob", *"cdefghijk"])
    values |= each("s:{}:{}", MONTH, range(1990, 2100), [202605]) | each(
        "s:{}:2026", YEAR, range(9)
    )
    values |= {"s:total:202605": b"81725"}
    found = {family.pattern: family for family in inspect(values)}
    assert {pattern: family.count for pattern, family in found.items()} == {
        **each("a:{}:{}", 3, ["ios", "web"], ["{yyyyMMdd}", "{yyyyMM}"]),
        **each("app:{}_{{uid}}:{{yyyyMM}}", 11, ["sign", "login"]),
        "s:{uid}:{yyyyMM}": 110,
        "s:{uid}:{yyyy}": 9,
        "s:total:{yyyyMM}": 1,
    }
    assert found["s:{uid}:{yyyyMM}"].notes == [
        'the pattern also fits keys such as "s:total:202605"'
    ]


@pytest.mark.parametrize("users", [150, 5000])
def test_ids_that_have_the_separator(users):
    rng = random.Random(2)
    ids = {letters(rng, 28, "abcdefghijklmnopqrstuvwxyz0123456789_-") for _ in range(users)}
    [family] = inspect(each("sign_o{}_{}", MONTH, sorted(ids), [202604, 202605]))
    assert (family.keys, family.count) == (db.KeyPattern("sign_{uid}_{yyyyMM}"), 2 * users)


def test_a_pattern_that_would_take_another_familys_keys_is_unsettled():
    ids = [f"a1b2c{number}" for number in range(20)]
    found = inspect(each("sign_{}{}_202605", MONTH, ["", "makeup_"], ids))
    assert {family.pattern: bool(family.keys) for family in found} == {
        "sign_{uid}_{yyyyMM}": False,
        "sign_makeup_{uid}_{yyyyMM}": True,
    }


def test_gaps_and_strays_are_counted():
    values = each("s:{}:{}", MONTH, range(40), [202602, 202605]) | {"s:7:202602": b"\0\0\0\x01"}
    [family] = inspect(values | {"s:7:202613": MONTH})
    assert (family.count, family.gaps, family.strays) == (80, 2, 1)
    assert (family.start, family.end) == (dt.date(2026, 2, 1), dt.date(2026, 5, 28))
    assert pickle.loads(pickle.dumps(family)) == family


def test_more_names_than_it_has_room_for():
    rng = random.Random(1)
    words = sorted({letters(rng, 8) for _ in range(5000)})
    values = {f"{letters(rng, 6)}:{letters(rng, 6)}": b"cached" for _ in range(20_000)}
    values |= each("sign:{}:{}", MONTH, words, [202604, 202605])
    first, *others = inspect(values)
    assert (first.keys, first.count) == (db.KeyPattern(MONTHLY), 10_000)
    assert not any("short" in note for note in first.notes)
    assert (others[-1].pattern, sum(family.count for family in others)) == ("*", 20_000)

    logs = {f"{letters(rng, 6)}:{letters(rng, 6)}:20260501": b"a line" for _ in range(5000)}
    late = inspect(logs | each("sign:{}:202605", MONTH, range(3000, 6000)))[0]
    assert late.pattern == MONTHLY
    assert late.count == 3000 or "may fall short" in " ".join(late.notes)


def test_a_server_and_its_file_agree(client, tmp_path):
    client.mset(monthly_keys() | daily_keys() | {java("seen:20260501"): EVERYONE})
    for day in range(1, 9):
        client.pfadd(f"uv:2026050{day}", *range(day * 500))
        client.set(f"ids:2026050{day}", BitMap(range(0, day * 900, 3)).serialize())
        client.incrby(f"pv:2026050{day}", day * 37)
        client.hset(f"sign:{day + 5000}:202605", "not", "a string")
    client.execute_command(*manuals_acl())
    client.save()
    path = client.get_connection_kwargs()["path"]
    reader = redis.Redis(unix_socket_path=path, username="analyst", password="secret")
    file = tmp_path / "dump.rdb.gz"
    with open(os.path.join(os.path.dirname(path), "dump.rdb"), "rb") as plain:
        file.write_bytes(gzip.compress(plain.read()))

    for source in (reader, file):
        assert [(one.pattern, one.count, one.holds, one.end) for one in db.inspect(source)] == [
            (MONTHLY, len(monthly_keys()), "bitmap", END),
            (DAILY, 24, "bitmap", END),
            ("seen:{yyyyMMdd}", 1, "bitmap", dt.date(2026, 5, 1)),
            ("ids:{yyyyMMdd}", 8, "roaring", dt.date(2026, 5, 8)),
            ("pv:{yyyyMMdd}", 8, "number", dt.date(2026, 5, 8)),
            ("uv:{yyyyMMdd}", 8, "hyperloglog", dt.date(2026, 5, 8)),
        ]
    with pytest.raises(db.Error, match="also has keys in db 0"):
        db.inspect(file, db=3)
    file.write_bytes(file.read_bytes()[:-200])
    with pytest.raises(db.Error, match=r"dump\.rdb\.gz"):
        db.inspect(file)


def test_a_cluster(needs_redis):
    with redis_cluster() as (port, _), redis.RedisCluster("127.0.0.1", port) as cluster:
        cluster.mset_nonatomic(monthly_keys())
        [family] = db.inspect(cluster)
        assert family.count == len(monthly_keys())
        activity = db.Activity.from_redis(cluster, family.keys, family.start, family.end)
        assert events_of(activity) == EVENTS


@pytest.mark.parametrize("missing", ["error", "empty"])
def test_a_loader_that_matches_nothing_suggests_patterns(client, missing):
    client.mset({java(key): value for key, value in monthly_keys().items()} | daily_keys())
    client.save()
    file = os.path.join(client.config_get("dir")["dir"], "dump.rdb")
    for load, source in [(db.Activity.from_redis, client), (db.Activity.from_rdb, file)]:
        for keys in (MONTHLY, "dau:{yyyyMMdd}"):
            with pytest.raises(db.Error) as raised:
                load(source, keys, START, END, missing=missing)
            message = str(raised.value)
            assert f'"{MONTHLY}" with serializer="java"' in message
            assert f'"{DAILY}" from {START} to {END}' in message
            assert r"\xac\xed\x00\x05t" in message
            assert "empty" not in message and "epoch" not in message


def test_other_leading_zeros_are_not_taken_for_missing_days(client):
    client.mset(each("dau:2026-10-{:02}", b"\x80", range(8, 12)))
    load = lambda **options: db.Activity.from_redis(  # noqa: E731
        client, "dau:{yyyy-M-d}", "2026-10-08", "2026-10-11", **options
    )
    with pytest.raises(db.Error, match=r'they fit "dau:{yyyy-MM-dd}"$'):
        load()
    with pytest.warns(db.DataWarning, match="leading zeros"):
        load(missing="empty")
