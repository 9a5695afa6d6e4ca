"""The library's advice names its own options. The command says the same with its flags."""

import re

# The first that fits is taken, so a particular phrase comes before a general one.
PHRASES = {
    r"\. If nobody came, set missing to \"empty\"": "",
    r"if nobody was active then, (?:load with missing=|set missing to )\"empty\"; "
    r"if keys expired, (?:with|load) a later start": (
        "they count as ones in which nobody was active; if keys expired, give a later --start"
    ),
    r"to drop those bits, load with stray=\"ignore\"": "those bits are dropped",
    r", so they are loaded through an IdMap": "",
    r", or load them all with by_event": "",
    r"[Gg]ive (?:the|a) KeyPattern shift=0 or shift=1": "give --keys with --shift 0 or --shift 1",
    r"Give the KeyPattern shift=(\d)": r"Give --keys with --shift \1",
    r"give (?:the|a) KeyPattern one(?: as its event)?": "give --keys with one as --event",
    r"give a KeyPattern the year that these keys are of": "give --year",
    r"give (?:the|a) KeyPattern (?:its|the) (epoch|year)": r"give --keys with --\1",
    r"give a KeyPattern its segment_size": "give --keys with --segment-size",
    r"a KeyPattern's segment size option": "--segment-size",
    r"so the KeyPattern has serializer=\"java\"": "as with --serializer java",
    r"serializer=\"java\"": "--serializer java",
    r"give ids an IdMap|map (?:them|such ids) with an IdMap": "give --keys with --map-ids",
    r"give the loader the IdMap that they were written with": "leave --map-ids out",
    r"convert each value with Bitmap.from_roaring": "these are Roaring bitmaps, not plain ones",
    r": convert it with Bitmap.from_roaring": "",
    r"\. Set stray to \"ignore\" to drop such bits": "",
    r"the bit that shift says": "the bit that --shift says",
    r"^serializer must": "--serializer must",
    r"^only a date that lacks its year takes one": "--year is only for names that have none",
    r"\bshift=(-?\d)": r"--shift \1",
    r"\b(?:a |its )?segment_size\b": "--segment-size",
    r"\b(give|with) start and end\b": r"\1 --start and --end",
    r"\bor give (start|end)$": r"or give --\1",
    r"`inspect`": "`daybits inspect`",
}


def with_flags(advice: str) -> str:
    for phrase, wording in PHRASES.items():
        advice = re.sub(phrase, wording, advice)
    return advice


def flag_of(option: str) -> str:
    return f"--{option.replace('_', '-')}"
