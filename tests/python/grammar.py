"""A grammar of key layouts, written with no help from daybits, and the rows that each holds."""

import datetime as dt
import functools
import random
import string
import uuid
from dataclasses import dataclass, field

from sample import rdb_of

NAMES = [["sign"], ["user", "sign"], ["app", "v2", "checkin"], ["签到"], ["act"], ["stat"]]
SEPARATORS = [":"] * 8 + ["_", "_", "-", ".", "/", ""]
MONTHS = ["%Y%m", "%Y%m", "%Y%-m", "%Y-%m", "%Y:%m", "%Y/%m", "%Y-%-m", "%y%m", "%Y年%m月"]
# How often each is drawn, and how its dates are spelt.
PER_USER = {
    "month": (10, MONTHS),
    "year": (2, ["%Y"]),
    "week": (1, ["%G-W%V", "%GW%V", "%G%V", "%G-%V"]),
    "day": (2, ["%Y%m%d", "%Y-%m-%d", "%Y:%m:%d", "%y%m%d"]),
    "epoch": (0.5, [""]),
    "month with no year": (0.3, ["%m"]),
}
DAYS = ["%Y%m%d", "%Y-%m-%d", "%Y%m%d", "%Y-%m-%d", "%Y-%-m-%-d", "%Y:%m:%d", "%y%m%d"]
SHARED = {
    "day": (7, [*DAYS, "%d.%m.%Y", "%m/%d/%Y"]),
    "hour": (1, ["%Y%m%d%H", "%Y%m%d:%H", "%Y-%m-%d-%H"]),
    "week": (0.7, ["%G-W%V", "%G%V"]),
    "month": (0.7, ["%Y%m", "%Y-%m", "%Y/%m"]),
    "segment": (0.5, DAYS[:2]),
    "day with no year": (0.2, ["%m%d", "%m-%d"]),
}


def word(rng):
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 8)))


# How often each kind of id is drawn, and the id of the nth user.
IDS = {
    "from 1": (6, lambda rng, n: str(n + 1)),
    "from 1001": (4, lambda rng, n: str(n + 1001)),
    "scattered": (5, lambda rng, n: str(rng.randrange(1, 10 ** rng.randint(3, 6)))),
    "like years": (0.5, lambda rng, n: str(2001 + n)),
    "like months": (0.5, lambda rng, n: str(202601 + n)),
    "snowflake": (2, lambda rng, n: str(rng.randrange(2**60, 2**61))),
    "padded": (1, lambda rng, n: f"{n + 1:06}"),
    "U00001": (0.7, lambda rng, n: f"U{n + 1:05}"),
    "u7": (0.5, lambda rng, n: f"u{n + 1}"),
    "word": (2, lambda rng, n: word(rng)),
    "hex": (1, lambda rng, n: rng.randbytes(12).hex()),
    "uuid": (1, lambda rng, n: str(uuid.UUID(bytes=rng.randbytes(16)))),
}


def weighted(rng, table):
    [name] = rng.choices(list(table), [weight for weight, _ in table.values()])
    return name, table[name][1]


@functools.cache
def spelt(date, form):
    return date.strftime(form)


@dataclass
class Layout:
    description: str = ""
    bits: dict = field(default_factory=dict)
    """The set bits of each of its own keys."""
    rows: set = field(default_factory=set)
    """Each user and day. For everyone's week or month, the day is its first."""
    neighbours: dict = field(default_factory=dict)
    answers: dict = field(default_factory=dict)
    """What its owner gives for --epoch, --year and --segment-size."""
    taken: int | None = None

    def mark(self, key, bit, uid, date):
        self.bits.setdefault(key, set()).add(bit)
        self.rows.add((str(uid), date))

    def backup(self):
        values = [(key, value_of(bits)) for key, bits in self.bits.items()]
        values += self.neighbours.items()
        random.Random(0).shuffle(values)
        return backup_of(dict(values), self.taken)


def value_of(bits):
    size = max(bits) // 8 + 1
    return sum(1 << 8 * size - 1 - bit for bit in bits).to_bytes(size)


def backup_of(values, taken=None):
    """With the field in which Redis notes the time of a backup."""
    file, time = rdb_of(values), str(taken).encode()
    return file if taken is None else file[:9] + b"\xfa\x05ctime%c%s" % (len(time), time) + file[9:]


def visits(rng, users, dates):
    """The first user comes every day. The others come on up to thirty days each."""
    yield from ((users[0], date) for date in dates)
    for user in users[1:]:
        count = rng.randint(1, min(len(dates), 30))
        yield from ((user, date) for date in rng.sample(dates, count))


