"""Plain numpy and scipy versions of reputation and NetProbe, for which no package is known."""

import numpy as np
from scipy.sparse import csr_array

_MATRIX = np.array([[0.05, 0.9, 0.05], [0.5, 0.1, 0.4], [0.05, 0.475, 0.475]])


def vote_matrices(raters: np.ndarray, items: np.ndarray, votes: np.ndarray) -> tuple[csr_array, csr_array]:
    """Votes from 1 to 5 mapped to 0..1, and where they were cast."""
    scaled = csr_array(((votes - 1) / 4, (raters, items)))
    return scaled, csr_array((np.ones(scaled.nnz), scaled.indices, scaled.indptr), scaled.shape)


def scipy_filtering(votes: csr_array, cast: csr_array) -> np.ndarray:
    """The capped rule by four sparse products a round. It stops at the first round that moves less than 1e-6."""
    sizes, squares = np.diff(cast.indptr), votes.power(2).sum(axis=1)
    trust, ratings, pooled = np.ones(len(sizes)), np.inf, None
    while True:
        ratings, before = (trust @ votes) / (trust @ cast), ratings
        if np.abs(ratings - before).max() <= 1e-6:
            return 1 + 4 * ratings
        gaps = squares - 2 * (votes @ ratings) + cast @ ratings**2
        pooled = pooled or gaps.sum() / (cast.nnz - len(ratings))
        divergence = gaps / sizes
        trust = np.exp(-2 * (divergence / max(np.median(divergence), pooled / 2) - 1)).clip(1e-6, 1)


def numpy_propagation(matrix: csr_array, most: int = 200) -> np.ndarray:
    """Beliefs by passing all messages at once, which swing unless damped by about 0.65."""
    links = np.arange(matrix.nnz)
    opposite = csr_array((links, matrix.indices, matrix.indptr), matrix.shape).T.tocsr().data
    gather = csr_array((np.ones(matrix.nnz), links, matrix.indptr))
    degrees, heard = np.diff(matrix.indptr), np.full((3, matrix.nnz), 1 / 3)
    rounds, change = 0, 1.0
    while change > 1e-4 and rounds < most:
        logs = np.array([gather @ each for each in np.log(heard)])
        beliefs = np.exp(logs - logs.max(axis=0))
        told = _MATRIX.T @ (np.repeat(beliefs, degrees, axis=1) / heard)
        step = (told / told.sum(axis=0)).take(opposite, axis=1) - heard
        heard += 0.35 * step
        rounds, change = rounds + 1, np.abs(step).max()
    return (beliefs / beliefs.sum(axis=0)).T
