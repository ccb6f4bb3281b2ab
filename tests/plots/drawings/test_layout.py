import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial import Delaunay, KDTree
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from plexmine.plots.drawings.layout import layout, scaled, separated
from plexmine.plots.drawings.lettering import placed_labels, text_width
from tests.plots.drawings.reading import planted_edges


def matrix_of(graph):
    return csr_array(nx.to_scipy_sparse_array(graph, sorted(graph), dtype=float))


def one_hot(labels):
    return csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))


def crossings(points, edges):
    def side(a, b, c):
        (x, y), (u, v) = points[b] - points[a], points[c] - points[a]
        return np.sign(x * v - y * u)

    apart = ((one, other) for one, other in itertools.combinations(edges, 2) if not {*one} & {*other})
    return sum(side(a, b, c) != side(a, b, d) and side(c, d, a) != side(c, d, b) for (a, b), (c, d) in apart)


@pytest.mark.parametrize("graph", [nx.cycle_graph(60), nx.grid_2d_graph(9, 7), nx.path_graph(40)], ids=str)
@pytest.mark.parametrize("seed", range(2))
def test_rings_grids_and_paths_are_untangled(graph, seed):
    graph = nx.convert_node_labels_to_integers(graph)
    points = layout(matrix_of(graph), seed=seed)
    assert crossings(points, graph.edges) == 0
    hops = nx.floyd_warshall_numpy(graph)[np.triu_indices(len(graph), 1)]
    assert spearmanr(pdist(points), hops).statistic > 0.85


def test_clear_groups_stand_apart_and_those_of_a_random_graph_do_not():
    def gap(edges, group):
        """The distance to the nearest node of another group, in those to the nearest of any."""
        points = layout(matrix_of(nx.Graph(edges)), one_hot(group))
        others = [KDTree(points[group != each]).query(points[group == each])[0] for each in set(group)]
        return np.concatenate(others) / np.median(KDTree(points).query(points, 2)[0][:, 1])

    clear = gap(*planted_edges([80, 50, 40, 30], 5, 1))
    assert np.quantile(clear, 0.05) > 2
    edges, _ = planted_edges([200], 15, 0)
    found = nx.community.louvain_communities(nx.Graph(edges), seed=0)
    group = np.array([next(place for place, members in enumerate(found) if node in members) for node in range(200)])
    assert np.quantile(gap(edges, group), 0.05) < 1.5


def test_a_groups_area_follows_its_size():
    edges, group = planted_edges([160, 40], 4, 1)
    points = layout(matrix_of(nx.Graph(edges)), one_hot(group))
    large, small = (np.sqrt(np.linalg.det(np.cov(points[group == each].T))) for each in (0, 1))
    assert 2 < large / small < 8


def test_parts_keep_out_of_each_other_and_fill_the_box():
    parts = [nx.cycle_graph(40), nx.grid_2d_graph(5, 5), *[nx.complete_graph(4)] * 12, *[nx.empty_graph(1)] * 150]
    graph = nx.disjoint_union_all(parts)
    points = layout(matrix_of(graph), aspect=1.5)
    for members in nx.connected_components(graph):
        if len(members) > 2:
            inside = Delaunay(points[sorted(members)]).find_simplex(points) >= 0
            assert set(np.flatnonzero(inside)) <= members
    width, height = np.ptp(points, axis=0)
    assert 1.1 < width / height < 2
    assert width * height / len(graph) < 5 * np.median(KDTree(points).query(points, 2)[0][:, 1]) ** 2


def test_the_seed_decides():
    links = matrix_of(nx.karate_club_graph())
    assert np.array_equal(layout(links, seed=3), layout(links, seed=3))
    assert not np.allclose(layout(links, seed=3), layout(links, seed=4))


@pytest.mark.parametrize("weight", [1e-300, 1e300, -1.0])
def test_extreme_weights_give_finite_places(weight):
    links = matrix_of(nx.cycle_graph(8))
    links.data[:] = 1
    links[0, 1] = links[1, 0] = weight
    assert pdist(layout(links)).min() > 0.1


@pytest.mark.parametrize("start", ["spread", "one place", "one line"])
def test_circles_end_apart_and_inside_the_box(start):
    random = np.random.default_rng(0)
    radii = random.uniform(2, 14, 150)
    points = random.normal(size=(150, 2)) * {"spread": [1, 1], "one place": [0, 0], "one line": [1, 0]}[start]
    points = separated(scaled(points, 500, 400), radii, 500, 400)
    assert (pdist(points) > np.add.outer(radii, radii)[np.triu_indices(150, 1)] - 0.5).all()
    assert (points >= radii[:, None] - 1e-9).all()
    assert (points <= [500, 400] - radii[:, None] + 1e-9).all()


def test_labels_cover_neither_circles_nor_each_other_and_needed_ones_stand_off():
    random = np.random.default_rng(1)
    radii = np.full(120, 6.0)
    points = separated(random.normal([300, 250], 25, (120, 2)), radii + 2, 600, 500)
    order = np.argsort(np.hypot(*(points - [300, 250]).T)).tolist()
    texts = [(circle, f"Name of {circle}") for circle in order]
    labels = placed_labels(texts, points, radii, (600, 500), 11, 4, np.empty((0, 2)))
    assert [label.circle for label in labels[:4]] == order[:4]
    assert all(label.pointer for label in labels[:4])
    assert len(labels) > 10
    boxes = [(np.array(label[1:3]), np.array([text_width(dict(texts)[label.circle], 11), 11]) / 2) for label in labels]
    for (middle, half), (other, other_half) in itertools.combinations(boxes, 2):
        assert (np.abs(middle - other) >= half + other_half).any()
    for middle, half in boxes:
        assert (np.hypot(*(np.clip(points, middle - half, middle + half) - points).T) >= radii).all()
