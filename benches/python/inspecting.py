"""`inspect` beside `from_rdb` on the same file, and its memory as the keys grow."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import daybits as db
import numpy as np
from harness import MONTHLY, relate
from redis import Redis

START, END = "2026-04-01", "2026-04-30"
BATCH = 100_000
Names = Callable[[int], Iterator[bytes]]
# Unlike getrusage, this mark does not start at the parent's.
PEAK = """
import daybits, re, sys
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
daybits.inspect(sys.argv[1], progress=False)
print((peak() - before) // 1024)
"""


def words(first: int, length: int, alphabet: bytes) -> list[bytes]:
    letters = np.random.default_rng(first).choice(np.frombuffer(alphabet, "u1"), (BATCH, length))
    return list(letters.view(f"S{length}").ravel())


def numbers(first: int) -> Iterator[bytes]:
    uids = first + np.random.default_rng(first).permutation(BATCH)
    return (b"sign:%d:202604" % uid for uid in uids.tolist())


def hex_ids(first: int) -> Iterator[bytes]:
    return (b"sign:%s:202604" % uid for uid in words(first, 32, b"0123456789abcdef"))


def word_ids(first: int) -> Iterator[bytes]:
    return (b"sign:%s:202604" % uid for uid in words(first, 10, bytes(range(97, 123))))


def random_words(first: int) -> Iterator[bytes]:
    yield b"sign:%d:202604" % first
    yield from (b"%s:%s" % (word[:8], word[8:]) for word in words(first, 20, bytes(range(97, 123))))


def random_characters(first: int) -> Iterator[bytes]:
    yield b"sign:%d:202604" % first
    yield from words(first, 24, bytes(range(97, 123)) + b"0123456789::__--")


def write(path: Path, names: Names, count: int) -> None:
    with path.open("wb") as file:
        file.write(b"REDIS0009")
        for first in range(0, count, BATCH):
            file.write(
                b"".join(b"\0%c%s\x03\xc1\x05\x90" % (len(key), key) for key in names(first))
            )
        file.write(b"\xff" + bytes(8))


def run(client: Redis) -> None:
    path = Path(str(client.config_get("dir")["dir"]), "made.rdb")
    for names in (numbers, hex_ids, word_ids, random_words, random_characters):
        keys = db.KeyPattern(MONTHLY, map_ids=names in (hex_ids, word_ids))
        peaks = []
        for count in (10_000_000, 1_000_000):
            write(path, names, count)
            peaks.append(int(subprocess.check_output([sys.executable, "-c", PEAK, path])))
        beside_from_rdb(f"A million keys, {names.__name__.replace('_', ' ')}", path, keys)
        print(f"  peak memory: {peaks[1]} MB, and {peaks[0]} MB at 10 million")


def beside_from_rdb(title: str, path: Path, keys: db.KeyPattern) -> None:
    assert db.inspect(path)[0].keys == keys
    relate(
        f"{title}: inspect over from_rdb",
        lambda: db.inspect(path, progress=False),
        lambda: db.Activity.from_rdb(path, keys, START, END, progress=False),
    )
