"""The command speaks of its own flags, and never of Python."""

import ast
import gzip
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as parquet
import pytest
from daybits._cli import main
from daybits._cli.flags import with_flags
from pages import Page, write_backup
from servers import ROOT

FLAG = r"(?<![\w-])--[a-z][a-z-]*"
PYTHON = re.compile(
    r"KeyPattern|IdMap|Bitmap\b|Activity\.|\bpd\.|pandas|polars|Errno|Error\b|None\b|\w=[\w\"']"
    r"|\b(by_event|from_[a-z]+|map_ids|segment_size|time_zone|max_offset)\b|[Ss]et (missing|stray)"
)
# These are redis-cli's and redis-server's, and the messages say so.
OTHER_PROGRAMS = {"--rdb", "--appendonly"}


def flags_of(capsys, *words):
    with pytest.raises(SystemExit):
        main([*words, "--help"])
    options = capsys.readouterr().out.partition("\n\n")[0]
    return {"--help", "--output", *re.findall(FLAG, options)}


def test_every_flag_in_the_commands_source_exists(capsys):
    known = flags_of(capsys).union(*(flags_of(capsys, c) for c in ["inspect", "report", "show"]))
    package = ROOT / "bindings-python/python/daybits"
    texts = [
        node.value
        for path in [*package.glob("_cli/**/*.py"), *package.glob("_report/*.py")]
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    named = {flag for text in texts for flag in re.findall(FLAG, text)}
    # That one is a property in a style.
    assert "--date-format" in named and named - known == {"--shade"}


# The parts of the core whose messages the command can print.
CORE = ["inspect/**/*.rs", "keys/compile.rs", "keys/naming.rs", "rdb/*.rs", "ids/id.rs"]
CORE += ["activity/load/doubts/*.rs", "activity/load/left_out.rs", "activity/load/loader/finish.rs"]


def test_all_of_the_cores_advice_can_be_said_with_flags(capsys):
    code = "".join(
        path.read_text("utf-8") for part in CORE for path in ROOT.glob(f"core/src/{part}")
    )
    literals = re.findall(r'"((?:[^"\\\n]|\\.)*)"', re.sub(r"(?m)^\s*//.*", "", code))
    messages = [re.sub(r"\{\w*\}", "1", one.replace('\\"', '"')) for one in literals if " " in one]
    assert sum(bool(PYTHON.search(message)) for message in messages) > 10
    said = [with_flags(message) for message in messages]
    assert [message for message in said if PYTHON.search(message)] == []
    assert set(re.findall(FLAG, " ".join(said))) <= flags_of(capsys, "export") | OTHER_PROGRAMS


MONTH = {f"s:{uid}:202605": b"\xc0" for uid in range(40)}
TROUBLES = [
    ({"d:20260501": b"\x80", "d:20260503": b"\x80"}, ""),
    ({"s:7:202604": b"\x80\0\0\x03", "s:8:202604": b"\x80"}, ""),
    ({key: b"\x60" for key in MONTH}, ""),
    ({key: b"\x60" for key in MONTH}, "--keys s:{uid}:{yyyyMM} --shift 0"),
    (MONTH | {"s:total:202605": b"\xc0"}, ""),
    ({f"s:{name}:202605": b"\xc0" for name in ["ada", "bob", "cy", 2**40]}, ""),
    ({"s:7:05": b"\xc0", "s:8:05": b"\xc0"}, ""),
    ({"s:7:05": b"\xc0"}, "--keys s:{uid}:{MM}"),
    ({"s:7": b"\xc0", "s:8": b"\xc0\x01"}, ""),
    ({"s:7": b"\xc0"}, "--keys s:{uid}"),
    ({"p:20260501:3": b"\xc0", "p:20260501:77": b"\xc0"}, ""),
    ({"p:20260501:3": b"\xc0"}, "--keys p:{yyyyMMdd}:{segment}"),
    ({"e:a:20260501": b"\xc0"}, "--keys e:{event}:{yyyyMMdd}"),
    ({"d:20260501": b"\xc0"}, "--keys d:{yyyyMMdd} --map-ids"),
    ({"d:20260501": b"\xc0"}, "--keys d:{yyyyMMdd} --year 2026"),
    ({"d:20260501": b"\xc0"}, "--keys d:{yyyyMMdd} --serializer php"),
    ({"d:20260501": b"\xc0"}, "--keys d:{yyyyMMdd} --uid-column x"),
    ({"d:20260501": b"\x3a\x30\0\0\x01\0\0\0\0\0\0\0\x10\0\0\0\x07\0"}, "--keys d:{yyyyMMdd}"),
    ({"y:70:2026": bytes(20) + b"\x80"}, ""),
    (MONTH, "--keys s:{uid}:2026{MM}"),
    (MONTH, "--keys s:{uid}:{yyyyww} --shift 0"),
    (MONTH, "--keys s:{uid}:{yyyyMM} --shift 9"),
    ("uid,date\n7,2026-05-01\n", "--keys d:{yyyyMMdd}"),
    ("uid,date\n7,2026-05-01\n", "--time-zone UTC"),
    ("uid,date\n7,2026-05-01\n", "--event buy"),
    ("uid,date\n7,2026-05-01\n", "--start 2026-06-01"),
    ("uid,date\n7,2026-05-01\n", "--date-format dd/MM/yyyy"),
    ("uid,date\n7,2026-05-01\n", "--date-format %Y%m%d%Q"),
    ("uid,date\n7,2026-05-01\n", "--date-format unix --time-zone UTC"),
    ("uid,date\n7,13/05/26\n", "--date-format %d/%m/%Y"),
    ("uid,date\n7,1e300\n", "--date-format excel"),
    ("uid,date\n7,2026-05-01\n8,0001-01-01\n", ""),
    ("uid,date\n7,2026-05-01\n8,1970-01-01\n", ""),
    ("uid,date\n7,2026-05-01\n1.23457E+15,2026-05-01\n", ""),
    ("uid,date\n7,2026-05-01,x\n", ""),
    ('uid,date\n"7,2026-05-01\n8,2026-05-01\n', ""),
    ("uid,date,date\n7,2026-05-01,2026-05-01\n", ""),
    (
        "uid,date\n"
        + "".join(f"{n},2026-05-0{d}\n" for n in range(60) for d in range(1, 10) if d != 2),
        "",
    ),
    ("uid,date,event\n" + "".join(f"7,2026-05-01,{n}\n" for n in range(1001)), ""),
    ("7,2026-05-01\n", ""),
    (gzip.compress(b"uid,date\n" + b"7,2026-05-01\n" * 20_000)[:-20], ""),
    (b"PAR1 and no more", ""),
    (pa.table({"uid": [7.5], "date": ["2026-05-01"]}), ""),
    (pa.table({"uid": [7], "date": [[1]]}), ""),
    (pa.table({"uid": [7], "date": [1777593600]}), ""),
]


@pytest.mark.parametrize(("data", "words"), TROUBLES, ids=range(len(TROUBLES)))
def test_a_trouble_is_told_in_the_commands_words(command, capsys, data, words):
    if isinstance(data, dict):
        write_backup(data, name="data.csv")
    elif isinstance(data, pa.Table):
        parquet.write_table(data, "data.csv")
    else:
        Path("data.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    for name, *needed in [["report"], ["show", "--uid", "7"], ["export"]]:
        status = main([name, "data.csv", *needed, *words.split()])
        said = capsys.readouterr().err
        if name == "report":
            assert status or isinstance(data, dict) or "warning" in said
            said += "" if status else Page().text
        assert not PYTHON.search(said), said
        assert set(re.findall(FLAG, said)) <= flags_of(capsys, name), said
