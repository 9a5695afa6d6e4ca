"""The command line, and its help."""

import argparse
import datetime as dt
from collections.abc import Sequence
from typing import NoReturn

from .._error import Error
from .._native import VERSION
from .._sign_ins import SignIns
from .source import without_passwords
from .terminal import printable

EXAMPLES = """examples:
  daybits inspect dump.rdb
  daybits report dump.rdb.gz -o report.html
  daybits show redis://localhost:6379/0 --uid 1001
  daybits export dump.rdb --keys 'sign:{uid}:{yyyyMM}' -o events.parquet"""
SOURCE = "an RDB file, gzipped or not; one for each primary of a cluster; or a Redis URL, only read"
# The options of a KeyPattern.
PATTERN_OPTIONS = {
    "shift": (int, "N", "1 where the first day is bit 1, or -1 where user 1 is bit 0"),
    "year": (int, "YEAR", "for names that have none"),
    "epoch": (str, "DATE", "the day of bit 0, for names with no date"),
    "event": (str, "NAME", "what stands for {event}"),
    "segment_size": (int, "N", "how many ids share a key, for names with {segment}"),
    "serializer": (str, "java", "for names that Spring's default RedisTemplate wrote"),
}


def date(text: str) -> dt.date:
    try:
        return SignIns.from_dates([text]).dates()[0]
    except Error as why:
        raise argparse.ArgumentTypeError(why) from None


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"daybits: {printable(without_passwords(message))}; see {self.prog} --help\n")


def parse(words: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(
        prog="daybits",
        description="Finds the sign-in and activity bitmaps in a Redis, and reports on them.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        one = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        one.add_argument("source", nargs="+", metavar="SOURCE", help=SOURCE)
        one.add_argument(
            "--db", type=int, metavar="N", help="the database; by default 0, or the URL's"
        )
        return one

    inspect = command("inspect", "list the families of keys, and how to load each")
    inspect.add_argument("--json", action="store_true", help="print every family as JSON")

    report = command("report", "write one HTML page of actives, retention and streaks")
    report.add_argument("-o", "--output", default="report.html", help="by default report.html")
    show = command("show", "print one user's calendar and streak")
    show.add_argument("--uid", required=True, help="the user's id")
    export = command("export", "write a Parquet file with a row for each user and active day")
    export.add_argument(
        "-o", "--output", default="events.parquet", help="by default events.parquet"
    )
    for one in (report, show, export):
        add_selection(one)
    return parser.parse_args(words)


def add_selection(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--start", type=date, metavar="DATE", help="the first day, such as 2026-05-01"
    )
    command.add_argument("--end", type=date, metavar="DATE", help="the last day")
    command.add_argument(
        "--keys", metavar="PATTERN", help="only these keys, as inspect spells them"
    )
    group = command.add_argument_group("with --keys, for what inspect could not settle")
    group.add_argument(
        "--map-ids", action="store_true", help="take text for ids too, among numbers"
    )
    for name, (kind, value, meaning) in PATTERN_OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=value, help=meaning)
