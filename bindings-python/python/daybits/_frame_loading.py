"""From a table of events to the loader. Arrow's stream carries it, wherever there is one."""

import datetime as dt
import sys
from collections.abc import Sequence
from typing import Any

from . import _pandas, _polars
from ._error import Error
from ._extras import require
from ._native import Activity, FrameLoader, IdMap, date_at_hour
from ._progress import progress_bar
from ._streams import add_stream
from ._time import zone_named

ROLES = ["uid", "date", "event"]
Zone = str | dt.tzinfo | None


def load_frame(
    frame: Any,
    names: Sequence[str],
    time_zone: Zone,
    day_starts_at: int,
    progress: bool,
    options: dict[str, Any],
) -> list[tuple[str, Activity]]:
    """`names` are those of the ids, the dates and perhaps the events."""
    day_starts_at = day_starts_at or 0
    date_at_hour(dt.date.max, 0, day_starts_at)
    if is_lazy(frame):
        columns = frame.collect_schema().names()
        places = sorted({place_of(name, columns) for name in names})
        frame = frame.select(require("polars", "polars").nth(places)).collect()
    library = library_of(frame)
    if library:
        places = [place_of(name, list(frame.columns)) for name in names]
        if library == "polars":
            series = [frame.to_series(place) for place in places]
        else:
            frame = (
                frame.iloc[:, places].set_axis(ROLES[: len(names)], axis=1).reset_index(drop=True)
            )
            # Arrow would keep only the zone's name, which one from dateutil lacks.
            own_zone = _pandas.zone_of(frame["date"])
            time_zone = time_zone or (own_zone if isinstance(own_zone, dt.tzinfo) else None)
            if frame["uid"].dtype == object and not options.get("shift"):
                options["ids"] = IdMap() if options.get("ids") is None else options["ids"]

    zone = None if time_zone is None else zone_named(time_zone)
    with progress_bar(progress, " rows", len(frame) if library else None) as step:
        loader = FrameLoader([str(name) for name in names], zone, day_starts_at, step, **options)
        if library == "pandas" and not _pandas.suits_arrow(frame):
            with _pandas.naming_bad_text(frame, names):
                for columns in _pandas.slices(frame):
                    loader.add_columns(columns)
        elif library == "polars":
            bare = _polars.with_bare_codes(loader, series)
            add_stream(loader, bare, lambda found: list(range(len(found))))
        else:
            wanted = frame.columns if library == "pandas" else names
            add_stream(loader, frame, lambda found: [place_of(name, found) for name in wanted])
        return loader.finish()


def library_of(frame: object) -> str | None:
    kinds = [kind for kind in type(frame).__mro__ if kind.__name__ == "DataFrame"]
    libraries = {kind.__module__.partition(".")[0] for kind in kinds}
    return next(iter(libraries & {"pandas", "polars"}), None)


def is_lazy(frame: object) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(frame, polars.LazyFrame)


def place_of(wanted: object, names: Sequence[object]) -> int:
    """The column of that name, or else the one that differs only in case and spaces."""

    def plain(name: object) -> str:
        return str(name).lstrip("\ufeff").strip().casefold()

    exact = [place for place, name in enumerate(names) if name == wanted]
    found = exact or [place for place, name in enumerate(names) if plain(name) == plain(wanted)]
    if not found:
        raise Error(f"there is no column {wanted!r} among {list(names)}: give uid= and date=")
    if len(found) > 1:
        raise Error(f"{len(found)} columns are named {wanted!r}: rename or drop all but one")
    return found[0]
