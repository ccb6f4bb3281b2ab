"""The words and numbers in a picture."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import altair as alt
import polars as pl

from plexmine.core.display import cell_text, readable
from plexmine.core.graph import Graph
from plexmine.core.result import Result
from plexmine.quoting import printable

LETTER, LINE = 6.6, 14
"""The pixels that a letter takes on average, and a line."""
_INHERITED = re.compile(r"__\w+__|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to\w*String|valueOf")


class Colours(NamedTuple):
    """A legend: the colour of each value of a column, in the order in which to list them."""

    title: str | None
    column: str
    by_value: Mapping[str, str]

    def encoding(self, **legend: object) -> alt.Color:
        scale = {"domain": list(self.by_value), "range": list(self.by_value.values())}
        # A field's own title would be written into an expression. That of a legend or an axis is only text.
        return alt.Color(f"{self.column}:N", scale=scale, legend={"title": self.title, **legend})


def heading(title: str, *sentences: str | None) -> alt.Title:
    """A title over these sentences, both wrapped to the width of a picture."""
    subtitle = " ".join(sentence for sentence in sentences if sentence)
    return alt.Title(wrapped(title, 76, 3), subtitle=wrapped(subtitle, 112, 6) if subtitle else alt.Undefined)


def subheading(title: str) -> alt.Title:
    """For one of several charts in a picture."""
    return alt.Title(shortened(title, 60), fontSize=13, frame="group", offset=4)


def wrapped(text: str, letters: int, most_lines: int = 8) -> list[str]:
    """Lines of at most so many letters. They break between clauses where they can, such as before an AND."""
    lines: list[str] = []
    for clause in re.split(r" (?=AND |OR |– |implies )|(?<=;) ", printable(text[: 2 * letters * most_lines])):
        if lines and len(lines[-1]) + len(clause) < letters:
            lines[-1] += " " + clause
        else:
            lines += textwrap.wrap(clause, letters, break_on_hyphens=False)
    return [*lines[: most_lines - 1], lines[most_lines - 1] + "…"] if len(lines) > most_lines else lines or [""]


def shortened(text: str, letters: int) -> str:
    """One line. It keeps both ends, since long names often differ only in the last letters."""
    if len(text) > letters:
        text = text[: letters - 1 - letters // 3] + "…" + text[-(letters // 3) :]
    return printable(text)


def scale_names(names: Iterable[str], letters: int) -> list[str]:
    """Users' names as the values of a scale: short, and yet all different.

    An unseen space tells apart those that look alike, and marks those on which Vega fails since every JavaScript
    object has them.
    """
    uses: Counter[str] = Counter()
    marked = []
    for name in (shortened(name, letters) for name in names):
        marked.append(name + "\u200b" * (uses[name] + bool(_INHERITED.fullmatch(name))))
        uses[name] += 1
    return marked


def node_names(graph: Graph | None, ids: Iterable[str]) -> list[str]:
    """What to call these nodes: by their `node_label`, with the id where that is missing or another has it too."""
    ids = list(ids)
    rows = readable(pl.DataFrame({"node": list(dict.fromkeys(ids))}, {"node": pl.String}), graph, None).rows()
    names = {row[0]: row[0] if row[-1] in (None, "") else str(row[-1]) for row in rows}
    uses = Counter(names.values())
    return [names[node] if uses[names[node]] == 1 or names[node] == node else f"{names[node]} ({node})" for node in ids]


def pair_names(graph: Graph | None, pairs: pl.DataFrame, between: str) -> pl.Series:
    """Each row's `source` and `target` by name, with this between them."""
    names = node_names(graph, [*pairs["source"], *pairs["target"]])
    return pl.Series([f"{names[row]} {between} {names[pairs.height + row]}" for row in range(pairs.height)])


def in_words(name: str) -> str:
    """A column's or an analysis's name as the start of a sentence."""
    words = re.sub(r"\b(nmi|ari|auc|mae|rmse|odf|f1)\b", lambda found: found[0].upper(), name.replace("_", " "))
    words = words.replace("pagerank", "PageRank").replace("folkrank", "FolkRank").replace("p value", "p-value")
    words = words.replace("jaccard", "Jaccard")
    return words if words.startswith("p-") else words[:1].upper() + words[1:]


def number(value: float | None, *, percent: bool = False) -> str:
    """With three digits that count, or all before the point."""
    if value is None or value != value:
        return "–"
    if percent:
        return number(float(f"{100 * value:.{2 if abs(value) < 0.995 else 3}g}")) + "%"
    text = f"{value:,.0f}" if 99.95 <= abs(value) < 1e12 else f"{value + 0:.3g}"
    return text.replace("e-0", "e-").replace("-", "−").replace("inf", "∞")


def numbers(values: pl.Series, *, percent: bool = False) -> list[str]:
    """A column of them, with equally many decimals where that leaves each a digit that counts."""
    listed = values.to_list()
    sizes = [abs(value) for value in listed if value is not None and math.isfinite(value)]
    if percent or all(size % 1 == 0 for size in sizes) or not 0.001 <= max(sizes) < 100:
        return [number(value, percent=percent) for value in listed]
    decimals = 2 - math.floor(math.log10(max(sizes)))
    return [
        f"{value:.{decimals}f}".replace("-", "−") if value and 10**-decimals <= abs(value) < 100 else number(value)
        for value in listed
    ]


def first_of(shown: int, total: int, things: str, which: str = "first") -> str | None:
    """The sentence that owns up to rows that were left out."""
    return f"The {which} {shown:,} of {total:,} {things}." if shown < total else None


def tooltips(rows: pl.DataFrame, columns: Iterable[str]) -> tuple[list[pl.Series], list[alt.Tooltip]]:
    """These columns as text to add to a chart's data, and the tooltip that shows them. Their names must be ours."""
    present = [column for column in dict.fromkeys(columns) if column in rows.columns]
    texts = [pl.Series(f"{name}_tip", [cell_text(value)[:2000] for value in rows[name].to_list()]) for name in present]
    return texts, [alt.Tooltip(f"{name}_tip:N", title=in_words(name)) for name in present]


def finite(column: str) -> pl.Expr:
    """As a number that JSON can hold, or else null."""
    values = pl.col(column).cast(pl.Float64)
    return pl.when(values.is_finite()).then(values)


def options_in(result: Result) -> Mapping[str, Any]:
    return result.run.options if result.run else {}


def analysis_of(result: Result) -> str:
    return result.run.analysis if result.run else ""
