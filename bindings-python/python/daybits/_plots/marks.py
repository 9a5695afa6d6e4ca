"""The axes, lines and bars that the pictures are made of."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._extras import require
from .series import Array, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

dates = require("matplotlib.dates", "plot")
ticker = require("matplotlib.ticker", "plot")

BLUE, GREEN, AMBER, RED, GREY = "#2f81f7", "#2da44e", "#d4a72c", "#e5534b", "#b8bec6"
MARKERS = "os^Dv"
MAX_LABELS = 16
# Each bar is an object of its own, so past this many they are drawn as one outline.
MAX_BARS = 120
FEW_DATES = 5
UNFINISHED = "unfinished"


def date_axis(ax: "Axes", days: Array) -> None:
    if len(days) <= FEW_DATES:
        ax.set_xticks(days, days.astype(str))
        return
    locator = dates.AutoDateLocator(minticks=3)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def whole_numbers(ax: "Axes", label: str) -> None:
    ax.set_xlabel(label)
    ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def count_axis(ax: "Axes", label: str = "users") -> None:
    ax.set_ylabel(label)
    ax.yaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter("{x:,.0f}")


def rate_axis(ax: "Axes", label: str) -> None:
    ax.set_ylabel(label)
    ax.yaxis.set_major_locator(ticker.MaxNLocator(steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")


def style_of(one: Series) -> dict[str, Any]:
    """Every second group is dashed, with smaller points, so an equal group shows through it."""
    if one.is_other:
        return {"label": one.label, "color": GREY, "linewidth": 0.7, "markersize": 2, "zorder": 1}
    is_second = one.place % 2 == 1
    return {
        "label": one.label,
        "linestyle": (0, (3, 2)) if is_second else "-",
        "marker": MARKERS[one.place % len(MARKERS)],
        "markersize": 4 if is_second else 7,
    }


def line(ax: "Axes", x: Array, y: Array, complete: Array | None = None, **style: Any) -> None:
    """Unfinished points are hollow, and joined to the rest by dots."""
    marker = style.pop("marker", "o")
    if len(x) > MAX_LABELS:
        marker = ""
    cut = np.zeros(len(x), bool) if complete is None else ~complete
    [drawn] = ax.plot(x, np.where(cut, np.nan, y) if cut.any() else y, marker=marker, **style)
    drawn.sticky_edges.y.append(0)
    if cut.any():
        alike: dict[str, Any] = {
            "color": drawn.get_color(),
            "linewidth": drawn.get_linewidth(),
            "markersize": drawn.get_markersize(),
            "zorder": drawn.get_zorder(),
        }
        is_near_cut = np.convolve(cut, [1, 1, 1])[1:-1] > 0
        ax.plot(x, np.where(is_near_cut, y, np.nan), ":", **alike)
        ax.plot(x[cut], y[cut], marker or ",", markerfacecolor="white", **alike)
        ax.plot([], [], ":o", color="grey", markerfacecolor="white", label=UNFINISHED)
    # Later lines on the same axes still rescale them.
    ax.update_datalim([(ax.dataLim.x0, 0)])
    ax.autoscale_view()


def bars(
    ax: "Axes", x: Array, heights: Array, width: float = 0.8, base: Any = 0, **style: Any
) -> None:
    if len(x) <= MAX_BARS:
        ax.bar(x, heights, width, bottom=base, **style)
    else:
        ax.fill_between(x, base, base + heights, step="mid", linewidth=0, **style)


def lanes(groups: list[Series]) -> tuple[Array, float]:
    """How far from a tick each group's bar is, and a bar's width. The others share one lane."""
    named = sum(not one.is_other for one in groups)
    count = min(named + 1, len(groups))
    width = 0.8 / count
    return (np.minimum(np.arange(len(groups)), named) - (count - 1) / 2) * width, width
