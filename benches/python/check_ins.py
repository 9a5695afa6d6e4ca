"""Check-ins through redis-py, beside the bare write that decides nothing."""

import datetime as dt
import itertools
import statistics
import time
from collections.abc import Callable

import daybits as db
from harness import MONTHLY
from redis import Redis

KEYS = db.KeyPattern(MONTHLY)
FIRST = dt.date(2026, 5, 1)
USERS = 300
DAYS = 31
CheckIn = Callable[[int, dt.date], object]


def bare_write(client: Redis, uid: int, today: dt.date) -> object:
    slot = KEYS.locate(today, uid=uid)
    expiry = dt.datetime.combine(KEYS.expires(today, 4000), dt.time(), dt.UTC)
    batch = client.pipeline()
    batch.setbit(slot.key, slot.offset, 1)
    batch.expireat(slot.key, expiry)
    return batch.execute()


def seconds_each(check_in: CheckIn, users: range, today: dt.date) -> float:
    start = time.perf_counter()
    for uid in users:
        check_in(uid, today)
    return (time.perf_counter() - start) / len(users)


def run(client: Redis) -> None:
    check_ins = db.CheckIns(client, KEYS, retention_days=400, reward_every=7)
    fresh_ids = itertools.count(0, USERS)

    def users_with(streak: int, today: dt.date) -> range:
        """New users, who checked in yesterday through CheckIns and before that by any means."""
        first = next(fresh_ids)
        days = db.SignIns.from_dates(today - dt.timedelta(back) for back in range(2, streak))
        for uid in range(first, first + USERS):
            client.mset(days.to_keys(KEYS, uid))
            check_ins.check_in(uid, today - dt.timedelta(1))
        return range(first, first + USERS)

    contenders: dict[str, tuple[CheckIn, int]] = {
        "MULTI, SETBIT and EXPIREAT": (lambda uid, today: bare_write(client, uid, today), 3),
        "CheckIns at a streak of 3": (check_ins.check_in, 3),
        "CheckIns at a streak of 1,000": (check_ins.check_in, 1000),
    }
    times: dict[str, list[float]] = {name: [] for name in contenders}
    evals = dict.fromkeys(contenders, 0)
    for today in (FIRST + dt.timedelta(number) for number in range(DAYS)):
        for name, (check_in, streak) in contenders.items():
            users = users_with(streak, today)
            client.config_resetstat()
            times[name].append(seconds_each(check_in, users, today))
            evals[name] += client.info("commandstats").get("cmdstat_eval", {}).get("calls", 0)

    bare, short, long = (statistics.median(each) for each in times.values())
    for name, each in times.items():
        trips = evals[name] / (USERS * DAYS) or 1
        print(f"{name}: {1 / statistics.median(each):,.0f} a second, {trips:.2f} round trips")
    print(f"  CheckIns' rate over the bare write's: {bare / short:.2f}")
    print(f"  The time at 1,000 days over that at 3: {long / short:.2f}")
