"""Arrow data that is malformed, or means more than its storage says."""

import ctypes
import datetime as dt
import random
import re
import struct
import uuid

import daybits as db
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sample import events_of

pa = pytest.importorskip("pyarrow")
pc = pytest.importorskip("pyarrow.compute")
pq = pytest.importorskip("pyarrow.parquet")

DAY = dt.date(2026, 5, 1)
LONG = b"a name of over twelve bytes"
BYTES_OF = {
    pa.string(): pa.binary(),
    pa.large_string(): pa.large_binary(),
    pa.string_view(): pa.binary_view(),
}
each_text = pytest.mark.parametrize("kind", BYTES_OF, ids=str)


def unchecked(cells, kind=None):
    kind = kind or pa.string()
    return pa.array(cells, BYTES_OF[kind]).view(kind)


def with_ids(uids):
    return pa.table({"uid": uids, "date": pa.array([DAY] * len(uids), pa.date32())})


def with_dates(dates):
    return pa.table({"uid": range(len(dates)), "date": dates})


def users(frame):
    return {uid for uid, _ in events_of(db.Activity.from_frame(frame))}


def refusal(frame, error=db.Error, **options):
    with pytest.raises(error) as raised:
        db.Activity.from_frame(frame, **options)
    return str(raised.value)


def cells_of(array, buffer, dtype):
    """An array's own memory, to damage once pyarrow has checked it."""
    memory = array.buffers()[buffer]
    return np.frombuffer((ctypes.c_char * memory.size).from_address(memory.address), dtype)


class Foreign:
    """A producer that is not known to be pyarrow's."""

    def __init__(self, source):
        self.__arrow_c_stream__ = source.__arrow_c_stream__


@each_text
@pytest.mark.parametrize("bad", [b"Jos\xe9", LONG + b"\xe9", b"\xa9" + LONG, b"\xed\xa0\x80"])
def test_an_id_that_is_not_utf8(kind, bad):
    for uids in [
        unchecked([b"ada"] * 5000 + [bad, b"bo"], kind),
        pa.array([b"ada"] * 5000 + [bad, b"bo"], BYTES_OF[kind]),
        pa.DictionaryArray.from_arrays([0] * 5000 + [1, 0], unchecked([b"ada", bad], kind)),
        pa.RunEndEncodedArray.from_arrays([5000, 5002], pa.array([b"ada", bad], BYTES_OF[kind])),
    ]:
        for frame in [with_ids(uids), with_ids(uids).to_reader(999)]:
            assert refusal(frame).startswith(f"column 'uid', row 5000: {bad!r} is not UTF-8")


@each_text
def test_a_date_or_an_event_that_is_not_utf8(kind):
    dates = unchecked([b"2026-05-01", b"2026-05-01 08:\xf0", b"next cell"], kind)
    assert refusal(with_dates(dates)).startswith(r"column 'date', row 1: b'2026-05-01 08:\xf0' is")
    table = with_ids([1, 2]).append_column("event", unchecked([b"buy", b"caf\xe9"], kind))
    with pytest.raises(db.Error, match=r"column 'event', row 1: .* not UTF-8"):
        db.Activity.by_event(table)


@each_text
@pytest.mark.parametrize("padding", [b"", LONG])
def test_a_letter_that_is_split_between_two_cells(kind, padding):
    uids = unchecked([padding + b"\xc3", b"\xa9" + padding], kind)
    assert refusal(with_ids(uids)).startswith("column 'uid', row 0:")


def test_a_latin1_parquet_file_and_the_way_out(tmp_path):
    pq.write_table(with_ids(unchecked([b"ada", b"Jos\xe9"])), tmp_path / "events.parquet")
    table = pq.read_table(tmp_path / "events.parquet")
    assert re.match("column 'uid', row 1: .* Latin-1", refusal(table))
    [advice] = re.findall(r"\[cell.*\]", refusal(table))
    decoded = eval(advice, {"column": table["uid"]})
    assert users(with_ids(decoded)) == {"ada", "José"}


