"""Optional dependencies."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as why:
        raise ModuleNotFoundError(
            f"this needs {module.partition('.')[0]}: pip install 'daybits[{extra}]'", name=why.name
        ) from why
