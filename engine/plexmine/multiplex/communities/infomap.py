"""Multilayer Infomap, through its makers' package."""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.communities.incidence import incidence
from plexmine.communities.infomap import shortest_code
from plexmine.core.checks import require_memory, require_time
from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.options import Count, Fraction, Positive, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.multiplex.communities.modularity import MultiplexModularity, divisible_layers
from plexmine.multiplex.communities.shapes import state_result
from plexmine.multiplex.states import Multiplex

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BYTES_A_STEP = 300
_SECONDS_A_STEP = 1e-5
_INSTEAD = "Use multiplex_leiden, or aggregate_communities with community_method='infomap'."


@analysis
def multiplex_infomap(
    graph: Graph,
    *,
    relax_rate: Fraction = 0.15,
    markov_time: Positive = 1.0,
    directed: bool = True,
    starts: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """Communities that give the shortest description of a random walk through the layers.

    Rows `node, layer, community`, and the part `nodes` as in `multiplex_leiden` (De Domenico et al. 2015). The summary
    has the `codelength` in bits a step. The walker teleports now and then, even without direction.
    The possible steps, which decide time and memory, number each node's links times its layers.
    It needs the `infomap` package: `pip install infomap`.

    Args:
        relax_rate: The chance at each step that the walker may take the node's links in any layer.
        markov_time: Above 1 gives fewer and larger communities, below 1 more and smaller ones.
        directed: Let the walk follow direction if the network has it.
        starts: Keep the best of this many runs. By default from 10 down to 1 above 100,000 possible steps.
        seed: Seeds the random choices.
    """
    multiplex = divisible_layers(graph, "multiplex_infomap", directed=directed)
    steps = float(np.bincount(multiplex.node)[multiplex.node] @ np.diff(multiplex.links.indptr).astype(np.float64))
    require_memory(_BYTES_A_STEP * steps, "multiplex_infomap", _INSTEAD)
    require_time(_SECONDS_A_STEP * steps * (starts or 1), "multiplex_infomap", _INSTEAD)
    labels, codelength = shortest_code(_steps(multiplex, relax_rate), multiplex.node, True, markov_time, starts, seed)
    return state_result(
        multiplex, labels, modularity=MultiplexModularity(multiplex).quality(labels), codelength=codelength
    )


def _steps(multiplex: Multiplex, relax_rate: float) -> "csr_array":
    """The chance of each step between states. The package can build these, but slowly and deaf to Ctrl-C."""
    states = incidence(multiplex.size, np.arange(multiplex.size), multiplex.node)
    steps = (1 - relax_rate) * _chances(multiplex.links) + relax_rate * (states @ _chances(states.T @ multiplex.links))
    return steps.sorted_indices()


def _chances(links: "csr_array") -> "csr_array":
    chances = links.tocsr(copy=True)
    chances.data /= chances.sum(axis=1)[entry_rows(chances)]
    return chances
