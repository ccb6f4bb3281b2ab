"""A network's figures beside those of random graphs with its degrees."""

from contextlib import suppress
from typing import NamedTuple

import polars as pl

from plexmine.core.significance import STRICT_LEVEL
from plexmine.errors import PlexmineError
from plexmine.generators.rewiring_test import FEW_LINKS
from plexmine.plots.labels import number
from plexmine.reports.findings import Figure, Step
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, rough

_MEASURES = 4


class Comparison(NamedTuple):
    step: Step
    measure: str
    value: float
    random: float
    deviation: float
    p_value: float
    """Corrected for all measures, whichever of them this report shows."""

    @property
    def is_significant(self) -> bool:
        return self.p_value < STRICT_LEVEL

    @property
    def is_higher(self) -> bool:
        return self.value > self.random

    @property
    def evidence(self) -> str:
        return (
            f"{self.measure.replace('_', ' ').capitalize()} {number(self.value)}, against {number(self.random)} ± "
            f"{rough(self.deviation)} in {self.step.result.summary['draws']} random graphs with the same degrees "
            f"(t-test, {p_text(self.p_value)}, corrected for {_MEASURES} measures)."
        )

    @property
    def table(self) -> pl.DataFrame:
        return self.step.result.table.filter(measure=self.measure)

    @property
    def figure(self) -> Figure:
        """Without the uncorrected p-value, which would stand beside the sentence's."""
        return Figure.of_rows(self.step, self.table.with_columns(p_value=None))


def compare(study: Study, measure: str) -> Comparison | None:
    """None if the measure does not apply. One set of random graphs serves all measures that see the same links."""
    shape = ["degree_assortativity"]
    if study.modes is None:
        shape = ["transitivity", *shape, *["reciprocity"] * study.graph.directed]
    if measure not in (*shape, "modularity") or study.links < FEW_LINKS:
        return None
    step = None
    if {"overview", "communities"} <= set(study.sections) and study.has_bonds and not study.is_signed:
        with suppress(PlexmineError):  # weights that modularity refuses must not stop the other measures
            step = _test(study, [*shape, "modularity"])
    step = step or _test(study, ["modularity"] if measure == "modularity" else shape)
    _, value, random, deviation, p_value = step.result.table.filter(measure=measure).row(0)
    if p_value is None:
        return None
    return Comparison(step, measure, value, random, deviation, min(p_value * _MEASURES, 1.0))


def _test(study: Study, measures: list[str]) -> Step:
    if "modularity" not in measures:
        return study.run("rewiring_test", measures=measures)
    method = study.community_method if study.is_large else None
    return study.run("rewiring_test", measures=measures, community_method=method, **study.positive)
