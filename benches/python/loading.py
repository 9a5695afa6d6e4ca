"""A million monthly keys, from a snapshot and from a live server."""

import itertools
from pathlib import Path

import daybits as db
from harness import MONTHLY, Work, activity, compare, monthly_values, relate
from redis import Redis

START, END = "2026-04-01", "2026-04-30"


def scan_and_mget(client: Redis, keys: db.KeyPattern) -> db.Activity:
    values: dict[bytes, bytes | None] = {}
    cursor = None
    while cursor != 0:
        cursor, page = client.scan(cursor or 0, keys.scan_pattern(), 10_000)
        values.update(zip(page, client.mget(page), strict=True))  # type: ignore[arg-type]
    return db.Activity.from_keys(values, keys, START, END)


def run(client: Redis) -> None:
    db.set_threads(1)
    monthly = db.KeyPattern(MONTHLY)
    pairs = iter(monthly_values().items())
    while batch := dict(itertools.islice(pairs, 10_000)):
        client.mset(batch)
    client.save()
    file = Path(str(client.config_get("dir")["dir"]), "dump.rdb")
    compare(
        "Load a million monthly keys from an RDB file",
        lambda: db.Activity.from_rdb(file, MONTHLY, START, END).active()["users"],
        {"SCAN with MGET": lambda: scan_and_mget(client, monthly).active()["users"]},
    )
    relate(
        "  from_redis over SCAN with MGET",
        lambda: db.Activity.from_redis(client, MONTHLY, START, END, progress=False),
        lambda: scan_and_mget(client, monthly),
    )
    endless = db.KeyPattern("sign:{uid}:202604", epoch=START)
    relate(
        "  the same with epoch keys",
        lambda: db.Activity.from_redis(client, endless, START, END, progress=False),
        lambda: scan_and_mget(client, endless),
    )
    relate(
        '  the same with stray="ignore"',
        lambda: db.Activity.from_redis(client, MONTHLY, START, END, progress=False, stray="ignore"),
        lambda: scan_and_mget(client, monthly),
    )
    for size in (1 << 20, 100_003):
        segments_over_whole_days(size)


def segments_over_whole_days(size: int) -> None:
    month = activity(30)
    patterns = ["dau:{yyyyMMdd}:{segment}", "dau:{yyyyMMdd}"]
    cut, whole = db.KeyPattern(patterns[0], segment_size=size), db.KeyPattern(patterns[1])

    def load(keys: db.KeyPattern) -> Work:
        values = month.to_keys(keys)
        return lambda: db.Activity.from_keys(values, keys).active()

    relate(f"Segments of {size} over whole days, from_keys and DAU", load(cut), load(whole))
    relate("  to_keys", lambda: month.to_keys(cut), lambda: month.to_keys(whole))
