"""Pictures of counts: over time, by days, and of streaks."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from .marks import (
    AMBER,
    BLUE,
    GREEN,
    RED,
    UNFINISHED,
    bars,
    count_axis,
    date_axis,
    lanes,
    line,
    style_of,
    whole_numbers,
)
from .series import Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LEADERS = 30
MAX_GROUPED_BARS = 64


def over_time(
    column: str, axis: Callable[["Axes", str], None]
) -> Callable[[list[Series], "Axes"], None]:
    def draw(groups: list[Series], ax: "Axes") -> None:
        for one in groups:
            line(ax, one["date"], one[column], one.complete, **style_of(one))
        date_axis(ax, groups[0]["date"])
        axis(ax, column)

    return draw


def histogram(label: str) -> Callable[[list[Series], "Axes"], None]:
    def draw(groups: list[Series], ax: "Axes") -> None:
        side_by_side(ax, groups, "days")
        whole_numbers(ax, label)
        count_axis(ax)

    return draw


def side_by_side(ax: "Axes", groups: list[Series], column: str) -> None:
    """Each group's users at each value of a column: as bars, or as lines if bars would be thin."""
    has_room = len(groups) == 1 or (
        len(groups[0].table) <= MAX_GROUPED_BARS and not groups[-1].is_other
    )
    offsets, width = lanes(groups)
    for one, offset in zip(groups, offsets, strict=True):
        if has_room:
            bars(ax, one[column] + offset, one["users"], width, label=one.label)
        else:
            line(ax, one[column], one["users"], **style_of(one))


def lifecycle(groups: list[Series], ax: "Axes") -> None:
    days = groups[0]["date"]
    if len(groups) > 1:
        # Stacks of several groups cannot be read, so each shows what it gained less what it lost.
        for one in groups:
            change = one["new"] + one["resurrected"] - one["dormant"]
            line(ax, days, change, one.complete, **style_of(one))
        date_axis(ax, days)
        return count_axis(ax, "new and resurrected, less dormant")
    [rows] = groups
    width = 0.85 * (np.diff(days).astype(int).min() if len(days) > 1 else 1)
    top = np.zeros(len(days))
    for name, colour in [("returning", BLUE), ("resurrected", AMBER), ("new", GREEN)]:
        bars(ax, days, rows[name], width, top, color=colour, label=name)
        top = top + rows[name]
    bars(ax, days, -rows["dormant"], width, color=RED, label="dormant")
    if (cut := ~rows.complete).any():
        veil = {"color": "#ffffff90", "edgecolor": "#888", "hatch": "////", "linewidth": 0}
        bars(
            ax,
            days[cut],
            (top + rows["dormant"])[cut],
            width,
            -rows["dormant"][cut],
            label=UNFINISHED,
            **veil,
        )
    date_axis(ax, days)
    return count_axis(ax)


def streak_histogram(groups: list[Series], ax: "Axes") -> None:
    one = groups[0]
    cut = one["truncated"]
    if len(groups) > 1:
        side_by_side(ax, groups, "length")
        for length in one["length"][cut]:
            ax.axvspan(
                length - 0.5,
                length + 0.5,
                color=AMBER,
                alpha=0.2,
                linewidth=0,
                zorder=0,
                label="at least",
            )
    else:
        bars(ax, one["length"][~cut], one["users"][~cut], color=BLUE, label="exactly")
        bars(ax, one["length"][cut], one["users"][cut], color=AMBER, label="at least")
    whole_numbers(ax, "current streak, in days")
    count_axis(ax)


def streaks(groups: list[Series], ax: "Axes") -> None:
    for name, colour, side in [("current", BLUE, -0.2), ("longest", AMBER, 0.2)]:
        users = np.bincount(groups[0][name])[1:]
        bars(
            ax, np.arange(1, len(users) + 1) + side, users, 0.4, color=colour, alpha=0.8, label=name
        )
    whole_numbers(ax, "streak, in days")
    count_axis(ax)


def leaderboard(groups: list[Series], ax: "Axes") -> None:
    rows = groups[0].table._rows_in(slice(MAX_LEADERS))
    for name, colour, side in [("current", BLUE, -0.2), ("longest", AMBER, 0.2)]:
        lengths = [row[name] for row in rows]
        ax.barh(np.arange(len(rows)) + side, lengths, 0.4, color=colour, label=name)
    labels = [f"{str(row['uid'])[:40]}  #{row['rank']}" for row in rows]
    ax.set_ylabel("uid and rank")
    ax.set_yticks(range(len(rows)), labels, parse_math=False)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    whole_numbers(ax, "streak, in days")
