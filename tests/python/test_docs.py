"""Runs the manual's Python. What an example prints is in the comments after `print`."""

import re
import runpy

import matplotlib
import pytest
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
    if page == "README.md":
        client.mset(runpy.run_path(ROOT / "examples/sample_data.py")["redis_values"]())
        client.save()
    exec(
        EXAMPLES[page],
        {"client": client, "url": f"unix://{client.get_connection_kwargs()['path']}"},
    )
    assert capsys.readouterr().out.splitlines() == re.findall(
        r"^(?:print.*  )?# (.*)", EXAMPLES[page], re.M
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_the_tour(capsys):
    runpy.run_path(ROOT / "examples/tour.py")
    assert "streak: 5 days, since 2026-04-28" in capsys.readouterr().out
