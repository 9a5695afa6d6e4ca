"""The package explains itself at run time, and no binding has an import circle."""

import graphlib
import inspect
import re

import daybits as db
import pytest
from daybits.dask import ShardedActivity
from servers import ROOT


def public_members():
    for owner in [*(getattr(db, name) for name in db.__all__), ShardedActivity]:
        if callable(owner):
            yield owner.__name__, owner
        if inspect.isclass(owner):
            for name in vars(owner):
                member = getattr(owner, name)
                if name[0] != "_" and (callable(member) or inspect.isdatadescriptor(member)):
                    yield f"{owner.__name__}.{name}", member


MEMBERS = dict(public_members())


def test_every_public_member_has_a_docstring():
    assert {"Bitmap.getbit", "KeyPattern.shift", "Activity.retention"} <= MEMBERS.keys()
    assert [name for name, member in MEMBERS.items() if not member.__doc__] == []


def test_no_signature_hides_its_options():
    hiding = [
        name
        for name, member in MEMBERS.items()
        if inspect.isroutine(member) and "**" in str(inspect.signature(member))
    ]
    assert hiding == []
    assert "week_start" in inspect.signature(db.Activity.retention).parameters
    assert "known_before: A Bitmap" in db.Activity.retention.__doc__


DAY = "2026-05-01"
ACTIVITY = db.Activity.from_days({DAY: b"\x80"})
DAYS = db.SignIns.from_dates([DAY])
ARGUMENTS = {"keys": "d:{yyyyMMdd}", "age": 0, "month": "2026-05", "year": 2026, "days": {}}
ARGUMENTS |= {"steps": [ACTIVITY], "within": 0, "state": "new", "signups": ACTIVITY, "length": 1}


@pytest.mark.parametrize(
    "method",
    [
        member
        for subject in (ACTIVITY, DAYS)
        for _, member in inspect.getmembers(subject, inspect.ismethod)
        if hasattr(member, "__signature__")
    ]
    + [db.Activity.from_days],
    ids=lambda method: method.__name__,
)
def test_a_mistyped_option_lists_just_those_of_the_signature(method):
    parameters = inspect.signature(method).parameters.values()
    required = [ARGUMENTS.get(one.name, DAY) for one in parameters if one.default is one.empty]
    required[:1] = [1] if method.__name__ == "users_at_least" else required[:1]
    required[1:] = [0] if method.__name__ == "after" else required[1:]
    with pytest.raises(TypeError, match='no option "wrong"') as raised:
        method(*required, wrong=1)
    valid = str(raised.value).partition("it takes ")[2].split(", ")
    assert set(valid) == {one.name for one in parameters if one.default is not one.empty}


@pytest.mark.parametrize(
    ("files", "imported"),
    [
        ("bindings-python/python/daybits/*.py", r"from \.(\w+) import|from \. import ([\w, ]+)"),
        ("bindings-python/src/*.rs", r"crate::(\w+)"),
        ("bindings-wasm/src/*.rs", r"crate::(\w+)"),
        ("bindings-wasm/js/**/*.ts", r'"\.[\w./]*/(\w+)\.ts"'),
    ],
)
def test_no_import_circles(files, imported):
    """Imports of types count too. The extension's stub is left out, as it names what it returns."""
    imports = {}
    for path in ROOT.glob(files):
        found = (match[match.lastindex] for match in re.finditer(imported, path.read_text("utf-8")))
        names = {name.split()[0] for names in found for name in names.split(",")}
        imports.setdefault(path.stem, set()).update(names)
    assert sum(map(len, imports.values())) > 20
    graphlib.TopologicalSorter(imports).prepare()
