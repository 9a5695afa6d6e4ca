"""`max_age` and averages against plain sets, and comparisons against statsmodels."""

import datetime as dt
import pickle
import random
from collections import Counter

import daybits as db
import pytest

DAY = dt.timedelta(1)
DATES = [dt.date(2026, 5, 1) + day * DAY for day in range(24)]
# Few ids among many are kept as lists, and the others as bits.
each_form = pytest.mark.parametrize(
    "ids", [range(400), range(0, 4_000_000, 10_000)], ids=["bits", "lists"]
)


def load(days):
    events = [(uid, date) for date, uids in zip(DATES, days, strict=True) for uid in uids]
    return db.Activity.from_events(*zip(*events, strict=True), DATES[0], DATES[-1], missing="empty")


def draw(ids, seed):
    rng = random.Random(seed)
    joins = {uid: rng.randrange(len(DATES)) for uid in ids}
    return [
        {uid for uid in ids if day >= joins[uid] and rng.random() < 0.5}
        for day in range(len(DATES))
    ]


def arms_of(activity, ids):
    arms = {"new": ids[1::2], "control": ids[2::4], "few": ids[:40:4], "nobody": []}
    return {name: activity.select(uids) for name, uids in arms.items()}


@each_form
@pytest.mark.parametrize("mode", ["on", "on_or_after", "every"])
@pytest.mark.parametrize("cohort", ["active", "first_seen"])
def test_max_age(ids, mode, cohort):
    days = draw(ids, 1)
    activity = load(days)
    for max_age, first, last in [(0, 0, 23), (1, 0, 23), (6, 3, 9), (7, 0, 23), (2**32 - 1, 2, 20)]:
        expected = []
        for i in range(first, last + 1):
            users = days[i].difference(*days[:i]) if cohort == "first_seen" else days[i]
            for j in range(i, min(len(days), i + max_age + 1)):
                back = {
                    "on": days[j],
                    "on_or_after": set().union(*days[j:]),
                    "every": set.intersection(*days[i : j + 1]),
                }
                expected.append((DATES[i], j - i, len(users), len(users & back[mode])))
        dates = {"start": DATES[first], "end": DATES[last]}
        table = activity.retention(cohort=cohort, mode=mode, max_age=max_age, **dates)
        assert [tuple(row.values())[:4] for row in table.rows()] == expected

    weeks = {"cohort": cohort, "mode": mode, "period": "week", "partial": True}
    young = [row for row in activity.retention(**weeks).rows() if row["age"] <= 1]
    assert activity.retention(**weeks, max_age=1).rows() == young


@pytest.mark.filterwarnings("ignore::daybits.DataWarning")
@pytest.mark.parametrize("days", [5000, 65_535])
def test_the_limit_counts_only_the_cells_that_are_asked_for(days):
    dates = [DATES[0], DATES[0] + (days - 1) * DAY]
    activity = db.Activity.from_events([1, 900_000], dates, missing="empty")
    with pytest.raises(db.Error, match="max_age"):
        activity.retention()
    table = activity.retention(cohort="first_seen", max_age=1)
    assert (len(table), table["retained"].sum()) == (2 * days - 1, 2)


@each_form
def test_the_average_of_brackets(ids):
    days = draw(ids, 2)
    size, retained = Counter(), Counter()
    for uid in set().union(*days):
        joined = next(day for day, users in enumerate(days) if uid in users)
        for first, last in [(1, 1), (2, 9)]:
            if joined + last < len(days):
                size[first, last] += 1
                retained[first, last] += any(
                    uid in days[joined + age] for age in range(first, last + 1)
                )
    table = load(days).retention(
        cohort="first_seen", brackets=[1, (2, 9), 99], period="week", partial=True
    )
    assert table.average().columns == ["age", "age_to", "size", "retained", "rate"]
    assert [tuple(row.values())[:4] for row in table.average().rows()] == [
        (*ages, size[ages], retained[ages]) for ages in sorted(size)
    ]


