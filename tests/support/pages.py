"""The manual's pages, and the examples in them."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DATA_SETS = ROOT / "docs/datasets.md"
LANGUAGES = ("python", "sh", "sql")

_MARK = re.compile(r"<!-- (not run|needs|within): (.+?) -->")


@dataclass
class Example:
    language: str
    code: str
    line: int
    marks: dict[str, str]
    shown: list[str] = field(default_factory=list)


@cache
def tokens(page: Path):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def examples(page: Path) -> list[Example]:
    """Each block of code, with the marks just before it and the blocks of text after it in its section."""
    found, marks, latest = [], {}, None
    for token in tokens(page):
        if token.type == "heading_open":
            latest = None
        elif token.type == "fence" and token.info in LANGUAGES:
            found.append(latest := Example(token.info, token.content, token.map[0] + 1, marks))
        elif token.type == "fence" and token.info in ("", "text") and latest:
            latest.shown += token.content.splitlines()
        marks = dict(_MARK.findall(token.content)) if token.type == "html_block" else {}
    return found


def table_rows(page: Path) -> list[list[str]]:
    """The cells of all the page's tables, as they are written."""
    rows, inside = [], False
    for token in tokens(page):
        inside = token.type == "tbody_open" or (inside and token.type != "tbody_close")
        if inside and token.type == "tr_open":
            rows.append([])
        elif inside and token.type == "inline":
            rows[-1].append(token.content)
    return rows


def commands(script: str) -> Iterator[str]:
    """A command ends at the first line at which bash misses nothing, such as a quote or the end of a here-document."""
    command = ""
    for line in script.splitlines(keepends=True):
        command += line
        if not line.endswith("\\\n") and not subprocess.run(["bash", "-nc", command], capture_output=True).stderr:
            if command.strip() and not command.startswith("#"):
                yield command
            command = ""
    assert not command, f"The shell cannot read: {command}"


def words(command: str) -> list[str]:
    """The arguments as a reader's shell would pass them."""
    return subprocess.check_output(["bash", "-uc", f"printf '%s\\0' {command}"], text=True).split("\0")[:-1]


@cache
def data_set_loads() -> dict[str, list[list[str]]]:
    """For each public database's name, the options of the `plexmine load` commands that make it."""
    loads = {}
    for example in examples(DATA_SETS):
        for command in commands(example.code):
            _, _, file, *options = words(command)
            loads.setdefault(Path(file).stem, []).append(options)
    return loads
