"""RolX: roles as non-negative factors of the features, and as many as describe them in the fewest bits."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import kl_div

from plexmine.core.arrays import Floats
from plexmine.core.threads import libraries_on_one_thread

MOST_ROLES = 12

_SAMPLE = 3000
_ITERATIONS = 2000
# One role is the leading singular vector, which is the start. Steps that begin at nothing never seem to shrink.
_ITERATIONS_FOR_ONE = 20
_TOLERANCE = 1e-3
_BITS = range(1, 8)
# The divergence reads features as counts, so it needs a scale: those of the average node add up to this.
_COUNTS_A_NODE = 256


class Factors(NamedTuple):
    definitions: Floats
    """A row of length 1 a role, and a column a feature."""
    costs: dict[int, float]
    """The description length of each number of roles that was tried."""
    converged: bool


def factorise(features: NDArray[Any], count: int | None, seed: int) -> Factors:
    """Roles for a matrix with a row a node. There are no more of them than it has distinct rows, or columns."""
    from sklearn.decomposition import non_negative_factorization

    rows, weights = _representatives(features, seed)
    # A row that stands for w nodes adds w times its squared error.
    roots, most = np.sqrt(weights)[:, None], min(rows.shape)
    found: dict[int, tuple[float, Floats, bool]] = {}
    with warnings.catch_warnings(), libraries_on_one_thread():
        warnings.filterwarnings("ignore", "Maximum number of iterations")
        for roles in [min(count, most)] if count else range(1, min(most, MOST_ROLES) + 1):
            memberships, definitions, iterations = non_negative_factorization(
                rows * roots,
                n_components=roles,
                init="nndsvda",
                tol=_TOLERANCE,
                max_iter=_ITERATIONS if roles > 1 else _ITERATIONS_FOR_ONE,
                random_state=seed % 2**32,
            )
            lengths = np.linalg.norm(definitions, axis=1)
            definitions = definitions[lengths > 0] / lengths[lengths > 0, None]
            memberships = (memberships * lengths / roots)[:, lengths > 0]
            cost = description_length(rows, weights, memberships, definitions)
            # An exact fit gains nothing more, and so never sees its steps shrink.
            settled = iterations < _ITERATIONS or np.allclose(memberships @ definitions, rows, atol=0.01)
            found[roles] = cost, definitions, bool(settled)
            best = min(found, key=lambda each: found[each][0])
            if roles >= best + 2:
                break
    return Factors(found[best][1], {roles: each[0] for roles, each in found.items()}, found[best][2])


def description_length(rows: Floats, weights: Floats, memberships: Floats, definitions: Floats) -> float:
    """The bits of the quantised factors plus the divergence of their product, at the best number of bits a value."""
    nodes, (roles, columns) = weights.sum(), definitions.shape
    scale = _COUNTS_A_NODE * nodes / (weights @ rows.sum(axis=1))

    def cost(bits: int) -> float:
        coarse = quantised(memberships, weights, bits) @ quantised(definitions, np.ones(roles), bits)
        divergence = weights @ kl_div(rows * scale, np.maximum(coarse * scale, 1e-3)).sum(axis=1)
        return float(bits * roles * (nodes + columns) + divergence)

    return min(map(cost, _BITS))


def quantised(matrix: Floats, weights: Floats, bits: int) -> Floats:
    """Each entry as the nearest of 2^bits levels, which Lloyd's iteration puts at the means of their entries."""
    order = np.argsort(matrix, axis=None, kind="stable")
    values, masses = matrix.ravel()[order], weights[order // matrix.shape[1]]
    mass, moment = np.r_[0, np.cumsum(masses)], np.r_[0, np.cumsum(masses * values)]
    # Close together at the low end, where most entries lie and an error diverges most.
    levels = np.linspace(np.sqrt(values[0]), np.sqrt(values[-1]), 2**bits) ** 2
    for _ in range(20):
        cuts = np.unique(np.concatenate([[0, len(values)], np.searchsorted(values, (levels[1:] + levels[:-1]) / 2)]))
        levels = np.diff(moment[cuts]) / np.diff(mass[cuts])
    return levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, matrix)]


def _representatives(features: NDArray[Any], seed: int) -> tuple[Floats, Floats]:
    """Distinct rows, and how many nodes each stands for. In a large graph they are a sample that misses no hub."""
    squares = np.einsum("nf,nf->n", features, features, dtype=np.float64)
    chances = (squares > 0).astype(np.float64)
    if chances.sum() > _SAMPLE:
        chances = np.minimum((chances / chances.sum() + squares / squares.sum()) * _SAMPLE / 2, 1)
    drawn = np.random.default_rng(seed).random(len(chances)) < chances
    rows, copies = np.unique(features[drawn], axis=0, return_inverse=True)
    return rows.astype(np.float64), np.bincount(copies, 1 / chances[drawn]).astype(np.float64)
