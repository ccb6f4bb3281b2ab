import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

import plexmine as pm
from tests.generators.draws import ends, matrix_of


def numbers_of(generated):
    return generated["nodes"]["community"].str.strip_prefix("c").cast(int).to_numpy()


@pytest.mark.parametrize(("mixing", "k"), [(0, 20), (0.1, 60), (0.6, 2), (1, 5)])
def test_degree_and_mixing_are_those_asked_for(mixing, k):
    generated = pm.planted(nodes=4000, communities=k, mixing=mixing, mean_degree=14)
    community, (sources, targets) = numbers_of(generated), ends(generated)
    assert len(sources) / 2000 == pytest.approx(14, rel=0.03)
    assert (community[sources] != community[targets]).mean() == pytest.approx(mixing, abs=0.015)
    sizes = np.bincount(community)
    assert (len(sizes), sizes[0] / sizes[-1]) == (k, pytest.approx(3, rel=0.1))


def test_the_communities_can_be_found_and_the_ids_do_not_tell():
    generated = pm.planted()
    assert matrix_of(generated).max() == 1
    found = pm.leiden(generated.to_graph()).table.join(generated["nodes"], "node")
    assert normalized_mutual_info_score(found["community"], found["community_right"]) > 0.95
    assert abs(np.corrcoef(np.arange(1000), numbers_of(generated))[0, 1]) < 0.15


def test_a_search_describes_each_community_by_its_name_and_not_by_a_range():
    graph = pm.planted(nodes=1500, communities=25, size_ratio=1).to_graph()
    found = pm.comodo(graph, attributes=["community"], k=25).table
    assert set(found["description"]) == {f"community = c{number}" for number in range(25)}


def test_attributes_are_as_faithful_as_asked_and_leave_the_edges_alone():
    generated = pm.planted(nodes=10_000, fidelity=0.6)
    nodes = generated["nodes"]
    own = nodes["community"]
    assert (nodes["category_1"] == own).mean() == pytest.approx(0.6 + 0.4 / 10, abs=0.02)
    assert (nodes["noise_1"] == own).mean() == pytest.approx(0.1, abs=0.02)
    numbers, community = nodes["number_1"].to_numpy(), numbers_of(generated)
    means = np.bincount(community, numbers) / np.bincount(community)
    assert means[community].var() / numbers.var() == pytest.approx(0.6, abs=0.03)
    assert generated.table.equals(pm.planted(nodes=10_000, category_count=5).table)


def test_each_layer_follows_its_own_communities():
    generated = pm.planted(nodes=3000, layer_count=2, switching=0.3)
    nodes = generated["nodes"]
    assert (nodes["community_2"] != nodes["community"]).mean() == pytest.approx(0.3, abs=0.04)
    for number in (1, 2):
        edges, own = generated.table.filter(layer=f"layer_{number}"), nodes[f"community_{number}"]
        crossing = own.gather(edges["source"].cast(int)) != own.gather(edges["target"].cast(int))
        assert crossing.mean() == pytest.approx(0.2, abs=0.02)
