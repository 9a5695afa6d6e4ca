"""Writes a backup for the command, and reads a report as its reader would."""

import html
import re
from pathlib import Path

from sample import rdb_of


def write_backup(values, taken=None, name="dump.rdb"):
    """`taken` is an instant, which goes where Redis puts its own."""
    file = rdb_of(values)
    field = b"\xfa\x05ctime\xc2" + int(taken.timestamp()).to_bytes(4, "little") if taken else b""
    Path(name).write_bytes(file[:9] + field + file[9:])


def words_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


class Page:
    def __init__(self, path="report.html"):
        self.markup = Path(path).read_text("utf-8").partition("</style>")[2]
        self.text = words_of(self.markup)
        self.doubts = words_of("".join(re.findall(r'"doubts">(.*?)</section>', self.markup)))

    def tile(self, name):
        """The lines of the first tile with this name."""
        inside = re.search(rf"<dt>{name}</dt>(.*?)</div>", self.markup)[1]
        return [words_of(line) for line in re.findall(r"<dd.*?</dd>", inside)]

    def table(self, name):
        """The rows of the first table with this name, by their first cell."""
        body = re.search(rf'aria-label="{name}".*?<tbody>(.*?)</tbody>', self.markup)[1]
        rows = (re.findall(r"<t[hd]\b.*?</t[hd]>", row) for row in body.split("</tr>")[:-1])
        return {words_of(first): [*map(words_of, cells)] for first, *cells in rows}
