"""All that a predictor of links may read. Holding pairs out makes another of these, so nothing can leak past it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Bools, Ints, Longs, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.matrices import link_matrix
from plexmine.core.notes import note
from plexmine.errors import PlexmineError, unknown

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from plexmine.attributed.features import Features


@dataclass(frozen=True)
class Nodes:
    """What does not change when links are held out."""

    graph: Graph
    chosen: Sequence[str] | None
    ignored: Sequence[str] | None
    side: Ints
    """Two nodes can be linked if theirs differ: with two modes 1 for sources and 2 for targets, else the node."""
    two_mode: bool
    eligible: Bools
    """Whether the node is of a kind that the layer links. The others are only evidence, with two modes on side 0."""

    def can_link(self, sources: Ints, targets: Ints) -> Bools:
        can: Bools = (self.side[sources] != self.side[targets]) & self.eligible[sources] & self.eligible[targets]
        return can

    @cached_property
    def features(self) -> "Features | None":
        from plexmine.attributed.features import node_features

        if self.chosen is not None and not self.chosen:
            return None
        try:
            return node_features(self.graph, self.chosen, self.ignored, min_nodes=2)
        except PlexmineError:
            if self.chosen or self.ignored:
                raise
            return None  # the network has no attribute to go by


@dataclass(frozen=True)
class Known:
    nodes: Nodes
    events: pl.DataFrame
    """`source` and `target` as positions, `layer`, and `weight` and `time` where the view has them."""
    layer: int | None
    """The key of the layer to predict. With None it is all of them as one."""
    directed: bool = False
    """Whether a pair is ordered. If not, each event's source is before its target."""
    everywhere: bool = False
    """Whether pairs are held out of all layers, so that a link in any layer shows that a pair was not."""

    @property
    def size(self) -> int:
        return len(self.nodes.side)

    @property
    def in_target(self) -> pl.Expr:
        return pl.lit(True) if self.layer is None else pl.col("layer") == self.layer

    @cached_property
    def links(self) -> "csr_array":
        return self.links_where(self.in_target)

    @cached_property
    def all_links(self) -> "csr_array":
        return self.links if self.layer is None else self.links_where(pl.lit(True))

    @cached_property
    def active(self) -> Bools:
        active: Bools = np.diff(self.all_links.indptr).astype(np.bool_) & self.nodes.eligible
        return active

    @property
    def closed(self) -> "csr_array":
        """The links that keep a pair from being a candidate."""
        return self.all_links if self.everywhere else self.arcs if self.directed else self.links

    @cached_property
    def arcs(self) -> "csr_array":
        return self.arcs_where(self.in_target)

    def arcs_where(self, condition: pl.Expr) -> "csr_array":
        """Only of the layers that have a direction."""
        one_way = pl.col("layer").is_in([layer.key for layer in self.nodes.graph.layers if layer.directed])
        return link_matrix(self.size, *_ends(self.events.filter(condition, one_way)), None, symmetric=False)

    def codes(self, sources: Any, targets: Any) -> Longs:
        return arc_codes(sources, targets) if self.directed else codes_of(sources, targets)

    def links_where(self, condition: pl.Expr) -> "csr_array":
        """Symmetric, and all ones."""
        return link_matrix(self.size, *_ends(self.events.filter(condition)), None, symmetric=True)

    def strengths(self) -> "csr_array":
        """The links with their weights, where all of those are above 0."""
        events = self.events.filter(self.in_target)
        if "weight" not in events.columns:
            return self.links
        if not events["weight"].is_between(1e-100, 1e100).all():
            note("Some weights are 0, negative or extreme, so weights were ignored.")
            return self.links
        summed = events.group_by("source", "target").agg(pl.col("weight").sort().sum())
        return link_matrix(self.size, *_ends(summed), kernel_array(summed["weight"], np.float64), symmetric=True)

    def is_open(self, sources: Ints, targets: Ints) -> Bools:
        """Whether these pairs could be linked, and are not."""
        is_open: Bools = self.nodes.can_link(sources, targets) & (entries(self.closed, sources, targets) == 0)
        return is_open

    def keeping(self, condition: pl.Expr) -> "Known":
        return replace(self, events=self.events.filter(condition))


