"""Scans that miss no key, although a cluster moves keys between its nodes.

A scan of one node after another misses a key that moves from a node not yet scanned to one that
has been. So we ask each node for its own slots before and after, and scan again if they changed.
While a slot is in migration, keys move with no such change. But each moves only once, so two
scans with the same slots throughout find every key between them.
"""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._connections import Node, Server, connected, is_from_cluster, lone_node
from ._error import Error

ATTEMPTS = 6
PAUSE_SECONDS = 0.3
UNCHECKED = (
    "a slot in migration would hide its keys, and this user may not check for one: "
    "allow it +cluster|nodes"
)


@dataclass
class Topology:
    """What the primaries say of themselves."""

    slots: list[tuple[list[str], str]]
    """Each one's ranges of slots, and its epoch."""
    importers: list[Node]
    """The nodes that slots are moving to. One that has no slot yet is not among the primaries."""

    def count_slots(self) -> int:
        ends = [span.split("-") for spans, _ in self.slots for span in spans]
        return sum(int(span[-1]) - int(span[0]) + 1 for span in ends)


def scan_all(client: Any, scan: Callable[[list[Node]], None]) -> list[str]:
    """Calls `scan` on all nodes, more than once if need be. Returns any doubt that is left."""
    scanned_slots = None
    for _ in range(ATTEMPTS):
        with connected(client) as server:
            if not server.is_cluster:
                if is_lone_node(server.nodes[0]):
                    raise lone_node()
                scan(server.nodes)
                return []
            before = topology(server)
            if before is None:
                if scan_unchecked(client, server, scan):
                    return [UNCHECKED]
            # Fewer slots means that the client was told of the nodes by one that is behind.
            elif before.count_slots() >= len(server.slot_owners()):
                scan(list(dict.fromkeys(server.nodes + before.importers)))
                after = topology(server)
                is_steady = after is not None and after.slots == before.slots
                importers = after.importers if after else []
                has_scanned_importers = set(importers) <= set(before.importers)
                is_second_scan = scanned_slots == before.slots and has_scanned_importers
                if is_steady and (not importers or is_second_scan):
                    return []
                scanned_slots = before.slots if is_steady and has_scanned_importers else None
        time.sleep(PAUSE_SECONDS)
    raise Error("the cluster kept moving slots during the load: load when it is done", "missing")


def scan_unchecked(client: Any, server: Server, scan: Callable[[list[Node]], None]) -> bool:
    """Whether the slots stayed where they were, as far as the client can tell."""
    owners = server.slot_owners()
    scan(server.nodes)
    client.nodes_manager.initialize()
    return server.slot_owners() == owners


def is_lone_node(node: Node) -> bool:
    """Its scan would give part of the keys. Only a cluster's node minds keys of two slots."""
    return is_from_cluster(node.exchange([("EXISTS", "daybits:a", "daybits:b")])[0])


def topology(server: Server) -> Topology | None:
    """None if this user may not ask."""
    found = Topology([], [])
    for node in server.nodes:
        listing = node.ask_if_allowed("CLUSTER", "NODES")
        if listing is None:
            return None
        # A line is: id, ip:port@bus, flags, primary, two times, epoch, link, and then the slots.
        lines = {line.split()[0]: line.split() for line in listing.decode().splitlines()}
        [own] = [fields for fields in lines.values() if "myself" in fields[2]]
        found.slots.append(([span for span in own[8:] if span[0] != "["], own[6]))
        for importer in set(re.findall(r"->-(\w+)]", " ".join(own[8:]))):
            host, _, port = lines[importer][1].partition("@")[0].rpartition(":")
            found.importers.append(server.node_at(host, int(port)))
    found.slots.sort()
    return found
