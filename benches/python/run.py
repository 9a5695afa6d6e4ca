"""Runs the side-by-side benchmarks, or those named: run.py bitmaps"""

import importlib
import sys
from concurrent.futures import ProcessPoolExecutor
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


def run(suite: str) -> None:
    print(f"\n# Python: {suite}", flush=True)
    with redis_server() as client:
        importlib.import_module(suite).run(client)


if __name__ == "__main__":
    # In a process of its own, a suite's memory is not hidden by what an earlier one has freed.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for suite in SUITES:
            if suite in (sys.argv[1:] or SUITES):
                processes.submit(run, suite).result()
