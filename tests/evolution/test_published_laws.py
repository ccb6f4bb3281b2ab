"""The published figures of the arXiv citations and of the Internet's graph."""

import numpy as np
import pytest

import plexmine as pm
from benchmarks.inputs.real_networks import load_network


@pytest.fixture(scope="module")
def citations(data):
    files = {"edges": data / "cit-hepth/cit-HepTh.txt.gz", "nodes": data / "cit-hepth/papers.csv.gz"}
    return pm.load(":memory:", **files, directed=True, node_time="month", ignore=["abstract"])


@pytest.fixture(scope="module")
def routers(data):
    return load_network("as20000102", data)


def test_citations_densify_with_exponent_1_69(citations):
    summary = pm.densification(citations, fit_since=1993).summary
    assert (round(summary["exponent"], 3), summary["snapshots"]) == (1.690, 124)


def test_their_diameter_shrinks(citations):
    sampled, exact = (
        pm.diameter_over_time(citations, every="year", samples=samples).table["effective_diameter"]
        for samples in (None, 10**6)
    )
    assert sampled.to_list() == pytest.approx(exact.to_list(), rel=0.01)
    assert (np.diff(exact) < 0).all()


def test_the_internet_has_a_power_law_and_the_eigen_exponent(routers):
    assert pm.scree(routers).summary["exponent"] == pytest.approx(-0.48, abs=0.01)
    summary = pm.power_law(routers).summary
    assert (summary["verdict"], summary["exponent"]) == ("plausible power law", pytest.approx(2.1, abs=0.1))


def test_a_virus_on_the_internet_dies_below_the_threshold_and_persists_well_above(routers):
    weak, strong = (pm.simulate_sis(routers, relative_strength=ratio, steps=500).summary for ratio in (0.9, 3))
    assert (weak["alive"], strong["alive"]) == (0, 1)
    assert strong["final_share"] > 0.04
