"""The plain records that calls return. Pickles name this module, so it keeps its name."""

import datetime as dt
from dataclasses import dataclass


@dataclass(frozen=True)
class Slot:
    """The arguments of SETBIT and GETBIT for one user on one day."""

    key: str
    offset: int


@dataclass(frozen=True)
class ParsedKey:
    """What a key's name says: whose it is, and the days that it holds."""

    uid: str | None
    segment: int | None
    start: dt.date
    end: dt.date


@dataclass(frozen=True)
class Streak:
    """A run of signed days. If `truncated`, it touches the unknown day `needs`."""

    length: int
    span: int
    start: dt.date | None
    end: dt.date | None
    signed_today: bool
    truncated: bool
    needs: dt.date | None


@dataclass(frozen=True)
class BloomSize:
    """The shape of a Bloom filter."""

    bits: int
    hashes: int
