"""The page's pieces. All text is escaped here."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from .._display import printable

NO_FIGURE = "\N{EN DASH}"


class Html(str):
    """Markup, which is not escaped again."""


def opening(element: str, /, kind: str = "", **attributes: object) -> Html:
    """`kind` is the class, and `aria_label` stands for aria-label."""
    attributes |= {"class": kind} if kind else {}
    pairs = (
        f' {key.replace("_", "-")}="{escape(printable(str(value)))}"'
        for key, value in attributes.items()
    )
    return Html(f"<{element}{''.join(pairs)}>")


def tag(element: str, /, *content: object, kind: str = "", **attributes: object) -> Html:
    inside = (part if isinstance(part, Html) else escape(printable(str(part))) for part in content)
    return Html(f"{opening(element, kind, **attributes)}{''.join(inside)}</{element}>")


def faint(text: str) -> Html:
    return tag("p", *with_whole_flags(text), kind="faint")


def bullets(items: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", *with_whole_flags(item)) for item in items))


def with_whole_flags(text: str) -> list[str]:
    """A line must not end between the dashes of --start and its name."""
    parts = re.split(r"(?<=\s)(--[a-z][a-z-]*)", text)
    return [tag("code", part) if place % 2 else part for place, part in enumerate(parts)]


def block(title: str, meaning: str, *content: Html) -> Html:
    explanation = [faint(meaning)] if meaning else []
    return tag("article", tag("h3", title), *explanation, *content)


def tile(name: str, figure: str, *remarks: object) -> Html:
    lines = (tag("dd", remark, kind="faint") for remark in remarks)
    return tag("div", tag("dt", name), tag("dd", figure), *lines)


def table(
    name: str, headings: Sequence[object], rows: Iterable[Sequence[object]], kind: str = ""
) -> Html:
    """A row's first cell is its heading. Any other that is already markup is a whole `td`."""

    def row_of(first: object, *cells: object) -> Html:
        others = (cell if isinstance(cell, Html) else tag("td", cell) for cell in cells)
        return tag("tr", tag("th", first, scope="row"), *others)

    head = tag(
        "thead",
        tag("tr", *(tag("th", tag("span", one, kind="heading"), scope="col") for one in headings)),
    )
    body = tag("tbody", *(row_of(*row) for row in rows))
    # It takes the focus, so that arrow keys can scroll a table that is wider than the screen.
    whole = tag("table", head, body, kind=kind)
    return tag("div", whole, kind="scrolls", tabindex=0, role="group", aria_label=name)


def count(number: float | None) -> str:
    return NO_FIGURE if number is None else f"{number:,.0f}"


def percent(rate: float) -> str:
    """Only all or nobody is 100% or 0%."""
    rounded = f"{rate:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded) if 0 < rate < 1 else rounded


def change(now: float | None, before: float | None) -> Html:
    if now is None or not before:
        return tag("span")
    return signed(100 * (now - before) / before, "%")


def signed(difference: float, unit: str) -> Html:
    rounded = round(difference, 1)
    if rounded == 0:
        return tag("span", f"0.0{unit}", kind="change")
    sign, direction = ("+", "up") if rounded > 0 else ("\N{MINUS SIGN}", "down")
    return tag("span", f"{sign}{abs(rounded):,.1f}{unit}", kind=f"change {direction}")


def shaded(rate: float, strongest: float) -> Html:
    return tag("td", percent(rate), style=f"--shade:{min(1, rate / strongest):.2f}", kind="shaded")


def with_bar(number: int, most: int) -> Html:
    bar = tag("span", kind="length", style=f"width:{100 * number / (most or 1):.1f}%")
    return tag("td", tag("div", count(number), tag("div", bar)), kind="bar")
