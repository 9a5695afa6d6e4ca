"""Copies the manual's Markdown for Sphinx, with the files that it links to and the navigation."""

import json
import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
PICTURES = {".png", ".svg", ".jpg", ".gif"}
# The path in `](path#anchor)`. A URL has a colon, and so does not match.
LINK = re.compile(r"(?<=\]\()[^\s():#]+(?=[#)])")
# Longer than any fence in a file that it encloses.
FENCE = "`" * 6


def add_manual(source: Path) -> None:
    sections = navigation()
    listed = [page for pages in sections.values() for page in pages]
    waiting = [README, *filter(Path.exists, listed)]
    copied = set()
    while waiting:
        path = waiting.pop()
        if path in copied:
            continue
        copied.add(path)
        if path.suffix in PICTURES:
            copy(path, source / path.relative_to(ROOT))
        elif path.suffix == ".md":
            text = path.read_text("utf-8")
            # Sphinx reports a link to a file that is missing.
            waiting += filter(Path.exists, linked_from(path, text))
            before = "" if path in (README, *listed) else "---\norphan: true\n---\n"
            after = toctrees(sections) if path == README else ""
            write(source / f"{page_name(path)}.md", before + relinked(path, text) + after)
        else:
            waiting += files_in(path)
            add_listing(path, source)


def navigation() -> dict[str, list[Path]]:
    """Pages come in the order of the README's tables. The site's own are those of `source/`."""
    rows = [line for line in README.read_text("utf-8").splitlines() if line.startswith("| [")]
    in_tables = linked_from(README, "\n".join(rows))
    place = {page: number for number, page in enumerate(in_tables)}
    pages = sorted(ROOT.glob("docs/**/*.md"), key=lambda page: (place.get(page, len(place)), page))

    tutorials = [page for page in pages if page.parent.name == "tutorials"]
    project = [ROOT / name for name in ("CHANGELOG.md", "CONTRIBUTING.md", "docs/architecture.md")]
    references = ["python/index.rst", "js/index.md", "rust/daybits/index.md"]
    return {
        "Tutorials": tutorials,
        "Try it": [ROOT / "live-calendar.md", ROOT / "playground/index.md"],
        "Manual": [page for page in pages if page not in tutorials + project],
        "Reference": [ROOT / "reference" / name for name in references],
        "Project": project,
    }


def toctrees(sections: dict[str, list[Path]]) -> str:
    text = ""
    for caption, pages in sections.items():
        names = "\n".join(page_name(page) for page in pages)
        text += f"\n\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{names}\n```"
    return text


def page_name(path: Path) -> str:
    """The README is the front page, and a listing keeps its file's suffix: `examples/tour.py`."""
    if path == README:
        return "index"
    return path.relative_to(ROOT).as_posix().removesuffix(".md").removesuffix(".rst")


def linked_from(page: Path, text: str) -> list[Path]:
    return [(page.parent / link).resolve() for link in LINK.findall(text)]


def relinked(page: Path, text: str) -> str:
    """Points each link at the page that stands for its file."""

    def replace(link: re.Match[str]) -> str:
        target = (page.parent / link[0]).resolve()
        if target.suffix in PICTURES or not target.exists():
            return link[0]
        return os.path.relpath(ROOT / f"{page_name(target)}.md", page.parent)

    return LINK.sub(replace, text)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!._]*") if path.name != "node_modules")


def add_listing(path: Path, source: Path) -> None:
    """A page that shows a file or a folder, as GitHub would."""
    name = page_name(path)
    if path.is_dir():
        links = [f"- [`{file.name}`]({path.name}/{file.name})" for file in files_in(path)]
        body = relinked(path, "\n".join(links))
    else:
        copy(path, source / name)
        body = f"{{download}}`Download this file <{path.name}>`\n\n{contents(path)}"
    # Search should find the manual's words, and not every variable of an example.
    front_matter = "---\norphan: true\nno-search: true\n---"
    write(source / f"{name}.md", f"{front_matter}\n# `{name}`\n\n{body}")


def contents(path: Path) -> str:
    text = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        return "\n\n".join(map(notebook_cell, json.loads(text)["cells"]))
    return fenced(text, path.suffix.removeprefix(".") or "text")


def notebook_cell(cell: dict[str, str]) -> str:
    text = "".join(cell["source"])
    if cell["cell_type"] == "code":
        return fenced(text, "python")
    # The page's own title is the file's name.
    return re.sub("^# ", "## ", text, flags=re.MULTILINE)


def fenced(code: str, language: str) -> str:
    return f"{FENCE}{language}\n{code.rstrip()}\n{FENCE}"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", "utf-8")


def copy(path: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, to)
