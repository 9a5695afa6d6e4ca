"""The command line, and its help."""

import argparse
import datetime as dt
from collections.abc import Sequence
from typing import NoReturn

from .._error import Error
from .._native import VERSION
from .._sign_ins import SignIns
from .._time import zone_named
from .flags import flag_of
from .source import without_passwords
from .terminal import printable

EXAMPLES = """examples:
  daybits inspect dump.rdb
  daybits report dump.rdb.gz -o report.html
  daybits show redis://localhost:6379/0 --uid 1001
  daybits export dump.rdb --keys 'sign:{uid}:{yyyyMM}' -o events.parquet
  daybits report events.csv --uid-column user --date-column at --time-zone UTC"""
SOURCE = "an RDB file, gzipped or not; one for each primary of a cluster; or a Redis URL, only read"
SOURCE_OR_EVENTS = f"{SOURCE}; or CSV or Parquet files of events, gzipped or not"
# The options of a KeyPattern.
PATTERN_OPTIONS = {
    "shift": (int, "N", "1 where the first day is bit 1, or -1 where user 1 is bit 0"),
    "year": (int, "YEAR", "for names that have none"),
    "epoch": (str, "DATE", "the day of bit 0, for names with no date"),
    "event": (str, "NAME", "what stands for {event}; in a file of events, the only one to take"),
    "segment_size": (int, "N", "how many ids share a key, for names with {segment}"),
    "serializer": (str, "java", "for names that Spring's default RedisTemplate wrote"),
}

# What only Redis keys can take.
KEY_OPTIONS = ["db", "keys", "map_ids", *(name for name in PATTERN_OPTIONS if name != "event")]
EVENT_OPTIONS = {
    "uid_column": ("NAME", "the users' ids; by default uid, or user_id"),
    "date_column": ("NAME", "the dates or times; by default date, or one such as timestamp"),
    "event_column": ("NAME", "the events' names, or '' for none; by default event, if it is there"),
    "time_zone": ("ZONE", "whose days to count, for instants: UTC or Asia/Shanghai, say"),
    "date_format": (
        "FORMAT",
        "day-first, month-first, unix, excel, utc for times that do not say so, "
        "or one such as '%%d/%%m/%%y %%H:%%M'",
    ),
    "encoding": ("NAME", "a CSV file's: utf-8, the default; utf-16; or latin-1"),
}
ENCODINGS = ["utf-8", "utf-16", "latin-1"]


def time_zone(name: str) -> str:
    try:
        zone_named(name)
    except Error as why:
        raise argparse.ArgumentTypeError(why) from None
    return name


def encoding(name: str) -> str:
    if name.lower() not in ENCODINGS:
        raise argparse.ArgumentTypeError(
            f"give one of {', '.join(ENCODINGS)}, or save the file as UTF-8; got {name!r}"
        )
    return name.lower()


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
        description="Finds the sign-in and activity bitmaps in a Redis, and reports on them, "
        "or on a file of events.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, source: str = SOURCE_OR_EVENTS) -> argparse.ArgumentParser:
        one = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        one.add_argument("source", nargs="+", metavar="SOURCE", help=source)
        one.add_argument(
            "--db", type=int, metavar="N", help="the database; by default 0, or the URL's"
        )
        return one

    inspect = command("inspect", "list the families of keys, and how to load each", SOURCE)
    inspect.add_argument("--json", action="store_true", help="print every family as JSON")

    report = command("report", "write one HTML page of actives, retention and streaks")
    report.add_argument("-o", "--output", default="report.html", help="by default report.html")
    report.add_argument("--title", help="the page's heading; by default, the source's name")
    show = command("show", "print one user's calendar and streak")
    show.add_argument("--uid", required=True, help="the user's id")
    export = command("export", "write a Parquet file with a row for each user and active day")
    export.add_argument(
        "-o", "--output", default="events.parquet", help="by default events.parquet"
    )
    for one in (report, show, export):
        add_selection(one)
        add_event_options(one)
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
        group.add_argument(flag_of(name), type=kind, metavar=value, help=meaning)


def add_event_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("for a CSV or Parquet file of events")
    checks = {"time_zone": time_zone, "encoding": encoding}
    for name, (value, meaning) in EVENT_OPTIONS.items():
        group.add_argument(flag_of(name), type=checks.get(name, str), metavar=value, help=meaning)
