"""From a network to a page of findings."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

import polars as pl

from plexmine.core import display
from plexmine.core.exporting import check_not_loaded
from plexmine.core.graph import Graph
from plexmine.core.options import convert_options
from plexmine.core.registry import only_local
from plexmine.errors import PlexmineError
from plexmine.formats.output_files import check_replaceable, replacing
from plexmine.reports.findings import Finding, Section, SectionName
from plexmine.reports.inquiry import inquire, reason
from plexmine.reports.page import Card, Masthead, report_page
from plexmine.reports.study import Study

_TEXTS = dict.fromkeys(("section", "verdict", "sentence", "evidence"), pl.String())
_COLUMNS = pl.Schema({**_TEXTS, "p_value": pl.Float64(), "commands": pl.List(pl.String)})


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A notebook shows it, `save` writes it, and `table` has its sentences."""

    table: pl.DataFrame
    """Rows `section, verdict, sentence, evidence, p_value, commands`, in the order of the page."""
    _page: str
    _graph: Graph

    def save(self, path: str | os.PathLike[str]) -> Self:
        """Write the page. It replaces a file, but never a database or an input."""
        _check_file(Path(path), self._graph)
        with replacing(Path(path)) as file:
            file.write(self._page.encode())
        return self

    def to_html(self) -> str:
        return self._page

    def __repr__(self) -> str:
        found, failed = (self.table.filter(verdict=verdict) for verdict in ("finding", "failed"))
        found = found.sort(pl.col("section") == "overview", maintain_order=True)
        lines = [f"{place}. {sentence}" for place, sentence in enumerate(found["sentence"], 1)] or ["No findings."]
        return "\n".join([*lines, *(failed["sentence"] + " " + failed["evidence"]).replace("\n", " ")])

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and policy do not touch the notebook's.
        frame = 'title="Report" sandbox="allow-scripts allow-downloads" style="width: 100%; height: 720px; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self._page)}"></iframe>'


def report(
    graph: Graph, output: str | os.PathLike[str] | None = None, *, sections: Sequence[SectionName] | None = None
) -> Report:
    """One self-contained page of findings, from the analyses that suit the network.

    Each finding is a sentence with its test against chance, its picture, a short table and the command that
    reproduces it. A section that does not apply is left out, and one that fails says why.

    Args:
        sections: Only these. By default all that apply.
    """
    if not isinstance(graph, Graph):
        raise PlexmineError(f"report takes a Graph first, not {type(graph).__name__}. Use pm.open() or pm.load().")
    if graph.distributed:
        raise only_local("report")
    chosen = convert_options(report, {"sections": sections})["sections"]
    if chosen == []:
        raise PlexmineError("sections names no section. Name one or more, or leave it out to have them all.")
    if output is not None:
        _check_file(Path(output), graph)
    study = Study(graph, chosen or get_args(SectionName))
    cards = [_card(study, *each) for each in inquire(study)]
    rows = [
        (card.section.name, each.verdict, each.sentence, each.evidence, each.p_value, [s.command for s in each.steps])
        for card in cards
        for each in [card.finding]
    ]
    made = Report(pl.DataFrame(rows, _COLUMNS, orient="row"), report_page(_masthead(study, chosen), cards), graph)
    return made if output is None else made.save(output)


def _check_file(path: Path, graph: Graph) -> None:
    check_replaceable(path)
    check_not_loaded(graph, path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise PlexmineError(f"A report is a web page, so {path} must end in .html. For a PDF, print it from a browser.")


def _card(study: Study, section: Section, finding: Finding) -> Card:
    pictures, notes = [], finding.all_notes
    for result, kind in finding.figures:
        try:
            pictures.append(result.plot(kind).to_dict())
        except Exception as error:  # the finding stands without it
            notes.append(f"A picture is missing. {reason(study, error)}")
    table = None if finding.table is None else display.readable(finding.table, study.graph, finding.rows)
    return Card(section, finding, table, pictures, notes)


def _masthead(study: Study, sections: list[str] | None) -> Masthead:
    graph = study.graph
    contents, view = graph.contents, graph.scope.describe()
    kind = ["directed" if graph.directed else "undirected"]
    kind += ["signed" if study.is_signed else "weighted"] * bool(len(study.weights))
    kind += ["two-mode"] * (study.modes is not None)
    figures = {"Nodes": f"{graph.node_count:,}", "Links": f"{study.links:,}"}
    if study.links:
        figures["Kind"] = ", ".join(kind)
    if len(graph.layers) > 1:
        figures["Layers"] = f"{len(graph.layers):,}"
    if contents.node_attributes:
        figures["Attributes"] = f"{len(contents.node_attributes):,}"
    if study.span:
        figures["Time"] = " to ".join(dict.fromkeys(study.period_name(end, "day") for end in study.span[:2]))
    lines = [contents.description] if contents.description else []
    if view:
        lines.append("Only this view: " + "; ".join(f"{name} {display.cell_text(view[name])}" for name in view) + ".")
    options = {"sections": sections} if sections else {}
    if study.has_shell_commands:
        options |= {"output": "report.html"}  # type: ignore[dict-item]
        how = "Run the commands in the folder of the database. With --plot FILE, most also write their picture."
    else:
        how = "In the calls, graph is the view that this report was made from. A result's plot() gives its picture."
    title = Path(study.file).stem if study.file else "A network in memory"
    return Masthead(title, lines, figures, study.command("report", options), how)
