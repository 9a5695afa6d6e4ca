"""Array-like input, made uniform for the extension module."""

import numpy as np


def widened(column: object) -> object:
    """A numpy, pandas or polars column as int64 or uint64, or else as a list."""
    if not hasattr(column, "__array__"):
        return column
    array = np.asarray(column)
    if array.dtype.kind not in "iu" or array.ndim != 1:
        return array.tolist()
    is_unsigned = array.dtype.kind == "u" and array.itemsize == 8
    return np.require(array, np.uint64 if is_unsigned else np.int64, ["C", "A"])
