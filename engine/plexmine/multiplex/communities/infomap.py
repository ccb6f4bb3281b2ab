"""Multilayer Infomap, through its makers' package."""

import numpy as np

from plexmine.communities.infomap import infomap_package, infomap_seed, infomap_trials
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Fraction, Positive, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.multiplex.communities.modularity import MultiplexModularity, divisible_layers
from plexmine.multiplex.communities.shapes import state_result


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
    It needs the `infomap` package: `pip install infomap`.

    Args:
        relax_rate: The chance at each step that the walker may take the node's links in any layer.
        markov_time: Above 1 gives fewer and larger communities, below 1 more and smaller ones.
        directed: Let the walk follow direction if the network has it.
        starts: Keep the best of this many runs. By default from 10 on small graphs down to 1 above 50,000 edges.
        seed: Seeds the random choices.
    """
    package = infomap_package()
    multiplex = divisible_layers(graph, "multiplex_infomap", directed=directed)
    labels, codelength = -1 - np.arange(multiplex.size), None
    if multiplex.links.nnz:
        entries, node = multiplex.links.tocoo(), multiplex.node
        ends = multiplex.layer[entries.row], node[entries.row], node[entries.col]
        rows = np.column_stack([*ends, entries.data / entries.data.max()])
        network = package.Network()
        network.add_multilayer_intra_links(rows if multiplex.directed else rows[entries.row < entries.col])
        options = {"markov_time": markov_time, "num_trials": starts or infomap_trials(entries.nnz)}
        options |= {"multilayer_relax_rate": relax_rate, "seed": infomap_seed(seed)}
        found = package.run(network, two_level=True, directed=multiplex.directed, **options)
        placed = np.array([(each.layer_id, each.node_id, each.module_id) for each in found.nodes(states=True)])
        ours, theirs = multiplex.layer.astype(np.int64) << 32 | node, placed[:, 0] << 32 | placed[:, 1]
        _, states, rows = np.intersect1d(ours, theirs, return_indices=True)
        labels[states], codelength = placed[rows, 2], found.codelength
    return state_result(
        multiplex, labels, modularity=MultiplexModularity(multiplex).quality(labels), codelength=codelength
    )
