"""Putting a query together from the files in `sql/` and the relations that they name.

A query can name these, which hold the rules for views, repeats, direction and loops:

    view_nodes         node_key, node, node_since, attributes
    view_edges         source_key, target_key, layer_key, weight, time, end_time, attributes: every event
    view_layers        layer_key, layer, directed, timed, weighing
    view_layer_links   layer_key, directed, source_key, target_key, weight: each layer as a simple graph
    view_layer_pairs   the same without direction
    view_layer_arcs    view_layer_links, with undirected edges both ways if any layer is directed
    view_links         source_key, target_key, weight: view_layer_arcs summed over the layers
    view_pairs         the same without direction
    view_link_times    source_key, target_key, time, last_time: every timed event of view_links
    view_window        opens, closes, time_zone: one row

An undirected link stands once, with the lower key as its source.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from plexmine.quoting import Fragment, literal
from plexmine.store.contents import Contents, Layer

_PARAMETER = re.compile(r"\$(\w+)")
_OPENING = re.compile(r"\s*(WITH\s+(RECURSIVE\s+)?)?")

# Floating-point addition depends on its order, and DuckDB's order varies from run to run.
REPRODUCIBLE_SUM = "list_sum(list_sort(list({})))"


@cache
def sql_file(name: str) -> str:
    """The text of a packaged query such as `measures/degree`, without its comment lines."""
    text = files("plexmine.sql").joinpath(f"{name}.sql").read_text("utf-8")
    return re.sub(r"(?m)^\s*--.*\n", "", text)


def parameters_of(query: str) -> list[str]:
    return list(dict.fromkeys(_PARAMETER.findall(query)))


def bind(name: str, /, **values: object) -> str:
    """A packaged query with its `$parameters` filled in."""
    return _PARAMETER.sub(lambda found: literal(values[found[1]]), sql_file(name))


def view_relations(
    layers: Sequence[Layer],
    all_layers: str = "SELECT * FROM store.layers",
    kept_nodes: str = "SELECT * FROM store.nodes",
    kept_edges: str = "SELECT * FROM store.edges",
    /,
    **bounds: object,
) -> dict[str, str]:
    """The relations of a view, each after those it names.

    `bounds` are `layers`, `since`, `until` and `weights`. Steps that these layers cannot need are left out.
    """
    exact = all(layer.whole_weights for layer in layers)
    total_weight = Fragment("sum(e.weight)" if exact else REPRODUCIBLE_SUM.format("e.weight"))
    repeats = any(layer.repeats for layer in layers)
    directions = {layer.directed for layer in layers}

    def step(file: str, needed: bool, **source: str) -> str:
        [(parameter, relation)] = source.items()
        if not needed:
            return f"SELECT * FROM {relation}"
        return bind(file, total_weight=total_weight, **{parameter: Fragment(relation)}, **bounds)

    return {
        "all_layers": all_layers,
        "kept_nodes": kept_nodes,
        "kept_edges": kept_edges,
        "view_layers": bind("view/layers", **bounds),
        "view_nodes": bind("view/nodes", **bounds),
        "view_edges": bind("view/edges", **bounds),
        "link_events": bind("view/oriented", keep_direction=True),
        "pair_events": bind("view/oriented", keep_direction=False),
        "view_layer_links": step("view/merge_repeats", repeats, events="link_events"),
        "view_layer_pairs": step("view/merge_repeats", repeats or True in directions, events="pair_events"),
        "view_layer_arcs": step("view/both_ways", len(directions) > 1, links="view_layer_links"),
        "view_links": step("view/sum_layers", len(layers) > 1, links="view_layer_arcs"),
        "view_pairs": step("view/sum_layers", len(layers) > 1, links="view_layer_pairs"),
        "view_link_times": bind("view/link_times", mixed=len(directions) > 1),
        "view_window": bind("view/window", **bounds),
    }


def kinded_nodes(contents: Contents) -> dict[str, str]:
    """The relation `kinded_nodes`: `view_nodes`, with an empty column `kind` if the network has none."""
    has_kinds = "kind" in map(str.lower, contents.node_attributes)
    return {"kinded_nodes": f"SELECT *{'' if has_kinds else ', CAST(NULL AS VARCHAR) AS kind'} FROM view_nodes"}


def needed_relations(query: str, relations: Mapping[str, str]) -> list[str]:
    """The relations that a query names, directly or through others, in their order."""
    words = set(re.findall(r"\w+", query))
    for name in reversed(list(relations)):
        if name in words:
            words.update(re.findall(r"\w+", relations[name]))
    return [name for name in relations if name in words]


def compose(query: str, relations: Mapping[str, str]) -> str:
    """The query, with the relations that it needs as its first steps."""
    steps = [f"{name} AS NOT MATERIALIZED (\n{relations[name]}\n)" for name in needed_relations(query, relations)]
    opening = _OPENING.match(query)
    if not steps or opening is None:
        return query
    return f"WITH {opening[2] or ''}{', '.join(steps)}{',' if opening[1] else ''}\n{query[opening.end() :]}"
