"""The weight that modularity expects between two nodes, as a sum of products.

Each node has a mass in some terms, and nodes u and v are expected to be linked with the weight

    sum over terms t of  sign[t] * mass[u, t] * mass[v, partner[t]]

Plain modularity has one term, which is its own partner. Direction takes two that are each other's partner. A multiplex
has those for each layer, and a term with sign -1 rewards nodes for sharing it, such as an attribute. Masses add up
over a community, so a move costs as many steps as the node has terms, however many there are in all.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.rows import Ids
from plexmine.core.arrays import Floats, Ints, Longs, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPREAD = 0x9E3779B1
_FIRST, _MASK, _USED = range(3)
_CELLS_A_MASS = 12
# A label's tables, with those it has outgrown, take under 6 slots for each mass that was added to it. Between two
# calls of `crowded`, that is up to 2.5 times all masses. Slots that are never reached take no memory.
_SLOTS_A_MASS = 15


class Terms(NamedTuple):
    """Which terms the masses belong to: node u's are `term[start[u]:start[u + 1]]`."""

    start: Longs
    term: Ints
    sign: Floats
    partner: Ints


class Totals(NamedTuple):
    """Each community's mass in each term: a full table or, with `keys`, a small hash table for each community."""

    values: Floats
    keys: Ints
    """The term in each slot plus 1, or 0. Slot 0 stays free, and is the table of all communities without one."""
    tables: Longs
    """For each community its first slot, its number of slots less 1, and how many are used."""
    filled: Longs
    """The last slot that was given out, and the number of masses that were added."""


@dataclass(frozen=True)
class NullModel:
    mass: Floats
    terms: Terms | None = None
    """None for a single term with one mass a node, for which numba compiles kernels without the loop over terms."""

    @staticmethod
    def of(masses: "csr_array", sign: Any, partner: Any) -> "NullModel":
        """From a matrix with a row for each node and a column for each term. Partners must have the same sign."""
        masses.sum_duplicates()
        start, term = kernel_array(masses.indptr, np.int64), kernel_array(masses.indices, np.int32)
        terms = Terms(start, term, kernel_array(sign, np.float64), kernel_array(partner, np.int32))
        return NullModel(kernel_array(masses.data, np.float64), terms)

    @staticmethod
    def of_layers(outgoing: "csr_array", incoming: "csr_array | None" = None, resolution: Any = 1.0) -> "NullModel":
        """The configuration model of each layer, from strengths with a row for each node and a column for each layer.

        With `incoming` the layers are directed, and the model is that of the links plus their transpose.
        `resolution` is one number, or one for each layer.
        """
        from scipy.sparse import diags_array, hstack

        totals = outgoing.sum(axis=0)
        scale = diags_array(np.sqrt(resolution) / np.sqrt(np.where(totals > 0, totals, 1)))
        layers = np.arange(len(totals))
        if incoming is None:
            return NullModel.of((outgoing @ scale).tocsr(), np.ones(len(layers)), layers)
        masses = hstack([outgoing @ scale, incoming @ scale], "csr")
        return NullModel.of(masses, np.ones(2 * len(layers)), np.r_[layers + len(layers), layers])

    @cached_property
    def own(self) -> Floats:
        """The weight expected between each node and itself."""
        if self.terms is None:
            return self.mass * self.mass
        own = np.empty(len(self.terms.start) - 1)
        _pair_own_masses(self.mass, self.terms, np.zeros(len(self.terms.sign)), own)
        return own

    @cached_property
    def repels(self) -> bool:
        """Whether no expected weight is negative, so that a node gains no more from a community than its links."""
        return self.terms is None or bool((self.terms.sign > 0).all() and (self.mass >= 0).all())

    def contracted(self, labels: Ids, count: int) -> "NullModel":
        """The model with one node for each label."""
        if self.terms is None:
            return NullModel(kernel_array(np.bincount(labels, self.mass, count), np.float64))
        terms = self.terms._replace(start=np.zeros(count + 1, np.int64), term=np.empty_like(self.terms.term))
        members = np.sort(labels.astype(np.int64) << 32 | np.arange(len(labels))) & 0xFFFFFFFF  # a quick argsort
        mass = np.zeros_like(self.mass)
        _sum_masses(self.mass, self.terms, labels, members, np.full(len(terms.sign), -1), mass, terms)
        return NullModel(mass[: terms.start[-1]], terms._replace(term=terms.term[: terms.start[-1]]))

    def totals(self, labels: Ids) -> Totals:
        """The masses by label, for labels below the number of nodes."""
        cells = len(labels) * (1 if self.terms is None else len(self.terms.sign))
        slots = _SLOTS_A_MASS * len(self.mass) + 1 if cells > _CELLS_A_MASS * len(self.mass) else 0
        tables = np.zeros((len(labels) if slots else 0, 3), np.int64)
        totals = Totals(np.zeros(slots or cells), np.zeros(slots, np.int32), tables, np.zeros(2, np.int64))
        _add_all(self.mass, self.terms, totals, labels)
        return totals


