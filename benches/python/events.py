"""Whole jobs from a frame of events: 16 million, shuffled, of a million users over 60 days."""

import functools
import os
from collections.abc import Iterator
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"

import daybits as db
import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
from harness import Work, compare, peak_megabytes, relate
from redis import Redis

EVENTS, USERS, DAYS = 16_000_000, 1_000_000, 60
ZONE = "America/Chicago"
TRIANGLE = """
    WITH days AS (SELECT DISTINCT uid, date FROM events),
         firsts AS (SELECT uid, min(date) AS cohort FROM days GROUP BY uid)
    SELECT count(*) AS retained FROM days JOIN firsts USING (uid)
    GROUP BY cohort, date ORDER BY cohort, date
"""


def make_events(count: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    users = rng.integers(0, USERS, count)
    names = pl.Series([rng.bytes(16).hex() for _ in range(USERS)])
    seconds = rng.integers(0, DAYS * 86_400, count) + 1_775_001_600
    at = pl.Series(seconds * 1000).cast(pl.Datetime("ms"))
    # Adding nothing gives each row its own letters, as reading a file does.
    return pl.DataFrame({"int": users, "text": names[users] + "", "at": at, "date": at.dt.date()})


def load(frame: Any) -> db.Activity:
    return db.Activity.from_frame(frame, progress=False)


def to_retention(title: str, frame: pl.DataFrame, query: str = TRIANGLE) -> None:
    engine = duckdb.connect(config={"threads": 1})
    engine.execute("CREATE TABLE events AS FROM frame")

    def ours() -> Any:
        retained = load(frame).retention(cohort="first_seen")["retained"]
        return retained[retained > 0]

    compare(title, ours, {"DuckDB": lambda: engine.sql(query).fetchnumpy()["retained"]})


def retention_on(threads: int, frame: pl.DataFrame) -> Work:
    def work() -> object:
        db.set_threads(threads)
        return load(frame).retention(cohort="first_seen")

    return work


def column_types() -> Iterator[tuple[str, pl.Expr, pl.Expr, pl.Expr]]:
    """The id, the date as it is stored, and how polars gets a date to group by."""
    integer, date, at = pl.col("int"), pl.col("date"), pl.col("at")
    yield "integer ids", integer, date, date
    yield "string-view ids", pl.col("text"), date, date
    yield "dictionary ids", pl.col("text").cast(pl.Categorical), date, date
    yield "local times", integer, at, date.dt.date()
    yield (
        "zoned times",
        integer,
        at.dt.replace_time_zone("UTC").dt.convert_time_zone(ZONE),
        date.dt.date(),
    )
    yield "text dates", integer, date.cast(pl.String), date
    yield "text times", integer, at.dt.to_string("%F %T"), date.str.slice(0, 10)


def to_dau(title: str, frame: pl.DataFrame, day: pl.Expr) -> None:
    def polars() -> Any:
        return frame.group_by(day).agg(pl.col("uid").n_unique()).sort("date")["uid"].to_numpy()

    compare(f"  {title}", lambda: load(frame).active()["users"], {"polars": polars})


def to_dau_in_arrow(title: str, table: pa.Table) -> None:
    def pyarrow() -> Any:
        days = table.group_by("date", use_threads=False).aggregate([("uid", "count_distinct")])
        return days.sort_by("date")["uid_count_distinct"].to_numpy()

    compare(f"  {title}", lambda: load(table).active()["users"], {"pyarrow": pyarrow})


def run(client: Redis) -> None:
    db.set_threads(1)
    events = make_events(EVENTS)
    for name, title in [("int", "Integer ids"), ("text", "32-character ids")]:
        frame = events.select(uid=name, date="date")
        megabytes = peak_megabytes(functools.partial(load, frame))
        print(f"{title}, peak beyond the frame: {megabytes:.0f} MB")
        to_retention(f"{title}, to first-seen retention", frame)
    relate("  one thread over two", retention_on(1, frame), retention_on(2, frame))
    db.set_threads(1)
    to_retention(
        "Integer ids, with one row for each user and day",
        events.select(uid="int", date="date").unique(maintain_order=True),
        TRIANGLE.replace("DISTINCT ", ""),
    )

    print("Load and DAU at 4 million events:")
    events = events.head(EVENTS // 4)
    for title, uid, date, day in column_types():
        to_dau(title, events.select(uid=uid, date=date), day)
    texts = events.select(uid="text", date="date").to_arrow()
    to_dau_in_arrow("string ids", texts)
    uuids = events.select(uid=pl.col("text").str.decode("hex"), date="date").to_arrow()
    to_dau_in_arrow("UUIDs", uuids.cast(pa.schema({"uid": pa.binary(16), "date": pa.date32()})))
    table = events.select(uid="int", date="date").to_pandas()
    peer = {"pandas": lambda: table.groupby("date")["uid"].nunique().to_numpy()}
    compare("  pandas", lambda: load(table).active()["users"], peer)
