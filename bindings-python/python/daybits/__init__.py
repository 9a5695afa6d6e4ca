"""Redis bitmaps without Redis: sign-in calendars, streaks, retention and Bloom filters."""

from ._activity import Activity
from ._check_ins import AsyncCheckIns, CheckIns
from ._error import DataWarning, Error
from ._inspect import Family, inspect
from ._native import VERSION as __version__
from ._native import (
    Bitmap,
    BloomFilter,
    IdMap,
    KeyPattern,
    MemoryStore,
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
from ._outcomes import Adjusted, Outcome, Ranked, Status
from ._rdb import read_rdb
from ._results import (
    BloomSize,
    Cell,
    CheckIn,
    GoalStreak,
    Grid,
    MemoryEstimate,
    NextReward,
    ParsedKey,
    Reward,
    Slot,
    Streak,
    Write,
)
from ._routes import AsyncRoutes, Routes
from ._sign_ins import SignIns, fetch_streak
from ._sql import SqlStore
from ._table import Table
from ._time import date_of

__all__ = [
    "Activity",
    "Adjusted",
    "AsyncCheckIns",
    "AsyncRoutes",
    "Bitmap",
    "BloomFilter",
    "BloomSize",
    "Cell",
    "CheckIn",
    "CheckIns",
    "DataWarning",
    "Error",
    "Family",
    "GoalStreak",
    "Grid",
    "IdMap",
    "KeyPattern",
    "MemoryEstimate",
    "MemoryStore",
    "NextReward",
    "Outcome",
    "ParsedKey",
    "Ranked",
    "Reward",
    "Routes",
    "SignIns",
    "Slot",
    "SqlStore",
    "Status",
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
    "inspect",
    "join_id",
    "read_rdb",
    "set_threads",
    "split_id",
]
