"""Writes the files of tests/golden that do not exist yet: .venv/bin/python tests/record/golden.py

A golden file stands for what users have stored, so it is never written again.
"""

import pickle
from pathlib import Path

import daybits as db

FOLDER = Path(__file__).parents[1] / "golden"


def stored_values():
    """One of everything that can be stored, by name."""
    keys = db.KeyPattern("sign_{uid}", shift=1, epoch="2026-01-01")
    sign_ins = db.SignIns.from_months({"2026-04": b"\0\0\0\x1c", "2026-05": b"\xc0"})
    bloom = db.BloomFilter(bits=100, hashes=3, scheme="guava32")
    bloom.update(["user:42", 7])
    text = db.IdMap.from_pairs({"9f1c": 0, "用户": 2})
    activity = db.Activity.from_days({"2026-05-01": b"\xa0", "2026-05-02": b"\x20"}, ids=text)
    return {
        "ids-text": text,
        "ids-signed": db.IdMap.from_pairs({-1: 0, 2**53 + 1: 1}),
        "ids-unsigned": db.IdMap.from_pairs({2**64 - 1: 1}),
        "bloom": bloom,
        "table-retention": activity.retention(),
        "table-leaderboard": activity.leaderboard("2026-05-02"),
        "sign-ins": sign_ins,
        "bitmap": db.Bitmap(b"\x90\x40"),
        "keys": keys,
        "activity": activity,
        "tables": [
            activity.active(),
            activity.stickiness(2),
            activity.retention().average(),
            activity.lifecycle(),
            activity.days_active("2026-05-01", "2026-05-02"),
            activity.streak_histogram("2026-05-02"),
            activity.streaks("2026-05-02"),
        ],
        "records": [
            keys.locate("2026-05-01", 7),
            keys.parse("sign_7"),
            db.MemoryEstimate(1, 4, 73),
            sign_ins.month_grid("2026-05", "2026-05-03", reward_every=7),
            sign_ins.check_in("2026-05-03", "2026-05-03"),
            db.bloom_size(1000, 0.01),
        ],
    }


def stored_users():
    """Values that remember whose offsets they hold, and what a load doubted."""
    mapped = db.Activity.from_events(["ada", "用户"], ["2026-05-01"] * 2, ids=db.IdMap())
    shifted = db.Activity.from_days({"2026-05-01": b"\0\x80", "2026-05-02": b"\x40"}, shift=-1)
    return {
        "mapped": mapped.select(["用户", "new"]),
        "shifted": shifted.users_any("2026-05-02", "2026-05-02"),
        "activity": shifted.between("2026-05-02", "2026-05-02"),
    }


if __name__ == "__main__":
    values = stored_values()
    files = {
        f"{name}.v1.bin": value.save() for name, value in values.items() if hasattr(value, "save")
    }
    files["sign-ins.v1.json"] = values["sign-ins"].to_json().encode()
    files["values.v1.pickle"] = pickle.dumps(values, protocol=4)
    files["users.v1.pickle"] = pickle.dumps(stored_users(), protocol=4)
    for name, content in files.items():
        if not (FOLDER / name).exists():
            (FOLDER / name).write_bytes(content)
