"""Output for a terminal, in which a key's name or an id stays text."""

import sys
from collections.abc import Sequence
from typing import TextIO

from .._display import printable

__all__ = ["aligned", "printable", "say"]


def say(line: str = "", file: TextIO | None = None) -> None:
    file = file or sys.stdout
    encoding = file.encoding or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=file)


def aligned(rows: Sequence[Sequence[str]], numbers: int) -> list[str]:
    """Rows as lines of even columns. The column `numbers` is set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = [">" if column == numbers else "<" for column in range(len(widths))]
    return [
        "  ".join(
            f"{text:{side}{width}}" for text, side, width in zip(row, sides, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
