from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import plexmine as pm
from tests.support.graphs import from_networkx, graph_of, scores
from tests.support.pages import ROOT, commands, examples, table_rows, words

PAGE = ROOT / "docs/synonyms.md"
_, *LOAD = next(words(each) for each in commands(examples(PAGE)[0].code) if each.startswith("plexmine load"))


def middle_column(matrix):
    """Blondel's iteration against the path of three, for an even number of steps."""
    path, similarity = np.eye(3, k=1), np.ones((len(matrix), 3))
    for _ in range(4000):
        similarity = matrix @ similarity @ path.T + matrix.T @ similarity @ path
        similarity /= np.linalg.norm(similarity)
    return similarity[:, 1] / similarity[:, 1].max()


def test_the_published_example():
    graph = graph_of([(1, 2), (1, 3), (2, 3), (2, 5), (3, 4), (3, 5), (4, 2)], directed=True)
    published = np.array([0.1043, 0.3956, 0.3956, 0.0489, 0.1043]) / 0.3956
    assert scores(pm.central_score(graph)) == pytest.approx(dict(zip("12345", published, strict=True)), abs=3e-4)


@pytest.mark.parametrize(
    "network",
    [
        nx.gnp_random_graph(25, 0.15, seed=1, directed=True),
        nx.karate_club_graph(),
        nx.star_graph(4),
        nx.DiGraph([(0, 1), (1, 2), (3, 4), (4, 5), (6, 7)]),
    ],
)
def test_the_central_score_is_the_middle_column_of_the_similarity(network):
    network = network.copy()
    nx.set_edge_attributes(network, {(a, b): 1 + a * b % 3 * (len(network) > 9) for a, b in network.edges}, "weight")
    found = scores(pm.central_score(from_networkx(network, "weight")))
    assert [found[str(node)] for node in network] == pytest.approx(middle_column(nx.to_numpy_array(network)), abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_each_method_against_its_definition(seed):
    network = nx.gnp_random_graph(40, 0.2, seed=seed, directed=True)
    graph, word = from_networkx(network), 5
    near = [each for each in set(nx.all_neighbors(network, word)) if network.in_degree(each) <= 9]
    matrix = nx.to_numpy_array(network, [word, *near])
    ranks = nx.pagerank(network, tol=1e-14, max_iter=1000)

    def arc(source, target):
        return network.has_edge(source, target) and ranks[source] / network.out_degree(source) / ranks[target]

    expected = {
        "central": middle_column(matrix)[1:],
        "vectors": sum(np.linalg.norm(each[1:] - each[0], axis=1) for each in (matrix, matrix.T)),
        "arcrank": [max(arc(word, each), arc(each, word)) for each in near],
    }
    for method, values in expected.items():
        found = pm.synonyms(graph, word=word, method=method, k=99, max_uses=9)
        assert scores(found, "score") == pytest.approx(dict(zip(map(str, near), values, strict=True)), abs=1e-7)
        assert found.table["score"].is_sorted(descending=method != "vectors")
    assert found["neighbourhood"].height == matrix.sum()
    relations = {(True, False): "defines", (False, True): "uses", (True, True): "both"}
    for node, relation in scores(found, "relation").items():
        assert relation == relations[network.has_edge(word, int(node)), network.has_edge(int(node), word)]


def test_twins_differ_only_by_their_own_arcs():
    arcs = [(twin, other) for twin in ("big", "large") for other in ("size", "great")]
    graph = graph_of([*arcs, ("huge", "big"), ("huge", "large"), ("big", "large"), ("large", "big")], directed=True)
    assert pm.synonyms(graph, word=" Big", method="vectors", k=1).table.row(0) == (
        1,
        "large",
        pytest.approx(2 * 2**0.5),
        "both",
    )


def test_what_has_no_answer_says_why():
    arcs = [("a", "the"), ("b", "the")]
    found = pm.synonyms(graph_of(arcs, directed=True), word="a", max_uses=1)
    assert len(found) == 0
    assert "Raise max_uses" in found.notes[0]
    with pytest.raises(pm.PlexmineError, match="no word 'c'"):
        pm.synonyms(graph_of(arcs, directed=True), word="c")
    with pytest.raises(pm.PlexmineError, match="directed=True"):
        pm.synonyms(graph_of(arcs), word="a")


def test_the_documented_query_builds_the_graph(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    rows = [
        "word,definition",
        'Café,"A ""well-known"" place, for TEA; a café."',
        "Tea,#1 drink of a place",
        " tea ,Served in a café",
        "Place,",
        "well-known,famous",
        ",tea",
    ]
    Path("entries.csv").write_text("\r\n".join(rows), "utf-8-sig")
    assert cli(*LOAD).status == 0
    assert set(pm.open("dictionary.duckdb").edges().select("source", "target").rows()) == {
        ("café", "well-known"),
        ("café", "place"),
        ("café", "tea"),
        ("tea", "place"),
        ("tea", "café"),
    }


def test_webster_gives_the_documented_lists_and_most_of_the_talks(data, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("opted").symlink_to(data / "opted")
    exec(examples(PAGE)[1].code, {})
    assert cli(*LOAD).status == 0
    graph = pm.open("dictionary.duckdb")
    lists = [row for row in table_rows(PAGE) if len(row) == 5]
    assert len(lists) == 6
    for word, method, ours, talks, common in lists:
        found = pm.synonyms(graph, word=word, method=method.strip("`")).table["node"].to_list()
        assert found == ours.split(", ")
        assert len(set(found) & set(talks.split(", "))) == int(common)
