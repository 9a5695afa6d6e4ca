"""Counting and listing."""

import operator
from collections.abc import Callable
from typing import Any, Literal

import daybits as db
import numpy as np
from bitarray import bitarray
from harness import compare, day, plain_read, relate, words
from redis import Redis


def combined(client: Redis, op: Literal["and", "or"], count: int) -> None:
    days = [day(number) for number in range(count)]
    arrays, bitarrays = [words(value) for value in days], [bitarray(value) for value in days]
    keys = [f"day:{number}" for number in range(count)]
    client.mset(dict(zip(keys, days, strict=True)))
    in_place: Callable[[Any, Any], object] = operator.iand if op == "and" else operator.ior
    scratch, scratch_bits = arrays[0].copy(), bitarrays[0].copy()

    def with_numpy() -> int:
        np.copyto(scratch, arrays[0])
        for array in arrays[1:]:
            in_place(scratch, array)
        return int(np.bitwise_count(scratch).sum())

    def with_bitarray() -> int:
        scratch_bits[:] = bitarrays[0]
        for bits in bitarrays[1:]:
            in_place(scratch_bits, bits)
        return scratch_bits.count()

    def with_redis() -> object:
        batch = client.pipeline(transaction=False)
        batch.bitop(op, "result", *keys)
        batch.bitcount("result")
        return batch.execute()[1]

    peers = {"numpy": with_numpy, "bitarray": with_bitarray, "Redis": with_redis}
    compare(f"Count the {op.upper()} of {count} days", lambda: db.bitop_count(op, *days), peers)
    relate("  over a plain read", lambda: db.bitop_count(op, *days), plain_read(days))


def run(client: Redis) -> None:
    value = day(0)
    bitmap, array, bits = db.Bitmap(value), words(value), bitarray(value)
    client.set("day", value)
    compare(
        "Count one day",
        bitmap.bitcount,
        {
            "numpy": lambda: np.bitwise_count(array).sum(dtype=np.uint32),
            "bitarray": bits.count,
            "Redis": lambda: client.bitcount("day"),
        },
    )
    relate("  over a plain read", bitmap.bitcount, plain_read([value]))
    combined(client, "and", 7)
    combined(client, "or", 30)
    compare(
        "List a day's users",
        bitmap.offsets,
        {"numpy": lambda: np.flatnonzero(np.unpackbits(array.view(np.uint8)).view(bool))},
    )
