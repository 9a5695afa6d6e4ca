"""`after`, `reached`, `groups` and `extend`: against SQL, and with each library's columns."""

import datetime as dt

import daybits as db
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from daybits import _labels

pytestmark = pytest.mark.filterwarnings("error::daybits.DataWarning")
MAY = np.datetime64("2026-05-01")
DAY = dt.date(2026, 5, 1)


def log(seed, users, spacing, days, share):
    active = np.random.default_rng(seed).random((users, len(days))) < share
    user, day = active.nonzero()
    return pd.DataFrame({"uid": user * spacing, "day": np.array(days)[day]})


def activity(events, **options):
    dates = MAY + events.day.to_numpy()
    return db.Activity.from_events(events.uid.to_numpy(), dates, **options)


def events_of(made):
    events = made.to_events()
    days = (events["date"] - MAY).astype(int)
    return sorted(zip(events["uid"].tolist(), days.tolist(), strict=True))


def sql(query, **tables):
    connection = duckdb.connect()
    for name, table in tables.items():
        connection.register(name, table)
    return sorted(connection.sql(query).fetchall())


@pytest.mark.parametrize(("users", "spacing"), [(20_000, 8), (2000, 4001)], ids=["dense", "sparse"])
def test_after_and_reached_equal_sql(users, spacing):
    visits = log(1, users, spacing, range(12), 0.6)
    signups = log(2, users, spacing, range(-4, 15), 0.1)
    a = activity(visits)
    firsts = "(SELECT uid, min(day) AS joined FROM signups GROUP BY uid)"
    for ids, first, last in [(None, 0, 6), (db.IdMap(), 2, 2), (None, 3, 2**32 - 1)]:
        with pytest.warns(db.DataWarning):
            kept = a.after(activity(signups, ids=ids), days=(first, last))
        query = f"SELECT uid, day FROM visits JOIN {firsts} USING (uid) WHERE day - joined"
        query += f" BETWEEN {first} AND {last}"
        assert events_of(kept) == sql(query, visits=visits, signups=signups)
        query = f"SELECT count(*) FROM {firsts} WHERE joined + {first} < 0 OR joined + {last} > 11"
        assert f"for {sql(query, signups=signups)[0][0]} of the users" in kept.warnings[-1]

    for length, forgive in [(1, 0), (7, 0), (4, 1)]:
        query = f"""
            WITH gaps AS (SELECT *, day - lag(day) OVER (PARTITION BY uid ORDER BY day) AS gap
                          FROM visits),
            runs AS (SELECT *, count(*) FILTER (gap > {forgive + 1})
                               OVER (PARTITION BY uid ORDER BY day) AS run FROM gaps)
            SELECT uid, day FROM runs
            QUALIFY row_number() OVER (PARTITION BY uid, run ORDER BY day) = {length}"""
        assert events_of(a.reached(length, forgive=forgive)) == sql(query, visits=visits)


def test_the_advice_about_cut_windows_works():
    visits = db.Activity.from_events([1, 2, 2], MAY + np.array([0, 3, 4]))
    with pytest.warns(db.DataWarning, match="for 1 of the users.*2026-05-01 to 2026-05-03"):
        visits.after(visits, days=(0, 2))
    whole = visits.users_any("2026-05-01", "2026-05-03")
    assert events_of(visits.after(visits, days=(0, 2), where=whole)) == [(1, 0)]
    with pytest.raises(TypeError, match="pair"):
        visits.after(visits, days=(0, 1, 2))


def test_extend_warns_once_of_dropped_users():
    saved, late = db.Activity.from_events([1, 2], [DAY] * 2), db.Activity.from_events([9], [DAY])
    with pytest.warns(db.DataWarning, match="dropped 2 of the users of 2026-05-01") as caught:
        joined = saved.extend(late)
    assert [warning.filename for warning in caught] == [__file__]
    assert joined.extend(late).warnings == joined.warnings
    assert saved.extend(saved | late).warnings == []


def members(visits, *columns, **options):
    groups = visits.groups(*columns, **options)
    return [(name, sorted(visits.uids(users).tolist())) for name, users in groups.items()]


COLUMNS = {
    "list": list,
    "iterator": iter,
    "objects": lambda cells: np.array(cells, object),
    "pandas": lambda cells: pd.Series(cells, index=range(len(cells), 0, -1)),
    "pandas, nullable": pd.array,
    "pandas, category": lambda cells: pd.Series(cells, dtype="category"),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow, chunked": lambda cells: pa.chunked_array([pa.array(cells)[:1], pa.array(cells)[1:]]),
    "arrow, coded": lambda cells: pa.array(cells).dictionary_encode(),
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
@pytest.mark.parametrize("uid", [int, "u{}".format], ids=["integers", "text"])
@pytest.mark.parametrize(("a", "b"), [("ios", "web"), (3, 4), (0.5, 1.5), (False, True)])
def test_groups_from_any_column(column, uid, a, b, monkeypatch):
    monkeypatch.setattr(_labels, "SLICE_ROWS", 4)
    visits = db.Activity.from_events([uid(n) for n in range(1, 6)], [DAY] * 5, ids=db.IdMap())
    uids = column([uid(1), None, uid(2), uid(3), uid(4), uid(9)])
    found = members(visits, uids, column([a, a, b, None, b, a]))
    expected = [(str(b), [2, 4]), (str(a), [1, 9]), ("unknown", [3, 5])]
    assert found == [(name, [uid(n) for n in users]) for name, users in expected]


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (np.array(["a", ""]), "a"),
        (np.array([b"a", b""]), "a"),
        (np.array([2.0, np.nan]), "2"),
        (np.array([MAY, "NaT"], "datetime64[D]"), "2026-05-01"),
        (np.ma.array([5, 5], mask=[False, True]), "5"),
        (pl.Series([2.5, float("nan")]), "2.5"),
        (pl.Series(["a", None], dtype=pl.Categorical), "a"),
        ([DAY, pd.NaT], "2026-05-01"),
        ([(1, 2), pd.NA], "(1, 2)"),
    ],
)
def test_missing_labels_are_unknown(labels, name):
    visits = db.Activity.from_events([1, 2], [DAY] * 2)
    assert members(visits, [1, 2], labels) == [(name, [1]), ("unknown", [2])]


def test_many_labels_and_ties():
    uids = np.arange(600)
    visits = db.Activity.from_events(uids, [DAY] * 600)
    for rows in [uids, uids[::-1]]:
        found = members(visits, rows, rows % 300, top=2)
        assert found[:2] == [("0", [0, 300]), ("1", [1, 301])]
        assert [(name, len(users)) for name, users in found[2:]] == [("other", 596)]
    with pytest.raises(db.Error, match='"7" has two labels, "7" and "x"'):
        visits.groups([*uids, 7], [*uids, "x"])


def test_ids_of_another_form_are_not_silent():
    visits = db.Activity.from_events(["1.0"], [DAY], ids=db.IdMap())
    with pytest.warns(db.DataWarning, match="knows none of these users"):
        visits.groups([1], ["ios"])
    with pytest.warns(db.DataWarning, match="knows none of these users"):
        visits.after(db.Activity.from_events([1], [DAY]), days=0)
    assert len(visits.ids) == 1
    with pytest.raises(TypeError, match="one column"):
        visits.groups({"1.0"}, ["ios"])
