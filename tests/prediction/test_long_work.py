import pytest

import plexmine as pm
from tests.prediction.tastes import assignments, graph_of, ratings

_POST = "SELECT source, target FROM edges LIMIT 1"


@pytest.fixture(autouse=True)
def no_time(monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0")


def test_walks_are_refused_with_an_alternative(demo):
    with pytest.raises(pm.PlexmineError, match=r"walks of 4 links would take .* resource_allocation"):
        pm.predict_links(demo, method="propflow", max_length=4)


def test_comparing_items_is_refused_and_biases_are_not():
    graph = graph_of(ratings(0))
    with pytest.raises(pm.PlexmineError, match=r"would take .* method='biases'"):
        pm.recommend_items(graph)
    assert pm.recommend_items(graph, method="biases").table.height


def test_folkrank_for_too_many_posts_is_refused():
    with pytest.raises(pm.PlexmineError, match=r"would take .* fewer pairs"):
        pm.recommend_tags(graph_of(assignments(0)), pairs=_POST, method="folkrank")
