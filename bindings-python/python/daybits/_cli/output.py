"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .._error import Error
from .source import Source


@contextmanager
def replacing(output: str, source: Source) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `output` only if all goes well."""
    target = Path(output).expanduser().resolve()
    if not target.parent.is_dir():
        raise Error(f"there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise Error(f"{output} is not a plain file")
    if any(target == Path(file).expanduser().resolve() for file in source.files):
        raise Error(f"{output} is the source itself")
    with TemporaryDirectory(dir=target.parent, prefix=".daybits-") as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        os.replace(draft, target)
