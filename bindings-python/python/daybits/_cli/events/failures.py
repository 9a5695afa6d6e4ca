"""DuckDB's failures, which run to many lines and advise options that the command lacks."""

import re

ENCODING_ADVICE = "save it as UTF-8, or give --encoding latin-1 or --encoding utf-16"
CAUSES = {
    r"not utf-8 encoded|Invalid unicode|not latin-1 encoded": (
        f"its text is in another encoding: {ENCODING_ADVICE}"
    ),
    r"Expected Number of Columns: (\d+) Found": (
        r"it does not have the header's \1 cells: correct or remove it"
    ),
    r"unterminated quote": "a quotation mark is not closed, or has text after it",
    r"state machine reached an invalid state": "its lines do not all end alike: save it again",
    r"magic bytes|too small to be a Parquet": "this Parquet file is cut short or damaged",
    r"end of GZIP stream": "this gzipped file is cut short",
    r"format specifier (.*): Unrecognized": r"--date-format \1 has a letter that means nothing",
    r"none of these events is in the range": "it has no event between --start and --end",
    r"column 'date'.*but expected": "its dates are no dates or text: give another --date-column",
    r"there is no day to load": "it has no row with both an id and a date",
    r"more than (\d+) kinds of event": (
        r"it has more than \1 kinds of event: give another --event-column, or '' for none"
    ),
    r"(\S+ to \S+) is more than the (\d+) days": (
        r"its dates run from \1, which is more than \2 days: give --start and --end"
    ),
    r"column 'uid'.*but expected": "its ids are not integers or text: give another --uid-column",
}


def cause_of(failure: str) -> str:
    line = re.search(r"CSV Error on Line: (\d+)", failure)
    place = f"at line {line[1]}, " if line else ""
    for sign, cause in CAUSES.items():
        if found := re.search(sign, failure):
            return place + found.expand(cause)
    # As in "Invalid Input Error: the cause", with advice on the lines below.
    return place + failure.splitlines()[0].rpartition(" Error: ")[2]
