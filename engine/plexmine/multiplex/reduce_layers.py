"""Merging the layers that tell the least apart."""

from typing import Annotated, Literal

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import require_edges, require_memory
from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.notes import note
from plexmine.core.numbering import numbered
from plexmine.core.options import Count, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread, map_tasks
from plexmine.errors import PlexmineError, listing
from plexmine.multiplex.laplacian_entropy import MOST_SAMPLES, Effort, component_entropies
from plexmine.multiplex.layer_distances import Densities
from plexmine.multiplex.states import Multiplex
from plexmine.multiplex.supra import walkable_multiplex

# The defaults keep the work on all pairs of layers together within bounds.
_DENSE_STEPS = 1e11
_SAMPLED_NODES = 2**19
_SAMPLED_PAIRS = 50_000


@analysis
def reduce_layers(
    graph: Graph,
    *,
    linkage: Literal["ward", "average", "complete", "single"] = "ward",
    groups: Count | None = None,
    exact_size: Annotated[int, Range(least=2, most=20_000)] | None = None,
    samples: Annotated[int, Range(least=1, most=MOST_SAMPLES)] | None = None,
    seed: Seed = 0,
) -> Result:
    """Which layers can be merged while the multiplex stays as far as it can from its plain sum.

    Rows `layer, group, entropy`, with groups numbered from 0 by falling size. A layer's entropy is von Neumann's, in
    bits, of its Laplacian at a trace of 1; direction is ignored. Layers are merged step by step by their Jensen-Shannon
    distance, which adds their weights. Each level has the `quality` 1 - the mean entropy of its groups / the entropy of
    the sum of all layers, and the best is chosen, as in muxViz. Of levels that tie, it is the one with fewest groups.

    The part `levels` has each level's `groups` and `quality` and the merge that led to it, by the first layer of each
    side. `distances` has each pair of layers, from 0 if they are in proportion to 1 if they share no node. The
    summary's `reducibility` is the share of the possible merges that were made.

    The entropy of a large component is estimated. The summary's `standard_error` bounds that of the layers and groups.

    Args:
        linkage: How the distance between groups follows from those between their layers.
        groups: Merge into this many groups, whatever their quality.
        exact_size: Find the eigenvalues of components with up to this many nodes. By default it falls with the number
            of layers: 2,000 for 5 layers, 531 for 37 and 160 from about 220 on.
        samples: How many random vectors estimate a larger one. By default from 2 to 64, and fewer in large networks.
        seed: Decides those vectors.
    """
    from scipy.cluster import hierarchy

    multiplex = walkable_multiplex(graph, "reduce_layers", directed=False)
    require_edges(multiplex.links, "reduce_layers")
    if empty := np.flatnonzero(
        np.bincount(multiplex.layer, np.diff(multiplex.links.indptr), len(graph.layers)) == 0
    ).tolist():
        left_out = [multiplex.layer_names[layer] for layer in empty]
        note(f"Layers without links have no entropy, and were left out: {listing(left_out)}.")
        kept = graph.view(layers=sorted(set(multiplex.layer_names) - set(left_out)))
        multiplex = walkable_multiplex(kept, "reduce_layers", directed=False)
    names = pl.Series("layer", multiplex.layer_names)
    count = len(names)
    if groups and groups > count:
        raise PlexmineError(f"groups is {groups}, and there are only {count} layers with links.")
    require_memory(50.0 * count**2, "reduce_layers", "View fewer layers.")
    effort = _effort(multiplex, exact_size, samples, seed)
    with libraries_on_one_thread():
        densities = Densities(multiplex, effort)
        distances = densities.distances()
        tree = hierarchy.linkage(distances, linkage) if count > 1 else np.zeros((0, 4))
        sides, members = tree[:, :2].astype(np.int64), [np.array([layer]) for layer in range(count)]
        for one, other in sides:
            members.append(np.sort(np.r_[members[one], members[other]]))
        merged = map_tasks(lambda some: _summed(multiplex, some, effort), members[count:], "Merging layers")
    entropy, variance = np.concatenate([[densities.entropy, densities.variance], np.reshape(merged, (-1, 2)).T], axis=1)

    left = np.arange(count, 0, -1)
    totals = entropy[:count].sum() + np.r_[0, (entropy[count:] - entropy[sides].sum(axis=1)).cumsum()]
    quality = 1 - totals / left / entropy[-1] if entropy[-1] > 1e-12 else np.zeros(count)
    quality[np.abs(quality) < 1e-12] = 0
    merges = count - groups if groups else int(np.flatnonzero(quality >= quality.max() - 1e-12)[-1])
    group = np.arange(count)
    for index in range(count, count + merges):
        group[members[index]] = index
    if error := float(variance.max() ** 0.5):
        note(f"The entropies of components with over {effort.exact_size:,} nodes are estimates; see standard_error.")
    summary = {"groups": count - merges, "quality": float(quality[merges]), "reducibility": merges / max(count - 1, 1)}
    firsts = np.sort(np.array([each[0] for each in members])[sides], axis=1)
    parts = {"levels": _levels(names, quality, firsts, tree[:, 2]), "distances": _pairs(names, distances)}
    table = pl.DataFrame({"layer": names, "group": numbered(group), "entropy": densities.entropy})
    return Result(table, parts, summary | {"entropy_of_sum": float(entropy[-1]), "standard_error": error})


def _effort(multiplex: Multiplex, exact_size: int | None, samples: int | None, seed: int) -> Effort:
    layers = len(multiplex.layer_names)
    pairs = max(layers * (layers - 1) // 2, 1)
    usual_samples = min(_SAMPLED_NODES // int(np.diff(multiplex.start).max()), _SAMPLED_PAIRS // pairs)
    return Effort(
        exact_size or int(np.clip((_DENSE_STEPS / pairs) ** (1 / 3), 160, 2000)),
        samples or int(np.clip(usual_samples, 2, MOST_SAMPLES)),
        np.random.default_rng(seed).integers(0, 2**64, len(multiplex.ids), np.uint64),
    )


def _summed(multiplex: Multiplex, layers: Longs, effort: Effort) -> tuple[float, float]:
    """The entropy of the sum of these layers, and its variance."""
    states = np.concatenate([np.arange(*multiplex.start[layer : layer + 2]) for layer in layers])
    links, present = multiplex.links[states], np.zeros(len(multiplex.ids), np.bool_)
    present[multiplex.node[states]] = True
    nodes, place = np.flatnonzero(present).astype(np.int32), present.cumsum(dtype=np.int32) - 1
    ends = place[multiplex.node[states]][entry_rows(links)], place[multiplex.node[links.indices]]
    found = component_entropies(csr_array((links.data / links.data.sum(), ends), (len(nodes),) * 2), nodes, effort)
    return found.entropy.sum(), found.variance.sum()


def _levels(names: pl.Series, quality: Floats, firsts: Longs, heights: Floats) -> pl.DataFrame:
    merges = pl.DataFrame(
        {"layer": names.gather(firsts[:, 0]), "other_layer": names.gather(firsts[:, 1]), "distance": heights}
    )
    levels = pl.DataFrame({"groups": np.arange(len(names), 0, -1), "quality": quality})
    return levels.hstack(pl.concat([merges.clear(1), merges]))


def _pairs(names: pl.Series, distances: Floats) -> pl.DataFrame:
    earlier, later = np.triu_indices(len(names), 1)
    return pl.DataFrame({"layer": names.gather(earlier), "other_layer": names.gather(later), "distance": distances})
