"""Whether users come back: retention, lifecycle and streaks."""

import itertools

from .._activity import Activity
from .._types import Period
from .markup import NO_FIGURE, Html, block, count, shaded, table, tag, with_bar
from .subject import ONE_DAY, Subject

RECENT_PERIODS = 12
# With fewer whole weeks, a triangle of days says more.
ENOUGH_WEEKS = 3
STREAK_STEPS = [1, 2, 3, 7, 14, 30, 60, 100, 365]
STATES = ["new", "returning", "resurrected", "dormant"]


def habits(subject: Subject) -> list[Html]:
    has_days = subject.activity.period == "day"
    parts = []
    if finished := subject.finished:
        period = finished.period
        if has_days and len(finished.active(period="week")) >= ENOUGH_WEEKS:
            period = "week"
        parts += [*retention(subject, finished, period), *lifecycle(subject, finished, period)]
    if has_days:
        pair = (
            part(subject.activity, subject.may_be_unfinished) for part in (streaks, leaderboard)
        )
        parts.append(tag("div", *pair, kind="pair"))
    return parts


def retention(subject: Subject, finished: Activity, period: Period) -> list[Html]:
    starts = finished.active(period=period)["date"].tolist()[-RECENT_PERIODS:]
    if len(starts) < 2:
        return []
    options = subject.history
    cells = finished.retention(
        cohort="first_seen", period=period, start=starts[0], **options
    ).rows()
    strongest = max(cell["rate"] or 0 for cell in cells if cell["age"] > 0) or 1
    rows = []
    for cohort, group in itertools.groupby(cells, lambda cell: cell["cohort"]):
        first, *later = group
        rates = [shaded(cell["rate"], strongest) if cell["size"] else NO_FIGURE for cell in later]
        rows.append([cohort, count(first["size"]), *rates])
    meaning = (
        f"Each row is the users who were new in one {period}. "
        f"It gives the share of them who were active 1, 2 or more {period}s later. "
        "Users who joined before the data began count as new when they are first seen."
    )
    headings = [period.capitalize(), "Users", *range(1, len(starts))]
    return [block("Retention", meaning, table("Retention", headings, rows, "triangle"))]


def lifecycle(subject: Subject, finished: Activity, period: Period) -> list[Html]:
    recent = finished.lifecycle(period, **subject.history).rows()[-RECENT_PERIODS:]
    if not recent:
        return []
    most = max(row[state] for row in recent for state in STATES)
    rows = [[row["date"], *(with_bar(row[state], most) for state in STATES)] for row in recent]
    meaning = (
        f"Returning users were active in the {period} before too. Resurrected users came back "
        f"after a longer break. Dormant users were active in the {period} before, and not in "
        "this one."
    )
    headings = [word.capitalize() for word in [period, *STATES]]
    return [block("Lifecycle", meaning, table("Lifecycle", headings, rows, "lifecycle"))]


def streaks(activity: Activity, grace: bool) -> Html:
    histogram = activity.streak_histogram(activity.end, grace=grace)
    lengths, users = histogram["length"], histogram["users"]
    longest = int(lengths[users > 0].max(initial=0))
    steps = [step for step in STREAK_STEPS if step <= longest]
    counts = {}
    for low, high in itertools.pairwise([*steps, longest + 1]):
        name = f"{low}" if high == low + 1 else f"{low} to {high - 1}"
        counts[name] = int(users[(low <= lengths) & (lengths < high)].sum())
    rows = [[name, with_bar(number, max(counts.values()))] for name, number in counts.items()]
    meaning = f"Active days in a row, up to {activity.end}{' or the day before' * grace}."
    last_due = max(activity.start, activity.end - grace * ONE_DAY)
    if unbroken := activity.count_every(activity.start, last_due):
        meaning += f" Of these streaks, {unbroken:,} may have begun before the data."
    content = (
        table("Streaks", ["Days", "Users"], rows, "streaks")
        if rows
        else tag("p", "Nobody has one.")
    )
    return block("Current streaks", meaning, content)


def leaderboard(activity: Activity, grace: bool) -> Html:
    leaders = activity.leaderboard(activity.end, grace=grace).rows()
    rows = [
        [
            row["rank"],
            tag("td", row["uid"], kind="id"),
            *(f"{row[name]}{'+' * row['truncated']}" for name in ("current", "longest")),
        ]
        for row in leaders
    ]
    meaning = "The users with the longest current streaks."
    if any(row["truncated"] for row in leaders):
        meaning += " A streak with a + may have begun before the data."
    headings = ["Rank", "User", "Current", "Longest"]
    content = table("Leaderboard", headings, rows) if rows else tag("p", "Nobody has a streak.")
    return block("Leaderboard", meaning, content)
