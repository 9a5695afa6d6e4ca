"""The command `daybits`."""

import os
import sys
import warnings
from collections.abc import Sequence

from .._error import DataWarning, Error
from .arguments import parse
from .export import export
from .listing import list_families
from .report import report
from .show import show
from .source import Source, is_from_client, without_passwords
from .terminal import say

COMMANDS = {"inspect": list_families, "report": report, "show": show, "export": export}
INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    arguments = parse(words)
    try:
        with warnings.catch_warnings():
            # Each command shows them in its own way.
            warnings.simplefilter("ignore", DataWarning)
            COMMANDS[arguments.command](Source(arguments.source, arguments.db), arguments)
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


def reason(why: Exception) -> str:
    if isinstance(why, OSError) and why.filename:
        return f"{why.filename}: {why.strerror}"
    return str(why) or type(why).__name__
