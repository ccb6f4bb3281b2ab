"""A look-alike of a graph that keeps its degrees and how its attributes mix along the edges."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Range, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import Scale
from plexmine.core.selectors import describe_nodes
from plexmine.errors import PlexmineError
from plexmine.generators.transitive import Acceptance, Turnover, transitive_share

_MOST_PASSES = 60
_RENEWALS_A_ROUND = 3


class _Tickets(NamedTuple):
    """Each node once for each of its links, by kind, so that a random ticket of a kind picks a node by degree."""

    holders: Ints
    start: Longs
    held: Longs

    @staticmethod
    def of(kinds: Longs, degrees: Longs) -> "_Tickets":
        order, count = np.argsort(kinds, kind="stable"), np.bincount(kinds, degrees).astype(np.int64)
        return _Tickets(np.repeat(order.astype(np.int32), degrees[order]), count.cumsum() - count, count)

    def draw(self, kinds: Longs, random: np.random.Generator) -> Ints:
        return self.holders[self.start[kinds] + (random.random(len(kinds)) * self.held[kinds]).astype(np.int64)]


@analysis
def agm(
    graph: Graph,
    *,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    bins: Annotated[int, Range(least=2, most=100)] = 3,
    transitive: bool = False,
    shuffle: bool = False,
    iterations: Annotated[int, Range(least=1, most=100)] = 3,
    seed: Seed = 0,
) -> Result:
    """A random graph with this one's nodes, expected degrees and mixing of attributes along the edges.

    This is the attributed graph model of Pfeiffer et al. (2014), not the affiliation model of the same initials. A
    node's kind is its combination of values. Edges are proposed by degree as in Chung-Lu, and accepted at a rate for
    each pair of kinds, until there are as many as here. Rows `source, target`, ready for `save_layer`. The part `nodes`
    has each node's `kind` and attributes, and `mixing` each linked pair of kinds with its `edges`, those `drawn` and
    its `acceptance`. Weights are ignored.

    Args:
        attributes: The attributes whose mixing to keep. By default all but tags and ids.
        ignore: Attributes to leave out.
        bins: Into how many ranges of equal counts numbers are cut.
        transitive: Propose a fitted share of the edges by a walk of two steps, which makes triangles. Direction is
            then ignored.
        shuffle: Deal the attributes out anew, so that no node keeps its own. They are then only in the part `nodes`.
        iterations: How often to draw and to correct the rates, which refused repeats bias.
        seed: Decides the edges.
    """
    matrix = graph.adjacency(directed=not transitive, weighted=False)
    require_edges(matrix, "agm")
    size, directed, random = graph.node_count, graph.directed and not transitive, np.random.default_rng(seed)
    kinds, values = _kinds(graph, attributes, ignore, bins)
    leaving = np.diff(matrix.indptr).astype(np.int64)
    sources, targets = np.repeat(np.arange(size), leaving), matrix.indices
    if not directed:
        sources, targets = sources[sources < targets], targets[sources < targets]
    pairs, real = np.unique(_codes(kinds[sources], kinds[targets], size, directed), return_counts=True)
    if 2 * len(pairs) > len(sources):
        note(
            f"The {len(sources):,} edges join {len(pairs):,} different pairs of kinds, so the look-alike copies "
            "much of the graph. Choose fewer attributes."
        )
    if shuffle:
        dealt = random.permutation(size)
        kinds, values = kinds[dealt], values[dealt]
    tickets = _Tickets.of(kinds, leaving), _Tickets.of(kinds, np.bincount(matrix.indices, minlength=size))
    first, second = np.divmod(pairs, size)
    proposed = tickets[0].held[first] * (tickets[1].held[second] * np.where(directed | (first == second), 1.0, 2.0))
    # Drawing a pair of kinds by proposal times acceptance, and then its ends, is the same and wastes no proposal.
    weights = np.where(proposed > 0, real, 0.0)
    if not weights.any():
        raise PlexmineError("After shuffling, no linked pair of kinds has nodes with links. Leave out shuffle.")

    def counted(codes: Longs) -> Longs:
        ends = np.divmod(codes, size)
        found = np.searchsorted(pairs, _codes(kinds[ends[0]], kinds[ends[1]], size, directed))
        return np.bincount(found, minlength=len(pairs))

    with Progress("AGM", iterations * (1 + _RENEWALS_A_ROUND * transitive)) as progress:
        for _ in range(iterations):
            used = weights / weights.sum()
            codes = _distinct_edges(len(sources), used, (first, second), tickets, size, directed, random)
            weights = weights * _correction(real, counted(codes))
            progress.advance()
        acceptance, share = np.divide(used, proposed, out=np.zeros(len(pairs)), where=proposed > 0), 0.0
        if transitive and len(codes):
            share = transitive_share(matrix, random)
            turnover = Turnover(np.divmod(codes, size), leaving, share, random)
            for _ in range(_RENEWALS_A_ROUND * iterations):
                acceptance = acceptance * np.sqrt(_correction(real, counted(codes)))
                renewed = turnover.renew(Acceptance(kinds, pairs, acceptance / acceptance.max()))
                codes = turnover.codes
                progress.advance()
                if not renewed:
                    warn("Too few proposals were accepted to make the triangles. Try fewer attributes.")
                    break
    ends, drawn = np.divmod(codes, size), counted(codes)
    if len(codes) < len(sources):
        warn(f"Only {len(codes):,} of {len(sources):,} edges found room. Choose fewer attributes.")
    mixing = {"source_kind": first, "target_kind": second, "edges": real, "drawn": drawn}
    parts = {
        "nodes": graph.node_table().hstack(values).with_columns(pl.Series(_free_name(values), kinds)),
        "mixing": pl.DataFrame(mixing | {"acceptance": acceptance / acceptance.max()}),
    }
    table = pl.DataFrame({"source": graph.node_ids.gather(ends[0]), "target": graph.node_ids.gather(ends[1])})
    kept = np.isin(ends[0] * size + ends[1], sources * size + targets, assume_unique=True)
    summary = {"edges": table.height, "kinds": len(tickets[0].held), "copied": int(kept.sum()), "directed": directed}
    return Result(table, parts, summary | {"transitive_share": share})


def _correction(real: Longs, drawn: Longs) -> Floats:
    """A gap within the noise of counting is no bias, and to correct it would add that noise."""
    noise = 2 * np.sqrt(real)
    return np.asarray((real + 1) / (real + 1 + (drawn - np.clip(drawn, real - noise, real + noise))))


def _kinds(
    graph: Graph, attributes: Sequence[str] | None, ignore: Sequence[str] | None, bins: int
) -> tuple[Longs, pl.DataFrame]:
    """Each node's kind, numbered in the order of the values, and the attributes that make it."""
    scales, rows = describe_nodes(graph, attributes, ignore, None, bins)
    if attributes is None:
        scales = [scale for scale in scales if scale.kind != "tags"] or scales

    def rank(scale: Scale) -> Longs:
        column = rows.get_column(scale.attribute)
        if scale.kind == "tags":
            column = column.list.sort().cast(pl.List(pl.String)).list.join("\0")
        elif scale.kind == "intervals":
            column = sum(((column >= cut).cast(pl.Int32) for cut in scale.cuts), column.is_null().cast(pl.Int32))
        return column.rank("dense").fill_null(0).to_numpy().astype(np.int64)

    kinds = np.zeros(graph.node_count, np.int64)
    for scale in scales:
        kinds = np.unique(kinds * (graph.node_count + 1) + rank(scale), return_inverse=True)[1]
    values = pl.DataFrame([rows.get_column(scale.attribute) for scale in scales])
    return kinds, values.with_columns(pl.selectors.enum().cast(pl.String))


