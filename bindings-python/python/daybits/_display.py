"""How sign-ins and tables show, in a notebook and as text."""

import calendar
import datetime as dt
import itertools
from collections.abc import Callable

import numpy as np

from ._html import FAINT, cell, first_of, grid, heading, page, shade
from ._results import Grid
from ._types import Tabular

MonthGrid = Callable[[str, dt.date], Grid]

MAX_MONTHS = 12
MAX_ROWS = 30
MAX_AGES = 16
MAX_TEXT = 60


def shown(value: object, name: str = "") -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:,.1f}" if name == "dau" else f"{value:.1%}"
        case int() if name != "uid":
            return f"{value:,}"
    return str(value) if len(str(value)) <= MAX_TEXT else f"{str(value)[:MAX_TEXT]}..."


def sign_ins_html(dates: list[dt.date], month_grid: MonthGrid) -> str:
    if not dates:
        return page("No day is signed.")
    first, last = (date.year * 12 + date.month - 1 for date in (dates[0], dates[-1]))
    numbers = range(max(first, last + 1 - MAX_MONTHS), last + 1)
    months = [
        month_html(month_grid, dt.date(number // 12, number % 12 + 1, 1)) for number in numbers
    ]
    note = (
        f"{len(dates):,} days signed, from {dates[0]} to {dates[-1]}. Unknown days are struck out."
    )
    return page(
        *months,
        note=note + (f" The last {MAX_MONTHS} months are shown." if numbers[0] > first else ""),
    )


def month_html(month_grid: MonthGrid, first: dt.date) -> str:
    last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
    month = month_grid(first.isoformat()[:7], last)
    styles = {"signed": shade(1), "unknown": f"{FAINT}text-decoration:line-through;"}
    weeks = (
        [cell(day.date.day, styles.get(day.state, "")) if day else cell("") for day in week]
        for week in month.weeks
    )
    names = map(heading, ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"])
    return grid(first.isoformat()[:7], [names, *weeks])


def text_rows(table: Tabular) -> list[list[str]]:
    return [[shown(value, name) for name, value in row.items()] for row in table._head(MAX_ROWS)]


def table_text(table: Tabular) -> str:
    rows = [table.columns, *text_rows(table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return "\n".join([table.title, *lines, first_of(MAX_ROWS, len(table), "rows")]).rstrip()


def table_html(table: Tabular) -> str:
    if table.kind == "retention" and len(table):
        return triangle_html(table)
    rows = [map(heading, table.columns), *(map(cell, row) for row in text_rows(table))]
    return page(grid(table.title, rows), note=first_of(MAX_ROWS, len(table), "rows"))


def triangle_html(table: Tabular) -> str:
    starts = np.flatnonzero(table["age"] == 0)
    ages = int(table["age"].max()) + 1
    # Age 0 is nearly always everyone, and would wash the others out.
    strongest = np.nanmax(table["rate"][table["age"] > 0], initial=1e-9)
    rows = [[*map(heading, ["cohort", "size", *range(min(ages, MAX_AGES))])]]
    for start, stop in itertools.islice(itertools.pairwise([*starts, len(table)]), MAX_ROWS):
        rates = table["rate"][start:stop][:MAX_AGES]
        cells = (
            cell("") if np.isnan(rate) else cell(f"{rate:.0%}", shade(min(1, rate / strongest)))
            for rate in rates
        )
        rows.append([heading(table["cohort"][start]), cell(f"{table['size'][start]:,}"), *cells])
    note = first_of(MAX_ROWS, len(starts), "cohorts") + first_of(MAX_AGES, ages, "ages")
    return page(grid(table.title, rows), note=note)
