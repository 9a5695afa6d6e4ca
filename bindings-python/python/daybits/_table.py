"""The result of a query on an Activity."""

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._display import table_html, table_text
from ._error import DataWarning
from ._frames import pivot, to_pandas, to_polars
from ._native import Rows
from ._pickles import Reduced, reduce
from ._types import Value

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from matplotlib.axes import Axes


class Table:
    """Named numpy columns of one length. `table["users"]` is a column; iterating gives names.

    `kind` is the name of the call that made it, such as "retention"; `title` is its question in
    words; and `columns` has the names in order.

    Columns are read-only. Counts are int64, streak lengths uint16 and dates datetime64[D]. In
    frames, streak lengths are int32, so that their differences do not wrap around. A missing rate
    is NaN in a column, and None in a row. A table always holds the users' own ids, and not offsets.

    A group's name is its key as text, so `by={True: payers}` gives the group "True". A group whose
    value is None is refused. A `title` may be reworded in a later release: tables merge and compare
    by their question.
    """

    __module__ = "daybits"

    kind: str
    title: str
    columns: list[str]

    def __init__(
        self, rows: Rows, built: dict[str, NDArray[Any]] | None = None, among: int | None = None
    ) -> None:
        self._rows = rows
        self._among = among
        self._built = built or {}
        self.kind, self.title, self.columns, self._len = rows.shape()

    @staticmethod
    def load(saved: Value) -> "Table":
        """Reads what `save` gave, in this release or an earlier one."""
        return Table(Rows.load(saved))

    def save(self) -> bytes:
        """A versioned, checksummed form."""
        return self._rows.save()

    def rows(self) -> list[dict[str, Any]]:
        """A dict of plain values for each row. A rate with nobody to divide by is None."""
        return self._rows_in(slice(None))

    def merge(self, other: "Table") -> "Table":
        """The answer for the users of both tables, who must be different people.

        It is exact, and refuses tables of different questions or ranges.
        """
        if not isinstance(other, Table):
            raise TypeError(f"got {type(other).__name__}, but expected a Table")
        return Table(self._rows.merge(other._rows))

    def average(self) -> "Table":
        """For retention: each age's or bracket's rate over all cohorts, weighted by size."""
        return Table(self._rows.average(), among=self._among)

    def compare(self, control: object) -> "Table":
        """For a funnel or an average with groups: each other group beside the one named `control`.

        `difference` is `rate` less `control_rate`, and `low` and `high` are the ends of its 95%
        Newcombe interval. That holds for groups that share no user.
        """
        rows, doubts = self._rows.compare(str(control))
        for doubt in doubts:
            warnings.warn(doubt, DataWarning, stacklevel=2)
        return Table(rows, among=self._among)

    def to_pandas(self) -> "pd.DataFrame":
        """The same columns as a pandas frame."""
        return to_pandas({name: self[name] for name in self})

    def to_polars(self) -> "pl.DataFrame":
        """The same columns as a polars frame."""
        return to_polars({name: self[name] for name in self})

    def pivot(self, values: str | None = None) -> "pd.DataFrame":
        """One column as a wide pandas frame, with a column for each age or group."""
        return pivot(self, values)

    def to_html(self) -> str:
        """The whole table, with retention as a triangle. Ids and names stay text."""
        return table_html(self, whole=True)

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draws the table on matplotlib axes, or on new ones. `label` names it in the legend.

        With groups, retention is a curve for each. Past ten groups, a plot names the seven largest,
        or a comparison's first seven, and draws the others in grey.
        """
        # It imports matplotlib, which is optional and slow to load.
        from ._plots import plot

        return plot(self, ax, label)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The same columns, for DuckDB, pyarrow and polars."""
        return self._rows.stream()

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.columns:
            raise KeyError(f"there is no column {name!r}, only {', '.join(self.columns)}")
        if name not in self._built:
            self._built[name] = self._rows.column(name)
        self._built[name].flags.writeable = False
        return self._built[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return self._len

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.save() == other.save()

    def __reduce__(self) -> Reduced:
        return reduce("Table.load", self.save())

    def __repr__(self) -> str:
        return table_text(self)

    def _repr_html_(self) -> str:
        return table_html(self)

    def _rows_in(self, rows: slice) -> list[dict[str, Any]]:
        columns = [plain(self[name][rows]) for name in self]
        return [dict(zip(self, row, strict=True)) for row in zip(*columns, strict=True)]


def plain(column: NDArray[Any]) -> list[Any]:
    if column.dtype.kind == "f":
        return [None if np.isnan(rate) else rate for rate in column.tolist()]
    values: list[Any] = column.tolist()
    return values
