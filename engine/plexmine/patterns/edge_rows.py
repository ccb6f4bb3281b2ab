"""Describing edges: by their own attributes, by their layer, and by the attributes of their ends.

Every predicate is a condition on `edges` alone, which reaches the ends through subqueries on `nodes`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints
from plexmine.core.enums import Enums
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.scales import Scale, Selector, Values
from plexmine.core.selectors import Described, Describers, chosen_attributes, condition_scales, scales_for
from plexmine.errors import PlexmineError
from plexmine.patterns.coding import Coded, encode
from plexmine.patterns.items import coded_columns
from plexmine.quoting import identifier
from plexmine.store.public import edges_query

_KEYS = ("layer_key", "source_key", "target_key")
_DIRECTED_ROLES, _UNDIRECTED_ROLES = ("source", "target", "same"), ("either", "both", "same")


class EdgeRows(NamedTuple):
    """One row an event of the view, loops and repeats included, in an order that does not depend on the input's."""

    source: Ints
    """Positions in `graph.node_ids`, as are `target`."""
    target: Ints
    table: pl.DataFrame
    """`layer_key` and the columns of `edges` that were asked for."""
    columns: list[Coded]


class Wanted(NamedTuple):
    """What describes edges."""

    own: list[str]
    conditions: list[Scale]
    at_ends: dict[str, list[str]]
    """The roles of each node attribute."""


def describe_edges(
    graph: Graph,
    attributes: Sequence[str] | None,
    ignore: Sequence[str] | None,
    selectors: Mapping[str, str] | None,
    bins: int,
    *,
    read: Sequence[str] = (),
    ends: bool = True,
    without: Sequence[str] = (),
) -> EdgeRows:
    """The view's edges, with the columns that the options `attributes`, `ignore`, `selectors` and `bins` ask for.

    A node attribute stands for all its roles; `source.age` names one. `weight` and `time` describe edges only if
    `attributes` names them, and with `ends=False` so do node attributes. The columns of `edges` in `without` never do.
    """
    describers = Describers(attributes, ignore, selectors, bins)
    own, conditions, at_ends = wanted = wanted_of_edges(graph, describers, read, ends, without)
    rows = _read(graph, own, read, conditions)
    source, target = (graph.positions_of_keys(rows[end]) for end in ("source_key", "target_key"))
    nodes = graph.node_columns(*map(identifier, at_ends)) if at_ends else pl.DataFrame()
    scales, of_nodes = edge_scales(graph, wanted, map(rows.get_column, own), nodes, describers)
    columns = coded_columns(Described(scales, rows))
    for scale in of_nodes:
        columns += in_roles(encode(scale, nodes[scale.attribute]), at_ends[scale.attribute], source, target)
    require_columns(columns)
    return EdgeRows(source, target, rows.select(map(rows.get_column, ["layer_key", *read])), columns)


def _read(graph: Graph, own: Sequence[str], read: Sequence[str], conditions: Sequence[Scale]) -> pl.DataFrame:
    names, contents = sorted({*own, *read}), graph.contents
    types = {name: type for name, type in contents.edge_attributes.items() if name in own and name not in read}
    enums = Enums.of(graph, "store.edges", sum(layer.edges for layer in contents.layers), types)
    columns = map(enums.column, [*_KEYS, *names, *(each.attribute for each in conditions)])
    query = f"SELECT {', '.join(columns)} FROM ({edge_rows_query(graph, names, conditions)}) AS chosen ORDER BY ALL"
    return enums.decoded(graph.select(query))


def wanted_of_edges(
    graph: Graph, describers: Describers, read: Sequence[str], ends: bool, without: Sequence[str]
) -> Wanted:
    own, at_ends = _chosen(graph, describers.attributes, describers.ignore, _roles(graph), ends)
    own = [name for name in own if name not in without]
    return Wanted(own, condition_scales(graph, "edges", describers.selectors, [*own, *read]), at_ends)


def edge_scales(
    graph: Graph, wanted: Wanted, own: Iterable[Values], of_nodes: Iterable[Values], describers: Describers
) -> tuple[list[Scale], list[Scale]]:
    """The scales of the edges' own columns and conditions, and those of the node attributes."""
    scales = partial(scales_for, bins=describers.bins, keep_ids=describers.attributes is not None)
    both = scales(own) + wanted.conditions, scales(of_nodes)
    if wanted.at_ends and graph.directed and _roles(graph) == _UNDIRECTED_ROLES:
        note("Some layers are undirected, so descriptions do not tell source from target.")
    return both


def require_columns(columns: Sized) -> None:
    if not columns:
        raise PlexmineError(
            "Descriptions of edges are made of their attributes, their layer and the attributes of their ends, and "
            "none is left here. Load some, or name some in attributes."
        )


