"""More threads, and ten times the users."""

import re
from collections.abc import Callable
from pathlib import Path

import daybits as db
from harness import USERS, activity, day, listing, measure, plain_read, relate
from redis import Redis

QUERIES: dict[str, Callable[[db.Activity], object]] = {
    "retention": lambda ours: ours.retention(),
    "streak histogram": lambda ours: ours.streak_histogram(ours.end),
    "rolling 7-day actives": lambda ours: ours.active(window=7),
    "streaks": lambda ours: ours.streaks(ours.end),
}


def on_threads(threads: int, ours: db.Activity) -> object:
    db.set_threads(threads)
    return ours.retention()


def extra_memory(work: Callable[[], object]) -> int:
    """How far the peak resident size rises, in bytes. Linux only."""

    def peak() -> int:
        return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024

    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    work()
    return peak() - before


def scale(name: str, small: db.Activity, large: db.Activity) -> None:
    query, values = QUERIES[name], [day(number, 10 * USERS) for number in range(30)]
    if name != "streaks" and Path("/proc/self/clear_refs").exists():
        share = extra_memory(lambda: query(large)) / sum(map(len, values))
        print(f"Extra memory of {name} at 100 million users: {share:.2%} of the input")
    relate(f"Time of {name}, 100 over 10 million users", lambda: query(large), lambda: query(small))
    relate("  over a plain read", lambda: query(large), plain_read(values))


def cell_cost() -> None:
    """Of daily retention, at 100,000 users."""
    year, decade = activity(365, 100_000), activity(3650, 100_000)
    times = measure({"year": year.retention, "decade": decade.retention})
    cells = len(decade.retention()) / len(year.retention())
    ratio = times["decade"] / times["year"] / cells
    print(f"A cell's cost at 10 years, over that at 1: {ratio:.2f} ({listing(times)})")


def run(_: Redis) -> None:
    small, large = activity(30), activity(30, 10 * USERS)
    relate(
        "The triangle, one thread over two",
        lambda: on_threads(1, small),
        lambda: on_threads(2, small),
    )
    db.set_threads(1)
    cell_cost()
    for name in QUERIES:
        scale(name, small, large)
