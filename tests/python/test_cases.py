"""Replays the cases that all three languages share."""

import dataclasses
import datetime as dt
import functools
import json
import re

import daybits as db
import numpy as np
import pytest
from servers import ROOT

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(ROOT.glob("tests/cases/*.json"))
    for case in json.loads(path.read_text("utf-8"))
]


def decode(value):
    match value:
        case {"hex": digits}:
            return bytes.fromhex(digits)
        case {"int": digits}:
            return int(digits)
        case {"call": _}:
            return call(None, value)
        case dict():
            return {name: decode(item) for name, item in value.items()}
        case list():
            return [decode(item) for item in value]
    return value


def call(subject, step):
    subject = decode(step["on"]) if "on" in step else subject
    path = step["call"].replace("to_bytes", "__bytes__").split(".")
    owner = db if len(path) > 1 or path[0][0].isupper() else subject
    member = functools.reduce(getattr, path[path[0] == "db" :], owner)
    if not callable(member):
        return member
    return member(*decode(step.get("args", [])), **decode(step.get("options", {})))


def plain(value):
    match value:
        case db.Bitmap() | db.BloomFilter() | bytes():
            return {"hex": bytes(value).hex()}
        case db.SignIns():
            return plain(value.dates())
        case db.Table():
            return plain(value.rows())
        case dt.date():
            return str(value)
        case np.ndarray():
            return plain(value.tolist())
        case list() | tuple():
            return [plain(item) for item in value]
        case dict():
            return {name: plain(item) for name, item in value.items()}
        case int() if abs(value) >= 2**53:
            return {"int": str(value)}
    return plain(vars(value)) if dataclasses.is_dataclass(value) else value


def assert_matches(got, expected):
    if isinstance(expected, dict):
        assert got is not None
        for name, item in expected.items():
            assert_matches(got[name], item)
    elif isinstance(expected, list):
        for pair in zip(got, expected, strict=True):
            assert_matches(*pair)
    else:
        assert got == (pytest.approx(expected, 1e-9) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    subject = decode(case.get("make"))
    for step in case["steps"]:
        if "error" not in step:
            assert_matches(plain(call(subject, step)), step["is"])
            continue
        with pytest.raises(db.Error, match=re.escape(step.get("says", " "))) as raised:
            call(subject, step)
        kinds = ["invalid", "range", "limit"] if step["error"] is True else [step["error"]]
        assert raised.value.kind in kinds
