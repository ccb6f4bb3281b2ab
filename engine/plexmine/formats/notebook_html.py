"""The pieces of HTML that a notebook shows. Each takes plain text, which stays text.

No colour is named, so they follow the notebook's theme. Styles are inline, since notebooks drop style sheets.
"""

from collections.abc import Collection, Iterable, Sequence
from html import escape

from plexmine.quoting import printable

_LONGEST_CELL = 300
_FIGURE_SPACE, _POINT_SPACE = "\u2007", "\u2008"


def block(*pieces: str) -> str:
    # The classes keep MathJax from setting what stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{"".join(pieces)}</div>'


def heading(title: str, detail: str) -> str:
    return (
        f'<div style="margin:.3em 0"><b>{_text(title)}</b> &nbsp;<span style="opacity:.75">{_text(detail)}</span></div>'
    )


def line(text: str, label: str = "") -> str:
    start = f"<b>{_text(label)}:</b> " if label else ""
    return f'<div style="margin:.3em 0;font-size:.9em">{start}{_text(text)}</div>'


def folded(title: str, *pieces: str) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item;font-size:.9em">{_text(title)}</summary>'
    return f'<details style="margin:.3em 0">{summary}{"".join(pieces)}</details>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Collection[str] = ()) -> str:
    """Text stands on the left, and the `numeric` columns on the right with their decimal points in line."""
    body = list(rows)
    columns = []
    for place, name in enumerate(header):
        cells = [row[place] for row in body]
        is_number = name in numeric
        wraps = not is_number and max(map(len, cells), default=0) > 30
        style = (
            f"text-align:{'right' if is_number else 'left'};white-space:{'pre-wrap;min-width:16em' if wraps else 'pre'}"
        )
        texts = _on_the_point(cells) if is_number else map(_shortened, cells)
        columns.append(
            [f'<th style="{style}">{_text(name)}</th>', *(f'<td style="{style}">{_text(each)}</td>' for each in texts)]
        )
    head, *lines = [f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True)] or [""]
    style = "margin:.4em 0;width:auto;table-layout:auto;font-variant-numeric:tabular-nums"
    return f'<table style="{style}"><thead>{head}</thead><tbody>{"".join(lines)}</tbody></table>'


def _on_the_point(numbers: list[str]) -> list[str]:
    """Padded with blanks as wide as digits. Zeros would claim digits that were rounded away."""
    tails = [number.lstrip("-,0123456789") for number in numbers]
    longest = max(map(len, tails), default=0)
    return [
        number
        + (_FIGURE_SPACE * (longest - len(tail)) if tail or not longest else _POINT_SPACE.ljust(longest, _FIGURE_SPACE))
        for number, tail in zip(numbers, tails, strict=True)
    ]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


def _text(text: str) -> str:
    return escape(printable(text))
