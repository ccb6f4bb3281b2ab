"""The least that each analysis must be told. Every other option keeps its default."""

from typing import Any

import plexmine as pm
from benchmarks.measure import data_folder
from plexmine import catalog

ON_VOTES = (
    *("evaluate_ratings", "predict_ratings", "recommend_items", "reputation", "project"),
    *("folkrank", "evaluate_tags", "recommend_tags"),
)

_PAIRS = "SELECT source, target FROM edges ORDER BY hash(source, target), source, target LIMIT 1000"

_NEEDED: dict[str, dict[str, Any]] = {
    "aggregate_ranks": {"rankings": ["age", "score", "degree"]},
    "compare_hypotheses": {"hypotheses": {"team": "source.team = target.team", "older": "target.age"}},
    "compare_partitions": {"reference": "city"},
    "exceptional_models": {"model": "correlation", "targets": ["age", "score"]},
    "link_rules": {"layer": "l0"},
    "predict_labels": {"attribute": "team"},
    "predict_ratings": {"pairs": _PAIRS},
    "project": {"onto": "item"},
    "projected_correlation": {"other": "l1"},
    "qap": {"layer": "l0", "other_layer": "l1"},
    "recommend_tags": {"pairs": _PAIRS},
    "subgroup_counts": {"target": "score"},
    "subgroups": {"target": "score"},
}
# The option that takes some nodes, and how many.
_FROM_NODES = {
    "center_piece": ("queries", 3),
    "local_community": ("nodes", 1),
    "multiplex_paths": ("sources", 1),
    "random_walk_with_restart": ("queries", 1),
    "shortest_paths": ("sources", 1),
}


def shapes_for(name: str) -> tuple[str, ...]:
    if catalog.find(name).is_generator():
        return ("hubs",)  # only its size counts
    return ("votes",) if name in ON_VOTES else ("hubs", "islands", "layers", *["real"] * bool(data_folder()))


def options_for(name: str, graph: pm.Graph, edges: int) -> dict[str, Any]:
    if catalog.find(name).is_generator():
        return _size_for(name, edges)
    if name == "synonyms":
        return {"word": _well_linked(graph, 1)[0]}
    if name in _FROM_NODES:
        option, count = _FROM_NODES[name]
        return {option: _well_linked(graph, count)}
    return _NEEDED.get(name, {})


def _size_for(name: str, edges: int) -> dict[str, int]:
    """The size at which a generator makes about so many edges. In three of them, those grow faster than the nodes."""
    if name == "kronecker":
        return {"power": edges.bit_length() * 9 // 10}
    nodes = {"mag": (95 * edges) ** 0.5, "forest_fire": 1.7 * edges**0.75}.get(name, edges / 8)
    return {"nodes": max(int(nodes), 500)}


def _well_linked(graph: pm.Graph, count: int) -> list[str]:
    query = f"SELECT source FROM edges GROUP BY source ORDER BY count(*) DESC, source LIMIT {count} OFFSET 10"
    return graph.sql(query)["source"].to_list()
