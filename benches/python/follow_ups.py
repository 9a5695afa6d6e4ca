"""Conversion, activation, groups and experiments, at 10 million users over 60 days."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any

import daybits as db
import numpy as np
from harness import USERS, Work, compare, day, peak_megabytes, words
from numpy.typing import NDArray
from questions import BRACKETS, DAYS, FIRST, WITHIN, Words, count, of_values, rarer
from redis import Redis

Days = list[Words]
Steps = Sequence[Days]
ENTRIES = range(DAYS - WITHIN)
# The whole weeks of entry, from Monday to Sunday.
WEEKS = [range(monday, monday + 7) for monday in range(5, DAYS - WITHIN - 6, 7)]
MAX_AGE, TOP, LABELS = 30, 8, 40


def date(number: int) -> dt.date:
    return FIRST + dt.timedelta(number)


def reach(steps: Steps, entries: range, same_day: bool = True) -> Words:
    """A row of users for each step of the funnel."""
    visit, cart, buy = steps
    totals = np.zeros((3, len(visit[0])), np.uint64)
    carted, bought, spare = np.zeros_like(totals)
    for entry in entries:
        carted[:] = cart[entry if same_day else entry + 1]
        bought[:] = np.bitwise_and(carted, buy[entry], out=spare) if same_day else 0
        for later in range(entry + (1 if same_day else 2), entry + WITHIN + 1):
            if same_day:
                carted |= cart[later]
            bought |= np.bitwise_and(carted, buy[later], out=spare)
            if not same_day:
                carted |= cart[later]
        totals[0] |= visit[entry]
        totals[1] |= np.bitwise_and(carted, visit[entry], out=spare)
        totals[2] |= np.bitwise_and(bought, visit[entry], out=spare)
    return totals


def days_to_finish(steps: Steps) -> Any:
    visit, cart, buy = steps
    finished = np.zeros((WITHIN + 1, len(visit[0])), np.uint64)
    carted, spare = np.zeros_like(finished[:2])
    for entry in ENTRIES:
        carted[:] = 0
        for days in range(WITHIN + 1):
            carted |= cart[entry + days]
            np.bitwise_and(carted, buy[entry + days], out=spare)
            finished[days] |= np.bitwise_and(spare, visit[entry], out=spare)
    for days in range(WITHIN):
        finished[days + 1] |= finished[days]
    return np.diff([0, *map(count, finished)])


def difference(steps: Steps, control: Words, test: Words) -> float:
    entered, _, finished = reach(steps, ENTRIES)
    rates = [count(finished & group) / count(entered & group) for group in (control, test)]
    return round(rates[1] - rates[0], 9)


def newcomers(days: Days) -> Iterator[Words]:
    unseen = np.full_like(days[0], 2**64 - 1)
    for row in days:
        joined = row & unseen
        unseen ^= joined
        yield joined


def first_week(days: Days, signups: Days) -> Days:
    joined, young, kept = list(newcomers(signups)), np.zeros_like(days[0]), []
    for number, row in enumerate(days):
        if number < len(joined):
            young |= joined[number]
        if number >= 7:
            young ^= joined[number - 7]
        kept.append(row & young)
    return kept


def seventh_days(days: Days) -> Days:
    """Runs of 2, 4 and then 7 days take three operations for each day, and not six."""
    runs = days
    for back in (1, 2, 3):
        runs = [earlier & later for earlier, later in zip(runs, runs[back:], strict=False)]
    for run, before in zip(runs[1:], days, strict=False):
        run &= ~before
    return [np.zeros_like(days[0])] * 6 + runs


def young_cells(days: Days) -> list[int]:
    spare = np.empty_like(days[0])
    return [
        count(np.bitwise_and(joined, later, out=spare))
        for first, joined in enumerate(newcomers(days))
        for later in days[first : first + MAX_AGE + 1]
    ]


def bracket_totals(days: Days) -> list[int]:
    """A user has one first day, so each bracket's returners are gathered, and counted once."""
    returned = np.zeros((len(BRACKETS), len(days[0])), np.uint64)
    window = np.empty_like(days[0])
    for first, joined in enumerate(newcomers(days)):
        for total, (low, high) in zip(returned, BRACKETS, strict=True):
            if first + high < DAYS:
                window[:] = days[first + low]
                for later in days[first + low + 1 : first + high + 1]:
                    window |= later
                total |= np.bitwise_and(window, joined, out=window)
    return [count(total) for total in returned]


