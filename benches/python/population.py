"""Retention, streaks and rolling actives on one thread."""

import datetime as dt
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import daybits as db
import numpy as np
from bitarray import bitarray
from bitarray.util import count_and
from harness import MONTHLY, activity, compare, day, monthly_values, plain_read, relate, words
from numpy.typing import NDArray
from pyroaring import BitMap
from redis import Redis

T = TypeVar("T")
Words = NDArray[np.uint64]


def count(array: Words) -> int:
    return int(np.bitwise_count(array).sum(dtype=np.uint32))


class Peers:
    """The same days in each peer's own form, made before any clock starts."""

    def __init__(self, client: Redis, count: int) -> None:
        self.client, self.values = client, [day(number) for number in range(count)]
        self.arrays = [words(value) for value in self.values]
        self.bitarrays = [bitarray(value) for value in self.values]
        self.roaring = [BitMap(db.Bitmap(value).offsets()) for value in self.values]
        self.keys = [f"day:{number}" for number in range(count)]
        client.mset(dict(zip(self.keys, self.values, strict=True)))

    def redis_counts(self, op: str, steps: Sequence[Sequence[str]]) -> list[int]:
        batch = self.client.pipeline(transaction=False)
        for sources in steps:
            batch.bitop(op, "result", *sources)
            batch.bitcount("result")
        return list(batch.execute()[1::2])


def triangle(peers: Peers) -> None:
    def cells(days: Sequence[T], overlap: Callable[[T, T], Any]) -> list[Any]:
        return [overlap(days[i], days[j]) for i in range(30) for j in range(i, 30)]

    scratch, ours = peers.arrays[0].copy(), activity(30)
    compare(
        "30-day retention triangle",
        lambda: ours.retention()["retained"],
        {
            "numpy": lambda: cells(peers.arrays, lambda a, b: count(np.bitwise_and(a, b, scratch))),
            "bitarray": lambda: cells(peers.bitarrays, count_and),
            "pyroaring": lambda: cells(peers.roaring, BitMap.intersection_cardinality),
            "Redis": lambda: peers.redis_counts("and", cells(peers.keys, lambda a, b: [a, b])),
        },
    )


def histogram(peers: Peers) -> None:
    def exactly(at_least: list[int]) -> NDArray[np.int64]:
        return -np.diff([*at_least, 0])

    def chain(days: Sequence[Any], size: Callable[[Any], int]) -> NDArray[np.int64]:
        alive = days[29].copy()
        at_least = [size(alive)]
        for earlier in days[28::-1]:
            alive &= earlier
            at_least.append(size(alive))
        return exactly(at_least)

    steps, ours = [[peers.keys[29]], *(["result", key] for key in peers.keys[28::-1])], activity(30)
    compare(
        "Streak histogram over 30 days",
        lambda: ours.streak_histogram(ours.end)["users"],
        {
            "numpy": lambda: chain(peers.arrays, count),
            "bitarray": lambda: chain(peers.bitarrays, bitarray.count),
            "pyroaring": lambda: chain(peers.roaring, len),
            "Redis": lambda: exactly(peers.redis_counts("and", steps)),
        },
    )
    relate(
        "  over a plain read",
        lambda: ours.streak_histogram(ours.end),
        plain_read(peers.values[:30]),
    )


def runs(days: Any, users: int) -> list[NDArray[np.uint16]]:
    """Current and longest streaks from rows of 0 and 1, with 8-bit counters updated in place."""
    current, longest = np.zeros(users, np.uint8), np.zeros(users, np.uint8)
    for active in days:
        current += 1
        current *= active
        np.maximum(longest, current, out=longest)
    return [current.astype(np.uint16), longest.astype(np.uint16)]


def lengths(ours: db.Activity) -> list[NDArray[np.uint16]]:
    table = ours.streaks(ours.end)
    return [table["current"], table["longest"]]


def streaks(peers: Peers) -> None:
    arrays, ours = [array.view(np.uint8) for array in peers.arrays[:30]], activity(30)
    compare(
        "Everyone's current and longest streak",
        lambda: lengths(ours),
        {"numpy": lambda: runs(map(np.unpackbits, arrays), len(arrays[0]) * 8)},
    )


def rolling(peers: Peers) -> None:
    def unions(days: Sequence[Any], size: Callable[[Any], int]) -> list[int]:
        sizes = []
        for start in range(61):
            union = days[start].copy()
            for later in days[start + 1 : start + 30]:
                union |= later
            sizes.append(size(union))
        return sizes

    ours = activity(90)
    compare(
        "Rolling 30-day actives over 90 days",
        lambda: ours.active(window=30)["users"],
        {
            "numpy": lambda: unions(peers.arrays, count),
            "bitarray": lambda: unions(peers.bitarrays, bitarray.count),
            "pyroaring": lambda: [
                len(BitMap.union(*peers.roaring[at : at + 30])) for at in range(61)
            ],
            "Redis": lambda: peers.redis_counts(
                "or", [peers.keys[at : at + 30] for at in range(61)]
            ),
        },
    )


def monthly_keys() -> None:
    values, start, end = monthly_values(), dt.date(2026, 4, 1), dt.date(2026, 4, 30)

    def with_numpy() -> list[NDArray[np.uint16]]:
        uids = np.fromiter((int(key.split(b":")[1]) for key in values), np.int64, len(values))
        months = np.zeros(-(-(uids.max() + 1) // 8) * 8, "S4")
        months[uids] = np.array(list(values.values()), "S4")
        days = np.unpackbits(np.ascontiguousarray(months.view(np.uint8).reshape(-1, 4).T), axis=0)
        return runs(days[:30], len(months))

    compare(
        "A million monthly keys, from a dict to streaks",
        lambda: lengths(db.Activity.from_keys(values, MONTHLY, start, end)),
        {"Python and numpy": with_numpy},
    )


def run(client: Redis) -> None:
    db.set_threads(1)
    peers = Peers(client, 90)
    for work in (triangle, histogram, streaks, rolling):
        work(peers)
    monthly_keys()
