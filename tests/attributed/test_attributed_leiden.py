import numpy as np
import polars as pl
import pytest
from sklearn.metrics import normalized_mutual_info_score as nmi

import plexmine as pm
from benchmarks.inputs.labelled import documents, load_caltech, load_cora, shuffled, thinned
from plexmine.attributed.features import node_features
from plexmine.attributed.guided import cells
from plexmine.attributed.guided.coordinates import Centred, centred_attributes, principal_directions
from plexmine.attributed.guided.matrices import on_sphere
from plexmine.attributed.guided.relevance import relevance_to
from tests.attributed.guided_inputs import dense_blocks, dense_links, labels_of, random_graph
from tests.attributed.planted import crossed, faint, patchy, planted_attributes, planted_edges

TAGS = {"categories": 0, "tags": 8}


def score(graph, method, **options):
    return nmi(graph.nodes()["truth"], labels_of(method(graph, **options)))


@pytest.mark.parametrize(
    ("plant", "options"), [(crossed, {}), (crossed, {"blocks": 3, "kinds": 3}), (crossed, TAGS), (patchy, {})]
)
def test_recovers_groups_that_neither_links_nor_attributes_show(plant, options):
    planted = plant(1, **options)
    unlinked = pm.load(":memory:", nodes=planted.nodes)
    assert planted.nmi(pm.leiden(planted.graph)) < 0.7
    assert planted.nmi(pm.attributed_leiden(unlinked)) < 0.75
    assert planted.nmi(pm.attributed_leiden(planted.graph, sharpness=3 if plant is crossed else None)) > 0.88


@pytest.mark.parametrize("options", [{}, {"blocks": 3, "kinds": 3}, TAGS])
def test_attributes_that_agree_only_with_each_other_are_noise(options):
    graph = crossed(1, **options).graph
    assert pm.attributed_leiden(graph).table.equals(pm.leiden(graph).table)


def test_a_related_attribute_does_not_let_unrelated_groups_split_communities():
    planted = crossed(2, size=100)
    blocks = planted.groups % 2
    side = planted_attributes(np.random.default_rng(0), blocks, 0.9, categories=1)["category0"]
    found = pm.attributed_leiden(pm.load(":memory:", edges=planted.edges, nodes=planted.nodes.with_columns(x=side)))
    assert nmi(blocks, labels_of(found)) > 0.95


def test_large_groups_are_not_cut_into_patches():
    planted = patchy(5, size=1500)
    found = pm.attributed_leiden(planted.graph)
    assert found.summary["communities"] == 4
    assert planted.nmi(found) > 0.9


def test_the_year_does_not_overrule_the_dormitories_in_a_sparse_caltech(data):
    graph = thinned(load_caltech(":memory:", data))
    plain, found, forced = (pm.attributed_leiden(graph, ignore=["truth"], worth=each) for each in (0, None, 4))
    assert 0 < found.summary["worth"] < 4
    assert any("worth fell" in note for note in found.notes)
    assert found.summary["modularity"] > plain.summary["modularity"] - 0.051 > forced.summary["modularity"]


def test_a_weakly_followed_attribute_gives_way_to_the_links():
    random, size = np.random.default_rng(0), 900
    nodes = np.arange(size)
    by_house, by_year = planted_edges(random, nodes % 9, 4, 0), planted_edges(random, nodes % 4, 2, 0)
    edges = pl.DataFrame(np.r_[by_house, by_year], ["source", "target"])
    graph = pm.load(":memory:", edges=edges, nodes=pl.DataFrame({"node": nodes, "year": (nodes % 4).astype(str)}))
    plain, found, forced = (pm.attributed_leiden(graph, worth=each).summary for each in (0, None, 4))
    assert found["worth"] < 4
    assert found["modularity"] > plain["modularity"] - 0.051 > forced["modularity"]


def test_faint_links_and_faint_attributes_add_up():
    planted = faint(1, mixing=0.45, fidelity=0.5)
    alone = pm.leiden(planted.graph), pm.attributed_leiden(pm.load(":memory:", nodes=planted.nodes))
    assert planted.nmi(pm.attributed_leiden(planted.graph)) > max(map(planted.nmi, alone)) + 0.2


@pytest.mark.parametrize("kinds", [{}, TAGS, {"categories": 1}, {"categories": 0, "numbers": 5}])
def test_noise_gives_the_communities_of_leiden(kinds):
    graph = faint(2, mixing=0.4, fidelity=0, **kinds).graph
    found = pm.attributed_leiden(graph, seed=5)
    assert found.table.equals(pm.leiden(graph, seed=5).table)
    assert (found.summary["worth"], found["attributes"]["weight"].sum()) == (0, 0)
    assert any("Only the links" in note for note in found.notes)
    assert not pm.attributed_leiden(graph, seed=5, worth=20).table.equals(found.table)


def test_copies_and_correlated_numbers_are_no_groups():
    planted = faint(3, mixing=0.3, fidelity=0, categories=1, numbers=1)
    copies = {"copy": "category0", "double": 2 * pl.col("number0"), "square": pl.col("number0") ** 2}
    graph = pm.load(":memory:", edges=planted.edges, nodes=planted.nodes.with_columns(**copies))
    for attributes in (None, ["number0", "double", "square"]):
        assert pm.attributed_leiden(graph, attributes=attributes).table.equals(pm.leiden(graph).table)


