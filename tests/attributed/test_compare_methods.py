import itertools

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.stats import binom
from sklearn.metrics import normalized_mutual_info_score

import plexmine as pm
from plexmine import catalog
from plexmine.attributed.comparing.contenders import suitable
from tests.attributed.planted import crossed
from tests.support.graphs import graph_of


@pytest.fixture(scope="module")
def planted():
    return crossed(size=20, degree=24, categories=3, fidelity=0.9)


@pytest.fixture(scope="module")
def labelled(planted):
    names = pl.Series([f"g{group}" for group in planted.groups])
    nodes = planted.nodes.with_columns(truth=names, copy=pl.Series(3 - planted.groups))
    return pm.load(":memory:", edges=planted.edges, nodes=nodes)


def test_the_scores_of_a_partition_are_those_of_their_definitions(planted):
    graph, size = planted.graph, len(planted.groups)
    found = pm.compare_methods(graph, methods=["bagc"], reference=graph.node_table(group=planted.groups))
    partition = pm.bagc(graph)
    labels, peer = partition.table["community"].to_numpy(), nx.Graph(graph.to_networkx())
    groups = [graph.node_ids.filter(labels == label).to_list() for label in range(labels.max() + 1)]
    sizes, values = [len(each) for each in groups], planted.nodes.drop("node").to_numpy()
    cosines, others = (values[:, None] == values).mean(axis=2), ~np.eye(size, dtype=bool)
    chance = cosines[others].mean()
    inner = [cosines[np.outer(labels == label, labels == label) & others].mean() for label in range(len(groups))]
    p_values = [
        min(1, binom.sf(peer.subgraph(each).size() - 1, len(each) * (len(each) - 1) // 2, nx.density(peer)) * ways)
        for each, ways in zip(groups, binom.pmf(sizes, size, 0.5) * 2.0**size, strict=True)
    ]
    rules = pm.explain_communities(graph, partition=partition).table
    expected = {
        "communities": len(groups),
        "coverage": 1,
        "overlap": 1,
        "modularity": nx.community.modularity(peer, groups),
        "conductance": np.average([nx.cut_size(peer, each) / nx.volume(peer, each) for each in groups], weights=sizes),
        "significant": np.average(np.array(p_values) < 0.05, weights=sizes),
        "attribute_homogeneity": (np.average(inner, weights=sizes) - chance) / (1 - chance),
        "description_length": np.average([each.count("=") for each in rules["description"]], weights=rules["size"]),
        "description_f1": np.average(rules["f1"], weights=rules["size"]),
        "nmi": normalized_mutual_info_score(planted.groups, labels),
    }
    assert found.table.select(*expected).row(0, named=True) == pytest.approx(expected)
    assert found["communities"].sort("community")["density_p_value"].to_list() == pytest.approx(p_values)


def test_only_a_dense_community_is_significant():
    ring = [(f"r{index}", f"r{(index + 1) % 100}") for index in range(100)]
    found = pm.compare_methods(graph_of([*itertools.combinations("abcdefghij", 2), *ring]), methods=["leiden"])
    assert found["communities"].filter(pl.col("density_p_value") < 0.05)["edges"].to_list() == [45]
    assert found.table["significant"].item() == pytest.approx(10 / 110)
    assert "attribute_homogeneity" not in found.table.columns


def test_the_truth_and_its_copies_are_hidden_unless_they_are_asked_for(planted, labelled):
    methods = ["comodo", "sac ignore=category0"]
    frame = planted.graph.node_table(group=planted.groups)
    blind = pm.compare_methods(planted.graph, methods=methods, reference=frame)
    for reference in ("truth", frame):
        found = pm.compare_methods(labelled, methods=methods, reference=reference)
        assert found.table.select(pl.exclude("method", "pareto")).to_numpy() == pytest.approx(
            blind.table.select(pl.exclude("method", "pareto")).to_numpy(), nan_ok=True
        )
        assert found["communities"].equals(blind["communities"])
        assert found.summary["hidden"] == ["copy", "truth"]
    told = pm.compare_methods(labelled, methods=["comodo"], reference="truth", attributes=["truth"])
    assert told.table.select("attribute_homogeneity", "description_length").row(0) == (1, 1)
    assert told.table["f1"].item() > 0.95
    assert told.summary["attributes"] == ["truth"]


def test_covers_are_compared_with_overlapping_groups(planted):
    circles = pl.Series([[f"block{group % 2}", f"kind{group // 2}"] for group in planted.groups])
    graph = pm.load(":memory:", edges=planted.edges, nodes=planted.nodes.with_columns(circles=circles))
    found = pm.compare_methods(graph, methods=["comodo k=4", "leiden"], reference="circles")
    described = pm.comodo(graph, k=4, ignore=["circles"])
    expected = pm.compare_partitions(graph, partition=described, reference="circles").summary
    row = found.table.filter(method="comodo k=4").row(0, named=True)
    assert [row[name] for name in ("nmi", "overlapping_nmi", "f1")] == [
        None,
        expected["overlapping_nmi"],
        expected["f1"],
    ]
    members = described["members"]["node"]
    assert (row["coverage"], row["overlap"]) == (members.n_unique() / 80, len(members) / members.n_unique())
    for rank, predicate, size in described.table["rank", "predicate", "size"].rows():
        own = found["communities"].filter(method="comodo k=4", community=rank).row(0, named=True)
        selected = graph.view(node_filter=predicate).node_count
        assert own["description_length"] == predicate.count("=")
        assert own["description_f1"] == pytest.approx(2 * size / (size + selected))
    assert found["agreement"]["f1"].item() == pytest.approx(
        pm.compare_partitions(graph, partition=described, reference="leiden").summary["f1"]
    )


def test_the_defaults_cover_every_method_of_the_family(planted):
    family = {name for name, entry in catalog.entries().items() if entry.topic == "attributed"} - {"compare_methods"}
    assert family <= {*suitable(1, 80, True), *suitable(2, 80, True)}
    found = pm.compare_methods(planted.graph, reference=planted.graph.node_table(group=planted.groups), timed=True)
    assert set(found.table["method"]) == set(suitable(1, 80, True))
    assert found.table["seconds"].min() > 0
    scores = dict(found.table["method", "f1"].rows())
    assert scores["bagc"] > scores["leiden"] + 0.1


def test_a_method_that_finds_nothing_has_a_row(planted):
    found = pm.compare_methods(planted.graph, methods=["comodo min_size=100", "leiden"], reference="category0")
    assert found.table.select("communities", "coverage", "f1", "pareto").row(1) == (0, 0, None, False)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("leiden 2", "After a name come options"),
        ("leiden resolutoin=2", "resolution"),
        ("leiden resolution=high", "finite number"),
        ("aggregate:bagc", "links alone"),
        ("", "analysis"),
    ],
)
def test_a_mistyped_method_is_explained(planted, method, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.compare_methods(planted.graph, methods=[method])


def test_a_method_without_a_modularity_is_not_on_the_front():
    pairs = [pair for group in ("abcde", "defgh") for pair in itertools.combinations(group, 2)]
    rows = [(*pair, layer) for pair in [*pairs, ("a", "y"), ("y", "z")] for layer in "xy"][:-1]
    graph = graph_of(rows, columns=("source", "target", "layer"))
    found = pm.compare_methods(graph, methods=["multiplex_leiden", "cliques"])
    assert found.table["redundancy"][1] > found.table["redundancy"][0]
    assert found.table["modularity"][1] is None
    assert found.summary["pareto"] == ["multiplex_leiden"]
