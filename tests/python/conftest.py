import os
import signal

import pytest
from daybits._cli import main
from servers import ROOT, SERVER, VALKEY, redis_server, sql_server

# A shell starts a background job with Ctrl-C ignored, and Python then leaves it so.
signal.signal(signal.SIGINT, signal.default_int_handler)


def need(is_there, advice):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)


@pytest.fixture(scope="session")
def needs_redis():
    need(SERVER.exists() and VALKEY.exists(), "no Redis or Valkey: run `make redis`")


@pytest.fixture
def client(needs_redis):
    with redis_server() as client:
        yield client


@pytest.fixture(scope="session")
def postgres_port():
    need((ROOT / ".tools/postgres/bin/postgres").exists(), "no PostgreSQL: run `make sql`")
    with sql_server("postgres") as port:
        yield port


@pytest.fixture(scope="session")
def mysql_port():
    need((ROOT / ".tools/mysql/bin/mysqld").exists(), "no MySQL: run `make sql`")
    with sql_server("mysql") as port:
        yield port


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `daybits` in the test's own folder, and gives all that it printed."""
    monkeypatch.chdir(tmp_path)

    def command(*words, fails=False):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        out, errors = capsys.readouterr()
        assert bool(status) == fails, errors
        assert not fails or len(errors.splitlines()) == 1
        return errors + out

    return command
