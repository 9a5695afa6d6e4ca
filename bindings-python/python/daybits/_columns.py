"""Array-like input, made uniform for the extension module."""

import numpy as np
from numpy.typing import NDArray

from ._error import Error


def widened(column: object) -> object:
    """A numpy, pandas or polars column as int64 or uint64, or else as a list."""
    if not hasattr(column, "__array__"):
        return column
    array = np.asarray(column)
    if array.dtype.kind not in "iu" or array.ndim != 1:
        return array.tolist()
    is_unsigned = array.dtype.kind == "u" and array.itemsize == 8
    return np.require(array, np.uint64 if is_unsigned else np.int64, ["C", "A"])


def unix_days(column: object) -> NDArray[np.int64] | None:
    """A datetime64 column as days since 1970, or None for a column of any other type."""
    if not hasattr(column, "__array__"):
        return None
    zone = getattr(getattr(column, "dtype", None), "time_zone", None)
    array = np.asarray(column)
    if array.dtype.kind != "M" or array.ndim != 1:
        return None
    if np.isnat(array).any():
        raise Error(f"the date in row {np.isnat(array).argmax()} is missing")
    # pandas has no date type, so its dates are naive timestamps at midnight.
    days = array.astype("datetime64[D]")
    if zone or (days != array).any():
        raise Error(
            "these are instants, not dates: if they are local times, take their .dt.date; "
            "or give the column a time zone, which Activity.from_frame converts from"
        )
    return days.view(np.int64)
