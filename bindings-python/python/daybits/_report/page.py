"""The page from top to bottom: what to doubt, what happened, and what the words mean."""

from dataclasses import dataclass, field
from importlib import resources

from .._native import VERSION
from .actives import actives
from .habits import habits
from .markup import Html, block, bullets, faint, tag
from .subject import Subject
from .weeks import last_week, overview, period_of

HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "style-src 'unsafe-inline'\">"
)
TERMS = {
    "Active user": "Somebody who came at least once in a period. Coming twice counts once.",
    "DAU, WAU, MAU": "Daily, weekly and monthly active users.",
    "Whole week": "Monday to Sunday, with all seven days over and in the data.",
    "Users a day": "The average number of active users on the days of a week.",
    "New user": "Somebody who is active for the first time in this data. It need not be a sign-up.",
    "Came back": "The share of one {period}'s active users who were active in the next one too.",
    "Streak": "The days in a row on which a user was active. Any missed day ends it.",
}
# Keys of whole weeks or months say nothing of these.
TERMS_OF_DAYS = ["Users a day", "Streak"]


@dataclass(frozen=True)
class Report:
    title: str
    subjects: list[Subject]
    """The first gets every section, and each other one a row of the overview and a chart."""
    origin: str = ""
    """Where the data is from, and when it was taken, as a sentence."""
    about_others: str = ""
    """How to get every section for another subject."""
    left_out: list[str] = field(default_factory=list)


def html_of(report: Report) -> str:
    subjects = {f"part-{number}": one for number, one in enumerate(report.subjects, 1)}
    (main_anchor, main), *others = subjects.items()
    parts = doubts(report.subjects)
    if others:
        parts.append(tag("section", tag("h2", "Overview"), *overview(subjects)))
    sections = [last_week(main), actives(main, main_anchor), *habits(main)]
    # A heading that would only repeat the title is kept for screen readers.
    heading = tag("h2", main.name, kind="" if others else "unseen")
    parts.append(tag("section", heading, *sections, id=main_anchor))
    if others:
        folds = [fold(anchor, subject) for anchor, subject in others]
        title = tag("h2", "Other activity, day by day")
        parts.append(tag("section", title, faint(report.about_others), *folds, kind="others"))
    parts.append(about(report))

    body = [
        tag("header", tag("h1", report.title), faint(f"{report.origin} {days_of(main)}".strip())),
        tag("main", *parts),
        tag("footer", f"Made by daybits {VERSION}.", kind="faint"),
    ]
    styles = Html(resources.files(__package__).joinpath("report.css").read_text("utf-8"))
    head = tag("head", HEAD, tag("title", report.title), tag("style", styles))
    return f"<!doctype html>\n{tag('html', head, tag('body', *body), lang='en')}\n"


def days_of(subject: Subject) -> str:
    shown = subject.shown
    text = f"The data runs from {shown.start} to {shown.end}."
    if subject.may_be_unfinished:
        text += f" The last {shown.period} may be unfinished, so the totals leave it out."
    return text


def doubts(subjects: list[Subject]) -> list[Html]:
    lists = {
        "Guesses to check": [(one.name, guess) for one in subjects for guess in one.guesses],
        "Warnings": [(one.name, warning) for one in subjects for warning in one.warnings],
    }
    return [
        tag("section", tag("h2", title), bullets(named(pairs, len(subjects))), kind="doubts")
        for title, pairs in lists.items()
        if pairs
    ]


def named(pairs: list[tuple[str, str]], subjects: int) -> list[str]:
    """Each remark once, as a sentence. It names the subjects that it is about, unless all are."""
    names: dict[str, list[str]] = {}
    for name, remark in pairs:
        names.setdefault(sentence(remark), []).append(name)
    return [
        remark if len(about) == subjects else f"{remark} (For {', '.join(about)}.)"
        for remark, about in names.items()
    ]


def sentence(remark: str) -> str:
    """A remark may begin with a key's name, whose case must stay."""
    first_word = remark.partition(" ")[0]
    text = remark[0].upper() + remark[1:] if first_word.rstrip(",:").isalpha() else remark
    return text if text.endswith((".", "?")) else f"{text}."


def fold(anchor: str, subject: Subject) -> Html:
    # A link to what is inside a fold opens it.
    inside = tag("div", faint(days_of(subject)), actives(subject, anchor), id=anchor)
    return tag("details", tag("summary", subject.name), inside)


def about(report: Report) -> Html:
    main = report.subjects[0]
    terms = [
        tag("div", tag("dt", term), tag("dd", meaning.format(period=period_of(main))))
        for term, meaning in TERMS.items()
        if main.activity.period == "day" or term not in TERMS_OF_DAYS
    ]
    parts = [block("What the words mean", "", tag("dl", *terms, kind="terms"))]
    if notes := [(one.name, note) for one in report.subjects for note in one.notes]:
        parts.append(block("What was assumed", "", bullets(named(notes, len(report.subjects)))))
    if report.left_out:
        parts.append(block("What is left out", "", bullets(report.left_out)))
    return tag("section", tag("h2", "About these figures"), *parts, kind="about")
