"""Loads from a live server, in batches that are bounded in keys and in bytes."""

import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, cast

from ._connections import Node, Server, connected
from ._native import Days, KeyPattern, Loader, Population, ask_sign_ins
from ._options import Keys
from ._progress import progress_bar
from ._types import Day, Stray, Uid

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


def load(loader: Loader, client: Any, keys: Keys, progress: bool) -> Population:
    read = read_small if loader.has_short_values() else read_sized
    names = [name.encode() for name in loader.known_keys() or []]
    vanished = 0
    with (
        connected(client) as server,
        progress_bar(progress, " keys", len(names) or None) as step,
    ):
        glob = pattern_of(keys).scan_pattern()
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
        warnings.warn(f"{vanished} keys expired or were deleted during the load", stacklevel=3)
    return activity


def sign_ins_from_redis(
    client: Any, keys: Keys, start: Day, end: Day, uid: Uid, stray: Stray
) -> Days:
    pattern = pattern_of(keys)
    names = [name.encode() for name in pattern.keys(start, end, uid)]
    with connected(client) as server:
        if pattern.layout == "day":
            bits = read_bits(server, names, pattern.locate(start, uid).offset)
            days = {day.start: bit for key, bit in bits.items() if (day := pattern.parse(key))}
            return cast(Days, ask_sign_ins("from_days", days))
        values: Batch = {}
        for node, wanted in server.by_node(names).items():
            for batch in read_sized(node, wanted):
                values |= batch
        return cast(Days, ask_sign_ins("from_keys", values, pattern, uid=uid, stray=stray))


def read_bits(server: Server, keys: Sequence[bytes], offset: int) -> dict[bytes, int]:
    bits: dict[bytes, int] = {}
    for node, wanted in server.by_node(keys).items():
        for batch in in_batches(wanted):
            node.exist(batch)
            replies = node.ask([("GETBIT", key, offset) for key in batch])
            bits.update(zip(batch, replies, strict=True))
    return bits
