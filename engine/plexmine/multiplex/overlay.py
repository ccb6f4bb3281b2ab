"""The layers laid over each other: which nodes are linked anywhere, and in which layers."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from plexmine.core.arrays import Ints, Longs, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.multiplex.states import Multiplex, multiplex_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Mode = Literal["all", "out", "in"]


class Contacts(NamedTuple):
    """Node u's links in all layers lie from `start[u]` up to `start[u + 1]`, in order of their other end and layer."""

    start: Longs
    neighbours: Ints
    layers: Ints


class Overlay(NamedTuple):
    counts: "csr_array"
    """Between nodes, with sorted rows: how many layers have the link."""
    layers: Ints
    """Those layers, entry after entry."""


def unweighted_multiplex(graph: Graph, mode: Mode) -> Multiplex:
    """The layers with entries of 1. A state's row holds its neighbours: those it links to, that link to it, or all."""
    if graph.scope.weights != "none" and any(layer.weighted for layer in graph.layers):
        note("Weights were ignored.")
    multiplex = multiplex_of(graph, directed=mode != "all", weighted=False)
    return reversed_links(multiplex) if mode == "in" else multiplex


def reversed_links(multiplex: Multiplex) -> Multiplex:
    return replace(multiplex, links=multiplex.links.T.tocsr()) if multiplex.directed else multiplex


def linked_states(multiplex: Multiplex) -> "csr_array":
    """A row a node, with the states that its states link to. Columns are in the order of `by_node`."""
    links, size = multiplex.links[multiplex.by_node], len(multiplex.ids)
    place = np.empty(multiplex.size, np.int32)
    place[multiplex.by_node] = np.arange(multiplex.size)
    start = links.indptr[np.r_[0, np.bincount(multiplex.node, minlength=size).cumsum()]]
    merged = type(links)((np.ones(links.nnz, np.bool_), place[links.indices], start), (size, multiplex.size))
    merged.sort_indices()
    return merged


def contacts_of(multiplex: Multiplex) -> Contacts:
    linked, order = linked_states(multiplex), multiplex.by_node
    ends = (each[order][linked.indices] for each in (multiplex.node, multiplex.layer))
    return Contacts(kernel_array(linked.indptr, np.int64), *ends)


def overlay_of(multiplex: Multiplex) -> Overlay:
    start, neighbours, layers = contacts_of(multiplex)
    counts = type(multiplex.links)((np.ones(len(layers), np.int32), neighbours, start), (len(multiplex.ids),) * 2)
    counts.sum_duplicates()
    return Overlay(counts, layers)
