"""Quasi-cliques in several layers at once, with edges of similar weight."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from plexmine.attributed.described.clusters import CONTAINED, Cluster, Powers, aim_at, best_clusters
from plexmine.attributed.described.dimensions import ROUNDING, Dimensions, conjunction, quartile_range
from plexmine.attributed.described.holdings import edge_ends
from plexmine.attributed.described.limits import MAX_STEPS, TIME_LIMIT, Clock, Gamma, GroupSize, at_largest_size
from plexmine.attributed.described.results import Group, degree_density, described_result
from plexmine.attributed.described.states import Layers, attribute_layers, joined, states_of
from plexmine.communities.covers.degree_quasi_cliques import links_needed
from plexmine.core.arrays import Floats, Ints
from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.matrices import link_matrix
from plexmine.core.notes import note
from plexmine.core.options import Count, NonNegative, Positive, Share
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS, Selector
from plexmine.core.selectors import describe_nodes
from plexmine.errors import PlexmineError, unknown
from plexmine.multiplex.states import Multiplex, multiplex_of
from plexmine.quoting import literal

_LAYER_COLUMNS = {"rank": pl.Int64, "layer": pl.String, **dict.fromkeys(["degree_density", "low", "high"], pl.Float64)}


@analysis
def mimag(
    graph: Graph,
    *,
    k: Count | None = 10,
    min_size: GroupSize | None = None,
    min_layers: Count = 2,
    gamma: Gamma = 0.5,
    spread: NonNegative = 1.0,
    max_range: Mapping[str, NonNegative] | None = None,
    edge_overlap: Share = 0.25,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    max_steps: Count | None = MAX_STEPS,
    time_limit: Positive | None = TIME_LIMIT,
) -> Result:
    """Groups that are tight in several layers, with edges of similar weight in each.

    MiMAG (Boden, Günnemann, Hoffmann and Seidl 2012), by exhaustive search. A cluster has all the layers in which each
    member is linked to a share `gamma` of the others, and the weights of those links lie within a range. Its quality is
    size · layers · mean density, with the smallest share of a member as the density. Going by falling quality, a
    cluster is dropped if a kept one has `edge_overlap` of its edges, as a mean over its layers. Direction is ignored.

    If the view has fewer layers than `min_layers`, or `attributes` is given, node attributes are layers too: each
    category, tag or number has the links whose ends agree on it, as in `gamer`.

    Rows `rank, description, predicate, length, matches, size, edges, quality, density, conductance, density_p_value`,
    counted on the union of the layers. The part `members` has rows `rank, node`, and `layers` has rows `rank, layer,
    degree_density, low, high` with the range of the weights. `ranges` has the `max_range` of each layer and number.

    Args:
        k: How many clusters to return. Without a value, all.
        min_size: The fewest members. By default 8, or the largest size below that at which there is a cluster.
        min_layers: The fewest layers of a cluster.
        gamma: The share of the other members to which each must be linked.
        spread: By how much the weights within a cluster may differ, in interquartile ranges of their layer.
        max_range: That limit for single layers or numeric attributes, in their own unit.
        edge_overlap: The share of its edges that a redundant cluster has in common with a kept one.
        attributes: Make layers of these node attributes.
        ignore: Make no layers of these.
        max_steps: Go on greedily once the searches around 16 nodes take more steps than this, as in dense networks.
            Unlike a time limit, it gives the same rows on any machine. Without a value, the search stays exact.
        time_limit: Stop searching after this many seconds, with the best found so far.
    """
    multiplex, clock, given = multiplex_of(graph, directed=False), Clock(time_limit, max_steps), max_range or {}
    require_edges(multiplex.links, "mimag")
    names, (source, target) = multiplex.layer_names, edge_ends(multiplex.links)
    weights = multiplex.links[source, target].astype(np.float64)
    width = _widths(multiplex, multiplex.layer[source], weights, spread, given)
    layers = Layers(multiplex.node, multiplex.layer, source, target, (weights, weights), ROUNDING * width)
    links = link_matrix(graph.node_count, multiplex.node[source], multiplex.node[target], None, symmetric=True)
    ranges, dimensions = pl.DataFrame({"attribute": names, "max_range": width}), None
    of_attributes = {name: each for name, each in given.items() if name not in names}
    if attributes is not None or len(names) < min_layers:
        if not graph.contents.node_attributes:
            raise PlexmineError(
                f"mimag needs {min_layers} layers, or node attributes to make layers of, and this view has "
                f"{len(names)} and none. Load more layers, or lower min_layers."
            )
        dimensions = Dimensions(describe_nodes(graph, attributes, ignore, None, DEFAULT_BINS), spread, of_attributes)
        layers = joined(layers, attribute_layers(dimensions, dimensions.agreeing_ends(links)))
        ranges = pl.concat([ranges, dimensions.ranges()])
        note("Node attributes count as layers: each has the links whose ends agree on it.")
    elif of_attributes:
        raise unknown("layer", next(iter(of_attributes)), names, "max_range")

    def search(size: int) -> list[Cluster]:
        states = states_of(layers, graph.node_count, links_needed(gamma, size), min_layers)
        aim = aim_at(states, gamma, size, min_layers, Powers(), alike=len(names) == 1)
        return best_clusters(states, aim, CONTAINED._replace(edges=edge_overlap), k, clock)

    clusters, min_size = at_largest_size(search, min_size, 8, clock)
    groups, rows = [], []
    for rank, cluster in enumerate(clusters, 1):
        members, own = cluster.members, np.array(cluster.dimensions)
        conditions, found = _in_layers(multiplex, own[own < len(names)], members)
        by_value = dimensions.conditions(own[own >= len(names)] - len(names), members) if dimensions else []
        density = degree_density(links[members][:, members])
        found += [(each.description, density, None, None) for each, _ in by_value]
        quality = len(members) * sum(each[1] for each in found)
        groups.append(Group(members, conjunction(conditions + by_value), quality))
        rows += [(rank, *each) for each in found]
    complete = clock.report("mimag", "raise gamma or min_layers")
    if complete and not clusters:
        note(
            f"No {min_size} nodes are that dense in {min_layers} layers. Lower min_size or min_layers, or raise spread."
        )
    summary = {"layers": len(layers.width), "min_size": min_size, "complete": complete}
    by_layer = pl.DataFrame(rows, _LAYER_COLUMNS, orient="row")
    return described_result(
        graph, links, groups, {}, summary, layers=by_layer, ranges=ranges.rename({"attribute": "layer"})
    )


def _widths(multiplex: Multiplex, layer: Ints, weights: Floats, spread: float, given: Mapping[str, float]) -> Floats:
    """Edges come in the order of their layers."""
    by_layer = np.split(weights, np.searchsorted(layer, np.arange(1, len(multiplex.layer_names))))
    usual = [spread * quartile_range(each) for each in by_layer]
    return np.array([given.get(name, each) for name, each in zip(multiplex.layer_names, usual, strict=True)], float)


def _in_layers(
    multiplex: Multiplex, layers: Ints, members: Ints
) -> tuple[list[tuple[Selector, Ints]], list[tuple[str, float, float | None, float | None]]]:
    """For each layer, the condition of having a link in it, and the members' density and weights there."""
    conditions = []
    found: list[tuple[str, float, float | None, float | None]] = []
    for layer in layers.tolist():
        name, (nodes, block) = multiplex.layer_names[layer], multiplex.block(layer)
        places = np.searchsorted(nodes, members)
        inner = block[places][:, places]
        ends = f"SELECT unnest([source, target]) FROM edges WHERE layer = {literal(name)} AND source <> target"
        conditions.append((Selector("", f"linked in {name}", f"node IN ({ends})", ()), nodes))
        found.append((name, degree_density(inner), float(inner.data.min()), float(inner.data.max())))
    return conditions, found
