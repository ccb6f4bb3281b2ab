"""What a report is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.labels import analysis_of

if TYPE_CHECKING:
    from plexmine.reports.study import Study

SectionName = Literal["overview", "layers", "communities", "descriptions", "centrality", "votes", "time"]
Verdict = Literal["finding", "not found", "description", "failed"]

ROWS = 8
LEVEL = 0.005
"""For each test, after its own correction. A report makes about ten, so 0.05 would find something in most noise."""


class Step(NamedTuple):
    """An analysis that was run, and how to run it again."""

    command: str
    result: Result


class Figure(NamedTuple):
    result: Result
    kind: str | None = None

    @staticmethod
    def of_rows(step: Step, rows: pl.DataFrame) -> "Figure":
        """Of some rows only, such as those that passed: pictures mark significance at a laxer level than a report."""
        return Figure(replace(step.result, table=rows))


@dataclass(frozen=True, eq=False)
class Finding:
    verdict: Verdict
    sentence: str
    evidence: str = ""
    """What the sentence rests on: its test, its interval or the figure that chance gives."""
    steps: Sequence[Step] = ()
    table: pl.DataFrame | None = None
    """Of which the first `rows` are shown."""
    figures: Sequence[Figure] = ()
    p_value: float | None = None
    notes: Sequence[str] = ()
    rows: int = ROWS

    @property
    def all_notes(self) -> list[str]:
        """A note that holds for only some of the steps names the first of those."""
        notes = {note: note for note in self.notes}
        for step in self.steps:
            for note in step.result.notes:
                is_shared = all(note in each.result.notes for each in self.steps)
                name = "" if is_shared else f" ({analysis_of(step.result).replace('_', '-')})"
                if not note.endswith("with its default options."):
                    notes.setdefault(note, type(note)(note + name))
        return list(notes.values())


Question = Callable[["Study"], Finding | None]
"""None if it does not apply."""


class Section(NamedTuple):
    name: SectionName
    title: str
    questions: dict[str, Question]
    """Each under its subject, in the words that follow "Could not examine"."""
