"""Several community methods side by side."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from plexmine.attributed.comparing.contenders import hidden_attributes, run_contender, suitable
from plexmine.attributed.comparing.scores import Judge
from plexmine.attributed.features import Features, node_features
from plexmine.communities.evaluation.compare import Side, agreement_scores
from plexmine.core.arrays import Bools
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Positive, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.selectors import chosen_attributes
from plexmine.errors import PlexmineError
from plexmine.multiplex.communities.modularity import MultiplexModularity, divisible_layers
from plexmine.multiplex.communities.pareto import fronts
from plexmine.multiplex.communities.quality import measure
from plexmine.multiplex.communities.shapes import state_memberships
from plexmine.multiplex.states import Multiplex

_AGREEMENT = ("nmi", "ari", "overlapping_nmi", "f1")


@analysis
def compare_methods(
    graph: Graph,
    *,
    methods: Sequence[str] | None = None,
    reference: NodeColumn | None = None,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    descriptions: bool = True,
    time_limit: Positive | None = None,
    timed: bool = False,
    seed: Seed = 0,
) -> Result:
    """Several community methods side by side: how well each fits the links, the attributes and known groups.

    One row a method, by falling `modularity`. `coverage` is the share of nodes that are in a community with others,
    and `overlap` the mean number of communities that those are in. The next scores are means over these communities,
    by their sizes: `conductance`; `significant`, which is 1 if no group of its size would be so dense in a random
    graph (p < 0.05); `attribute_homogeneity`, which is 0 for random groups and 1 if members have the same features;
    and `description_length` in selectors, with the `description_f1` with which that description picks the members.
    Methods that describe nothing get the rules of `explain_communities`.

    With several layers, `modularity` and five further scores are those of `multiplex_quality`, and agreement is over
    the nodes in their layers. `pareto` is true if no other method is as good in modularity, redundancy and
    complementarity, and better in one; with one layer, in modularity and attribute homogeneity. It is false without a
    modularity, as for groups that overlap.

    The part `communities` has each community's scores, and `agreement` the `nmi`, `ari`, `overlapping_nmi` and `f1` of
    each pair of methods. The first two are null unless each node is in exactly one community.

    Args:
        methods: Analyses, each with any options after spaces, as in 'bagc communities=7'. aggregate:NAME runs one on
            the sum of the layers, and consensus:NAME on each layer. By default a selection that suits the network's
            layers, attributes and size.
        reference: Known groups, which may overlap, to measure each method's agreement with. An attribute that holds
            them is hidden from the methods and the scores, unless `attributes` names it.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        descriptions: Turn it off to save the search for rules, which can take longer than the methods.
        time_limit: The seconds for each method that takes a limit. By default each has its own.
        timed: Add each method's `seconds`, which differ from run to run.
        seed: Seeds the methods.
    """
    multiplex = divisible_layers(graph, "compare_methods")
    if graph.node_count == 0:
        raise PlexmineError("compare_methods needs nodes, and this view has none. Widen it.")
    units = _Units(graph, multiplex if len(multiplex.layer_names) > 1 else None)
    hidden = [] if reference is None else hidden_attributes(graph, reference, _known(graph, reference), attributes)
    ignore = [*(ignore or ()), *hidden]
    known = None if reference is None else units.members(reference, "reference")
    features = _features(graph, attributes, ignore)
    judge, modularity = Judge(graph, features, descriptions), MultiplexModularity(multiplex)
    shared = {"attributes": attributes, "ignore": ignore, "time_limit": time_limit}
    names = list(dict.fromkeys(methods or suitable(len(multiplex.layer_names), units.count, features is not None)))
    rows, details, placed = [], [], {}
    with Progress("compare_methods", len(names)) as progress:
        for name in names:
            began = time.perf_counter()
            try:
                found = run_contender(graph, name, seed, shared)
            except PlexmineError as error:
                if methods:
                    raise
                note(f"{name} was left out. {error}")
                continue
            seconds = {"seconds": time.perf_counter() - began} if timed else {}
            if found.summary.get("complete") is False:
                warn(f"{name} was cut short, so its row may differ from run to run.")
            placed[name] = members = units.members(found, name)
            table, scores = judge.scores(
                found,
                memberships(graph, found, name, by_layer=True).unique(["position", "community"], maintain_order=True),
            )
            if units.multiplex:
                scores |= measure(graph, modularity, members.rename({"position": "state"}))[1]
            if known is not None:
                scores |= _agreement(members, known, np.bincount(known["position"], minlength=units.count) > 0)
            rows.append({"method": name, **scores, **seconds})
            details.append(table.select(pl.lit(name).alias("method"), pl.all()))
            progress.advance()
    if not rows:
        raise PlexmineError("No method can divide this view. Run one of them, such as leiden, to see why.")
    table = pl.DataFrame(rows, dict.fromkeys(rows[0], pl.Float64) | {"method": pl.String, "communities": pl.Int64})
    front = ["redundancy", "complementarity"] if units.multiplex else ["attribute_homogeneity"] * (features is not None)
    unbeaten = fronts(table.select("modularity", *front).fill_null(-np.inf).to_numpy()) == 0
    table = table.with_columns(pareto=pl.col("modularity").is_not_null() & pl.Series(unbeaten))
    table = table.sort("modularity", descending=True, nulls_last=True, maintain_order=True)
    parts = {"communities": pl.concat(details), "agreement": _pairwise(placed, units.count)}
    used = features.attributes if features else []
    return Result(
        table, parts, {"pareto": table.filter("pareto")["method"].to_list(), "attributes": used, "hidden": hidden}
    )


@dataclass(frozen=True)
class _Units:
    """What methods agree on: nodes or, with several layers, nodes in layers."""

    graph: Graph
    multiplex: Multiplex | None

    @property
    def count(self) -> int:
        return self.multiplex.size if self.multiplex else self.graph.node_count

    def members(self, source: NodeColumn, option: str) -> pl.DataFrame:
        if self.multiplex:
            return state_memberships(self.graph, self.multiplex, source, option).rename({"state": "position"})
        return memberships(self.graph, source, option)


def _known(graph: Graph, reference: NodeColumn) -> pl.DataFrame:
    known = memberships(graph, reference, "reference", by_layer=True)
    if known.is_empty():
        raise PlexmineError("No node of this view has a group in the reference. Check that the ids are the network's.")
    return known


def _features(graph: Graph, attributes: Sequence[str] | None, ignore: Sequence[str]) -> Features | None:
    """None if no attribute can be used, since the links can still be compared on."""
    if not chosen_attributes(graph.contents.node_attributes, attributes, ignore):
        return None
    try:
        return node_features(graph, attributes, ignore)
    except PlexmineError:
        if attributes:
            raise
        return None


def _agreement(members: pl.DataFrame, others: pl.DataFrame, among: Bools) -> dict[str, Any]:
    return _scores(Side.of(members, among), Side.of(others, among)) if among.any() else dict.fromkeys(_AGREEMENT)


def _scores(ours: Side, theirs: Side) -> dict[str, Any]:
    if not (ours.cover.nnz and theirs.cover.nnz):
        return dict.fromkeys(_AGREEMENT)
    scores = agreement_scores(ours, theirs)
    # Nodes in no community would count as being alone, which the NMI rewards.
    if any(np.diff(side.cover.indptr).min() == 0 for side in (ours, theirs)):
        scores |= {"nmi": None, "ari": None}
    return {name: scores[name] for name in _AGREEMENT}


def _pairwise(placed: dict[str, pl.DataFrame], count: int) -> pl.DataFrame:
    sides = {name: Side.of(members, np.ones(count, np.bool_)) for name, members in placed.items()}
    pairs = [
        (first, second, *_scores(sides[first], sides[second]).values())
        for first, second in itertools.combinations(sides, 2)
    ]
    return pl.DataFrame(
        pairs, {"method": pl.String, "other": pl.String, **dict.fromkeys(_AGREEMENT, pl.Float64)}, orient="row"
    )
