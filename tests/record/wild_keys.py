"""Records tests/wild: keys that bitmapist and Java wrote to a real Redis, and their events.

It needs Java 17, and a Python with bitmapist:
    PYTHONPATH=tests/python python tests/record/wild_keys.py
"""

import datetime as dt
import json
import random
import shutil
import subprocess

import bitmapist
from servers import ROOT, redis_server, setting

# Across a New Year whose first days are in week 53 of the year before.
DATES = [dt.date(2026, 11, 30) + dt.timedelta(day) for day in range(35)]
rng = random.Random(1)
events = {"song:played": [], "sign_up": [], "java": []}

with redis_server() as client:
    bitmapist.SYSTEMS["default"] = client
    for name in ("song:played", "sign_up"):
        for date in DATES:
            for uid in sorted(rng.sample(range(60), 3)):
                now = dt.datetime.combine(date, dt.time(rng.randrange(24)))
                bitmapist.mark_event(name, uid, now=now, track_hourly=True)
                events[name].append([uid, str(date)])

    signed = [(uid, date) for date in DATES for uid in ("7", "用户", "😀") if rng.random() < 0.7]
    names = "\n".join(f"sign:{uid}:{date:%Y%m}" for uid, date in signed)
    command = ["java", ROOT / "tests/record/JavaNames.java"]
    keys = subprocess.check_output(command, input=names.encode()).split()
    for key, (uid, date) in zip(keys, signed, strict=True):
        client.setbit(bytes.fromhex(key.decode()), date.day - 1, 1)
        events["java"].append([uid, str(date)])

    client.save()
    shutil.copy(f"{setting(client, 'dir')}/dump.rdb", ROOT / "tests/wild/keys.rdb")
(ROOT / "tests/wild/events.json").write_text(json.dumps(events) + "\n")
