"""A report as HTML. All text passes `_text`, so that none of it can become markup."""

import html
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

import polars as pl

from plexmine.core.display import cell_text
from plexmine.core.notes import Caution
from plexmine.core.significance import STRICT_LEVEL
from plexmine.plots.labels import in_words, number, shortened
from plexmine.plots.page import holder, page
from plexmine.quoting import printable
from plexmine.reports.findings import Finding, Section, Verdict
from plexmine.reports.stylesheet import STYLESHEET
from plexmine.reports.wording import p_text
from plexmine.version import VERSION

_LONGEST_CELL = 200
_LABELS: dict[Verdict, str] = {
    "finding": "Finding",
    "not found": "Not found",
    "description": "Description",
    "failed": "Failed",
}


class Card(NamedTuple):
    """A finding with all that the page shows of it."""

    section: Section
    finding: Finding
    table: pl.DataFrame | None
    pictures: list[dict[str, Any]]
    notes: list[str]


class Masthead(NamedTuple):
    title: str
    lines: list[str]
    figures: Mapping[str, str]
    command: str
    how_to_run: str


def report_page(masthead: Masthead, cards: Sequence[Card]) -> str:
    numbered = list(enumerate(cards, 1))
    sections = [
        _tag("section", _tag("h2", _text(title)), *(_card(*each) for each in group))
        for title, group in groupby(numbered, lambda each: each[1].section.title)
    ]
    # The laws of the overview hold in most networks, so what is particular to this one comes before them.
    body = _tag(
        "main",
        _header(masthead),
        _summary(sorted(numbered, key=lambda each: each[1].section.name == "overview")),
        *sections,
        _footer(masthead),
    )
    return page(f"{printable(masthead.title)}: a plexmine report", body, STYLESHEET)


def _header(masthead: Masthead) -> str:
    figures = (
        _tag("div", _tag("dt", _text(name)), _tag("dd", _text(value))) for name, value in masthead.figures.items()
    )
    lines = (_tag("p", _text(line)) for line in masthead.lines)
    return _tag(
        "header", _tag("p.kicker", "Network report"), _tag("h1", _text(masthead.title)), *lines, _tag("dl", *figures)
    )


def _summary(numbered: Sequence[tuple[int, Card]]) -> str:
    def items(verdict: Verdict, *, evidence: bool) -> list[str]:
        return [
            _tag(
                "li",
                f'<a href="#item-{place}">{_text(card.finding.sentence)}</a>',
                _tag("p.evidence", _text(card.finding.evidence)) * evidence,
            )
            for place, card in numbered
            if card.finding.verdict == verdict
        ]

    found, absent, failed = (
        items("finding", evidence=True),
        items("not found", evidence=False),
        items("failed", evidence=True),
    )
    pieces = [_tag("h2", "Findings")]
    if found:
        pieces.append(_tag("ol.findings", *found))
    else:
        pieces.append(_tag("p.nothing", "Nothing that was tested stands out from chance." if absent else "None."))
    for title, lines in (("Looked for, and not found", absent), ("Failed", failed)):
        if lines:
            pieces += [_tag("h3", title), _tag("ul", *lines)]
    return _tag("section.summary", *pieces)


def _card(place: int, card: Card) -> str:
    finding = card.finding
    claim = [_tag("p.verdict", _LABELS[finding.verdict]), _tag("h3", _text(finding.sentence))]
    claim += [_tag("p.evidence", _text(finding.evidence))] * bool(finding.evidence)
    pictures = [_tag("figure", holder(spec)) for spec in card.pictures]
    tables = [] if card.table is None else [_table(card.table)]
    pieces = [_tag("div.claim", *claim), _tag("div.exhibits", *pictures, *tables)]
    if card.notes:
        notes = (_tag("li.caution" if isinstance(note, Caution) else "li", _text(note)) for note in card.notes)
        pieces.append(_tag("ul.notes", *notes))
    pieces += _commands(step.command for step in finding.steps)
    return f'<article id="item-{place}" class="{finding.verdict.replace(" ", "-")}">{"".join(pieces)}</article>\n'


def _table(table: pl.DataFrame) -> str:
    kinds = [".number" * type.is_numeric() for type in table.dtypes]
    head = (_tag(f"th{kind}", _text(in_words(name))) for name, kind in zip(table.columns, kinds, strict=True))
    rows = (
        _tag("tr", *(_tag(f"td{kind}", _text(_cell(*cell))) for cell, kind in zip(row.items(), kinds, strict=True)))
        for row in table.rows(named=True)
    )
    return _tag("div.table", _tag("table", _tag("thead", _tag("tr", *head)), _tag("tbody", *rows)))


def _cell(column: str, value: object) -> str:
    match value:
        case str() if column in ("measure", "model"):
            return in_words(value)
        case float() if column == "p_value":
            return p_text(value).removeprefix("p ").removeprefix("= ")
        case int() | float() if not isinstance(value, bool):
            return number(value)
        case datetime():
            return str(value).removesuffix(" 00:00:00")
    return shortened(cell_text(value), _LONGEST_CELL)


def _commands(commands: Iterable[str]) -> list[str]:
    # Not through `_text`: a line break inside quotes must be pasted as one.
    lines = [_tag("code", html.escape(command).replace("\r", "&#13;")) for command in commands]
    return [_tag("div.commands", *lines)] * bool(lines)


def _footer(masthead: Masthead) -> str:
    reading = (
        f"A finding passed its test at {STRICT_LEVEL}, after correction for all that the test tried. An unusual period "
        "has no such test: it passed twice its alarm threshold. A finding says what goes together, not why. "
        "A description is a plain measurement, or a difference that is real but slight. What was not found may still "
        "be there, but too weak to tell from chance. Tables show a few of the rows that their commands give."
    )
    return _tag(
        "footer",
        _tag("h2", "How to read this"),
        _tag("p", reading),
        _tag("p", _text(masthead.how_to_run), f" This page was made by plexmine {VERSION} with:"),
        *_commands([masthead.command]),
    )


def _tag(selector: str, *content: str) -> str:
    name, _, style = selector.partition(".")
    return f"""<{name}{f' class="{style}"' * bool(style)}>{"".join(content)}</{name}>"""


def _text(text: str) -> str:
    return html.escape(printable(text))
