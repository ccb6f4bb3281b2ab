"""Leiden on the links, and on further links between nodes whose smoothed attributes are similar."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import polars as pl
from scipy.sparse import csr_array, eye_array

from plexmine.attributed.features import Features, node_features
from plexmine.attributed.guided.cells import MOST_EXACT, nearest_on_sphere
from plexmine.attributed.guided.coordinates import Centred, centred_attributes, principal_directions
from plexmine.attributed.guided.dividing import Divider
from plexmine.attributed.guided.matrices import on_sphere, relative_weights, threaded_product, unit_sums, with_entries
from plexmine.attributed.guided.relevance import Grouping, Relevance, grouping_of, relevance_to
from plexmine.communities.partition import community_links, partition_result
from plexmine.core.arrays import Floats
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.notes import note
from plexmine.core.options import Count, Positive, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.measures.derived.points import Points
from plexmine.measures.derived.separation import squared_distances

_WORTH, _SHARPNESS, _SMOOTHING = 4.0, 3.0, 3
_MOST_SIMILAR, _NODES_A_SIMILAR = 30, 20
_OWN_SHARE = 0.25
# An attribute and its copy reach 0.5, and real profiles and texts 0.4. A handful of nodes reach any value by chance.
_CLEAR, _FEWEST_FOR_GROUPS = 0.55, 30
# The z-score of an attribute, and the homophily of its groups, from which these may weaken links.
_RELATED, _FOLLOWED = 3.0, 0.2
_TIE_DIRECTIONS, _TIE_SPREAD = 4, 0.05


@analysis
def attributed_leiden(
    graph: Graph,
    *,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    worth: Annotated[float, Range(least=0, most=1e6)] | None = None,
    neighbours: Count | None = None,
    dimensions: Annotated[int, Range(least=1, most=1024)] = 64,
    smoothing: Annotated[int, Range(least=0, most=100)] | None = None,
    sharpness: Annotated[float, Range(least=0, most=20)] | None = None,
    resolution: Positive = 1.0,
    seed: Seed = 0,
) -> Result:
    """Communities from links and attributes together: the method to try first.

    Rows `node, community`. Each attribute counts by how much linked nodes agree in it. The attributes are reduced to a
    few dimensions and smoothed over the links, each node is joined to its most similar ones, and Leiden divides both
    kinds of link together. The new links are weakened until the modularity is within 0.05 of that of
    `leiden`, unless the attributes form clear groups that the links follow too. Attributes in which linked nodes do not
    agree are noise, and the result is then that of `leiden`. Weights count, and direction is ignored.

    The part `attributes` has each one's `homophily`, which is its correlation across links, its `z_score` against
    shuffled values, and the `weight` that it got. The summary's modularity is that of the graph's own links.

    Args:
        attributes: Use only these. By default all that do not look like ids.
        ignore: Attributes to leave out.
        worth: The links to similar nodes weigh as much as this many real links a node, so they matter most in a sparse
            graph. By default 4 or what halving leaves of it, 8 for clear groups, and 0 for noise.
        neighbours: How many similar nodes each is joined to. By default 30, and fewer below 600 nodes.
        dimensions: How many the attributes are reduced to.
        smoothing: How often a node's attributes are averaged with its neighbours'. By default 3, or 0 for clear groups.
        sharpness: A link between nodes as different as two random ones is weakened by the factor exp(−sharpness). By
            default 3 for clear groups, and else 0. Set it to split communities by groups that the links do not follow.
        resolution: Above 1 gives more and smaller communities, below 1 fewer and larger ones.
        seed: Seeds the random choices.
    """
    links = community_links(graph, "attributed_leiden")
    features = node_features(graph, attributes, ignore, min_nodes=2)
    neighbours = neighbours or min(max(graph.node_count // _NODES_A_SIMILAR, 2), _MOST_SIMILAR)
    needed = graph.node_count * (40.0 * dimensions + 80.0 * min(neighbours, graph.node_count))
    require_memory(needed, "attributed_leiden", "Lower neighbours or dimensions.")
    testing, grouping, placing = np.random.default_rng(seed).spawn(3)
    # Threads inside BLAS would make the last digits, and so some nodes' neighbours, depend on the machine's cores.
    with libraries_on_one_thread():
        coordinates = centred_attributes(features)
        relevance = relevance_to(links, coordinates, testing)
        # Asked to sharpen, or without links, any groups count. Otherwise only those that the links follow.
        tested = relevance if links.nnz and not sharpness else None
        groups = _groups(features, coordinates, links, tested, grouping)
        clear = groups.clarity > _CLEAR and graph.node_count >= _FEWEST_FOR_GROUPS
        related, is_cautious = bool(relevance.weight.any()), worth is None and not (clear or sharpness)
        if smoothing is None:
            # Smoothing would set apart those of a clear group whose links mislead.
            smoothing = 0 if clear and tested else _SMOOTHING
        sharpness = _SHARPNESS * clear if sharpness is None else sharpness
        weights = relevance.weight if related else np.ones(len(coordinates))
        if worth is None:
            worth = _WORTH * (1 + clear) * (related or not links.nnz)
        real = _sharpened(relative_weights(links), groups, sharpness) if worth or sharpness else links
        if worth:
            places = _smoothed(Centred.joined(coordinates, weights), real, dimensions, smoothing, placing)
            similar = _similar(places, neighbours, placing)
    divider = Divider(real, resolution, seed)
    if not worth:
        labels = divider.by_links()
    elif is_cautious:
        labels, worth = divider.cautiously(similar, worth)
    else:
        labels = divider.by_both(similar * worth)
    _explain(worth, sharpness, related=related, lowered=is_cautious and related and worth < _WORTH)
    used = {
        "homophily": relevance.homophily,
        "z_score": relevance.z_score,
        "weight": weights / weights.sum() * bool(worth),
    }
    parts = {"attributes": pl.DataFrame({"attribute": features.attributes, **used})}
    chosen = {
        "worth": worth,
        "neighbours": neighbours,
        "smoothing": smoothing,
        "sharpness": sharpness,
        "clarity": groups.clarity,
    }
    return partition_result(graph, labels, parts=parts, **chosen)


def _groups(
    features: Features,
    coordinates: list[Centred],
    links: csr_array,
    tested: Relevance | None,
    random: np.random.Generator,
) -> Grouping:
    """Numbers are left out: those that correlate have a leading direction too, with no groups along it."""
    discrete = [
        each
        for index, (each, scale) in enumerate(zip(coordinates, features.scales, strict=True))
        if scale.kind != "intervals" and (tested is None or tested.z_score[index] > _RELATED)
    ]
    if not discrete:
        return grouping_of(coordinates, random)._replace(clarity=0.0)
    groups = grouping_of(discrete, random)
    if tested and groups.clarity > _CLEAR:
        places = Centred.of(csr_array(groups.places), np.asarray(groups.places.any(axis=1), np.float64))
        if relevance_to(links, [places], random).weight[0] < _FOLLOWED:
            return groups._replace(clarity=0.0)
    return groups


def _sharpened(links: csr_array, groups: Grouping, sharpness: float) -> csr_array:
    """A link of a node without values gets the mean factor."""
    sources, targets, known = entry_rows(links), links.indices.astype(np.int32), np.asarray(groups.places.any(axis=1))
    compared = known[sources] & known[targets]
    if not (sharpness and compared.any()):
        return links
    squares = squared_distances(Points.of(groups.places), sources, targets)
    # The limit keeps the links of a rare value, which lies far out, from vanishing.
    factors = np.exp(-sharpness * np.minimum(squares, 2))
    return with_entries(links, links.data * np.where(compared, factors, factors[compared].mean()))


def _smoothed(centred: Centred, links: csr_array, dimensions: int, steps: int, random: np.random.Generator) -> Floats:
    """The nodes on the unit sphere, in the directions that keep most variance when averaged over neighbours."""
    averaging = unit_sums(links + eye_array(links.shape[0], format="csr"))
    average, back = threaded_product(averaging), threaded_product(averaging.T.tocsr())
    directions = principal_directions(centred, dimensions, random, lambda each: back(average(each)))[1]
    own = on_sphere(centred.times(directions))
    # Among equal attributes the first few nodes would be everybody's nearest. Smoothed noise favours nearby nodes.
    noise = random.normal(0, _TIE_SPREAD, (len(own), _TIE_DIRECTIONS)) * own.any(axis=1, keepdims=True)
    places: np.ndarray = np.hstack([own, noise], dtype=np.float32)
    kept = _OWN_SHARE / (1 - _OWN_SHARE) * places
    for _ in range(steps):
        places = average(places)
        places += kept
        places *= 1 - _OWN_SHARE
    return on_sphere(places)


def _similar(places: Floats, k: int, random: np.random.Generator) -> csr_array:
    """Symmetric links, with a mean strength of 1."""
    placed, size = np.flatnonzero(places.any(axis=1)).astype(np.int32), len(places)
    if len(placed) < 2:
        return csr_array((size, size))
    if len(placed) > MOST_EXACT:
        note(f"Above {MOST_EXACT:,} nodes, similar nodes are sought in nearby cells only, so a few may be missed.")
    sources, targets = nearest_on_sphere(places[placed], k, random)
    chosen = csr_array((np.ones(len(sources), np.int8), (placed[sources], placed[targets])), shape=(size, size))
    return (chosen + chosen.T) * (len(placed) / max(2 * len(sources), 1))


def _explain(worth: float, sharpness: float, *, related: bool, lowered: bool) -> None:
    if not (worth or sharpness or related):
        note("Only the links were used: linked nodes are no more alike than others. Set worth to use the attributes.")
    if lowered:
        note(f"The attributes pull against the links' own groups, so worth fell to {worth:g}. Set it to overrule that.")
    if sharpness:
        note("Links between nodes in different groups of attributes were weakened. Set sharpness=0 to keep them whole.")