def test_pandas_objects_that_are_not_utf8():
    backed = pd.arrays.ArrowExtensionArray(unchecked([b"ada", b"Jos\xe9"]))
    objects = [pd.Series(["ada", bad], dtype=object) for bad in (b"Jos\xe9", "Jos\udce9")]
    for uids in [backed, *objects]:
        frame = pd.DataFrame({"User": uids, "date": DAY})
        assert re.match("column 'User', row 1: .* not UTF-8", refusal(frame, uid="User"))


@pytest.mark.parametrize(("kind", "width"), [(pa.string(), "i4"), (pa.large_string(), "i8")])
@pytest.mark.parametrize(
    ("place", "offset", "where"),
    [(2, 1, ", row 1"), (2, 2**31 - 1, ", row 1"), (1, -5, ", row 0"), (0, -1, ""), (3, -1, "")],
)
def test_offsets_out_of_order_or_range(kind, width, place, offset, where):
    uids = pa.array(["ada", "bob", "cyd"], kind)
    table = with_ids(uids)
    cells_of(uids, 1, width)[place] = offset
    assert refusal(table).startswith(f"column 'uid'{where}")
    assert "malformed" in refusal(table)


@pytest.mark.parametrize(("field", "value"), [(0, 2**20), (0, -1), (2, 9), (2, -1), (3, 2**20)])
def test_a_view_outside_its_buffer(field, value):
    uids = pa.array(["ada", LONG.decode()], pa.string_view())
    table = with_ids(uids)
    cells_of(uids, 1, "i4")[4 + field] = value
    assert re.match("column 'uid', row 1: .* outside its buffer", refusal(table))


@pytest.mark.parametrize("width", ["i1", "u1", "i2", "i4", "u4", "i8", "u8"])
@pytest.mark.parametrize("code", [2, 100, -1])
def test_a_code_outside_its_dictionary(width, code):
    codes = np.array([0, 1, code]).astype(width)
    for name, make, values in [
        ("uid", with_ids, ["a", "b"]),
        ("date", with_dates, [DAY, DAY]),
    ]:
        column = pa.DictionaryArray.from_arrays(codes, values, safe=False)
        assert re.match(f"column '{name}', row 2: .* not in its dictionary", refusal(make(column)))


def test_a_code_of_an_empty_dictionary():
    uids = pa.DictionaryArray.from_arrays([0], pa.array([], pa.string()), safe=False)
    assert "not in its dictionary" in refusal(with_ids(uids))


@pytest.mark.parametrize("ends", [[3, 2, 4], [2, 2, 4], [-1, 2, 4], [0, 2, 4], [1, 2, 3]])
def test_runs_that_do_not_cover_their_rows(ends):
    uids = pc.run_end_encode(pa.array([7, 8, 9, 9]))
    table = with_ids(uids)
    cells_of(uids.run_ends, 1, "i4")[:3] = ends
    assert re.match("column 'uid': .* runs", refusal(table))


def test_a_flaw_that_no_event_uses_is_no_obstacle():
    flawed = unchecked([b"ada", b"Jos\xe9"])
    assert users(with_ids([7, 8]).append_column("note", flawed)) == {7, 8}
    assert users(with_ids(flawed).slice(0, 1)) == {"ada"}
    assert users(with_ids(pa.DictionaryArray.from_arrays([0, 0], flawed))) == {"ada"}
    assert users(pa.table([[7], [DAY], [1]], [b"uid", b"date", b"pa\xeds"]).to_reader()) == {7}
    stray = pa.DictionaryArray.from_arrays([0, 99], ["ada"], safe=False)
    for uids in [flawed, stray]:
        fields = [uids, pa.array([DAY] * 2)]
        rows = pa.StructArray.from_arrays(fields, ["uid", "date"], mask=pa.array([False, True]))
        assert users(pa.chunked_array([rows])) == {"ada"}