def _free_name(values: pl.DataFrame) -> str:
    taken = {name.casefold() for name in values.columns}
    return next(name for count in range(len(taken) + 1) if (name := "kind" + "_" * count) not in taken)


def _codes(first: Longs | Ints, second: Longs | Ints, size: int, directed: bool) -> Longs:
    if not directed:
        first, second = np.minimum(first, second), np.maximum(first, second)
    return first.astype(np.int64) * size + second


def _distinct_edges(
    count: int,
    shares: Floats,
    pairs: tuple[Longs, Longs],
    tickets: tuple[_Tickets, _Tickets],
    size: int,
    directed: bool,
    random: np.random.Generator,
) -> Longs:
    """The sorted codes of the first `count` different edges that are no loops, or of fewer if they do not come."""
    held, success = np.empty(0, np.int64), 1.0
    for _ in range(_MOST_PASSES):
        if not (missing := count - len(held)):
            break
        tries = missing if success > 0.8 else int(min(1.2 * missing / success, 2 * count + 100))
        chosen = np.repeat(np.arange(len(shares)), random.multinomial(tries, shares))
        sources, targets = (side.draw(kinds[chosen], random) for side, kinds in zip(tickets, pairs, strict=True))
        codes = _codes(sources, targets, size, directed)[sources != targets]
        new = np.sort(codes)
        new = new[np.diff(new, prepend=-1) > 0]
        new = new[np.r_[held, -1][np.searchsorted(held, new)] != new]
        success = max(len(new), 0.5) / tries
        if len(new) > missing:
            codes = random.permutation(codes[np.isin(codes, new)])
            new = np.sort(codes[np.sort(np.unique(codes, return_index=True)[1])[:missing]])
        held = np.insert(held, np.searchsorted(held, new), new)
    return held
