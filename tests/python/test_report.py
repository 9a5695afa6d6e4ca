"""The page's figures, against Redis and SQL, and what it says when the data could mislead."""

import datetime as dt
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import daybits as db
import duckdb
import numpy as np
import pytest
from pages import Page, write_backup
from sample import MONTHLY, setbit

DAY = dt.timedelta(1)
FIRST, LAST = dt.date(2026, 3, 4), dt.date(2026, 5, 13)
DATES = [FIRST + day * DAY for day in range((LAST - FIRST).days + 1)]
WEEK, WEEK_BEFORE = dt.date(2026, 5, 4), dt.date(2026, 4, 27)


def make_events():
    """Users join on any day, and each has a habit of their own."""
    random = np.random.default_rng(3)
    joined, habit = random.integers(-20, len(DATES), 400), random.random(400) ** 2
    came = (random.random((len(DATES), 400)) < habit) & (np.arange(len(DATES))[:, None] >= joined)
    return [(int(uid), DATES[day]) for day, uid in zip(*came.nonzero(), strict=True)]


EVENTS = make_events()


def noon(date):
    return dt.datetime.combine(date, dt.time(12), dt.UTC)


def monthly(events, prefix="sign"):
    values = {}
    for uid, date in events:
        setbit(values, f"{prefix}:{uid}:{date:%Y%m}", date.day - 1)
    return values


def daily(events):
    values = {}
    for uid, date in events:
        setbit(values, f"dau:{date}", uid)
    return values


def users(first, last, events=EVENTS):
    return {uid for uid, date in events if first <= date <= last}


def write_csv(events):
    Path("events.csv").write_text("uid,date\n" + "".join(f"{u},{d}\n" for u, d in events))


def test_a_backups_figures_are_those_of_bitcount(command, client):
    def bitcount(last, days):
        client.bitop("or", "union", *(f"dau:{last - back * DAY}" for back in range(days)))
        return f"{client.bitcount('union'):,}"

    client.mset(daily(EVENTS))
    client.save()
    command("report", Path(client.config_get("dir")["dir"], "dump.rdb"))
    page = Page()
    looked_up = page.table("March 2026") | page.table("April 2026") | page.table("May 2026")
    assert looked_up == {
        f"{date} {date:%a}": [
            bitcount(date, n) if at + 1 >= n else "\N{EN DASH}" for n in (1, 7, 30)
        ]
        for at, date in enumerate(DATES)
    }
    picked = re.findall(r'aria-label="(\S+): DAU (\d+)', page.markup)
    assert picked == [(str(date), bitcount(date, 1)) for date in DATES]
    assert page.tile("MAU") == [bitcount(LAST, 30), f"up to {LAST}"]
    assert page.tile("Active users")[0] == bitcount(WEEK + 6 * DAY, 7)
    assert page.tile("Active users")[1].endswith(f"from {bitcount(WEEK - DAY, 7)}")
    assert page.text.startswith("Activity in dump.rdb From the backup dump.rdb, taken at 20")


