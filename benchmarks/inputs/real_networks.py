"""The public networks as single graphs, for comparing partitions."""

from pathlib import Path
from typing import Any

import polars as pl

import plexmine as pm

_ENDS = {"source": 1, "target": 2}
_ARCS = _ENDS | {"directed": True}

NETWORKS: dict[str, tuple[str, dict[str, Any]]] = {
    "karate": ("karate/karate.edges", _ENDS),
    "dolphins": ("dolphins/dolphins.gml", {}),
    "polbooks": ("polbooks/polbooks.gml", {}),
    "cora": ("cora/cora.cites", _ENDS),
    "les-miserables": ("formats/gexf/Les Miserables.gexf", {}),
    "celegans": ("formats/gml/celegansneural.gml", {}),
    "florentine": ("formats/mpx/florentine.mpx", {}),
    "monastery": ("formats/mpx/monastery.mpx", {}),
    "polblogs": ("polblogs/polblogs.gml", {}),
    "caltech36": ("facebook100-caltech36/Caltech36.gml", {}),
    "aucs": ("aucs/aucs.mpx", {}),
    "lazega": ("lazega/*.edges", {"directed": True}),
    "eu-air": ("eu-air/*.edges", {}),
    "drosophila-genetic": ("drosophila-genetic/*.edges", {"directed": True}),
    "lastfm-hetrec2011": ("lastfm-hetrec2011/user_friends.dat", _ENDS),
    "lastfm-asia": ("lastfm-asia/edges.csv", _ENDS),
    "ego-facebook": ("ego-facebook/facebook_combined.txt", _ENDS),
    "twitch-engb": ("twitch-engb/ENGB_edges.csv", _ENDS),
    "collegemsg": ("collegemsg/CollegeMsg.txt.gz", _ARCS),
    "bitcoin-otc": ("bitcoin-otc/soc-sign-bitcoinotc.csv.gz", _ARCS),
    "primary-school": ("primary-school/primaryschool.csv.gz", {"source": 2, "target": 3}),
    "as20000102": ("as20000102/as20graph.txt", _ENDS),
    "wikispeedia": ("wikispeedia/links.tsv.gz", _ARCS),
    "facebook-pages": ("facebook-pages/facebook_edges.csv.gz", _ENDS),
    "cit-hepth": ("cit-hepth/cit-HepTh.txt.gz", _ENDS),
}
"""Each one's file, and the options with which it loads."""

WITH_KNOWN_GROUPS = ("karate", "dolphins", "polbooks", "cora")


def load_network(name: str, data: Path) -> pm.Graph:
    pattern, options = NETWORKS[name]
    return pm.load(":memory:", edges=next(data.glob(pattern)), **options)


def known_groups(name: str, graph: pm.Graph, data: Path) -> pl.Series:
    """The published group of each node of one of `WITH_KNOWN_GROUPS`, in the graph's order."""
    if name in ("dolphins", "polbooks"):
        return graph.nodes()["gt" if name == "dolphins" else "value"]
    file = data / name / ("karate.clusters" if name == "karate" else "cora.content.gz")
    rows = pl.read_csv(file, separator="\t", has_header=False, infer_schema=False)
    return graph.node_ids.replace_strict(rows[:, 0], rows[:, -1])
