"""The main figures of each layer."""

import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result

_STRUCTURE = {
    "components": pl.Int64,
    "largest_component": pl.Int64,
    "transitivity": pl.Float64,
    "mean_distance": pl.Float64,
    "diameter": pl.Int64,
}


@analysis
@distributed("structure")
def layer_summary(graph: Graph, *, structure: bool = False, samples: Count | None = None, seed: Seed = 0) -> Result:
    """Each layer's size, density and degrees, and what only it has.

    A row a layer. `nodes` are those with a link in it, and `density`, `mean_degree`, `degree_deviation` and
    `largest_degree` refer to them. Links are those of the simple graph, without weights. `exclusive_nodes` are in no
    other layer, and `exclusive_links` join pairs that no other layer links in either direction.

    Args:
        structure: Add `components, largest_component, transitivity, mean_distance, diameter`, as `overview` defines
            them. The stored macro lacks this option.
        samples: With structure, measure a layer's distances from only this many random nodes. By default as in
            `hop_plot`.
        seed: Decides which nodes are drawn.
    """
    table = graph.query("multiplex/layer_summary")
    return Result(table.hstack(_structure(graph, samples, seed)) if structure else table)


def _structure(graph: Graph, samples: int | None, seed: int) -> pl.DataFrame:
    # Imported here, so that the figures from SQL start without the compiler.
    import numpy as np

    from plexmine.measures.clustering import clustering_of
    from plexmine.measures.components import weak_labels
    from plexmine.measures.hop_plot import hop_counts
    from plexmine.measures.links import Links
    from plexmine.multiplex.states import multiplex_of

    multiplex, rows = multiplex_of(graph, directed=False, weighted=False), []
    with Progress("Layers", len(graph.layers)) as progress:
        for layer in range(len(graph.layers)):
            _, links = multiplex.block(layer)
            sizes, hops = np.bincount(weak_labels(links)), hop_counts(Links(links, links), samples, seed)
            if not hops.exact:
                note("Some layers' distances are estimates from a sample of nodes, and their diameter a lower bound.")
            components = int(np.count_nonzero(sizes)), int(sizes.max(initial=0))
            rows.append((*components, clustering_of(links).transitivity, hops.mean_distance, hops.diameter))
            progress.advance()
    return pl.DataFrame(rows, _STRUCTURE, orient="row")
