"""The searches of the PICS and BAGC papers, restated plainly, to compare the fits that they reach."""

import numpy as np
from scipy.special import betaln, digamma, entr, gammaln, softmax

import plexmine as pm
from plexmine.attributed.features import node_features
from plexmine.attributed.guided.augmented_walk import AugmentedWalk
from plexmine.attributed.models.pics import Compression
from plexmine.attributed.models.searching import Dice
from plexmine.core.arrays import Floats, Longs


def pics_bits(graph: pm.Graph, ignore: list[str]) -> tuple[float, int]:
    """Split one group of features and one of nodes in turn, until both fail. Reassignment is plexmine's."""
    links, features = graph.adjacency(directed=False, weighted=False), node_features(graph, None, ignore, min_nodes=2)
    model, dice = Compression.of(links, features.matrix, False), Dice(np.random.default_rng(0), lambda: None)
    fit, failures, of_nodes = model.started(np.zeros(graph.node_count, np.int64), dice), 0, False
    while failures < 2:
        labels = _worst_split(fit.labels, fit.node_scores) if of_nodes else fit.labels
        kinds = fit.kinds if of_nodes else _worst_split(fit.kinds, fit.feature_scores)
        trial = model.settled(labels, kinds, dice)
        fit, failures = (trial, 0) if trial.cost < fit.cost - 0.001 else (fit, failures + 1)
        of_nodes = not of_nodes
    return fit.cost, int(fit.labels.max()) + 1


def _worst_split(labels: Longs, scores: Floats) -> Longs:
    """From the group with the longest code a member, those members leave whose code is longer than that."""
    means = np.bincount(labels, scores) / np.bincount(labels)
    return np.where((labels == means.argmin()) & (scores < means.min() - 1e-6), len(means), labels)


def bagc_bound(graph: pm.Graph, ignore: list[str], count: int, iterations: int = 30) -> float:
    """The best bound in so many updates of all nodes at once, from the walk around the nodes of highest degree."""
    links, features = graph.adjacency(directed=False, weighted=False), node_features(graph, None, ignore, min_nodes=2)
    hubs = np.argsort(-np.diff(links.indptr), kind="stable")[:count]
    shares = np.eye(count)[AugmentedWalk(links, features).closeness(hubs).argmax(axis=1)]
    once, values, bounds = 1 - np.eye(count) / 2, features.by_attribute.sum(axis=0), []
    for _ in range(iterations):
        sizes, near, held = shares.sum(axis=0), links @ shares, (features.matrix.T @ shares).T
        far = sizes - shares - near
        linked, unlinked = 1 + shares.T @ near * once, 1 + shares.T @ far * once
        draws = (1 + held) @ features.by_attribute
        bound = np.triu(betaln(linked, unlinked)).sum() + entr(shares).sum() + gammaln(1 + held).sum()
        bound += (gammaln(values[values > 0]) - gammaln(draws[:, values > 0])).sum()
        bounds.append(bound + gammaln(1 + sizes).sum() + gammaln(count) - gammaln(count + len(shares)))
        scores = digamma(1 + sizes) + near @ digamma(linked) + far @ digamma(unlinked)
        scores += features.matrix @ (digamma(1 + held) - digamma(draws)[:, features.owner]).T
        shares = softmax(scores - (near + far) @ digamma(linked + unlinked), axis=1)
    return float(max(bounds))
