"""Options are declared for type checkers as TypedDicts. This shows them to `help()` too.

The core reads them, and holds their defaults. None always stands for the default.
"""

import inspect
import textwrap
from collections.abc import Callable
from typing import Annotated, TypeAlias, TypedDict, TypeVar, get_args

from ._native import IdMap, KeyPattern
from ._types import Missing, Stray

Function = TypeVar("Function", bound=Callable[..., object])
Keys: TypeAlias = KeyPattern | str


def lists_options(function: Function) -> Function:
    """Spells out `**options: Unpack[...]` by name, in the signature and in the docstring."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    [declared] = get_args(rest.annotation)
    meanings = {name: get_args(hint)[1] for name, hint in declared.__annotations__.items()}

    keyword = inspect.Parameter.KEYWORD_ONLY
    options = [inspect.Parameter(name, keyword, default=None) for name in meanings]
    vars(function)["__signature__"] = signature.replace(parameters=[*named, *options])

    lines = [
        textwrap.fill(f"{name}: {meaning}", 88, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, meaning in meanings.items()
    ]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *lines])
    return function


class LoadOptions(TypedDict, total=False):
    missing: Annotated[
        Missing | None, 'An absent key in the range is an "error", the default, or an "empty" day.'
    ]
    stray: Annotated[
        Stray | None, 'A bit that can be no real day is an "error", the default; or "ignore" it.'
    ]
    ids: Annotated[
        IdMap | None,
        "The map that per-day values were written with, or one that takes the ids a load finds.",
    ]
    shift: Annotated[
        int | None, "Added to an id to give its offset. Keys take theirs from their KeyPattern."
    ]
    max_offset: Annotated[int | None, "Refuses a user past this offset."]
