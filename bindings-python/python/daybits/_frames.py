"""Columns as pandas and polars frames."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._display import bracket_name
from ._error import Error
from ._extras import require
from ._types import Tabular

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Columns = Mapping[str, NDArray[Any]]
USUAL_VALUES = ("difference", "rate", "stickiness", "users", "points", "rewards")


def signed(columns: Columns) -> Columns:
    """As uint16, `current - longest` would wrap around."""
    return {
        name: column.astype(np.int32) if column.dtype == np.uint16 else column
        for name, column in columns.items()
    }


def to_pandas(columns: Columns) -> "pd.DataFrame":
    frame: pd.DataFrame = require("pandas", "pandas").DataFrame(signed(columns))
    return frame


def to_polars(columns: Columns) -> "pl.DataFrame":
    polars = require("polars", "polars")
    frame: pl.DataFrame = polars.DataFrame(
        polars.Series(name, column.tolist(), polars.String)
        if column.dtype == object
        else polars.Series(name, column, nan_to_null=True)
        for name, column in signed(columns).items()
    )
    return frame


def pivot(table: Tabular, values: str | None) -> "pd.DataFrame":
    frame = to_pandas({name: table[name] for name in table.columns})
    rows, *_ = (name for name in table.columns if name != "group")
    groups = ["group"] if "group" in table.columns else []
    if "age_to" in table.columns:
        names = [bracket_name(*ages) for ages in zip(table["age"], table["age_to"], strict=True)]
        frame["age"] = names
    index, across = ([*groups, rows], "age") if rows == "cohort" else ([rows], "group")
    if rows == "date" and "step" in frame:
        index, across = [*groups, rows], "step"
    if across not in frame:
        raise Error("only retention, or a table with groups, has columns to pivot on")
    usual = [name for name in USUAL_VALUES if name in frame]
    if values is None and not usual:
        raise Error(f"say which column to pivot: one of {', '.join(table.columns[2:])}")
    wide = frame.pivot(index=index, columns=across, values=values or usual[0])
    return wide[list(frame[across].unique())]
