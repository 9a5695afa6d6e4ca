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
        case float() if name in ("difference", "low", "high"):
            return f"{100 * value:+z.1f} pp"
        case float():
            return f"{value:,.1f}" if name == "dau" else f"{value:.1%}"
        case int() if name != "uid":
            return f"{value:,}"
    return str(value)


def shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}..."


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


def caption(table: Tabular) -> str:
    among = table._among
    return table.title if among is None else f"{table.title}, among {among:,} selected users"


def bracket_name(first: int, last: int) -> str:
    return f"D{first}" if first == last else f"D{first}-{last}"


def groups_of(table: Tabular) -> list[tuple[str | None, slice]]:
    """Each group's rows. A table without groups has one, with no name."""
    if "group" not in table.columns:
        return [(None, slice(0, len(table)))]
    names = table["group"]
    edges = [0, *(np.flatnonzero(names[1:] != names[:-1]) + 1), len(table)]
    return [(names[start], slice(start, stop)) for start, stop in itertools.pairwise(edges)]


def ends(count: int, whole: bool) -> list[slice]:
    """All of so many rows, or their first and their last."""
    half = MAX_ROWS // 2
    return [slice(count)] if whole or count <= MAX_ROWS else [slice(half), slice(-half, None)]


def cut_note(count: int, what: str, whole: bool = False) -> str:
    is_cut = len(ends(count, whole)) > 1
    return f"The first and last {MAX_ROWS // 2} of {count:,} {what}. " if is_cut else ""


def text_rows(table: Tabular, whole: bool = False) -> list[list[str]]:
    rows: list[list[str]] = []
    for part in ends(len(table), whole):
        rows += [["..."] * len(table.columns)] if rows else []
        for row in table._rows_in(part):
            texts = (shown(value, name) for name, value in row.items())
            rows.append([text if whole else shortened(text) for text in texts])
    return rows


def table_text(table: Tabular) -> str:
    # An id must not move the cursor or change the terminal's colours.
    rows = [table.columns, *([printable(text) for text in row] for row in text_rows(table))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return "\n".join([caption(table), *lines, cut_note(len(table), "rows")]).rstrip()


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]


def table_html(table: Tabular, whole: bool = False) -> str:
    if table.kind == "retention" and len(table):
        return triangle_html(table, whole)
    rows = [map(heading, table.columns), *(map(cell, row) for row in text_rows(table, whole))]
    return page(grid(caption(table), rows), note=cut_note(len(table), "rows", whole))


def triangle_html(table: Tabular, whole: bool) -> str:
    cohorts = list(itertools.pairwise([*np.flatnonzero(table["age"] == 0), len(table)]))
    ages = int(table["age"].max()) + 1
    width = ages if whole else min(ages, MAX_AGES)
    labels = [name for name in ("group", "cohort") if name in table.columns]
    complete = table["complete"] if "complete" in table.columns else np.ones(len(table), bool)
    # Age 0 is nearly always everyone, and would wash the others out.
    strongest = np.nanmax(table["rate"][table["age"] > 0], initial=1e-9)

    def rate_cell(row: int) -> str:
        rate = table["rate"][row]
        if np.isnan(rate):
            return cell("")
        if not complete[row]:
            return cell(f"{rate:.0%}*", f"{FAINT}font-style:italic;")
        return cell(f"{rate:.0%}", shade(min(1, rate / strongest)))

    rows = [[*map(heading, [*labels, "size", *range(width)])]]
    for part in ends(len(cohorts), whole):
        rows += [[heading("...")]] if len(rows) > 1 else []
        for start, stop in cohorts[part]:
            names = (heading(shortened(str(table[name][start]))) for name in labels)
            rates = map(rate_cell, range(start, stop)[:width])
            rows.append([*names, cell(f"{table['size'][start]:,}"), *rates])
    note = cut_note(len(cohorts), "cohorts", whole) + first_of(width, ages, "ages")
    return page(grid(caption(table), rows), note=note + ("" if complete.all() else "* Unfinished."))
