"""A seeded population as a matrix of days by users, and as the keys that SETBIT would leave."""

import datetime as dt
import runpy
from pathlib import Path

import numpy as np

DAILY, MONTHLY = "dau:{yyyy-MM-dd}", "sign:{uid}:{yyyyMM}"
DATES = [dt.date(2026, 4, 20) + dt.timedelta(day) for day in range(24)]
START, END = DATES[0], DATES[-1]
_random = np.random.default_rng(7)
ACTIVE = _random.random((len(DATES), 3000)) < _random.random(3000)
EVENTS = {(int(uid), DATES[day]) for day, uid in zip(*ACTIVE.nonzero(), strict=True)}
EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/sample_data.py"))


def rdb_of(values):
    pairs = ((key.encode() if isinstance(key, str) else key, values[key]) for key in values)
    return EXAMPLE["as_rdb"](pairs)


def setbit(values, key, offset):
    value = bytearray(values.get(key, b"").ljust(offset // 8 + 1, b"\0"))
    value[offset // 8] |= 0x80 >> offset % 8
    values[key] = bytes(value)


def daily_keys():
    return {
        f"dau:{date}": np.packbits(day).tobytes().rstrip(b"\0")
        for date, day in zip(DATES, ACTIVE, strict=True)
    }


def monthly_keys():
    months = {}
    for uid, date in EVENTS:
        key = f"sign:{uid}:{date:%Y%m}"
        months[key] = months.get(key, 0) | 1 << 32 - date.day
    return {key: bits.to_bytes(4).rstrip(b"\0") for key, bits in months.items()}


def events_of(activity):
    events = activity.to_events()
    return set(zip(events["uid"].tolist(), events["date"].tolist(), strict=True))
