"""Finds the families of keys in RDB files or on a server."""

import datetime as dt
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from . import _rdb
from ._connections import Node, error_code, is_client, refuse_db
from ._native import Found, Inspector, KeyPattern
from ._progress import progress_bar
from ._results import Record
from ._scans import scan_all

if TYPE_CHECKING:
    from ._native import _Offer


@dataclass(frozen=True)
class Family(Record):
    """The string keys whose names differ only in ids and dates.

    `keys` loads them. It is None unless they are bitmaps with one reading, and `notes` then say
    what to pass. For per-user keys, `end` is the last day that anyone signed, and `shift` the
    bit of a key's first day, if the values show it. `gaps` counts the periods
    in between that have no key, and `strays` the values with a bit that can be no day.

    `warnings` are the guesses in `keys` that could move a date or make up a user. If there is one,
    or `keys` is None, `offers` has each way to read the keys: a dict with the `pattern` and the
    `options` of a KeyPattern, the `needs` that you must add to them, its `meaning` and `not_users`.
    Those are the ids in other families' keys that the pattern fits too, with * for any text.
    """

    pattern: str
    example: bytes
    count: int
    holds: Literal["bitmap", "hyperloglog", "roaring", "number", "other"]
    keys: KeyPattern | None
    start: dt.date | None
    end: dt.date | None
    shift: int | None
    gaps: int
    strays: int
    notes: list[str]
    warnings: list[str] = field(default_factory=list)
    offers: "list[_Offer]" = field(default_factory=list)
    not_users: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Finding:
    """A family, beside the core's own record of it, which knows how to load it."""

    family: Family
    native: Found
    other_databases: list[int]
    """Those of the file that have keys too."""

    @property
    def taken_at(self) -> dt.datetime | None:
        """When the backup was taken, if it says, or the server was scanned."""
        seconds = self.native.taken_at()
        return (
            None
            if seconds is None
            else dt.datetime.fromtimestamp(0, dt.UTC) + dt.timedelta(0, seconds)
        )


def inspect(source: Any, *, db: int = 0, progress: bool = True) -> list[Family]:
    """The families of string keys: those of bitmaps first, and then the larger.

    `source` is an RDB file, a cluster's several, or a redis-py client, which is only read.
    """
    return [finding.family for finding in findings_in(source, db, progress)]


def findings_in(source: Any, db: int, progress: bool) -> list[Finding]:
    doubts: list[str] = []
    if is_client(source):
        refuse_db(db)
        inspector, doubts = scanned(source, progress)
    else:
        inspector = Inspector()
        _rdb.feed(inspector, source, db or 0, progress)
    findings, other_databases = [], inspector.other_databases()
    for found in inspector.finish():
        fields = found.fields()
        fields["notes"] += doubts
        findings.append(Finding(Family(**fields), found, other_databases))
    return findings


def scanned(client: Any, progress: bool) -> tuple[Inspector, list[str]]:
    inspector = Inspector()
    with progress_bar(progress, " keys") as step:

        def scan(nodes: list[Node]) -> None:
            # A cluster that moves slots is scanned again, and no key may count twice.
            nonlocal inspector
            inspector = Inspector()
            for node in nodes:
                for page in node.scan("*", "TYPE", "string"):
                    add_heads(inspector, node, inspector.wanted(page))
                    step(len(page))

        doubts = scan_all(client, scan)
    inspector.set_time(int(time.time()))
    return inspector, doubts


def add_heads(inspector: Inspector, node: Node, keys: list[bytes]) -> None:
    commands = [("GETRANGE", key, 0, Inspector.HEAD - 1) for key in keys]
    for key, command, reply in zip(keys, commands, node.exchange(commands), strict=True):
        # A key may have been given another type since the scan saw it.
        if error_code(reply) != "WRONGTYPE":
            inspector.add(key, node.follow(command, reply))