def _roles(graph: Graph) -> tuple[str, ...]:
    return _DIRECTED_ROLES if all(layer.directed for layer in graph.layers) else _UNDIRECTED_ROLES


def _chosen(
    graph: Graph, attributes: Sequence[str] | None, ignore: Sequence[str] | None, roles: Sequence[str], ends: bool
) -> tuple[list[str], dict[str, list[str]]]:
    """The columns of `edges` to use, and the roles of each node attribute."""
    of_edges, of_nodes = [*graph.contents.edge_attributes, "layer", "weight", "time"], graph.contents.node_attributes
    placed = {f"{role}.{name}": (name, role) for name in sorted(of_nodes) for role in roles}
    chosen_attributes([*of_edges, *of_nodes, *placed], attributes, ignore)
    usual = [*graph.contents.edge_attributes, *["layer"] * (len(graph.layers) > 1), *(placed if ends else ())]
    wanted, unwanted = set(usual if attributes is None else attributes), set(ignore or ())
    at_ends: dict[str, list[str]] = {}
    for full_name, (name, role) in placed.items():
        # Unasked, an edge attribute must not bring in the node attribute of the same name.
        is_wanted = full_name in wanted or name in (attributes or ())
        if is_wanted and not {full_name, name} & unwanted:
            at_ends.setdefault(name, []).append(role)
    return sorted(wanted.intersection(of_edges) - unwanted), at_ends


def edge_rows_query(graph: Graph, names: Sequence[str], conditions: Sequence[Scale]) -> str:
    columns = [*_KEYS, *map(identifier, names), *(f"{it.condition} AS {identifier(it.attribute)}" for it in conditions)]
    # Looking up the ends' ids takes longer than all the rest, and only conditions and the ids themselves need them.
    if conditions or {"source", "target"} & set(names):
        edges = edges_query("view_edges", graph.contents, with_keys=True)
    else:
        edges = "SELECT e.*, l.layer FROM view_edges AS e JOIN view_layers AS l ON l.layer_key = e.layer_key"
    return f"SELECT {', '.join(columns)} FROM ({edges}) AS edges"


def in_roles(nodes: Coded, roles: Sequence[str], source: Ints, target: Ints) -> Iterator[Coded]:
    """A node attribute as columns of the edges between these rows of it."""
    first, second = nodes.take(source), nodes.take(target)
    for role in roles:
        if role == "same":
            if nodes.scale.kind == "categories":
                yield _same(first, second)
        elif role == "either":
            either = first.flags() + second.flags()
            yield _in_role(nodes.with_codes(either.indices, either.indptr), role)
        elif role == "both":
            yield _both(first, second)
        else:
            yield _in_role(first if role == "source" else second, role)


def _same(first: Coded, second: Coded) -> Coded:
    name, missing = first.scale.attribute, len(first.counts) - 1
    codes = np.where((first.codes == missing) | (second.codes == missing), 2, first.codes != second.codes)
    value = f"(SELECT {identifier(name)} FROM nodes WHERE nodes.node = edges."
    is_same = first.scale.value_selector(True, 0).predicate

    def placed(selector: Selector) -> Selector:
        words, sign = ("same", "=") if selector.predicate == is_same else ("different", "<>")
        return Selector(f"same.{name}", f"{words} {name}", f"{value}source) {sign} {value}target)", selector.codes)

    return replace(
        first.with_codes(codes, code_count=3), values=pl.Series([True, False]), placed=placed, combines=False
    )


def _both(first: Coded, second: Coded) -> Coded:
    if first.scale.kind == "tags":
        shared = first.flags().multiply(second.flags())
        return _in_role(first.with_codes(shared.indices, shared.indptr), "both")
    count = len(first.counts)
    if first.scale.kind == "categories":
        return _in_role(first.with_codes(np.where(first.codes == second.codes, first.codes, count - 1)), "both")

    # Two ends in different bins can still share an interval, so a code is a pair of bins.
    def placed(selector: Selector) -> Selector:
        pairs = [one * count + other for one, other in product(selector.codes, repeat=2)]
        return _placed("both", selector)._replace(codes=pairs)

    return replace(
        first.with_codes(first.codes * count + second.codes, code_count=count**2), placed=placed, combines=False
    )


def _in_role(column: Coded, role: str) -> Coded:
    return replace(column, placed=partial(_placed, role), combines=role != "both")


def _placed(role: str, selector: Selector) -> Selector:
    source, target = (f"{end} IN (SELECT node FROM nodes WHERE {selector.predicate})" for end in ("source", "target"))
    predicates = {
        "source": source,
        "target": target,
        "either": f"({source} OR {target})",
        "both": f"{source} AND {target}",
    }
    return Selector(f"{role}.{selector.attribute}", f"{role}: {selector.description}", predicates[role], selector.codes)
