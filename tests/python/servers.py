"""Servers that the tests, recorders and benchmarks start for themselves."""

import importlib
import itertools
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import redis

ROOT = Path(__file__).parents[2]
SERVER = Path(os.environ.get("REDIS_SERVER", ROOT / ".tools/redis/bin/redis-server"))
VALKEY = ROOT / ".tools/valkey/bin/valkey-server"


def wait_until(ready: Callable[[], object], seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def is_listening(path: Path) -> bool:
    """A socket's file is there a moment before it accepts anyone."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@contextmanager
def redis_server(*options: str, program: Path = SERVER) -> Iterator[redis.Redis]:
    """A client of a fresh server on a unix socket."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "redis.sock")
        command = [
            f"{program}",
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
                wait_until(lambda: is_listening(path))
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
def cluster_node(program: Path = SERVER) -> Iterator[redis.Redis]:
    """A node with no slot, on loopback."""
    port, bus = free_ports(2)
    options = f"--cluster-enabled yes --bind 127.0.0.1 --port {port} --cluster-port {bus}"
    with redis_server(*options.split(), "--repl-diskless-sync-delay", "0", program=program) as node:
        yield node


def setting(node: redis.Redis, name: str) -> str:
    return str(node.config_get(name)[name])


def introduce(nodes: list[redis.Redis]) -> None:
    """Has the nodes meet, and waits until each knows all of them and the cluster is up."""
    for node, other in itertools.combinations(nodes, 2):
        send: Callable[..., object] = node.execute_command
        send("CLUSTER", "MEET", "127.0.0.1", setting(other, "port"), setting(other, "cluster-port"))
    wait_until(lambda: all(is_ready(node.execute_command, len(nodes)) for node in nodes))


@contextmanager
def redis_cluster(program: Path = SERVER) -> Iterator[tuple[int, list[redis.Redis]]]:
    """Three primaries: the port of one, and a client of each."""
    with ExitStack() as stack:
        nodes = [stack.enter_context(cluster_node(program)) for _ in range(3)]
        for index, node in enumerate(nodes):
            send: Callable[..., object] = node.execute_command
            send("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
            send("CLUSTER", "ADDSLOTSRANGE", index * 5462, min(index * 5462 + 5461, 16383))
        introduce(nodes)
        yield int(setting(nodes[0], "port")), nodes


@contextmanager
def redis_sentinel(name: str) -> Iterator[tuple[int, redis.Redis]]:
    """The port of a sentinel that knows a primary by this name, and a client of the primary."""
    port, primary_port = free_ports(2)
    with redis_server("--bind", "127.0.0.1", "--port", f"{primary_port}") as primary:
        settings = Path(setting(primary, "dir"), "sentinel.conf")
        settings.write_text(f"sentinel monitor {name} 127.0.0.1 {primary_port} 1\n")
        path = settings.with_suffix(".sock")
        command = [f"{SERVER}", f"{settings}", "--sentinel", "--unixsocket", f"{path}"]
        command += ["--bind", "127.0.0.1", "--port", f"{port}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as sentinel:
            try:
                wait_until(lambda: is_listening(path))
                yield port, primary
            finally:
                sentinel.kill()


def is_ready(send: Callable[..., object], nodes: int) -> bool:
    listing = str(send("CLUSTER", "NODES"))
    knows_all = listing.count("127.0.0.1:") == nodes and "handshake" not in listing
    return knows_all and "cluster_state:ok" in str(send("CLUSTER", "INFO"))


def manuals_acl(page: str = "loading.md") -> list[str]:
    """The command with which a page of the manual makes a user."""
    [command] = re.findall(r"`(ACL SETUSER .*?)`", (ROOT / "docs" / page).read_text("utf-8"))
    return str(command).split()


def sql_settings(kind: str, port: int) -> dict[str, Any]:
    """What every driver of "postgres" or "mysql" needs to connect."""
    # PostgreSQL's drivers disagree on the name of this setting, and it defaults to the user's.
    database = {"database": "test"} if kind == "mysql" else {}
    return {"host": "127.0.0.1", "port": port, "user": "test", **database}


def accepts_sql(kind: str, port: int) -> bool:
    driver = importlib.import_module({"postgres": "psycopg", "mysql": "pymysql"}[kind])
    with suppress(driver.OperationalError), driver.connect(**sql_settings(kind, port)):
        return True
    return False


@contextmanager
def sql_server(kind: str, *options: str) -> Iterator[int]:
    """The port on loopback of a fresh "postgres" or "mysql" server."""
    [port] = free_ports(1)
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([f"{ROOT}/tests/sql-server", kind, folder, f"{port}", *options]) as server,
    ):
        try:
            wait_until(lambda: server.poll() is not None or accepts_sql(kind, port), seconds=180)
            assert server.poll() is None, Path(folder, "log").read_text()
            yield port
        finally:
            server.send_signal(signal.SIGQUIT if kind == "postgres" else signal.SIGKILL)
