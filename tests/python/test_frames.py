"""Tables of events, as people really save them, in and out through Arrow."""

import datetime as dt
import decimal
import random
import re
import signal
import subprocess
import sys
import uuid
from zoneinfo import ZoneInfo

import daybits as db
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sample import events_of

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

MAY_12, MAY_13, MAY_14 = (dt.date(2026, 5, day) for day in (12, 13, 14))
UUID = uuid.UUID(int=0xABCDEF << 64)
MAKERS = {
    "pandas": pd.DataFrame,
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "pandas categories": lambda columns: pd.DataFrame(columns, dtype="category"),
    "polars": pl.DataFrame,
    "pyarrow": pa.table,
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
}
each_library = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def date_read(make, value, **options):
    return db.Activity.from_frame(make({"uid": [7], "date": [value]}), **options).start


@each_library
def test_spellings_of_a_date(make):
    for value in [
        *["2026-05-13 00:00:00", "20260513", " 2026/5/13 ", "2026年5月13日", "May 13, 2026"],
        *["13 May 2026", "2026-05-13T08:30", "2026/5/13 8:30", "May 13, 2026 11:30 PM"],
        *[20260513, MAY_13, dt.datetime(2026, 5, 13, 8, 30)],
    ]:
        assert date_read(make, value) == MAY_13, value
    for value in ["2026-05-13 08:30:00", "May 13, 2026 12:10 AM", dt.datetime(2026, 5, 13, 8, 30)]:
        assert date_read(make, value, day_starts_at=9) == MAY_12
    for value, date in [("UTC", MAY_13), ("-0700", MAY_14), ("-07:00", MAY_14), ("+00", MAY_13)]:
        assert date_read(make, f"2026-05-13 23:30:00 {value}", time_zone="UTC") == date


@each_library
def test_a_doubtful_date_is_refused_with_its_way_out(make):
    for value, options, says in [
        ("05/06/2026", {}, 'format="%d/%m/%Y"'),
        ("13-May-26", {}, "not a date"),
        (1778630400, {}, 'unit="s"'),
        ("1778630400000", {}, 'unit="ms"'),
        ("2026-02-30", {}, "2026-02-30"),
        ("2026-05-13 23:30:00 UTC", {}, "give time_zone"),
        ("2026-05-13 23:30:00 CST", {"time_zone": "UTC"}, "no time that can be read"),
        ("2026-05-13 23:30:00", {"time_zone": "UTC"}, "no time zone"),
        (MAY_13, {"day_starts_at": 4}, "day_starts_at"),
        (dt.datetime(2026, 5, 13), {"day_starts_at": 4}, "day_starts_at"),
    ]:
        with pytest.raises(db.Error, match=says):
            date_read(make, value, **options)


