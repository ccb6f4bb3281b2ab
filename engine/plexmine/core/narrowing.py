"""Checking the options of `Graph.view` against the network, and narrowing a view by them."""

from dataclasses import replace
from datetime import date, datetime
from numbers import Integral
from typing import TYPE_CHECKING

from plexmine.core.conditions import Condition, check_condition
from plexmine.core.instants import instant
from plexmine.core.periods import Period
from plexmine.core.slices import Slicing
from plexmine.core.view import View, Weights
from plexmine.errors import PlexmineError, listing, unknown
from plexmine.quoting import literal
from plexmine.store.contents import column_types
from plexmine.store.database import explained

if TYPE_CHECKING:
    from plexmine.core.graph import Graph


def narrow(
    graph: "Graph",
    *,
    layers: list[str] | None,
    since: object,
    until: object,
    node_filter: str | None,
    edge_filter: str | None,
    weights: Weights | None,
    around: list[str] | None,
    hops: int,
    slices: Period | None,
) -> View:
    view = graph.scope
    if layers is not None:
        view = replace(view, layers=_layers(graph, layers))
    if since is not None:
        view = replace(view, since=max(read_instant(graph, since, "since"), view.since or datetime.min))
    if until is not None:
        view = replace(view, until=min(read_instant(graph, until, "until"), view.until or datetime.max))
    if since is not None or until is not None:
        _check_window(graph, view)
        view = _without_slices_outside(graph, view)
    if node_filter is not None:
        view = replace(
            view, node_filters=(*view.node_filters, condition_on(graph, "nodes", node_filter, "node_filter"))
        )
    if edge_filter is not None:
        condition = condition_on(graph, "edges", edge_filter, "edge_filter")
        if view.slicing and "layer" in condition.columns:
            raise PlexmineError("edge_filter cannot name layer in a view in slices. Choose slices with layers.")
        view = replace(view, edge_filters=(*view.edge_filters, condition))
    if weights is not None:
        view = replace(view, weights=weights)
    if around is not None:
        if not around:
            raise PlexmineError("around names no node. Name one or more, or leave it out.")
        found = replace(graph, scope=view).select(
            f"SELECT node FROM view_nodes WHERE list_contains({literal(around)}, node)"
        )
        if missing := set(around).difference(found["node"]):
            raise unknown_node(min(missing, key=around.index))
        view = view.around(tuple(around), hops)
    elif hops != 1:
        raise PlexmineError("hops counts the steps from the nodes that around names. Name some.")
    if slices is not None:
        if view.slicing:
            raise PlexmineError("This view is in slices already. Slice the view that it came from.")
        view = replace(view, layers=None, slicing=Slicing(slices, view.layers))
    view.layers_in(graph.contents)
    return view


def unknown_node(node: str) -> PlexmineError:
    return PlexmineError(f"There is no node {node!r} in this view. Ids are text, and case matters.")


def condition_on(graph: "Graph", relation: str, text: str, option: str) -> Condition:
    """A user's condition on `nodes` or `edges`, which is known to run."""
    with graph.outline() as connection, explained(f"{option} cannot be used. "):
        condition = check_condition(text, option, list(column_types(connection, relation)))
        [(_, type, *_)] = connection.execute(f"DESCRIBE SELECT {condition.sql} FROM {relation}").fetchall()
        connection.execute(f"DESCRIBE FROM {relation} WHERE {condition.sql}")
    if type != "BOOLEAN":
        raise PlexmineError(f"{option} must be true or false for each row, and {text!r} is of type {type}. Compare it.")
    graph.network.admit(condition, relation, option)
    return condition


def read_instant(graph: "Graph", value: object, option: str) -> datetime:
    """A user's time in UTC."""
    unreadable = PlexmineError(
        f"{option} is {value!r}, which is not a time. Write it like 2020, 2020-03, 2020-03-31 or 2020-03-31 14:00."
    )
    if isinstance(value, Integral):  # such as a year from numpy
        value = str(value)
    if not isinstance(value, str | date):
        raise unreadable
    with graph.outline() as connection:
        try:
            with explained():
                [(found,)] = connection.execute(
                    f"SELECT {instant(literal(value), graph.contents.time_zone)}"
                ).fetchall()
        except PlexmineError:
            raise unreadable from None
    if not isinstance(found, datetime):  # before the year 1
        raise unreadable
    return found


def _layers(graph: "Graph", names: list[str]) -> tuple[str, ...]:
    known = [layer.name for layer in graph.layers]
    if not names:
        raise PlexmineError("layers names no layer. Name one or more, or leave it out to have them all.")
    for name in names:
        if name not in known:
            raise unknown("layer", name, known)
    return tuple(name for name in known if name in names)


def _without_slices_outside(graph: "Graph", view: View) -> View:
    if not (view.slicing and view.layers):
        return view
    inside = tuple(
        each.name for each in replace(view, layers=None).layers_in(graph.contents) if each.name in view.layers
    )
    if not inside:
        raise PlexmineError(f"None of the slices {listing(view.layers)} lies in this window. Widen it.")
    return replace(view, layers=inside)


def _check_window(graph: "Graph", view: View) -> None:
    if not view.slicing and not any(layer.timed for layer in view.layers_in(graph.contents)):
        raise PlexmineError("since and until need edges with times, and these have none. Load them with time=COLUMN.")
    if view.since and view.until and view.since >= view.until:
        raise PlexmineError(f"The window is empty: since ({view.since}) must lie before until ({view.until}).")
