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
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def python_in(page):
    return "".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))


def shown_by(code):
    return re.findall(r"^(?: *print.*  )?# (.*)", code, re.M)


EXAMPLES = {page.name: python_in(page) for page in PAGES}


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
    assert capsys.readouterr().out.splitlines() == shown_by(EXAMPLES[page])


@pytest.mark.filterwarnings("error::daybits.DataWarning")
def test_the_tutorial_runs_in_an_empty_folder(tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    code = python_in(ROOT / "docs/tutorials/retention.md")
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == shown_by(code) != []


def test_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dump.rdb").write_bytes(rdb_of(EXAMPLE["backup_values"]()))
    text = "".join(page.read_text("utf-8") for page in PAGES) + HELP
    commands = set(re.findall(r"^ *daybits (\w+ dump\.rdb(?: .*)?)$", text, re.M))
    assert len(commands) > 4
    assert [command for command in commands if main(shlex.split(command)) != 0] == []


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8").lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page", [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name
)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_in(target)


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", MANUAL[0].read_text("utf-8"), re.M)
    assert set(MANUAL[1:]) <= {ROOT / path for path in listed}


def test_the_manual_is_under_20_000_words():
    assert sum(len(page.read_text("utf-8").split()) for page in MANUAL) < 20_000


def test_the_tour(capsys):
    runpy.run_path(ROOT / "examples/tour.py")
    assert "streak: 5 days, since 2026-04-28" in capsys.readouterr().out
