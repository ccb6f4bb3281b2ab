"""Described groups of transitions that deviate from all of them, or conform."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import Bools, Longs
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Fraction, Permutations, Positive, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins
from plexmine.errors import unknown
from plexmine.patterns.coding import numbered
from plexmine.patterns.edge_rows import EdgeRows, describe_edges
from plexmine.patterns.items import items_from
from plexmine.patterns.search import Goal
from plexmine.patterns.significance import note_if_insignificant
from plexmine.patterns.trails.chain import chain_of
from plexmine.patterns.trails.counts import arcs_of, require_counts, weights_of
from plexmine.patterns.trails.trail_search import TrailSearch
from plexmine.quoting import literal

_COLUMNS = {
    "rank": pl.Int64,
    **dict.fromkeys(["description", "predicate"], pl.String),
    **dict.fromkeys(["size", "trails"], pl.Int64),
    **dict.fromkeys(["quality", "p_value"], pl.Float64),
}


@analysis
def exceptional_trails(
    graph: Graph,
    *,
    quality: Literal["evidence", "qap"] = "evidence",
    find: Literal["deviating", "conforming"] = "deviating",
    k: Count = 10,
    min_size: Count = 20,
    max_length: Count = 3,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
    trail: str | None = None,
    per_layer: bool = False,
    loops: bool = True,
    prior: Annotated[float, Range(least=1e-3, most=10**6)] = 10.0,
    keep_redundant: bool = False,
    max_overlap: Fraction | None = None,
    time_limit: Positive | None = None,
    pruning: bool = True,
    permutations: Permutations = 0,
    seed: Seed = 0,
) -> Result:
    """Which kinds of trails go their own way, or the usual way, in words.

    Finds the k descriptions of edges whose `transition_matrix` is least or most like that of all edges, by exhaustive
    search (exceptional link trails; Atzmueller 2016).

    Rows `rank, description, predicate, size, trails, quality, p_value`, where `predicate` is a SQL condition on `edges`
    and `size` counts those. `p_value` bounds the chance that any description would deviate or conform so clearly if
    attributes were dealt out to whole trails at random. It is NULL for a description of where a transition ends. The
    part `transitions` has rows `rank, source, target, weight, expected`: each subgroup's ten steps that are most in
    excess of what all trails do from the same source.

    Args:
        quality: evidence is the log Bayes factor for the subgroup having a Markov chain of its own, against its
            following that of all edges. qap is the correlation of its counts with all counts, which rises with size.
        find: deviating puts high evidence or a low correlation first, and conforming the opposite.
        k: How many subgroups to return.
        min_size: The fewest transitions of a subgroup.
        max_length: The most selectors in a description.
        attributes: Use only these attributes. By default those of the edges, and the layer. A node attribute is taken
            at both ends, or as source.x at one.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `edges`.
        bins: Into how many bins of equal size a numeric attribute is cut.
        trail: The edge attribute that tells which transitions depend on each other, such as a user. By default
            `trail`, if there is one.
        per_layer: Search each layer by itself, against its own transitions. The tables then begin with `layer`.
        loops: Count self-loops.
        prior: For the evidence: as how many transitions from each place the chain of all edges counts in the prior of
            the subgroup's own. A higher value suits slight deviations of large subgroups.
        keep_redundant: Give the textbook top k. By default a description must beat every shorter one that it
            contains, and each subgroup appears once.
        max_overlap: Pass over a subgroup whose Jaccard overlap with a better one in the result is above this.
        time_limit: Stop searching after this many seconds, with the best found so far.
        pruning: Skip what optimistic estimates rule out. The answer is the same without, but slower.
        permutations: Take `p_value` from this many searches with the attributes shuffled among trails of like length.
        seed: Of the order in which the test takes the trails, and of the shuffling.
    """
    deadline = None if time_limit is None else time.monotonic() + time_limit
    goal = Goal(k, max_length, None if keep_redundant else 0.0, max_overlap, pruning, deadline)
    trail = _trail_attribute(graph, trail)
    own = [name for name in graph.contents.edge_attributes if name not in ("trail", trail)]
    unnamed = {"trail", trail} & graph.contents.edge_attributes.keys() - set(attributes or ())
    ignored = [*(ignore or ()), *filter(None, unnamed), *["layer"] * per_layer]
    along = ["step" if "step" in graph.contents.edge_attributes else "time"] * bool(permutations)
    has_own = bool(own or selectors) or (len(graph.layers) > 1 and not per_layer)
    read = sorted({"weight", *along, *filter(None, [trail])})
    edges = describe_edges(graph, attributes, ignored, selectors, bins, read=read, ends=not has_own)
    weights = weights_of(graph, edges.table)
    counted = (weights != 0) & (loops | (edges.source != edges.target))
    require_counts(weights[counted], "exceptional_trails")

    groups = list(_groups(graph, edges, counted, per_layer))
    tables, parts, searches = [], [], []
    for layer, events in groups:
        is_all = len(events) == len(weights)
        items = items_from(edges.columns if is_all else [each.take(events) for each in edges.columns], min_size)
        table = edges.table[events]
        chain = chain_of(arcs_of(graph, edges.source[events], edges.target[events], table), graph.node_count)
        trails = numbered(table[trail]) if trail else np.arange(len(events))
        search = TrailSearch(items, chain, trails, min_size, quality, find, prior, loops)
        found = search.run(goal)
        if permutations:
            p_values = search.shuffled_p_values(goal, numbered(table[along[0]]), permutations, seed, len(groups))
        else:
            p_values = search.p_values(max_length, seed, len(groups))
        rows = []
        for rank, (each, p_value) in enumerate(zip(found, p_values, strict=True), 1):
            description, predicate = items.describe(each.pattern)
            predicate = predicate if layer is None else f"layer = {literal(layer)} AND {predicate}"
            tested = None if each.reads_targets else p_value
            rows.append((rank, description, predicate, each.size, each.trails, each.quality, tested))
        tables.append(_in_layer(pl.DataFrame(rows, _COLUMNS, orient="row"), layer))
        parts.append(_in_layer(search.typical_steps(graph.node_ids), layer))
        searches.append(search)

    result, complete = pl.concat(tables), all(each.complete for each in searches)
    if not complete:
        warn(f"The search stopped at its time limit of {time_limit:g} s: better subgroups may exist.")
    elif result.is_empty():
        note(f"No description selects {min_size} transitions or more, short of all. Lower min_size, or add attributes.")
    if result["p_value"].has_nulls():
        note("Descriptions of where a transition ends have no p_value: they differ from the whole in any network.")
    summary = {
        "transitions": int(counted.sum()),
        "trails": sum(each.trail_count for each in searches),
        "steps": sum(each.steps for each in searches),
        "complete": complete,
        "significant": note_if_insignificant(result["p_value"].drop_nulls().to_list(), "subgroups"),
    }
    return Result(result, {"transitions": pl.concat(parts)}, summary)


def _trail_attribute(graph: Graph, name: str | None) -> str | None:
    known = graph.contents.edge_attributes
    if name is not None and name not in known:
        raise unknown("edge attribute", name, known, "this network for trail")
    if name is None and "trail" not in known:
        note("p_value takes each edge as a trail of its own. If some belong together, name their attribute in trail.")
        return None
    return name or "trail"


def _groups(graph: Graph, edges: EdgeRows, counted: Bools, per_layer: bool) -> Iterator[tuple[str | None, Longs]]:
    """The events of each search, with their layer if it is by layer."""
    events = np.flatnonzero(counted)
    if not per_layer:
        yield None, events
        return
    keys = edges.table["layer_key"].to_numpy()[events]
    for layer in graph.layers:
        start, stop = np.searchsorted(keys, [layer.key, layer.key + 1])
        if start < stop:
            yield layer.name, events[start:stop]


def _in_layer(table: pl.DataFrame, layer: str | None) -> pl.DataFrame:
    return table if layer is None else table.select(pl.lit(layer).alias("layer"), pl.all())
