"""Communities in each period, and how they are born, merge, split and die."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from plexmine.communities.by_name import labels_by
from plexmine.core.arrays import Longs, kernel_array
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.graph import Graph
from plexmine.core.matrices import link_matrix
from plexmine.core.matrix_graph import MatrixGraph
from plexmine.core.notes import note
from plexmine.core.numbering import numbered
from plexmine.core.options import Count, Natural, Seed, Share
from plexmine.core.periods import Period
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, unknown
from plexmine.evolution.snapshots import among_themselves
from plexmine.evolution.tracking.lineages import Event, Lineages

Groups = Iterator[tuple[int, Longs, Longs]]
"""For each period that has any: its number, and the positions and labels of its memberships."""

_EVENT_TYPES = (pl.Int64, pl.String, pl.Int64, pl.Int64, pl.Int64, pl.Float64)


@analysis
def track_communities(
    graph: Graph,
    *,
    every: Period = "month",
    community_method: str = "leiden",
    options: Mapping[str, Any] | None = None,
    partition: NodeColumn | None = None,
    threshold: Share = 0.3,
    memory: Natural = 2,
    min_size: Count = 3,
    seed: Seed = 0,
) -> Result:
    """Communities in each period, followed through births, deaths, merges and splits.

    Rows `node, layer, community, time`, where `layer` names the period as the view's `slices` does, and `time` is its
    start. Each period's graph is divided on its own, without direction. A group then takes over the number of the
    earlier community that it resembles most, by the Jaccard index of their members; numbers go by first appearance.

    The part `events` has rows `time, event, community, other, shared, jaccard`. An event is a `birth`, a `death`, a
    `merge` of the community into the other, a `split` of the community from the other, a `return` after an absence, or
    a `growth` or `contraction` by over 10%. The part `sizes` has each community's size in each period, and
    `communities` its first and last period.

    Args:
        every: The length of a period, unless the view is in slices already. Periods without edges are skipped.
        community_method: An analysis that divides a graph, such as leiden, infomap or walktrap.
        options: Options for the method, such as resolution=2.
        partition: Follow these communities instead: a result with rows `node, layer, community` for the same slices,
            such as that of multiplex_leiden. They may overlap.
        threshold: The least Jaccard index at which a group continues a community.
        memory: For how many periods a community may be absent and still return under its number.
        min_size: Leave out smaller groups.
        seed: Seeds the method.
    """
    if not any(layer.timed for layer in graph.layers):
        raise PlexmineError(
            "track_communities needs edges with times, and these have none. Load them with time=COLUMN."
        )
    sliced = graph if graph.scope.slicing else graph.view(slices=every)
    periods = sliced.select(
        "SELECT CAST(layer_key AS BIGINT) AS period, layer, since AS time FROM all_layers"
        " WHERE layer_key IN (SELECT layer_key FROM view_layers) ORDER BY layer_key"
    )
    found = _found(sliced, community_method, options, seed) if partition is None else _given(sliced, partition, periods)
    lineages, pieces = Lineages(threshold, memory), []
    with Progress("Periods", periods.height) as progress:
        for period, positions, labels in found:
            groups = numbered(labels)
            large = np.bincount(groups)[groups] >= min_size
            if not large.all():
                note(f"Groups of fewer than {min_size} nodes were left out.")
            communities = lineages.advance(period, positions[large], groups[large])
            pieces.append(np.array([np.full(len(communities), period), positions[large], communities]))
            progress.advance()
    if not pieces:
        raise PlexmineError("track_communities found no timed edges between different nodes here. Widen the view.")
    rows = pl.DataFrame(dict(zip(("period", "position", "community"), np.hstack(pieces), strict=True)))
    rows = rows.join(periods, "period", maintain_order="left")
    table = rows.select(graph.node_ids.gather(rows["position"]), "layer", "community", "time")
    sizes = rows.group_by("community", "layer", "time").agg(size=pl.len().cast(pl.Int64)).sort("community", "time")
    lives = sizes.group_by("community", maintain_order=True).agg(
        first_time=pl.min("time"), last_time=pl.max("time"), periods=pl.len().cast(pl.Int64), mean_size=pl.mean("size")
    )
    events = pl.DataFrame(lineages.all_events(), dict(zip(Event._fields, _EVENT_TYPES, strict=True)), orient="row")
    events = (
        events.join(periods, "period").select("time", *Event._fields[1:]).sort("time", "event", "community", "other")
    )
    counts = {f"{kind}s": int((events["event"] == kind).sum()) for kind in ("birth", "death", "merge", "split")}
    summary = {"communities": lives.height, "periods": len(pieces), **counts}
    return Result(table, {"events": events, "sizes": sizes, "communities": lives}, summary)


def _found(sliced: Graph, method: str, options: Mapping[str, Any] | None, seed: int) -> Groups:
    links = sliced.select("SELECT layer_key, source_key, target_key, weight FROM view_layer_pairs WHERE weight <> 0")
    if links.is_empty():
        return
    links = links.sort("layer_key")
    ends = [sliced.positions_of_keys(links[end]) for end in ("source_key", "target_key")]
    weights = kernel_array(links["weight"], np.float64)
    numbers, firsts, counts = np.unique(links["layer_key"].to_numpy(), return_index=True, return_counts=True)
    for period, first, count in zip(numbers.tolist(), firsts, counts, strict=True):
        span = slice(first, first + count)
        nodes, sources, targets = among_themselves(sliced.node_count, ends[0][span], ends[1][span])
        matrix = link_matrix(len(nodes), sources, targets, weights[span], symmetric=True)
        window = MatrixGraph.within(sliced, matrix, nodes, without_direction=None)
        yield period, nodes, labels_by(window, method, seed, options)


def _given(sliced: Graph, partition: NodeColumn, periods: pl.DataFrame) -> Groups:
    rows = memberships(sliced, partition, by_layer=True)
    if "layer" not in rows.columns:
        raise PlexmineError("partition needs communities for each period: rows node, layer, community, by slices.")
    known = periods["layer"].to_list()
    if strange := sorted(set(rows["layer"].unique()) - set(known)):
        raise unknown("period", strange[0], known, "this view, whose every must match the partition's slices")
    rows = rows.join(periods, "layer").sort("period", "position", "community")
    for some in rows.partition_by("period"):
        labels = some["community"].rank("dense")
        yield some["period"][0], kernel_array(some["position"], np.int64), kernel_array(labels, np.int64)
