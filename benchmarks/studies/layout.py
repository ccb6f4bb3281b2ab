"""How well the layout keeps neighbours and communities together, beside igraph's.

python -m benchmarks.studies.layout
"""

import random
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import data_folder, print_header, print_row

_REAL = ("karate", "polbooks", "primary-school", "eu-air", "caltech36")


def small_network(name: str, data: Path | None) -> csr_array:
    """Its largest component without weights, since igraph's layouts do not pack parts."""
    planted = name == "planted"
    graph = pm.load(":memory:", edges=planted_network(800, degree=10)[0]) if planted else load_network(name, data)
    links = graph.adjacency(directed=False, weighted=False)
    part = connected_components(links)[1]
    kept = part == np.bincount(part).argmax()
    return links[kept][:, kept]


def igraph_of(links: csr_array) -> Any:
    import igraph

    random.seed(0)
    return igraph.Graph(links.shape[0], [(a, b) for a, b in zip(*links.nonzero(), strict=True) if a < b])


def neighbours_kept(links: csr_array, points: np.ndarray) -> float:
    """Of the d nodes nearest to one with d links, the mean share that it is linked to."""
    degrees = np.diff(links.indptr)
    nearest = KDTree(points).query(points, degrees.max() + 1)[1][:, 1:]
    is_linked = np.take_along_axis(links.toarray(), nearest, axis=1) * (np.arange(degrees.max()) < degrees[:, None])
    return float((is_linked.sum(axis=1) / degrees).mean())


def together(community: np.ndarray, points: np.ndarray) -> float:
    """Of each node's five nearest, the share in its own community."""
    return float((community[KDTree(points).query(points, 6)[1][:, 1:]] == community[:, None]).mean())


def main() -> None:
    from plexmine.plots.drawings.groups import Groups
    from plexmine.plots.drawings.layout import layout

    quality = (f"{measure}: ours / FR / KK" for measure in ("Neighbours kept", "Communities together"))
    print_header("Network", "Nodes", "Links", *quality)
    for name in (*(_REAL if data_folder() else ()), "planted"):
        links = small_network(name, data_folder())
        groups, peer = Groups.found(links, directed=False, seed=0), igraph_of(links)
        layouts = [layout(links, groups.members.T), *(np.array(peer.layout(each).coords) for each in ("fr", "kk"))]
        kept = " / ".join(f"{neighbours_kept(links, points):.2f}" for points in layouts)
        joined = " / ".join(f"{together(groups.rows['group'].to_numpy(), points):.2f}" for points in layouts)
        print_row([name, links.shape[0], f"{links.nnz // 2:,}", kept, joined])


if __name__ == "__main__":
    main()
