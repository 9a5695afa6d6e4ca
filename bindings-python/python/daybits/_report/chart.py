"""Users over time. Labels are HTML, and so keep their size on a phone."""

import datetime as dt
import math
from collections.abc import Sequence

from .markup import Html, count, opening, tag

Series = dict[dt.date, int]
MOST_TICKS = 4


def lines(series: dict[str, Series], dates: list[dt.date], is_open: bool, name: str) -> Html:
    """With `is_open`, the last point is hollow, and joined by dots. `name` must be unique."""
    top = round_up(max(one.get(date, 0) for one in series.values() for date in dates))
    across = {date: 100 * (place + 0.5) / len(dates) for place, date in enumerate(dates)}
    shapes, dots, keys = [], [], []
    for number, (label, users) in enumerate(series.items()):
        kind = f"series{number}"
        points = [(across[date], 100 - 100 * users[date] / top) for date in dates if date in users]
        shapes.append(polyline(points[:-1] if is_open else points, kind))
        if is_open:
            shapes.append(polyline(points[-2:], f"{kind} open"))
        place = "left:{:.2f}%;top:{:.2f}%".format(*points[-1])
        dots.append(tag("i", style=place, kind=f"{kind} open" if is_open else kind))
        keys.append(tag("span", label, kind=kind))
    if is_open:
        keys.append(tag("span", "may be unfinished", kind="open"))

    step = math.ceil(len(dates) / MOST_TICKS)
    ticks = (
        tag("span", date, style=f"left:{across[date]:.2f}%") for date in dates[step // 2 :: step]
    )
    return tag(
        "figure",
        tag("div", *(tag("span", count(users)) for users in (top, top // 2, 0)), kind="counts"),
        tag("div", picture(*shapes), *dots, picker(series, dates, is_open, name), kind="plot"),
        tag("div", *ticks, kind="dates"),
        tag("figcaption", *keys),
    )


def picker(series: dict[str, Series], dates: list[dt.date], is_open: bool, name: str) -> Html:
    """A radio button over each date, so that a tap or an arrow key shows it with no script."""
    chosen = dates[-2] if is_open and len(dates) > 1 else dates[-1]
    buttons = []
    for date in dates:
        figures = [
            f"{label} {count(users[date])}" for label, users in series.items() if date in users
        ]
        when = f"{date}, so far" if is_open and date == dates[-1] else str(date)
        state = {"checked": ""} if date == chosen else {}
        says = f"{when}: {', '.join(figures)}"
        button = opening("input", "", type="radio", name=name, aria_label=says, **state)
        buttons.append(
            tag("label", button, tag("span", f"{when}:", Html("\n"), ", ".join(figures)))
        )
    return tag("div", *buttons, kind="picker", role="radiogroup", aria_label="Date")


def sparkline(users: Sequence[int]) -> Html:
    """A small line from zero, with no labels."""
    top, steps = max(users, default=0) or 1, max(1, len(users) - 1)
    points = [(100 * place / steps, 100 - 100 * one / top) for place, one in enumerate(users)]
    return tag("div", picture(polyline(points, "series0")), kind="spark")


def picture(*shapes: Html) -> Html:
    box = {"viewBox": "0 0 100 100", "preserveAspectRatio": "none", "aria_hidden": "true"}
    return tag("svg", *shapes, **box)


def polyline(points: Sequence[tuple[float, float]], kind: str) -> Html:
    return tag("polyline", points=" ".join(f"{x:.2f},{y:.2f}" for x, y in points), kind=kind)


def round_up(highest: int) -> int:
    """An even, round number that is no less."""
    step = max(2, int(10 ** math.floor(math.log10(max(highest, 1)))) // 5)
    return max(1, math.ceil(highest / step)) * step
