"""Each bulk call, with ever more room: it must work or raise, and never abort, panic or hang."""

import datetime as dt
import os
import pickle
import resource
import signal
from pathlib import Path

import daybits as db
import numpy as np
import pyarrow as pa

USERS = 1_500_000
DAY = dt.date(2026, 5, 1)
# The first leaves room for a thread to start on a stack that glibc has kept, but not to work.
ROOMS_MB = [0.125, 1, 12, 30, 70, 150]
REFUSED = 3

db.set_threads(4)
texts = [f"user-{number:027}" for number in range(USERS)]
numbers = np.arange(USERS * 4)
dates = np.full(USERS, DAY, "datetime64[D]")
ids = db.IdMap()
named = db.Activity.from_events(texts, dates, ids=ids)
everyone = named.users_any(DAY, DAY)
offsets = bytes(everyone)
dense = db.Activity.from_days({DAY: b"\xff" * USERS})
large = db.Bitmap(b"\xa5" * 30_000_000)
seen = db.BloomFilter(USERS, 0.01)
streaks = named.streaks(DAY)
keys = dict.fromkeys((f"s:{text}:202605" for text in texts), b"\x80")
pairs = dict(zip(texts, range(USERS), strict=True))
frame = pa.table({"uid": texts, "date": dates})
saved_activity = named.save()
saved_ids, saved_table = ids.save(), streaks.save()
hex_text, base64, cli = large.to_hex(), large.to_base64(), large.to_cli()
dump, roaring = large.to_dump(), db.Bitmap(bytes(large)[:10_000_000]).to_roaring()
segments = db.KeyPattern("d:{yyyyMMdd}:{segment}", segment_size=4)
scattered = (numbers[:USERS] * 10, dates + numbers[:USERS] % 300)
sparse = db.Activity.from_events(*scattered)

CALLS = {
    "from_events, sparse": lambda: db.Activity.from_events(*scattered),
    "retention, sparse": sparse.retention,
    "users, sparse": lambda: sparse.users(sparse.end),
    "from_events": lambda: db.Activity.from_events(texts, dates, ids=db.IdMap()),
    "from_frame": lambda: db.Activity.from_frame(frame, progress=False),
    "save": named.save,
    "load": lambda: db.Activity.load(saved_activity),
    "extend": lambda: named.extend(db.Activity.from_days({DAY: b"\xff" * 100_000})),
    "users": lambda: named.users(DAY)["first_seen"],
    "a table's stream": streaks.__arrow_c_stream__,
    "from_keys": lambda: db.Activity.from_keys(keys, "s:{uid}:{yyyyMM}", DAY, DAY, ids=db.IdMap()),
    "to_events": named.to_events,
    "to_events of integers": dense.to_events,
    "to_keys": lambda: named.to_keys("s:{uid}:{yyyyMM}"),
    "to_keys in segments": lambda: db.Activity.from_days({DAY: offsets}).to_keys(segments),
    "uids": lambda: named.uids(everyone),
    "select": lambda: dense.select(numbers) | named.select(texts),
    "streaks": lambda: dense.streaks(DAY)["uid"],
    "leaderboard": lambda: named.leaderboard(DAY, USERS)["uid"],
    "Table.save": streaks.save,
    "Table.load": lambda: db.Table.load(saved_table),
    "Table.merge": lambda: streaks.merge(named.streaks(DAY, where=b"")),
    "pickle": lambda: pickle.dumps(named),
    "intern_all": lambda: db.IdMap().intern_all(texts),
    "from_pairs": lambda: db.IdMap.from_pairs(pairs),
    "IdMap.offsets": lambda: ids.offsets(texts),
    "IdMap.uids": lambda: ids.uids(numbers[:USERS]),
    "IdMap.load": lambda: db.IdMap.load(saved_ids),
    "from_offsets": lambda: db.Bitmap.from_offsets(numbers),
    "offsets": large.offsets,
    "highest_offsets": lambda: large.highest_offsets(USERS),
    "bitop": lambda: large ^ large.complement(240_000_000),
    "to_hex": large.to_hex,
    "to_base64": large.to_base64,
    "to_cli": large.to_cli,
    "to_dump": large.to_dump,
    "to_roaring": lambda: db.Bitmap(large.getrange(0, 5_000_000)).to_roaring(),
    "from_hex": lambda: db.Bitmap.from_hex(hex_text),
    "from_base64": lambda: db.Bitmap.from_base64(base64),
    "from_cli": lambda: db.Bitmap.from_cli(cli),
    "from_dump": lambda: db.Bitmap.from_dump(dump),
    "from_roaring": lambda: db.Bitmap.from_roaring(roaring),
    "BloomFilter.update": lambda: seen.update(texts),
    "contains_each": lambda: seen.contains_each(numbers),
}


def run_capped(call, room_mb):
    """The exit status of a child that has this much address space left."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    signal.alarm(60)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + int(room_mb * 2**20),) * 2)
    try:
        call()
        os._exit(0)
    except (MemoryError, db.Error) as why:
        os._exit(REFUSED if getattr(why, "kind", "limit") == "limit" else 1)
    finally:
        os._exit(1)


refused = 0
for name, call in CALLS.items():
    for room_mb in ROOMS_MB:
        status = run_capped(call, room_mb)
        assert status in (0, REFUSED), f"{name} ended with {status}, given {room_mb} MB"
        if status == 0:
            break
        refused += 1
assert refused > len(CALLS), "the caps are too high to test anything"
print(f"{len(CALLS)} bulk calls in Python were refused {refused} times, and never crashed")
