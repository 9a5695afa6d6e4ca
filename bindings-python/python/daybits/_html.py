"""The pieces of a notebook's HTML. Colours are translucent, so they suit any theme."""

from collections.abc import Iterable
from html import escape

TABLE = "border-collapse:collapse;border:0;color:inherit;margin:0;font-variant-numeric:tabular-nums"
CAPTION = "text-align:left;color:inherit;caption-side:top;white-space:nowrap;padding:4px 0"
CELL = "padding:2px 7px;border:0;text-align:right;white-space:nowrap;"
FAINT = "opacity:.7;font-weight:400;"


def shade(strength: float) -> str:
    return f"background:rgba(47,129,247,{0.6 * strength:.2f});"


def cell(text: object, style: str = "", tag: str = "td") -> str:
    return f'<{tag} style="{CELL}{style}">{escape(str(text))}</{tag}>'


def heading(text: object) -> str:
    return cell(text, FAINT, "th")


def grid(caption: str, rows: Iterable[Iterable[str]]) -> str:
    body = "".join(f'<tr style="background:none">{"".join(row)}</tr>' for row in rows)
    title = f'<caption style="{CAPTION}">{escape(caption)}</caption>'
    return f'<table style="{TABLE}">{title}{body}</table>'


def page(*parts: str, note: str = "") -> str:
    note = note and f'<div style="{FAINT}flex-basis:100%">{escape(note)}</div>'
    style = (
        "display:flex;flex-wrap:wrap;align-items:start;gap:6px 24px;overflow-x:auto;font-size:13px"
    )
    return f'<div style="{style}">{"".join(parts)}{note}</div>'


def first_of(shown: int, total: int, what: str) -> str:
    return f"The first {shown} of {total:,} {what}. " if total > shown else ""


def bitmap_html(head: bytes, count: int, length: int) -> str:
    """The first bytes of a bitmap, which has `count` bits set in `length` bytes."""
    rows = [[*map(heading, ["byte", "hex", "offset"]), *(heading(f"+{bit}") for bit in range(8))]]
    for at, byte in enumerate(head):
        bits = (cell(bit, shade(1) if bit == "1" else FAINT) for bit in f"{byte:08b}")
        rows.append([heading(at), cell(f"{byte:02x}"), heading(at * 8), *bits])
    caption = f"Bitmap: {count:,} set in {length:,} bytes"
    return page(grid(caption, rows), note=first_of(len(head), length, "bytes"))
