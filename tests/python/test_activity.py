"""What is particular to Python in Activity and Table: numpy, frames, threads and signals."""

import datetime as dt
import pickle
import signal
import sys
import threading

import daybits as db
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sample import (
    ACTIVE,
    DAILY,
    DATES,
    END,
    EVENTS,
    MONTHLY,
    START,
    daily_keys,
    events_of,
    monthly_keys,
)


@pytest.fixture
def activity():
    return db.Activity.from_keys(daily_keys(), DAILY)


def test_columns_are_numpy_arrays(activity):
    table = activity.active()
    assert (table["users"].dtype, table["date"].dtype) == (np.int64, "datetime64[D]")
    assert table["users"].tolist() == ACTIVE.sum(axis=1).tolist()
    assert table.rows()[0] == {"date": START, "users": ACTIVE[0].sum()}
    assert activity.streaks(END)["current"].dtype == np.uint16
    with pytest.raises(KeyError, match="only date, users"):
        table["user"]
    with pytest.raises(TypeError, match="grace"):
        activity.active(grace=True)


def test_any_kind_of_key_and_value_loads():
    kinds = [bytes, bytearray, memoryview, db.Bitmap]
    values = {
        key.encode() if at % 3 else key: kinds[at % 4](value)
        for at, (key, value) in enumerate(monthly_keys().items())
    }
    assert (
        events_of(db.Activity.from_keys(values | {"sign:1:202603": None}, MONTHLY, START, END))
        == EVENTS
    )
    with pytest.raises(UnicodeEncodeError):
        db.Activity.from_keys({"sign:\ud800:202605": b"@"}, MONTHLY, START, END)
    with pytest.raises(TypeError, match="decode_responses"):
        db.Activity.from_keys({"sign:1:202605": "@"}, MONTHLY, START, END)


def test_a_load_adds_to_the_map_only_if_it_succeeds():
    ids = db.IdMap()
    with pytest.raises(db.Error, match="202604"):
        db.Activity.from_keys({"sign:a:202605": b"\x80"}, MONTHLY, START, END, ids=ids)
    assert len(ids) == 0
    sign_ups = db.Activity.from_events(["b"], [START], ids=ids)
    visits = db.Activity.from_events(["a", "b"], DATES[:2], ids=ids)
    assert ids.uids([0, 1]).tolist() == ["b", "a"]
    assert visits.retention(cohort=sign_ups)["retained"].tolist() == [0, 1]


def test_a_sparse_activity_pickles_small():
    dates = np.datetime64("2026-01-01") + np.arange(300)
    sparse = db.Activity.from_events(np.arange(300) * 50_000, dates)
    pickled = pickle.dumps(sparse)
    assert len(pickled) < 10_000
    assert events_of(pickle.loads(pickled)) == events_of(sparse)


def test_pickles(activity):
    mapped = db.Activity.from_events(["a", "b"], DATES[:2], ids=db.IdMap())
    for original in (activity, mapped, db.Activity.from_days({START: b"\x80"}, shift=-1)):
        assert events_of(pickle.loads(pickle.dumps(original))) == events_of(original)
        for table in (original.retention(), original.streaks(original.end)):
            assert pickle.loads(pickle.dumps(table)).rows() == table.rows()


@pytest.mark.parametrize("export", ["to_pandas", "to_polars"])
def test_frames_out_and_in(activity, export):
    assert events_of(db.Activity.from_frame(getattr(activity, export)())) == EVENTS
    frame = getattr(activity.retention(), export)()
    assert list(frame.columns) == ["cohort", "age", "size", "retained", "rate"]
    assert frame["size"][0] == ACTIVE[0].sum()


