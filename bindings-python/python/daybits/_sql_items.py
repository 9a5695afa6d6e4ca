"""A SQL store's keys and values, of which a load wants only those of its pattern."""

import itertools
from collections.abc import Iterator
from typing import Self, TypeAlias

from ._error import Error
from ._native import KeyPattern, Loader

Item: TypeAlias = tuple[str | bytes, bytes]
PAGE = 1000


class StoredItems:
    """Like a server's, they include make-up keys, records and the keys of other products."""

    def __init__(self, items: Iterator[Item]) -> None:
        self._items = items

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        return next(self._items)

    def add_to(self, loader: Loader) -> None:
        while page := list(itertools.islice(self, PAGE)):
            values = {key.encode() if isinstance(key, str) else key: value for key, value in page}
            loader.add({key: values[key] for key in loader.wanted(list(values))})


def fits(key: str | bytes, keys: KeyPattern | None) -> bool:
    try:
        return keys is None or keys.parse(key) is not None
    except Error:
        return False