def comparable(ids, **options):
    visits, buys = load(draw(ids, 3)), load(draw(ids, 4))
    options["by"] = arms_of(visits, ids)
    if "where" in options:
        options["where"] = visits.select(options["where"])
    return [
        visits.funnel([buys], 2, **options),
        visits.funnel([buys], 2, names=["came", "paid"], period="week", partial=True, **options),
        visits.retention(cohort="first_seen", max_age=5, **options).average(),
        visits.retention(cohort="first_seen", brackets=[1, (2, 9), 22], **options).average(),
    ]


@each_form
def test_intervals_equal_statsmodels(ids):
    interval = pytest.importorskip("statsmodels.stats.proportion").confint_proportions_2indep
    for table in comparable(ids):
        labels = [name for name in table if name in ("date", "step", "name", "age", "age_to")]
        counts = {}
        for row in table.rows():
            if row.get("step") == 1:
                entered = row["users"]
            share = (row["users"], entered) if "step" in row else (row["retained"], row["size"])
            counts[row["group"], *map(row.get, labels)] = share

        compared = table.compare("control")
        numbers = ["rate", "control_rate", "difference", "low", "high"]
        extra = ["complete"] * ("complete" in table.columns)
        assert compared.columns == ["group", *labels, *numbers, *extra]
        rows = {(row["group"], *map(row.get, labels)): row for row in compared.rows()}
        assert set(rows) == {
            (name, *key[1:]) for name in ("new", "few", "nobody") for key in counts
        }
        assert compared.pivot().size == len(compared)
        for key, row in rows.items():
            own, control = (counts.get((name, *key[1:]), (0, 0)) for name in (key[0], "control"))
            rates = [part / whole if whole else None for part, whole in (own, control)]
            difference = [None] * 3
            if None not in rates:
                difference = [rates[0] - rates[1], *interval(*own, *control, method="newcomb")]
            assert [row[name] for name in numbers] == pytest.approx(rates + difference, abs=1e-12)


def test_tables_save_and_merge():
    ids = range(400)
    halves = comparable(ids, where=ids[:7]), comparable(ids, where=ids[7:])
    for whole, one, other in zip(comparable(ids), *halves, strict=True):
        compared = whole.compare("control")
        assert one.merge(other) == whole
        assert one.compare("control").merge(other.compare("control")) == compared
        for table in (whole, compared):
            copy = pickle.loads(pickle.dumps(table))
            assert (copy.rows(), copy.title) == (table.rows(), table.title)
        with pytest.raises(db.Error, match="one question"):
            compared.merge(whole.compare("new"))


@pytest.mark.filterwarnings("error")
def test_users_who_may_count_in_several_cohorts():
    ids = range(400)
    days = draw(ids, 5)
    visits, signups = (
        load(days),
        load([users.difference(*days[:at]) for at, users in enumerate(days)]),
    )
    by = arms_of(visits, ids)
    with pytest.raises(db.Error, match="first_seen"):
        visits.retention(by=by).average().compare("control")
    with pytest.warns(db.DataWarning, match="several cohorts"):
        doubted = visits.retention(cohort=signups, by=by).average().compare("control")
    advised = signups.retention(cohort="first_seen", then=visits, by=by).average()
    assert advised.compare("control").rows() == doubted.rows()


def test_refusals():
    visits, buys = load(draw(range(400), 6)), load(draw(range(400), 7))
    by = arms_of(visits, range(400))
    funnel = visits.funnel([buys], 2, by=by)
    for ask, says in [
        (lambda: visits.retention(brackets=[1], max_age=3), "no max_age"),
        (lambda: visits.retention(max_age=-1), "max_age"),
        (lambda: funnel.compare("Control"), 'only "new", "control", "few", "nobody"'),
        (lambda: funnel.compare("control").compare("new"), "cannot be compared"),
        (lambda: visits.funnel([buys], 2).compare("control"), "option by"),
        (lambda: visits.funnel([buys], 2, by={"a": b""}).compare("a"), "two groups"),
        (lambda: visits.retention(by=by).compare("control"), r"average\(\) first"),
        (lambda: visits.active(by=by).compare("control"), "give by to a funnel"),
        (funnel.average, "only a retention table"),
    ]:
        with pytest.raises(db.Error, match=says):
            ask()
