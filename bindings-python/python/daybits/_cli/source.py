"""Where the data is: files, or a server."""

import re
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .. import _native, _rdb
from .._activity import Activity
from .._connections import connected
from .._error import Error
from .._extras import require
from .._inspect import Finding, findings_in
from .._native import KeyPattern
from .._scans import is_lone_node
from .timing import Moment

CONNECT_SECONDS = 5
REPLY_SECONDS = 30


def without_passwords(text: str) -> str:
    """With everything before the host of a URL taken out, and any password in its query."""
    return re.sub(r"password=\S*", "", re.sub(r":/+.*@", "://", text)).rstrip("?&")


def is_from_client(why: Exception) -> bool:
    return type(why).__module__.startswith("redis.")


class Source:
    def __init__(self, given: list[str], db: int | None) -> None:
        self.files = given
        self.db = db or 0
        self.client: Any = None
        self.name = ", ".join(map(without_passwords, given))
        self.shows_progress = sys.stderr.isatty()
        if any("://" in one for one in given):
            if len(given) > 1:
                raise Error("give one URL, or only files: any node's URL reaches its whole cluster")
            self.client = client_for(given[0], db)
        elif pipes := [file for file in given if Path(file).is_fifo()]:
            raise Error(f"{pipes[0]} is a pipe, which cannot be read twice: save it to a file")

    @property
    def short_name(self) -> str:
        """For a page that is sent on, and so should have no folder or host."""
        if self.client:
            return "Redis"
        first, others = Path(self.files[0]).name, len(self.files) - 1
        return f"{first} and {others} more" if others else first

    def moment(self, finding: Finding) -> Moment | None:
        """When the keys were read, or the backup was taken, if it says."""
        name = "this reading" if self.client else "the backup"
        return None if finding.taken_at is None else Moment(finding.taken_at, name)

    def findings(self) -> list[Finding]:
        if self.client:
            return findings_in(self.client, db=0, progress=self.shows_progress)
        return findings_in(self.files, db=self.db, progress=self.shows_progress)

    def load(self, keys: KeyPattern, **options: Any) -> Activity:
        if self.client:
            return Activity.from_redis(self.client, keys, progress=self.shows_progress, **options)
        return Activity.from_rdb(
            self.files, keys, db=self.db, progress=self.shows_progress, **options
        )

    def expiries(self, keys: list[bytes]) -> dict[bytes, float]:
        """The Unix time at which each of these keys expires, if it has a time to live."""
        found: dict[bytes, float] = {}
        if self.client:
            with connected(self.client) as server:
                for node, its_keys in server.by_node(keys).items():
                    replies = zip(
                        its_keys, node.exchange([("TTL", key) for key in its_keys]), strict=True
                    )
                    # An ACL may refuse TTL, and the report is still worth having.
                    lives = {key: ttl for key, ttl in replies if isinstance(ttl, int) and ttl >= 0}
                    found |= {key: time.time() + ttl for key, ttl in lives.items()}
            return found
        for file in self.files:
            with _rdb.opened(file) as stream:
                seconds = zip(keys, _native.rdb_expiries(stream, self.db, keys), strict=True)
                found |= {key: second for key, second in seconds if second is not None}
        return found

    def call(self, *arguments: str) -> str:
        """The Python that loads from it, with these further arguments."""
        if self.client:
            return f"daybits.Activity.from_redis(client, {', '.join(arguments)})"
        files = self.files[0] if len(self.files) == 1 else self.files
        database = [f"db={self.db}"] if self.db else []
        return f"daybits.Activity.from_rdb({', '.join([repr(files), *arguments, *database])})"


def client_for(url: str, db: int | None) -> Any:
    redis = require("redis", "redis")
    options = {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": REPLY_SECONDS}
    try:
        parts = urlsplit(url)
        # Part of such a password would be taken for the host, and be named in errors.
        if parts.scheme != "unix" and "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
        client = redis.Redis.from_url(url, db=db or 0, **options)
        client.connection_pool.make_connection()
    except TypeError:
        raise Error("this URL has an option that the Redis client does not know") from None
    except ValueError:
        raise Error(
            "this is no Redis URL: start it with redis://, rediss:// or unix://, "
            "and percent-encode any / ? # or [ in its password"
        ) from None
    if db is not None and client.get_connection_kwargs()["db"] != db:
        raise Error("--db and the URL name different databases")
    with connected(client) as server:
        is_cluster = is_lone_node(server.nodes[0])
    return redis.RedisCluster.from_url(url, **options) if is_cluster else client
