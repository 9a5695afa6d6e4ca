"""pandas and polars, in and out."""

import datetime as dt
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error
from ._extras import require
from ._native import date_at_hour, days_of_hours
from ._time import date_of, zone_named

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Columns = Mapping[str, NDArray[Any]]
Zone = str | dt.tzinfo | None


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


def events_of(
    frame: "pd.DataFrame | pl.DataFrame", uid: str, date: str, time_zone: Zone, day_starts_at: int
) -> tuple[Any, Any]:
    """A frame's column of ids, and its column of local dates."""
    id_column, date_column = filled_columns(frame, uid, date)
    return exact_ids(id_column), local_dates(date_column, time_zone, day_starts_at)


def filled_columns(frame: Any, *names: str) -> list[Any]:
    """The named columns, without the rows that are empty in all of them."""
    libraries = {
        kind.__module__.partition(".")[0]
        for kind in type(frame).__mro__
        if kind.__name__ == "DataFrame"
    }
    if not libraries & {"pandas", "polars"}:
        raise TypeError(f"got {type(frame).__name__}, but expected a pandas or polars DataFrame")
    for name in names:
        if name not in frame.columns:
            raise Error(
                f"there is no column {name!r} among {list(frame.columns)}: give uid= and date="
            )
    columns = [frame[name] for name in names]
    is_pandas = "pandas" in libraries
    nulls = np.array([is_empty(column, is_pandas) for column in columns])
    filled = ~nulls.all(axis=0)
    for name, lacking in zip(names, nulls & filled, strict=True):
        if lacking.any():
            raise Error(
                f"{lacking.sum()} rows lack a {name!r}, first row {lacking.argmax()}: drop them"
            )
    return [column[filled if is_pandas else np.flatnonzero(filled)] for column in columns]


def is_empty(column: Any, is_pandas: bool) -> Any:
    if is_pandas:
        return column.isna() | (column.dtype.kind == "O" and column.isin([""]))
    return column.is_null() | (str(column.dtype) == "String" and column.eq_missing(""))


def exact_ids(column: Any) -> NDArray[Any]:
    uids = np.asarray(column)
    # pandas turns a column of integers to floats as soon as one row is empty.
    if uids.dtype.kind == "f":
        is_exact = (uids == uids.round()) & (abs(uids) < 2 / np.finfo(uids.dtype).eps)
        return uids.astype(np.int64) if is_exact.all() else uids
    return uids


def local_dates(column: Any, time_zone: Zone, day_starts_at: int) -> Any:
    date_at_hour(dt.date.max, 0, day_starts_at)
    own_zone = getattr(column.dtype, "tz", None) or getattr(column.dtype, "time_zone", None)
    if own_zone is not None:
        zone = time_zone or own_zone
        if hasattr(column.dt, "tz_convert"):
            wall_clock = column.dt.tz_convert(zone_named(zone)).dt.tz_localize(None)
        else:
            wall_clock = column.dt.convert_time_zone(str(zone_named(zone))).dt.replace_time_zone(
                None
            )
        hours = np.asarray(wall_clock).astype("datetime64[h]").view(np.int64)
        return days_of_hours(hours, day_starts_at)
    if time_zone is None and day_starts_at == 0:
        return column
    if time_zone is None or np.asarray(column).dtype.kind == "M":
        raise Error(
            "this column has no time zone to convert from: say which it is in, "
            "with tz_localize in pandas or replace_time_zone in polars; "
            "or, if these are local times, take their .dt.date"
        )
    return [date_of(instant, time_zone, day_starts_at=day_starts_at) for instant in column]
