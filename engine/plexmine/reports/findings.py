"""What a report is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import polars as pl

from plexmine.core.result import Result
from plexmine.core.significance import STRICT_LEVEL
from plexmine.plots.labels import analysis_of
from plexmine.reports.wording import p_text

if TYPE_CHECKING:
    from plexmine.reports.study import Study

SectionName = Literal["overview", "layers", "communities", "descriptions", "centrality", "votes", "time"]
Verdict = Literal["finding", "not found", "description", "failed"]

ROWS = 8


class Step(NamedTuple):
    """An analysis that was run, and how to run it again."""

    command: str
    result: Result


class Figure(NamedTuple):
    result: Result
    kind: str | None = None

    @staticmethod
    def of_rows(step: Step, rows: pl.DataFrame) -> "Figure":
        """Of some rows only, such as those that passed, with the report's level in the legend."""
        return Figure(replace(step.result, table=rows, summary={**step.result.summary, "p_level": STRICT_LEVEL}))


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

    @staticmethod
    def none_passes(step: Step, sentence: str, test: str) -> "Finding":
        """For a search of which no row is significant."""
        p_value = min(step.result.table["p_value"].drop_nulls(), default=1.0)
        return Finding("not found", sentence, f"{test} ({p_text(p_value)} at best).", [step], p_value=p_value)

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
