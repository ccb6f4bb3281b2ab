import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import plexmine as pm
from benchmarks.inputs.labelled import load_caltech, load_cora
from plexmine.prediction.labels.stacking import weigh
from tests.support.graphs import graph_of

SIZE = 600
TRUTH = np.arange(SIZE) % 3


def edges(fidelity, shift=0, seed=0, degree=4):
    """So often, a link goes from a class to the one `shift` further on."""
    random = np.random.default_rng(seed)
    sources = np.repeat(np.arange(SIZE), degree)
    targets = (sources + shift + 3 * random.integers(1, SIZE // 3, len(sources))) % SIZE
    targets = np.where(random.random(len(sources)) < fidelity, targets, random.integers(0, SIZE, len(sources)))
    return pl.DataFrame({"source": sources, "target": targets})


def network(links, labels=TRUTH, directed=False, **more):
    known = [None if node < 200 else "abc"[label] for node, label in enumerate(labels)]
    nodes = pl.DataFrame({"node": range(SIZE), "club": known, **more})
    return pm.load(":memory:", edges=links, nodes=nodes, directed=directed)


def accuracy(result):
    assert len(result) == 200
    return np.mean(["abc"[int(node) % 3] == label for node, label in result.table.select("node", "label").rows()])


def hints(fidelity, seed):
    random = np.random.default_rng(seed)
    return [f"h{each}" for each in np.where(random.random(SIZE) < fidelity, TRUTH, random.integers(0, 3, SIZE))]


def test_links_and_attributes_add_up_and_the_figures_hold_on_the_missing():
    graph = network(edges(0.35), hint=hints(0.5, 1))
    both, links = (pm.predict_labels(graph, attribute="club", ignore=ignore) for ignore in (None, ["hint"]))
    assert accuracy(both) > max(accuracy(links), 2 / 3) + 0.03
    assert both.summary["accuracy"] == pytest.approx(accuracy(both), abs=0.09)
    assert both.table["confidence"].mean() == pytest.approx(accuracy(both), abs=0.09)
    assert both.table["reason"].str.contains("above all hint = h").any()


def test_opposites_may_attract():
    result = pm.predict_labels(network(edges(0.9, shift=1), directed=True), attribute="club")
    assert accuracy(result) > 0.93
    assert result["scores"].row(1)[:2] < ("neighbours' vote", 0.2)


@pytest.mark.parametrize("apart", [{"layer": pl.lit("noise")}, {"weight": -1.0}])
def test_a_layer_or_sign_of_noise_is_not_believed(apart):
    plain = {"layer": pl.lit("true"), "weight": 1.0}
    links = pl.concat([edges(0.9).with_columns(**plain), edges(0, seed=1, degree=20).with_columns(**plain | apart)])
    assert accuracy(pm.predict_labels(network(links), attribute="club")) > 0.93


def test_random_labels_score_as_chance_with_a_warning():
    labels = np.random.default_rng(3).integers(0, 3, SIZE)
    graph = network(edges(0.8), labels, **{f"hint{seed}": hints(0, seed) for seed in range(30)})
    result = pm.predict_labels(graph, attribute="club")
    assert result.summary["accuracy"] == pytest.approx(1 / 3, abs=0.08)
    assert result.table["confidence"].mean() < 0.48
    assert any("not clearly better" in note for note in result.notes)


def test_no_label_reaches_its_own_prediction():
    changed = TRUTH.copy()
    changed[300] = 1
    graphs = [network(edges(0.4), labels, hint=hints(0.4, 1)) for labels in (TRUTH, changed)]
    first, second = (pm.predict_labels(graph, attribute="club")["checks"].sort("node") for graph in graphs)
    unmoved = first["node"].filter(first["confidence"] == second["confidence"])
    assert "300" in unmoved
    assert len(unmoved) == 400 / 5, "exactly its fold is blind to it"
    first, second = (pm.predict_labels(graph, attribute="club", nodes=["300"]).table for graph in graphs)
    assert first.equals(second)


def test_the_weights_equal_a_general_optimisers():
    random = np.random.default_rng(0)
    pieces, codes = random.normal(size=(80, 3, 4)), random.integers(0, 3, 80)
    pieces[np.arange(80), codes, 2] += 1

    def cost(weights):
        return 2 * ((weights - [1, 0, 0, 0]) ** 2).sum() - log_softmax(pieces @ weights, 1)[np.arange(80), codes].sum()

    assert weigh(pieces, codes) == pytest.approx(minimize(cost, np.zeros(4)).x, abs=0.005)


def test_reasons_count_the_labelled_neighbours():
    links = edges(0.9, degree=2)
    graph = network(links)
    rows = pm.predict_labels(graph, attribute="club").table.filter(pl.col("reason").str.contains("labelled neighbour"))
    assert len(rows) > 20
    for node, label, _, reason in rows.rows():
        others = {a + b - int(node) for a, b in links.rows() if int(node) in (a, b) and a != b}
        labels = ["abc"[other % 3] for other in others if other >= 200]
        assert f"{labels.count(label)} of {len(labels)} labelled neighbour" in reason


def test_codes_keep_their_type_and_measurements_become_ranges():
    graph = network(edges(0.9), code=np.arange(SIZE) % 30, height=TRUTH + np.linspace(0, 0.5, SIZE).round(4))
    assert pm.predict_labels(graph, attribute="code", nodes=["7"]).table["label"].dtype.is_integer()
    label = pm.predict_labels(graph, attribute="height", nodes=["2"], bins=3).table["label"].item()
    assert label.endswith("<= height <= 2.5")


def test_in_a_two_mode_network_only_the_labelled_kind_is_filled():
    rows = [(f"u{user}", f"f{film}") for user in range(40) for film in range(6) if user % 2 == film % 2]
    ids = [f"u{user}" for user in range(40)] + [f"f{film}" for film in range(6)]
    nodes = {"node": ids, "kind": [name[0] for name in ids], "fan": [None] * 2 + [True, False] * 19 + [None] * 6}
    result = pm.predict_labels(graph_of(rows, nodes), attribute="fan")
    assert dict(result.table.select("node", "label").rows()) == {"u0": True, "u1": False}


@pytest.mark.parametrize(
    ("attribute", "message"),
    [("clubs", "Did you mean 'club'"), ("name", "values that recur"), ("tags", "holds lists"), ("one", "at least two")],
)
def test_what_cannot_be_predicted_is_refused(attribute, message):
    nodes = {"node": list("abc"), "club": list("xxy"), "name": list("def"), "tags": [["t"]] * 3, "one": ["o"] * 3}
    with pytest.raises(pm.PlexmineError, match=message):
        pm.predict_labels(graph_of([("a", "b")], nodes), attribute=attribute)


@pytest.mark.parametrize(("load", "least"), [(load_cora, 0.87), (load_caltech, 0.85)])
def test_public_networks(data, load, least):
    assert pm.predict_labels(load(":memory:", data), attribute="truth").summary["accuracy"] > least


def test_labels_that_occur_once_neither_mislead_the_model_nor_flatter_it():
    """Half of the nodes have a label of their own, and the others share one with the rest of their clique."""
    pairs = [(a, b) for a in range(240) for b in range(a + 1, a // 12 * 12 + 12)]
    truth = [f"clique {node // 12}" if node % 2 else f"own {node}" for node in range(240)]
    graph = graph_of(pairs, {"node": list(range(240)), "club": truth})
    found = pm.predict_labels(graph, attribute="club", nodes=["1", "13"])
    assert found.table.sort("node")["label"].to_list() == ["clique 0", "clique 1"]
    assert found.summary["accuracy"] == pytest.approx(0.5, abs=0.03)
    assert found["checks"]["confidence"].mean() == pytest.approx(0.5, abs=0.08)
