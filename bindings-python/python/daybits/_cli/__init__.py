"""The command `daybits`."""

import io
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from .._error import DataWarning, Error
from .arguments import parse
from .events import are_events
from .export import export
from .flags import with_flags
from .listing import list_families
from .report import report
from .show import show
from .source import Source, is_from_client, without_passwords
from .terminal import say

COMMANDS = {"inspect": list_families, "report": report, "show": show, "export": export}
INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    # A stream that was closed before the start, as by `>&-`, is None.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    try:
        try:
            run(parse(words))
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as why:
        is_expected = isinstance(why, Error | OSError | ModuleNotFoundError | MemoryError)
        if not (is_expected or is_from_client(why)):
            raise
        say(f"daybits: {without_passwords(reason(why))}", file=sys.stderr)
        return 1
    return 0


def run(arguments: Namespace) -> None:
    source = Source(arguments.source, arguments.db)
    is_inspecting_files = arguments.command == "inspect" and source.client is None
    if is_inspecting_files and are_events(source.files, arguments):
        raise Error(f"{source.name} has events, and no keys to inspect: try `daybits report` on it")
    with warnings.catch_warnings():
        # Each command shows them in its own way.
        warnings.simplefilter("ignore", DataWarning)
        COMMANDS[arguments.command](source, arguments)


def reason(why: Exception) -> str:
    if isinstance(why, OSError) and why.strerror:
        return f"{why.filename}: {why.strerror}" if why.filename else why.strerror
    if isinstance(why, MemoryError):
        return "there is not enough memory for all of these keys or days"
    return with_flags(str(why)) or type(why).__name__
