"""Loads from a live server, in batches that are bounded in keys and in bytes."""

import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from ._connections import Node, Server, connected
from ._native import Activity, KeyPattern, Loader, SignIns
from ._progress import progress_bar
from ._types import Day, Keys, LoadOptions, Stray, Uid

BATCH_KEYS = 1000
BATCH_BYTES = 8 << 20
Batch = dict[bytes, bytes | None]


def pattern_of(keys: Keys) -> KeyPattern:
    return keys if isinstance(keys, KeyPattern) else KeyPattern(keys)


def in_batches(keys: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    return (keys[start : start + BATCH_KEYS] for start in range(0, len(keys), BATCH_KEYS))


def read_small(node: Node, keys: Sequence[bytes]) -> Iterator[Batch]:
    """For months and years, whose few bytes are not worth asking about."""
    for batch in in_batches(keys):
        yield dict(zip(batch, node.get(batch), strict=True))


def read_sized(node: Node, keys: Sequence[bytes]) -> Iterator[Batch]:
    for batch in in_batches(keys):
        pending: list[bytes] = []
        room = BATCH_BYTES
        for key, size in zip(batch, sizes(node, batch), strict=True):
            if size is None or size > BATCH_BYTES:
                yield {key: None if size is None else read_range(node, key, 0, size)}
                continue
            if size > room:
                yield from read_small(node, pending)
                pending, room = [], BATCH_BYTES
            pending.append(key)
            room -= size
        yield from read_small(node, pending)


def sizes(node: Node, keys: Sequence[bytes]) -> list[int | None]:
    exist, lengths = node.exist(keys), node.ask([("STRLEN", key) for key in keys])
    return [length if exists else None for exists, length in zip(exist, lengths, strict=True)]


def read_range(node: Node, key: bytes, start: int, stop: int) -> bytes | None:
    """Some bytes of a value, or None if its key was gone by the end."""
    firsts = range(start, stop, BATCH_BYTES)
    parts = [node.ask([("GETRANGE", key, at, min(stop, at + BATCH_BYTES) - 1)])[0] for at in firsts]
    return b"".join(parts) if node.exist([key])[0] else None


def show_other_keys(server: Server, loader: Loader) -> None:
    """Gives the loader some keys that do exist, for its error."""
    for node in server.nodes:
        loader.wanted(list(itertools.islice(itertools.chain.from_iterable(node.scan("*")), 5)))


def activity_from_redis(
    client: Any,
    keys: Keys,
    start: Day | None = None,
    end: Day | None = None,
    *,
    progress: bool = True,
    **options: Unpack[LoadOptions],
) -> Activity:
    pattern, loader = pattern_of(keys), Loader(keys, start, end, **options)
    is_small = pattern.layout in ("user_month", "user_year") and options.get("stray") != "ignore"
    read, names, vanished = read_small if is_small else read_sized, None, 0
    if pattern.layout == "day" and pattern.segment_size is None and start and end:
        names = [name.encode() for name in pattern.keys(start, end)]
    with (
        connected(client) as server,
        progress_bar(progress, " keys", (names and len(names)) or None) as step,
    ):
        glob = pattern.scan_pattern()
        scanned = ((node, loader.wanted(page)) for node in server.nodes for page in node.scan(glob))
        for node, wanted in server.by_node(names).items() if names else scanned:
            step(0)
            for batch in read(node, wanted):
                loader.add(batch)
                step(len(batch))
                vanished += 0 if names else list(batch.values()).count(None)
        if loader.found() == 0:
            show_other_keys(server, loader)
    activity = loader.finish()
    if vanished:
        warnings.warn(f"{vanished} keys expired or were deleted during the load", stacklevel=2)
    return activity


def sign_ins_from_redis(
    client: Any, keys: Keys, start: Day, end: Day, *, uid: Uid, stray: Stray = "error"
) -> SignIns:
    pattern = pattern_of(keys)
    names = [name.encode() for name in pattern.keys(start, end, uid)]
    values: Batch = {}
    bits: dict[bytes, int] = {}
    with connected(client) as server:
        for node, wanted in server.by_node(names).items():
            if pattern.layout != "day":
                values.update(pair for batch in read_sized(node, wanted) for pair in batch.items())
                continue
            offset = pattern.locate(start, uid).offset
            for batch in in_batches(wanted):
                node.exist(batch)
                replies = node.ask([("GETBIT", key, offset) for key in batch])
                bits.update(zip(batch, replies, strict=True))
    if pattern.layout != "day":
        return SignIns.from_keys(values, pattern, uid=uid, stray=stray)
    return SignIns.from_days(
        {day.start: bit for key, bit in bits.items() if (day := pattern.parse(key))}
    )
