"""Sparse logs: many kinds of event, and users who come and go. All on one thread."""

import datetime as dt
import io
import os

os.environ["POLARS_MAX_THREADS"] = "1"

import array
from typing import Any

import daybits as db
import duckdb
import numpy as np
import polars as pl
from harness import compare, peak_megabytes, relate
from pyroaring import BitMap
from redis import Redis

FIRST = dt.date(2021, 1, 1)
FIVE_YEARS = 1826
MAU_OF_KINDS = """
    SELECT count(DISTINCT uid) AS users FROM events
    GROUP BY event, date_trunc('month', date) ORDER BY event, date_trunc('month', date)
"""
TRIANGLE = """
    WITH firsts AS (SELECT uid, min(date) AS cohort FROM events GROUP BY uid)
    SELECT count(DISTINCT uid) AS retained FROM events JOIN firsts USING (uid)
    GROUP BY cohort, date ORDER BY cohort, date
"""
# It leaves out the two streaks, which daybits gives too.
USERS = """
    SELECT uid, min(date), max(date), count(DISTINCT date) AS days
    FROM events GROUP BY uid ORDER BY uid
"""


def frame_of(uids: Any, days: Any, **more: Any) -> pl.DataFrame:
    dates = np.datetime64(FIRST) + days.astype("timedelta64[D]")
    return pl.DataFrame({"uid": uids, "date": dates, **more})


def many_kinds() -> pl.DataFrame:
    """5 million events in 200 kinds with Zipf shares, of 2 million users over 730 days."""
    rng, events = np.random.default_rng(0), 5_000_000
    shares = 1 / np.arange(1, 201)
    kinds = pl.Series([f"kind {kind:03}" for kind in range(200)])
    drawn = kinds[rng.choice(200, events, p=shares / shares.sum())]
    return frame_of(rng.integers(0, 2_000_000, events), rng.integers(0, 730, events), event=drawn)


def churn(users: int, days: int = FIVE_YEARS, spread: int = 1) -> pl.DataFrame:
    """Users join evenly, and come back once on average, mostly within weeks. Ids have no order."""
    rng = np.random.default_rng(0)
    joined = rng.integers(0, days, users)
    returners = np.repeat(np.arange(users), rng.geometric(0.5, users) - 1)
    waits = 1 + np.minimum(rng.pareto(1.5, len(returners)) * 10, days).astype(int)
    uids = np.concatenate([np.arange(users), returners])
    dates = np.concatenate([joined, joined[returners] + waits])
    order = rng.permutation(np.flatnonzero(dates < days))
    return frame_of(uids[order] * spread, dates[order])


def load(frame: pl.DataFrame) -> db.Activity:
    return db.Activity.from_frame(frame, progress=False)


def engine_of(frame: pl.DataFrame) -> duckdb.DuckDBPyConnection:
    engine = duckdb.connect(config={"threads": 1})
    engine.execute("CREATE TABLE events AS FROM frame")
    return engine


def daily_triangle(activity: db.Activity) -> Any:
    retained = activity.retention(cohort="first_seen")["retained"]
    return retained[retained > 0]


def time_many_kinds() -> None:
    frame = many_kinds()

    def ours() -> Any:
        kinds = db.Activity.by_event(frame, progress=False).values()
        return np.concatenate([kind.active(period="month")["users"] for kind in kinds])

    print(f"Many kinds, peak beyond the frame (200 MB): {peak_megabytes(ours):.0f} MB")
    engine = engine_of(frame)
    peer = {"DuckDB": lambda: engine.sql(MAU_OF_KINDS).fetchnumpy()["users"]}
    compare("Many kinds, to each one's MAU (2x)", ours, peer)


def roaring_days(frame: pl.DataFrame) -> list[BitMap]:
    days = frame.group_by("date").agg(pl.col("uid").cast(pl.UInt32)).sort("date")["uid"]
    return [BitMap(array.array("I", users.to_numpy().tobytes())) for users in days]


def roaring_monthly_triangle(days: list[BitMap]) -> list[int]:
    months: dict[tuple[int, int], list[BitMap]] = {}
    for number, users in enumerate(days):
        date = FIRST + dt.timedelta(number)
        months.setdefault((date.year, date.month), []).append(users)
    active = [BitMap.union(*month) for month in months.values()]
    seen, cells = BitMap(), list[int]()
    for number, users in enumerate(active):
        cohort = users - seen
        seen |= cohort
        cells += [cohort.intersection_cardinality(later) for later in active[number:]]
    return cells


