"""Which columns have the ids, the dates and the events' names."""

import re
from argparse import Namespace

from ..._error import Error
from .failures import ENCODING_ADVICE

# A column of the role's own name comes first. Of these others, a file must have only one.
USUAL_NAMES = {
    "uid": ["userid"],
    "date": ["day", "timestamp", "eventdate", "eventtime", "eventtimestamp"],
    "event": ["eventname", "eventtype"],
}
CONTENTS = {"uid": "the users' ids", "date": "the dates", "event": "the events' names"}
MOST_LISTED = 20
UNREADABLE = "\N{REPLACEMENT CHARACTER}"


def plain(name: str) -> str:
    """So that `User ID` is `user_id`."""
    return re.sub(r"[\s_\"-]", "", name).casefold()


def places_of(role: str, names: list[str], arguments: Namespace) -> list[int]:
    given = getattr(arguments, f"{role}_column")
    if given in names:
        return [place for place, name in enumerate(names) if name == given]
    for wanted in [[role], USUAL_NAMES[role]] if given is None else [[plain(given)]]:
        if places := [place for place, name in enumerate(names) if plain(name) in wanted]:
            return places
    return []


def fit_of(names: list[str], arguments: Namespace) -> int:
    """How many of the two columns that every file needs are among these, if they are several."""
    return sum(bool(places_of(role, names, arguments)) for role in ("uid", "date") if names[1:])


def choose_columns(names: list[str], arguments: Namespace) -> dict[str, int]:
    """The place of `uid`, of `date` and, if there is one, of `event`."""
    chosen = {}
    for role, content in CONTENTS.items():
        flag, given = f"--{role}-column", getattr(arguments, f"{role}_column")
        places = places_of(role, names, arguments)
        if role == "event" and (given == "" or (given is None and not places)):
            continue
        if not places and any(UNREADABLE in name for name in names):
            raise Error(f"its header is in another encoding: {ENCODING_ADVICE}")
        if not places:
            raise Error(
                f"no column is named {given or role!r}: give {flag} with the one that has "
                f"{content}. The header has {listing(names)}"
            )
        found = [names[place] for place in places]
        if len(found) > len(set(found)):
            raise Error(f"{len(found)} columns are named {found[0]!r}: rename all but one")
        if len(found) > 1:
            raise Error(f"{listing(found)} could each have {content}: give {flag} with one")
        chosen[role] = places[0]
    if chosen["uid"] == chosen["date"]:
        raise Error("--uid-column and --date-column must name different columns")
    return chosen


def listing(names: list[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:MOST_LISTED])
    return shown + (f" and {len(names) - MOST_LISTED:,} more" if names[MOST_LISTED:] else "")
