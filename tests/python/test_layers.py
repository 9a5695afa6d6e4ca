"""The core's layers point one way, and the bindings use only its documented API."""

import graphlib
import re

import pytest
from servers import ROOT

CORE = ROOT / "core/src"
LAYERS = [
    {"date", "date_parser", "error", "memory", "saved", "threads", "words"},
    {"kernel"},
    {"bitmap"},
    {"ids", "keys", "bloom", "rdb"},
    {"streaks", "inspect"},
    {"checkins", "activity"},
    {"query"},
    {"serde_impls"},
    {"compat"},
]
HEIGHT = {module: height for height, layer in enumerate(LAYERS) for module in layer}
# Any other name at the root is a released twin, from `compat`.
AT_ROOT = {"Date", "Month", "Weekday", "Error", "ErrorKind", "Result", "DateParser", "WrittenDate"}
TOPICS = set(re.findall(r"^pub mod (\w+);", (CORE / "lib.rs").read_text("utf-8"), re.MULTILINE))
BINDINGS = sorted(ROOT.glob("bindings-*/src/**/*.rs"))


def code_of(path):
    return re.sub(r"//.*", "", path.read_text("utf-8"))


def names_under(root, code):
    """What follows `root::` in a path, or begins each path in `root::{...}`."""
    names = set(re.findall(rf"\b{root}::(\w+|\*)", code))
    for group in re.findall(rf"\b{root}::\{{([^;]*)\}};", code):
        paths = re.sub(r"\{[^{}]*\}", "", group).split(",")
        names |= {path.strip().partition("::")[0] for path in paths if path.strip()}
    return names


def core_imports():
    imports = {}
    for path in CORE.rglob("*.rs"):
        module = path.relative_to(CORE).parts[0].removesuffix(".rs")
        if module != "lib":
            imports.setdefault(module, set()).update(names_under("crate", code_of(path)) - {module})
    return imports


def test_paths_are_read_in_every_form():
    code = "use crate::{Date,\n ids::{Id, Users}, kernel};\nfn f() { crate::query::Query::new() }"
    assert names_under("crate", code) == {"Date", "ids", "kernel", "query"}


def test_every_module_of_the_core_has_a_layer():
    assert core_imports().keys() == HEIGHT.keys()


def test_no_layer_imports_a_later_one_or_a_released_twin():
    upwards = {
        (module, name)
        for module, names in core_imports().items()
        for name in names - AT_ROOT
        if HEIGHT.get(name, HEIGHT["compat"]) > HEIGHT[module]
    }
    assert upwards == set()


def test_modules_of_one_layer_make_no_circle():
    imports = core_imports()
    assert "activity" in imports["query"]
    graphlib.TopologicalSorter(imports).prepare()


def test_only_released_twins_are_hidden():
    hiding = {
        path.relative_to(CORE).parts[0]
        for path in CORE.rglob("*.rs")
        if "doc(hidden)" in code_of(path)
    }
    assert hiding == {"compat", "lib.rs"}


def test_bindings_reach_the_core_by_its_topics():
    used = {(path, name) for path in BINDINGS for name in names_under("daybits", code_of(path))}
    assert {"query", "Date"} <= {name for _, name in used}
    assert {(path, name) for path, name in used if name not in TOPICS | AT_ROOT} == set()


@pytest.mark.parametrize("crate", ["bindings-shared", "bindings-python", "bindings-wasm"])
def test_bindings_call_no_released_method(crate):
    """Text cannot tell a twin from a documented method of the same name, so it checks the rest."""

    def functions(paths):
        return {name for path in paths for name in re.findall(r"\bfn (\w+)", code_of(path))}

    twins = set(CORE.glob("compat/**/*.rs"))
    released = functions(twins) - functions({*CORE.rglob("*.rs"), *BINDINGS} - twins)
    assert "with_naming" in released
    called = {
        (path.name, name)
        for path in ROOT.glob(f"{crate}/src/**/*.rs")
        for name in re.findall(r"(?:\.|::)(\w+)\(", code_of(path))
        if name in released
    }
    assert called == set()


def test_no_native_result_is_any():
    stub = (ROOT / "bindings-python/python/daybits/_native.pyi").read_text("utf-8")
    results = re.findall(r"\) -> (.*):", stub)
    assert "Rows" in results
    assert [one for one in results if "Any" in one.replace("NDArray[Any]", "")] == []
