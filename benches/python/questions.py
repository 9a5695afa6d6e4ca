"""Funnels, brackets, rewards, users and groups, at 10 million users over 60 days."""

import datetime as dt
from typing import Any

import chdb.session
import daybits as db
import duckdb
import numpy as np
from events import EVENTS, load, make_events
from harness import USERS, compare, day, words
from numpy.typing import NDArray
from redis import Redis

DAYS, WITHIN, FIRST = 60, 7, dt.date(2026, 4, 1)
BRACKETS = [(1, 1), (7, 7), (8, 30)]
Words = NDArray[np.uint64]


def count(row: Words) -> int:
    return int(np.bitwise_count(row).sum())


def rarer(seed: int, shares: int) -> list[bytes]:
    """Each further share halves how many are active."""
    rng = np.random.default_rng(seed)
    rows = [words(day(number + seed)).copy() for number in range(DAYS)]
    for row in rows:
        for _ in range(shares):
            row &= rng.integers(0, 2**64, len(row), np.uint64)
    return [row.tobytes() for row in rows]


def of_values(values: list[bytes]) -> db.Activity:
    return db.Activity.from_days({FIRST + dt.timedelta(at): one for at, one in enumerate(values)})


def funnel_in_numpy(visit: list[Words], cart: list[Words], buy: list[Words]) -> list[int]:
    totals = np.zeros((3, len(visit[0])), np.uint64)
    carted, bought, spare = np.zeros_like(totals)
    for entry in range(DAYS - WITHIN):
        carted[:] = 0
        bought[:] = 0
        for later in range(entry, entry + WITHIN + 1):
            carted |= cart[later]
            bought |= np.bitwise_and(carted, buy[later], out=spare)
        totals[0] |= visit[entry]
        totals[1] |= np.bitwise_and(carted, visit[entry], out=spare)
        totals[2] |= np.bitwise_and(bought, visit[entry], out=spare)
    return [count(row) for row in totals]


def funnel_in_clickhouse(steps: list[db.Activity]) -> None:
    """On a twentieth of the users, as all their events would not fit in memory."""
    few = [
        of_values(
            [bytes(one.users_any(at, at))[: USERS // 160] for at in one.active()["date"].tolist()]
        )
        for one in steps
    ]
    with chdb.session.Session() as engine:
        engine.query("CREATE TABLE events (uid UInt32, date Date, step UInt8) ENGINE = Memory")
        for step, one in enumerate(few):
            frame = one.to_pandas()  # noqa: F841
            engine.query(f"INSERT INTO events SELECT uid, date, {step} FROM Python(frame)")
        query = f"""SELECT countIf(furthest = 3) FROM (
            SELECT windowFunnel({WITHIN})(date, step = 0, step = 1, step = 2) AS furthest
            FROM events GROUP BY uid) SETTINGS max_threads = 1"""
        compare(
            "  at 500,000 users, beside ClickHouse on events",
            lambda: few[0].funnel(few[1:], WITHIN, partial=True)["users"][2],
            {"ClickHouse": lambda: int(str(engine.query(query, "CSV")))},
        )


def brackets_in_numpy(days: list[Words]) -> list[int]:
    seen, joined, window = np.zeros((3, len(days[0])), np.uint64)
    retained = []
    for first, row in enumerate(days):
        np.bitwise_and(row, ~seen, out=joined)
        seen |= row
        for low, high in BRACKETS:
            if first + high < DAYS and count(joined):
                window[:] = days[first + low]
                for later in days[first + low + 1 : first + high + 1]:
                    window |= later
                retained.append(count(np.bitwise_and(window, joined, out=window)))
    return retained


def walk_in_numpy(days: list[NDArray[np.uint8]], wants_rewards: bool) -> Any:
    """With weekends off: each day's rewards for every 7, or each user's longest streak."""
    run, longest = np.zeros((2, USERS), np.uint8)
    rewards = []
    for number, active in enumerate(days):
        run += active
        if (FIRST + dt.timedelta(number)).weekday() < 5:
            run *= active
        if wants_rewards:
            is_due = run == 7
            rewards.append(np.count_nonzero(is_due))
            run *= ~is_due
        else:
            np.maximum(longest, run, out=longest)
    return rewards if wants_rewards else longest


def users_beside_duckdb() -> None:
    frame = make_events(EVENTS).select(uid="int", date="date")
    ours = load(frame)
    engine = duckdb.connect(config={"threads": 1})
    engine.execute("CREATE TABLE events AS FROM frame")
    query = "SELECT min(date), max(date), count(DISTINCT date) AS days FROM events GROUP BY uid"
    compare(
        "users, at a million",
        lambda: ours.users(ours.end)["days"].sum(),
        {"DuckDB": lambda: engine.sql(query).fetchnumpy()["days"].sum()},
    )


def run(_: Redis) -> None:
    db.set_threads(1)
    values = [[day(number) for number in range(DAYS)], rarer(1, 1), rarer(2, 2)]
    visit, cart, buy = map(of_values, values)
    rows = [[words(one) for one in each] for each in values]
    compare(
        "A three-step funnel within 7 days",
        lambda: visit.funnel([cart, buy], WITHIN)["users"],
        {"numpy": lambda: funnel_in_numpy(*rows)},
    )
    funnel_in_clickhouse([visit, cart, buy])
    compare(
        "Brackets 1, 7 and 8 to 30",
        lambda: visit.retention(cohort="first_seen", brackets=BRACKETS)["retained"],
        {"numpy": lambda: brackets_in_numpy(rows[0])},
    )
    unpacked = [np.unpackbits(np.frombuffer(one, np.uint8)) for one in values[0]]
    weekend = ["sat", "sun"]
    compare(
        "rewards, with rest days",
        lambda: visit.rewards(reward_every=7, rest_days=weekend)["rewards"],
        {"numpy": lambda: walk_in_numpy(unpacked, True)},
    )
    compare(
        "streaks, with rest days",
        lambda: visit.streaks(visit.end, rest_days=weekend)["longest"],
        {"numpy": lambda: walk_in_numpy(unpacked, False)},
    )
    groups = {str(number): db.Bitmap(day(number + 100)) for number in range(8)}
    for name, ask in [("DAU", visit.active), ("lifecycle", visit.lifecycle)]:
        last = "users" if name == "DAU" else "dormant"
        compare_groups(name, ask, groups, last)
    users_beside_duckdb()


def compare_groups(name: str, ask: Any, groups: dict[str, db.Bitmap], column: str) -> None:
    def apart() -> Any:
        return np.concatenate([ask(where=users)[column] for users in groups.values()])

    compare(f"{name} by 8 groups", lambda: ask(by=groups)[column], {"8 calls with where": apart})
