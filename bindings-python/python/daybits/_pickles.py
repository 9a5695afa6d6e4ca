"""Every pickle is one call of `restore`, so this module and that function keep their names."""

import pkgutil
from collections.abc import Callable
from typing import Any, TypeAlias

from ._error import Error

VERSION = 1
Reduced: TypeAlias = tuple[Callable[..., object], tuple[object, ...]]


def restore(version: int, maker: str, args: tuple[object, ...], options: dict[str, object]) -> Any:
    if version != VERSION:
        raise Error(f"this pickle is version {version}, not {VERSION}: upgrade daybits", "corrupt")
    make = pkgutil.resolve_name(f"daybits:{maker}")
    return make(*args, **options)


def reduce(maker: str, /, *args: object, **options: object) -> Reduced:
    """Pickles a value as a call of a public name, such as "IdMap.load"."""
    return restore, (VERSION, maker, args, options)
