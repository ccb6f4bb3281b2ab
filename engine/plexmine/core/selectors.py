"""Choosing the attributes that descriptions are made of."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

import polars as pl

from plexmine.core.enums import Enums
from plexmine.core.narrowing import condition_on
from plexmine.core.notes import note
from plexmine.core.options import Range
from plexmine.core.scales import DEFAULT_BINS, Scale, Values, is_id_like, scale_of
from plexmine.errors import PlexmineError, listing, unknown
from plexmine.quoting import identifier, literal

if TYPE_CHECKING:
    from plexmine.core.graph import Graph


Bins = Annotated[int, Range(least=2, most=50)]

_BEFORE_LISTS = "SELECT nodes.node_key, nodes.node, list_concat(CAST([] AS VARCHAR[]), CAST([] AS VARCHAR[])"
_AFTER_LISTS = ") AS selectors FROM view_nodes AS nodes"


class Describers(NamedTuple):
    """The options that choose selectors."""

    attributes: Sequence[str] | None
    ignore: Sequence[str] | None
    selectors: Mapping[str, str] | None
    bins: int


class Described(NamedTuple):
    """Rows, with a column for each scale."""

    scales: list[Scale]
    rows: pl.DataFrame


def chosen_attributes(
    known: Iterable[str], attributes: Sequence[str] | None, ignore: Sequence[str] | None
) -> list[str]:
    """The attributes to use, by name, so that the order of a file's columns cannot change an answer."""
    known = list(known)
    for name in [*(attributes or ()), *(ignore or ())]:
        if name not in known:
            raise unknown("attribute", name, known)
    return sorted(set(known if attributes is None else attributes) - set(ignore or ()))


def scales_for(columns: Iterable[Values], bins: int = DEFAULT_BINS, *, keep_ids: bool = False) -> list[Scale]:
    """A scale for each column that can describe rows; the others are noted."""
    columns = list(columns)
    ids = [] if keep_ids else [column.name for column in columns if is_id_like(column)]
    scales = {column.name: scale_of(column, bins) for column in columns if column.name not in ids}
    if ids:
        note(f"Left out because they look like ids: {listing(ids)}. Name them in attributes to use them.")
    if unusable := [name for name, scale in scales.items() if scale is None]:
        note(f"Left out because of their type: {listing(unusable)}. Describe them with your own selectors.")
    return [scale for scale in scales.values() if scale]


def condition_scales(
    graph: "Graph", relation: str, selectors: Mapping[str, str] | None, taken: Sequence[str]
) -> list[Scale]:
    """The user's own selectors, which are conditions on `nodes` or `edges`."""
    scales = []
    for name, text in sorted((selectors or {}).items()):
        if name.lower() in map(str.lower, taken) or not name:
            raise PlexmineError(f"The selector {name!r} needs a name that no attribute in use has. Rename it.")
        condition = condition_on(graph, relation, text, f"the selector {name!r}")
        scales.append(Scale(name, "condition", condition=condition.sql))
    return scales


def describe_nodes(
    graph: "Graph",
    attributes: Sequence[str] | None,
    ignore: Sequence[str] | None,
    selectors: Mapping[str, str] | None,
    bins: int,
) -> Described:
    """The view's nodes with the scales that the options `attributes`, `ignore`, `selectors` and `bins` ask for."""
    describers = Describers(attributes, ignore, selectors, bins)
    names, conditions = wanted_of_nodes(graph, describers)
    rows = _node_columns(graph, names, conditions) if names or conditions else pl.DataFrame()
    return Described(node_scales(graph, map(rows.get_column, names), conditions, describers), rows)


def wanted_of_nodes(graph: "Graph", describers: Describers) -> tuple[list[str], list[Scale]]:
    """The attributes and the conditions to read."""
    names = chosen_attributes(graph.contents.node_attributes, describers.attributes, describers.ignore)
    return names, condition_scales(graph, "nodes", describers.selectors, names)


def node_scales(
    graph: "Graph", columns: Iterable[Values], conditions: list[Scale], describers: Describers
) -> list[Scale]:
    """One or more scales for what `wanted_of_nodes` named."""
    known = graph.contents.node_attributes
    if scales := scales_for(columns, describers.bins, keep_ids=describers.attributes is not None) + conditions:
        return scales
    if not known:
        raise PlexmineError(
            "Descriptions are made of node attributes, and this network has none. "
            "Load them with nodes=FILE or tags=FILE (--nodes, --tags)."
        )
    raise PlexmineError(
        f"No attribute is left to make descriptions of: {listing(known)} are left out or look like ids. "
        "Name some in attributes, or load others."
    )


def _node_columns(graph: "Graph", names: Sequence[str], conditions: Sequence[Scale]) -> pl.DataFrame:
    kinds = graph.contents.node_attributes
    enums = Enums.of(graph, "store.nodes", graph.contents.node_count, {name: kinds[name] for name in names})
    named = (f"{each.condition} AS {identifier(each.attribute)}" for each in conditions)
    return enums.decoded(graph.node_columns(*map(enums.column, names), *named))


def node_selectors_query(scales: Sequence[Scale]) -> str:
    """SQL for one row a node: `node_key`, `node` and the list of its `selectors`."""
    return "".join([_BEFORE_LISTS, *(f", {scale.descriptions_sql()}" for scale in scales), _AFTER_LISTS])


def node_selectors_text(scales: Sequence[Scale], left_out: str) -> str:
    """SQL that builds that query's text, without the attribute that the expression `left_out` names."""
    lists = (
        f"CASE WHEN {left_out} IS DISTINCT FROM {literal(each.attribute)} "
        f"THEN {literal(', ' + each.descriptions_sql())} END"
        for each in scales
    )
    return f"concat({', '.join([literal(_BEFORE_LISTS), *lists, literal(_AFTER_LISTS)])})"
