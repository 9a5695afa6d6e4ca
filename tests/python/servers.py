"""Redis servers that the tests, recorders and benchmarks start for themselves."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import redis

ROOT = Path(__file__).parents[2]
SERVER = Path(os.environ.get("REDIS_SERVER", ROOT / ".tools/redis/bin/redis-server"))


def wait_until(ready: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not ready():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


@contextmanager
def redis_server(*options: str) -> Iterator[redis.Redis]:
    """A client of a fresh server on a unix socket."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "redis.sock")
        command = [
            f"{SERVER}",
            "--port",
            "0",
            "--unixsocket",
            f"{socket}",
            "--dir",
            folder,
            "--save",
            "",
        ]
        with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as server:
            try:
                wait_until(socket.exists)
                with redis.Redis(unix_socket_path=str(socket), socket_timeout=120) as client:
                    yield client
            finally:
                server.kill()
