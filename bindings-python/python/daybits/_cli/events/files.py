"""Which files hold events, and the call of DuckDB's reader for each."""

import csv
import glob
import gzip
import itertools
import shutil
import zlib
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ..._error import Error
from ..._rdb import GZIP
from ..arguments import EVENT_OPTIONS
from ..output import scratch_folder
from .columns import choose_columns, fit_of
from .sql import literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BACKUPS = (b"REDIS", b"VALKEY")
PARQUET = b"PAR1"
TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
SEPARATORS = ",;\t|"
# How databases, R, Python, spreadsheets, JavaScript and Google Analytics write an empty cell.
EMPTY_CELLS = [
    *("", "NULL", "null", "\\N", "NA"),
    *("None", "nan", "NaN", "NaT", "<NA>", "N/A", "#N/A", "undefined", "(not set)"),
]
# The header is among a file's first lines, of which so much is read.
MOST_TITLE_LINES, MOST_LETTERS = 50, 1 << 16


@dataclass(frozen=True)
class FileQuery:
    sql: str
    """It selects `uid`, `date` and perhaps `event`."""
    columns: dict[str, str]
    """What the file calls each of those."""
    is_typed: bool
    """Whether its columns have types of their own. A CSV file's are all text."""


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(GZIP)) == GZIP


def opened(path: Path, mode: str, **options: Any) -> IO[Any]:
    opener: Any = gzip.open if is_gzipped(path) else open
    file: IO[Any] = opener(path, mode, **options)
    return file


def first_bytes(path: Path) -> bytes:
    try:
        with opened(path, "rb") as file:
            return bytes(file.read(8))
    except (EOFError, gzip.BadGzipFile, zlib.error) as why:
        raise Error(f"{path}: {why}", "corrupt") from None


def are_events(files: list[str], arguments: Namespace) -> bool:
    """Content comes before a name, so a backup may be called anything."""
    is_told = any(getattr(arguments, name, None) is not None for name in EVENT_OPTIONS)

    def holds_events(path: Path) -> bool:
        if not path.is_file() or (start := first_bytes(path)).startswith(BACKUPS):
            return False
        is_named_so = path.name.lower().removesuffix(".gz").endswith(TEXT_SUFFIXES)
        return start.startswith(PARQUET) or is_named_so or is_told

    paths = [Path(file).expanduser() for file in files]
    if is_told or len(paths) > 1:
        # A file that is not there should be reported as that, and not as one of the wrong kind.
        for path in paths:
            path.stat()
    others = [path for path in paths if not holds_events(path)]
    if 0 < len(others) < len(paths):
        raise Error(f"{others[0]} is not a file of events like the others: give them separately")
    return not others


def query_of(
    file: str, arguments: Namespace, engine: "DuckDBPyConnection", cleanup: ExitStack
) -> FileQuery:
    path = Path(file).expanduser().absolute()
    is_typed = first_bytes(path).startswith(PARQUET)
    if is_typed:
        reader = parquet_reader(path, cleanup)
        names = engine.sql(f"FROM {reader}").columns
    else:
        header = find_header(path, arguments)
        reader = csv_reader(path, header, arguments.encoding)
        names = header.names
    places = choose_columns(names, arguments)
    cells = [f"#{places['uid'] + 1} AS uid", f"#{places['date'] + 1} AS date"]
    cells += [f"CAST(#{places['event'] + 1} AS VARCHAR) AS event"] if "event" in places else []
    columns = {role: names[place].strip() for role, place in places.items()}
    return FileQuery(f"SELECT {', '.join(cells)} FROM {reader}", columns, is_typed)


def path_literal(path: Path) -> str:
    """DuckDB would take * or [ in a name for a pattern."""
    return literal(glob.escape(str(path)))


def parquet_reader(path: Path, cleanup: ExitStack) -> str:
    if is_gzipped(path):
        # Parquet is read from its end, which gzip does not allow.
        plain = cleanup.enter_context(scratch_folder()) / "events.parquet"
        with gzip.open(path) as packed, plain.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        path = plain
    return f"read_parquet({path_literal(path)}, hive_partitioning = false)"


@dataclass(frozen=True)
class Header:
    lines_above: int
    separator: str
    names: list[str]


def find_header(path: Path, arguments: Namespace) -> Header:
    """The first line that names the columns. Failing that, the widest, for a message to show."""
    encoding = arguments.encoding or "utf-8"
    with opened(path, "rt", encoding=encoding, errors="replace") as file:
        start = file.read(MOST_LETTERS).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    if "\0" in start:
        raise Error(f"this is no {encoding.upper()} text: give --encoding utf-16 if it is that")
    if not start.strip():
        raise Error("this file is empty")
    lines = itertools.islice(start.split("\n"), MOST_TITLE_LINES)
    headers = [
        Header(number, separator, next(csv.reader([line], delimiter=separator), []))
        for number, line in enumerate(lines)
        for separator in SEPARATORS
    ]
    best_fit = max(fit_of(header.names, arguments) for header in headers)
    fitting = [header for header in headers if fit_of(header.names, arguments) == best_fit]
    return fitting[0] if best_fit else max(fitting, key=lambda header: len(header.names))


def csv_reader(path: Path, header: Header, encoding: str | None) -> str:
    """Nothing is left for DuckDB to guess: every cell is text, so 007 stays as it is."""
    columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(len(header.names)))
    return f"""read_csv(
        {path_literal(path)}, auto_detect = false, hive_partitioning = false,
        skip = {header.lines_above}, header = true, columns = {{{columns}}},
        delim = {literal(header.separator)}, quote = '"', escape = '"',
        nullstr = [{", ".join(map(literal, EMPTY_CELLS))}],
        encoding = {literal(encoding or "utf-8")},
        compression = {literal("gzip" if is_gzipped(path) else "none")})"""
