"""No confident misreading: the command gives the true rows, or says what does.

`LAYOUTS=10000 pytest -s tests/python/test_readings.py -k grammar` prints each outcome's share.
"""

import collections
import datetime as dt
import functools
import os
import shlex

import daybits as db
import pytest
from daybits._cli.arguments import parse
from daybits._cli.listing import as_json
from daybits._cli.selection import choose
from daybits._cli.source import Source
from grammar import layout_of

UNAIDED, WARNED, ADVISED = "right unaided", "right, with a warning", "right after its advice"
SILENT, STUCK = "silently wrong", "wrong after all of its advice"


def rows_of(activity):
    if activity.period == "day":
        events = activity.to_events()
        return set(zip(map(str, events["uid"].tolist()), events["date"].tolist(), strict=True))
    starts = activity.active(period=activity.period)["date"].tolist()
    ends = [*(start - dt.timedelta(1) for start in starts[1:]), activity.end]
    return {
        (str(uid), start)
        for start, end in zip(starts, ends, strict=True)
        for uid in activity.uids(activity.users_any(start, end)).tolist()
    }


@functools.lru_cache(8)
def arguments_of(*words):
    return parse(words)


class Backup(Source):
    """It is inspected once, however many commands read it."""

    def __init__(self, path):
        super().__init__([str(path)], None)
        self.findings = functools.cache(super().findings)


def loads(source, words, only):
    """What `daybits report` loads of these families, with the flags that it is given."""
    arguments = arguments_of(*words)
    try:
        choices, _ = choose(source, arguments)
        return [one.load(source) for one in choices if only(one.finding.family)]
    except db.Error:
        return []


def outcome_of(layout, path):
    path.write_bytes(layout.backup())
    source = Backup(path)

    def is_own(family):
        return family.example.decode() in layout.bits

    own = [finding for finding in source.findings() if is_own(finding.family)]
    assert own, layout.description
    unaided = loads(source, ["report", str(path)], is_own)
    if len(unaided) == 1 and rows_of(unaided[0].activity) == layout.rows:
        return WARNED if unaided[0].guesses else UNAIDED
    if any(not loaded.guesses for loaded in unaided):
        return SILENT
    for offered in (way for one in own for way in as_json(source, one)["commands"]):
        words = [str(layout.answers.get(word, word)) for word in shlex.split(offered["command"])]
        is_answered = not {"DATE", "YEAR", "N", "NAME"} & set(words)
        followed = loads(source, words[1:], bool) if is_answered else []
        if [rows_of(one.activity) for one in followed] == [layout.rows]:
            return ADVISED
    return STUCK


@pytest.mark.filterwarnings("ignore::daybits.DataWarning")
def test_every_layout_of_the_grammar_is_read_rightly_or_has_advice_that_works(tmp_path):
    count, seen = int(os.environ.get("LAYOUTS", 300)), collections.defaultdict(list)
    for seed in range(count):
        layout = layout_of(seed)
        seen[outcome_of(layout, tmp_path / "dump.rdb")].append(f"{seed}: {layout.description}")
    print({outcome: f"{len(layouts) / count:.2%}" for outcome, layouts in seen.items()})
    assert (seen[SILENT], seen[STUCK]) == ([], [])
    assert len(seen[UNAIDED]) + len(seen[WARNED]) >= 0.8 * count
