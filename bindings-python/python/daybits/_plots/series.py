"""A table's groups, and which of them are large enough to get a colour and a name."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._display import caption, groups_of
from .._types import Tabular

Array = NDArray[Any]

# matplotlib has ten colours, and `groups` gives up to ten groups unless told otherwise.
MAX_GROUPS = 10
# Its eighth colour is grey, which is kept for the other groups when there are more.
LARGEST_GROUPS = 7
MAX_NAME = 40


@dataclass
class Series:
    """One group's rows, or all of a table that has no groups."""

    table: Tabular
    rows: slice
    label: str
    place: int = 0
    is_other: bool = False

    def __getitem__(self, name: str) -> Array:
        return self.table[name][self.rows]

    def __len__(self) -> int:
        return int(self.rows.stop - self.rows.start)

    @property
    def complete(self) -> Array:
        if "complete" in self.table.columns:
            return self["complete"]
        return np.ones(len(self), bool)

    @property
    def size(self) -> float:
        """Only good for ranking the groups of one table. A comparison's all tie, at 0."""
        columns = self.table.columns
        if "size" in columns and "age" in columns:
            return float(self["size"][self["age"] == self["age"].min()].sum())
        if "step" in columns and "users" in columns:
            return float(self["users"][self["step"] == self["step"].min()].sum())
        counts = ("size", "users", "new", "returning", "resurrected", "rewards")
        return float(sum(self[name].sum() for name in counts if name in columns))


def series_of(table: Tabular, label: str | None) -> list[Series]:
    """The named groups in the table's order, and then the others.

    Groups may overlap, so the others are never added up. Each is drawn, under one shared label.
    """
    if not len(table):
        return []
    groups = [Series(table, rows, label_of(table, label, name)) for name, rows in groups_of(table)]
    if len(groups) > MAX_GROUPS:
        others = sorted(groups, key=lambda one: -one.size)[LARGEST_GROUPS:]
        for one in others:
            one.is_other = True
            one.label = label_of(table, label, f"{len(others):,} other groups")
    groups.sort(key=lambda one: one.is_other)
    taken: set[str] = set()
    for place, one in enumerate(groups):
        one.place = place
        # Two long names may be cut to the same text, and a legend has each text once.
        if one.label in taken and not one.is_other:
            one.label += f" ({place + 1})"
        taken.add(one.label)
    return groups


def label_of(table: Tabular, label: str | None, group: str | None) -> str:
    names = [part[:MAX_NAME] for part in (label, group) if part is not None]
    if not names:
        return caption(table).partition(", 2")[0]
    return legible(": ".join(names))


def legible(text: str) -> str:
    """matplotlib leaves a label out of the legend if it is empty or starts with an underscore."""
    return f" {text}" if text[:1] in ("", "_") else text


def step_names(one: Series) -> list[str]:
    """The name of each row's step."""
    if "name" in one.table.columns:
        return [name[:MAX_NAME] for name in one["name"]]
    return [f"step {step}" for step in one["step"]]
