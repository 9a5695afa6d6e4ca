"""The picture of a comparison: each difference with its interval, around a line at zero."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._display import bracket_name
from .marks import GREY, MAX_LABELS, lanes
from .series import Array, Series, step_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# With more intervals than this, their figures would run into each other.
MAX_FIGURES = 4
MAX_TICKS = 8
# What a tick is sorted by, and last its text.
Tick = tuple[Any, ...]


def intervals(groups: list[Series], ax: "Axes") -> None:
    rows = [rows_to_draw(one) for one in groups]
    ticks = sorted({tick for found in rows for tick in found})
    place_of = {tick: place for place, tick in enumerate(ticks)}
    offsets, _ = lanes(groups)
    has_figures = len(ticks) * len(groups) <= MAX_FIGURES
    for one, found, offset in zip(groups, rows, offsets, strict=True):
        places = np.array([place_of[tick] for tick in found]) + offset
        picked = list(found.values())
        middle, low, high = (100 * one[name][picked] for name in ("difference", "low", "high"))
        if one.is_other:
            ax.plot(places, middle, "_", color=GREY, label=one.label)
            continue
        size = 6 if len(ticks) <= MAX_LABELS else 3
        [points] = ax.plot(places, middle, "o", markersize=size, label=one.label)
        ax.vlines(places, low, high, color=points.get_color(), linewidth=size / 3)
        if has_figures:
            write_figures(ax, places, middle, low, high)
    ax.axhline(0, color="black", linewidth=0.8)
    shown = range(0, len(ticks), max(1, -(-len(ticks) // MAX_TICKS)))
    ax.set_xticks(shown, [ticks[place][-1] for place in shown], parse_math=False)
    ax.set_xlim(-0.5, max(len(ticks), 1) - 0.5)
    if "date" in groups[0].table.columns:
        ax.set_xlabel(
            f"conversion to {step_names(groups[0])[-1]}, by period of entry", parse_math=False
        )
    elif "age" in groups[0].table.columns:
        ax.set_xlabel("retention at each age")
    ax.set_ylabel("difference in percentage points,\nwith its 95% interval")
    ax.margins(y=0.12)


def rows_to_draw(one: Series) -> dict[Tick, int]:
    """The row at each tick. A funnel's first step is left out, as it is everyone in each group."""
    columns = one.table.columns
    if "step" not in columns:
        if "age_to" in columns:
            spans = zip(one["age"], one["age_to"], strict=True)
            return {(*span, bracket_name(*span)): row for row, span in enumerate(spans)}
        return {(age, str(age)): row for row, age in enumerate(one["age"])}
    steps, names = one["step"], step_names(one)
    if "date" in columns:
        last = np.flatnonzero(steps == steps.max())
        return {(str(one["date"][row]),): int(row) for row in last}
    return {(step, names[row]): row for row, step in enumerate(steps) if step > 1}


def write_figures(ax: "Axes", places: Array, middle: Array, low: Array, high: Array) -> None:
    for place, difference, least, most in zip(places, middle, low, high, strict=True):
        if not np.isnan(difference):
            text = f"{difference:+.1f}\n{least:+.1f} to {most:+.1f}"
            ax.annotate(
                text, (place, difference), (8, 0), textcoords="offset points", va="center", size=9
            )
