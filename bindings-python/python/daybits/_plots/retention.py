"""Pictures of retention: the triangle, curves and brackets."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._display import bracket_name
from .marks import (
    GREY,
    MAX_LABELS,
    UNFINISHED,
    date_axis,
    lanes,
    line,
    rate_axis,
    style_of,
    ticker,
    whole_numbers,
)
from .series import MAX_GROUPS, Array, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What a cell needs to hold a percentage.
CELL_INCHES = 0.35


def curves(groups: list[Series], ax: "Axes") -> None:
    """Each group's rate at each age, over the cohorts whose cells are finished."""
    for one in groups:
        size, retained = (
            np.bincount(one["age"][one.complete], one[name][one.complete])
            for name in ("size", "retained")
        )
        line(ax, np.flatnonzero(size), retained[size > 0] / size[size > 0], **style_of(one))
    whole_numbers(ax, "age")
    rate_axis(ax, "retained")


def triangle(groups: list[Series], ax: "Axes") -> None:
    if "group" in groups[0].table.columns:
        return curves(groups, ax)
    [whole] = groups
    # An empty cohort has no rates, and would be a blank row.
    kept = whole["size"] > 0 if whole["size"].any() else slice(None)
    cells = {name: whole[name][kept] for name in ("cohort", "age", "size", "rate")}
    ages, complete = cells["age"], whole.complete[kept]
    rows = np.cumsum(ages == 0) - 1
    cohorts, sizes = cells["cohort"][ages == 0], cells["size"][ages == 0]
    rates = np.full((len(cohorts), ages.max() + 1), np.nan, np.float32)
    rates[rows, ages] = cells["rate"]
    # Age 0 is nearly always everyone, and would wash the others out.
    strongest = np.nanmax(rates[:, 1:], initial=0) or 1
    # There are not a thousand pixels to draw more cells in.
    step = -(-max(rates.shape) // 1000)
    extent = (-0.5, rates.shape[1] - 0.5, len(cohorts) - 0.5, -0.5)
    colours: dict[str, Any] = {"cmap": "Blues", "vmin": 0, "vmax": strongest}
    image = ax.imshow(
        rates[::step, ::step], extent=extent, aspect="auto", interpolation="nearest", **colours
    )

    shown = range(0, len(cohorts), -(-len(cohorts) // MAX_LABELS))
    ax.set_yticks(shown, [f"{cohorts[row]}  ({sizes[row]:,})" for row in shown])
    empty = np.count_nonzero(whole["age"] == 0) - len(cohorts)
    ax.set_ylabel(f"cohort (size), without {empty:,} empty" if empty else "cohort (size)")
    ax.spines[:].set_visible(False)
    whole_numbers(ax, "age")
    if not complete.all():
        x, y = ages[~complete], rows[~complete]
        ax.bar(
            x,
            1,
            1,
            y - 0.5,
            color="#ffffffb0",
            edgecolor="#ccc",
            hatch="////",
            linewidth=0,
            label=UNFINISHED,
        )
        ax.set_xlabel("age (hatched cells are unfinished)")
    if (
        rates.shape[1] * CELL_INCHES > ax.bbox.width / ax.figure.dpi
        or len(cohorts) > 2 * MAX_LABELS
    ):
        ax.figure.colorbar(image, ax=ax, format=ticker.PercentFormatter(1))
        return None
    ax.set_xticks(range(rates.shape[1]))
    for row, age, rate, is_complete in zip(rows, ages, cells["rate"], complete, strict=True):
        colour = "white" if rate > 0.6 * strongest and is_complete else "black"
        text = "" if np.isnan(rate) else f"{rate:.0%}"
        ax.text(age, row, text, ha="center", va="center", color=colour, size=9)
    return None


def brackets(groups: list[Series], ax: "Axes") -> None:
    """A line for each bracket over the cohorts, where there is a trend to see and room for it."""
    table = groups[0].table
    cohorts, spans = np.unique(table["cohort"]), spans_of(groups)
    if "group" in table.columns or len(cohorts) == 1 or len(spans) > MAX_GROUPS:
        return bracket_bars(groups, ax)
    [one] = groups
    for span in spans:
        rows = rows_of(one, span)
        name = bracket_name(*span)
        line(ax, one["cohort"][rows], one["rate"][rows], one.complete[rows], label=name)
    date_axis(ax, cohorts)
    ax.set_xlabel("cohort")
    return rate_axis(ax, "retained")


def bracket_bars(groups: list[Series], ax: "Axes") -> None:
    """Each group's rate in each bracket over all its cohorts, side by side."""
    spans = spans_of(groups)
    offsets, width = lanes(groups)
    for one, offset in zip(groups, offsets, strict=True):
        places = np.arange(len(spans)) + offset
        rates = [pooled_rate(one, rows_of(one, span)) for span in spans]
        if one.is_other:
            ax.plot(places, rates, "_", color=GREY, label=one.label)
            continue
        drawn = ax.bar(places, rates, 0.92 * width, label=one.label)
        if len(spans) / width <= MAX_LABELS:
            texts = ["" if np.isnan(rate) else f"{rate:.0%}" for rate in rates]
            ax.bar_label(drawn, texts, padding=2, size=9)
    shown = range(0, len(spans), -(-len(spans) // MAX_GROUPS))
    ax.set_xticks(shown, [bracket_name(*spans[place]) for place in shown])
    ax.margins(y=0.1)
    ax.set_xlabel("days since each user's first day")
    rate_axis(ax, "retained")


def spans_of(groups: list[Series]) -> list[tuple[int, int]]:
    """The first and last age of each bracket."""
    table = groups[0].table
    return sorted(set(zip(table["age"].tolist(), table["age_to"].tolist(), strict=True)))


def rows_of(one: Series, span: tuple[int, int]) -> Array:
    rows: Array = (one["age"] == span[0]) & (one["age_to"] == span[1])
    return rows


def pooled_rate(one: Series, rows: Array) -> float:
    size = one["size"][rows].sum()
    return float(one["retained"][rows].sum() / size) if size else np.nan
