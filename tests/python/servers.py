"""Redis servers that the tests, recorders and benchmarks start for themselves."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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
        path = Path(folder, "redis.sock")
        command = [
            f"{SERVER}",
            "--port",
            "0",
            "--unixsocket",
            f"{path}",
            "--dir",
            folder,
            "--save",
            "",
        ]
        with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as server:
            try:
                wait_until(path.exists)
                with redis.Redis(unix_socket_path=str(path), socket_timeout=120) as client:
                    yield client
            finally:
                server.kill()


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def redis_cluster() -> Iterator[tuple[int, list[redis.Redis]]]:
    """Three primaries on loopback: the port of one, and a client of each."""
    ports, nodes = free_ports(6), []
    with ExitStack() as stack:
        for index, (port, bus) in enumerate(zip(ports[:3], ports[3:], strict=True)):
            options = f"--cluster-enabled yes --bind 127.0.0.1 --port {port} --cluster-port {bus}"
            node = stack.enter_context(redis_server(*options.split()))
            send: Callable[..., object] = node.execute_command
            send("CLUSTER", "ADDSLOTSRANGE", index * 5462, min(index * 5462 + 5461, 16383))
            send("CLUSTER", "MEET", "127.0.0.1", ports[0], ports[3])
            nodes.append(node)
        wait_until(lambda: all(is_ready(node.execute_command) for node in nodes))
        yield ports[0], nodes


def is_ready(send: Callable[..., object]) -> bool:
    return "cluster_state:ok" in str(send("CLUSTER", "INFO"))