def test_streaks_join_a_users_frame_on_uid():
    uids = ["x", "y", "y"]
    activity = db.Activity.from_frame(pd.DataFrame({"uid": uids, "date": [START, START, DATES[1]]}))
    users = {"uid": ["y", "x"], "spend": [5, 3]}
    streaks = activity.streaks(DATES[1])
    assert pd.DataFrame(users).merge(streaks.to_pandas(), on="uid")["current"].tolist() == [2, 0]
    assert pl.DataFrame(users).join(streaks.to_polars(), on="uid").sort("spend")[
        "current"
    ].to_list() == [0, 2]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_timestamps_become_dates(make):
    instant = dt.datetime(2025, 6, 11, 2, tzinfo=dt.UTC)

    def date(value, **options):
        return db.Activity.from_frame(
            make({"id": [2**60], "at": [value]}), uid="id", date="at", **options
        ).start

    assert date(instant) == dt.date(2025, 6, 11)
    assert date(instant, time_zone="America/Chicago") == dt.date(2025, 6, 10)
    assert date(instant, day_starts_at=4) == dt.date(2025, 6, 10)
    assert date("2025-06-11T02:00Z", time_zone="America/Chicago") == dt.date(2025, 6, 10)
    assert date(" 2025/6/11") == date(dt.datetime(2025, 6, 11)) == dt.date(2025, 6, 11)
    assert date(instant.replace(tzinfo=None)) == dt.date(2025, 6, 11)
    with pytest.raises(db.Error, match="time zone"):
        date(instant.replace(tzinfo=None), time_zone="UTC")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_empty_rows_are_dropped_and_half_empty_ones_named(make):
    loaded = db.Activity.from_frame(make({"uid": [7, None], "date": [str(START), None]}))
    assert events_of(loaded) == {(7, START)}
    with pytest.raises(db.Error, match="lack a 'date'"):
        db.Activity.from_frame(make({"uid": [7, 8], "date": [START, None]}))
    with pytest.raises(db.Error, match="no column 'uid'"):
        db.Activity.from_frame(make({"user": [7], "date": [START]}))


def test_a_missing_extra_names_its_install_command(activity, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(ImportError, match=r"pip install 'daybits\[polars\]'"):
        activity.active().to_polars()


@pytest.mark.parametrize("threads", [1, 2])
def test_another_thread_runs_during_a_query_and_ctrl_c_stops_it(threads):
    # Minutes of work on one shared value; a query that missed the signal would return.
    value = b"\x55" * 4_000_000
    activity = db.Activity.from_days({START + dt.timedelta(day): value for day in range(2000)})
    db.set_threads(threads)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    finished = []
    try:
        with pytest.raises(KeyboardInterrupt) as raised:
            finished.extend(map(db.Activity.retention, [activity]))
    finally:
        db.set_threads(None)
    assert not finished, raised
    assert activity.count_any(START, START) == 16_000_000


def test_what_pandas_calls_a_date_is_one(activity):
    days = pd.date_range(START, periods=2)
    assert activity.count_any(days[0], days.to_numpy()[1]) == ACTIVE[:2].any(axis=0).sum()
    for instant in (
        days[0] + pd.Timedelta(hours=10),
        days[0].tz_localize("UTC"),
        np.datetime64("NaT"),
    ):
        with pytest.raises(db.Error, match="not a date"):
            activity.count_any(instant, END)


def test_likely_mistakes_name_the_way_out(activity):
    with pytest.raises(TypeError, match=r"activity\.select"):
        activity.active(where=[1, 2])
    with pytest.raises(db.Error, match="KeyPattern"):
        db.Activity.from_keys(monthly_keys(), MONTHLY, START, END, shift=1)
    with pytest.raises(db.Error, match="only part of"):
        activity.retention(cohort=activity.between(START, DATES[9]), period="week")
    with pytest.raises(TypeError, match="lost"):
        db.Activity.from_frame(pd.DataFrame({"uid": np.float32([2**24]), "date": [START]}))
    for make in (pd.DataFrame, pl.DataFrame):
        with pytest.raises(db.Error, match="lack a 'uid'"):
            db.Activity.from_frame(make({"uid": ["a", ""], "date": [START, START]}))
    streaks = activity.streaks(END).to_pandas()
    assert (streaks["current"] - streaks["longest"]).max() == 0