def test_a_files_figures_are_those_of_sql(command):
    named = [
        (f"{uid:04}", date, ["visit", "buy"][(uid + date.day) % 3 == 0]) for uid, date in EVENTS
    ]
    Path("events.csv").write_text(
        "uid,date,event\n" + "".join("{},{},{}\n".format(*e) for e in named)
    )
    command("report", "events.csv", "--title", "Shop & <co>")
    page, sql = Page(), duckdb.connect()
    sql.execute(
        f"""CREATE TABLE events AS FROM 'events.csv' WHERE date < '{LAST}';
        CREATE TABLE visits AS
            SELECT DISTINCT uid, date_trunc('week', date)::DATE AS week FROM events;
        CREATE TABLE weeks AS
            SELECT *, min(week) OVER user AS first, lag(week) OVER user AS previous
            FROM visits WHERE week <= '{WEEK}' WINDOW user AS (PARTITION BY uid ORDER BY week)"""
    )

    def one(query):
        return sql.sql(query).fetchall()[0][0]

    def active(week, event="%"):
        days = f"date BETWEEN '{week}' AND '{week + 6 * DAY}'"
        return one(f"SELECT count(DISTINCT uid) FROM events WHERE {days} AND event LIKE '{event}'")

    def states(week):
        cases = ["first = week", "previous = week - 7", "previous < week - 7"]
        counts = [one(f"SELECT count(*) FROM weeks WHERE week = '{week}' AND {c}") for c in cases]
        return [*counts, active(week - 7 * DAY) - counts[1]]

    assert page.text.startswith("Shop & <co> From the events in events.csv")
    assert re.findall(r"<h2.*?>(.*?)</h2>", page.markup)[:2] == ["Overview", "Any event"]
    assert page.text.count("Retention") == page.text.count("Leaderboard") == 1
    for name, event in {"Any event": "%", "visit": "visit", "buy": "buy"}.items():
        now, before = active(WEEK, event), active(WEEK_BEFORE, event)
        change = f"{now / before - 1:+.1%}".replace("-", "\N{MINUS SIGN}")
        assert page.table("Overview")[name][:3] == [str(now), str(before), change]

    mean = one(
        f"SELECT count(*) / 7 FROM events WHERE date BETWEEN '{WEEK}' AND '{WEEK + 6 * DAY}'"
    )
    assert page.tile("Users a day")[0] == f"{mean:.0f}"
    assert page.tile("New users")[0] == str(states(WEEK)[0])
    assert page.tile("New users")[1].endswith(f"from {states(WEEK_BEFORE)[0]}")
    assert page.tile("Came back")[0] == f"{states(WEEK)[1] / active(WEEK_BEFORE):.1%}"
    assert page.tile("All users")[0] == str(one("SELECT count(DISTINCT uid) FROM events"))

    lifecycle, triangle = page.table("Lifecycle"), page.table("Retention")
    assert len(lifecycle) >= 8 and len(triangle) == 9
    for week, cells in lifecycle.items():
        assert [*map(int, cells)] == states(dt.date.fromisoformat(week))
    for week, (size, *rates) in triangle.items():
        cohort = f"SELECT count(*) FROM weeks WHERE first = '{week}' AND week = first"
        counts = [one(f"{cohort} + {7 * age}") for age in range(len(rates) + 1)]
        assert [size, *rates] == [str(counts[0]), *(f"{n / counts[0]:.0%}" for n in counts[1:])]


def test_an_activity_writes_the_commands_page(command):
    write_csv(EVENTS)
    activity = db.Activity.from_events(*zip(*EVENTS, strict=True))
    for flags, options in [
        ([], {}),
        (["--start", WEEK_BEFORE, "--end", LAST], {"start": WEEK_BEFORE, "finished": True}),
    ]:
        command("report", "events.csv", *flags)
        activity.report("own.html", title="Ours", **options)
        ours, its = (
            re.search("<article>.*About these", Page(name).markup, re.S)[0]
            for name in ("own.html", "report.html")
        )
        assert ours == its
        assert ("unfinished" in Page("own.html").text) == (not options)


@pytest.mark.parametrize("source", ["monthly", "daily", "text ids", "file"])
def test_users_from_before_the_start_are_not_new(command, source):
    if source == "file":
        write_csv(reversed(EVENTS))
    else:
        events = (
            [(f"{uid * 0x9E3779B1:010x}", date) for uid, date in EVENTS]
            if source == "text ids"
            else EVENTS
        )
        write_backup(daily(events) if source == "daily" else monthly(events))
    start = dt.date(2026, 4, 20)
    command("report", "events.csv" if source == "file" else "dump.rdb", "--start", start)
    for week in (start, WEEK):
        new = users(week, week + 6 * DAY) - users(FIRST, week - DAY)
        assert Page().table("Retention")[str(week)][0] == str(len(new))
    assert Page().tile("New users")[0] == str(len(new))


@pytest.mark.parametrize(
    ("keys_of", "days_later"), [(monthly, 1), (monthly, 300), (daily, 2), (daily, 12)]
)
def test_one_bit_after_the_backup(command, keys_of, days_later):
    stray = (7, LAST + days_later * DAY)
    write_backup(keys_of([*EVENTS, stray]), noon(LAST))
    printed, page = command("report", "dump.rdb"), Page()
    assert page.tile("DAU") == [str(len(users(LAST - DAY, LAST - DAY))), f"on {LAST - DAY}"]
    assert "1 user has a day that seems to be after the backup, 2026-05-13 12:00 UTC" in page.doubts
    assert "no key" not in page.doubts and printed.startswith("warning: ")
    assert f"Streak on {LAST}" in command("show", "dump.rdb", "--uid", 7)
    assert f"Wrote {len(EVENTS) + 1:,} events" in command("export", "dump.rdb")

    command("report", "dump.rdb", *re.search(r"--end \S+", page.doubts)[0].split())
    assert f"The data runs from {FIRST} to {stray[1]}." in Page().text


