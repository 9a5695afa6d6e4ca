"""Pictures of funnels: the steps with their drop-off, and conversion over time."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np

from .marks import GREY, date_axis, lanes, line, rate_axis, style_of, ticker
from .series import Array, Series, legible, step_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The room for the text after a bar, where a full bar is 1.
TEXT_WIDTH = 0.6


def steps(groups: list[Series], ax: "Axes") -> None:
    """Groups differ in size, so their bars show the share of each one's first step."""
    offsets, height = lanes(groups)
    for one, offset in zip(groups, offsets, strict=True):
        if one.is_other:
            ax.plot(one["rate"], one["step"] + offset, "|", color=GREY, label=one.label)
        else:
            step_bars(ax, one, one["step"] + offset, 0.92 * height)
    names = [textwrap.fill(name, 20) for name in step_names(groups[0])]
    ax.set_yticks(groups[0]["step"], names, parse_math=False)
    longest = max(np.nan_to_num(one["rate"][1:]).max(initial=0) for one in groups)
    ax.set(xlim=(0, max(1.25, longest + TEXT_WIDTH)), ylim=(len(names) + 0.5, 0.5))
    ax.set_xticks(np.linspace(0, 1, 5))
    ax.spines["bottom"].set_bounds(0, 1)
    ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))


def step_bars(ax: "Axes", one: Series, middles: Array, height: float) -> None:
    """Each bar goes on, pale, to the length of the one before: those are the users it lost."""
    rates = np.nan_to_num(one["rate"])
    drawn = ax.barh(middles, rates, height, label=one.label)
    colour = drawn[0].get_facecolor()
    ax.barh(middles[1:], -np.diff(rates), height, rates[1:], color=colour, alpha=0.15)
    users = one["users"].tolist()
    texts = [f"{users[0]:,}"]
    for before, count, rate in zip(users, users[1:], rates[1:], strict=False):
        lost = (
            f"{count:,} ({percent(rate)}), {percent(1 - count / before)} drop-off"
            if before
            else "0"
        )
        texts.append(lost)
    ax.bar_label(drawn, texts, padding=4, size=9)


def percent(share: float) -> str:
    """Only nobody is 0%, and only everybody is 100%."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def periods(groups: list[Series], ax: "Axes") -> None:
    """A line for each later step or, with groups, each group's line for the last step."""
    table = groups[0].table
    names = dict(zip(groups[0]["step"], step_names(groups[0]), strict=True))
    last = max(names)
    is_grouped = "group" in table.columns
    for one in groups:
        for step in [last] if is_grouped else list(names)[1:] or [last]:
            rows = one["step"] == step
            style = style_of(one) if is_grouped else {"label": legible(names[step])}
            line(ax, one["date"][rows], one["rate"][rows], one.complete[rows], **style)
    date_axis(ax, np.unique(table["date"]))
    ax.set_xlabel("period of entry")
    reached = names[last] if is_grouped or len(names) < 3 else "each step"
    rate_axis(ax, f"conversion from {names[1]} to {reached}")
    ax.yaxis.label.set_parse_math(False)
