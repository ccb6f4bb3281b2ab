"""Hidden binary attributes that explain a graph's links."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, kernel_array
from plexmine.core.checks import require_edges, require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Positive, Range, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.selectors import chosen_attributes
from plexmine.core.threads import map_tasks
from plexmine.errors import PlexmineError
from plexmine.generators.attribute_guesses import attribute_guesses
from plexmine.generators.memberships import LEAST_CHANCE, Links, Posterior
from plexmine.quoting import identifier

_MOST_ATTRIBUTES = 12
_TRIAL_ROUNDS = 15


@analysis
def magfit(
    graph: Graph,
    *,
    attribute_count: Annotated[int, Range(least=0, most=_MOST_ATTRIBUTES)] = 4,
    attributes: Sequence[str] | None = None,
    penalty: Annotated[float, Range(least=0, most=1000)] = 1.0,
    starts: Annotated[int, Range(least=1, most=1000)] = 4,
    max_iterations: Count = 300,
    tolerance: Positive = 1e-5,
    seed: Seed = 0,
) -> Result:
    """The hidden attributes and affinities of a multiplicative attribute graph, by variational EM.

    Rows `attribute, share, false_false, false_true, true_false, true_true`: how common each attribute is, and its
    affinity for the source's and the target's value (Kim and Leskovec 2011). The part `nodes` has each node's chance
    of each attribute, and `trace` each round. Hidden attributes are true for the rarer side, and the strongest comes
    first. Only the product of the matrices is determined, so all are scaled to the same peak. Weights are ignored.
    The summary has the `expected_edges` among these nodes, and the `independent_edges` among nodes that draw each
    attribute by its share alone. Give the result to `mag` to draw a look-alike.

    Args:
        attribute_count: The number of hidden attributes.
        attributes: Known attributes with two values, to fit beside them. The later value counts as true, and missing
            ones are inferred.
        penalty: The weight, for each node, of the attributes' mutual information. The model takes them as independent.
        starts: How many starts to try for a few rounds before the best goes on.
        max_iterations: The most rounds.
        tolerance: Stop when a round changes the bound on the log-likelihood by less than this share.
        seed: Decides the starts.
    """
    matrix = graph.adjacency(weighted=False)
    require_edges(matrix, "magfit")
    names = chosen_attributes(graph.contents.node_attributes, attributes or [], None)
    if not 1 <= len(names) + attribute_count <= _MOST_ATTRIBUTES:
        raise PlexmineError(f"magfit takes 1 to {_MOST_ATTRIBUTES} attributes, hidden and known ones together.")
    known = np.array([_two_valued(graph, name) for name in names]).reshape(len(names), graph.node_count).T
    links, random = Links.of(matrix, graph.directed), np.random.default_rng(seed)
    require_memory(starts * (120 * graph.node_count + 40 * 2**_MOST_ATTRIBUTES), "magfit", "Lower starts.")
    free = kernel_array(np.c_[np.isnan(known), np.ones((graph.node_count, attribute_count), np.bool_)], np.bool_)
    fits = []
    for guess in attribute_guesses(matrix + matrix.T, attribute_count, starts, random):
        chances = np.clip(np.c_[np.nan_to_num(known, nan=0.5), guess], LEAST_CHANCE, 1 - LEAST_CHANCE)
        fits.append(_Fit(Posterior(links, kernel_array(chances, np.float64), free, penalty), tolerance))
    with Progress("MagFit, rounds") as progress:
        for done in range(max_iterations):
            if done == _TRIAL_ROUNDS:
                fits = [max(fits, key=_Fit.bound)]
            if not (running := [fit for fit in fits if not fit.converged]):
                break
            map_tasks(_Fit.advance, running)
            progress.advance()
    best = max(fits, key=_Fit.bound)
    if not best.converged:
        warn(f"magfit had not settled after {max_iterations} rounds. Raise max_iterations.")
    return _result(graph, best, names)


class _Fit:
    def __init__(self, posterior: Posterior, tolerance: float) -> None:
        self.posterior, self.trace, self.converged = posterior, list[dict[str, float]](), False
        self._tolerance = tolerance
        posterior.improve_affinities()

    def bound(self) -> float:
        return self.trace[-1]["lower_bound"]

    def advance(self) -> None:
        self.posterior.improve_chances()
        self.trace.append({"iteration": len(self.trace) + 1, **self.posterior.improve_affinities()})
        if len(self.trace) > 1:
            self.converged = abs(self.bound() - self.trace[-2]["lower_bound"]) <= self._tolerance * abs(self.bound())


def _two_valued(graph: Graph, name: str) -> Floats:
    """0, 1, or NaN where it is missing."""
    column = graph.node_columns(identifier(name)).to_series()
    values = column.drop_nulls().unique()
    if column.dtype.is_nested() or len(values) != 2:
        raise PlexmineError(f"magfit takes attributes with just two values, and {name} is not one. Leave it out.")
    true = values.sort()[1]
    if column.dtype != pl.Boolean:
        note(f"{name} counts as true where it is {true}.")
    return np.asarray((column == true).cast(pl.Float64))


def _result(graph: Graph, fit: _Fit, known: list[str]) -> Result:
    posterior, first = fit.posterior, len(known)
    chances, affinities = posterior.chances.copy(), posterior.affinities.copy()
    for bit in np.flatnonzero(posterior.shares[first:] > 0.5) + first:
        chances[:, bit], affinities[bit] = 1 - chances[:, bit], affinities[bit, ::-1, ::-1].copy()
    strength = np.ptp(np.log(affinities[first:]), axis=(1, 2))
    order = np.r_[np.arange(first), first + np.argsort(-strength, kind="stable")]
    chances, affinities = chances[:, order].round(8), affinities[order]
    unused = (name for number in range(1, 2 * _MOST_ATTRIBUTES) if (name := f"hidden_{number}") not in known)
    names, shares = [*known, *(next(unused) for _ in strength)], chances.mean(axis=0)
    cells = dict(
        zip(("false_false", "false_true", "true_false", "true_true"), affinities.reshape(-1, 4).T, strict=True)
    )
    both = np.c_[1 - shares, shares]
    density = np.einsum("la,lab,lb->l", both, affinities, both).prod()
    pairs = graph.node_count * (graph.node_count - 1) / (1 if graph.directed else 2)
    summary = {
        "affinity": affinities.tolist(),
        "shares": shares.tolist(),
        "nodes": graph.node_count,
        "directed": graph.directed,
        "expected_edges": posterior.expected_edges(),
        "independent_edges": float(density * pairs),
        "log_likelihood": fit.trace[-1]["log_likelihood"],
        "iterations": len(fit.trace),
        "converged": fit.converged,
    }
    parts = {
        "nodes": graph.node_table().hstack(pl.DataFrame(chances, names, orient="row")),
        "trace": pl.DataFrame(fit.trace),
    }
    return Result(pl.DataFrame({"attribute": names, "share": shares, **cells}), parts, summary)
