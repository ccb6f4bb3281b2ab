import itertools

import numpy as np
import polars as pl
import pytest
from scipy.special import betaln, digamma, entr, gammaln, logsumexp, softmax

import plexmine as pm
from plexmine.attributed.models import bagc
from tests.attributed.models.dense import graph_from, random_matrices
from tests.attributed.planted import crossed, faint


def counts(links, attributes, shares):
    once, apart = 1 - np.eye(shares.shape[1]) / 2, 1 - np.eye(len(links)) - links
    return shares.T @ links @ shares * once, shares.T @ apart @ shares * once, [shares.T @ each for each in attributes]


def lower_bound(links, attributes, shares):
    """With shares of 0 and 1 it is the exact joint probability."""

    def dirichlet(drawn):
        return (gammaln(1 + drawn).sum(-1) - gammaln((1 + drawn).sum(-1)) + gammaln(drawn.shape[-1])).sum()

    linked, unlinked, values = counts(links, attributes, shares)
    parameters = dirichlet(shares.sum(axis=0)) + sum(map(dirichlet, values))
    return parameters + np.triu(betaln(1 + linked, 1 + unlinked)).sum() + entr(shares).sum()


def updated(links, attributes, shares):
    """The paper's update of every node."""
    linked, unlinked, values = counts(links, attributes, shares)
    scores, both = digamma(1 + shares.sum(axis=0)), digamma(2 + linked + unlinked)
    scores = scores + links @ shares @ (digamma(1 + linked) - both)
    scores += (1 - np.eye(len(links)) - links) @ shares @ (digamma(1 + unlinked) - both)
    for held, drawn in zip(attributes, values, strict=True):
        scores += held @ (digamma(1 + drawn) - digamma((1 + drawn).sum(axis=1, keepdims=True))).T
    return softmax(scores, axis=1)


def fitted(seed, size, **options):
    links, tags = random_matrices(seed, size)
    colour = np.random.default_rng(seed).permutation(size) % 4
    colours = pl.Series([[None, "blue", "green", "red"][each] for each in colour])
    found = pm.bagc(graph_from(links, tags, colour=colours), **options)
    shares = np.zeros((size, found.summary["communities"]))
    for node, community, probability in found["memberships"].rows():
        shares[int(node[1:]), community] = probability
    return found, links, [np.eye(4)[colour][:, 1:], tags], shares / shares.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(3))
def test_the_answer_is_a_fixed_point_of_the_papers_update(seed, monkeypatch):
    monkeypatch.setattr(bagc, "SETTLED", 1e-9)
    found, links, attributes, shares = fitted(seed, 24)
    assert found.summary["lower_bound"] == pytest.approx(lower_bound(links, attributes, shares), abs=0.05)
    assert updated(links, attributes, shares) == pytest.approx(shares, abs=0.01)
    assert found.table["community"].to_list() == shares.argmax(axis=1).tolist()
    assert found.table["probability"].to_numpy() == pytest.approx(shares.max(axis=1), abs=0.01)
    assert found["trace"]["lower_bound"].is_sorted()
    linked, unlinked, (colours, _) = counts(links, attributes, shares)
    for one, other, chance in found["blocks"].rows():
        assert chance == pytest.approx(((1 + linked) / (2 + linked + unlinked))[one, other], abs=0.01)
    for group, _, chance in found["features"].filter(feature="colour = red").rows():
        assert chance == pytest.approx((1 + colours[group, 2]) / (3 + colours[group].sum()), abs=0.01)


@pytest.mark.parametrize("seed", range(2))
def test_the_bound_is_close_below_the_evidence_of_all_assignments(seed):
    found, links, attributes, shares = fitted(seed, 9, communities=2)
    assignments = itertools.product(range(shares.shape[1]), repeat=9)
    joint = [lower_bound(links, attributes, np.eye(shares.shape[1])[list(each)]) for each in assignments]
    assert logsumexp(joint) - 6 <= found.summary["lower_bound"] <= logsumexp(joint) + 1e-9


def test_groups_that_neither_links_nor_attributes_reveal_alone():
    planted = crossed(blocks=3, kinds=3, size=30, categories=2, numbers=1, tags=5)
    assert planted.nmi(pm.bagc(planted.graph)) > 0.95
    weak = faint(degree=20, mixing=0.55, fidelity=0.4)
    assert weak.nmi(pm.bagc(weak.graph)) > 0.6 > 0.3 > weak.nmi(pm.leiden(weak.graph))


def test_four_groups_are_found_where_two_would_not_pay():
    assert pm.bagc(faint(1, fidelity=0.4).graph).summary["communities"] == 4


def test_noise_is_one_group():
    assert pm.bagc(faint(size=50, mixing=0.75, fidelity=0).graph).summary["communities"] == 1


def test_a_given_number_is_met_or_explained():
    graph = crossed().graph
    assert [pm.bagc(graph, communities=count).summary["communities"] for count in (1, 2, 3, 4)] == [1, 2, 3, 4]
    assert any("of the 60 communities kept" in each for each in pm.bagc(graph, communities=60).notes)
    with pytest.raises(pm.PlexmineError, match="only 160 nodes"):
        pm.bagc(graph, communities=161)


def test_the_limit_on_groups_rises_while_they_pay(monkeypatch):
    monkeypatch.setattr("plexmine.attributed.models.bagc._FIRST_LIMIT", 2)
    planted = crossed(blocks=3, kinds=3)
    assert planted.nmi(pm.bagc(planted.graph)) > 0.99
