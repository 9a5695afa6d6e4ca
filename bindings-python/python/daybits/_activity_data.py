"""The half of an Activity that tells what it holds, and hands that on in other forms."""

import datetime as dt
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from numpy.typing import ArrayLike, NDArray

from . import _frames, _native
from ._native import Bitmap, IdMap
from ._options import Keys, lists_options
from ._questions import Where
from ._sign_ins import SignIns
from ._types import Period, Uid, Value

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class ActivityData:
    """The base of `Activity`, which adds the loaders and the questions."""

    __slots__ = ("_ids", "_inner")

    _ids: IdMap | None
    _inner: _native.Activity

    @property
    def start(self) -> dt.date:
        """The first day."""
        return self._inner.start

    @property
    def end(self) -> dt.date:
        """The last day."""
        return self._inner.end

    @property
    def period(self) -> Period:
        """The shortest that it can answer by: "day", unless it is of weekly or monthly keys."""
        return self._inner.period

    @property
    def shift(self) -> int:
        """What is added to an id to give its offset, where there is no map."""
        return self._inner.shift

    @property
    def ids(self) -> IdMap | None:
        """The map between ids and offsets, shared with every activity that was loaded with it."""
        return self._ids

    @property
    def warnings(self) -> list[str]:
        """What the data suggests but cannot prove. Loading also gave each as a DataWarning.

        Warnings are saved with the activity, and pass to every activity that is made from it. These
        are the doubts, each with its evidence:

        - A wrong `shift`: no per-user value has its first day set, and at least 30 have the second.
        - Counters: every value is a decimal number, with four digits among them. For per-user keys,
          there are at least 20 values.
        - Bytes decoded as text: every value is valid UTF-8, with at least three replacement
          characters among them.
        - A stray date: at most 1% of the events lie five years from the rest, or one year among 50
          users or more. Giving that end of the range silences it.
        - A stray id: up to three ids are past 2^24 and 64 times as high as any other, with no
          IdMap.
        - Lost events: days with none lie between days of 50 users or more. Weekdays that never have
          an event do not count, and `missing="empty"` silences it.
        - Spaces in ids: events have an id both with and without spaces around it.
        - Keys left out: their id is text and there is no IdMap, or it is empty or has a colon, or
          their numbers are padded unlike the pattern's.
        """
        return self._inner.warnings

    def uids(self, users: Value) -> NDArray[Any]:
        """The own ids of the users in a Bitmap."""
        return self._inner.uids(users)

    def select(self, uids: ArrayLike | Iterable[Uid]) -> Bitmap:
        """These users, for `where`. Ids that it has never seen are kept: a cohort may have them.

        It takes any column of ids that loads, passes over empty cells, and warns if it knows none.

        That happens if you give 17850 and the activity has "17850.0". It adds no id to the map.
        """
        return self._inner.select(uids)

    def sign_ins(self, uid: Uid) -> SignIns:
        """One user's days. Those outside the range are unknown."""
        return SignIns(self._inner.sign_ins(uid))

    def save(self) -> bytes:
        """A versioned, checksummed form, with the id map and the warnings."""
        return self._inner.save()

    @lists_options
    def to_keys(self, keys: Keys, **options: Unpack[Where]) -> dict[str, bytes]:
        """The keys and values of any layout, ready for MSET.

        It cannot write hourly keys. Per-user values have the days outside the range clear, and
        everyone's weeks or months are written only if they are whole. With an IdMap, the bits of
        per-day keys are its offsets, so give the same `ids` to read them back.
        """
        return self._inner.to_keys(keys, **options)

    @lists_options
    def to_events(self, **options: Unpack[Where]) -> dict[str, NDArray[Any]]:
        """Who was active when, as the columns `uid` and `date`."""
        return self._inner.to_events(**options)

    @lists_options
    def to_pandas(self, **options: Unpack[Where]) -> "pd.DataFrame":
        """A pandas frame with a row for each user and active date."""
        return _frames.to_pandas(self.to_events(**options))

    @lists_options
    def to_polars(self, **options: Unpack[Where]) -> "pl.DataFrame":
        """A polars frame with a row for each user and active date."""
        return _frames.to_polars(self.to_events(**options))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Its events, as the columns `uid` and `date`, made a batch at a time."""
        return self._inner.event_stream()

    def __repr__(self) -> str:
        return repr(self._inner)
