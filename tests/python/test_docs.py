"""Runs the manual's Python. What an example prints is in the comments after `print`."""

import re
import runpy
import shlex

import matplotlib
import pytest
from daybits._cli import main
from daybits._cli.arguments import EXAMPLES as HELP
from sample import EXAMPLE, rdb_of
from servers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    page.name: "".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
    for page in PAGES
}


@pytest.mark.parametrize("page", [name for name, code in EXAMPLES.items() if code])
def test_examples(page, client, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(client.config_get("dir")["dir"])
    if page == "backups.md":
        client.mset(EXAMPLE["backup_values"]())
        client.save()
    exec(
        EXAMPLES[page],
        {"client": client, "url": f"unix://{client.get_connection_kwargs()['path']}"},
    )
    assert capsys.readouterr().out.splitlines() == re.findall(
        r"^(?:print.*  )?# (.*)", EXAMPLES[page], re.M
    )


def test_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dump.rdb").write_bytes(rdb_of(EXAMPLE["backup_values"]()))
    text = "".join(page.read_text("utf-8") for page in PAGES) + HELP
    commands = set(re.findall(r"^ *daybits (\w+ dump\.rdb(?: .*)?)$", text, re.M))
    assert len(commands) > 4
    assert [command for command in commands if main(shlex.split(command)) != 0] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_the_tour(capsys):
    runpy.run_path(ROOT / "examples/tour.py")
    assert "streak: 5 days, since 2026-04-28" in capsys.readouterr().out
