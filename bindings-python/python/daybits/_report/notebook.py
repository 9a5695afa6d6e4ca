"""`Activity.report`."""

import os
from pathlib import Path

from .._activity import Activity
from .._types import Day
from .page import Report, html_of
from .subject import ONE_DAY, Subject


def write_report(
    activity: Activity, path: str | os.PathLike[str], title: str, start: Day | None, finished: bool
) -> None:
    shown = activity if start is None else activity.between(start, activity.end)
    known_before = None
    if shown.start > activity.start:
        known_before = activity.users_any(activity.start, shown.start - ONE_DAY)
    subject = Subject(
        title, shown, not finished, warnings=activity.warnings, known_before=known_before
    )
    if silence := subject.silence_at_the_end():
        subject.warnings.append(f"{silence} If the last date is a mistake, load an earlier end.")
    Path(path).expanduser().write_text(html_of(Report(title, [subject])), "utf-8")
