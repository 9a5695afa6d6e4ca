"""The column of dates, put in a form that the core reads. DuckDB never guesses at it."""

import re
from typing import TYPE_CHECKING, Any

from ..._error import Error
from .sql import literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# As in 13/05/2026, 5.6.2026 or 05-13-2026. Any time that follows is left to the core.
YEAR_LAST = r"^(\d\d?)[/.-](\d\d?)[/.-](\d{4})\b"
# As in 23/09/26 or 5.6.26 08:30, whose parts could be in any of these orders.
SHORT_YEAR = r"\d\d?(?P<mark>[/.-])\d\d?(?P=mark)\d\d?(?P<time>( \d\d?(:\d\d){1,2})?)"
ORDERS = [("%d", "%m", "%y"), ("%m", "%d", "%y"), ("%y", "%m", "%d")]
TEXT = "trim(CAST(date AS VARCHAR))"
NUMBER = "TRY_CAST(date AS DOUBLE)"
# Seconds, or thousandths, millionths or billionths: after 1973, a number's size tells which.
UNIX_UNIT = (
    f"CASE WHEN {NUMBER} < 1e11 THEN 1 WHEN {NUMBER} < 1e14 THEN 1e3 "
    f"WHEN {NUMBER} < 1e17 THEN 1e6 ELSE 1e9 END"
)
FROM_UNIX = f"to_timestamp(floor({NUMBER} / {UNIX_UNIT}))"
FROM_EXCEL = f"TIMESTAMP '1899-12-30' + to_seconds(round({NUMBER} * 86400))"
FORMATS = {
    "day-first": rf"regexp_replace({TEXT}, '{YEAR_LAST}', '\3-\2-\1')",
    "month-first": rf"regexp_replace({TEXT}, '{YEAR_LAST}', '\3-\1-\2')",
    "unix": f"CASE WHEN {NUMBER} BETWEEN 1e8 AND 9e18 THEN {FROM_UNIX} END",
    "excel": f"CASE WHEN {NUMBER} BETWEEN 1e4 AND 1e5 THEN {FROM_EXCEL} END",
    "utc": f"{TEXT} || 'Z'",
}


def expression_for(date_format: str | None) -> str:
    if date_format is None:
        return "date"
    if date_format in FORMATS:
        return FORMATS[date_format]
    has_day = re.search(r"%-?j", date_format) or all(
        re.search(f"%-?[{letters}]", date_format) for letters in ("mbB", "d")
    )
    # DuckDB would fill in what is absent from 1900-01-01.
    if not (has_day and re.search(r"%-?[Yy]", date_format)):
        raise Error(
            f"--date-format is one of {', '.join(FORMATS)}, or has a year, a month and a day, "
            f"as '%d/%m/%y %H:%M' does; got {date_format!r}"
        )
    return f"try_strptime({TEXT}, {literal(date_format)})"


def order_of(engine: "DuckDBPyConnection", column: str) -> str | None:
    """For dates whose year is last, "day-first" or "month-first", as a day past the 12th shows."""
    first = first_of(engine, f"SELECT {TEXT} FROM cells WHERE date IS NOT NULL")
    if first is None or not re.match(YEAR_LAST, first):
        return None
    left, right = (f"TRY_CAST(regexp_extract({TEXT}, '{YEAR_LAST}', {n}) AS INT)" for n in (1, 2))
    telling = f"SELECT {left} > 12 FROM cells WHERE {left} > 12 OR {right} > 12"
    is_day_first = first_of(engine, telling)
    if is_day_first is None:
        raise Error(
            f"in the column {column!r}, the day or the month could come first, as in {first!r}: "
            "give --date-format day-first or --date-format month-first"
        )
    return "day-first" if is_day_first else "month-first"


def first_of(engine: "DuckDBPyConnection", query: str) -> Any:
    """The query's first value, or None. The file is read only as far as that."""
    rows = engine.sql(query).limit(1).fetchall()
    return rows[0][0] if rows else None


def advice_for(cell: str, date_format: str | None, is_first: bool) -> str:
    """What to do about a cell that could not be read as a date."""
    if re.match(YEAR_LAST, cell) and not date_format:
        return (
            "has its year last, unlike the dates above it: "
            "give --date-format day-first or --date-format month-first"
        )
    if not is_first:
        return (
            "is no date like those above it: correct it, "
            + ("give another --date-format, " if date_format else "")
            + "or remove its row if that is a total or a second header"
        )
    if date_format:
        return f"is no date in the format {date_format}: correct it, or give another --date-format"
    if re.fullmatch(r"\d{5}(\.\d+)?", cell):
        return "is no date: if it is a spreadsheet's number for one, give --date-format excel"
    if re.fullmatch(r"20\d{8}(\d\d){0,2}", cell):
        digits = "%Y%m%d%H%M%S"[: len(cell) - 2]
        return f"is no date: if it is a date and a time, give --date-format {digits}"
    if re.fullmatch(r"\d{9,19}(\.\d+)?", cell):
        return "is no date: if it is a Unix time, give --date-format unix and a --time-zone"
    if short := re.fullmatch(SHORT_YEAR, cell):
        time = " %H:%M:%S"[: 3 * len(re.findall(r"\d+", short["time"]))]
        formats = [f"'{short['mark'].join(order)}{time}'" for order in ORDERS]
        return f"has a year of two digits: give --date-format {' or '.join(formats)}"
    return (
        "is no date that can be read without doubt: correct it, "
        "or give its format, as in --date-format '%d/%m/%y %H:%M'"
    )