def known_of(
    graph: Graph,
    name: str,
    layer: str | None,
    attributes: Sequence[str] | None,
    ignore: Sequence[str] | None,
    *,
    directed: bool = False,
) -> Known:
    """Direction is followed only if all that is predicted has one, and two modes do not settle it anyway."""
    keys = {each.name: each.key for each in graph.layers}
    if layer is not None and layer not in keys:
        raise unknown("layer", layer, keys, "this view")
    directed = directed and all(each.directed for each in graph.layers if layer in (None, each.name))
    events = graph.cached(("link events", directed), lambda: _events(graph, directed))
    key = keys[layer] if layer and len(keys) > 1 else None
    wanted = events if key is None else events.filter(layer=key)
    if wanted.is_empty():
        place = f"the layer {layer!r}" if layer else "this graph"
        raise PlexmineError(f"{name} needs edges between different nodes, and {place} has none. Widen the view.")
    nodes = Nodes(graph, attributes, ignore, *_sides(graph, wanted, key))
    known = Known(nodes, events, key, directed)
    # Where every link goes both ways, the one way would only give the other away.
    if directed and (nodes.two_mode or known.arcs.nnz == known.links.nnz):
        known = Known(nodes, without_direction(events), key)
    graph.note_omissions("link_events" if known.directed else "pair_events")
    return known


def without_direction(events: pl.DataFrame) -> pl.DataFrame:
    ends = "source", "target"
    return events.with_columns(source=pl.min_horizontal(ends), target=pl.max_horizontal(ends))


def entries(matrix: "csr_array", rows: Any, columns: Any) -> Any:
    return matrix[rows, columns] if len(rows) else np.zeros(0)


def codes_of(sources: Any, targets: Any) -> Longs:
    """One number for a pair, whichever end comes first."""
    return arc_codes(np.minimum(sources, targets), np.maximum(sources, targets))


def arc_codes(sources: Any, targets: Any) -> Longs:
    codes: Longs = sources.astype(np.int64) << 32 | targets
    return codes


def among(codes: Longs, others: Longs) -> Any:
    return pl.Series(codes).is_in(pl.Series(others).implode()).to_numpy()


def distinct(codes: Longs) -> Longs:
    return pl.Series(codes).unique().sort().to_numpy()


def _events(graph: Graph, directed: bool) -> pl.DataFrame:
    counted = "1.0" if graph.scope.weights == "count" else "CASE WHEN l.weighing = 'sum' THEN e.weight ELSE 1.0 END"
    weighted = graph.scope.weights == "count" or (graph.weighted and any(each.weighted for each in graph.layers))
    more = f", CAST({counted} AS DOUBLE) AS weight" * weighted
    more += ", epoch_us(e.time) AS time" * any(each.timed for each in graph.layers)
    keys = "e.source_key", "e.target_key"
    source, target = keys if directed else (f"{end}({', '.join(keys)})" for end in ("least", "greatest"))
    rows = graph.select(f"""
        SELECT {source} AS source, {target} AS target, e.layer_key AS layer{more}
        FROM view_edges AS e JOIN view_layers AS l ON l.layer_key = e.layer_key WHERE e.source_key <> e.target_key""")
    return rows.with_columns(pl.Series(end, graph.positions_of_keys(rows[end])) for end in ("source", "target"))


def _sides(graph: Graph, events: pl.DataFrame, layer: int | None) -> tuple[Ints, bool, Bools]:
    """`side`, `two_mode` and `eligible`, from the kinds that these events link."""
    selves, eligible = np.arange(graph.node_count, dtype=np.int32), np.ones(graph.node_count, np.bool_)
    if graph.contents.node_attributes.get("kind") != "VARCHAR":
        return selves, False, eligible
    nodes = graph.node_columns("nodes.kind", "coalesce(starts_with(nodes.node, nodes.kind || ':'), false) AS typed")
    kind, (sources, targets) = kernel_array(nodes["kind"].rank("dense").fill_null(0), np.int32), _ends(events)
    is_linked = (np.bincount(kind[sources], minlength=len(kind) + 1) > 0) | (
        np.bincount(kind[targets], minlength=len(kind) + 1) > 0
    )
    # A kind that is not in the ids is an attribute like any other, and bars nobody.
    eligible = is_linked[kind] | ~nodes["typed"].to_numpy()
    if is_linked[0] or len(np.unique(kind[eligible])) != 2 or (kind[sources] == kind[targets]).any():
        return selves, False, eligible
    condition = "" if layer is None else f" AND layer_key = {layer}"
    keys = graph.select(f"SELECT min(source_key) AS key FROM view_edges WHERE source_key <> target_key{condition}")
    first = kind[graph.positions_of_keys(keys["key"])[0]]
    return kernel_array((2 - (kind == first)) * eligible, np.int32), True, eligible


def _ends(events: pl.DataFrame) -> tuple[Ints, Ints]:
    return kernel_array(events["source"], np.int32), kernel_array(events["target"], np.int32)
