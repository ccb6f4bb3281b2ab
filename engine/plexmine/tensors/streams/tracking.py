"""STA's update: each column of a window's unfolding pulls the basis towards itself, with no eigenproblem."""

import math
from functools import partial
from itertools import pairwise

import numpy as np

from plexmine.core.arrays import Adjacency, Floats
from plexmine.core.kernels import lean_kernel
from plexmine.core.ranking import falling_order
from plexmine.measures.spectral.krylov import dot
from plexmine.tensors.eigen import Eigenpairs
from plexmine.tensors.ranks import Ranks
from plexmine.tensors.sparse import Window, distinct_members
from plexmine.tensors.streams.dynamic import mode_by_mode
from plexmine.tensors.streams.stream import Update
from plexmine.tensors.streams.subspace import Subspace, turn_together

SAMPLE = 0.1

_FEWEST_COLUMNS = 100
_SHORT_RUN, _PARTS = 200, 4


def tracking_update(ranks: Ranks, forgetting: float, sample: float = SAMPLE) -> Update:
    def learn(past: Subspace, window: Window, mode: int) -> Subspace:
        columns = window.tensor.unfolding(mode).T.tocsr()
        weights = np.add.reduceat(columns.data**2, columns.indptr[:-1])
        # Counts tie, and the first of equals would always be those of the same members.
        shuffled = np.random.default_rng(0).permutation(len(weights))
        heaviest = shuffled[falling_order(weights[shuffled])[: max(math.ceil(sample * len(weights)), _FEWEST_COLUMNS)]]
        start, rows, values = Adjacency.of(columns[heaviest])
        touched, places = distinct_members(rows)
        turn = partial(_track, Adjacency(start, places, values), past.energies, ranks.most[mode] + 1)
        turned = past.turned(window.members[mode][touched], turn)
        return turned._replace(total=past.total + float(weights[heaviest].sum()))

    return mode_by_mode(learn, ranks, forgetting)


def _track(columns: Adjacency, known: Floats, count: int, basis: Floats) -> Eigenpairs:
    vectors, energies = np.zeros((len(basis), count)), np.zeros(count)
    vectors[:, : len(known)], energies[: len(known)] = basis, known
    energies, vectors = _pulled(columns, energies, vectors)
    order = np.argsort(-energies, kind="stable")[: min(np.count_nonzero(energies), len(basis))]
    orthonormal, triangle = np.linalg.qr(vectors[:, order])
    independent = np.abs(triangle.diagonal()) > 1e-6
    return Eigenpairs(energies[order][independent], orthonormal[:, independent])


def _pulled(columns: Adjacency, energies: Floats, vectors: Floats) -> Eigenpairs:
    """A column moves every row of the vectors. So a long run is split, and each part sees only the rows it touches."""
    start, rows, values = columns
    if len(start) <= _SHORT_RUN or len(vectors) <= _SHORT_RUN + 4 * len(energies):
        across = vectors.T.copy()
        for first in range(0, len(start) - 1, _SHORT_RUN**2):  # for Ctrl-C
            run = columns._replace(start=start[first : first + _SHORT_RUN**2 + 1])
            _pull(run, across, energies, np.empty(len(vectors)))
        return Eigenpairs(energies, across.T)
    for first, last in pairwise(np.linspace(0, len(start) - 1, _PARTS + 1).astype(int)):
        cells = slice(start[first], start[last])
        touched, places = distinct_members(rows[cells])
        others = np.delete(np.arange(len(vectors)), touched)
        turn = partial(_pulled, Adjacency(start[first : last + 1] - start[first], places, values[cells]), energies)
        energies, turned = turn_together(vectors.take(touched, axis=0), vectors.take(others, axis=0), turn)
        vectors[touched], vectors[others] = turned[: len(touched)], turned[len(touched) :]
    return Eigenpairs(energies, vectors)


@lean_kernel
def _pull(columns: Adjacency, vectors: Floats, energies: Floats, rest: Floats) -> None:
    start, rows, values = columns
    for column in range(len(start) - 1):
        for row in range(len(rest)):
            rest[row] = 0.0
        for cell in range(start[column], start[column + 1]):
            rest[rows[cell]] = values[cell]
        whole, weakest = dot(rest, rest), 0
        for component in range(len(energies)):
            vector = vectors[component]
            along = dot(vector, rest)
            if along != 0:
                energies[component] += along * along
                pull = along / energies[component]
                for row in range(len(rest)):
                    vector[row] += pull * (rest[row] - along * vector[row])
                    rest[row] -= along * vector[row]
            if energies[component] < energies[weakest]:
                weakest = component
        # A column that shares no member with the basis pulls at nothing, so it takes the weakest vector's place.
        left = dot(rest, rest)
        if left > energies[weakest] and left > 1e-12 * whole:
            energies[weakest], scale = left, left**-0.5
            for row in range(len(rest)):
                vectors[weakest, row] = rest[row] * scale