def test_a_late_row_of_a_file(command):
    dau = [str(len(users(LAST - DAY, LAST - DAY))), f"on {LAST - DAY}"]
    write_csv([*EVENTS, (7, dt.date.today() + 400 * DAY)])
    command("report", "events.csv")
    assert Page().tile("DAU") == dau and "seems to be after now" in Page().doubts

    write_csv([*EVENTS, (7, LAST + 9 * DAY)])
    command("report", "events.csv")
    assert f"Nobody was active from {LAST + DAY} to {LAST + 8 * DAY}" in Page().doubts
    command("report", "events.csv", *re.search(r"--end [\d-]+", Page().doubts)[0].split())
    assert Page().tile("DAU") == [str(len(users(LAST, LAST))), f"on {LAST}"]
    assert Page().doubts == ""


@pytest.mark.parametrize(("days_later", "is_whole"), [(0, False), (1, True), (40, True)])
def test_the_last_day_is_whole_once_the_backup_is_later(command, days_later, is_whole):
    write_backup(monthly([*EVENTS, (999, LAST)]), noon(LAST + days_later * DAY))
    command("report", "dump.rdb")
    page = Page()
    assert ("unfinished" not in page.text) == is_whole
    assert (f"no activity after {LAST}" in page.text) == (days_later == 40)
    everyone = users(FIRST, LAST) | {999} if is_whole else users(FIRST, LAST - DAY)
    assert page.tile("All users")[0] == str(len(everyone))


@pytest.mark.parametrize("is_live", [False, True], ids=["backup", "server"])
def test_old_months_that_only_long_streaks_keep(command, client, is_live):
    """As `retention_days` leaves them: only the users below 10 have never missed a day."""
    today = dt.datetime.now(dt.UTC).date()
    pattern, dates = db.KeyPattern(MONTHLY), [today - back * DAY for back in range(150)]
    events = [(uid, d) for uid in range(60) for d in dates if uid < 10 or (uid + d.day) % 4 == 0]
    # Last month expires in a fortnight, and the one before did so a fortnight ago.
    retention, intact = today.day + 14, (today - today.day * DAY).replace(day=1)
    for key, value in monthly(events).items():
        parsed = pattern.parse(key)
        kept_until = pattern.expires(today if int(parsed.uid) < 10 else parsed.end, retention)
        if kept_until > today:
            client.set(key, value, exat=noon(kept_until))
    client.save()
    settings = client.config_get("dir", "unixsocket")
    source = f"unix://{settings['unixsocket']}" if is_live else Path(settings["dir"], "dump.rdb")

    command("report", source)
    assert "times to live" in Page().doubts
    assert f"--start {intact}" in Page().doubts
    command("report", source, "--start", intact)
    assert Page().doubts == "" and settings["dir"] not in Page().text

    for key in client.scan_iter():
        client.persist(key)
    client.save()
    command("report", source)
    assert Page().doubts == ""


@pytest.mark.parametrize("days", [(1, 10), (2, 10), (10,)], ids=["bit 0", "bit 1", "neither"])
def test_made_up_days_are_explained(command, days):
    made_up = [(uid, date) for uid, date in EVENTS if uid % 9 == 0 and date.day in days]
    on_the_day = sorted(set(EVENTS) - set(made_up))
    write_backup(monthly(EVENTS) | monthly(made_up, "makeup") | daily(on_the_day))
    assert "makeup:" not in command("report", "dump.rdb")
    page = Page()
    assert list(page.table("Overview")) == [MONTHLY, "dau:{yyyy-MM-dd}"]
    assert f"Users made up {len(made_up)} of these days" in page.text
    tenth = dt.date(2026, 5, 10)
    dau, *_, marked = page.table("May 2026")["2026-05-10 Sun"]
    assert int(dau) - int(marked) == len(users(tenth, tenth, on_the_day)) < int(dau)
    assert "makeup:" not in page.doubts and "left out" not in page.text


