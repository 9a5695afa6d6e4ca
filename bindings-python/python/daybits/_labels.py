"""Columns of ids and labels, a slice at a time. Each library finds its own distinct labels."""

import sys
from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error
from ._native import ArrowStream

SLICE_ROWS = 1 << 18
# Integers below this serve as their own codes, and a user's label still takes one byte.
FEW_CODES = 127


def slices(uids: Any, labels: Any) -> Iterator[tuple[object, NDArray[np.uint32], list[str]]]:
    """Some ids, a code for each, and the label that each code stands for."""
    uids, labels = as_column("uids", uids), as_column("labels", labels)
    if len(uids) != len(labels):
        message = f"there are {len(uids)} ids and {len(labels)} labels: give one label for each id"
        raise Error(message, "mismatch")
    for start in range(0, len(uids), SLICE_ROWS):
        rows = slice(start, start + SLICE_ROWS)
        codes, values = factorized(getattr(labels, "iloc", labels)[rows])
        names = [*map(text_of, values), ""]
        codes = np.where(codes < 0, len(values), codes).astype(np.uint32)
        some_uids = getattr(uids, "iloc", uids)[rows]
        if is_float_array(some_uids):
            has_id = ~np.isnan(np.asarray(some_uids))
            some_uids, codes = np.asarray(some_uids)[has_id], codes[has_id]
        yield streamed(some_uids), codes, names


def library_of(column: object) -> str:
    return type(column).__module__.partition(".")[0]


def as_column(name: str, given: Any) -> Any:
    """Something that has a length and slices."""
    has_no_rows = isinstance(given, str | bytes | AbstractSet | Mapping)
    if has_no_rows or len(getattr(given, "shape", [0])) != 1:
        kind = type(given).__name__
        raise TypeError(f"got {kind}, but expected a list or one column as {name}")
    if isinstance(given, np.ma.MaskedArray):
        return given.tolist()
    is_column = library_of(given) in ("numpy", "pandas", "polars", "pyarrow")
    return given if is_column or isinstance(given, list) else list(given)


def is_float_array(column: Any) -> bool:
    dtype = getattr(column, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind == "f"


def streamed(uids: Any) -> object:
    """Ids that Arrow holds, as its stream. Any others are left as they are."""
    match library_of(uids):
        case "polars" if str(uids.dtype) != "Object":
            table = uids.to_frame()
        case "pyarrow":
            table = sys.modules["pyarrow"].table({"uids": uids})
        case "pandas" if getattr(uids.dtype, "storage", None) == "pyarrow":
            table = sys.modules["pyarrow"].table({"uids": getattr(uids, "array", uids)})
        case _:
            return uids
    return ArrowStream(table.__arrow_c_stream__(None))


def factorized(labels: Any) -> tuple[NDArray[Any], Any]:
    """Each row's place among the distinct labels, or -1 for a null; and those labels."""
    match library_of(labels):
        case "pandas":
            codes, values = labels.factorize()
            return codes, list(values)
        case "polars" if str(labels.dtype) not in ("Object", "Null"):
            rows = labels.to_frame("label")
            distinct = rows.unique().with_row_index("code")
            coded = rows.with_row_index("row").join(distinct, on="label", how="left").sort("row")
            return coded["code"].fill_null(-1).to_numpy(), distinct["label"].to_list()
        case "pyarrow":
            whole = labels.combine_chunks() if hasattr(labels, "chunks") else labels
            coded = whole.dictionary_encode()
            return coded.indices.cast("int64").fill_null(
                -1
            ).to_numpy(), coded.dictionary.to_pylist()
        case "numpy" if labels.dtype.kind in "iu" and 0 <= labels.min() <= labels.max() < FEW_CODES:
            return labels, range(labels.max() + 1)
        case "numpy" if labels.dtype.kind in "biufmMSU":
            values = np.sort(np.unique(labels))
            return np.searchsorted(values, labels), values
    texts = [label if type(label) is str else text_of(label) for label in labels]
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return np.fromiter(map(places.__getitem__, texts), np.int64, len(texts)), list(places)


def text_of(label: Any) -> str:
    """A missing label is empty text."""
    if label is None or label is getattr(sys.modules.get("pandas"), "NA", None):
        return ""
    # Only NaN and NaT differ from themselves.
    if label != label:
        return ""
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    # pandas turns a column of integers to floats as soon as one row is empty.
    if isinstance(label, float | np.floating) and label.is_integer():
        return str(int(label))
    return str(label)
