from itertools import combinations, product

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.evolution.epidemics import reach_sets
from tests.support.graphs import from_networkx, graph_of

ARCS = [(0, 1, 1.0), (1, 2, 2.0), (2, 0, 0.5), (2, 3, 1.0), (3, 4, 4.0), (4, 1, 0.3), (0, 3, 1.5), (4, 2, 1.0)]


def matrix_of(arcs, size):
    matrix = np.zeros((size, size))
    for source, target, weight in arcs:
        matrix[source, target] = weight
    return matrix


@pytest.mark.parametrize(
    ("twin", "threshold"), [(nx.complete_graph(9), 1 / 8), (nx.star_graph(16), 1 / 4), (nx.karate_club_graph(), 0.1487)]
)
def test_known_thresholds(twin, threshold):
    assert pm.epidemic_threshold(from_networkx(twin)).summary["threshold"] == pytest.approx(threshold, abs=5e-5)


def test_thresholds_with_direction():
    found = pm.epidemic_threshold(graph_of(ARCS, directed=True), directed=True)
    assert found.summary["eigenvalue"] == pytest.approx(np.linalg.eigvals(matrix_of(ARCS, 5)).real.max())
    assert pm.epidemic_threshold(graph_of([(0, 1), (1, 2)], directed=True), directed=True).summary["threshold"] is None


@pytest.mark.parametrize(("relapse", "weighted"), [(True, True), (False, True), (True, False)])
def test_runs_follow_the_exact_markov_chain(relapse, weighted):
    weights = matrix_of(ARCS, 5)
    chances, recovery = np.minimum(0.3 * (weights if weighted else weights > 0), 1), 0.4
    states = np.array(list(product([0, 1], repeat=5)))
    hit = 1 - np.prod(1 - states[:, :, None] * chances, axis=1)
    stays = states * (1 - recovery)
    ill = stays + (1 - (stays if relapse else states)) * hit
    moves = np.prod(np.where(states, ill[:, None], 1 - ill[:, None]), axis=2)
    course = np.array([np.linalg.matrix_power(moves, step)[0b10000] for step in range(9)])

    graph = graph_of(ARCS, directed=True).view(weights="auto" if weighted else "none")
    options = {"infection": 0.3, "recovery": recovery, "sources": ["0"], "steps": 8, "runs": 8000}
    found = pm.simulate_sis(graph, relapse=relapse, directed=True, **options)
    expected = course @ states.sum(axis=1)
    assert found.table["infected"].to_list() == pytest.approx(expected, abs=0.07)
    assert found.table["alive"].to_list() == pytest.approx(1 - course[:, 0], abs=0.02)
    assert found.table["mean_field"][1] == pytest.approx(expected[1])
    assert found["nodes"].sort("node")["infected"].to_list() == pytest.approx((course[1:] @ states).mean(0), abs=0.015)


def test_a_certain_infection_is_a_breadth_first_search():
    options = {"infection": 1, "recovery": 0, "sources": ["0"], "steps": 99, "runs": 2}
    table = pm.simulate_sis(from_networkx(nx.path_graph(80)), **options).table
    for column in ("infected", "low", "high", "mean_field"):
        assert table[column].to_list() == [min(step + 1, 80) for step in range(100)]


def test_the_virus_dies_below_the_threshold_and_settles_at_the_mean_field_far_above():
    graph = from_networkx(nx.barabasi_albert_graph(1000, 4, seed=1))
    weak, strong = (pm.simulate_sis(graph, relative_strength=ratio, steps=300, runs=20) for ratio in (0.8, 6))
    assert (weak.summary["alive"], strong.summary["alive"]) == (0, 1)
    assert weak["runs"]["extinct_at"].max() == weak.table["alive"].arg_min()
    late = strong.table.tail(100).mean().row(0, named=True)
    assert late["low"] < late["infected"] < late["high"]
    assert late["infected"] == pytest.approx(late["mean_field"], rel=0.05)


@pytest.mark.parametrize(
    "options",
    [{"infection": 0.1, "relative_strength": 2}, {"sources": ["0"], "initial": 0.5}, {"sources": []}, {"recovery": 0}],
)
def test_options_that_clash_are_refused(options):
    with pytest.raises(pm.PlexmineError, match="Give"):
        pm.simulate_sis(graph_of(ARCS), **options)


def radius(matrix, removed):
    kept = np.setdiff1d(np.arange(len(matrix)), removed)
    return np.linalg.eigvals(matrix[np.ix_(kept, kept)]).real.max()


@pytest.mark.parametrize("directed", [False, True])
def test_immunizing_comes_near_the_best_of_all_sets(directed):
    ratios = {"degree": [], "netshield": [], "search": []}
    for seed in range(6):
        twin = nx.gnm_random_graph(14, 50 if directed else 28, seed=seed, directed=directed)
        matrix, graph = nx.to_numpy_array(twin), from_networkx(twin)
        best = min(radius(matrix, chosen) for chosen in combinations(range(14), 3))
        for method in ratios:
            table = pm.immunize(graph, k=3, method=method, directed=directed).table
            chosen = table["node"].cast(int).to_list()
            assert table["eigenvalue"].to_list() == pytest.approx([radius(matrix, chosen[:k]) for k in (1, 2, 3)])
            ratios[method].append(table["eigenvalue"][-1] / best)
    assert np.median(ratios["search"]) == pytest.approx(1)
    assert np.mean(ratios["search"]) < min(np.mean(ratios["degree"]), np.mean(ratios["netshield"]))


