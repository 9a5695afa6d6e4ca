import datetime as dt
import gzip
import json
import re
import subprocess
import sys

import daybits as db
import pytest
from daybits._cli import main
from sample import DAILY, END, EVENTS, MONTHLY, START, daily_keys, events_of, monthly_keys, rdb_of
from servers import free_ports, manuals_acl, redis_cluster

parquet = pytest.importorskip("pyarrow.parquet")
HOSTILE = "<img src=x onerror=alert(1)>\x1b[31m"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dump.rdb").write_bytes(rdb_of(monthly_keys() | {"views:7": b"12"}))

    def run(*words, fails=False):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        out, errors = capsys.readouterr()
        assert bool(status) == fails, errors
        assert not fails or errors.splitlines()[-1].startswith("daybits: ")
        return errors if fails else out

    return run


def exported(path):
    return {(row["uid"], row["date"]) for row in parquet.read_table(path).to_pylist()}


def text_of(page):
    return " ".join(
        re.sub(r"<[^>]*>", " ", page.read_text("utf-8").partition("</style>")[2]).split()
    )


def test_each_line_of_python_loads_its_family(run, tmp_path):
    days = daily_keys()
    del days["dau:2026-05-01"]
    shifted = {'it\'s "x":ada:202605': b"\x40\0\0\x01", 'it\'s "x":bob:202605': b"\x40"}
    (tmp_path / "more.rdb.gz").write_bytes(gzip.compress(rdb_of(days | shifted)))
    listing = run("inspect", "dump.rdb", "more.rdb.gz")
    families = json.loads(run("inspect", "dump.rdb", "more.rdb.gz", "--json"))
    assert [family["shift"] for family in families] == [0, 0, 1, None]
    assert all(family["python"] in listing for family in families[:3])
    assert [events_of(eval(family["python"], {"daybits": db})) for family in families[:3]] == [
        EVENTS,
        {event for event in EVENTS if event[1] != dt.date(2026, 5, 1)},
        {("ada", dt.date(2026, 5, 1)), ("ada", dt.date(2026, 5, 31)), ("bob", dt.date(2026, 5, 1))},
    ]


def test_the_report_has_the_figures_of_finished_days(run, tmp_path):
    def users(last, days):
        return len({uid for uid, date in EVENTS if 0 <= (last - date).days < days})

    run("report", "dump.rdb")
    text, day_before = text_of(tmp_path / "report.html"), END - dt.timedelta(1)
    assert f"DAU {users(day_before, 1):,} on {day_before} WAU {users(day_before, 7):,}" in text
    assert "The last day may be unfinished" in text
    assert all(title in text for title in ["Retention", "Lifecycle", "Leaderboard", "assumed"])
    assert not re.search(r"<script|src=|url\(|https?:", (tmp_path / "report.html").read_text())

    run(
        "report",
        "dump.rdb",
        "--keys",
        "sign:{uid}:{yyyy}{MM}",
        "--start",
        START,
        "--end",
        "2026/5/2",
    )
    text = text_of(tmp_path / "report.html")
    assert f"DAU {users(dt.date(2026, 5, 2), 1):,} on 2026-05-02" in text
    assert "unfinished" not in text


def test_a_report_on_one_day_on_gaps_and_on_weeks(run, tmp_path):
    values = {"one:20260501": b"\x80", "gap:20260501": b"\x80", "gap:20260503": b"\x80"}
    values |= {"wau:2026-W20": b"\xe0", "wau:2026-W21": b"\x60", "wau:2026-W22": b"\x20"}
    values |= {"nobody:20260501": b"\0", "old:7:05": b"\x80", "old:8:05": b"\xe0"}
    (tmp_path / "odd.rdb").write_bytes(rdb_of(values))
    run("report", "odd.rdb")
    text = text_of(tmp_path / "report.html")
    assert "Warnings Some periods have no key" in text and "WAU 2 up to 2026-05-24" in text
    assert "old:{uid}:{MM}: the names have no year" in text
    assert "Streak on 2025-05-03: 3 days" in run(
        "show", "odd.rdb", "--uid", 8, "--keys", "old:{uid}:{MM}", "--year", 2025
    )


def test_keys_pick_one_tenant_and_an_unsettled_shift_is_asked_for(run, tmp_path):
    values = {f"t:{tenant}:{uid}:202605": b"\xc0" for tenant in (1, 2) for uid in (70, 80)}
    (tmp_path / "t.rdb").write_bytes(rdb_of(values | {"y:70:2026": bytes(20) + b"\x80"}))
    for keys in (["t:2:{uid}:{yyyyMM}"], ["t:{event}:{uid}:{yyyyMM}", "--event", 2]):
        assert "at least 2 days" in run("show", "t.rdb", "--uid", 70, "--keys", *keys)
    yearly = ["show", "t.rdb", "--uid", 70, "--keys", "y:{uid}:{yyyy}"]
    assert "--shift" in run(*yearly, fails=True)
    assert "2026-06-09: 1 day" in run(*yearly, "--shift", 1)