def largest_groups(uids: NDArray[np.int64], labels: NDArray[np.int64]) -> list[bytes]:
    label_of = np.empty(USERS, np.uint8)
    label_of[uids] = labels
    largest = np.argsort(-np.bincount(labels), kind="stable")[:TOP].tolist()
    groups = [np.packbits(label_of == label) for label in largest]
    return [group.tobytes() for group in [*groups, ~np.bitwise_or.reduce(groups)]]


def merged(earlier: Days, later: Days) -> Days:
    """The later days begin halfway through the earlier ones."""
    half = DAYS // 2
    shared = [one | other for one, other in zip(earlier[half:], later, strict=False)]
    return earlier[:half] + shared + later[half:]


def ask(title: str, ours: Work, numpy: Work) -> None:
    megabytes = peak_megabytes(ours)
    compare(f"{title} (peak {megabytes:.0f} MB)", ours, {"numpy": numpy})


def funnels(activities: list[db.Activity], rows: Steps) -> None:
    visit, *later = activities
    ask(
        "A funnel with each step on a later day",
        lambda: visit.funnel(later, WITHIN, same_day=False)["users"],
        lambda: [count(row) for row in reach(rows, ENTRIES, same_day=False)],
    )
    start, end = date(WEEKS[0][0]), date(WEEKS[-1][-1])
    ask(
        "A funnel by week",
        lambda: visit.funnel(later, WITHIN, period="week", start=start, end=end)["users"],
        lambda: [count(row) for week in WEEKS for row in reach(rows, week)],
    )
    ask(
        "funnel_users",
        lambda: bytes(visit.funnel_users(later, WITHIN, reached=3)).rstrip(b"\0"),
        lambda: reach(rows, ENTRIES)[2].tobytes().rstrip(b"\0"),
    )
    ask(
        "funnel_days",
        lambda: visit.funnel_days(later, WITHIN)["users"],
        lambda: days_to_finish(rows),
    )
    control = np.random.default_rng(7).integers(0, 2**64, USERS // 64, np.uint64)
    test = ~control
    arms = {"control": control.tobytes(), "test": test.tobytes()}
    ask(
        "An A/B read-out of a funnel",
        lambda: round(visit.funnel(later, WITHIN, by=arms).compare("control")["difference"][-1], 9),
        lambda: difference(rows, control, test),
    )


def derived(activities: list[db.Activity], rows: Steps) -> None:
    """Each side makes the new days, and then counts each one's users."""
    visit, _, buy = activities
    signups = buy.between(FIRST, date(DAYS - 7))
    ask(
        "after, for the first week",
        lambda: visit.after(signups, days=(0, 6)).active()["users"],
        lambda: [count(row) for row in first_week(rows[0], rows[2][:-6])],
    )
    ask(
        "reached, for a streak of 7",
        lambda: visit.reached(7).active()["users"],
        lambda: [count(row) for row in seventh_days(rows[0])],
    )
    late = db.Activity.from_days(
        {date(DAYS // 2 + number): row.tobytes() for number, row in enumerate(rows[1])}
    )
    ask(
        "extend, merging 30 days",
        lambda: visit.extend(late, overlap="merge").active()["users"],
        lambda: [count(row) for row in merged(rows[0], rows[1])],
    )


def groups_and_retention(visit: db.Activity, days: Days) -> None:
    random = np.random.default_rng(8)
    uids, labels = random.permutation(USERS), np.minimum(random.geometric(0.2, USERS), LABELS)
    ask(
        f"groups, the largest {TOP} of {LABELS}",
        lambda: [users.bitcount() for users in visit.groups(uids, labels, top=TOP).values()],
        lambda: [count(words(users)) for users in largest_groups(uids, labels)],
    )
    ask(
        f"Retention up to age {MAX_AGE}",
        lambda: visit.retention(cohort="first_seen", max_age=MAX_AGE)["retained"],
        lambda: young_cells(days),
    )
    ask(
        "The average of brackets 1, 7 and 8 to 30",
        lambda: visit.retention(cohort="first_seen", brackets=BRACKETS).average()["retained"],
        lambda: bracket_totals(days),
    )


def run(_: Redis) -> None:
    db.set_threads(1)
    values = [[day(number) for number in range(DAYS)], rarer(1, 1), rarer(2, 2)]
    activities = [of_values(each) for each in values]
    rows = [[words(one) for one in each] for each in values]
    funnels(activities, rows)
    derived(activities, rows)
    groups_and_retention(activities[0], rows[0])
