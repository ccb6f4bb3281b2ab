"""Comparing communities with a ground truth or with other communities."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import polars as pl

from plexmine.communities.evaluation.agreement import Agreement, Meetings
from plexmine.communities.evaluation.cover_agreement import best_match_f1, omega_index, overlapping_nmi
from plexmine.communities.incidence import community_numbers, incidence
from plexmine.core.arrays import Bools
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
        positions = members["position"].to_numpy()
        if not compared.all():
            kept = compared[positions]
            members, positions = members.filter(kept), np.cumsum(compared)[positions[kept]] - 1
        numbers = community_numbers(members)
        cover = incidence(int(np.count_nonzero(compared)), positions, numbers)
        examples = np.empty(cover.shape[1], np.int64)
        examples[numbers] = np.arange(len(numbers))
        return Side(cover, members["community"].gather(examples))

    @property
    def overlaps(self) -> bool:
        return bool(np.diff(self.cover.indptr).max() > 1)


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
    in_ours, in_theirs = np.zeros((2, graph.node_count), np.bool_)
    in_ours[sides[0]["position"].to_numpy()] = in_theirs[sides[1]["position"].to_numpy()] = True
    compared = {"reference": in_theirs, "both": in_ours & in_theirs, "all": np.ones_like(in_ours)}[among]
    if not compared.any():
        raise PlexmineError(
            f"No node of this view has a community in {'both' if among == 'both' else 'the reference'}, so there is "
            "nothing to compare. Check that the ids are the network's."
        )
    if left_out := int(np.count_nonzero(~compared)):
        note(f"{left_out:,} of {len(compared):,} nodes were left out for want of a community. among='all' keeps them.")
    ours, theirs = (Side.of(each, compared) for each in sides)
    meetings = Meetings.of(ours.cover, theirs.cover)
    scores = {"nodes": meetings.nodes, **agreement_scores(ours, theirs, meetings)}
    # Omega and the adjusted Rand index are the same without overlap.
    omega = omega_index(ours.cover, theirs.cover) if scores["ari"] is None else scores["ari"]
    scores |= {"omega": omega, "f1": scores.pop("f1")}
    table = pl.DataFrame([scores], dict.fromkeys(scores, pl.Float64) | {"nodes": pl.Int64})
    return Result(table, {"matches": _matches(ours, theirs, meetings)}, scores)


def agreement_scores(ours: Side, theirs: Side, meetings: Meetings | None = None) -> dict[str, Any]:
    """All scores but omega, which is dear. Those that need partitions are None for covers."""
    meetings = meetings or Meetings.of(ours.cover, theirs.cover)
    scores = dict.fromkeys(Agreement._fields) if ours.overlaps or theirs.overlaps else Agreement.of(meetings)._asdict()
    return scores | {"overlapping_nmi": overlapping_nmi(meetings), "f1": best_match_f1(meetings)}


def _matches(ours: Side, theirs: Side, meetings: Meetings) -> pl.DataFrame:
    order = np.lexsort((meetings.there, -meetings.both, meetings.here))
    here, there, both = meetings.here[order], meetings.there[order], meetings.both[order]
    either = meetings.our_sizes[here] + meetings.their_sizes[there] - both
    names = {"community": ours.names.gather(here), "reference": theirs.names.gather(there)}
    return pl.DataFrame({**names, "nodes": both, "jaccard": both / either})
