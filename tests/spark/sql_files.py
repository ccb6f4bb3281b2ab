"""For each file in sql/, a call that runs it on any network and gives its rows in a fixed order."""

from datetime import datetime

import polars as pl

import plexmine as pm
from plexmine.core.periods import calendar
from plexmine.core.relations import REPRODUCIBLE_SUM, bind
from plexmine.quoting import Fragment
from plexmine.tensors.modes import read_events


def rows(graph, query, relations=None):
    table = graph.select(query, relations)
    return table.sort(table.columns)


def relation(name, **view):
    return lambda graph: rows(graph.view(**view), f"SELECT * FROM {name}")


def is_timed(graph):
    return any(layer.timed for layer in graph.layers)


def in_window(graph):
    """The middle half of its time, if it has one."""
    if not is_timed(graph):
        return graph
    layer = next(layer for layer in graph.layers if layer.timed)
    quarter = (layer.last_time - layer.first_time) / 4
    return graph.view(since=layer.first_time + quarter, until=layer.last_time - quarter)


def numbered(graph):
    return pl.DataFrame({"node": graph.node_ids}).with_columns(place=pl.int_range(pl.len()))


def descriptive(graph):
    """Without hep-th's titles and authors, of which nearly each would be a selector."""
    return [name for name in graph.contents.node_attributes if name not in ("title", "authors", "journal_ref")]


def community_quality(graph):
    """A cover, in which some nodes stand twice and some not at all."""
    places = numbered(graph)
    cover = pl.concat([places[3:].with_columns(pl.col("place") % 7), places[::5].with_columns(pl.col("place") % 3 + 7)])
    return pm.community_quality(graph, partition=cover)


def subgroup_counts(graph):
    target = numbered(graph).with_columns(pl.when(pl.col("place") % 9 > 0).then(pl.col("place").sin()))
    return pm.subgroup_counts(graph, target=target, attributes=descriptive(graph))


def project(graph):
    """Onto every third node, whatever the network's own attributes are."""
    kinded = "SELECT node_key, CASE node_key % 3 WHEN 0 THEN 'a' WHEN 1 THEN 'b' END AS kind FROM view_nodes"
    options = {"onto": None, "through": None, "method": "jaccard", "min_shared": 1, "attribute": "kind"}
    return graph.query("measures/project", {"kinded_nodes": kinded}, max_degree=12, max_pairs=10**6, **options)


def layer_spread(graph):
    members = "SELECT n.node_key, l.layer_key, (n.node_key + l.layer_key // 2) % 4 AS community"
    return graph.query("multiplex/layer_spread", {"given_members": f"{members} FROM view_nodes n, view_layers l"})


def events(graph):
    table = read_events(graph.pinned(), ["source", "target", "layer"], timed=is_timed(graph))
    return table.sort(table.columns)


def votes(file):
    def run(graph):
        times = [time for layer in graph.layers for time in (layer.first_time, layer.last_time) if time]
        span = (min(times), max(times)) if times else [datetime(2020, 1, 1)] * 2
        periods = calendar(*span, "month", graph.contents.time_zone).select(
            period=pl.int_range(pl.len()), since="since"
        )
        relations = {"periods": periods, "cast_votes": "SELECT * FROM view_edges"}
        relations["ballots"] = "SELECT *, 0 AS period, layer_key AS last_period FROM view_edges"
        return rows(graph, bind(file, repeats=True), relations)

    return run


def slice_edges(graph):
    """Without times there are no slices, and the file's query gives no row."""
    if is_timed(graph):
        return relation("view_edges", slices="quarter")(graph)
    query = bind("view/slice_edges", edges=Fragment("FROM store.edges"), sources=[0], mirrored=[])
    layers = "SELECT 0 AS layer_key, TIMESTAMP '2020-01-01' AS since, TIMESTAMP '2021-01-01' AS until"
    return rows(graph, query, {"all_layers": layers})


def both_ways(graph):
    return rows(graph, bind("view/both_ways", links=Fragment("view_layer_links")))


def merged(file, **source):
    total = Fragment(REPRODUCIBLE_SUM.format("e.weight"))
    source = {name: Fragment(value) for name, value in source.items()}
    return lambda graph: rows(graph, bind(file, total_weight=total, weights="auto", **source))


CALLS = {
    "communities/community_quality": community_quality,
    "evolution/degree_distribution": lambda graph: pm.degree_distribution(graph, mode="in"),
    "evolution/densification": lambda graph: graph.query(
        "evolution/densification", every="month", cumulative=True, directed=True
    ),
    "measures/degree": pm.degree,
    "measures/project": project,
    "multiplex/aggregate_layers": lambda graph: pm.aggregate_layers(
        graph, method="mean", layer_weights={graph.layers[-1].name: 2.5}
    ),
    "multiplex/hypergraph": pm.hypergraph,
    "multiplex/layer_influence": lambda graph: graph.query("multiplex/layer_influence", within=90.0, directed=True),
    "multiplex/layer_similarity": pm.layer_similarity,
    "multiplex/layer_spread": layer_spread,
    "multiplex/layer_summary": pm.layer_summary,
    "multiplex/multiplex_degree": lambda graph: pm.multiplex_degree(graph).table,
    "patterns/edge_records": lambda graph: pm.edge_records(graph, attributes=descriptive(graph)),
    "patterns/subgroup_counts": subgroup_counts,
    "patterns/transition_matrix": pm.transition_matrix,
    "tensors/events": events,
    "trust/dated_ballots": votes("trust/dated_ballots"),
    "trust/latest_votes": votes("trust/latest_votes"),
    "view/around": lambda graph: graph.view(around=[graph.node_ids[-2]], hops=2).node_columns("node"),
    "view/both_ways": both_ways,
    "view/edges": lambda graph: in_window(graph).edges(),
    "view/layer_counts": lambda graph: in_window(graph).query("view/layer_counts"),
    "view/layers": lambda graph: relation("view_layers", layers=[graph.layers[-1].name], weights="count")(graph),
    "view/link_times": relation("view_link_times"),
    "view/merge_repeats": merged("view/merge_repeats", events="pair_events"),
    "view/nodes": lambda graph: in_window(graph).nodes(),
    "view/oriented": relation("link_events"),
    "view/slice_edges": slice_edges,
    "view/sum_layers": merged("view/sum_layers", links="view_layer_pairs"),
    "view/window": lambda graph: relation("view_window")(in_window(graph)),
}
