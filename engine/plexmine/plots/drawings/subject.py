"""The network that is drawn, and what is said of its nodes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.core.arrays import Longs
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.display import cell_text, counted
from plexmine.core.graph import Graph
from plexmine.core.network import Snapshot
from plexmine.core.registry import only_local
from plexmine.core.result import Result
from plexmine.core.saved_results import origin_graph
from plexmine.errors import PlexmineError, unknown
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.links import link_count
from plexmine.plots.labels import node_names, shortened
from plexmine.quoting import identifier

MOST_NODES = 800
"""In one drawing. More cannot be told apart."""
_MOST_ATTRIBUTES, _MOST_TAGS, _MOST_LETTERS = 8, 6, 80


@dataclass(frozen=True)
class Subject:
    graph: Graph
    seed: int = 0

    @staticmethod
    def of(graph: Graph, label: str | None = None, seed: int = 0) -> "Subject":
        """With `label`, that attribute stands for the network's `node_label`."""
        if graph.distributed:
            raise only_local("A drawing")
        graph = graph.pinned()
        if graph.node_count == 0:
            raise PlexmineError("There is nothing to draw, since this view has no nodes. Widen it.")
        if label is not None:
            if label != "node" and label not in graph.contents.node_attributes:
                raise unknown("attribute", label, ["node", *graph.contents.node_attributes])
            contents = replace(graph.contents, node_label=None if label == "node" else label)
            graph = replace(graph, _pinned=Snapshot(contents))
        return Subject(graph, seed)

    @staticmethod
    def behind(result: Result) -> "Subject":
        return Subject.of(origin_graph(result))

    @cached_property
    def size(self) -> int:
        return self.graph.node_count

    @cached_property
    def directed(self) -> bool:
        return self.graph.directed

    @cached_property
    def links(self) -> csr_array:
        return self.graph.adjacency()

    @cached_property
    def degrees(self) -> Longs:
        return degrees_in(self.links, self.directed)

    @cached_property
    def communities(self) -> Groups:
        return Groups.found(self.links, self.directed, self.seed)

    def counts(self) -> str:
        return f"{counted(self.size, 'nodes')}, {counted(link_count(self.links, self.directed), 'links')}."

    def groups(self, source: NodeColumn, *, ranked: bool = False, by_layer: bool = False) -> Groups:
        return Groups.of(memberships(self.graph, source, by_layer=by_layer), self.size, ranked=ranked)

    def best_linked(self, nodes: Longs, count: int) -> Longs:
        return nodes[np.argsort(-self.degrees[nodes], kind="stable")[:count]]

    def neighbours(self, nodes: Longs, count: int) -> Longs:
        """The other nodes with most links to these."""
        ends = [self.links[nodes].indices, *([self.links[:, nodes].tocoo().row] if self.directed else [])]
        ties = np.bincount(np.concatenate(ends), minlength=self.size)
        ties[nodes] = 0
        linked = np.flatnonzero(ties)
        return linked[np.argsort(-ties[linked], kind="stable")[:count]]

    def names(self, nodes: Longs) -> list[str]:
        return node_names(self.graph, self.graph.node_ids.gather(nodes))

    def tips(self, nodes: Longs) -> list[dict[str, str]]:
        """Each node's id, links and first attributes."""
        known = self.graph.contents.node_attributes
        columns = ", ".join(["node", *map(identifier, list(known)[:_MOST_ATTRIBUTES])])
        shown = pl.DataFrame({"node": self.graph.node_ids.gather(nodes)})
        rows = self.graph.select(f"SELECT {columns} FROM view_nodes SEMI JOIN shown USING (node)", {"shown": shown})
        rows = shown.join(rows, "node", "left", maintain_order="left")
        return [
            {"Links": f"{degree:,}"}
            | {tip_name(name): _brief(value) for name, value in row.items() if value is not None}
            for row, degree in zip(rows.iter_rows(named=True), self.degrees[nodes].tolist(), strict=True)
        ]


def degrees_in(links: csr_array, directed: bool) -> Longs:
    incoming = np.bincount(links.indices, minlength=links.shape[0]) if directed else 0
    return np.asarray(np.diff(links.indptr) + incoming, np.int64)


def tip_name(name: str) -> str:
    """A user's name for a row of a tooltip. Without the space, `image` would fetch one and `title` be the heading."""
    return f"{name} "


def _brief(value: object) -> str:
    if isinstance(value, list):
        more = f" and {len(value) - _MOST_TAGS:,} more" * (len(value) > _MOST_TAGS)
        return shortened(", ".join(map(cell_text, value[:_MOST_TAGS])), _MOST_LETTERS) + more
    return shortened(cell_text(value), _MOST_LETTERS)
