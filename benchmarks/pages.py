"""Reading and rewriting the generated table of a page, which lies between two comments."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parent.parent

_TABLE = re.compile(r"(?<=<!-- measured -->\n).*?(?=<!-- end -->)", re.DOTALL)


def read_rows(page: Path) -> list[list[str]]:
    lines = _TABLE.findall(page.read_text())[0].splitlines()
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines[2:]]


def write_rows(page: Path, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [row_text(columns), "|" + "---|" * len(columns), *map(row_text, rows)]
    page.write_text(_TABLE.sub(lambda _: "\n".join(lines) + "\n", page.read_text()))


def row_text(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def rounded(number: float) -> str:
    """Two significant digits, or the whole number, and never an exponent."""
    if number >= 9.95:
        return f"{number:,.0f}"
    return f"{number:.{1 - int(f'{number:.1e}'.split('e')[1])}f}"
