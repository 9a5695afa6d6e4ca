"""Every layout of a column, on one thread or two, loads as a model says."""

import datetime as dt
import random

import daybits as db
import polars as pl
import pytest

pa = pytest.importorskip("pyarrow")

MAY_1 = dt.date(2026, 5, 1)
NAMES = ["buy", "visit", "é", "a name too long for a view"]


@pytest.fixture(scope="module")
def log():
    draw = random.Random(0)
    rows = [
        (f"user {draw.randrange(30_000) ** 2}", draw.randrange(3), draw.choice(NAMES))
        for _ in range(210_000)
    ]
    rows[150_000] = (None, None, None)
    frame = pl.DataFrame(rows, ["uid", "date", "event"], orient="row")
    frame = frame.with_columns(date=pl.lit(MAY_1) + pl.duration(days="date"))
    whole = frame.drop_nulls()
    return frame, list(dict.fromkeys(whole["uid"])), whole.unique().sort(pl.all())


def categorical(frame):
    return frame.cast({"uid": pl.Categorical, "event": pl.Categorical})


LAYOUTS = {
    "views": lambda frame: frame,
    "offsets": lambda frame: frame.to_arrow(),
    "categories": categorical,
    "chunks": lambda frame: pl.concat(map(categorical, frame.iter_slices(90_000)), rechunk=False),
    "dictionaries": lambda frame: categorical(frame).to_arrow(),
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_map_and_days_are_the_models(log, layout, threads):
    frame, arrivals, expected = log
    db.set_threads(threads)
    try:
        kinds = db.Activity.by_event(layout(frame))
    finally:
        db.set_threads(None)
    assert list(kinds["buy"].ids.uids(range(len(arrivals)))) == arrivals
    found = [one.to_polars().with_columns(event=pl.lit(name)) for name, one in kinds.items()]
    assert pl.concat(found).sort(pl.all()).equals(expected)


@pytest.mark.parametrize("mark", " T")
@pytest.mark.parametrize("ending", ["", ".5", ".123456789", "Z", ".25Z"])
def test_usual_times_are_read_as_python_reads_them(mark, ending):
    draw = random.Random(1)
    start = dt.datetime.combine(MAY_1, dt.time())
    times = [start + dt.timedelta(seconds=draw.randrange(3 * 86_400)) for _ in range(300)]
    texts = [time.isoformat(mark) + ending for time in times]
    zone = {"time_zone": "Asia/Kathmandu"} if "Z" in ending else {}
    shift = dt.timedelta(hours=-4, minutes=345 if zone else 0)
    frame = pl.DataFrame({"uid": range(300), "date": texts})
    found = db.Activity.from_frame(frame, day_starts_at=4, **zone).to_polars().sort("uid")
    assert found["date"].to_list() == [(time + shift).date() for time in times]


@pytest.mark.parametrize("time", ["24:00:00", "08:60:00", "08:3x:00", "0/:30:00", "08:30:00.x"])
def test_a_time_that_only_looks_usual_is_refused(time):
    with pytest.raises(ValueError, match="row 0"):
        db.Activity.from_frame(pl.DataFrame({"uid": [7], "date": [f"2026-05-01 {time}"]}))
