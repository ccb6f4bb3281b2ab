"""The layout beside igraph's, and whole drawings by size.

python -m benchmarks.drawings [layout] [pictures] [G10k G1M G10M]
"""

import random
import sys
import tempfile
from pathlib import Path

import igraph
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

import plexmine as pm
from benchmarks.inputs.networks import SIZES, named_database, planted_network
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import best_of, data_folder, print_header, print_row, time_command
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.layout import layout

_REAL = ("karate", "polbooks", "primary-school", "eu-air", "caltech36")


def small_networks() -> dict[str, csr_array]:
    """Each one's largest component without weights, since igraph's layouts do not pack parts."""
    data = data_folder()
    graphs = {name: load_network(name, data) for name in _REAL} if data else {}
    graphs["planted"] = pm.load(":memory:", edges=planted_network(800, degree=10)[0])
    found = {}
    for name, graph in graphs.items():
        links = graph.adjacency(directed=False, weighted=False)
        part = connected_components(links)[1]
        kept = part == np.bincount(part).argmax()
        found[name] = links[kept][:, kept]
    return found


def neighbours_kept(links: csr_array, points: np.ndarray) -> float:
    """Of the d nodes nearest to one with d links, the mean share that it is linked to."""
    degrees = np.diff(links.indptr)
    nearest = KDTree(points).query(points, degrees.max() + 1)[1][:, 1:]
    is_linked = np.take_along_axis(links.toarray(), nearest, axis=1) * (np.arange(degrees.max()) < degrees[:, None])
    return float((is_linked.sum(axis=1) / degrees).mean())


def together(groups: Groups, points: np.ndarray) -> float:
    """Of each node's five nearest, the share in its own community."""
    community = groups.rows["group"].to_numpy()
    return float((community[KDTree(points).query(points, 6)[1][:, 1:]] == community[:, None]).mean())


def compare_layouts() -> None:
    quality = (f"{measure}: ours / FR / KK" for measure in ("Neighbours kept", "Communities together"))
    print_header("Network", "Nodes", "Links", "Ours, ms", "FR, ms", "KK, ms", "Ratio", *quality)
    random.seed(0)
    for name, links in small_networks().items():
        groups = Groups.found(links, directed=False, seed=0)
        peer = igraph.Graph(links.shape[0], [(a, b) for a, b in zip(*links.nonzero(), strict=True) if a < b])
        ours = best_of(lambda links=links, groups=groups: layout(links, groups.members.T))
        peers = [best_of(method, budget=1) for method in (peer.layout_fruchterman_reingold, peer.layout_kamada_kawai)]
        layouts = [ours.value, *(np.array(each.value.coords) for each in peers)]
        print_row(
            [
                name,
                links.shape[0],
                f"{links.nnz // 2:,}",
                *(f"{1000 * each.seconds:,.1f}" for each in (ours, *peers)),
                f"{min(each.seconds for each in peers) / ours.seconds:.1f}",
                " / ".join(f"{neighbours_kept(links, points):.2f}" for points in layouts),
                " / ".join(f"{together(groups, points):.2f}" for points in layouts),
            ]
        )


def time_pictures(names: list[str]) -> None:
    print_header("Network", "`leiden`", "Its `plot()`", "`to_png()`", "`plexmine plot`, to PNG")
    pm.demo_network().plot().to_png()
    for name in names:
        path = named_database(name)
        found = best_of(lambda path=path: pm.leiden(pm.open(path)), repeats=1)
        picture = best_of(found.value.plot, repeats=1)
        with tempfile.TemporaryDirectory() as folder:
            command = time_command("plot", path, "--output", Path(folder, "network.png"))
        print_row([name, found.seconds, picture.seconds, best_of(picture.value.to_png, repeats=1).seconds, command])


if __name__ == "__main__":
    parts = sys.argv[1:] or ["layout", "pictures"]
    if "layout" in parts:
        compare_layouts()
    if "pictures" in parts:
        time_pictures([name for name in parts if name in SIZES] or ["G10k", "G1M", "G10M"])
