"""Files of events as people save them give the clean rows, or advice that leads to them."""

import datetime as dt
import gzip
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as parquet
import pytest
from daybits._cli.arguments import EXAMPLES
from pages import Page, write_backup
from sample import daily_keys, monthly_keys
from servers import ROOT

ROWS = [("007", dt.date(2026, 5, 6)), ("7", dt.date(2026, 5, 13)), ("#é", dt.date(2026, 6, 5))]
CLEAN = "uid,date\n" + "".join(f"{uid},{date}\n" for uid, date in ROWS)


def exported(command, *words):
    command("export", *words, "-o", "out.parquet")
    return sorted(tuple(row.values()) for row in parquet.read_table("out.parquet").to_pylist())


def spelt(spell):
    return "uid,date\n" + "".join(f'{uid},"{spell(date)}"\n' for uid, date in ROWS)


def unix(date):
    return int(dt.datetime.combine(date, dt.time(23, 59), dt.UTC).timestamp())


SAVED = {
    "clean": CLEAN,
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in [";", "\t", "|", ", "]},
    "a title": "Sign-ins, by date\nMade on May 1, 2026\n\n" + CLEAN,
    "a spreadsheet's title": "Date,\n,\n" + CLEAN,
    "a separator's line": "sep=;\n" + CLEAN.replace(",", ";"),
    "a byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,\n"),
    "other names": CLEAN.replace("uid,date", '"User ID",Timestamp'),
    "day first": spelt(lambda date: f"{date:%d/%m/%Y}"),
    "month first": spelt(lambda date: f"{date.month}/{date.day}/2026 11:30 PM"),
    "dots": spelt(lambda date: f"{date:%d.%m.%Y} 08:00"),
    "English": spelt(lambda date: f"{date:%b %d, %Y}"),
    "whole floats": CLEAN.replace("\n7,", "\n7.0,"),
    "words for no id": CLEAN + "".join(f"{word},2026-05-07\n" for word in ["None", "nan", "N/A"]),
    "digits": spelt(lambda date: f"{date:%Y%m%d}"),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_clean_result(command, name):
    Path("a.csv").write_bytes(SAVED[name].encode())
    assert exported(command, "a.csv") == sorted(ROWS)


def test_names_and_packing(command):
    parquet.write_table(pa.table([*zip(*ROWS, strict=True)], ["uid", "date"]), "plain")
    Path("a.parquet.gz").write_bytes(gzip.compress(Path("plain").read_bytes()))
    Path("A.CSV.GZ").write_bytes(gzip.compress(CLEAN.encode()))
    Path("it's [1]*.csv").write_bytes(CLEAN.encode())
    Path("it's 1.csv").write_text("uid,date\nother,2026-05-01\n")
    for name in ["plain", "a.parquet.gz", "A.CSV.GZ", "it's [1]*.csv"]:
        assert exported(command, name) == sorted(ROWS)
    Path("more.tsv").write_text("date\tuid\n2026-05-07\t8\n")
    assert exported(command, "A.CSV.GZ", "more.tsv") == sorted([*ROWS, ("8", dt.date(2026, 5, 7))])
    assert re.findall(r"\[ ?(\d+)\]", command("show", "A.CSV.GZ", "--uid", "007")) == ["6"]

    write_backup(monthly_keys(), name="backup.txt")
    assert "sign:" in command("export", "backup.txt")


ADVISED = {
    "Excel's days": (
        spelt(lambda d: (d - dt.date(1899, 12, 30)).days + 0.99),
        "--date-format excel",
    ),
    "hours": (spelt(lambda date: f"{date:%Y%m%d}23"), "--date-format %Y%m%d%H"),
    "seconds": (spelt(unix), "--date-format unix --time-zone UTC"),
    "milliseconds": (spelt(lambda d: unix(d) * 1000), "--date-format unix --time-zone UTC"),
    "instants": (spelt(lambda d: f"{d - dt.timedelta(1)}T16:00Z"), "--time-zone Asia/Shanghai"),
    "short years": (spelt(lambda d: f"{d:%d/%m/%y} 08:30"), "--date-format '%d/%m/%y %H:%M'"),
    "short years alone": (spelt(lambda d: f"{d:%m.%d.%y}"), "--date-format %m.%d.%y"),
    "mixed": (CLEAN.replace("2026-06-05", "05/06/2026"), "--date-format day-first"),
    "names": (CLEAN.replace("uid", "member"), "--uid-column member"),
    "two dates": ("uid,day,timestamp\n" + CLEAN[9:].replace("\n", ",x\n"), "--date-column day"),
    "Latin-1": (CLEAN.encode("latin-1"), "--encoding latin-1"),
    "UTF-16": (CLEAN.replace(",", "\t").encode("utf-16"), "--encoding utf-16"),
}


@pytest.mark.parametrize("name", ADVISED)
def test_advice_leads_to_the_clean_result(command, name):
    content, flags = ADVISED[name]
    Path("a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    message, flags = command("report", "a.csv", fails=True), shlex.split(flags)
    assert all(flag in message for flag in flags[::2])
    assert flags[1] in message
    assert exported(command, "a.csv", *flags) == sorted(ROWS)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (f"{CLEAN}Total,10180\n".encode(), "remove its row"),
        ((CLEAN + CLEAN).encode(), "remove its row"),
        (CLEAN.replace("uid,date", "用户,日期").encode("gbk"), "save it as UTF-8"),
        (f"{CLEAN}1.2345678901234568e+18,2026-05-07\n".encode(), "save the ids as text"),
    ],
)
def test_a_file_that_no_flag_can_mend_says_what_to_change(command, content, advice):
    Path("a.csv").write_bytes(content)
    assert advice in command("report", "a.csv", fails=True)


