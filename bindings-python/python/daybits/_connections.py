"""Raw replies from the caller's redis-py client.

A load keeps one connection to each node and talks to it directly. The client's own retries would
carry a SCAN cursor over to a restarted server, and so return part of the keys with no error.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from ._error import Error

Command = Sequence[bytes | str | int]
SCAN_COUNT = 2000


@dataclass(eq=False)
class Node:
    connection: Any
    is_clustered: bool

    def ask(self, commands: Sequence[Command]) -> list[Any]:
        """Pipelines the commands. Replies are bytes whatever `decode_responses` says."""
        packed = self.connection.pack_commands(commands)
        self.connection.send_packed_command(packed, check_health=False)
        return [self.connection.read_response(disable_decoding=True) for _ in commands]

    def scan(self, glob: str) -> Iterator[list[bytes]]:
        cursor = None
        while cursor != 0:
            command = ("SCAN", cursor or 0, "MATCH", glob.encode(), "COUNT", SCAN_COUNT)
            [(reached, page)] = self.ask([command])
            cursor = int(reached)
            yield page

    def exist(self, keys: Sequence[bytes]) -> list[bool]:
        """Whether each key exists. One that is no string is refused."""
        kinds = self.ask([("TYPE", key) for key in keys])
        for key, kind in zip(keys, kinds, strict=True):
            if kind not in (b"string", b"none"):
                name = key.decode(errors="replace")
                raise Error(f"the key {name!r} holds a {kind.decode()}, not a string", "mismatch")
        return [kind == b"string" for kind in kinds]

    def get(self, keys: Sequence[bytes]) -> list[bytes | None]:
        # A cluster refuses an MGET that spans slots.
        groups = [[key] for key in keys] if self.is_clustered else [keys]
        values = [
            value for reply in self.ask([("MGET", *group) for group in groups]) for value in reply
        ]
        # MGET says nil for a key of another type too.
        self.exist([key for key, value in zip(keys, values, strict=True) if value is None])
        return values


class Server:
    """A standalone server, or the primaries of a cluster."""

    def __init__(self, client: Any, nodes: dict[str, Node]) -> None:
        self._client, self._nodes = client, nodes
        self.nodes = list(nodes.values())

    def by_node(self, keys: Iterable[bytes]) -> dict[Node, list[bytes]]:
        groups = defaultdict(list)
        for key in keys:
            name = self._client.get_node_from_key(key).name if self.nodes[0].is_clustered else ""
            groups[self._nodes[name]].append(key)
        return groups


@contextmanager
def connected(client: Any) -> Iterator[Server]:
    is_cluster = hasattr(client, "get_primaries")
    if not (is_cluster or hasattr(client, "connection_pool")) or inspect.iscoroutinefunction(
        getattr(client, "execute_command", None)
    ):
        raise TypeError(
            f"got {type(client).__name__}, but expected a Redis or RedisCluster, and not async"
        )
    primaries = (
        {node.name: client.get_redis_connection(node) for node in client.get_primaries()}
        if is_cluster
        else {"": client}
    )
    with ExitStack() as stack:
        nodes = {
            name: Node(stack.enter_context(borrowed(primary.connection_pool)), is_cluster)
            for name, primary in primaries.items()
        }
        yield Server(client, nodes)


@contextmanager
def borrowed(pool: Any) -> Iterator[Any]:
    connection = pool.get_connection()
    try:
        yield connection
    except BaseException:
        # Replies may still be on their way, and the pool's next user must not get them.
        connection.disconnect()
        raise
    finally:
        pool.release(connection)
