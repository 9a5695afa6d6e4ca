import os

import pytest
from servers import SERVER, redis_server


@pytest.fixture(scope="session")
def needs_redis():
    if not SERVER.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Redis 8.8: run `make redis`")


@pytest.fixture
def client(needs_redis):
    with redis_server() as client:
        yield client