def test_words_help_a_sparse_graph_and_shuffled_ones_are_dropped():
    labelled = documents(1200, 7, degree=4)
    by_links = score(labelled, pm.leiden)
    assert score(labelled, pm.attributed_leiden, ignore=["truth"]) > by_links + 0.08
    assert score(shuffled(labelled), pm.attributed_leiden, ignore=["truth"]) == by_links


def test_one_telling_attribute_is_found_among_noise():
    planted = faint(4, mixing=0.45, fidelity=0, categories=20)
    telling = planted_attributes(np.random.default_rng(0), planted.groups, 0.9, categories=1)["category0"]
    found = pm.attributed_leiden(pm.load(":memory:", edges=planted.edges, nodes=planted.nodes.with_columns(x=telling)))
    assert dict(found["attributes"].select("attribute", "weight").rows())["x"] > 0.7
    assert planted.nmi(found) > 0.7


def test_the_unit_of_the_weights_changes_nothing():
    planted = patchy(2)
    for weight in (2.0**-600, 2.0**600):
        graph = pm.load(":memory:", edges=planted.edges.with_columns(weight=weight), nodes=planted.nodes)
        assert pm.attributed_leiden(graph).table.equals(pm.attributed_leiden(planted.graph).table)


def test_homophily_is_the_correlation_across_links():
    graph = random_graph(0)
    links, flags = dense_links(graph), dense_blocks(graph)[1]
    known = flags.any(axis=1)
    links, centred = links[known][:, known], flags[known] - flags[known].mean(axis=0)
    expected = (links * (centred @ centred.T)).sum() / (links.sum(axis=1) @ np.square(centred).sum(axis=1))
    assert pm.attributed_leiden(graph)["attributes"]["homophily"][1] == pytest.approx(expected)


def test_z_scores_of_shuffled_attributes_are_standard():
    graph, random = documents(300, 1).pinned(), np.random.default_rng(0)
    attributes, scores = centred_attributes(node_features(graph, None, None)), []
    for _ in range(150):
        order = random.permutation(300)
        scores.append(relevance_to(graph.adjacency()[order][:, order], attributes, random).z_score)
    assert np.abs(np.mean(scores, axis=0)).max() < 0.5
    assert np.std(scores, axis=0) == pytest.approx([1, 1], abs=0.25)


def test_principal_directions_agree_with_a_dense_decomposition():
    attributes = centred_attributes(node_features(patchy(tags=8).graph.pinned(), None, None))
    centred = Centred.joined(attributes, np.ones(len(attributes)))
    dense = (centred.values - centred.present @ centred.means).toarray()
    assert dense.mean(axis=0) == pytest.approx(0, abs=1e-12)
    _, singular, right = np.linalg.svd(dense, full_matrices=False)
    values, directions = principal_directions(centred, 3, np.random.default_rng(0))
    assert values == pytest.approx(singular[:3] ** 2, rel=1e-4)
    assert np.abs(right[:3] @ directions) == pytest.approx(np.eye(3), abs=0.01)


@pytest.fixture
def small_cells(monkeypatch):
    monkeypatch.setattr(cells, "MOST_EXACT", 100)
    monkeypatch.setattr(cells, "_CELL", 40)


@pytest.mark.parametrize(("size", "k"), [(700, 6), (5, 9)])
def test_few_points_get_exactly_their_nearest_of_positive_cosine(size, k):
    random = np.random.default_rng(0)
    places = on_sphere(random.normal(size=(size, 8)))
    cosines = places @ places.T - 2 * np.eye(size)
    expected = (cosines >= np.sort(cosines)[:, [-min(k, size)]]) & (cosines > 0)
    assert set(zip(*cells.nearest_on_sphere(places, k, random), strict=True)) == set(
        zip(*expected.nonzero(), strict=True)
    )


@pytest.mark.usefixtures("small_cells")
def test_cells_find_nearly_all_nearest_neighbours():
    random = np.random.default_rng(0)
    places = on_sphere(random.normal(size=(30, 16))[random.integers(0, 30, 1500)] + random.normal(0, 0.5, (1500, 16)))
    sources, targets = cells.nearest_on_sphere(places, 5, random)
    cosines = places @ places.T - 2 * np.eye(1500)
    assert np.bincount(sources).tolist() == [5] * 1500
    assert (cosines[sources, targets] >= np.sort(cosines)[sources, -5]).mean() > 0.93


@pytest.mark.usefixtures("small_cells")
def test_cells_serve_equal_points_and_any_number_of_threads(monkeypatch):
    sources, targets = cells.nearest_on_sphere(on_sphere(np.ones((1200, 12))), 3, np.random.default_rng(0))
    assert np.bincount(sources).tolist() == [3] * 1200
    assert (sources != targets).all()
    planted, found = patchy(3), []
    for threads in ("1", "3"):
        monkeypatch.setenv("PLEXMINE_THREADS", threads)
        found.append(pm.attributed_leiden(planted.graph, neighbours=10))
    assert found[0].table.equals(found[1].table)
    assert planted.nmi(found[0]) > 0.85


def test_cora_gains_over_leiden_and_falls_back_when_shuffled(data):
    labelled = load_cora(":memory:", data, directed=True)
    hidden = {"ignore": ["truth"]}
    gains = [
        score(labelled, pm.attributed_leiden, seed=seed, **hidden) - score(labelled, pm.leiden, seed=seed)
        for seed in range(10)
    ]
    # Another machine's rounding acts like other seeds, so this is a little below the measured gain.
    assert np.mean(gains) > 0.055
    noise = pm.attributed_leiden(shuffled(labelled), **hidden)
    assert noise.table.equals(pm.leiden(labelled, directed=False).table)
