"""A picture for each kind of table."""

import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ._extras import require
from ._types import Tabular

if TYPE_CHECKING:
    from matplotlib.axes import Axes

dates = require("matplotlib.dates", "plot")
ticker = require("matplotlib.ticker", "plot")

BLUE, GREEN, AMBER, RED = "#2f81f7", "#2da44e", "#d4a72c", "#e5534b"
MAX_LABELS = 16
MAX_LEADERS = 30
FEW_DATES = 5
# What a cell needs to hold a percentage.
CELL_INCHES = 0.35


def plot(table: Tabular, ax: "Axes | None") -> "Axes":
    if ax is None:
        _, ax = require("matplotlib.pyplot", "plot").subplots(
            figsize=(8, 4.5), layout="constrained"
        )
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(textwrap.fill(table.title, 90), loc="left", fontsize=10)
    if len(table):
        PLOTS[table.kind](table, ax)
    return ax


def date_axis(table: Tabular, ax: "Axes") -> None:
    if len(table) <= FEW_DATES:
        ax.set_xticks(table["date"], table["date"].astype(str))
        return
    locator = dates.AutoDateLocator(minticks=3)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def whole_numbers(ax: "Axes", label: str) -> None:
    ax.set_xlabel(label)
    ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def user_axis(ax: "Axes") -> None:
    ax.set_ylabel("users")
    ax.yaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter("{x:,.0f}")


def line(ax: "Axes", table: Tabular, x: str, y: str) -> None:
    ax.plot(table[x], table[y], marker="o" if len(table) <= MAX_LABELS else "", label=table.title)
    # Later lines on the same axes still rescale them.
    ax.update_datalim([(ax.dataLim.x0, 0)])
    ax.lines[-1].sticky_edges.y.append(0)
    ax.autoscale_view()


def active(table: Tabular, ax: "Axes") -> None:
    line(ax, table, "date", "users")
    date_axis(table, ax)
    user_axis(ax)


def stickiness(table: Tabular, ax: "Axes") -> None:
    line(ax, table, "date", "stickiness")
    date_axis(table, ax)
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))


def average(table: Tabular, ax: "Axes") -> None:
    line(ax, table, "age", "rate")
    whole_numbers(ax, "age")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))


def retention(table: Tabular, ax: "Axes") -> None:
    cohorts, rows = np.unique(table["cohort"], return_inverse=True)
    rates = np.full((len(cohorts), table["age"].max() + 1), np.nan)
    rates[rows, table["age"]] = table["rate"]
    # Age 0 is nearly always everyone, and would wash the others out.
    strongest = np.nanmax(rates[:, 1:], initial=0) or 1
    image = ax.imshow(
        rates, cmap="Blues", vmin=0, vmax=strongest, aspect="auto", interpolation="nearest"
    )
    every = -(-len(cohorts) // MAX_LABELS)
    ax.set_yticks(range(0, len(cohorts), every), cohorts[::every].astype(str))
    ax.set_ylabel("cohort")
    ax.spines[:].set_visible(False)
    whole_numbers(ax, "age")
    if rates.shape[1] * CELL_INCHES > ax.bbox.width / ax.figure.dpi:
        ax.figure.colorbar(image, ax=ax, format=ticker.PercentFormatter(1))
        return
    ax.set_xticks(range(rates.shape[1]))
    for row, age in np.argwhere(~np.isnan(rates)):
        colour = "white" if rates[row, age] > 0.6 * strongest else "black"
        ax.text(age, row, f"{rates[row, age]:.0%}", ha="center", va="center", color=colour, size=9)


def lifecycle(table: Tabular, ax: "Axes") -> None:
    gaps = np.diff(table["date"]).astype(int)
    width = 0.85 * (gaps.min() if len(gaps) else 1)
    below = np.zeros(len(table))
    for name, colour in [("returning", BLUE), ("resurrected", AMBER), ("new", GREEN)]:
        ax.bar(table["date"], table[name], width, bottom=below, color=colour, label=name)
        below = below + table[name]
    ax.bar(table["date"], -table["dormant"], width, color=RED, label="dormant")
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    date_axis(table, ax)
    user_axis(ax)


def days_active(table: Tabular, ax: "Axes") -> None:
    ax.bar(table["days"], table["users"], color=BLUE)
    whole_numbers(ax, "days active")
    user_axis(ax)


def streak_histogram(table: Tabular, ax: "Axes") -> None:
    cut = table["truncated"]
    ax.bar(table["length"][~cut], table["users"][~cut], color=BLUE, label="exactly")
    ax.bar(table["length"][cut], table["users"][cut], color=AMBER, label="at least")
    ax.legend(frameon=False)
    whole_numbers(ax, "current streak, in days")
    user_axis(ax)


def streaks(table: Tabular, ax: "Axes") -> None:
    for name, colour, side in [("current", BLUE, -0.2), ("longest", AMBER, 0.2)]:
        users = np.bincount(table[name])[1:]
        ax.bar(np.arange(1, len(users) + 1) + side, users, 0.4, color=colour, label=name)
    ax.legend(frameon=False)
    whole_numbers(ax, "streak, in days")
    user_axis(ax)


def leaderboard(table: Tabular, ax: "Axes") -> None:
    rows = table._head(MAX_LEADERS)
    for name, colour, side in [("current", BLUE, -0.2), ("longest", AMBER, 0.2)]:
        ax.barh(
            np.arange(len(rows)) + side, [row[name] for row in rows], 0.4, color=colour, label=name
        )
    labels = [f"{str(row['uid'])[:40]}  #{row['rank']}" for row in rows]
    ax.set_ylabel("uid and rank")
    # matplotlib reads text between dollar signs as a formula.
    ax.set_yticks(range(len(rows)), labels, parse_math=False)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    whole_numbers(ax, "streak, in days")


PLOTS: dict[str, Callable[[Tabular, "Axes"], None]] = {
    draw.__name__: draw
    for draw in (
        active,
        stickiness,
        average,
        retention,
        lifecycle,
        days_active,
        streak_histogram,
        streaks,
        leaderboard,
    )
}
