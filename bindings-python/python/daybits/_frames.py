"""Columns as pandas and polars frames."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._extras import require

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Columns = Mapping[str, NDArray[Any]]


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
