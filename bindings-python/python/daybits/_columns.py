"""Array-like input, made uniform for the extension module."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def wide_integers(column: object) -> NDArray[Any] | None:
    """A numpy, pandas or polars column of integers as int64 or uint64; else None."""
    if not hasattr(column, "__array__"):
        return None
    array = np.asarray(column)
    if array.dtype.kind not in "iu" or array.ndim != 1:
        return None
    is_unsigned = array.dtype.kind == "u" and array.itemsize == 8
    return np.require(array, np.uint64 if is_unsigned else np.int64, ["C", "A"])
