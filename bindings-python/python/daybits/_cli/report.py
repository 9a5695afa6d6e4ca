"""`daybits report`."""

import sys
from argparse import Namespace

from .._error import Error
from .._report import ONE_DAY, Report, Subject, html_of
from . import families, kinds
from .events import read_events
from .flags import with_flags
from .make_ups import is_explained, with_make_up_keys, with_make_ups
from .output import replacing
from .selection import Choice, advice, choose
from .source import Source
from .subjects import is_of_events, print_doubts, print_left_out
from .terminal import say

# More kinds of event than this are only counted.
MOST_KINDS = 20


def report(source: Source, arguments: Namespace) -> None:
    with replacing(arguments.output, source) as draft:
        make = on_events if is_of_events(source, arguments) else on_keys
        made = make(source, arguments)
        warn_of_silence(made.subjects[0])
        print_doubts(made.subjects)
        draft.write_text(html_of(made), "utf-8")
    names = ", ".join(subject.name for subject in made.subjects)
    others = f"; it lists {len(made.left_out):,} more that it left out" if made.left_out else ""
    say(f"Wrote {arguments.output}, on {names}{others}", file=sys.stderr)


def title_of(source: Source, arguments: Namespace) -> str:
    return (arguments.title or "").strip() or f"Activity in {source.short_name}"


def warn_of_silence(main: Subject) -> None:
    if silence := main.silence_at_the_end():
        advice = f"If that last date is a mistake, give --end {silence.first - ONE_DAY}."
        main.warnings.append(f"{silence} {advice}")


def on_events(source: Source, arguments: Namespace) -> Report:
    with read_events(source, arguments) as events:
        each = with_make_ups(kinds.kinds_of(events, arguments))
        subjects = [kinds.together(each), *each] if len(each) > 1 else each
        main, *others = kinds.without_future(subjects, arguments)
        main = kinds.with_history(main, events, arguments)
    return Report(
        title_of(source, arguments),
        [main, *others[:MOST_KINDS]],
        origin=f"From the events in {source.short_name}.",
        about_others="For the retention and streaks of one event, make a report with --event.",
        left_out=[
            f"{one.name}: it is a rarer event, which --event shows." for one in others[MOST_KINDS:]
        ],
    )


def on_keys(source: Source, arguments: Namespace) -> Report:
    choices, unsettled = choose(source, arguments)
    subjects, failures = load_each(choices, source)
    main, *others = with_make_up_keys(subjects, choices, unsettled, source)
    choice = next(one for one in choices if one.keys.pattern == main.name)
    main = families.with_history(main, choice, source)
    families.warn_of_expiry(main, choice, source)
    if (largest := choices[0].keys.pattern) in failures:
        main.warnings.insert(0, f"The largest family is left out: {with_flags(failures[largest])}")

    unexplained = [one for one in unsettled if not is_explained(one, main)]
    print_left_out(unexplained)
    for number in choice.finding.other_databases:
        say(f"left out db {number}, which has keys too: --db {number} reads it", file=sys.stderr)
    left_out = [*failures.values(), *map(advice, unexplained)]
    return Report(
        title_of(source, arguments),
        [main, *others],
        origin=origin_of(source, choice, main),
        about_others="For the retention and streaks of one of these, make a report with --keys.",
        left_out=[with_flags(why) for why in left_out],
    )


def load_each(choices: list[Choice], source: Source) -> tuple[list[Subject], dict[str, str]]:
    """The families that load, of which there is one at least, and why each other does not."""
    subjects, failures = [], {}
    for choice in choices:
        try:
            subjects.append(families.family_until_taken(choice, source))
        except Error as why:
            failures[choice.keys.pattern] = why
    if not subjects:
        raise next(iter(failures.values()))
    return subjects, {name: f"{name}: {why}" for name, why in failures.items()}


def origin_of(source: Source, choice: Choice, main: Subject) -> str:
    taken = source.moment(choice.finding)
    if taken is None:
        return f"From the backup {source.short_name}, which does not say when it was taken."
    if source.client:
        origin = f"Read from Redis at {taken}."
    else:
        origin = f"From the backup {source.short_name}, taken at {taken}."
    has_ended = choice.end is None and not taken.may_be_in(main.activity.end + ONE_DAY)
    return origin + f" It has no activity after {main.activity.end}." * has_ended
