"""Opens RDB files for the core to read."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from ._error import Error
from ._native import Loader, Population, RdbStrings
from ._progress import progress_bar
from ._types import File, Readable


def opened(file: File) -> AbstractContextManager[Readable]:
    if isinstance(file, str | os.PathLike):
        return open(os.path.expanduser(file), "rb")
    if isinstance(file, io.TextIOBase) or not hasattr(file, "read"):
        raise TypeError(
            f"got {type(file).__name__}, but expected a path or a binary file such as io.BytesIO"
        )
    return nullcontext(file)


def read_rdb(file: File, db: int = 0) -> Iterator[tuple[bytes, bytes]]:
    """Yields the key and value of every string in an RDB file. The checksum is checked last."""
    with opened(file) as stream:
        yield from RdbStrings(stream, db or 0)


@dataclass
class Counted:
    stream: Readable
    step: Callable[[int], object]

    def read(self, size: int, /) -> bytes:
        chunk = self.stream.read(size)
        self.step(len(chunk))
        return chunk


def load(loader: Loader, files: File | Iterable[File], db: int, progress: bool) -> Population:
    sources = [files] if isinstance(files, str | bytes | os.PathLike | Readable) else list(files)
    if not sources:
        raise Error("there is no file to load", "missing")
    paths = [os.path.expanduser(file) for file in sources if isinstance(file, str | os.PathLike)]
    with progress_bar(progress, "B", sum(map(os.path.getsize, paths)) or None) as step:
        for file in sources:
            with opened(file) as stream:
                try:
                    loader.add_rdb(Counted(stream, step), db)
                except Error as why:
                    raise Error(f"{getattr(stream, 'name', 'the file')}: {why}", why.kind) from None
    return loader.finish()
