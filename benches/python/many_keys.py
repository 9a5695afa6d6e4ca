"""Millions of keys out and in, in Node beside Python. Each runs in a process of its own."""

import resource
import subprocess
import sys
import time
from pathlib import Path

import daybits as db
from redis import Redis

KEYS, DAY = "sign:{uid}:{yyyyMM}", "2026-04-30"


def run(_: Redis) -> None:
    commands = {
        "Node": ["node", str(Path(__file__).parents[1] / "keys.js")],
        "Python": [sys.executable, __file__],
    }
    for users in (1_000_000, 3_000_000):
        for host, command in commands.items():
            printed = subprocess.check_output([*command, str(users)])
            found, out, back, peak = map(float, printed.split())
            assert found == users
            times = f"to_keys {out:.2f} s, from_keys {back:.2f} s"
            print(f"{users:,} keys in {host}: {times}, {peak / 1000:.0f} MB")


if __name__ == "__main__":
    activity = db.Activity.from_days({DAY: b"\xff" * (int(sys.argv[1]) // 8)})
    start = time.perf_counter()
    values = activity.to_keys(KEYS)
    written = time.perf_counter()
    count = db.Activity.from_keys(values, KEYS, DAY, DAY).count_any(DAY, DAY)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(count, written - start, time.perf_counter() - written, peak)
