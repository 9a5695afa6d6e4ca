"""Random key layouts among other keys, written with no help from daybits, and their truth."""

import datetime as dt
import json
import random
import string
import uuid
from dataclasses import dataclass

from sample import setbit

PREFIXES = [
    ["sign"],
    ["user", "sign"],
    ["app", "v2", "checkin"],
    ["签到"],
    ["Login"],
    ["act7", "days"],
]
USER_DATES = {
    "month": ["%Y%m", "%Y-%m", "%Y:%m", "%Y/%-m", "%y%m", "%Y年%m月"],
    "year": ["%Y"],
    "week": ["%G-W%V", "%GW%V"],
}
SHARED_DATES = ["%Y%m%d", "%Y-%m-%d", "%Y-%-m-%-d", "%y%m%d", "%Y:%m:%d", "%d.%m.%Y", "%Y%m%d%H"]


def letters(rng, count, alphabet=string.ascii_lowercase):
    return "".join(rng.choices(alphabet, k=count))


IDS = {
    "small": lambda rng: str(rng.randrange(5000)),
    "like years": lambda rng: str(rng.randrange(1900, 2200)),
    "like months": lambda rng: str(rng.randrange(202500, 202700)),
    "snowflake": lambda rng: str(rng.randrange(2**60, 2**61)),
    "padded": lambda rng: f"{rng.randrange(5000):06}",
    "word": lambda rng: letters(rng, rng.randint(4, 9)),
    "short hex": lambda rng: rng.randbytes(4).hex(),
    "hex": lambda rng: rng.randbytes(12).hex(),
    "uuid": lambda rng: str(uuid.UUID(bytes=rng.randbytes(16))),
    "name": lambda rng: letters(rng, 5) + rng.choice(["", str(rng.randrange(100))]),
    "email": lambda rng: f"{letters(rng, 4)}.{letters(rng, 5)}@{rng.choice(['a.org', 'b.co.uk'])}",
}


def java(name):
    return b"\xac\xed\x00\x05t" + len(name.encode()).to_bytes(2) + name.encode()


@dataclass
class Layout:
    values: dict
    events: set
    shift: int
    description: str


def random_events(rng, users):
    first = dt.date(2025, 1, 1) + dt.timedelta(rng.randrange(600))
    dates = [first + dt.timedelta(day) for day in range(rng.randint(66, 90))]
    # Two users come every day, so no day lacks a key.
    rates = [1, 1, *(rng.random() * 0.6 for _ in users[2:])]
    pairs = zip(users, rates, strict=True)
    return {(user, date) for user, rate in pairs for date in dates if rng.random() < rate}


def per_user(rng, prefix):
    kind, period = rng.choice(list(IDS)), rng.choice(["month", "month", "year", "week"])
    separator = ":" if kind == "email" else rng.choice(":::_-./|")
    fields = [rng.choice(["{}", "{}", "{{{}}}"]), rng.choice(USER_DATES[period])]
    rng.shuffle(fields)
    parts = [*prefix, *fields] if rng.random() < 0.8 else [*prefix, fields[0], "bits", fields[1]]
    form, shift = separator.join(parts), rng.choice([0, 0, 1])
    users = list(dict.fromkeys(IDS[kind](rng) for _ in range(rng.choice([25, 60, 150]))))
    events = random_events(rng, users)
    if period == "year":
        # Only New Year's days can show a year's shift.
        year = min(date.year for _, date in events)
        events |= {(user, dt.date(year, 1, 1)) for user in users}
    values = {}
    for user, date in sorted(events):
        day = {"month": date.day, "year": date.timetuple().tm_yday, "week": date.isoweekday()}
        setbit(values, date.strftime(form).format(user), day[period] - 1 + shift)
    return Layout(values, events, shift, f"{form} with {kind} ids")


def per_day(rng, prefix):
    parts = [*prefix, rng.choice(SHARED_DATES), *rng.choice([[], [], ["users"]])]
    form = rng.choice(":::_-./").join(parts)
    events = random_events(rng, [str(uid) for uid in rng.sample(range(3000), 40)])
    values = {}
    for user, date in sorted(events):
        setbit(
            values, dt.datetime.combine(date, dt.time(rng.randrange(24))).strftime(form), int(user)
        )
    return Layout(values, events, 0, form)


def other_keys(rng):
    values = {"config": b"maintenance=off", b"\xff\xfe\x00raw": b"\x01"}
    for _ in range(rng.choice([20, 300])):
        values[f"session:{rng.randbytes(16).hex()}"] = json.dumps({"at": rng.random()}).encode()
        values[f"token:{letters(rng, 22, string.ascii_letters + string.digits + '-_')}"] = b"valid"
        values[f"cache:/{letters(rng, 5)}/{letters(rng, 7)}?page={rng.randrange(9)}"] = b"<p>Hi</p>"
        values[f"views:{rng.randrange(10**6)}"] = b"%d" % rng.randrange(5000)
        values[f"pv:2026-05-{rng.randint(1, 28):02}"] = b"%d" % rng.randrange(5000)
        values[f"lock:{rng.randrange(999)}:202605"] = b"OK"
    return values


def database(seed):
    """All keys in a random order, and the layouts among them."""
    rng = random.Random(seed)
    layouts = [
        rng.choice([per_user, per_user, per_day])(rng, one) for one in rng.sample(PREFIXES, 2)
    ]
    for layout in layouts:
        wrap = java if rng.random() < 0.15 else str.encode
        layout.values = {wrap(key): value for key, value in layout.values.items()}
    pairs = [*other_keys(rng).items(), *(pair for one in layouts for pair in one.values.items())]
    rng.shuffle(pairs)
    return dict(pairs), layouts