def per_user(rng, layout, name, dates):
    (period, forms), (kind, make_id) = weighted(rng, PER_USER), weighted(rng, IDS)
    form, separator = rng.choice(forms), rng.choice(SEPARATORS)
    is_id_first, shift = rng.random() < 0.75, rng.choice([0, 0, 1])
    # Nothing could show where the name ends and an id of letters begins.
    after_name = separator or (":" if not make_id(rng, 0).isdigit() else rng.choice([":", ""]))
    if kind == "uuid" and separator in ("", "-"):
        separator = after_name = "_"
    # A date of few digits, or with a letter, is not found if it is joined to an id of letters.
    is_faint = form in ("%y%m", "%GW%V") and kind in ("word", "hex")
    # Nor could anything show where a month of one or two digits ends, and an id begins.
    is_open_ended = form.endswith("%-m") and not is_id_first
    if not separator and (is_faint or is_open_ended or period == "month with no year"):
        separator = after_name = ":"
    users = list(dict.fromkeys(make_id(rng, n) for n in range(rng.choice([3, 12, 30, 30, 60]))))
    if period == "month with no year":
        dates = [date for date in dates if date.year == dates[-1].year]
    dates = dates[-60:] if period == "day" else dates
    if period == "epoch":
        # Such keys are read up to the present, so their days must be past.
        dates = [date - dt.timedelta(2000) for date in dates]
    marks_day_of_month = rng.random() < 0.3

    def key(name, uid, date):
        when = spelt(date, form)
        fields = (uid, when) if is_id_first else (when, uid)
        return after_name.join([*name, separator.join(fields) if when else uid])

    def bit(date):
        match period:
            case "year":
                return date.timetuple().tm_yday - 1 + shift
            case "week":
                return date.weekday() + shift
            case "epoch":
                return (date - dates[0]).days + shift
            case "day" if not marks_day_of_month:
                return shift
        return date.day - 1 + shift

    for uid, date in visits(rng, users, dates):
        layout.mark(key(name, uid, date), bit(date), uid, date)
    layout.answers = {"DATE": dates[0] - dt.timedelta(shift), "YEAR": dates[0].year}
    layout.description = f"{period} keys such as {key(name, users[0], dates[0])}, shift {shift}"

    some = rng.sample(users, len(users) // 3)
    if rng.random() < 0.25:
        marks = rng.choice([["makeup"], [*name, "makeup"]])
        for uid, date in rng.sample(sorted(layout.rows), len(some)):
            layout.neighbours[key(marks, uid, date)] = value_of({bit(date)})
    if rng.random() < 0.25:
        layout.neighbours |= {
            key(name, "total", date): b"%d" % rng.randrange(9999) for date in dates
        }
    if rng.random() < 0.3:
        counters = [*name, "count"] if period == "epoch" or not separator else name
        layout.neighbours |= {
            after_name.join([*counters, uid]): b"%d" % rng.randrange(99) for uid in some
        }


def shared(rng, layout, name, dates):
    period, forms = weighted(rng, SHARED)
    form, separator = rng.choice(forms), rng.choice(SEPARATORS)
    name = [*name, rng.choice(["ios", "web"])] if rng.random() < 0.15 else name
    users = rng.sample(range(rng.choice([30, 300, 3000, 3000, 3000])), 12)
    size, digits = 400, rng.choice([1, 2])
    if period == "day with no year":
        dates = [date for date in dates if date.year == dates[-1].year]
    for uid, date in visits(rng, users, dates[-40:] if period in ("hour", "segment") else dates):
        moment = dt.datetime.combine(date, dt.time(rng.randrange(24))) if period == "hour" else date
        key, bit = separator.join([*name, moment.strftime(form)]), uid
        if period == "segment":
            key, bit = f"{key}:{uid // size:0{digits}}", uid % size
        first = {"week": date - dt.timedelta(date.weekday()), "month": date.replace(day=1)}
        layout.mark(key, bit, uid, first.get(period, date))
    layout.answers = {"N": size, "YEAR": dates[0].year}
    layout.description = f"everyone's {period} keys such as {key}"
    if rng.random() < 0.3:
        layout.neighbours |= {separator.join([*name, str(uid % 1000)]): b"12" for uid in users}
    if rng.random() < 0.3:
        layout.neighbours |= {
            f"pv:{spelt(date, form)}": b"%d" % rng.randrange(5000) for date in dates[-9:]
        }


def layout_of(seed):
    """Data from two days to two years old, from any launch day."""
    rng, layout = random.Random(seed), Layout()
    launch = dt.date(2023, 1, 1) + dt.timedelta(rng.randrange(1461))
    dates = [launch + dt.timedelta(day) for day in range(round(2 * 365 ** rng.random()))]
    rng.choice([per_user, per_user, shared])(rng, layout, rng.choice(NAMES), dates)

    # Most backups are of the last day, in some time zone. Some come long after, or have no time.
    days_later = rng.choice([0] * 7 + [rng.randrange(1, 400)] * 2 + [None])
    if days_later is not None:
        midnight = dt.datetime.combine(dates[-1] + dt.timedelta(days_later), dt.time(), dt.UTC)
        zone = rng.choice([0, 0, 8, 8, -5, -8, 2, 12])
        layout.taken = int(midnight.timestamp()) + rng.randrange(86_400) - zone * 3600
    layout.neighbours |= {f"session:{rng.randbytes(16).hex()}": b'{"theme": 1}' for _ in range(3)}
    layout.description += f", {dates[0]} to {dates[-1]}, saved {days_later} days later"
    return layout
