"""What a learner sees of a pair. These features are the same from either end, and mostly higher for a likelier link."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import polars as pl

from plexmine.communities.by_name import labels_by
from plexmine.core.arrays import Floats, Ints
from plexmine.core.matrix_graph import MatrixGraph
from plexmine.prediction.links.candidates import recent_events
from plexmine.prediction.links.directions import Columns, Group, direction_groups
from plexmine.prediction.links.known import Known, entries
from plexmine.prediction.links.scores import Attributes, Neighbourhood
from plexmine.prediction.links.walks import SHORTEST, Walks, WalkScore

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FeatureSet = Literal["direct", "indirect", "multiplex", "community", "attribute", "activity"]

_MOST_LAYERS, _MOST_ATTRIBUTES = 6, 30
_COMBINED = ("common_neighbours", "jaccard", "adamic_adar", "resource_allocation", "preferential_attachment", "katz")


def other_layers(known: Known) -> dict[str, pl.Expr]:
    """The layers that give features of their own: the largest, and the rest as one."""
    names = {layer.key: layer.name for layer in known.nodes.graph.layers}
    sizes = known.events.group_by("layer").len().sort("len", "layer", descending=[True, False])
    keys = [key for key in sizes["layer"] if key != known.layer and len(names) > 1]
    layers = {f"layer {names[key]}": pl.col("layer") == key for key in keys[:_MOST_LAYERS]}
    rest = keys[_MOST_LAYERS:]
    if rest:
        layers["other layers"] = pl.col("layer").is_in(rest)
    if keys and known.layer is not None and known.nodes.two_mode:
        layers["all layers"] = pl.lit(True)  # the path from a user through a friend to an item lies in no one layer
    return layers


class PairFeatures:
    def __init__(self, known: Known, sets: list[FeatureSet], layers: dict[str, pl.Expr], seed: int) -> None:
        self._sets, self._own = sets, _LayerScores(known.links)
        needed = "indirect" in sets or "multiplex" in sets
        self._others = {name: _LayerScores(known.links_where(rows)) for name, rows in layers.items() if needed}
        self._groups = list(_further_groups(known, sets, seed))
        self._groups += direction_groups(known, sets, layers) if known.directed else []
        self._walked: list[Group] = []
        if "activity" in sets and (recent := recent_events(known)) is not None:
            links = known.links_where(recent)
            walks = Walks(links, "rooted_pagerank", None, SHORTEST)
            self._groups.append(_activity(known, recent, links))
            self._walked.append(lambda *ends: {"recent rooted_pagerank": walks.of_pairs(*ends)})

    def of(self, sources: Ints, targets: Ints, *, walking: bool = True) -> Columns:
        """Most of the time goes into the features that need `walking`."""
        own = self._own.of(sources, targets, walking)
        others = {name: layer.of(sources, targets, walking) for name, layer in self._others.items()}
        columns = dict(own) if "direct" in self._sets else {}
        if "indirect" in self._sets:
            columns |= {f"{score} in {name}": layer[score] for name, layer in others.items() for score in layer}
        if "multiplex" in self._sets and others:
            for score in filter(own.__contains__, (*_COMBINED, "linked")):
                mean, entropy = mean_and_entropy(np.array([layer[score] for layer in (own, *others.values())]))
                columns |= {f"mean {score}": mean, f"entropy of {score}": entropy}
        for group in self._groups + self._walked * walking:
            columns |= group(sources, targets)
        return columns


def mean_and_entropy(scores: Floats) -> tuple[Floats, Floats]:
    """Over the layers, which are the rows."""
    total = scores.sum(axis=0)
    shares = scores / np.where(total > 0, total, 1)
    return total / len(scores), -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=0)


class _LayerScores:
    def __init__(self, links: "csr_array") -> None:
        self._links, self._degrees = links, np.diff(links.indptr).astype(np.float64)
        shared = ("common_neighbours", "adamic_adar", "resource_allocation")
        self._scores: dict[str, Any] = {name: Neighbourhood(links, name) for name in shared}  # type: ignore[arg-type]
        self._walks = {name: Walks(links, name, None, SHORTEST) for name in get_args(WalkScore)}

    def of(self, sources: Ints, targets: Ints, walking: bool) -> Columns:
        scores = self._scores | self._walks if walking else self._scores
        columns = {name: score.of_pairs(sources, targets) for name, score in scores.items()}
        first, second, common = self._degrees[sources], self._degrees[targets], columns["common_neighbours"]
        linked = entries(self._links, sources, targets)
        columns |= {
            "jaccard": common / np.maximum(first + second - common, 1),
            "preferential_attachment": first * second,
            "linked": linked,
        }
        if walking:
            columns["inverse distance"] = np.select([linked > 0, common > 0, columns["katz"] > 0], [1, 1 / 2, 1 / 3])
        return columns | _both("degree", self._degrees, sources, targets)


def _further_groups(known: Known, sets: list[FeatureSet], seed: int) -> Iterator[Group]:
    if "community" in sets and known.all_links.nnz:
        yield _community(known, seed)
    if "attribute" in sets and known.nodes.features is not None:
        yield partial(_attributes, known, Attributes(known))


def _both(name: str, values: Any, sources: Ints, targets: Ints) -> Columns:
    ends = values[sources], values[targets]
    return {f"lower {name}": np.minimum(*ends), f"higher {name}": np.maximum(*ends)}


def _community(known: Known, seed: int) -> Group:
    from scipy.sparse import csr_array

    labels = labels_by(MatrixGraph.within(known.nodes.graph, known.all_links, without_direction=None), "leiden", seed)
    members, sizes = csr_array((np.ones(known.size), labels, np.arange(known.size + 1))), np.bincount(labels)
    into = known.links @ members
    blocks = (members.T @ into).tocsr()
    into.sort_indices()
    blocks.sort_indices()

    def columns(sources: Ints, targets: Ints) -> Columns:
        own, other = labels[sources], labels[targets]
        there, back = entries(into, sources, other) / sizes[other], entries(into, targets, own) / sizes[own]
        return {
            "same community": own == other,
            "density between the communities": entries(blocks, own, other) / sizes[own] / sizes[other],
            "links into each other's community": there * back,
        }

    return columns


def _attributes(known: Known, cosine: Attributes, sources: Ints, targets: Ints) -> Columns:
    features, columns = known.nodes.features, {"attributes": cosine.of_pairs(sources, targets)}
    if features is None or len(features.scales) > _MOST_ATTRIBUTES:
        return columns
    shared = (features.matrix[sources].multiply(features.matrix[targets]) @ features.by_attribute).toarray()
    for place, scale in enumerate(features.scales):
        columns[f"same {scale.attribute}"] = shared[:, place]
        if scale.kind == "intervals":
            ranks = features.values[scale.attribute].rank().to_numpy() / known.size
            columns[f"near in {scale.attribute}"] = np.nan_to_num(1 - np.abs(ranks[sources] - ranks[targets]), nan=-1)
    return columns


def _activity(known: Known, recent: pl.Expr, links: "csr_array") -> Group:
    """Times count as ranks among the events, so that what is learnt of earlier times holds for later ones."""
    timed = known.events.drop_nulls("time").with_columns(age=pl.col("time").rank() / pl.len(), recent=recent)
    ends = pl.concat(timed.select("age", "recent", node=end) for end in ("source", "target"))
    rows = ends.group_by("node").agg(latest=pl.max("age"), first=pl.min("age"), busy=pl.sum("recent"))
    values = {name: np.zeros(known.size) for name in ("latest", "first", "busy")}
    for name, column in values.items():
        column[rows["node"].to_numpy()] = rows[name].to_numpy()
    degrees, shared = np.diff(links.indptr).astype(np.float64), Neighbourhood(links, "resource_allocation")
    busy = values["busy"] / values["busy"].sum()

    def columns(sources: Ints, targets: Ints) -> Columns:
        return {
            **_both("time of the latest edge", values["latest"], sources, targets),
            **_both("time of the first edge", values["first"], sources, targets),
            **_both("share of recent edges", busy, sources, targets),
            "recent preferential_attachment": degrees[sources] * degrees[targets],
            "recent resource_allocation": shared.of_pairs(sources, targets),
        }

    return columns
