"""A Sphinx extension that writes the Python reference's pages, for autodoc to fill."""

import __future__

import dataclasses
import inspect
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any, get_args

import daybits
import daybits.dask
from manual import write
from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation

# Users get these from a call, and never from their constructors.
NOT_CONSTRUCTED = {"Activity", "SignIns", "SqlStore", "Table", "dask.ShardedActivity"}


def setup(app: Sphinx) -> None:
    use_stubs()
    for function in public_functions():
        fold_options(function)
    app.connect("builder-inited", write_pages)


def use_stubs() -> None:
    """The compiled classes and functions have no types, so their stubs stand in for them."""
    stub = Path(daybits.__file__).with_name("_native.pyi")
    code = compile(stub.read_text("utf-8"), stub, "exec", __future__.annotations.compiler_flag)
    stubs: dict[str, Any] = {"__name__": "daybits", "__package__": "daybits"}
    exec(code, stubs)
    for name in daybits.__all__:
        if name in stubs and getattr(daybits, name) is getattr(daybits._native, name, None):
            setattr(daybits, name, stubs[name])


def public_names() -> dict[str, list[str]]:
    kinds: dict[str, list[str]] = {"Classes": [], "Functions": [], "Results": [], "Errors": []}
    for name in daybits.__all__:
        value = getattr(daybits, name)
        if inspect.isfunction(value):
            kinds["Functions"].append(name)
        elif dataclasses.is_dataclass(value):
            kinds["Results"].append(name)
        elif inspect.isclass(value):
            kinds["Errors" if issubclass(value, Exception) else "Classes"].append(name)
    kinds["Classes"].append("dask.ShardedActivity")
    return kinds


def write_pages(app: Sphinx) -> None:
    """A page for each class, one for each other kind of name, and a table of each kind."""
    folder = app.srcdir / "reference/python"

    def write_page(title: str, entries: Iterable[str]) -> None:
        write(folder / f"{title}.rst", "\n\n".join([heading(title, "="), *entries]))

    kinds = public_names()
    for name in kinds["Classes"]:
        signature = "()" if name in NOT_CONSTRUCTED else ""
        entry = f".. autoclass:: daybits.{name}{signature}\n   :inherited-members:"
        write_page(name.removeprefix("dask."), [entry])
    write_page("Functions", (f".. autofunction:: daybits.{name}" for name in kinds["Functions"]))
    write_page("Results", (f".. autoclass:: daybits.{name}()" for name in kinds["Results"]))
    error = ".. autoexception:: daybits.{}()\n   :show-inheritance:"
    write_page("Errors", map(error.format, kinds["Errors"]))

    tables = []
    for kind, names in kinds.items():
        rows = [f"~{name}" for name in names]
        table = "\n   ".join([".. autosummary::", ":signatures: none", "", *rows])
        tables += [heading(kind, "-"), table]
    write(folder / "tables.txt", "\n\n".join(tables))


def heading(title: str, underline: str) -> str:
    return f"{title}\n{underline * len(title)}"


def public_functions() -> Iterator[Any]:
    kinds = public_names()
    yield from (getattr(daybits, name) for name in kinds["Functions"])
    for name in kinds["Classes"]:
        methods = inspect.getmembers(attrgetter(name)(daybits), inspect.isfunction)
        yield from (method for _, method in methods)


def fold_options(function: Any) -> None:
    """`lists_options` spells each option out in the signature. Here they get a list instead."""
    if vars(function).pop("__signature__", None):
        name = list(inspect.signature(function).parameters)[-1]
        [declared] = get_args(function.__annotations__.pop(name))
        fields = []
        for option, hint in declared.__annotations__.items():
            kind, meaning = get_args(hint)
            shown = stringify_annotation(kind, "smart").removesuffix(" | None")
            fields += [f":param {option}: {meaning}", f":type {option}: {shown}"]
        summary, _ = (function.__doc__ or "").split("Options:")
        function.__doc__ = summary + "\n".join(fields)
