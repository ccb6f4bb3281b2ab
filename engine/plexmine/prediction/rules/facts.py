"""What rules are about: the links of each layer, and a column for each thing that they ask of a node."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting, note
from plexmine.errors import PlexmineError, unknown
from plexmine.measures.similarity.best_pairs import ends_of
from plexmine.prediction.links.known import Nodes, among, distinct, known_of
from plexmine.prediction.rules.syntax import Atom
from plexmine.quoting import identifier, literal

Trait = tuple[str, str, str]
"""An atom's kind, attribute and value."""


@dataclass(frozen=True)
class Facts:
    links: dict[str, pl.DataFrame]
    """`source, target, truth` of each layer, sorted. An undirected link stands both ways."""
    directed: frozenset[str]
    layer: str
    nodes: Nodes

    @property
    def size(self) -> int:
        return len(self.nodes.side)

    def codes(self, sources: Any, targets: Any) -> Longs:
        """One number for each pair of the layer to predict. Without direction, either order gives the same."""
        sources, targets = np.asarray(sources, np.int64), np.asarray(targets, np.int64)
        if self.layer not in self.directed:
            turned = self.nodes.side[sources] > self.nodes.side[targets]
            sources, targets = np.where(turned, targets, sources), np.where(turned, sources, targets)
        codes: Longs = sources << 32 | targets
        return codes

    def codes_in(self, layer: str) -> Longs:
        return self.codes(self.links[layer]["source"], self.links[layer]["target"])

    def linked(self) -> Longs:
        return distinct(self.codes_in(self.layer))

    def open_among(self, codes: Longs) -> Longs:
        """Those that could be linked and are not, in their order."""
        can = self.nodes.can_link(*ends_of(codes))
        kept: Longs = codes[can & ~among(codes, self.codes_in(self.layer))]
        return kept

    def open_count(self) -> int:
        sizes = np.bincount(self.nodes.side[self.nodes.eligible]).astype(np.int64)
        pairs = int(sizes.sum() ** 2 - (sizes**2).sum()) - self.links[self.layer].height
        return pairs if self.layer in self.directed else pairs // 2

    def folds(self, share: float, count: int, seed: int) -> "list[tuple[Facts, Longs]]":
        """The facts without a random share of the layer's links, and those links. The shares do not overlap."""
        shuffled, codes = np.random.default_rng(seed).permutation(self.linked()), self.codes_in(self.layer)
        size = max(round(share * len(shuffled)), 1)
        hidden = [shuffled[fold * size : (fold + 1) * size] for fold in range(count)]
        left = (self.links[self.layer].filter(pl.Series(~among(codes, each))) for each in hidden)
        return [(replace(self, links=self.links | {self.layer: a}), b) for a, b in zip(left, hidden, strict=True)]


def facts_of(graph: Graph, layer: str, *, directed: bool, soft_links: bool) -> Facts:
    with collecting():  # it would say that direction is ignored
        nodes = known_of(graph, "link_rules", layer, [], None).nodes
    directed = directed and not nodes.two_mode
    rows = graph.select(f"""
        SELECT layer_key, source_key AS source, target_key AS target,
            CAST({"weight" if soft_links else 1} AS DOUBLE) AS truth
        FROM view_layer_{"links" if directed else "pairs"}""")
    if not rows["truth"].is_between(0, 1).all():
        raise PlexmineError("soft_links reads weights as truths, and some are not between 0 and 1. Scale them.")
    if not soft_links and graph.scope.weights != "none" and any(each.weighted for each in graph.layers):
        note("Weights were ignored.")
    rows = rows.with_columns(pl.Series(end, graph.positions_of_keys(rows[end])) for end in ("source", "target"))
    links, one_way = {}, frozenset(each.name for each in graph.layers if each.directed and directed)
    for each in sorted(graph.layers, key=lambda each: each.name):
        own = rows.filter(pl.col("layer_key") == each.key).drop("layer_key")
        if each.name not in one_way:
            own = pl.concat([own, own.select(source="target", target="source", truth="truth")])
        links[each.name] = own.sort("source", "target")
    return Facts(links, one_way, layer, nodes)


def trait_of(atom: Atom) -> Trait | None:
    return None if atom.kind in ("link", "known") else (atom.kind, atom.name, atom.value)


def read_traits(graph: Graph, atoms: Sequence[Atom]) -> dict[Trait, pl.Series]:
    """Codes or lists of codes for `same`, standard scores for `similar`, and 0 or 1 for a comparison."""
    traits, known = {}, graph.contents.node_attributes
    for trait in dict.fromkeys(filter(None, map(trait_of, atoms))):
        kind, name, value = trait
        if name not in known:
            raise unknown("attribute", name, known)
        values = graph.node_columns(f"nodes.{identifier(name)}").to_series()
        if kind == "same" and values.dtype == pl.List:
            tags = values.explode(empty_as_null=False).drop_nulls().unique().sort()
            traits[trait] = values.cast(pl.List(pl.Enum(tags))).to_physical().cast(pl.List(pl.Int32)).list.unique()
        elif kind == "same":
            traits[trait] = values.rank("dense").cast(pl.Int32)
        elif kind == "similar":
            traits[trait] = _standard_scores(values)
        else:
            traits[trait] = _compared(graph, values, kind, value)
    return traits


def _standard_scores(values: pl.Series) -> pl.Series:
    if not (values.dtype.is_numeric() or values.dtype.is_temporal()):
        raise PlexmineError(f"similar needs numbers or dates, and {values.name} holds neither. Write same instead.")
    numbers = (values.to_physical() if values.dtype.is_temporal() else values).cast(pl.Float64).to_numpy()
    finite = np.isfinite(numbers)
    spread = numbers[finite].std() if finite.any() else 0
    return pl.Series(np.where(finite, numbers, np.nan) / (spread or 1)).fill_nan(None)


def _compared(graph: Graph, values: pl.Series, comparison: str, value: str) -> pl.Series:
    name, is_list = values.name, values.dtype == pl.List
    if is_list != (comparison == "has"):
        mend = f"{name}(A) {'has' if is_list else '='} {value}"
        raise PlexmineError(f"{name} holds {'tags' if is_list else 'one value a node'}. Write {mend} instead.")
    type = "DOUBLE" if values.dtype.is_numeric() else graph.contents.node_attributes[name].removesuffix("[]")
    column, typed = f"nodes.{identifier(name)}", f"TRY_CAST({literal(value)} AS {type})"
    if graph.select(f"SELECT {typed} IS NULL").item():
        raise PlexmineError(f"{name} cannot be compared with {value!r}, which is no {type}. Mend the rule.")
    condition = f"list_contains({column}, {typed})" if is_list else f"{column} {comparison} {typed}"
    return graph.node_columns(f"CAST({condition} AS INTEGER)").to_series()
