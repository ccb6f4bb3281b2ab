import csv
import gzip
from collections import defaultdict

import pytest

import plexmine as pm
from benchmarks.inputs.attributed import load_lastfm
from plexmine.patterns.community_qualities import QUALITIES
from tests.patterns.brute_force_communities import BruteForce, assert_is_top

BEST = {"modularity": 0.0412, "segregation": 0.6487, "inverse_odf": 0.5231}


@pytest.fixture(scope="module")
def lastfm(data):
    return load_lastfm(":memory:", data)


@pytest.fixture(scope="module")
def brute_force(data):
    def rows(name, opener=open):
        with opener(data / "lastfm-hetrec2011" / name, "rt", encoding="latin-1", newline="") as file:
            return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]

    names, edges, selectors = dict(rows("tags.dat")), rows("user_friends.dat"), defaultdict(set)
    for user, _, tag, *_ in rows("user_taggedartists.dat.gz", gzip.open):
        selectors[user].add(f"tags has {names[tag].strip()}")
    return BruteForce([node for edge in edges for node in edge], edges, selectors, min_size=10, max_length=3)


@pytest.mark.parametrize("keep_redundant", [False, True])
@pytest.mark.parametrize("quality", QUALITIES)
def test_equals_brute_force(lastfm, brute_force, quality, keep_redundant):
    ranked = brute_force.ranked(quality, keep_redundant)
    for pruning in (True, False):
        found = pm.comodo(lastfm, quality=quality, k=20, min_size=10, keep_redundant=keep_redundant, pruning=pruning)
        assert_is_top(found, brute_force, ranked, 20, keep_redundant)
        if quality in BEST:
            assert found.table["quality"][0] == pytest.approx(BEST[quality], abs=5e-5)
