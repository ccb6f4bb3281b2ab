"""Which part of a network an analysis sees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from plexmine.core.conditions import Condition
from plexmine.core.relations import bind, compose, view_relations
from plexmine.core.slices import Slice, Slicing, sliced_relations, slices_of
from plexmine.errors import PlexmineError, unknown
from plexmine.store.contents import Contents, Layer
from plexmine.store.public import edges_query

Weights = Literal["auto", "count", "none"]


class Ego(NamedTuple):
    centres: tuple[str, ...]
    hops: int
    within: "View"
    """The view in which the hops are counted; later narrowing does not move them."""


@dataclass(frozen=True)
class View:
    layers: tuple[str, ...] | None = None
    since: datetime | None = None
    until: datetime | None = None
    node_filters: tuple[Condition, ...] = ()
    edge_filters: tuple[Condition, ...] = ()
    weights: Weights = "auto"
    ego: Ego | None = None
    slicing: Slicing | None = None
    """With it, `layers` names slices."""

    def drops_untimed(self, contents: Contents) -> bool:
        stored = _chosen(contents.layers, self.slicing.sources if self.slicing else self.layers)
        return bool(self.since or self.until or self.slicing) and not all(layer.timed for layer in stored)

    @property
    def reads_tables(self) -> bool:
        """Whether it depends on tables that can change while the network's revision stays the same."""
        return any(condition.reads_tables for condition in self.node_filters + self.edge_filters)

    def drops_nodes(self, contents: Contents) -> bool:
        return bool(self.node_filters or self.ego or (self.until and contents.has_node_times))

    def layers_in(self, contents: Contents) -> tuple[Layer, ...]:
        if self.slicing:
            return _chosen([each.layer for each in self._slices(self.slicing, contents)], self.layers)
        return _chosen(contents.layers, self.layers)

    def clipped(self, first: datetime, last: datetime) -> tuple[datetime, datetime]:
        """The part of this span that lies in the window, or the nearest instant of the window."""
        least, most = self.since or datetime.min, (self.until or datetime.max) - timedelta.resolution
        return min(max(first, least), most), min(max(last, least), most)

    def _slices(self, slicing: Slicing, contents: Contents) -> tuple[Slice, ...]:
        sources = _chosen(contents.layers, slicing.sources)
        times = [time for layer in sources for time in (layer.first_time, layer.last_time) if time]
        if not times:
            raise PlexmineError("slices needs edges with times, and these have none. Load them with time=COLUMN.")
        return slices_of(sources, *self.clipped(min(times), max(times)), slicing.every, contents.time_zone)

    def around(self, centres: tuple[str, ...], hops: int) -> "View":
        return replace(self, ego=Ego(centres, hops, self))

    def relations(self, contents: Contents) -> dict[str, str]:
        nodes = [condition.sql for condition in self.node_filters]
        if self.ego:
            reach = bind("view/around", centres=self.ego.centres, hops=self.ego.hops)
            nodes.append(f"node_key IN ({compose(reach, self.ego.within.relations(contents))})")
        edges = [condition.sql for condition in self.edge_filters]
        if nodes:
            edges += [f"{end} IN (SELECT node_key FROM kept_nodes)" for end in ("source_key", "target_key")]
        all_edges = "SELECT * FROM store.edges"
        if any(_may_read_names(condition) for condition in self.edge_filters):
            named = edges_query("store.edges", contents, layers="store.layers", with_keys=True)
            all_edges = f"SELECT * EXCLUDE (source, target, layer) FROM ({named}) AS edges"
        all_layers, kept_edges = "SELECT * FROM store.layers", _where(all_edges, edges)
        if self.slicing:
            sources = _chosen(contents.layers, self.slicing.sources)
            all_layers, kept_edges = sliced_relations(self._slices(self.slicing, contents), sources, kept_edges)
        return view_relations(
            self.layers_in(contents),
            all_layers,
            _where("SELECT * FROM store.nodes", nodes),
            kept_edges,
            layers=self.layers,
            since=self.since,
            until=self.until,
            weights=self.weights,
        )

    def describe(self) -> dict[str, Any]:
        """The options that differ from the whole network, as `runs` keeps them."""
        layers = self.slicing.sources if self.slicing else self.layers
        options = {
            "layers": layers and list(layers),
            "slices": self.slicing and self.slicing.every,
            "chosen_slices": self.slicing and self.layers and list(self.layers),
            "since": self.since and f"{self.since}+00:00",
            "until": self.until and f"{self.until}+00:00",
            "node_filter": " AND ".join(condition.sql for condition in self.node_filters),
            "edge_filter": " AND ".join(condition.sql for condition in self.edge_filters),
            "weights": self.weights != "auto" and self.weights,
        }
        described: dict[str, Any] = {name: value for name, value in options.items() if value}
        if self.ego:
            described |= {"around": list(self.ego.centres), "hops": self.ego.hops}
            if self.ego.within != replace(self, ego=None):
                described["around_within"] = self.ego.within.describe()
        return described


def _chosen(layers: Sequence[Layer], names: tuple[str, ...] | None) -> tuple[Layer, ...]:
    if names is None:
        return tuple(layers)
    by_name = {layer.name: layer for layer in layers}
    for name in names:
        if name not in by_name:
            raise unknown("layer", name, by_name)
    return tuple(sorted(by_name[name] for name in names))


def _may_read_names(condition: Condition) -> bool:
    """Whether a condition on edges can need `source`, `target` or `layer`, which cost a join each."""
    return bool(re.search(r"(?i)source|target|layer|edges|columns|[*#]", condition.sql))


def _where(query: str, conditions: list[str]) -> str:
    return f"{query} WHERE {' AND '.join(conditions)}" if conditions else query
