"""What a notebook shows. Colours are translucent over the page's own, so they suit any theme."""

import calendar
import datetime as dt
import itertools
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ._native import Bitmap, SignIns

if TYPE_CHECKING:
    from ._table import Table

MAX_BYTES = 32
MAX_MONTHS = 12
MAX_ROWS = 30
MAX_AGES = 16
MAX_TEXT = 60
TABLE = "border-collapse:collapse;border:0;color:inherit;margin:0;font-variant-numeric:tabular-nums"
CAPTION = "text-align:left;color:inherit;caption-side:top;white-space:nowrap;padding:4px 0"
CELL = "padding:2px 7px;border:0;text-align:right;white-space:nowrap;"
FAINT = "opacity:.7;font-weight:400;"


def shade(strength: float) -> str:
    return f"background:rgba(47,129,247,{0.6 * strength:.2f});"


def cell(text: object, style: str = "", tag: str = "td") -> str:
    return f'<{tag} style="{CELL}{style}">{escape(str(text))}</{tag}>'


def heading(text: object) -> str:
    return cell(text, FAINT, "th")


def grid(caption: str, rows: Iterable[Iterable[str]]) -> str:
    body = "".join(f'<tr style="background:none">{"".join(row)}</tr>' for row in rows)
    title = f'<caption style="{CAPTION}">{escape(caption)}</caption>'
    return f'<table style="{TABLE}">{title}{body}</table>'


def page(*parts: str, note: str = "") -> str:
    note = note and f'<div style="{FAINT}flex-basis:100%">{escape(note)}</div>'
    style = (
        "display:flex;flex-wrap:wrap;align-items:start;gap:6px 24px;overflow-x:auto;font-size:13px"
    )
    return f'<div style="{style}">{"".join(parts)}{note}</div>'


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


def first_of(shown: int, total: int, what: str) -> str:
    return f"The first {shown} of {total:,} {what}. " if total > shown else ""


def bitmap_html(bitmap: Bitmap) -> str:
    rows = [[*map(heading, ["byte", "hex", "offset"]), *(heading(f"+{bit}") for bit in range(8))]]
    for at, byte in enumerate(bitmap.getrange(0, MAX_BYTES - 1)):
        bits = (cell(bit, shade(1) if bit == "1" else FAINT) for bit in f"{byte:08b}")
        rows.append([heading(at), cell(f"{byte:02x}"), heading(at * 8), *bits])
    caption = f"Bitmap: {bitmap.bitcount():,} set in {len(bitmap):,} bytes"
    return page(grid(caption, rows), note=first_of(MAX_BYTES, len(bitmap), "bytes"))


def sign_ins_html(sign_ins: SignIns) -> str:
    dates = sign_ins.dates()
    if not dates:
        return page("No day is signed.")
    first, last = (date.year * 12 + date.month - 1 for date in (dates[0], dates[-1]))
    numbers = range(max(first, last + 1 - MAX_MONTHS), last + 1)
    months = [month_html(sign_ins, dt.date(number // 12, number % 12 + 1, 1)) for number in numbers]
    note = (
        f"{len(dates):,} days signed, from {dates[0]} to {dates[-1]}. Unknown days are struck out."
    )
    return page(
        *months,
        note=note + (f" The last {MAX_MONTHS} months are shown." if numbers[0] > first else ""),
    )


def month_html(sign_ins: SignIns, first: dt.date) -> str:
    last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
    month = sign_ins.month_grid(first.isoformat()[:7], last)
    styles = {"signed": shade(1), "unknown": f"{FAINT}text-decoration:line-through;"}
    weeks = (
        [cell(day.date.day, styles.get(day.state, "")) if day else cell("") for day in week]
        for week in month.weeks
    )
    names = map(heading, ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"])
    return grid(first.isoformat()[:7], [names, *weeks])


def text_rows(table: "Table") -> list[list[str]]:
    return [[shown(value, name) for name, value in row.items()] for row in table._head(MAX_ROWS)]


def table_text(table: "Table") -> str:
    rows = [table.columns, *text_rows(table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return "\n".join([table.title, *lines, first_of(MAX_ROWS, len(table), "rows")]).rstrip()


def table_html(table: "Table") -> str:
    if table.kind == "retention" and len(table):
        return triangle_html(table)
    rows = [map(heading, table.columns), *(map(cell, row) for row in text_rows(table))]
    return page(grid(table.title, rows), note=first_of(MAX_ROWS, len(table), "rows"))


def triangle_html(table: "Table") -> str:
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
