"""`daybits inspect`."""

import json
import shlex
from argparse import Namespace
from typing import Any

from .._inspect import Family, Finding
from .flags import with_flags
from .offers import Way, notes_of, ways_to_read
from .selection import elsewhere, findings_of, plan_of
from .source import Source
from .terminal import aligned, say

# A database may have thousands of small families that are of no use here.
MOST_WITHOUT_DAYS = 15


def list_families(source: Source, arguments: Namespace) -> None:
    findings = findings_of(source)
    families = [finding.family for finding in findings]
    if arguments.json:
        print(json.dumps([as_json(source, finding) for finding in findings], indent=2))
        return
    if not families:
        say(f"{source.name} has no string key in this database.")
        return
    of_days = sum(family.holds == "bitmap" and family.start is not None for family in families)
    shown = families[: of_days + MOST_WITHOUT_DAYS]
    rows = [["pattern", "keys", "holds", "a bit is", "from", "to"], *map(row_of, shown)]
    for line in aligned(rows, numbers=1):
        say(line)
    if len(shown) < len(families):
        say(f"and {len(families) - len(shown):,} smaller families, which --json lists")

    shared = [note for note in shown[0].notes if all(note in family.notes for family in shown)]
    shared = shared if len(shown) > 1 else []
    for finding in findings[: len(shown)]:
        family = finding.family
        lines = [f"warning: {warning}" for warning in family.warnings]
        lines += [f"- {with_flags(note)}" for note in notes_of(finding) if note not in shared]
        lines += filter(None, [load_line(source, finding)])
        for way in ways_to_read(family):
            lines += [f"If {way.meaning}:", f"  {command_for(source, way)}"]
        if lines:
            say()
            say(family.pattern)
            for line in lines:
                say(f"  {line}")
    for note in shared:
        say()
        say(f"For all: {note}")
    if not any(family.holds == "bitmap" for family in families):
        say()
        say(f"This database has no bitmap{elsewhere(source, findings)}.")


def command_for(source: Source, way: Way) -> str:
    """A URL is given without its password."""
    database = ["--db", str(source.db)] if source.db else []
    given = [source.name] if source.client else source.files
    return shlex.join(["daybits", "report", *given, *database, *way.flags])


def row_of(family: Family) -> list[str]:
    bit = ""
    if family.keys:
        days = (
            "its key's day" if family.keys.period == "day" else f"a day of the {family.keys.period}"
        )
        bit = "a user" if family.keys.layout == "day" else days
    dates = (str(date or "") for date in (family.start, family.end))
    return [family.pattern, f"{family.count:,}", family.holds, bit, *dates]


def load_line(source: Source, finding: Finding) -> str | None:
    family = finding.family
    if family.keys is None:
        return None
    keys = f"daybits.{family.keys!r}" if family.keys._options() else repr(family.pattern)
    plan = plan_of(finding, family.keys)
    options = (f"{name}={value!r}" for name, value in plan.tolerances.items())
    return source.call(keys, f"'{plan.start}'", f"'{plan.end}'", *options)


def as_json(source: Source, finding: Finding) -> dict[str, Any]:
    family = finding.family
    keys = family.keys
    return vars(family) | {
        "example": family.example.decode(errors="backslashreplace"),
        "keys": keys and {"pattern": keys.pattern, **keys._options()},
        "layout": keys and keys.layout,
        "period": keys and keys.period,
        "shift": keys.shift if keys else family.shift,
        "start": family.start and str(family.start),
        "end": family.end and str(family.end),
        "python": load_line(source, finding),
        "commands": [
            {"meaning": way.meaning, "command": command_for(source, way)}
            for way in ways_to_read(family)
        ],
    }
