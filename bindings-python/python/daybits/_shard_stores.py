"""Where a ShardedActivity's days are kept, and how a task reads its own bytes of them."""

import dataclasses
import os
from collections.abc import Callable
from typing import Any, Protocol

from ._connections import connected
from ._redis import as_bytes, in_batches, read_range, sizes


class Store(Protocol):
    def sizes(self, keys: list[str]) -> dict[str, int | None]: ...
    def read(self, keys: list[str], start: int, stop: int) -> dict[str, bytes | None]: ...


@dataclasses.dataclass(frozen=True)
class RedisStore:
    connect: Callable[[], Any]

    def sizes(self, keys: list[str]) -> dict[str, int | None]:
        with self.connect() as client, connected(client) as server:
            given = {as_bytes(key): key for key in keys}
            return {
                given[key]: size
                for node, names in server.by_node(given).items()
                for batch in in_batches(names)
                for key, size in zip(batch, sizes(node, batch), strict=True)
            }

    def read(self, keys: list[str], start: int, stop: int) -> dict[str, bytes | None]:
        with self.connect() as client, connected(client) as server:
            given = {as_bytes(key): key for key in keys}
            return {
                given[key]: read_range(node, key, start, stop)
                for node, names in server.by_node(given).items()
                for key in names
            }


@dataclasses.dataclass(frozen=True)
class FileStore:
    folder: str

    def sizes(self, keys: list[str]) -> dict[str, int | None]:
        paths = {key: os.path.join(self.folder, key) for key in keys}
        return {
            key: os.path.getsize(path) if os.path.exists(path) else None
            for key, path in paths.items()
        }

    def read(self, keys: list[str], start: int, stop: int) -> dict[str, bytes | None]:
        values: dict[str, bytes | None] = {}
        for key in keys:
            with open(os.path.join(self.folder, key), "rb") as file:
                file.seek(start)
                values[key] = file.read(stop - start)
        return values
