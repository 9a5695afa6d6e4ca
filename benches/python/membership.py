"""Id lookups and Bloom filters."""

import daybits as db
import mmh3
import numpy as np
import pandas as pd
from harness import USERS, compare, listing, measure
from rbloom import Bloom
from redis import Redis


def stable_hash(item: str) -> int:
    return mmh3.hash128(item, signed=True)


def run(_: Redis) -> None:
    random = np.random.default_rng(0)
    uids = random.integers(2**63, size=USERS)
    ids, index, asked = db.IdMap(), pd.Index(uids), random.permutation(uids)
    ids.intern_all(uids)
    compare(
        "Look up 10 million ids",
        lambda: ids.offsets(asked),
        {"pandas": lambda: index.get_indexer(pd.Index(asked, copy=False))},
    )

    items = [f"user:{number}" for number in range(1_000_000)]
    ours, theirs = db.BloomFilter(USERS, 0.01), Bloom(USERS, 0.01, stable_hash)
    times = measure({"daybits": lambda: ours.update(items), "rbloom": lambda: theirs.update(items)})
    print(f"Add a million strings: {times['rbloom'] / times['daybits']:.2f}x ({listing(times)})")
    compare(
        "Query a million strings",
        lambda: ours.contains_each(items),
        {"rbloom": lambda: np.fromiter(map(theirs.__contains__, items), bool, len(items))},
    )
