"""The report's markup. All text is escaped here. Labels are HTML, and so keep their size."""

import datetime as dt
import math
from collections.abc import Iterable, Sequence
from html import escape

from .._table import Table
from .terminal import printable


class Html(str):
    """Markup, which is not escaped again."""


def tag(name: str, *content: object, kind: str = "", **attributes: object) -> Html:
    attributes |= {"class": kind} if kind else {}
    pairs = "".join(f' {key}="{escape(str(value))}"' for key, value in attributes.items())
    inside = (part if isinstance(part, Html) else escape(printable(str(part))) for part in content)
    return Html(f"<{name}{pairs}>{''.join(inside)}</{name}>")


def bullets(items: Iterable[object], kind: str = "") -> Html:
    return tag("ul", *(tag("li", item) for item in items), kind=kind)


def table(headings: Sequence[object], rows: Iterable[Sequence[object]], kind: str = "") -> Html:
    """A cell that is already markup is a whole `td`."""
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    cells = ((cell if isinstance(cell, Html) else tag("td", cell) for cell in row) for row in rows)
    body = tag("tbody", *(tag("tr", *row) for row in cells))
    return tag("div", tag("table", head, body, kind=kind), kind="scrolls")


def shaded(rate: float, strongest: float) -> Html:
    return tag("td", f"{rate:.0%}", style=f"--shade:{min(1, rate / strongest):.2f}", kind="shaded")


def bar(count: int, most: int) -> Html:
    return tag("td", tag("span", style=f"width:{100 * count / (most or 1):.1f}%"), kind="bar")


def round_up(highest: int) -> int:
    """An even, round number that is no less."""
    step = max(2, int(10 ** math.floor(math.log10(max(highest, 1)))) // 5)
    return max(1, math.ceil(highest / step)) * step


def lines(series: dict[str, Table], unfinished: dt.date | None) -> Html:
    """Users over time. A point on the date `unfinished` is hollow, and joined by dots."""
    series = {name: one for name, one in series.items() if len(one)}
    first = min(one["date"][0] for one in series.values())
    last = max(one["date"][-1] for one in series.values())
    top = round_up(max(int(one["users"].max()) for one in series.values()))
    shapes, dots = [], []
    for number, one in enumerate(series.values()):
        xs = 100 * (one["date"] - first).astype(int) / max(1, int((last - first).astype(int)))
        points = [
            f"{x:.2f},{y:.2f}" for x, y in zip(xs, 100 - 100 / top * one["users"], strict=True)
        ]
        is_open = one["date"][-1].item() == unfinished
        kind = f"series{number}"
        shapes.append(tag("polyline", points=" ".join(points[: len(points) - is_open]), kind=kind))
        if is_open:
            shapes.append(tag("polyline", points=" ".join(points[-2:]), kind=f"{kind} open"))
        left, _, down = points[-1].partition(",")
        dots.append(tag("i", style=f"left:{left}%;top:{down}%", kind=f"{kind} {'open' * is_open}"))

    keys = [tag("span", name, kind=f"series{number}") for number, name in enumerate(series)]
    keys += [tag("span", "may be unfinished", kind="open")] if unfinished else []
    picture = tag("svg", *shapes, viewBox="0 0 100 100", preserveAspectRatio="none")
    return tag(
        "figure",
        tag("div", *(tag("span", f"{users:,}") for users in (top, top // 2, 0)), kind="counts"),
        tag("div", picture, *dots, kind="plot", role="img", title=", ".join(series)),
        tag("div", tag("span", first), tag("span", last), kind="dates"),
        tag("figcaption", *keys),
    )
