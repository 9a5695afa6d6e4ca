"""A million monthly keys, from a snapshot and from a live server."""

import itertools
from pathlib import Path

import daybits as db
from harness import MONTHLY, compare, monthly_values, relate
from redis import Redis

START, END = "2026-04-01", "2026-04-30"


def scan_and_mget(client: Redis) -> db.Activity:
    values: dict[bytes, bytes | None] = {}
    cursor = None
    while cursor != 0:
        cursor, keys = client.scan(cursor or 0, "sign:*:202604", 10_000)
        values.update(zip(keys, client.mget(keys), strict=True))  # type: ignore[arg-type]
    return db.Activity.from_keys(values, MONTHLY, START, END)


def run(client: Redis) -> None:
    db.set_threads(1)
    pairs = iter(monthly_values().items())
    while batch := dict(itertools.islice(pairs, 10_000)):
        client.mset(batch)
    client.save()
    file = Path(str(client.config_get("dir")["dir"]), "dump.rdb")
    compare(
        "Load a million monthly keys from an RDB file",
        lambda: db.Activity.from_rdb(file, MONTHLY, START, END).active()["users"],
        {"SCAN with MGET": lambda: scan_and_mget(client).active()["users"]},
    )
    relate(
        "  from_redis over SCAN with MGET",
        lambda: db.Activity.from_redis(client, MONTHLY, START, END, progress=False),
        lambda: scan_and_mget(client),
    )
