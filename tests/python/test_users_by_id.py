"""Sets of users are matched by id wherever they are taken, and ids come in any form that loads."""

import datetime as dt
import decimal
import uuid

import daybits as db
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

pytestmark = pytest.mark.filterwarnings("error::daybits.DataWarning")

DAY, NEXT = "2026-05-01", "2026-05-02"
DAILY = "dau:{yyyy-MM-dd}"
UUID = uuid.UUID(int=1)
LARGE = 2**60 + 1


def frame_of(*uids):
    return db.Activity.from_frame(pd.DataFrame({"uid": uids, "date": DAY}))


def everyone(activity, day=DAY):
    return activity.uids(activity.users_any(day, day)).tolist()


def from_keys(days, shift=0, **options):
    values = {f"dau:{date}": value for date, value in days.items()}
    return db.Activity.from_keys(values, db.KeyPattern(DAILY, shift=shift), **options)


each_load = pytest.mark.parametrize("load", [db.Activity.from_days, from_keys])


@each_load
@pytest.mark.parametrize("uids", [["ada", "bob"], [900_000_000, 1], [5, 9]])
def test_a_cohort_made_of_an_activitys_users(load, uids):
    visits = frame_of(*uids)
    cohort = load({DAY: visits.users_any(DAY, DAY)})
    assert everyone(cohort) == uids
    assert visits.retention(cohort=cohort)["rate"].tolist() == [1.0]


@each_load
def test_days_from_several_activities_go_into_the_callers_map_or_shift(load):
    days = {DAY: frame_of("7", "8").users_any(DAY, DAY), NEXT: frame_of(9, 8).select([8, 3])}
    ids = db.IdMap.from_pairs({8: 0})
    for made in [load(days), load(days, shift=5), load(days, ids=ids)]:
        assert [sorted(map(int, everyone(made, day))) for day in days] == [[7, 8], [3, 8]]
    assert made.ids is ids and len(ids) == 3 and ids.offset(8) == 0
    assert bytes(load(days, shift=5).users_any(DAY, DAY)) == b"\x00\x0c"


@each_load
def test_sets_that_are_refused_leave_the_map_as_it_was(load):
    users, ids = frame_of("ada", "bob").users_any(DAY, DAY), db.IdMap.from_pairs({"cy": 0})
    with pytest.raises(db.Error, match=r"ada.*IdMap"):
        load({DAY: users}, shift=1)
    with pytest.raises(db.Error, match="max_offset"):
        load({DAY: users}, ids=ids, max_offset=1)
    # Offset 1 was nobody's, and must not become ada's.
    with pytest.raises(db.Error, match="no id has offset 1"):
        load({DAY: users, NEXT: b"\x40"}, ids=ids)
    assert len(ids) == 1


@each_load
def test_values_that_may_be_a_maps_offsets_are_doubted(load):
    visits = frame_of("ada", "bob")
    days = {DAY: visits.users_any(DAY, DAY), NEXT: b"\x40"}
    with pytest.warns(db.DataWarning, match="give it as ids"):
        assert everyone(load(days), NEXT) == ["1"]
    assert everyone(load(days, ids=visits.ids), NEXT) == ["bob"]
    assert everyone(load(days | {NEXT: b""})) == ["ada", "bob"]

    unmapped = db.Activity.from_days({DAY: b"\x40"}).users_any(DAY, DAY)
    assert everyone(load({DAY: bytes(unmapped)}, ids=visits.ids)) == ["bob"]
    with pytest.warns(db.DataWarning, match="each Bitmap's bytes"):
        assert everyone(load({DAY: unmapped}, ids=visits.ids)) == ["1"]


