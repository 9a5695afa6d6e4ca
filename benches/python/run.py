"""Runs the side-by-side benchmarks, or those named: run.py bitmaps"""

import importlib
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests/python"))

from servers import redis_server

SUITES = [
    "bitmaps",
    "membership",
    "population",
    "scaling",
    "loading",
    "inspecting",
    "events",
    "event_files",
    "questions",
    "follow_ups",
    "many_keys",
    "check_ins",
    "stores",
    "sparse",
]

for suite in SUITES:
    if suite in (sys.argv[1:] or SUITES):
        print(f"\n# Python: {suite}")
        with redis_server() as client:
            importlib.import_module(suite).run(client)