def test_netshield_is_greedy_on_the_shield_value():
    twin = nx.barabasi_albert_graph(60, 3, seed=4)
    matrix, chosen = nx.to_numpy_array(twin), []
    values, vectors = np.linalg.eigh(matrix)

    def shield(node):
        part = vectors[:, -1] * np.isin(np.arange(60), [*chosen, node])
        return 2 * values[-1] * part @ part - part @ matrix @ part

    for _ in range(8):
        chosen.append(max(set(twin) - set(chosen), key=shield))
    assert pm.immunize(from_networkx(twin), k=8, method="netshield").table["node"].cast(int).to_list() == chosen


def test_immunizing_sees_each_of_equal_components_and_stops_when_nothing_is_left():
    found = pm.immunize(from_networkx(nx.disjoint_union_all([nx.star_graph(9)] * 3)), k=5)
    assert found.table["node"].to_list() == ["0", "10", "20"]
    assert found.table["eigenvalue"].to_list() == pytest.approx([3, 3, 0])
    assert found.summary["threshold_after"] is None


def worlds(chances, model):
    """Every set of links that can pass the message, as its chance and who then reaches whom."""
    size = len(chances)
    if model == "cascade":
        choices = [[(arc, chances[arc]), (None, 1 - chances[arc])] for arc in zip(*chances.nonzero(), strict=True)]
    else:
        choices = [
            [*(((u, v), chances[u, v]) for u in chances[:, v].nonzero()[0]), (None, 1 - chances[:, v].sum())]
            for v in range(size)
        ]
    for picks in product(*choices):
        live = matrix_of([(*arc, 1) for arc, _ in picks if arc], size) + np.eye(size)
        yield np.prod([chance for _, chance in picks]), np.linalg.matrix_power(live, size) > 0


@pytest.mark.parametrize("model", ["cascade", "threshold"])
@pytest.mark.parametrize("infection", [None, 0.15])
def test_seeds_and_their_reach_against_every_outcome(model, infection):
    arcs = [*ARCS, (5, 6, 3.0), (6, 0, 1.0)]
    weights = matrix_of(arcs, 7)
    chances = weights * infection if infection else weights / np.maximum(weights.sum(axis=0), 1e-9)
    odds, reaches = map(np.array, zip(*worlds(chances, model), strict=True))

    def reach(seeds):
        return odds @ reaches[:, list(seeds)].any(axis=1).sum(axis=1)

    found = pm.best_spreaders(graph_of(arcs, directed=True), k=2, model=model, infection=infection, tolerance=0.002)
    seeds = found.table["node"].cast(int).to_list()
    assert found.table["reach"].to_list() == pytest.approx([reach(seeds[:1]), reach(seeds)], rel=0.012)
    assert reach(seeds[:1]) > 0.99 * max(reach([node]) for node in range(7))
    assert reach(seeds) > 0.99 * max(reach([seeds[0], node]) for node in range(7))
    assert 0.63 <= found.summary["guarantee"] <= reach(seeds) / max(map(reach, combinations(range(7), 2)))


def test_one_seed_is_enough_for_a_giant_outbreak_and_the_rest_go_elsewhere():
    parts = [nx.random_regular_graph(4, 3000, seed=1), nx.path_graph(400), nx.path_graph(150), nx.empty_graph(450)]
    found = pm.best_spreaders(from_networkx(nx.disjoint_union_all(parts)), k=3, infection=1, tolerance=0.005)
    assert np.searchsorted([3000, 3400, 3550], found.table["node"].cast(int), "right").tolist() == [0, 1, 2]
    assert found.table["reach"].to_list() == pytest.approx([3000, 3400, 3550], rel=0.03)


def test_immunizing_that_would_take_too_long_is_refused(demo, monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    with pytest.raises(pm.PlexmineError, match=r"immunize would take .* Lower k"):
        pm.immunize(demo)


def test_each_link_of_a_hub_infects_with_its_own_chance():
    chances = np.r_[np.random.default_rng(0).random(35) ** 3, 1, 1e-9]
    star = pm.load(":memory:", edges=pl.DataFrame({"source": 0, "target": np.arange(37) + 1, "weight": chances}))
    found = pm.simulate_sis(star, infection=1, sources=["0"], steps=1, runs=2000)["nodes"]
    assert found.sort(pl.col("node").cast(int))["infected"][1:].to_numpy() == pytest.approx(chances, abs=0.04)


def test_sets_that_outgrow_their_buffer_are_whole(monkeypatch):
    monkeypatch.setattr(reach_sets, "_MEMBERS_A_TASK", 1)
    ring = nx.to_scipy_sparse_array(nx.cycle_graph(50), dtype=float)
    sets = reach_sets.ReachSets(ring, cascade=True, random=np.random.default_rng(0))
    sets.grow_to(16)
    assert sets.matrix().toarray().all()


def test_no_single_exchange_among_all_nodes_improves_the_immunized():
    twin = nx.disjoint_union(nx.gnm_random_graph(14, 30, seed=1), nx.gnm_random_graph(12, 26, seed=2))
    found = pm.immunize(from_networkx(twin), k=3, candidates=len(twin))
    chosen, matrix = set(found.table["node"].cast(int)), nx.to_numpy_array(twin)
    rests = ([*(set(twin) - chosen - {new}) | {old}] for old in chosen for new in set(twin) - chosen)
    best = min(np.linalg.eigvalsh(matrix[np.ix_(rest, rest)])[-1] for rest in rests)
    assert best >= found.summary["eigenvalue_after"] - 1e-7
