"""The sharded searches beside the local ones, option by option. The shards lie in this process, so it needs no Java."""

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.errors import PlexmineError
from plexmine.patterns.community_qualities import QUALITIES
from plexmine.patterns.sharded import rounds
from tests.spark.local_shards import check, in_shards
from tests.spark.searches import firm

SHARED = [
    {},
    {"keep_redundant": True, "k": 40},
    {"min_improvement": 0.01},
    {"max_overlap": 0.3},
    {"max_length": 1},
    {"bins": 3, "selectors": {"seasoned": "age > 50 OR score > 1"}, "ignore": ["tags"]},
]
OF_SUBGROUPS = [
    {"negations": True, "max_length": 2},
    {"disjunctions": True, "max_values": 3, "attributes": ["office", "role", "active"]},
    {"method": "beam", "beam_width": 6, "max_length": 4},
]


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize(
    "options", [*SHARED, {"min_size": 40, "max_length": 5}, {"pruning": False, "max_length": 2}], ids=str
)
def test_comodo(graph, quality, options):
    assert len(check("comodo", graph, quality=quality, **options)) > 0


@pytest.mark.parametrize("target", ["score", "active"])
@pytest.mark.parametrize(
    "options",
    [
        *SHARED,
        *OF_SUBGROUPS,
        {"direction": "low", "a": 0.2},
        {"direction": "both", "quality": "adjusted_residual"},
        {"quality": "lift", "min_size": 30},
        {"relevant_only": True},
        {"relevant_only": True, "direction": "both", "max_overlap": 0.8},
        {"weighted_covering": True, "direction": "both"},
        {"pruning": False, "max_length": 2},
    ],
    ids=str,
)
def test_subgroups_of_nodes(graph, target, options):
    assert len(check("subgroups", graph, target=target, **options)) > 0


@pytest.mark.parametrize(
    "options",
    [
        {"target": "role", "value": "lead", "quality": "chi_square"},
        {"target": "tags", "value": "t1", "quality": "gain"},
        {"target": "age", "attributes": ["name", "joined", "office"], "min_size": 1, "max_length": 1, "k": 3},
        {"target": "degree"},
        {"target": "weight", "rows": "edges", "max_length": 2},
        {"target": "layer", "value": "mail", "rows": "edges", "max_length": 2, "negations": True},
        {"target": "weight", "rows": "edges", "attributes": ["topic", "time", "same.office"], "k": 70, "min_size": 2},
        {"target": "weight", "rows": "edges", "attributes": ["role"], "selectors": {"up": "source < target"}},
    ],
    ids=str,
)
def test_other_targets_and_edges(graph, options):
    assert len(check("subgroups", graph, **options)) > 0


def test_directed_edges_and_targets_from_frames(graph):
    mail = graph.view(layers=["mail"], node_filter="age IS NULL OR age > 25")
    pairs = (
        mail.edges()
        .select("source", "target")
        .unique()
        .sort("source", "target")
        .with_columns(rank=pl.int_range(pl.len()))
    )
    assert len(check("subgroups", mail, target=pairs.head(1500), rows="edges", max_length=2)) > 0
    assert len(check("subgroups", mail, target=graph.nodes().select("node", "age").head(2000), max_length=2)) > 0


def test_attributes_of_every_type():
    random = np.random.default_rng(0)

    def columns(rows):
        number = pl.Series(random.integers(3000, size=rows))
        return {
            "price": number.cast(pl.Decimal(9, 2)) / 8,
            "unbounded": pl.Series(random.normal(size=rows)).scatter([1, 2, 3], [np.inf, -np.inf, np.nan]),
            "narrow": pl.Series(random.normal(size=rows), dtype=pl.Float32),
            "hour": (number % 4 * 3600 * 10**9).cast(pl.Time),
            "codes": pl.Series(random.integers(6, size=(rows, 2)).tolist()),
            "place": pl.Series([{"x": each} for each in number]),
            "nothing": pl.Series([None] * rows, dtype=pl.String),
            "^row.*$": pl.Series(random.permutation(rows)),
            "team_id": number,
        }

    ends = dict(zip(("source", "target"), random.integers(2000, size=(2, 6000)), strict=True))
    edges = pl.DataFrame({**ends, "weight": random.random(6000), **columns(6000)})
    graph = pm.load(":memory:", edges=edges, nodes=pl.DataFrame({"node": range(2000), **columns(2000)}))
    assert len(check("comodo", graph, max_length=2, selectors={"node": "price > 9"})) > 0
    assert len(check("subgroups", graph, target="degree", max_length=2, selectors={"node": "price > 9"})) > 0
    assert len(check("subgroups", graph, target="weight", rows="edges", max_length=1, k=100)) > 0


