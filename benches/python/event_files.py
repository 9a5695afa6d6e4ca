"""The command on a file of ten million events, beside DuckDB reading the same columns."""

import contextlib
import functools
import io
import operator
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import daybits as db
import duckdb
from daybits._cli import main
from daybits._cli.arguments import parse
from daybits._cli.events import read_events
from daybits._cli.source import Source
from harness import relate
from redis import Redis

ROWS = int(os.environ.get("ROWS", 10_000_000))
EVENTS = f"""
    SELECT CAST(hash(n) % {ROWS // 10} AS BIGINT) AS uid,
           DATE '2026-04-01' + CAST(hash(n, 1) % 60 AS INT) AS date,
           ['visit', 'cart', 'buy'][1 + CAST(hash(n, 2) % 3 AS INT)] AS event,
           md5(CAST(uid AS VARCHAR)) AS text_id
    FROM range({ROWS}) AS rows(n)
"""


def in_duckdb(file: Path, columns: str) -> None:
    with duckdb.connect() as engine:
        engine.execute("SET enable_progress_bar = false")
        engine.execute(f"CREATE TABLE events AS SELECT {columns} FROM '{file}'")


def read(file: Path, flags: list[str]) -> dict[str, db.Activity]:
    arguments = parse(["report", str(file), *flags])
    source = Source(arguments.source, None)
    source.shows_progress = False
    with read_events(source, arguments) as events:
        return events.load(None, None)


def report(file: Path, flags: list[str]) -> None:
    with contextlib.redirect_stderr(io.StringIO()):
        assert main(["report", str(file), "-o", f"{file}.html", *flags]) == 0


def compare(file: Path, uid: str, has_events: bool) -> None:
    flags = ["--uid-column", uid, "--event-column", "event" if has_events else ""]
    columns = f"{uid}, date, event" if has_events else f"{uid}, date"
    [(users,)] = duckdb.execute(f"SELECT count(DISTINCT {uid}) FROM '{file}'").fetchall()
    found = functools.reduce(operator.or_, read(file, flags).values())
    assert found.count_any(found.start, found.end) == users

    title, peer = f"  {file.suffix[1:]}, {columns}", functools.partial(in_duckdb, file, columns)
    relate(f"{title}, read", functools.partial(read, file, flags), peer)
    relate(f"{title}, to the page", functools.partial(report, file, flags), peer)


def run(client: Redis) -> None:
    db.set_threads(None)
    print(f"The command's time over DuckDB's, for {ROWS:,} rows:")
    with TemporaryDirectory() as folder:
        for file in (Path(folder, "events.csv"), Path(folder, "events.parquet")):
            duckdb.execute(f"COPY ({EVENTS}) TO '{file}'")
            compare(file, "uid", has_events=False)
            compare(file, "uid", has_events=True)
            compare(file, "text_id", has_events=False)