ENCODINGS = {
    "plain": lambda array: array,
    "dictionary": lambda array: array.dictionary_encode(),
    "runs": lambda array: pc.run_end_encode(array),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize("uid_of", [int, "é{}".format, lambda uid: uuid.UUID(int=uid).bytes])
def test_null_rows_and_slices_of_a_struct(encode, uid_of):
    rng = random.Random(1)
    rows = [(row // 3, DAY + dt.timedelta(row // 2000), rng.random() < 0.2) for row in range(9000)]
    uids = [uid_of(uid) for uid, _, _ in rows]
    is_uuid = isinstance(uids[0], bytes)
    fields = [pa.array(uids, pa.binary(16) if is_uuid else None), pa.array(row[1] for row in rows)]
    mask = pa.array(row[2] for row in rows[5:])
    column = pa.StructArray.from_arrays([encode(f)[5:] for f in fields], ["uid", "date"], mask=mask)
    expected = {
        (str(uuid.UUID(int=uid)) if is_uuid else uid_of(uid), date)
        for uid, date, is_null in rows[16:]
        if not is_null
    }
    assert events_of(db.Activity.from_frame(pa.chunked_array([column[11:]]))) == expected


def test_a_null_row_of_a_pandas_series_is_no_event():
    if not hasattr(pd.Series, "__arrow_c_stream__"):
        pytest.skip("this pandas gives no stream of a Series")
    fields = [pa.array([1, 2]), pa.array([DAY] * 2)]
    rows = pa.StructArray.from_arrays(fields, ["uid", "date"], mask=pa.array([False, True]))
    assert users(pd.Series(pd.arrays.ArrowExtensionArray(rows))) == {1}


def test_buffers_that_are_not_aligned():
    numbers = pa.py_buffer(b"\0" + struct.pack("2q", 7, 8)).slice(1)
    assert users(with_ids(pa.Array.from_buffers(pa.int64(), 2, [None, numbers]))) == {7, 8}


@each_text
@pytest.mark.parametrize("seed", range(3))
def test_random_bytes_are_read_just_as_python_decodes_them(kind, seed):
    rng = random.Random(seed)
    parts = [b"a", "é".encode(), "年".encode(), LONG] * 4 + [b"\xc3", b"\xa9", b"\xf0"]
    for _ in range(100):
        cells = [b"".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(4)]
        bad = [
            row for row, cell in enumerate(cells) if cell.decode(errors="ignore").encode() != cell
        ]
        table = with_ids(unchecked(cells, kind))
        if bad:
            assert refusal(table).startswith(f"column 'uid', row {bad[0]}: ")
        else:
            assert users(table) == {cell.decode() for cell in cells}


def fields_of(*names):
    numbers = {"flags", "length", "null_count", "offset", "n_buffers", "n_children"}
    types = {"format": ctypes.c_char_p, "children": ctypes.POINTER(ctypes.c_void_p)}
    types |= dict.fromkeys(numbers, ctypes.c_int64)
    return [(name, types.get(name, ctypes.c_void_p)) for name in names]


class CSchema(ctypes.Structure):
    _fields_ = fields_of("format", "name", "metadata", "flags", "n_children", "children", "values")


class CArray(ctypes.Structure):
    _fields_ = fields_of(
        "length", "null_count", "offset", "n_buffers", "n_children", "buffers", "children", "values"
    )


class Tampered:
    """A table's stream, with one field of its first column's C struct overwritten."""

    def __init__(self, table, c_struct, field, value):
        self.capsule = table.__arrow_c_stream__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        pointer_of = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
        stream = (ctypes.c_void_p * 2).from_address(pointer_of(self.capsule, b"arrow_array_stream"))
        callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
        place = [CSchema, CArray].index(c_struct)
        original = callback(stream[place])

        def tamper(stream, out):
            code = original(stream, out)
            if (parent := c_struct.from_address(out)).children:
                setattr(c_struct.from_address(parent.children[0]), field, value)
            return code

        self.callback = callback(tamper)
        stream[place] = ctypes.cast(self.callback, ctypes.c_void_p)

    def __arrow_c_stream__(self, requested_schema=None):
        return self.capsule


@pytest.mark.parametrize("uids", [[7, 8], ["a", "b"], pa.array(["a", "b"], pa.string_view())])
def test_counts_and_pointers_that_contradict_the_type(uids):
    for field, value in [
        *[("length", 1), ("length", -1), ("length", 2**62), ("offset", -1), ("offset", 2**63 - 1)],
        *[("n_buffers", 0), ("n_buffers", 1), ("n_buffers", -1), ("buffers", None)],
        ("null_count", 1),
    ]:
        message = refusal(Tampered(with_ids(uids), CArray, field, value))
        assert message.startswith("column 'uid': the Arrow data is malformed"), (field, value)


def test_schemas_that_make_no_sense():
    for text in [None, b"tsu:\xff", b"+r", b"", b"?", b"w:-1", b"w:0", b"+l", b"d:x", b"u"]:
        frame = Tampered(with_ids([7]), CSchema, "format", text)
        assert refusal(frame, (db.Error, TypeError)).startswith("column 'uid': "), text
    coded = with_ids(pa.array(["a"]).dictionary_encode())
    assert "not integers" in refusal(Tampered(coded, CSchema, "format", b"g"))
    assert "single column" in refusal(pa.chunked_array([[7]]))


def test_a_batch_that_differs_from_its_readers_schema():
    first = pa.record_batch({"uid": [7], "date": [DAY]})
    for later, says in [
        ({"uid": pa.array([8] * 99, pa.int8()), "date": [DAY] * 99}, "column 'uid', row 1: .*int8"),
        ({"date": [8], "uid": [DAY]}, "column 'uid', row 1: got 'date'"),
        ({"uid": [8]}, "1 columns, not 2"),
    ]:
        reader = pa.RecordBatchReader.from_batches(first.schema, [first, pa.record_batch(later)])
        assert re.search(says, refusal(reader))


def failing_reader(failure):
    batch = pa.record_batch({"uid": [7], "date": [DAY]})

    def batches():
        yield batch
        raise failure

    return pa.RecordBatchReader.from_batches(batch.schema, batches())


def test_what_a_producer_raises():
    for reader in [failing_reader(KeyboardInterrupt), Foreign(failing_reader(KeyboardInterrupt))]:
        refusal(reader, KeyboardInterrupt)
    assert refusal(failing_reader(SystemExit(3)), SystemExit) == "3"
    for wrap in (Foreign, lambda reader: reader):
        message = refusal(wrap(failing_reader(OSError("no KeyboardInterrupt, but a bad disk"))))
        assert re.match("this table could not be read: .*bad disk", message, re.DOTALL)


def test_duckdbs_own_types():
    with duckdb.connect() as connection:
        connection.sql("SET arrow_lossless_conversion = true")

        def select(uid):
            return connection.sql(f"SELECT {uid} AS uid, DATE '{DAY}' AS date")

        assert users(select("7::HUGEINT")) == users(select("7::UHUGEINT")) == {7}
        assert users(select("(-7)::HUGEINT")) == {-7}
        assert users(select(f"'{uuid.UUID(int=7)}'::UUID")) == {str(uuid.UUID(int=7))}
        assert users(select(f"'{2**100}'::HUGEINT")) == {str(2**100)}
        highest = f"'{2**128 - 1}'::UHUGEINT"
        assert f"{2**128 - 1} is too large an integer: cast" in refusal(select(highest))
        assert users(select(f"{highest}::VARCHAR")) == {str(2**128 - 1)}
        assert "Boolean" in refusal(select("true"), TypeError)
        assert "cast the column" in refusal(select("7::VARINT"), TypeError)
        assert users(select("7::VARINT::VARCHAR")) == {"7"}


def test_an_unknown_extension_type_is_read_unless_it_is_bytes():
    def table(value, kind, name):
        uid = pa.field("uid", kind, metadata={"ARROW:extension:name": name})
        return pa.table([[value], [DAY]], schema=pa.schema([uid, ("date", pa.date32())]))

    assert users(table(7, pa.int64(), "shop.user")) == {7}
    assert users(table(bytes(16), pa.binary(16), "shop.uuid")) == {str(uuid.UUID(int=0))}
    assert "shop.ipv6" in refusal(table(bytes(16), pa.binary(16), "shop.ipv6"), TypeError)


@pytest.mark.parametrize("name", ["Int128", "UInt128"])
def test_polars_wide_integers(name):
    if not hasattr(pl, name):
        pytest.skip(f"this polars has no {name}")
    frame = pl.DataFrame({"uid": [7, None, 2**63], "date": [20260501, None, 20260501]})
    assert events_of(db.Activity.from_frame(frame.cast(getattr(pl, name)))) == {
        (7, DAY),
        (2**63, DAY),
    }


def test_a_lazy_frame_computes_only_its_two_columns():
    frame = pl.LazyFrame({"note": ["x"], "Date": [DAY], "uid": [7]})
    assert users(frame.with_columns(pl.col("note").cast(pl.Int64))) == {7}
    assert "no column 'user'" in refusal(frame, uid="user")


def test_a_polars_column_of_nulls():
    for name, zone in [("uid", "UTC"), ("date", "UTC"), ("date", None)]:
        frame = pl.DataFrame({"uid": [7], "date": ["2026-05-01T08:00Z"]} | {name: [None]})
        assert (
            refusal(frame, time_zone=zone) == f"some rows lack a '{name}', first row 0: drop them"
        )


@pytest.mark.parametrize("uids", [[7, None], pd.array(["7", None], "string[pyarrow]")])
def test_pandas_periods(uids):
    def frames(freq):
        frame = pd.DataFrame({"uid": uids, "date": pd.PeriodIndex([DAY, None], freq=freq)})
        return [frame, frame.astype({"date": "category"}), pa.table(frame)]

    for frame in frames("D"):
        assert db.Activity.from_frame(frame).start == DAY
    for frame in frames("M"):
        assert "column.dt.to_timestamp()" in refusal(frame, TypeError)
    [months, *_] = frames("M")
    assert db.Activity.from_frame(months.assign(date=months.date.dt.to_timestamp())).start == DAY


@pytest.mark.parametrize("digits", [0, 3, 6, 9])
@pytest.mark.parametrize("kind", [int, float, str])
def test_a_unix_time_with_a_zone_gets_the_line_that_converts_it(digits, kind):
    at = dt.datetime(2026, 5, 2, 2, tzinfo=dt.UTC)
    frame = pd.DataFrame({"uid": [7], "date": [kind(int(at.timestamp()) * 10**digits)]})
    [line] = re.findall(r"pd\.to_datetime\(.*\)", refusal(frame, time_zone="America/Chicago"))
    frame["date"] = eval(line, {"pd": pd, "column": frame["date"]})
    assert db.Activity.from_frame(frame, time_zone="America/Chicago").start == DAY


@pytest.mark.parametrize("text", ["01/05/2026", "1.5.2026", "01-05-2026"])
def test_the_line_for_a_date_with_its_day_first(text):
    [line] = re.findall(r"pd\.to_datetime\(.*\)", refusal(with_dates([text])))
    assert eval(line, {"pd": pd, "column": pd.Series([text])})[0].date() == DAY


def test_a_value_that_is_refused_has_its_column_and_row():
    dates = pa.array(["2026-05-01"] * 5000 + ["soon"])
    for column in [dates, dates.dictionary_encode()]:
        assert refusal(with_dates(column)).startswith("column 'date', row 5000: \"soon\" is not")
    assert refusal(with_ids([1.0, 1.5]), TypeError).startswith("column 'uid', row 1: got 1.5")
    assert refusal(with_ids([DAY]), TypeError).startswith("column 'uid': got a column of Date32")
    with pytest.raises(db.Error, match="column 'date', row 0") as raised:
        db.Activity.from_frame(with_dates(["2026-02-30"]))
    assert raised.value.kind == "range"