MODELS = {
    "mean": ["score"],
    "variance": ["score"],
    "correlation": ["age", "score"],
    "slope": ["age", "score"],
    "multivariate_mean": ["age", "score", "active"],
    "logistic": ["age", "score", "active"],
}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    "options",
    [{}, {"against": "complement", "quality": "entropy"}, {"quality": "difference", "max_overlap": 0.4}],
    ids=str,
)
def test_exceptional_models(graph, model, options):
    assert len(check("exceptional_models", graph, model=model, targets=MODELS[model], **options)) > 0


@pytest.mark.parametrize("options", OF_SUBGROUPS, ids=str)
def test_exceptional_models_with_further_options(graph, options):
    assert len(check("exceptional_models", graph, model="slope", targets=["age", "score"], **options)) > 0


def test_exceptional_models_of_edges(graph):
    options = {"model": "correlation", "targets": ["weight", "minutes"], "rows": "edges", "max_length": 1}
    assert len(check("exceptional_models", graph, **options)) > 0


@pytest.mark.parametrize("count", [1, 7])
def test_any_number_of_shards(small, count):
    check("comodo", small, count, quality="inverse_odf", min_size=3)
    check("subgroups", small, count, target="score", negations=True, max_overlap=0.5, k=4, max_length=2)
    check("subgroups", small, count, target="weight", rows="edges", attributes=["office", "topic"])
    check("exceptional_models", small, count, model="variance", targets=["score"], min_size=8)


def test_shards_may_be_empty(small):
    few = small.view(node_filter="node < 'n2'")
    assert len(check("comodo", few, 20, min_size=2, max_length=2)) > 0
    assert len(check("subgroups", few, 20, target="score", min_size=2, relevant_only=True, max_overlap=0.9)) > 0
    assert len(check("subgroups", few, 20, target="weight", rows="edges", attributes=["office"], min_size=2)) > 0


@pytest.mark.parametrize("seed", range(6))
def test_small_rounds_and_paged_values_change_nothing(seed, monkeypatch):
    monkeypatch.setattr(rounds, "_FIRST_ROUND", 300)
    monkeypatch.setattr(rounds, "_LARGEST_ROUND", 3000)
    graph = firm(1300 + 100 * seed, 3000, seed)
    check("comodo", graph, 2 + seed, quality=QUALITIES[seed % 4], max_length=4, min_size=3 + 4 * seed)
    check("subgroups", graph, 2 + seed, target="score", max_length=4, bins=2 + seed, a=seed / 5)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("subgroups", {"target": "role"}),
        ("subgroups", {"target": "role", "value": "king"}),
        ("subgroups", {"target": "weight"}),
        ("subgroups", {"target": "score", "quality": "gain"}),
        ("subgroups", {"target": "score", "attributes": ["score"]}),
        ("subgroups", {"target": "score", "attributes": ["name"], "disjunctions": True}),
        ("subgroups", {"target": "weight", "rows": "edges", "attributes": ["weight"]}),
        ("exceptional_models", {"model": "logistic", "targets": ["score", "age"]}),
        ("comodo", {"attributes": []}),
    ],
    ids=str,
)
def test_refusals_are_the_same(graph, name, options):
    messages = []
    for each in (graph, in_shards(graph)):
        with pytest.raises(PlexmineError) as error:
            getattr(pm, name)(each, **options)
        messages.append(str(error.value)[:50])
    assert messages[0] == messages[1]


def test_views_without_edges_or_nodes_are_refused(small):
    with pytest.raises(PlexmineError, match="needs edges"):
        pm.comodo(in_shards(small.view(edge_filter="weight < -99")))
    with pytest.raises(PlexmineError, match="There are no nodes"):
        pm.subgroups(in_shards(small.view(node_filter="age > 999")), target="score")