def test_sets_as_the_keys_of_events_hours_and_segments():
    visits, buys = frame_of("ada", "bob").users_any(DAY, DAY), frame_of("cy").users_any(DAY, DAY)
    values = {f"visit:{DAY}": visits, f"buy:{DAY}": buys}
    events = db.Activity.by_event(values, "{event}:{yyyy-MM-dd}", ids=db.IdMap())
    assert [everyone(events["visit"]), everyone(events["buy"])] == [["ada", "bob"], ["cy"]]
    hours = db.Activity.from_keys(
        {f"{DAY}:08": visits, f"{DAY}:09": buys}, "{yyyy-MM-dd}:{HH}", missing="empty"
    )
    assert everyone(hours) == ["ada", "bob", "cy"]
    segments = db.KeyPattern("{yyyy-MM-dd}:{segment}", segment_size=8)
    with pytest.raises(db.Error, match="give its bytes"):
        db.Activity.from_keys({f"{DAY}:1": buys}, segments)
    assert everyone(db.Activity.from_keys({f"{DAY}:1": bytes(buys)}, segments)) == [8]


@pytest.mark.parametrize(
    "read",
    [
        lambda users: 900_000_000 in users,
        lambda users: users[1],
        lambda users: users.getbit(1),
        lambda users: users.setbit(1, 1),
        lambda users: users.__setitem__(1, 1),
        lambda users: users.bitpos(1),
        lambda users: users.offsets().tolist(),
        lambda users: users.highest_offsets(),
        lambda users: users.to_roaring(),
    ],
)
def test_offsets_that_are_not_ids_are_doubted(read):
    for activity in [frame_of(900_000_000, 1), db.Activity.from_events([1], [DAY], shift=3)]:
        users = activity.users_any(DAY, DAY)
        as_offsets = read(db.Bitmap(bytes(users)))
        with pytest.warns(db.DataWarning, match=r"activity\.uids") as caught:
            assert read(users) == as_offsets
        assert [warning.filename for warning in caught] == [__file__]
    assert read(frame_of(1, 2).users_any(DAY, DAY)) == read(db.Bitmap(b"\x60"))


def arrow(cells, kind):
    return pa.chunked_array([pa.array(cells, kind)])


COLUMNS = [
    *[
        (pd.Series([7, None], dtype=kind), 7)
        for kind in ["f8", "f4", "Int64", "Float32", "category", object, "int64[pyarrow]"]
    ],
    *[
        (pd.Series(["ada", None], dtype=kind), "ada")
        for kind in [object, "string", "string[pyarrow]", "category"]
    ],
    (pd.Series(["ada", ""]), "ada"),
    (pd.Series([LARGE, None], dtype="Int64"), LARGE),
    (pd.Series([LARGE, None], dtype="Int64").astype("category"), LARGE),
    (pd.Series([10**30, None], dtype=object), str(10**30)),
    (pd.Series([decimal.Decimal("7.00"), None]), 7),
    (pd.Series([UUID, None]), str(UUID)),
    (pd.Series([b"ada", None]), "ada"),
    *[(pl.Series([7, None]).cast(kind), 7) for kind in [pl.Int8, pl.Float64, pl.Decimal(9, 2)]],
    *[(pl.Series(["ada", None]).cast(kind), "ada") for kind in [pl.Categorical, pl.Binary]],
    (pl.Series([LARGE, None]), LARGE),
    (arrow([7.0, None], pa.float32()), 7),
    (arrow([LARGE, None], pa.uint64()), LARGE),
    (arrow([LARGE, None], pa.int64()).dictionary_encode(), LARGE),
    (arrow(["ada", None], pa.large_string()).dictionary_encode(), "ada"),
    (arrow([decimal.Decimal(7), None], pa.decimal128(9, 2)), 7),
    (arrow([UUID.bytes, None], pa.binary(16)), str(UUID)),
    (pc.run_end_encode(arrow([LARGE, None], pa.int64())), LARGE),
]


@pytest.mark.parametrize(("column", "uid"), COLUMNS)
def test_every_column_that_loads_can_be_selected(column, uid):
    """Each has one user, and then a blank row."""
    frame_like = {pd.Series: pd.DataFrame, pl.Series: pl.DataFrame}.get(type(column), pa.table)
    activity = db.Activity.from_frame(frame_like({"uid": column, "date": [DAY, None]}))
    assert everyone(activity) == [uid]
    assert activity.uids(activity.select(column)).tolist() == [uid]
    assert activity.uids(activity.select(column[:1])).tolist() == [uid]


