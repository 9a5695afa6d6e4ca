from typing import Literal, TypeAlias

ErrorKind: TypeAlias = Literal[
    "invalid", "range", "limit", "corrupt", "stray", "missing", "mismatch", "interrupted"
]


class Error(ValueError):
    """A refusal. The message names the bad value and the way out; nothing was changed."""

    __module__ = "daybits"

    def __init__(self, message: str, kind: ErrorKind = "invalid") -> None:
        super().__init__(message)
        self.kind = kind


class DataWarning(UserWarning):
    """Something that the data suggests but cannot prove, with the evidence and the likely fix."""

    __module__ = "daybits"
