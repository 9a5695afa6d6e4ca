"""Times daybits beside its peers, and makes the data that all of them read."""

import ctypes
import datetime as dt
import functools
import re
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import daybits as db
import numpy as np
from numpy.typing import NDArray

USERS = 10_000_000
ROUNDS = 3
MONTHLY = "sign:{uid}:{yyyyMM}"
Work = Callable[[], object]


@functools.cache
def day(number: int, users: int = USERS, /) -> bytes:
    """A fifth of the users are active on 85% of days, and the rest on 12%."""
    return np.packbits(
        np.random.default_rng(number + 1).random(users, "f4") < rates(users)
    ).tobytes()


@functools.cache
def rates(users: int) -> NDArray[np.float32]:
    return np.where(np.random.default_rng(0).random(users) < 0.2, 0.85, 0.12).astype(np.float32)


def activity(days: int, users: int = USERS) -> db.Activity:
    first = dt.date(2026, 4, 1)
    return db.Activity.from_days({first + dt.timedelta(at): day(at, users) for at in range(days)})


def monthly_values() -> dict[bytes, bytes]:
    """April's key for each of a million users, as SETBIT leaves it, in no order as from SCAN."""
    users = 1_000_000
    days = [np.unpackbits(np.frombuffer(day(number, users), np.uint8)) for number in range(30)]
    months = np.packbits(np.stack(days, axis=1), axis=1)
    uids = np.random.default_rng(0).permutation(users).tolist()
    return {b"sign:%d:202604" % uid: months[uid].tobytes().rstrip(b"\0") for uid in uids}


def words(value: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(value, np.uint64)


def burst(work: Work) -> float:
    """The median of the calls that fit in 50 ms, after one that warms the caches."""
    times: list[float] = []
    while sum(times) < 0.05 or (len(times) < 2 and times[0] < 0.5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def measure(contenders: Mapping[str, Work]) -> dict[str, float]:
    """Takes turns, so that a noisy moment on the machine falls on all alike."""
    rounds = [[burst(work) for work in contenders.values()] for _ in range(ROUNDS)]
    return dict(zip(contenders, np.median(rounds, axis=0), strict=True))


def show(seconds: float) -> str:
    return f"{seconds * 1000:.{3 if seconds < 0.001 else 2 if seconds < 0.1 else 0}f} ms"


def compare(title: str, ours: Work, peers: Mapping[str, Work]) -> None:
    """Prints how many times as fast as its fastest peer daybits is. All must agree."""
    answer = ours()
    for name, peer in peers.items():
        np.testing.assert_equal(peer(), answer, f"{name} disagrees on: {title}")
    times = measure({"daybits": ours, **peers})
    ratio = min(times[name] for name in peers) / times["daybits"]
    print(f"{title}: {ratio:.2f}x ({listing(times)})", flush=True)


def relate(title: str, first: Work, second: Work) -> None:
    """Prints the time of `first` over the time of `second`."""
    times = measure({"first": first, "second": second})
    print(f"{title}: {times['first'] / times['second']:.2f} ({listing(times)})", flush=True)


def listing(times: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {show(seconds)}" for name, seconds in times.items())


def plain_read(values: list[bytes]) -> Work:
    """Touches every byte once. numpy's maximum is vectorised, so memory sets its pace."""
    arrays = [words(value) for value in values]
    return lambda: [np.maximum.reduce(array) for array in arrays]


def peak_megabytes(work: Work) -> float:
    """What the work takes at its height, its result included. Only Linux tells."""

    def memory(name: str) -> int:
        return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    if not Path("/proc/self/clear_refs").exists():
        return float("nan")
    # Freed memory that the allocator kept would be used again without showing.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = memory("VmRSS")
    work()
    return (memory("VmHWM") - before) / 1000
