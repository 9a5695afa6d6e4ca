"""Strict order, names, periods, users and days of funnels, against DuckDB and ClickHouse."""

import datetime as dt
import pickle
import random
import warnings

import daybits as db
import duckdb
import pandas as pd
import pytest

FIRST, DAYS = dt.date(2026, 4, 29), 45
LAST = FIRST + dt.timedelta(DAYS - 1)
RANGE = {"start": FIRST, "end": LAST}
NAMES = ["visit, {steps}", "<b>购物车</b>", "=1+1\n", ""]


def day(number):
    return FIRST + dt.timedelta(number)


def draw_events(rng, is_sparse):
    """Users far apart are read as lists, and users side by side as bits."""
    uids = rng.sample(range(3_000_000 if is_sparse else 300), 300)
    rows = [
        (event, uid, day(number))
        for event, chance in enumerate([0.08, 0.15, 0.1])
        for uid in uids
        for number in range(DAYS)
        if rng.random() < chance
    ]
    return uids, pd.DataFrame(rows, columns=["event", "uid", "date"])


def activities_of(events, has_maps=False):
    def load(own):
        ids = db.IdMap() if has_maps else None
        return db.Activity.from_events(list(own.uid), list(own.date), ids=ids, **RANGE)

    with warnings.catch_warnings(action="ignore"):
        return [load(own) for _, own in events.groupby("event")]


def paths(events, order, within, same_day):
    """For each step: the user, entry day and days taken of every way to it."""
    sql = duckdb.connect()
    sql.register("events", events)
    way = "SELECT uid, date AS entry, date FROM events WHERE event = 0"
    found = []
    for event in [*order, 0]:
        found.append(sql.sql(f"SELECT uid, entry, date - entry FROM ({way})").fetchall())
        way = f"""SELECT DISTINCT a.uid, a.entry, b.date FROM ({way}) a JOIN events b
            ON b.uid = a.uid AND b.event = {event} AND b.date <= a.entry + {within}
            AND b.date {">=" if same_day else ">"} a.date"""
    return found


def period_of(date, period):
    if period == "month":
        stamp = pd.Period(date, "M")
    else:
        stamp = pd.Period(date, "W-SAT" if period == "week" else "D")
    return stamp.start_time.date(), stamp.end_time.date()


@pytest.mark.parametrize("seed", range(12))
def test_every_option_equals_duckdb(seed):
    rng = random.Random(seed)
    uids, events = draw_events(rng, is_sparse=seed % 2)
    activities = activities_of(events, has_maps=seed % 6 == 0)
    first = activities[0]
    order = rng.choices(range(3), k=rng.choice([1, 2, 3, 5, 9]))
    steps = [activities[event] for event in order]
    within, same_day = rng.choice([0, 1, 3, 7, 12]), seed % 4 < 2
    partial = rng.random() < 0.5
    start, end = rng.choice([(FIRST, LAST), (day(2), day(25))])
    among, groups = set(uids[:250]), {"a": set(uids[::2]), "b": set(uids[100:])}
    asked = {"same_day": same_day, "partial": partial, "start": start, "end": end}
    asked["where"] = first.select(among)
    by = {name: first.select(users) for name, users in groups.items()}
    ways = [[w for w in step if w[0] in among] for step in paths(events, order, within, same_day)]

    def reached(step, since, until):
        return {uid for uid, entry, _ in ways[step] if since <= entry <= until}

    until = end if partial else min(end, LAST - dt.timedelta(within))
    users = [reached(step, start, until) for step in range(len(ways))]
    assert first.funnel(steps, within, **asked)["users"].tolist() == list(map(len, users))
    for step, expected in enumerate(users, 1):
        found = first.funnel_users(steps, within, reached=step, **asked)
        assert set(first.uids(found).tolist()) == expected
    assert first.funnel_users(steps, within, **asked) == found

    shortest = {}
    for uid, entry, days in ways[-1]:
        if start <= entry <= until:
            shortest[uid] = min(days, shortest.get(uid, days))
    assert first.funnel_days(steps, within, by=by, **asked).rows() == [
        {"group": name, "days": days, "users": sum(shortest.get(uid) == days for uid in group)}
        for name, group in groups.items()
        for days in range(within + 1)
    ]

    for period in ["day", "week", "month"]:
        periods = [
            (since, until, since >= FIRST and until + dt.timedelta(within) <= LAST)
            for since, until in sorted({period_of(day(n), period) for n in range(DAYS)})
            if start <= max(since, FIRST) <= end
        ]
        periods = [one for one in periods if partial or one[2]]
        dated = asked | {"period": period, "week_start": "sun"}
        rows = first.funnel(steps, within, by=by, **dated).rows()
        assert [(r["group"], r["date"], r["users"], r.get("complete")) for r in rows] == [
            (name, since, len(reached(step, since, until) & group), complete if partial else None)
            for name, group in groups.items()
            for since, until, complete in periods
            for step in range(len(ways))
        ]
        found = first.funnel_users(steps, within, reached=2, **dated)
        assert set(first.uids(found).tolist()) == reached(1, periods[0][0], periods[-1][1])


