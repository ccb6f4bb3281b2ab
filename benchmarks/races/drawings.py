"""Races of the layout. `benchmarks.studies.layout` compares more of them by quality."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from benchmarks.races.race import Lap, Race, public_data, scored
from benchmarks.studies.layout import igraph_of, neighbours_kept, small_network


def _links(name: str) -> csr_array:
    return small_network(name, public_data())


def _ours(name: str) -> Lap:
    from plexmine.plots.drawings.groups import Groups
    from plexmine.plots.drawings.layout import layout

    links = _links(name)
    groups = Groups.found(links, directed=False, seed=0)
    return Lap(partial(layout, links, groups.members.T), partial(neighbours_kept, links))


def _igraph(name: str, method: str) -> Lap:
    links = _links(name)
    return Lap(partial(igraph_of(links).layout, method), lambda found: neighbours_kept(links, np.array(found.coords)))


RACES = [
    Race(
        "The layout of `plot`, given the communities",
        name,
        partial(_ours, name),
        {f"igraph {method.upper()}": partial(_igraph, name, method) for method in ("fr", "kk")},
        scored("Neighbours kept", ".2f"),
    )
    for name in ("caltech36", "karate")
]
