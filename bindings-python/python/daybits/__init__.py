"""Redis bitmaps without Redis: sign-in calendars, streaks, retention and Bloom filters."""

from ._activity import Activity
from ._error import DataWarning, Error
from ._native import VERSION as __version__
from ._native import (
    Bitmap,
    BloomFilter,
    IdMap,
    KeyPattern,
    bitop,
    bitop_count,
    bloom_error_rate,
    bloom_size,
    hash_collisions,
    hash_offset,
    join_id,
    set_threads,
    split_id,
)
from ._rdb import read_rdb
from ._results import (
    BloomSize,
    Cell,
    CheckIn,
    Grid,
    MemoryEstimate,
    NextReward,
    ParsedKey,
    Slot,
    Streak,
    Write,
)
from ._sign_ins import SignIns, fetch_streak
from ._table import Table
from ._time import date_of

__all__ = [
    "Activity",
    "Bitmap",
    "BloomFilter",
    "BloomSize",
    "Cell",
    "CheckIn",
    "DataWarning",
    "Error",
    "Grid",
    "IdMap",
    "KeyPattern",
    "MemoryEstimate",
    "NextReward",
    "ParsedKey",
    "SignIns",
    "Slot",
    "Streak",
    "Table",
    "Write",
    "__version__",
    "bitop",
    "bitop_count",
    "bloom_error_rate",
    "bloom_size",
    "date_of",
    "fetch_streak",
    "hash_collisions",
    "hash_offset",
    "join_id",
    "read_rdb",
    "set_threads",
    "split_id",
]