def roaring_rolling(days: list[BitMap], width: int = 30) -> list[int]:
    """Each window is the tail of one block of days and the head of the next."""
    counts = []
    for start in range(0, len(days) - width + 1, width):
        tails = [BitMap()]
        for users in reversed(days[start : start + width]):
            tails.append(tails[-1] | users)
        head = BitMap()
        for newest in days[start + width :][: width - 1]:
            counts.append(tails.pop().union_cardinality(head))
            head |= newest
        counts.append(tails.pop().union_cardinality(head))
    return counts


def roaring_lifecycle(days: list[BitMap]) -> list[list[int]]:
    seen, new, returning = days[0].copy(), [], []
    for number in range(1, len(days)):
        new.append(days[number].difference_cardinality(seen))
        returning.append(days[number].intersection_cardinality(days[number - 1]))
        seen |= days[number]
    return [new, returning]


def time_churn(frame: pl.DataFrame) -> None:
    megabytes = peak_megabytes(lambda: daily_triangle(load(frame)))
    print(f"Churn, peak beyond the frame (200 MB): {megabytes:.0f} MB")
    engine, activity, days = engine_of(frame), load(frame), roaring_days(frame)
    duck = {"DuckDB": lambda: engine.sql(TRIANGLE).fetchnumpy()["retained"]}
    compare("Churn, to the daily triangle (3x)", lambda: daily_triangle(load(frame)), duck)
    # pyroaring's 1.7 million intersections take longer than DuckDB's join.
    compare("  The daily triangle alone (2x)", lambda: daily_triangle(activity), duck)
    compare(
        "  The monthly triangle (2x)",
        lambda: activity.retention(cohort="first_seen", period="month")["retained"],
        {"pyroaring": lambda: roaring_monthly_triangle(days)},
    )
    compare(
        "  Rolling MAU (2x)",
        lambda: activity.active(window=30)["users"],
        {"pyroaring": lambda: roaring_rolling(days)},
    )

    def lifecycle() -> Any:
        table = activity.lifecycle()
        return [table["new"], table["returning"]]

    compare("  Lifecycle (2x)", lifecycle, {"pyroaring": lambda: roaring_lifecycle(days)})

    def users() -> Any:
        table = activity.users(activity.end)
        return [table[name] for name in ("uid", "first_seen", "last_seen", "days")][-1]

    compare("  users (2x)", users, {"DuckDB": lambda: engine.sql(USERS).fetchnumpy()["days"]})
    parquet = io.BytesIO()
    frame.sort("date", "uid").write_parquet(parquet)
    saved, packed = len(activity.save()) / 1e6, parquet.tell() / 1e6
    print(f"  save over sorted Parquet (1): {saved / packed:.2f} ({saved:.1f}, {packed:.1f} MB)")


def time_growth(frame: pl.DataFrame) -> None:
    def job(events: pl.DataFrame) -> Any:
        return lambda: daily_triangle(load(events))

    relate("Ten times the users and events (13)", job(churn(30_000_000)), job(frame))
    relate("Ten times the ids (2)", job(churn(3_000_000, spread=10)), job(frame))

    def last_cohorts(days: int) -> Any:
        activity = load(churn(1000 * days, days))
        start = activity.end - dt.timedelta(9)
        return lambda: activity.retention(cohort="first_seen", start=start)

    relate(
        "The last 10 cohorts of 3,650 days, over 365 (12)", last_cohorts(3650), last_cohorts(365)
    )
    rng = np.random.default_rng(0)
    dense = frame_of(rng.integers(0, 200_000, 10_000_000), rng.integers(0, 200, 10_000_000))
    for name, events in [("sparse", frame), ("dense", dense)]:
        visits = load(events)

        def funnel(within: int, visits: db.Activity = visits) -> Any:
            return lambda: visits.funnel([visits, visits], within=within, same_day=False)

        relate(f"A {name} funnel within 70 days, over 7 (1.5)", funnel(70), funnel(7))


def run(client: Redis) -> None:
    db.set_threads(1)
    time_many_kinds()
    frame = churn(3_000_000)
    time_churn(frame)
    time_growth(frame)
