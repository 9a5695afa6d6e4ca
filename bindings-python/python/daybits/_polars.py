"""Polars' categorical columns as codes and values, which is far quicker than its own export."""

from typing import Any

from ._extras import require
from ._native import ArrowStream, FrameLoader


def with_bare_codes(loader: FrameLoader, columns: list[Any]) -> Any:
    """A frame of these columns. The loader is given the values of any that become codes."""
    polars = require("polars", "polars")
    bare = {}
    for place, column in enumerate(columns):
        bare[str(place)] = column
        # Older releases have no way from a code back to its category.
        if column.dtype != polars.Categorical or not hasattr(column.cat, "to"):
            continue
        codes = column.to_physical()
        lowest, highest = codes.min(), codes.max()
        # All columns may share their categories, so a short one can have codes far apart.
        if lowest is None or highest - lowest >= len(codes):
            continue
        every_code = polars.int_range(lowest, highest + 1, eager=True).cast(codes.dtype)
        values = every_code.cat.to(column.dtype, strict=False).cast(polars.String)
        capsule = values.rechunk().to_frame().__arrow_c_stream__(None)
        loader.set_categories(place, ArrowStream(capsule))
        bare[str(place)] = codes - lowest if lowest else codes
    return polars.DataFrame(bare)
