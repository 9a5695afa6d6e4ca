"""A picture for each kind of table."""

import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._display import caption
from .._extras import require
from .._types import Tabular
from . import comparisons, counts, funnels, retention
from .marks import UNFINISHED, count_axis, rate_axis
from .series import Series, series_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH_INCHES, HEIGHT_INCHES = 8, 4.5
# What a bar or an interval needs for its line of text, and the most that all of them get.
ROW_INCHES, MAX_HEIGHT_INCHES = 0.22, 12
TITLE_LETTERS_PER_INCH = 11

PLOTS: dict[str, Callable[[list[Series], "Axes"], None]] = {
    "active": counts.over_time("users", count_axis),
    "average": retention.curves,
    "bracket_average": retention.bracket_bars,
    "brackets": retention.brackets,
    "comparison": comparisons.intervals,
    "days_active": counts.histogram("days active"),
    "funnel": funnels.steps,
    "funnel_days": counts.histogram("days from the first step to the last"),
    "funnel_periods": funnels.periods,
    "leaderboard": counts.leaderboard,
    "lifecycle": counts.lifecycle,
    "points": counts.over_time("points", count_axis),
    "retention": retention.triangle,
    "rewards": counts.over_time("rewards", count_axis),
    "stickiness": counts.over_time("stickiness", rate_axis),
    "streak_histogram": counts.streak_histogram,
    "streaks": counts.streaks,
    "users": counts.streaks,
}


def plot(table: Tabular, ax: "Axes | None", label: str | None) -> "Axes":
    groups = series_of(table, label)
    if ax is None:
        ax = new_axes(table.kind, groups)
    ax.spines[["top", "right"]].set_visible(False)
    if groups:
        PLOTS[table.kind](groups, ax)
        last = {UNFINISHED, *(one.label for one in groups if one.is_other)}
        legend(ax, last, is_named=label is not None or "group" in table.columns)
    # A legend beside the axes takes some of their width later.
    inches = 0.85 * ax.bbox.width / ax.figure.dpi
    title = textwrap.fill(caption(table), int(inches * TITLE_LETTERS_PER_INCH), max_lines=8)
    ax.set_title(title, loc="left", fontsize=10, parse_math=False)
    return ax


def new_axes(kind: str, groups: list[Series]) -> "Axes":
    height = HEIGHT_INCHES
    if kind == "funnel":
        rows = sum(len(one) for one in groups if not one.is_other)
        height = min(max(height, 1.5 + rows * ROW_INCHES), MAX_HEIGHT_INCHES)
    pyplot = require("matplotlib.pyplot", "plot")
    ax: Axes = pyplot.subplots(figsize=(WIDTH_INCHES, height), layout="constrained")[1]
    return ax


def legend(ax: "Axes", last: set[str], is_named: bool) -> None:
    """Has every label that was drawn, once, with those of `last` at the end."""
    handles, labels = ax.get_legend_handles_labels()
    named = dict(zip(labels, handles, strict=True))
    if len(named) > 1 or (named and is_named):
        texts = sorted(named, key=lambda text: text in last)
        lines = [textwrap.fill(text, 24) for text in texts]
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        box = ax.legend([named[text] for text in texts], lines, frameon=False, **place)
        for text in box.get_texts():
            # matplotlib reads text between dollar signs as a formula.
            text.set_parse_math(False)
