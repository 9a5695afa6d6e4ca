"""Seeded users who join over twelve weeks, form a habit or do not, and drift away.

`python sample_data.py dump.rdb` writes them as a Redis backup.
"""

import datetime as dt
import sys
from collections.abc import Iterable
from pathlib import Path

import daybits as db
import numpy as np
import pandas as pd

KEYS = "sign:{uid}:{yyyyMM}"
START, TODAY = dt.date(2026, 3, 2), dt.date(2026, 5, 24)
USERS, DAYS = 20_000, (TODAY - START).days + 1


def habits() -> np.ndarray:
    return np.random.default_rng(1).beta(0.6, 1.0, USERS)


def visits() -> tuple[np.ndarray, np.ndarray]:
    """Who came, and on which day."""
    random, habit, day = np.random.default_rng(2), habits(), np.arange(DAYS)[:, None]
    joined = np.sort(random.integers(0, DAYS, USERS))
    left = joined + random.exponential(6 + 150 * habit**2) * (1 + joined / DAYS)
    is_weekend = day % 7 >= 5
    comes = random.random((DAYS, USERS)) < habit ** np.where(is_weekend, 1.0, 0.7)
    days, uids = np.nonzero((day == joined) | (comes & (joined < day) & (day < left)))
    return uids, np.datetime64(START) + days


def redis_values() -> dict[str, bytes]:
    """What MGET would give for every user's monthly keys."""
    return db.Activity.from_events(*visits()).to_keys(KEYS)


def events_frame() -> pd.DataFrame:
    """A shop's log. Its web checkout loses more carts than its apps do."""
    random = np.random.default_rng(4)
    uids, dates = visits()
    came = pd.DataFrame({"uid": uids, "date": dates, "name": "visit"})
    carts = came[random.random(len(came)) < 0.12].assign(name="cart")
    is_web = users_frame()["platform"].to_numpy()[carts["uid"]] == "web"
    buys = carts[random.random(len(carts)) < np.where(is_web, 0.15, 0.45)].assign(name="buy")
    return pd.concat([came, carts, buys], ignore_index=True)


def users_frame() -> pd.DataFrame:
    spend = np.random.default_rng(3).exponential(4 + 30 * habits() ** 2).round(2)
    is_web = np.random.default_rng(5).random(USERS) < 0.6 - 0.5 * habits()
    platform = np.where(is_web, "web", np.where(np.arange(USERS) % 3, "android", "ios"))
    variant = np.random.default_rng(7).choice(["control", "one-click"], USERS)
    columns = {"platform": platform, "variant": variant, "spend": spend}
    return pd.DataFrame({"uid": range(USERS), **columns})


def shop_frame() -> pd.DataFrame:
    """The shop's log with sign-ups, two more things to do on the first days, and an experiment.

    Keen users save to a wishlist, which changes nothing about them. Coupons go to anyone.
    The one-click checkout really does turn more carts into purchases.
    """
    random, log = np.random.default_rng(8), events_frame()
    came, carts = log[log["name"] == "visit"], log[log["name"] == "cart"]
    signups = came.drop_duplicates("uid").assign(name="signup")
    saves = came[random.random(len(came)) < 0.3 * habits()[came["uid"]]].assign(name="wishlist")
    coupons = signups[random.random(USERS) < 0.3].assign(name="coupon")
    has_one_click = users_frame()["variant"].to_numpy()[carts["uid"]] == "one-click"
    buys = carts[has_one_click & (random.random(len(carts)) < 0.15)].assign(name="buy")
    return pd.concat([log, signups, saves, coupons, buys], ignore_index=True)


def backup_values() -> dict[str, bytes]:
    """The sign-ins, among the other keys that such a Redis has."""
    events = db.Activity.by_event(events_frame(), event="name")
    random = np.random.default_rng(6)
    sessions = {f"session:{random.bytes(16).hex()}": b'{"theme": "dark"}' for _ in range(3000)}
    points = {f"points:{uid}": b"%d" % random.integers(500) for uid in range(0, USERS, 4)}
    return redis_values() | events["buy"].to_keys("buyers:{yyyy-MM-dd}") | sessions | points


def as_rdb(values: Iterable[tuple[bytes, bytes]]) -> bytes:
    """The file that a Redis with these strings saves, with checksums turned off."""

    def sized(text: bytes) -> bytes:
        return (bytes([len(text)]) if len(text) < 64 else b"\x80" + len(text).to_bytes(4)) + text

    records = (b"\0" + sized(key) + sized(value) for key, value in values)
    return b"REDIS0009" + b"".join(records) + b"\xff" + bytes(8)


if __name__ == "__main__":
    pairs = ((key.encode(), value) for key, value in backup_values().items())
    Path(sys.argv[1]).write_bytes(as_rdb(pairs))
