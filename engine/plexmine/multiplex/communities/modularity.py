"""Mucha's modularity: each layer against its own null model, and a reward for keeping a node's states together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.communities.null_model import NullModel
from plexmine.communities.objective import Objective
from plexmine.communities.rows import Ids
from plexmine.core.checks import refuse_negative_weights
from plexmine.core.graph import Graph
from plexmine.multiplex.coupling import Coupling
from plexmine.multiplex.states import Multiplex, multiplex_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def divisible_layers(graph: Graph, name: str, *, directed: bool = True) -> Multiplex:
    """The weighted layers that the method `name` divides."""
    multiplex = multiplex_of(graph, directed=directed)
    refuse_negative_weights(multiplex.links, name)
    return multiplex


@dataclass(frozen=True)
class MultiplexModularity:
    multiplex: Multiplex
    coupling: Coupling = Coupling(1.0, 1.0)  # noqa: RUF009
    resolution: float = 1.0

    @cached_property
    def links(self) -> "csr_array":
        """Symmetric. With direction every weight counts twice, here and in the coupling."""
        links = self.multiplex.links
        return links + links.T if self.multiplex.directed else links

    @cached_property
    def omega(self) -> float:
        return self.coupling.omega * (2 if self.multiplex.directed else 1)

    @cached_property
    def null(self) -> NullModel:
        from scipy.sparse import csr_array

        multiplex = self.multiplex
        rows = multiplex.layer, np.arange(multiplex.size + 1)
        strengths = [
            csr_array((multiplex.links.sum(axis=axis), *rows), shape=(multiplex.size, len(multiplex.layer_names)))
            for axis in ((1, 0) if multiplex.directed else (1,))
        ]
        return NullModel.of_layers(strengths[0], strengths[1] if multiplex.directed else None, self.resolution)

    def quality(self, labels: Any) -> float | None:
        """Its value for one whole-number label a state, or None without links."""
        within = Objective.of(self.links, self.null)
        if not within.total:
            return None
        labels = np.asarray(labels, np.int64)
        kept, total = self._coupled(labels), within.total + self._all_coupling
        return round(((within.quality(labels) or 0) * within.total + kept) / total, 14) + 0.0

    def objective(self, *, per_node: bool = False) -> tuple[Objective, Ids]:
        """The objective over units, and each state's unit. A unit is a node, or states that an optimum never parts."""
        from scipy.sparse import csr_array

        multiplex = self.multiplex
        units, first = self._units(per_node)
        order = np.arange(multiplex.size, dtype=np.uint32)
        if len(first) == multiplex.size:
            units, first = order, order
        coupling = self.coupling._replace(omega=self.omega).matrix(multiplex.node[first], multiplex.layer[first])
        if len(first) == multiplex.size:
            return Objective.of(self.links + coupling, self.null), units
        # Only categorical coupling remains between units, and it joins every pair of their states.
        sizes = np.bincount(units)
        coupling.data *= np.repeat(sizes, np.diff(coupling.indptr)) * sizes[coupling.indices]
        gather = csr_array((np.ones(multiplex.size), (units, order)), shape=(len(first), multiplex.size))
        links = gather @ self.links @ gather.T + coupling
        total = float(self.links.data.sum()) + self._all_coupling
        return replace(Objective.of(links, self.null.contracted(units, len(first))), total=total), units

    def _units(self, per_node: bool) -> tuple[Ids, Any]:
        """Each state's unit, and a state of each unit.

        Under categorical coupling, take the s weakest of a node's c states. Moving them all to the community that
        has most of them wins at least omega * (s / 2 - (c - s)) for each that moves, and loses at most its strength
        times 1 + resolution. Where the win is no less they are one unit, so the coupling of a node in very many
        layers need not be written out.
        """
        multiplex = self.multiplex
        states = pl.DataFrame({"node": multiplex.node, "strength": self.links.sum(axis=1)}).with_row_index("state")
        joined = pl.lit(per_node)
        if self.coupling.decay == 1 and not per_node:
            weakest, copies = pl.col("strength").rank("max").over("node"), pl.len().over("node")
            safe = pl.col("strength") * (1 + self.resolution) <= self.omega * (1.5 * weakest - copies)
            states = states.with_columns(safe=safe)
            joined = pl.col("strength") <= pl.when("safe").then("strength").max().over("node")
        states = states.with_columns(joined=pl.when(joined).then("state"))
        unit = pl.when(pl.col("joined").is_null()).then("state").otherwise(pl.col("joined").min().over("node"))
        leaders = states.select(unit).to_series().to_numpy()
        leads = leaders == np.arange(multiplex.size)
        return (np.cumsum(leads) - 1)[leaders].astype(np.uint32), np.flatnonzero(leads)

    @cached_property
    def _all_coupling(self) -> float:
        return self._coupled(np.zeros(self.multiplex.size, np.int64))

    def _coupled(self, labels: Any) -> float:
        """The coupling between states with the same label, from both ends."""
        multiplex = self.multiplex
        groups = pl.DataFrame({"node": multiplex.node, "label": labels})
        if self.coupling.decay == 1:
            sizes = groups.group_by("node", "label").len()["len"].cast(pl.Int64)
            return self.omega * float((sizes * (sizes - 1)).sum())
        together = groups.select(pl.struct("node", "label").rank("dense")).to_series().to_numpy().astype(np.int32)
        return float(self.coupling._replace(omega=self.omega).matrix(together, multiplex.layer).data.sum())
