"""The searches that run on both engines, and a network that gives all their options something to do."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from tests.spark.comparing import assert_same

SEARCHES = [
    ("generated", "comodo", {"quality": "inverse_odf", "selectors": {"old": "age > 50"}}, {"since": "2018-02"}),
    ("generated", "subgroups", {"target": "weight", "rows": "edges", "max_length": 2, "negations": True}, {}),
    ("generated", "exceptional_models", {"model": "slope", "targets": ["age", "score"], "min_size": 8}, {}),
    ("generated", "subgroups", {"target": "active", "k": 2, "relevant_only": True, "max_overlap": 0.7}, {}),
    ("generated", "subgroups", {"target": "score", "k": 2, "weighted_covering": True, "method": "beam"}, {}),
    (
        "generated",
        "exceptional_models",
        {"model": "logistic", "targets": ["score", "active"], "against": "complement", "max_length": 1},
        {},
    ),
    ("lastfm", "comodo", {"min_size": 10}, {}),
    ("lastfm", "subgroups", {"target": "degree"}, {}),
    ("lastfm", "exceptional_models", {"model": "variance", "targets": ["degree"]}, {}),
    ("aucs", "comodo", {"quality": "segregation", "min_size": 3}, {"layers": ["work", "lunch"]}),
    ("aucs", "subgroups", {"target": "layer", "value": "facebook", "rows": "edges", "max_length": 2}, {}),
    ("aucs", "exceptional_models", {"model": "mean", "targets": ["degree"], "min_size": 5}, {}),
    ("cit-hepth", "comodo", {"quality": "inverse_conductance", "min_size": 20}, {}),
    ("cit-hepth", "subgroups", {"target": "degree", "max_length": 2}, {"until": "2000"}),
    ("cit-hepth", "exceptional_models", {"model": "variance", "targets": ["degree"]}, {}),
]
"""The network, the analysis, its options and those of the view."""


def firm(nodes, edges, seed=0):
    """Offices keep to themselves, and raise the score of leads. Every attribute has missing values."""
    random = np.random.default_rng(seed)

    def with_gaps(values):
        values = pl.Series(values)
        return values.scatter(np.flatnonzero(random.random(len(values)) < 0.04), None)

    office = random.integers(5, size=nodes)
    role = random.choice(["clerk", "lead", "it's odd", "rare"], nodes, p=[0.5, 0.3, 0.19, 0.01])
    age = random.integers(20, 70, nodes)
    score = (
        3
        + random.normal(size=nodes) * (1 + (office == 2))
        + 3 * (office == 1) * (role == "lead")
        + age / 20 * (office == 3)
    )
    odds = np.r_[0.5, 0.2, 0.1, np.full(40, 0.01)]
    tags = [[f"t{tag}" for tag in np.flatnonzero(random.random(len(odds)) < odds)] for _ in range(nodes)]
    people = {
        "node": [f"n{each}" for each in range(nodes)],
        "name": [f"Person {each}" for each in range(nodes)],
        "office": with_gaps(office),
        "role": with_gaps(role),
        "age": with_gaps(age),
        "score": with_gaps(score),
        "joined": with_gaps([date(2000, 1, 1) + timedelta(int(each)) for each in random.integers(5000, size=nodes)]),
        "active": with_gaps(random.random(nodes) < 0.3 + 0.4 * (office == 0)),
        "staff": random.random(nodes) < 0.97,
        "tags": [None if not own and office[node] else own + ["twin"] * ("t1" in own) for node, own in enumerate(tags)],
    }
    source = (nodes * random.random(edges) ** 2).astype(int)
    by_office = np.argsort(office, kind="stable")
    near = by_office[(np.argsort(by_office)[source] + random.integers(-15, 16, edges)) % nodes]
    target = np.where(random.random(edges) < 0.7, near, random.integers(nodes, size=edges))
    weight = random.exponential(size=edges) + (office[source] == office[target])
    events = pl.DataFrame(
        {
            "source": [f"n{each}" for each in source],
            "target": [f"n{each}" for each in target],
            "layer": random.choice(["mail", "lunch"], edges),
            "weight": weight,
            "time": [
                datetime(2020, 1, 1) + timedelta(minutes=int(each)) for each in random.integers(10**6, size=edges)
            ],
            "minutes": with_gaps(np.round(weight * (role[source] == "lead") * 10 + random.exponential(9, edges))),
            "topic": with_gaps(random.zipf(1.2, edges).astype(str)),
            "trail": with_gaps(random.integers(edges // 6, size=edges)),
        }
    )
    return pm.load(":memory:", nodes=pl.DataFrame(people), edges=events, directed=["mail"])


def assert_same_search(found, expected):
    """With the same notes, and p-values that agree however small they are."""
    assert_same(found, expected)
    assert found.table["p_value"].to_list() == pytest.approx(expected.table["p_value"].to_list(), rel=1e-6, abs=0)
    assert sorted(found.notes) == sorted(expected.notes)
