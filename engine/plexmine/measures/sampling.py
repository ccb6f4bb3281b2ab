"""Node scores that are estimated from a sample of sources, and their errors."""

from typing import Annotated, Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Range
from plexmine.core.ranking import ranking

# It takes two values to see a spread, and betweenness halves its sample.
Samples = Annotated[int, Range(least=4, most=2**31 - 1)]


def covariance_of_means(first: Floats, second: Floats, products: Floats, drawn: Any, population: int) -> Floats:
    """From the sums of two quantities and of their products over a sample that was drawn without replacement."""
    spread: Floats = (products - first * second / drawn) / (drawn - 1)
    if first is second:
        spread = np.maximum(spread, 0)
    covariance: Floats = spread * (1 / drawn - 1 / population)
    return covariance


def sampled_scores(
    graph: Graph, name: str, scores: Floats, errors: Floats | None, samples: int
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The table and summary of scores, which are exact if there are no errors."""
    if errors is None:
        return ranking(graph, **{name: scores}), {"exact": True}
    note(f"The scores are estimates from {samples:,} of {graph.node_count:,} nodes; see standard_error.")
    summary = {"exact": False, "samples": samples, "largest_standard_error": float(errors.max())}
    return ranking(graph, **{name: scores}, standard_error=errors), summary