def test_show(run, tmp_path):
    (tmp_path / "one.rdb").write_bytes(rdb_of({"s:7:202604": b"\0\0\0\x1c", "s:7:202605": b"\xc0"}))
    shown = run("show", "one.rdb", "--uid", "7")
    assert re.findall(r"\[ ?(\d+)\]", shown) == ["1", "2", "28", "29", "30"]
    assert "Streak on 2026-05-02: 5 days, from 2026-04-28" in shown
    for uid in ("8", "ada"):
        assert f"user {uid} has no day" in run("show", "one.rdb", "--uid", uid, fails=True)


def test_export(run, tmp_path):
    run("export", "dump.rdb", "-o", "one.parquet", "--start", "2026-05-01")
    assert exported("one.parquet") == {event for event in EVENTS if event[1].month == 5}
    (tmp_path / "days.rdb").write_bytes(rdb_of(daily_keys()))
    run("export", "dump.rdb", "days.rdb")
    found = db.Activity.by_event(parquet.read_table("events.parquet"))
    assert {name: events_of(one) for name, one in found.items()} == {MONTHLY: EVENTS, DAILY: EVENTS}


def test_names_and_ids_stay_text(run, tmp_path):
    values = {f"<b>:{uid}:202605": b"\xc0" for uid in [HOSTILE, *"abcdefghi"]}
    (tmp_path / "x.rdb").write_bytes(rdb_of(values | {"\x1b[2J": b"\x01", b"\x9b\xff": b"\x01"}))
    printed = run("inspect", "x.rdb") + run("show", "x.rdb", "--uid", HOSTILE)
    assert printed.replace("\n", "").isprintable()
    run("report", "x.rdb")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;img src=x" in page and not re.search("<img|<b>|\x1b", page)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["absent.rdb"], "absent.rdb: No such file"),
        (["."], "Is a directory"),
        (["cut.rdb"], "cut short"),
        (["dump.rdb", "--db", "3"], "also has keys in db 0"),
        (["dump.rdb", "--keys", "dau:{YYYY-MM-DD}"], "dau:{yyyy-MM-dd}"),
        (["dump.rdb", "--keys", DAILY], MONTHLY),
        (["dump.rdb", "--start", "05/06/2026"], "year first"),
        (["dump.rdb", "--start", "2030-01-01"], f"to {END}"),
        (["dump.rdb", "--shift", "1"], "goes with --keys"),
        (["dump.rdb", "-o", "no/such.parquet"], "no folder"),
    ],
)
@pytest.mark.parametrize("command", ["report", "export"])
def test_a_failure_is_one_line_and_changes_no_file(run, tmp_path, command, words, says):
    (tmp_path / "cut.rdb").write_bytes((tmp_path / "dump.rdb").read_bytes()[:-500])
    (tmp_path / "old.parquet").write_text("as it was")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    [line] = run(command, "-o", "old.parquet", *words, fails=True).splitlines()
    assert says in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_server_is_only_read_and_its_password_is_never_shown(run, client, tmp_path):
    client.mset(monthly_keys())
    client.execute_command(*manuals_acl())
    path = client.get_connection_kwargs()["path"]
    url = f"unix://analyst:secret@{path}"
    printed = run("inspect", url) + run("inspect", url, "--json") + run("show", url, "--uid", 3)
    run("export", url)
    run("report", f"unix://{path}?username=analyst&password=secret")
    assert exported("events.parquet") == EVENTS

    [closed] = free_ports(1)
    for wrong in [
        [f"unix://analyst:secret2@{path}"],
        [f"redis://:secret@127.0.0.1:{closed}"],
        [f"redis://:secret/2@127.0.0.1:{closed}"],
        [f"redis:/:secret@127.0.0.1:{closed}"],
        [f"{url}?unknown=1"],
        ["dump.rdb", "--json", url],
    ]:
        printed += run("inspect", *wrong, fails=True)
    assert "secret" not in printed + (tmp_path / "report.html").read_text("utf-8")


def test_any_nodes_url_reaches_its_cluster(run, needs_redis):
    import redis

    with redis_cluster() as (port, _), redis.RedisCluster("127.0.0.1", port) as cluster:
        cluster.mset_nonatomic(monthly_keys())
        run("export", f"redis://127.0.0.1:{port}")
    assert exported("events.parquet") == EVENTS


def test_only_what_needs_an_extra_asks_for_it(run):
    extras = ["redis", "pandas", "polars", "pyarrow", "matplotlib", "dask"]
    program = f"import sys; sys.modules.update(dict.fromkeys({extras})); import daybits.__main__"

    def errors(*words):
        return subprocess.run(
            [sys.executable, "-c", program, *words], capture_output=True, text=True
        ).stderr

    assert errors("report", "dump.rdb").startswith("Wrote report.html")
    assert errors("export", "dump.rdb").endswith("pip install 'daybits[parquet]'\n")
    assert errors("inspect", "unix:///absent.sock").endswith("pip install 'daybits[redis]'\n")