def test_an_id_is_one_user_with_or_without_a_decimal_point(command):
    Path("a.csv").write_text("uid,date\n7,2026-05-01\n7.0,2026-05-02\nnan,2026-05-02\n")
    assert [uid for uid, _ in exported(command, "a.csv")] == [7, 7]


def test_the_order_of_day_and_month_is_never_guessed(command):
    Path("a.csv").write_text("uid,date\n" + "7,05/06/2026\n" * 30_000)
    assert "--date-format month-first" in command("report", "a.csv", fails=True)
    assert exported(command, "a.csv", "--date-format", "month-first") == [(7, dt.date(2026, 5, 6))]
    with open("a.csv", "a") as file:
        file.write("7,13/06/2026\n")
    assert [date.day for _, date in exported(command, "a.csv")] == [5, 13]
    with open("a.csv", "a") as file:
        file.write("7,06/14/2026\n")
    assert "'06/14/2026', in row 30,002" in command("report", "a.csv", fails=True)


def test_times_keep_their_zone(command):
    late = dt.datetime(2026, 5, 6, 23)
    parquet.write_table(pa.table({"uid": [7], "date": [late.replace(tzinfo=dt.UTC)]}), "zoned.pq")
    parquet.write_table(pa.table({"uid": [7], "date": [late]}), "local.pq")
    tokyo = ["--time-zone", "Asia/Tokyo"]
    assert "--time-zone" in command("report", "zoned.pq", fails=True)
    assert "--date-format utc" in command("report", "local.pq", *tokyo, fails=True)
    assert exported(command, "local.pq") == [(7, late.date())]
    for words in (["zoned.pq"], ["local.pq", "--date-format", "utc"]):
        assert exported(command, *words, *tokyo) == [(7, dt.date(2026, 5, 7))]


@pytest.mark.parametrize("odd", ["007", "+7", "7.5", "1e3", "0x7", "1_0", "9" * 19])
def test_ids_are_numbers_only_if_all_are_plain_ones(command, odd):
    Path("a.csv").write_text("uid,date\n" + "7,2026-05-01\n" * 30_000 + "-1,2026-05-01\n")
    assert [uid for uid, _ in exported(command, "a.csv")] == [-1, 7]
    with open("a.csv", "a") as file:
        file.write(f"{odd},2026-05-01\n")
    assert {uid for uid, _ in exported(command, "a.csv")} == {"-1", "7", odd}


def test_half_empty_rows_are_counted(command):
    Path("a.csv").write_bytes(f"{CLEAN},2026-05-07\nNULL,2026-05-07\n,\nTotal,\n".encode())
    assert exported(command, "a.csv") == sorted(ROWS)
    assert "3 rows have no id or no date" in command("report", "a.csv")
    assert "3 rows have no id or no date" in Page().doubts


def test_its_own_export_reads_back(command):
    write_backup(monthly_keys() | daily_keys())
    for narrowed in ([], ["--keys", "dau:{yyyy-MM-dd}"]):
        rows = exported(command, "dump.rdb", *narrowed)
        Path("out.parquet").replace("events.parquet")
        assert exported(command, "events.parquet") == rows
        command("report", "dump.rdb", *narrowed, "-o", "keys.html")
        command("report", "events.parquet")
        for name in ["Retention", "Lifecycle", "May 2026", "Streaks"]:
            assert Page().table(name) == Page("keys.html").table(name)


def test_one_event_or_none(command):
    Path("a.csv").write_text("uid,date,event\n1,2026-05-01,a\n2,2026-05-02,b\n2,2026-05-03,\n")
    assert [row[2] for row in exported(command, "a.csv")] == ["a", "b", "(no name)"]
    assert exported(command, "a.csv", "--event", "b") == [(2, dt.date(2026, 5, 2))]
    assert [len(row) for row in exported(command, "a.csv", "--event-column", "")] == [2, 2, 2]


def test_the_examples_of_the_manual_and_of_the_help(command):
    Path("events.csv").write_text("user,at\n7,2026-05-01T23:00-05:00\n")
    text = (ROOT / "docs/backups.md").read_text("utf-8") + EXAMPLES
    examples = re.findall(r"^ *daybits (\w+ events\.csv.*)$", text, re.M)
    assert len(examples) >= 2
    for example in examples:
        command(*shlex.split(example))
        assert "from 2026-05-02 to 2026-05-02" in Page().text


def test_duckdb_is_an_extra_that_needs_no_other(command):
    Path("a.csv").write_bytes(CLEAN.encode())

    def errors(*absent):
        program = (
            f"import sys; sys.modules.update(dict.fromkeys({absent})); import daybits.__main__"
        )
        words = [sys.executable, "-c", program, "report", "a.csv"]
        return subprocess.run(words, capture_output=True, text=True).stderr

    assert errors("duckdb").endswith("pip install 'daybits[duckdb]'\n")
    assert errors("pyarrow", "pandas", "polars").splitlines()[-1].startswith("Wrote report.html")
