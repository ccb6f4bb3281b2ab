"""Which methods to compare, and running them without the attribute that holds the truth."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from plexmine import catalog
from plexmine.communities.by_name import run_method
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import options_of
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, listing, unknown
from plexmine.quoting import identifier

_WAYS = {"aggregate": "aggregate_communities", "consensus": "layer_consensus"}
_ONE_GRAPH = ("leiden", "label_propagation", "licod")
_FOR_LAYERS = ("multiplex_leiden", "mux_licod", *(f"{way}:{name}" for way in _WAYS for name in _ONE_GRAPH))
_GUIDED = ("attributed_leiden", "attribute_weights", "sac", "sac variant=2", "entropy_louvain", "sa_cluster", "codicil")
_MODELS = ("pics", "cesna", "bagc")
_DESCRIBED = ("comodo", "dcm", "label_communities", "gamer", "copam", "scpm")
_SMALL, _MIDDLING = 1000, 5000


def suitable(layers: int, size: int, has_attributes: bool) -> tuple[str, ...]:
    """The methods for a network of so many nodes, or of nodes in layers."""
    small = size <= _SMALL
    if layers > 1:
        slow = ("multiplex_infomap", "lart", "multi_objective", "mimag")
        return (*_FOR_LAYERS, *("attributed_leiden",) * has_attributes, *slow * small)
    if has_attributes:
        return ("leiden", *_GUIDED, *_MODELS, *_DESCRIBED * (size <= _MIDDLING))
    return (*_ONE_GRAPH, "louvain", *("infomap", "walktrap", "spectral") * small)


def run_contender(graph: Graph, entry: str, seed: int, shared: Mapping[str, Any]) -> Result:
    """An entry such as `consensus:leiden` or `bagc communities=7`, with those of the shared options that it takes."""
    name, *settings = entry.split() or [""]
    if not all("=" in setting for setting in settings):
        raise PlexmineError(f"methods has {entry!r}. After a name come options, as in 'leiden resolution=2'.")
    pairs = (setting.split("=", 1) for setting in settings)
    own = {
        option.replace("-", "_"): {"true": True, "false": False}.get(value.lower(), value) for option, value in pairs
    }
    way, _, method = name.replace("-", "_").rpartition(":")
    if way and way not in _WAYS:
        raise unknown("prefix", way, _WAYS, "methods")
    taken = options_of(catalog.find(method).function())
    if way and "attributes" in taken:
        raise PlexmineError(
            f"{way}: runs a method on links alone, and {method} needs attributes. Leave the prefix out."
        )
    options = {option: value for option, value in shared.items() if option in taken and value is not None} | own
    if "ignore" in own:
        options["ignore"] = [*(shared["ignore"] or ()), own["ignore"]]
    if way:
        method, options = _WAYS[way], {"community_method": method, "options": own or None}
    found = run_method(graph, method, seed, options)
    if not any(
        "node" in each.columns and {"community", "rank"} & set(each.columns)
        for each in (found.table, *found.parts.values())
    ):
        raise PlexmineError(f"{name} finds no communities. Name methods such as leiden or multiplex_leiden.")
    return found


def hidden_attributes(
    graph: Graph, reference: NodeColumn, known: pl.DataFrame, attributes: Sequence[str] | None
) -> list[str]:
    """The reference if it is an attribute, and any that has the same groups, unless `attributes` asks for them."""
    names = sorted(set(graph.contents.node_attributes) - set(attributes or ()))
    columns = graph.node_columns(*map(identifier, names)) if names else pl.DataFrame()
    groups = _groups(known.select("position", value="community"))
    count = known["community"].n_unique()

    def same_groups(column: pl.Series) -> bool:
        rows = column.rename("value").to_frame().with_row_index("position")[known["position"].unique()]
        rows = (rows.explode("value") if column.dtype == pl.List else rows).drop_nulls()
        return rows["value"].n_unique() == count and _groups(rows) == groups

    hidden = [
        name for name in names if (isinstance(reference, str) and name == reference) or same_groups(columns[name])
    ]
    if hidden:
        note(f"Hidden from the methods as the reference: {listing(hidden)}. Name them in attributes to use them.")
    return hidden


def _groups(rows: pl.DataFrame) -> set[frozenset[int]]:
    return set(map(frozenset, rows.group_by("value").agg("position")["position"].to_list()))