@pytest.mark.parametrize(
    ("kind", "uid"),
    [("HUGEINT", -7), ("HUGEINT", str(2**100)), ("UHUGEINT", 2**64 - 1), ("UUID", str(UUID))],
)
def test_duckdbs_own_types_can_be_selected(kind, uid):
    if kind != "UUID" and not hasattr(pa, "opaque"):
        pytest.skip("this pyarrow keeps no such type on a lone column")
    with duckdb.connect(config={"arrow_lossless_conversion": True}) as connection:
        table = pa.table(connection.sql(f"select '{uid}'::{kind} as uid, '{DAY}' as date"))
    activity = db.Activity.from_frame(table)
    assert activity.uids(activity.select(table["uid"])).tolist() == everyone(activity) == [uid]


@pytest.mark.skipif(not hasattr(pl, "Int128"), reason="this polars has no Int128")
@pytest.mark.parametrize("uid", [LARGE, str(2**100)])
def test_polars_wide_integers_can_be_selected(uid):
    column = pl.Series([int(uid), None], dtype=pl.Int128)
    activity = db.Activity.from_frame(pl.DataFrame({"uid": column, "date": [DAY, None]}))
    assert activity.uids(activity.select(column)).tolist() == everyone(activity) == [uid]


@pytest.mark.parametrize(
    ("cell", "uid"),
    [(7.0, 7), (np.float32(7), 7), (decimal.Decimal(7), 7), (UUID, str(UUID))],
)
def test_an_id_is_found_in_every_form_that_loads(cell, uid):
    activity = db.Activity.from_events([uid], [DAY], ids=db.IdMap())
    for column in [[cell], np.array([cell])]:
        assert activity.uids(activity.select(iter(column))).tolist() == [uid]
        assert everyone(db.Activity.from_events(column, [DAY], ids=db.IdMap())) == [uid]
        assert activity.ids.offsets(column).tolist() == [0]
    assert activity.sign_ins(cell).dates() == [dt.date(2026, 5, 1)]
    assert cell in activity.ids


def test_a_uuid_is_its_text():
    ids = db.IdMap.from_pairs({UUID: 0})
    assert [ids.intern(UUID), *ids.intern_all([UUID]), ids.uid(0)] == [0, 0, str(UUID)]
    assert db.KeyPattern("{uid}:{yyyyMM}").locate(DAY, UUID).key == f"{UUID}:202605"


@pytest.mark.parametrize(
    "column",
    [[1.5], [True], [2.0**53], np.float32([2**24]), pd.Series([2.0**53]), pl.Series([np.inf])],
)
def test_what_is_no_id_is_not_selected(column):
    with pytest.raises(TypeError, match="id"):
        frame_of(7).select(column)


def test_only_a_set_passes_over_an_empty_cell():
    with pytest.raises(TypeError, match="None"):
        db.Activity.from_events(np.array([7, np.nan]), [DAY, DAY])
    nameless = db.Activity.from_events([""], [DAY], ids=db.IdMap())
    assert nameless.count_any(DAY, DAY, where=nameless.select([""])) == 1


def test_selecting_nobody_that_is_known_is_doubted():
    activity = frame_of("17850.0", "13047.0")
    with pytest.warns(db.DataWarning, match=r'"17850".*"17850\.0"') as caught:
        assert activity.count_any(DAY, DAY, where=activity.select([17850])) == 0
    assert caught[0].filename == __file__
    assert activity.count_any(DAY, DAY, where=activity.select([17850, "17850.0"])) == 1
    assert activity.select([]).bitcount() == 0
    with pytest.warns(db.DataWarning, match="such as 8, and its own such as 7"):
        frame_of(7).select([8])


def test_groups_are_named_by_any_key_and_need_users():
    activity = frame_of(7, 8)
    users = activity.select([7])
    names = [True, np.False_, 2, 0.5, None, dt.date(2026, 5, 1), b"web"]
    table = activity.active(by=dict.fromkeys(names, users))
    assert table["group"].tolist() == ["True", "False", "2", "0.5", "None", DAY, "web"]
    with pytest.raises(TypeError, match=r'the group "x" has no value.*users_any'):
        activity.active(by={"x": None})
    by = {"x": activity.users_any(DAY, DAY), "nobody": b""}
    assert activity.active(by=by)["users"].tolist() == [2, 0]
