"""The structural role of each node in each layer."""

from typing import Annotated

import numpy as np
import polars as pl

from plexmine.core.checks import refuse_negative_weights, require_edges
from plexmine.core.graph import Graph
from plexmine.core.loading import load
from plexmine.core.matrices import entry_rows
from plexmine.core.options import Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.rolx.roles import roles as roles_in_one_graph
from plexmine.multiplex.states import Multiplex, multiplex_of


@analysis
def multiplex_roles(
    graph: Graph,
    *,
    roles: Annotated[int, Range(least=1, most=32)] | None = None,
    rounds: Annotated[int, Range(least=0, most=100)] | None = None,
    seed: Seed = 0,
) -> Result:
    """What part each node plays in each of its layers, with one set of roles for all layers.

    Rows `node, layer, role, share, misfit`, as `roles` gives them for the layers laid side by side. So a role means the
    same in every layer, and a node can be a star centre in one and periphery in another.

    Further tables: `roles` says what each role means; `nodes` has each node's number of layers and of different roles,
    and its most frequent one; `layers`, how each layer's nodes divide among the roles; and `combinations`, how often a
    node with one role has another in a second layer, with the `lift` over chance.

    Args:
        roles: How many roles. By default as many as give the shortest description of the features.
        rounds: The most times that features are passed on to neighbours. By default until nothing new comes of it.
        seed: For the sample and the start of the factorisation.
    """
    multiplex = multiplex_of(graph, weighted=False)
    require_edges(multiplex.links, "multiplex_roles")
    found = roles_in_one_graph(_side_by_side(graph, multiplex), roles=roles, rounds=rounds, seed=seed)
    states = found.table.head(multiplex.size)
    table = multiplex.table(**states.drop("node").to_dict())
    example = found["roles"]["example"].cast(pl.Int32)
    meanings = found["roles"].with_columns(example=graph.node_ids.gather(pl.Series(multiplex.node).gather(example)))
    layer_names = pl.Series("example_layer", multiplex.layer_names)
    meanings.insert_column(4, layer_names.gather(pl.Series(multiplex.layer).gather(example)))

    placed = pl.DataFrame({"node": multiplex.node, "layer": multiplex.layer, "role": states["role"]}).drop_nulls()
    held = placed.group_by("node", "role").agg(times=pl.len().cast(pl.Int64))
    nodes = (
        held.sort("node", -pl.col("times"), "role")
        .group_by("node", maintain_order=True)
        .agg(pl.col("role").first(), layers=pl.col("times").sum(), roles=pl.len().cast(pl.Int64))
    )
    layers = placed.group_by("layer", "role").agg(nodes=pl.len().cast(pl.Int64)).sort("layer", "role")
    layers = layers.with_columns(share=pl.col("nodes") / pl.col("nodes").sum().over("layer"))
    parts = {
        "roles": meanings,
        "nodes": nodes.with_columns(node=graph.node_ids.gather(nodes["node"])),
        "layers": layers.with_columns(layer=layer_names.gather(layers["layer"])),
        "combinations": _combinations(held),
    }
    return Result(table, parts, found.summary, found.notes)


def _side_by_side(graph: Graph, multiplex: Multiplex) -> Graph:
    """A graph with a node for each state, by its number, and after them one for each node that has none."""
    links = multiplex.links
    edges = pl.DataFrame({"source": entry_rows(links), "target": links.indices})
    weights = graph.scope.weights
    if weights == "count" or (weights == "auto" and any(layer.weighted for layer in graph.layers)):
        heavy = multiplex_of(graph).links
        refuse_negative_weights(heavy, "multiplex_roles")
        # This keeps the links that weigh 0, which the weighted matrix lacks.
        edges = edges.with_columns(weight=heavy[entry_rows(links), links.indices])
    if not multiplex.directed:
        edges = edges.filter(pl.col("source") < pl.col("target"))
    unlinked = np.count_nonzero(np.bincount(multiplex.node, minlength=graph.node_count) == 0)
    nodes = pl.DataFrame({"node": np.arange(multiplex.size + unlinked)})
    return load(":memory:", edges=edges, nodes=nodes, directed=multiplex.directed)


def _combinations(held: pl.DataFrame) -> pl.DataFrame:
    """Over the ordered pairs of two layers of one node."""
    both = held.join(held.rename({"role": "other_role", "times": "other_times"}), on="node")
    pairs = pl.col("times") * (pl.col("other_times") - (pl.col("role") == pl.col("other_role")).cast(pl.Int64))
    counted = both.group_by("role", "other_role").agg(count=pairs.sum()).filter(pl.col("count") > 0)
    count = pl.col("count")
    share = count / count.sum().over("role")
    lift = share * count.sum() / count.sum().over("other_role")
    return counted.with_columns(share=share, lift=lift).sort("role", "other_role")