@pytest.mark.parametrize("within", [1, 7])
def test_two_steps_on_later_days_equal_clickhouses(within, tmp_path):
    chdb = pytest.importorskip("chdb")
    _, events = draw_events(random.Random(within), is_sparse=False)
    events.to_csv(tmp_path / "events.csv", index=False)
    # It keeps only the latest entry, which hides an earlier one: so ask for each entry day apart.
    query = f"""SELECT uniqExactIf(uid, level >= 1), uniqExactIf(uid, level >= 2) FROM (
        SELECT uid, windowFunnel({within}, 'strict_increase')(
            toUInt32(date - toDate('{FIRST}')), event = 0 AND date = entry, event = 1) AS level
        FROM file('{tmp_path / "events.csv"}', CSVWithNames, 'event UInt8, uid UInt32, date Date') e
        CROSS JOIN (SELECT toDate('{FIRST}') + number AS entry FROM numbers({DAYS})) d
        GROUP BY uid, entry)"""
    expected = [int(count) for count in str(chdb.query(query, "CSV")).split(",")]
    visit, cart, _ = activities_of(events)
    assert visit.funnel([cart], within, same_day=False, partial=True)["users"].tolist() == expected


@pytest.fixture
def buy():
    return db.Activity.from_events([1, 2, 3, 4, 1], [FIRST] * 4 + [day(3)], **RANGE)


def test_one_activity_twice_in_a_row_warns_unless_same_day_is_given(buy):
    with pytest.warns(db.DataWarning, match="step 2 is the same activity as step 1") as caught:
        assert buy.funnel([buy], within=7)["users"].tolist() == [4, 4]
    assert caught[0].filename == __file__
    for ask in (buy.funnel_users, buy.funnel_days):
        with pytest.warns(db.DataWarning, match="same_day"):
            ask([buy], within=7)
    with warnings.catch_warnings(action="error"):
        assert buy.funnel([buy], within=7, same_day=False)["users"].tolist() == [4, 1]
        assert buy.funnel([buy], within=7, same_day=True)["users"].tolist() == [4, 4]


@pytest.mark.parametrize("period", [None, "week"])
def test_names_survive_saving_merging_and_groups(buy, period):
    def ask(uids, names=NAMES):
        by = {"odd": buy.select([1, 3]), "even": buy.select([2, 4])}
        options = {"period": period, "partial": True, "where": buy.select(uids), "by": by}
        return buy.funnel([buy] * 3, 7, same_day=False, names=names, **options)

    table = ask([1, 2, 3, 4])
    assert list(table)[: 4 if period else 3] == ["group", *["date"] * bool(period), "step", "name"]
    assert table["name"].tolist() == NAMES * (len(table) // 4)
    assert db.Table.load(table.save()).rows() == table.rows()
    assert pickle.loads(pickle.dumps(table)) == table
    assert ask([1, 2]).merge(ask([3, 4])) == table
    assert "<b>购物车" not in table.to_html()
    assert table.pivot().size == len(table)
    with pytest.raises(db.Error, match="same names"):
        table.merge(ask([1], list("abcd")))


def test_tables_of_days_merge_only_with_their_like(buy):
    def ask(uids, same_day=False):
        return buy.funnel_days([buy], 3, same_day=same_day, where=buy.select(uids))

    assert db.Table.load(ask([1]).merge(ask([2])).save())["users"].tolist() == [0, 0, 0, 1]
    with pytest.raises(db.Error, match="each step on a later day"):
        ask([1]).merge(ask([2], same_day=True))


def test_refusals_name_their_cause(buy):
    short = buy.between(FIRST, day(3))
    for ask, says in [
        (lambda: buy.funnel([buy], 1, names=["a"]), "names has 1, but this funnel has 2 steps"),
        (lambda: buy.funnel([buy], 1, names="ab"), "list|iterable|str"),
        (lambda: buy.funnel([buy, short], 1), "step 3: "),
        (lambda: buy.funnel([short], 1, names=["a", "b"]), r'step 2 \("b"\): '),
        (lambda: buy.funnel([buy, 5], 1), "step 3"),
        (lambda: buy.funnel([buy], 20, period="month"), "no whole month"),
        (lambda: buy.funnel_users([buy], 1, reached=0), "from 1 to 2, not 0"),
        (lambda: buy.funnel_users([buy], 1, reached=3), "from 1 to 2, not 3"),
        (lambda: buy.funnel_users([buy], 1, by={"a": b""}), "by"),
        (lambda: buy.funnel_days([buy], 1, period="week"), 'no option "period"'),
    ]:
        with pytest.raises((db.Error, TypeError), match=says):
            ask()
