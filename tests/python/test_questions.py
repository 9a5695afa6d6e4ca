"""Funnels, brackets, groups and audiences against plain sets, and funnels against ClickHouse."""

import datetime as dt
import pickle
import random
from collections import Counter
from dataclasses import dataclass

import daybits as db
import pandas as pd
import polars as pl
import pytest
from sample import events_of

pytestmark = pytest.mark.filterwarnings("ignore::daybits.DataWarning")
DAY = dt.timedelta(1)
each_seed = pytest.mark.parametrize("seed", range(40))


@dataclass
class World:
    """Three events of the same people, each loaded with offsets of its own."""

    rng: random.Random
    dates: list[dt.date]
    uids: list[int]
    sets: list[dict[dt.date, set[int]]]
    activities: list[db.Activity]

    def some_users(self):
        return set(self.rng.sample(self.uids, len(self.uids) // 2))

    def some_range(self):
        return sorted(self.rng.choices(self.dates, k=2))

    def periods(self, period, partial):
        """Each period's first day, its days in range, and whether those are all."""
        found = {}
        for date in self.dates:
            first = {"day": date, "week": date - date.weekday() * DAY, "month": date.replace(day=1)}
            found.setdefault(first[period], []).append(date)
        lengths = {
            "day": lambda _: 1,
            "week": lambda _: 7,
            "month": lambda day: pd.Timestamp(day).days_in_month,
        }
        rows = [(first, days, len(days) == lengths[period](first)) for first, days in found.items()]
        return [row for row in rows if partial or row[2]]

    def any(self, days, event=0):
        return set().union(*(self.sets[event].get(day, ()) for day in days))

    def before(self, date):
        return self.any(day for day in self.dates if day < date)


def world(seed, days=None):
    rng = random.Random(seed)
    first = dt.date(2026, 4, 1) + rng.randrange(40) * DAY
    dates = [first + day * DAY for day in range(days or rng.choice([1, 9, 40, 75]))]
    uids = rng.sample(range(rng.choice([100, 300_000])), 60)
    habits = {uid: rng.random() for uid in uids}
    sets = [
        {date: {uid for uid in uids if rng.random() < habits[uid] * share} for date in dates}
        for share in (1, 0.3, 0.1)
    ]
    return World(rng, dates, uids, sets, [load(rng, each, dates[0], dates[-1]) for each in sets])


def load(rng, days, start, end):
    events = [(uid, date) for date, uids in days.items() for uid in uids]
    rng.shuffle(events)
    space = rng.choice([{}, {"shift": 3}, {"ids": db.IdMap()}])
    columns = [[event[at] for event in events] for at in (0, 1)]
    return db.Activity.from_events(*columns, start, end, missing="empty", **space)


def values(table):
    return [tuple(value for name, value in row.items() if name != "rate") for row in table.rows()]


@each_seed
def test_funnel(seed):
    w = world(seed)
    events = [0, *w.rng.choices(range(3), k=w.rng.choice([1, 2, 3, 5, 9]))]
    within, partial, among = w.rng.choice([0, 1, 7, 100]), w.rng.random() < 0.5, w.some_users()
    start, end = w.some_range()
    entries = [
        day
        for day in w.dates
        if start <= day <= end and (partial or day + within * DAY <= w.dates[-1])
    ]

    def reached(uid, entry):
        day, last = entry, entry + within * DAY
        for count, event in enumerate(events):
            days = [
                d
                for d in w.dates
                if day <= d <= (last if count else entry) and uid in w.sets[event][d]
            ]
            if not days:
                return count
            day = days[0]
        return len(events)

    def ask():
        steps = [w.activities[event] for event in events[1:]]
        options = {"start": start, "end": end, "where": steps[0].select(among)}
        return w.activities[0].funnel(steps, within=within, partial=partial, **options)

    if not entries:
        with pytest.raises(db.Error, match="partial"):
            ask()
        return
    furthest = [max(reached(uid, entry) for entry in entries) for uid in among]
    expected = [
        (step, sum(each >= step for each in furthest)) for step in range(1, len(events) + 1)
    ]
    assert values(ask()) == expected


@pytest.mark.parametrize("within", [0, 1, 7, 50])
def test_funnel_equals_clickhouses(within, tmp_path):
    chdb = pytest.importorskip("chdb")
    w = world(within, days=30)
    rows = [
        (uid, date, event) for event in range(3) for date in w.dates for uid in w.sets[event][date]
    ]
    frame = pl.DataFrame(rows, ["uid", "date", "event"], orient="row")
    frame.write_parquet(tmp_path / "events.parquet")
    query = f"""SELECT windowFunnel({within})(
                    assumeNotNull(toDate(date)), event = 0, event = 1, event = 2)
                FROM file('{tmp_path}/events.parquet') GROUP BY uid"""
    furthest = [int(line) for line in str(chdb.query(query, "CSV")).split()]
    first, *steps = db.Activity.by_event(frame).values()
    table = first.funnel(steps, within=within, partial=True)
    assert table["users"].tolist() == [sum(each >= step for each in furthest) for step in (1, 2, 3)]


@each_seed
def test_brackets(seed):
    w = world(seed)
    period, partial = w.rng.choice(["day", "week", "month"]), w.rng.random() < 0.5
    kind, then = w.rng.choice(["active", "first_seen", "other"]), w.rng.randrange(2)
    brackets = sorted(
        {(age, age + w.rng.choice([0, 0, 1, 5, 22])) for age in w.rng.sample(range(12), 3)}
    )
    members = w.sets[2 if kind == "other" else 0]
    expected = []
    for first, days, is_whole in w.periods(period, partial):
        known = w.before(days[0]) if kind == "first_seen" else set()
        joined = {uid: day for day in reversed(days) for uid in members[day] - known}
        for low, high in brackets:
            over = {uid: day for uid, day in joined.items() if day + high * DAY <= w.dates[-1]}
            back = [
                uid in w.any((day + age * DAY for age in range(low, high + 1)), then)
                for uid, day in over.items()
            ]
            expected += [(first, low, high, len(over), sum(back), *[is_whole] * partial)] * bool(
                over
            )
    cohort = w.activities[2] if kind == "other" else kind
    options = {"cohort": cohort, "period": period, "partial": partial, "then": w.activities[then]}
    assert values(w.activities[0].retention(brackets=brackets[::-1], **options)) == expected


@each_seed
def test_partial_periods_and_limited_rows(seed):
    w = world(seed)
    activity, period, (start, end) = (
        w.activities[0],
        w.rng.choice(["week", "month"]),
        w.some_range(),
    )
    options = {"partial": True, "start": start, "end": end}
    periods = [(first, days, w.any(days), whole) for first, days, whole in w.periods(period, True)]
    shown = [at for at, (_, days, *_) in enumerate(periods) if start <= days[0] <= end]

    active = [(periods[at][0], len(periods[at][2]), periods[at][3]) for at in shown]
    assert values(activity.active(period=period, **options)) == active
    sticky = activity.stickiness(period=period, **options)
    assert [(date, users, whole) for date, _, users, _, whole in values(sticky)] == active
    assert values(activity.active(7, **options)) == [
        (date, len(w.any(w.dates[max(0, at - 6) : at + 1])), at >= 6)
        for at, date in enumerate(w.dates)
        if start <= date <= end
    ]
    assert values(activity.retention(period=period, **options)) == [
        (first, age, len(users), len(users & later[2]), whole and later[3])
        for at in shown
        for first, _, users, whole in [periods[at]]
        for age, later in enumerate(periods[at:])
    ]
    rows = []
    for at in filter(None, shown):
        (first, _, now, whole), (_, _, last, was_whole) = periods[at], periods[at - 1]
        seen = w.before(first)
        cells = {
            "new": now - seen,
            "returning": now & last,
            "resurrected": (now & seen) - last,
            "dormant": last - now,
        }
        rows.append((first, *map(len, cells.values()), whole and was_whole))
        for state, users in cells.items():
            assert (
                set(activity.uids(activity.lifecycle_users(first, state, period, partial=True)))
                == users
            )
    assert values(activity.lifecycle(period, **options)) == rows


@each_seed
def test_groups_are_what_where_gives_and_shards_merge(seed):
    w = world(seed)
    activity, other, _ = w.activities
    among, half = w.some_users(), w.some_users()
    groups = {"b": w.some_users(), "a": w.some_users(), "few": {min(w.uids)}, "none": set()}
    by = {name: other.select(users) for name, users in groups.items()}
    for ask in [
        lambda **options: activity.active(**options),
        lambda **options: activity.stickiness(3, partial=True, **options),
        lambda **options: activity.retention(cohort="first_seen", period="week", **options),
        lambda **options: activity.retention(cohort=other, start=w.dates[-1], **options),
        lambda **options: activity.retention(partial=True, period="week", **options).average(),
        lambda **options: activity.retention(brackets=[1, (2, 4)], partial=True, **options),
        lambda **options: activity.lifecycle("week", **options),
        lambda **options: activity.days_active(w.dates[0], w.dates[-1], **options),
        lambda **options: activity.streak_histogram(w.dates[-1], grace=True, **options),
        lambda **options: activity.funnel([other], within=0, **options),
        lambda **options: activity.rewards(reward_every=3, forgive=1, **options),
    ]:
        table = ask(by=by, where=activity.select(among))
        assert table.rows() == [
            {"group": name, **row}
            for name, users in groups.items()
            for row in ask(where=activity.select(users & among)).rows()
        ]
        left, right = (
            ask(by=by, where=activity.select(part)) for part in (among & half, among - half)
        )
        assert pickle.loads(pickle.dumps(left)).merge(right) == table


@each_seed
def test_everyones_streaks_and_rewards_are_each_users_own(seed):
    w = world(seed)
    activity, today = w.activities[0], w.rng.choice(w.dates)
    excuses = {
        "rest_days": w.rng.sample(["mon", "sat", "sun"], w.rng.randrange(3)),
        "frozen": w.rng.choices(w.dates, k=w.rng.randrange(3)),
        "forgive": w.rng.choice([0, 0, 1, 3]),
    }
    rules = {**excuses, "grace": w.rng.random() < 0.5}
    prizes = {"reward_every": w.rng.choice([1, 3, 32]), "milestones": [2, 33, 10**9]}
    users, earned = {}, Counter()
    for uid in w.uids:
        signed = [date for date in w.dates if uid in w.sets[0][date]]
        for at, date in enumerate(signed):
            decision = db.SignIns.from_dates(signed[:at]).check_in(date, date, **excuses, **prizes)
            earned[date] += len(decision.earned)
        if days := [date for date in signed if date <= today]:
            own = activity.sign_ins(uid)
            run, longest = own.streak(today, **rules), own.longest_streak(today, **rules)
            users[uid] = (days[0], days[-1], len(days), run.length, longest.length, run.truncated)

    assert {uid: tuple(row) for uid, *row in values(activity.users(today, **rules))} == {
        uid: row[:5] for uid, row in users.items()
    }
    among = activity.select(users)
    streaks = {
        uid: tuple(row) for uid, *row in values(activity.streaks(today, where=among, **rules))
    }
    assert streaks == {uid: row[3:] for uid, row in users.items()}
    board = {uid: tuple(row) for _, uid, *row in values(activity.leaderboard(today, 99, **rules))}
    assert board == {uid: row for uid, row in streaks.items() if row[0]}
    histogram = values(activity.streak_histogram(today, **rules))
    assert {length: count for length, count, _ in histogram if count} == Counter(
        row[0] for row in board.values()
    )
    assert all(histogram[length - 1][2] for length, _, is_cut in board.values() if is_cut)
    assert values(activity.rewards(**excuses, **prizes)) == [
        (date, earned[date]) for date in w.dates
    ]
    regulars = activity.uids(activity.users_at_least(3, w.dates[0], today))
    assert set(regulars) == {uid for uid, row in users.items() if row[2] >= 3}


@each_seed
def test_operators_extend_and_save(seed):
    w = world(seed)
    visit, cart, _ = w.activities
    visits, carts = events_of(visit), events_of(cart)
    for joined, expected in [
        (visit & cart, visits & carts),
        (visit | cart, visits | carts),
        (visit - cart, visits - carts),
    ]:
        assert events_of(db.Activity.load(joined.save())) == expected
    start, end = w.some_range()
    longer = visit.between(w.dates[0], end).extend(cart.between(start, w.dates[-1]))
    kept = {event for event in visits if event[1] < start}
    assert events_of(longer) == kept | {event for event in carts if event[1] >= start}


def test_retention_over_more_rows_than_the_cache_holds():
    w = world(1, days=250)
    days = list(w.sets[0].values())
    expected = [len(cohort & later) for at, cohort in enumerate(days) for later in days[at:]]
    assert w.activities[0].retention()["retained"].tolist() == expected


@pytest.mark.parametrize("kind", [object, "category", "str"])
def test_by_event(kind):
    first, last = dt.date(2026, 5, 1), dt.date(2026, 5, 3)
    names = pd.Series(["visit", "buy", None, "visit"], dtype=kind)
    frame = pd.DataFrame(
        {"uid": ["a", "b", None, "b"], "date": [first, last, None, first], "Name": names}
    )
    events = db.Activity.by_event(frame, event="name")
    assert {name: events_of(one) for name, one in events.items()} == {
        "buy": {("b", last)},
        "visit": {("a", first), ("b", first)},
    }
    assert {(one.start, one.end, id(one.ids)) for one in events.values()} == {
        (first, last, id(events["buy"].ids))
    }
    with pytest.raises(db.Error, match="lack a 'name'"):
        db.Activity.by_event(frame.assign(Name=names.where(names != "buy")), event="name")


def test_bad_questions_are_refused():
    activity = world(0, days=9).activities[0]
    many = pl.DataFrame({"uid": 1, "date": "2026-05-01", "event": range(2000)})
    decade = db.Activity.from_events([1, 1], ["2016-01-01", "2026-01-01"])
    for ask, says in [
        (lambda: activity.funnel([], within=1), "needs a step"),
        (lambda: activity.funnel([activity] * 40, within=1), "at most 32"),
        (
            lambda: activity.funnel([activity.between(activity.end, activity.end)], within=1),
            "outside",
        ),
        (lambda: activity.retention(brackets=[]), "at least one"),
        (lambda: activity.retention(brackets=[1], mode="every"), "no mode"),
        (lambda: activity.active(by={}), "at least one group"),
        (lambda: activity.active(start="2000-01-01"), "outside"),
        (lambda: activity.rewards(), "how often"),
        (lambda: activity.active().merge(activity.active(partial=True)), "one question"),
        (
            lambda: activity.active(by={"a": b""}).merge(activity.active(by={"b": b""})),
            "same groups",
        ),
        (lambda: activity & activity.between(activity.end, activity.end), "same start and end"),
        (lambda: db.Activity.load(activity.save()[:-1]), "cut short"),
        (lambda: db.Activity.by_event(many), "right column"),
        (lambda: decade.retention(by=dict.fromkeys("abcdefgh", b"")), "longer period"),
    ]:
        with pytest.raises(db.Error, match=says):
            ask()
    with pytest.raises(TypeError, match="select"):
        activity.active(by={"ios": [1, 2]})


def test_users_with_integer_ids_do_not_merge_with_text():
    day = "2026-05-11"
    text = db.Activity.from_events(["1", "x"], [day] * 2, ids=db.IdMap())
    with pytest.raises(db.Error, match="integer ids and the other text"):
        db.Activity.from_events([1], [day]).users(day).merge(text.users(day))
