"""Comparing communities with a ground truth or with other communities."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import polars as pl

from plexmine.communities.evaluation.agreement import Agreement, partition_agreement
from plexmine.communities.evaluation.cover_agreement import best_match_f1, omega_index, overlapping_nmi
from plexmine.communities.incidence import community_numbers, incidence
from plexmine.core.arrays import Bools, Longs
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Side(NamedTuple):
    """The communities of the compared nodes."""

    cover: "csr_array"
    names: pl.Series

    @staticmethod
    def of(members: pl.DataFrame, compared: Bools) -> "Side":
        members = members.filter(compared[members["position"].to_numpy()])
        numbers, place = community_numbers(members), np.cumsum(compared) - 1
        cover = incidence(int(compared.sum()), place[members["position"].to_numpy()], numbers)
        examples = np.empty(cover.shape[1], np.int64)
        examples[numbers] = np.arange(len(numbers))
        return Side(cover, members["community"].gather(examples))

    def labels(self) -> Longs | None:
        """One label a node, with a label of its own for a node in no community. None if some node is in several."""
        counts = np.diff(self.cover.indptr)
        if counts.max() > 1:
            return None
        labels: Longs = self.cover.shape[1] + np.arange(len(counts), dtype=np.int64)
        labels[counts == 1] = self.cover.indices
        return labels


@analysis
def compare_partitions(
    graph: Graph,
    *,
    partition: NodeColumn = "leiden",
    reference: NodeColumn,
    among: Literal["reference", "both", "all"] = "reference",
) -> Result:
    """How far two partitions or covers agree, such as found communities and a ground truth.

    One row: `nodes` compared, `nmi` (over the mean of the entropies), `ari`, `vi` (variation of information, in
    nats) and `purity`, which are null if communities overlap; and `overlapping_nmi` (over the larger entropy),
    `omega` and `f1` (of best matches, both ways), which are given for covers too. `vi` is 0 for equal partitions,
    and the others are 1. A compared node that is in no community counts as being alone.

    The part `matches` has the `nodes` that a `community` shares with each `reference` group, and their `jaccard`.

    Args:
        partition: The communities: an attribute, a saved result or an analysis. Tags make a cover.
        reference: What to compare them with, given in the same way.
        among: Compare the nodes that the reference places, those that both place, or all.
    """
    sides = memberships(graph, partition), memberships(graph, reference, "reference")
    in_ours, in_theirs = (np.bincount(each["position"].to_numpy(), minlength=graph.node_count) > 0 for each in sides)
    compared = {"reference": in_theirs, "both": in_ours & in_theirs, "all": np.ones_like(in_ours)}[among]
    if not compared.any():
        raise PlexmineError(
            f"No node of this view has a community in {'both' if among == 'both' else 'the reference'}, so there is "
            "nothing to compare. Check that the ids are the network's."
        )
    if left_out := int((~compared).sum()):
        note(f"{left_out:,} of {len(compared):,} nodes were left out for want of a community. among='all' keeps them.")
    ours, theirs = (Side.of(each, compared) for each in sides)
    scores = {"nodes": int(compared.sum()), **_scores(ours, theirs)}
    table = pl.DataFrame([scores], dict.fromkeys(scores, pl.Float64) | {"nodes": pl.Int64})
    return Result(table, {"matches": _matches(ours, theirs)}, scores)


def agreement_scores(ours: Side, theirs: Side) -> dict[str, Any]:
    """All scores but omega, which is dear. Those that need partitions are None for covers."""
    labels, reference, covers = ours.labels(), theirs.labels(), (ours.cover, theirs.cover)
    scores: dict[str, Any] = dict.fromkeys(Agreement._fields)
    if labels is not None and reference is not None:
        scores = partition_agreement(labels, reference)._asdict()
    return scores | {"overlapping_nmi": overlapping_nmi(*covers), "f1": best_match_f1(*covers)}


def _scores(ours: Side, theirs: Side) -> dict[str, Any]:
    scores = agreement_scores(ours, theirs)
    # Omega and the adjusted Rand index are the same without overlap.
    omega = omega_index(ours.cover, theirs.cover) if scores["ari"] is None else scores["ari"]
    f1 = scores.pop("f1")
    return scores | {"omega": omega, "f1": f1}


def _matches(ours: Side, theirs: Side) -> pl.DataFrame:
    shared = (ours.cover.T @ theirs.cover).tocoo()
    order = np.lexsort((shared.col, -shared.data, shared.row))
    here, there, both = shared.row[order], shared.col[order], shared.data[order]
    either = ours.cover.sum(axis=0)[here] + theirs.cover.sum(axis=0)[there] - both
    names = {"community": ours.names.gather(here), "reference": theirs.names.gather(there)}
    return pl.DataFrame({**names, "nodes": both, "jaccard": both / either})