@pytest.mark.parametrize("zone", ["America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_instants_fall_on_the_day_that_zoneinfo_says(zone):
    seconds = range(1_508_000_000, 1_540_000_000, 1777)
    local = [dt.datetime.fromtimestamp(second, ZoneInfo(zone)) for second in seconds]
    table = pa.table({"uid": range(len(local)), "date": pa.array(seconds, pa.timestamp("s", zone))})
    for frame in [table, table.to_pandas(), table.to_pandas(types_mapper=pd.ArrowDtype)]:
        for hour in (0, 2):
            expected = {
                (uid, (at - dt.timedelta(hours=hour)).date()) for uid, at in enumerate(local)
            }
            assert events_of(db.Activity.from_frame(frame, day_starts_at=hour)) == expected


def test_kinds_of_id():
    def uids(frame):
        return db.Activity.from_frame(frame).to_events()["uid"].tolist()

    texts = [pa.string(), pa.large_string(), pa.string_view(), pa.binary()]
    for values, kind, expected in [
        *[(["ada", "007"], kind, ["ada", "007"]) for kind in texts],
        *[([3, 7], kind, [3, 7]) for kind in (pa.int8(), pa.uint32(), pa.float64())],
        ([2**64 - 1, 7], pa.uint64(), [2**64 - 1, 7]),
        ([7, -1], pa.int64(), [7, -1]),
        ([decimal.Decimal("3.00"), decimal.Decimal(7)], pa.decimal128(10, 2), [3, 7]),
        (["b", "a"], pa.dictionary(pa.int8(), pa.string()), ["b", "a"]),
    ]:
        assert uids(pa.table({"uid": pa.array(values, kind), "date": [MAY_13] * 2})) == expected
    for value, expected in [(UUID, str(UUID)), (decimal.Decimal(7), 7), (10**30, str(10**30))]:
        assert uids(pd.DataFrame({"uid": [value], "date": [MAY_13]})) == [expected]
    for value in [True, 1.5, decimal.Decimal("1.5")]:
        for make in (pd.DataFrame, pa.table):
            with pytest.raises(TypeError):
                uids(make({"uid": [value], "date": [MAY_13]}))


def test_a_null_row_of_a_struct_column_is_no_event():
    fields = [pa.array([1, 2]), pa.array([MAY_13] * 2)]
    rows = pa.StructArray.from_arrays(fields, ["uid", "date"], mask=pa.array([False, True]))
    assert events_of(db.Activity.from_frame(pa.chunked_array([rows]))) == {(1, MAY_13)}


def test_a_uuid_column_gives_ids_as_text():
    # Spelt out, because pyarrow has `uuid()` only from version 18.
    uid = pa.field("uid", pa.binary(16), metadata={"ARROW:extension:name": "arrow.uuid"})
    schema = pa.schema([uid, pa.field("date", pa.date32())])
    table = pa.table({"uid": [UUID.bytes] * 2, "date": [MAY_13] * 2}, schema)
    assert db.Activity.from_frame(table).to_events()["uid"].tolist() == [str(UUID)]


@pytest.mark.parametrize("seed", range(30))
def test_batches_of_any_size_give_the_same_users_and_offsets(seed):
    rng = random.Random(seed)
    pool = [
        rng.randrange(rng.choice([50, 2**20] if seed % 2 else [50, 2**26, 2**40]))
        for _ in range(300)
    ]
    rows = [
        (rng.choice(sorted(pool)[: 1 + at // 20]), MAY_13 + dt.timedelta(rng.randrange(5)))
        for at in range(9000)
    ]
    rows = [(f"u{uid}" if seed % 3 == 0 else uid, date) for uid, date in rows]
    for _ in range(seed % 4):
        rows.insert(rng.randrange(len(rows)), (None, None))
    table = pa.table(dict(zip(["uid", "date"], zip(*rows, strict=True), strict=True)))
    if seed % 5 < 2:
        table = pa.table({name: table[name].dictionary_encode() for name in ("uid", "date")})
    loaded = db.Activity.from_frame(table.to_reader(rng.choice([7, 1000, 9000])), start=MAY_14)
    kept = [(uid, date) for uid, date in rows if date and date >= MAY_14]
    assert events_of(loaded) == set(kept)
    first_come = list(dict.fromkeys(uid for uid, _ in kept))
    if seed % 3 and seed % 2:
        assert loaded.ids is None
    else:
        assert loaded.ids.uids(range(len(first_come))).tolist() == first_come


@pytest.mark.parametrize(
    "text",
    [
        "uid,date\n7,2026-05-13\n8,2026-05-14\n",
        "\ufeffUID, Date \r\n7, 2026-05-13\r\n\r\n8, 2026-05-14\r\n",
        'note,date,uid\nx,"May 13, 2026",7\n,,\ny,"May 14, 2026",8',
        "uid,date\n7.0,20260513\n,\n8.0,20260514\n",
        "uid,date\n7,2026/5/13 8:30\n8,2026/5/14 23:59\n",
        "uid,date\n7,2026年5月13日\n8,2026年5月14日\n",
    ],
)
def test_a_csv_through_pandas_and_duckdb(text, tmp_path):
    path = tmp_path / "events.csv"
    path.write_bytes(text.encode())
    for frame in [
        pd.read_csv(path),
        pd.read_csv(path, dtype_backend="pyarrow"),
        duckdb.read_csv(path),
    ]:
        assert events_of(db.Activity.from_frame(frame)) == {(7, MAY_13), (8, MAY_14)}


def test_doubts_about_columns_and_ids():
    columns = [[7], [7], [MAY_13]]
    for frame in [
        pa.table(columns, ["uid", "uid", "date"]),
        pa.table(columns, ["UID", "uid ", "date"]),
    ]:
        for each in (frame, frame.to_pandas()):
            with pytest.raises(db.Error, match="2 columns are named 'uid'"):
                db.Activity.from_frame(each)
    with pytest.warns(db.DataWarning, match="strip the spaces"):
        db.Activity.from_frame(pl.DataFrame({"uid": ["ada", "ada "], "date": MAY_13}))
    with pytest.raises(TypeError, match="__arrow_c_stream__"):
        db.Activity.from_frame({"uid": [7]})


def test_a_high_id_on_many_days_gets_a_map():
    dates = [MAY_13 + dt.timedelta(day) for day in range(600)]
    loaded = db.Activity.from_frame(pl.DataFrame({"uid": 15_000_000, "date": dates}))
    assert (len(loaded.ids), loaded.leaderboard(dates[-1])["current"].tolist()) == (1, [600])


def test_pandas_needs_no_pyarrow():
    script = """
import sys; sys.modules["pyarrow"] = None
import daybits, pandas
at = pandas.to_datetime(["2026-05-13 02:00", None], utc=True)
for uid, date in [(["a", None], at), (pandas.array([7, None]), ["2026-05-12T20:00-05:00", ""])]:
    frame = pandas.DataFrame({"uid": uid, "date": date})
    print(daybits.Activity.from_frame(frame, time_zone="America/Chicago").start)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2026-05-12\n" * 2


def test_ctrl_c_stops_a_load():
    batch = pa.record_batch({"uid": np.zeros(1 << 22, int), "date": np.zeros(1 << 22, "M8[s]")})
    table = pa.Table.from_batches([batch] * 100_000)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            db.Activity.from_frame(table, progress=False)
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_tables_and_events_stream_out(tmp_path):
    uids = [f"u{number}" for number in range(70_000)]
    activity = db.Activity.from_events(
        [*uids, "u1"], [MAY_12] * 70_000 + [MAY_14], ids=db.IdMap(), missing="empty"
    )
    pq.write_table(pa.table(activity), tmp_path / "events.parquet")
    batches = pq.ParquetFile(tmp_path / "events.parquet")
    reader = pa.RecordBatchReader.from_batches(batches.schema_arrow, batches.iter_batches())
    assert events_of(db.Activity.from_frame(reader, missing="empty")) == events_of(activity)
    assert duckdb.sql("SELECT max(uid) FROM activity WHERE date = '2026-05-14'").fetchall() == [
        ("u1",)
    ]
    for table in [activity.retention(), activity.leaderboard(MAY_14), activity.streaks(MAY_14)]:
        assert pa.table(table).to_pylist() == table.rows()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", [46143, 2026050112, 20260501123000, 1777636800, 1777636800000])
def test_the_line_that_an_error_gives_converts_its_number(number):
    with pytest.raises(db.Error) as raised:
        db.Activity.from_frame(pd.DataFrame({"uid": [1], "date": [number]}))
    [line] = re.findall(r"pd\.to_datetime\(.*\)", str(raised.value))
    [converted] = eval(line, {"pd": pd, "column": pd.Series([number])})
    assert converted.date().isoformat() == "2026-05-01"
