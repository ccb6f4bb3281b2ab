"""MOSES: highly overlapping communities under a model in which each shared community is a chance of a link."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.covers.moses_search import Cover, Gains
from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.partition import cover_result
from plexmine.core.arrays import Floats
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_REASSIGNMENTS = 10
_FEWEST_SEEDS = 500
_REGROWN = 0.3
_SECONDS_A_NEIGHBOUR = 1e-8
_GRID = np.linspace(-1, 1, 17)


class Model(NamedTuple):
    p_in: float
    p_out: float

    def gains(self, most_shared: int) -> Gains:
        return Gains(np.diff(_link_terms(*self, np.arange(most_shared + 2))), math.log1p(-self.p_in))


class Fit(NamedTuple):
    sets: NodeSets
    model: Model
    objective: float


@analysis
def moses(graph: Graph, *, iterations: Count = 20, seed: Seed = 0) -> Result:
    """Small, dense communities that may overlap heavily, by fitting a model.

    Rows `node, community` (McDaid and Hurley 2010). Two nodes that share s communities are linked with the chance
    1 - (1 - p_out)(1 - p_in)^s. Communities grow from random links and are kept if they raise the posterior, which
    also decides their number; then nodes are reassigned one by one. A node may be in none, and then has no row. The
    summary has the fitted `p_in` and `p_out`, and the `log_posterior`. Direction and weights are ignored.

    It goes beyond the authors' search in two ways, which raise the posterior: nodes are reassigned after every round,
    and in the later rounds some communities are dropped and grown anew, which is undone unless it gains.

    Args:
        iterations: The rounds of seeding. Each tries a twentieth of the links, and at least 500.
        seed: Seeds the random choices.
    """
    found = fit_cover(graph.adjacency(directed=False, weighted=False), iterations, seed)
    if len(found.sets.nodes) == 0:
        note("No group is dense enough to stand out from a random graph.")
    p_in = found.model.p_in if len(found.sets.nodes) else None
    summary: dict[str, Any] = {"p_in": p_in, "p_out": found.model.p_out, "log_posterior": found.objective}
    return cover_result(graph, found.sets.nodes, found.sets.labels, **summary)


def fit_cover(links: "csr_array", rounds: int = 20, seed: int = 0) -> Fit:
    """MOSES on a symmetric matrix."""
    cover, random = Cover(links), np.random.default_rng(seed)
    (model, objective), exploring = _refitted(cover), math.ceil(rounds / 2)
    best, kept = (model, objective), cover.saved()
    seeds = min(max(links.nnz // 40, _FEWEST_SEEDS), links.nnz)
    neighbours = 2 * np.square(np.diff(links.indptr), dtype=np.float64).sum() / max(links.nnz, 1)  # of a seed's ends
    mend = "Leave its hubs out with a view, lower iterations, or use copra."
    require_time(rounds * seeds * neighbours * _SECONDS_A_NEIGHBOUR, "moses", mend)
    with Progress("moses", rounds + _REASSIGNMENTS) as progress:
        for number in range(rounds + _REASSIGNMENTS):
            if number < rounds:
                if number < exploring or cover.count == 0:
                    # Dense ones first: a loose community over two dense ones would keep them from being found.
                    model = model._replace(p_in=0.97 - 0.94 * ((number + random.random()) / exploring % 1))
                else:
                    cover.drop(random.random(cover.count) < _REGROWN)
                cover.grow(random.integers(0, links.nnz or 1, seeds), model.gains(cover.most_shared))
                model = _pruned(cover)[0]
            cover.reassign(model.gains(cover.most_shared))
            model, objective = _pruned(cover)
            improved = objective > best[1]
            if improved:
                best, kept = (model, objective), cover.saved()
            elif number >= exploring - 1:
                cover.restore(kept)
                model = best[0]
            if number >= rounds and not improved:
                break
            progress.advance()
    return Fit(cover.sets(), *best)


def _pruned(cover: Cover) -> tuple[Model, float]:
    cover.prune(_refitted(cover)[0].gains(cover.most_shared))
    return _refitted(cover)


def _link_terms(p_in: Floats | float, p_out: Floats | float, shared: Any) -> Floats:
    """What a link adds to the log-likelihood of a graph without any, if its ends share so many communities."""
    absent = np.log1p(-p_out) + shared * np.log1p(-p_in)
    terms: Floats = np.log(-np.expm1(absent)) - absent
    return terms


def _refitted(cover: Cover) -> tuple[Model, float]:
    """The likeliest chances, on ever finer grids of their log-odds, and the log-posterior there."""
    from scipy.special import expit, gammaln

    size, sizes, links = cover.size, cover.sizes.astype(np.float64), cover.links_by_shared()
    shared = np.flatnonzero(links)
    inner_pairs, centre, reach = (sizes * (sizes - 1) / 2).sum(), np.array([0.0, -12.0]), np.array([7.0, 18.0])
    for _ in range(5):
        odds = centre[:, None] + reach[:, None] * _GRID
        p_in, p_out = expit(odds[0])[:, None], expit(odds[1])[None]
        likelihood = (_link_terms(p_in[..., None], p_out[..., None], shared) * links[shared]).sum(axis=2)
        likelihood += size * (size - 1) / 2 * np.log1p(-p_out) + inner_pairs * np.log1p(-p_in)
        row, column = np.unravel_index(likelihood.argmax(), likelihood.shape)
        centre, reach = np.array([odds[0, row], odds[1, column]]), reach / 5
    choices = gammaln(size + 2) - gammaln(sizes + 1) - gammaln(size - sizes + 1)
    return Model(*expit(centre).tolist()), float(likelihood.max() + gammaln(len(sizes) + 1) - choices.sum())
