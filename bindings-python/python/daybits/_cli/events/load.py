"""From the files' cells to an activity for each kind of event."""

import datetime as dt
import gzip
import re
import zlib
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from ..._activity import Activity
from ..._error import Error
from ..._extras import require
from ..source import Source
from . import ids
from .dates import TEXT, advice_for, expression_for, order_of
from .failures import cause_of
from .files import FileQuery, query_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# With these, DuckDB fetches nothing from the network, and leaves no folder of its own behind.
SETTINGS = {"autoinstall_known_extensions": False, "temp_directory": ""}
IS_EVENT = """CASE
    WHEN uid IS NOT NULL AND date IS NOT NULL THEN true
    WHEN uid IS NULL AND date IS NULL THEN false
    ELSE {half_empty} END"""
# A sequence counts the half-empty rows as it drops them. That slows DuckDB by a third, so it is
# used only once such a row has ended an attempt.
HALF_EMPTY = "a row is half empty"
STOPPING, COUNTING = f"error('{HALF_EMPTY}')", "nextval('half_empty') < 0"
COUNT_HALF_EMPTY = "SELECT nextval('half_empty') - 1"
EVENT_NAME = """CASE
    WHEN event = '' OR event IS NULL THEN '(no name)'
    WHEN event LIKE ' %' OR event LIKE '% ' THEN coalesce(nullif(trim(event), ''), '(no name)')
    ELSE event END"""


@contextmanager
def read_events(source: Source, arguments: Namespace) -> Iterator["Events"]:
    duckdb = require("duckdb", "duckdb")
    with ExitStack() as cleanup:
        engine = cleanup.enter_context(duckdb.connect(config=SETTINGS))
        engine.execute("SET enable_progress_bar = false")
        queries = []
        for file in source.files:
            with naming(file):
                queries.append(query_of(file, arguments, engine, cleanup))
        with naming(source.name):
            events = Events(engine, queries, source, arguments)
        yield events


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Makes any failure to read one line, with the file's name."""
    duckdb = require("duckdb", "duckdb")
    try:
        yield
    except RuntimeError as why:
        # This is what DuckDB makes of Ctrl-C.
        if str(why) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
    except Error as why:
        raise Error(f"{file}: {cause_of(str(why))}", why.kind) from None
    except (duckdb.Error, TypeError, EOFError, UnicodeError, gzip.BadGzipFile, zlib.error) as why:
        raise Error(f"{file}: {cause_of(str(why))}") from None


class Events:
    """The events of some files, which can be loaded for any range of days."""

    def __init__(
        self,
        engine: "DuckDBPyConnection",
        queries: list[FileQuery],
        source: Source,
        arguments: Namespace,
    ) -> None:
        self.engine, self.source = engine, source
        self.columns = queries[0].columns
        self.time_zone: str | None = arguments.time_zone
        self.half_empty_rows = 0

        shapes = [engine.sql(query.sql) for query in queries]
        if len({(*shape.columns, *map(str, shape.types)) for shape in shapes}) > 1:
            raise Error("these files' columns differ in number or in type: give them separately")
        engine.execute(f"CREATE VIEW cells AS {' UNION ALL '.join(one.sql for one in queries)}")
        self.date_format = arguments.date_format or order_of(engine, self.columns["date"])

        self.uid = "uid" if all(query.is_typed for query in queries) else ids.AS_NUMBERS
        self.on_half_empty = STOPPING

    def query(self) -> str:
        wanted = [f"{self.uid} AS uid", f"{expression_for(self.date_format)} AS date"]
        wanted += [f"{EVENT_NAME} AS event"] if "event" in self.columns else []
        cells = f"*, {ids.NUMBER}" if self.uid == ids.AS_NUMBERS else "*"
        is_event = IS_EVENT.format(half_empty=self.on_half_empty)
        return f"SELECT {', '.join(wanted)} FROM (SELECT {cells} FROM cells WHERE {is_event})"

    def load(self, start: dt.date | None, end: dt.date | None) -> dict[str, Activity]:
        """Each kind's activity. With no column of names, the only kind's name is empty."""
        while True:
            try:
                return self.load_once(start, end)
            except Error as why:
                if str(why).endswith(ids.NOT_A_NUMBER) and self.uid == ids.AS_NUMBERS:
                    self.uid = ids.AS_TEXT
                elif str(why).endswith(HALF_EMPTY) and self.on_half_empty == STOPPING:
                    self.on_half_empty = COUNTING
                else:
                    raise

    def load_once(self, start: dt.date | None, end: dt.date | None) -> dict[str, Activity]:
        with naming(self.source.name):
            kinds = self.activities(start, end)
            [(self.half_empty_rows,)] = self.engine.sql(COUNT_HALF_EMPTY).fetchall()
            first_day = next(iter(kinds.values())).start
            if self.date_format and "%Y" in self.date_format and first_day.year < 100:
                raise Error("these years have two digits: write %y for %Y in --date-format")
        return kinds

    def activities(self, start: dt.date | None, end: dt.date | None) -> dict[str, Activity]:
        self.engine.execute("CREATE OR REPLACE SEQUENCE half_empty")
        rows = self.engine.sql(self.query())
        # Such a column would be read in this machine's zone.
        if "WITH TIME ZONE" in str(rows.types[1]) and self.time_zone is None:
            raise Error(self.about_zones())
        options: dict[str, Any] = {"start": start, "end": end, "time_zone": self.time_zone}
        options["progress"] = self.source.shows_progress
        try:
            if "event" in self.columns:
                return Activity.by_event(rows, **options)
            return {"": Activity.from_frame(rows, **options)}
        except Error as why:
            raise Error(self.explained(str(why)), why.kind) from None

    def explained(self, refusal: str) -> str:
        """The loader's advice about dates is for a data frame, so the command gives its own."""
        of_dates = re.match(
            r"(?:column|some rows lack a) 'date'(?:, (?:first )?row (\d+))?", refusal
        )
        if not of_dates:
            return refusal
        if "time_zone" in refusal:
            return self.about_zones()
        column = self.columns["date"]
        if of_dates[1] is None:
            return f"the column {column!r} has no dates: give another with --date-column"
        [(number, cell)] = self.engine.sql(
            f"""SELECT number, {TEXT}
            FROM (SELECT row_number() OVER () AS number, uid, date FROM cells)
            WHERE uid IS NOT NULL AND date IS NOT NULL LIMIT 1 OFFSET {of_dates[1]}"""
        ).fetchall()
        advice = advice_for(cell, self.date_format, is_first=of_dates[1] == "0")
        return f"{cell[:60]!r}, in row {number:,} of the column {column!r}, {advice}"

    def about_zones(self) -> str:
        column = self.columns["date"]
        if self.time_zone is None:
            return (
                f"the column {column!r} has instants, whose day depends on where you are: "
                "give a zone, as in --time-zone UTC or --time-zone Asia/Shanghai"
            )
        return (
            f"the column {column!r} has dates or times with no zone to convert from: if they are "
            "local, leave --time-zone out; if they are all times in UTC, add --date-format utc"
        )
