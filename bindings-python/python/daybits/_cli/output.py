"""Writes a file whole or not at all, and leaves nothing else behind."""

import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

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
        raise Error(f"{output} is the source itself: give another --output")
    with scratch_folder(target.parent) as folder:
        draft = folder / target.name
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        os.replace(draft, target)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A folder that is removed at the end, even if that end is SIGTERM."""
    usual = signal.getsignal(signal.SIGTERM)
    can_catch = usual != signal.SIG_IGN and threading.current_thread() is threading.main_thread()
    with TemporaryDirectory(dir=parent, prefix=".daybits-") as folder:

        def remove_and_end(number: int, _: FrameType | None) -> None:
            shutil.rmtree(folder, ignore_errors=True)
            signal.signal(number, usual)
            signal.raise_signal(number)

        if can_catch:
            signal.signal(signal.SIGTERM, remove_and_end)
        try:
            yield Path(folder)
        finally:
            if can_catch:
                signal.signal(signal.SIGTERM, usual)
