import os
import signal

import pytest
from servers import SERVER, VALKEY, redis_server

# A shell starts a background job with Ctrl-C ignored, and Python then leaves it so.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def needs_redis():
    if not (SERVER.exists() and VALKEY.exists()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no Redis or Valkey: run `make redis`"
        )


@pytest.fixture
def client(needs_redis):
    with redis_server() as client:
        yield client
