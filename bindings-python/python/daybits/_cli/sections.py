"""What the report says of one family."""

import datetime as dt
import itertools
from typing import Any

from .._activity import Activity
from .._types import Period
from .charts import Html, bar, bullets, lines, shaded, table, tag
from .selection import Loaded, active_days

WINDOWS = {"DAU": 1, "WAU": 7, "MAU": 30}
RECENT_PERIODS = 12
# With fewer whole weeks, a triangle of days says more.
ENOUGH_WEEKS = 3
STREAK_STEPS = [1, 2, 3, 7, 14, 30, 60, 100, 365]
STATES = ["new", "returning", "resurrected", "dormant"]


def section(loaded: Loaded) -> list[Html]:
    whole = loaded.activity
    has_days = whole.period == "day"
    # Empty days before anybody came would be empty cohorts.
    shown = whole.between(active_days(whole)[0], whole.end) if has_days else whole
    unfinished = None
    finished: Activity | None = shown
    if loaded.may_be_unfinished:
        unfinished = shown.active(period=shown.period).rows()[-1]["date"]
        has_earlier = unfinished > shown.start
        finished = shown.between(shown.start, unfinished - dt.timedelta(1)) if has_earlier else None

    summary = f"{shown.start} to {shown.end}."
    if unfinished:
        summary += f" The last {shown.period} may be unfinished."
    parts = [tag("p", summary, kind="faint")]
    if loaded.warnings:
        parts.append(tag("aside", tag("h3", "Warnings"), bullets(loaded.warnings)))
    parts += [figures(shown, finished), actives(shown, unfinished)]
    if finished:
        period = finished.period
        if has_days and len(finished.active(period="week")) >= ENOUGH_WEEKS:
            period = "week"
        parts += [*retention(finished, period), *lifecycle(finished, period)]
    if has_days:
        grace = loaded.may_be_unfinished
        parts.append(tag("div", streaks(whole, grace), leaderboard(whole, grace), kind="pair"))
    return [*parts, block("What was assumed", "", bullets(assumptions(loaded)))]


def block(title: str, meaning: str, *content: Html) -> Html:
    explanation = [tag("p", meaning, kind="faint")] if meaning else []
    return tag("article", tag("h3", title), *explanation, *content)


def series_of(activity: Activity) -> dict[str, Any]:
    if activity.period == "day":
        return {name: activity.active(window) for name, window in WINDOWS.items()}
    return {"WAU" if activity.period == "week" else "MAU": activity.active(period=activity.period)}


def figures(shown: Activity, finished: Activity | None) -> Html:
    def figure(name: str, users: int, when: str) -> Html:
        return tag("div", tag("dt", name), tag("dd", f"{users:,}"), tag("dd", when, kind="faint"))

    tiles = [figure("Users", shown.count_any(shown.start, shown.end), "in the whole range")]
    if finished:
        for name, counts in series_of(finished).items():
            if len(counts):
                when = f"{'on' if name == 'DAU' else 'up to'} {finished.end}"
                tiles.append(figure(name, int(counts["users"][-1]), when))
    return tag("dl", *tiles)


def actives(activity: Activity, unfinished: dt.date | None) -> Html:
    meaning = f"Distinct users in each {activity.period}"
    meaning += ", and in the 7 and 30 days that end on it." if activity.period == "day" else "."
    return block("Active users", meaning, lines(series_of(activity), unfinished))


def retention(activity: Activity, period: Period) -> list[Html]:
    starts = activity.active(period=period)["date"].tolist()[-RECENT_PERIODS:]
    if len(starts) < 2:
        return []
    cells = activity.retention(cohort="first_seen", period=period, start=starts[0]).rows()
    strongest = max(cell["rate"] or 0 for cell in cells if cell["age"] > 0) or 1
    rows = []
    for cohort, group in itertools.groupby(cells, lambda cell: cell["cohort"]):
        first, *later = group
        rates = [shaded(cell["rate"], strongest) for cell in later if cell["size"]]
        rows.append([cohort, f"{first['size']:,}", *rates])
    meaning = (
        f"Of the users first seen in a {period}, the share who came so many {period}s later. "
        "The data's earliest cohorts also hold users who joined before it."
    )
    headings = [period.capitalize(), "Users", *range(1, len(starts))]
    return [block("Retention", meaning, table(headings, rows, "triangle"))]


def lifecycle(activity: Activity, period: Period) -> list[Html]:
    recent = activity.lifecycle(period).rows()[-RECENT_PERIODS:]
    rows = [[row["date"], *(f"{row[state]:,}" for state in STATES)] for row in recent]
    meaning = (
        f"Returning users came in the {period} before too, and resurrected ones only earlier. "
        f"Dormant users came in the {period} before, and not in this one."
    )
    headings = [word.capitalize() for word in [period, *STATES]]
    return [block("Lifecycle", meaning, table(headings, rows))] if rows else []


def streaks(activity: Activity, grace: bool) -> Html:
    histogram = activity.streak_histogram(activity.end, grace=grace)
    lengths, users = histogram["length"], histogram["users"]
    longest = int(lengths[users > 0].max(initial=0))
    steps = [step for step in STREAK_STEPS if step <= longest]
    counts = {}
    for low, high in itertools.pairwise([*steps, longest + 1]):
        name = f"{low}" if high == low + 1 else f"{low} to {high - 1}"
        counts[name] = int(users[(low <= lengths) & (lengths < high)].sum())
    rows = [
        [name, f"{count:,}", bar(count, max(counts.values()))] for name, count in counts.items()
    ]
    meaning = f"Days in a row up to {activity.end}."
    last_due = max(activity.start, activity.end - dt.timedelta(grace))
    if unbroken := activity.count_every(activity.start, last_due):
        meaning += f" Those that go back to the first day may be longer: {unbroken:,}."
    content = table(["Days", "Users", ""], rows) if rows else tag("p", "Nobody has one.")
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
    meaning = "By current streak." + " A + may be longer." * any(
        row["truncated"] for row in leaders
    )
    content = (
        table(["Rank", "User", "Current", "Longest"], rows)
        if rows
        else tag("p", "Nobody has a streak.")
    )
    return block("Leaderboard", meaning, content)


def assumptions(loaded: Loaded) -> list[str]:
    keys = loaded.keys
    if keys.layout == "day":
        layout = f"Each key is one {keys.period}, and user 1 is bit {1 + keys.shift}."
    else:
        first_day = "Monday" if keys.period == "week" else keys.epoch or "its first day"
        period = "history" if keys.epoch else keys.period
        layout = f"Each key is one user's {period}, and {first_day} is bit {keys.shift}."
    found = [layout, "Days are those of the program that wrote the keys, in its own time zone."]
    if loaded.may_be_unfinished:
        found.append(
            f"The last {loaded.activity.period} may have been cut short by the backup or the scan, "
            "so it ends no streak, and is left out of the figures, retention and lifecycle."
        )
    return found + [f"From the keys: {note}." for note in loaded.notes]