def crowded(totals: Totals) -> bool:
    """Whether hash tables must be made anew before every node can move once more: keys are never removed."""
    return bool(10 * totals.filled[1] > len(totals.keys))


@lean_step
def expected(mass: Floats, terms: Terms | None, totals: Totals, node: Any, label: Any, enough: float) -> Any:
    """The weight expected between a node and the community with this label, or a part of it that is `enough`."""
    if terms is None:
        return mass[node] * totals.values[label]
    weight = 0.0
    for entry in range(terms.start[node], terms.start[node + 1]):
        term = terms.term[entry]
        weight += terms.sign[term] * mass[entry] * mass_of(terms, totals, label, terms.partner[term])
        if weight >= enough:
            break
    return weight


@lean_step
def mass_of(terms: Terms, totals: Totals, label: Any, term: Any) -> Any:
    """A community's mass in one term."""
    return totals.values[_slot(terms, totals, label, term)]


@lean_step
def add_mass(mass: Floats, terms: Terms | None, totals: Totals, node: Any, label: Any, times: float) -> None:
    if terms is None:
        totals.values[label] += times * mass[node]
        return
    if len(totals.keys) and times > 0:
        _make_room(terms, totals, label, terms.start[node + 1] - terms.start[node])
    for entry in range(terms.start[node], terms.start[node + 1]):
        slot = _slot(terms, totals, label, terms.term[entry])
        totals.values[slot] += times * mass[entry]
        if len(totals.keys) and totals.keys[slot] == 0:
            totals.keys[slot] = terms.term[entry] + 1
            totals.tables[label, _USED] += 1


@lean_step
def _slot(terms: Terms, totals: Totals, label: Any, term: Any) -> Any:
    if len(totals.keys) == 0:
        return np.uint64(label * len(terms.sign) + term)
    first, mask = totals.tables[label, _FIRST], totals.tables[label, _MASK]
    place = term * _SPREAD
    while True:
        slot = np.uint64(first + (place & mask))
        if totals.keys[slot] == term + 1 or totals.keys[slot] == 0:
            return slot
        place += 1


@lean_step
def _make_room(terms: Terms, totals: Totals, label: Any, coming: Any) -> None:
    """Move a community to a larger table if so many new terms would fill over two thirds of its own."""
    totals.filled[1] += coming
    needed = min(totals.tables[label, _USED] + coming, len(terms.sign))
    first = totals.tables[label, _FIRST]
    slots = before = totals.tables[label, _MASK] + 1
    while 2 * slots < 3 * needed:
        slots *= 2
    if slots > before:
        totals.tables[label, _FIRST], totals.tables[label, _MASK] = totals.filled[0] + 1, slots - 1
        totals.filled[0] += slots
        for old in range(first, first + before):
            if totals.keys[old]:
                new = _slot(terms, totals, label, np.int32(totals.keys[old] - 1))
                totals.keys[new], totals.values[new] = totals.keys[old], totals.values[old]


@lean_kernel
def _add_all(mass: Floats, terms: Terms | None, totals: Totals, labels: Ids) -> None:
    for node in range(len(labels)):
        add_mass(mass, terms, totals, node, labels[node], 1.0)


@lean_kernel
def _pair_own_masses(mass: Floats, terms: Terms, by_term: Floats, own: Floats) -> None:
    for node in range(len(own)):
        entries = range(terms.start[node], terms.start[node + 1])
        for entry in entries:
            by_term[terms.term[entry]] = mass[entry]
        own[node] = 0
        for entry in entries:
            own[node] += terms.sign[terms.term[entry]] * mass[entry] * by_term[terms.partner[terms.term[entry]]]
        for entry in entries:
            by_term[terms.term[entry]] = 0


@lean_kernel
def _sum_masses(
    mass: Floats, terms: Terms, labels: Ids, members: Longs, place: Longs, sums: Floats, coarse: Terms
) -> None:
    """Add up the masses of `members`, which come label by label. `place` is room for each term's latest entry."""
    written, label = 0, 0
    for node in members:
        while label < labels[node]:
            label += 1
            coarse.start[label] = written
        for entry in range(terms.start[node], terms.start[node + 1]):
            term = terms.term[entry]
            if place[term] < coarse.start[label]:
                place[term], coarse.term[written] = written, term
                written += 1
            sums[place[term]] += mass[entry]
    for later in range(label + 1, len(coarse.start)):
        coarse.start[later] = written
