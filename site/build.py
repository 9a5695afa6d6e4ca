"""Builds the site in `dist/site`. `make docs` runs it, after the builds that it draws on."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from manual import ROOT, add_manual, write

SITE = ROOT / "site"
# TypeDoc needs TypeScript 6, and so has a package of its own. It reads the built declarations.
TYPEDOC = SITE / "typedoc"
OUT = ROOT / "dist/site"
# The tools' input is put together here, where TypeScript can find the packages that it imports.
WORK = ROOT / "target/site"
RUSTDOC = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "doc"


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"The site was not built, because {Path(command[0]).name} failed.")


def build_pages() -> None:
    source = WORK / "source"
    shutil.copytree(SITE / "source", source)
    add_manual(source)
    options: list[str | Path] = ["--conf-dir", SITE, "--doctree-dir", WORK / "doctrees"]
    run(Path(sys.executable).with_name("sphinx-build"), "-q", "-W", *options, source, OUT)


def typed_entries() -> dict[str, Path]:
    """Each name that a user can import from the npm package, with its declarations."""
    exports = json.loads((ROOT / "package.json").read_text("utf-8"))["exports"]
    entries = {}
    for subpath, conditions in exports.items():
        if isinstance(conditions, dict):
            for types in sorted(ROOT.glob(conditions["default"]["types"])):
                language = types.name.removesuffix(".d.ts")
                entries["daybits" + subpath.removeprefix(".").replace("*", language)] = types
    return entries


def build_js_reference() -> None:
    """TypeDoc would name a module after its file, so each entry gets a file that gives its name."""
    files = []
    for name, types in typed_entries().items():
        module = json.dumps(types.as_posix().removesuffix(".d.ts") + ".js")
        lines = [f"/** @module {name} */", f"export * from {module};"]
        if "export default" in types.read_text("utf-8"):
            lines.append(f"export {{ default }} from {module};")
        files.append(WORK / f"entries/{name}.ts")
        write(files[-1], "\n".join(lines))
    run(TYPEDOC / "node_modules/.bin/typedoc", "--options", TYPEDOC, "--out", WORK / "js", *files)


def build_live_calendar() -> None:
    options = ["--bundle", "--minify", "--log-level=warning", f"--outdir={OUT}"]
    run(ROOT / "node_modules/.bin/esbuild", *options, SITE / "live-calendar.ts")


def add_part(built: Path, folder: Path) -> None:
    """Copies what another tool built, and ends each of its pages with a way back."""
    shutil.copytree(built, folder, dirs_exist_ok=True)
    for original in built.rglob("*.html"):
        name = original.relative_to(built)
        home = "../" * len((folder / name).parent.relative_to(OUT).parts)
        with open(folder / name, "a", encoding="utf-8") as page:
            page.write(f'<link rel="stylesheet" href="{home}_static/back.css">')
            page.write(f'<a id="back-to-manual" href="{home}index.html">Back to the manual</a>')


def main() -> None:
    for folder in (WORK, OUT):
        shutil.rmtree(folder, ignore_errors=True)
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(step) for step in (build_pages, build_js_reference)]
    for build in builds:
        build.result()
    build_live_calendar()

    # Each of these replaces a page of `source/`, which gave it a place in the navigation.
    add_part(WORK / "js", OUT / "reference/js")
    add_part(RUSTDOC, OUT / "reference/rust")
    add_part(ROOT / "dist/playground", OUT / "playground")
    print("Open dist/site/index.html.")


if __name__ == "__main__":
    main()