def test_make_ups_are_told_by_their_days_too(command):
    made_up = [(uid, date) for uid, date in EVENTS if uid % 9 == 0 and date.day == 1]
    write_backup(monthly(EVENTS) | monthly(made_up, "makeup"))
    uid, date = made_up[0]
    assert f"counted as signed: {date}" in command("show", "dump.rdb", "--uid", uid)

    # With days of their own, they are a product, whatever their name.
    write_backup(monthly(EVENTS) | monthly([*made_up, (999, LAST)], "makeup"))
    command("report", "dump.rdb")
    assert len(Page().table("Overview")) == 2


def test_guesses_come_before_warnings(command):
    """The larger family lacks April, and the smaller may be one user's or one app's."""
    events = [(uid, date) for uid, date in EVENTS if date.month != 4]
    write_backup(monthly(events) | {"one:7:202605": b"\xc0\x80"})
    printed = command("report", "dump.rdb")
    assert Page().doubts.startswith("Guesses to check ") and "Warnings Some" in Page().doubts
    assert printed.index("is taken for") < printed.index("Some periods have no key")
    assert Page().text.index("Warnings") < Page().text.index("The last whole week")


def test_an_empty_day_is_not_said_to_lack_its_key(command):
    """March has a key, with nobody on the 2nd to the 31st. April has none."""
    write_backup({f"sign:{uid}:2026{month}": b"\x80" for uid in (7, 8) for month in ("03", "05")})
    printed = " ".join(command("report", "dump.rdb", "--keys", "sign:{uid}:{yyyyMM}").split())
    assert "With or without a key, these dates are empty: 2026-03-02, 2026-03-03" in printed


def test_months_are_compared_by_the_month(command):
    months = {"2026-02": b"\xf0", "2026-03": b"\xfc", "2026-04": b"\x1f", "2026-05": b"\x80"}
    db.Activity.from_keys(months, "{yyyy-MM}").report("report.html")
    assert "The last whole month 2026-04-01 to 2026-04-30" in Page().text
    assert Page().tile("Active users") == ["5", "\N{MINUS SIGN}16.7% from 6"]
    assert Page().tile("Came back") == ["50.0%", "\N{MINUS SIGN}50.0 points from 100.0%"]


@pytest.mark.parametrize("days", [1, 2, 8, 15])
def test_young_data(command, days):
    events = [(uid, date) for uid, date in EVENTS if date < FIRST + days * DAY]
    Path("events.csv").write_text(
        "uid,date,event\n" + "".join(f"{u},{d},{u % 2}\n" for u, d in events)
    )
    command("report", "events.csv")
    assert ("no whole week" in Page().text) == (days < 15)
    assert len(Page().table("March 2026")) == days


def test_a_files_text_stays_text(command):
    hostile = "<img src=x onerror=alert(1)>\x1b[31m'"
    rows = "".join(f"{hostile},{date},{hostile}{date.day % 2}\n" for date in DATES)
    Path("<b>.csv").write_text(f"<b>,date,event\n{rows}")
    printed = command("report", "<b>.csv", "--uid-column", "<b>", "--title", "</title><b>")
    markup = Path("report.html").read_text("utf-8")
    assert "&lt;img src=x" in markup and not re.search(
        r"<img|<b>|\x1b|<script|url\(|https?:", markup
    )
    assert printed.replace("\n", "").isprintable()


def test_sigterm_leaves_nothing_behind(command):
    write_backup(monthly(EVENTS))
    program = (
        "import os, signal; from daybits._cli import main, source;"
        "source.Source.load = lambda *_, **__: os.kill(os.getpid(), signal.SIGTERM);"
        "main(['report', 'dump.rdb'])"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (ended.returncode, ended.stderr) == (-signal.SIGTERM, b"")
    assert os.listdir() == ["dump.rdb"]


@pytest.mark.parametrize("words", ["inspect dump.rdb >&-", "report dump.rdb 2>&-"])
def test_a_closed_stream_is_no_failure(command, words):
    write_backup(monthly(EVENTS))
    ended = subprocess.run(
        f"'{sys.executable}' -m daybits {words}", shell=True, capture_output=True
    )
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")
