"""The leading eigenvector of directed graphs on which products alone get nowhere.

Long cycles put many eigenvalues on nearly the same circle, and weights of very different sizes let the eigenvalue rest
on scores that rounding hides. Noda's inverse iteration minds neither: it only adds positive terms, so even the smallest
scores are accurate, and it brackets the eigenvalue. It factorises the matrix, which graphs that mix well do not allow.
There each score goes to its geometric mean with its product, which is as accurate and takes more steps.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from plexmine.core.progress import Progress
from plexmine.measures.components import strong_labels
from plexmine.measures.spectral.krylov import TOLERANCE, Iterated

# Multiplications a factorisation, which is a second or two.
_MOST_WORK = 5e9
_MOST_STEPS = 500
# Keeps the shift clear of the eigenvalue, where the matrix is singular.
_MARGIN = 1 + 1e-9
_ROUNDING = 1e-14


def can_factorise(matrix: csr_array) -> bool:
    """By the work in an order that keeps the entries near the diagonal. The solver's own order tends to need less."""
    pattern = (matrix.astype(bool) + matrix.T.astype(bool) + eye_array(matrix.shape[0], dtype=bool)).tocsr()
    place = np.argsort(reverse_cuthill_mckee(pattern, symmetric_mode=True))
    widths = place - np.minimum.reduceat(place[pattern.indices], pattern.indptr[:-1])
    return bool(np.square(widths, dtype=np.float64).sum() <= _MOST_WORK)


def positive_iteration(matrix: csr_array, *, factorise: bool, tolerance: float, max_iterations: int) -> Iterated:
    """Like `leading_eigenpair`, for a non-negative matrix whose entries all lie within strong components."""
    heaviest, nodes = matrix.data.max(), np.flatnonzero(np.diff(matrix.indptr))
    core = (matrix[nodes][:, nodes] / heaviest).tocsc()
    labels, identity = strong_labels(core.tocsr()), eye_array(len(nodes), format="csc")
    # Each component keeps a highest score of 1, and its share apart, so that those that fall behind do not underflow.
    scores, shares, steps = np.ones(len(nodes)), np.ones(labels.max() + 1), 0
    with Progress("Eigenvector, steps") as progress:
        while True:
            ratios, leading = core @ scores / scores, shares[labels] > TOLERANCE
            above, below = ratios.max(), ratios[leading].min()
            converged = bool(above - below <= max(tolerance, _ROUNDING) * above)
            if converged or steps == max_iterations or (factorise and steps == _MOST_STEPS):
                break
            if factorise:
                shifted = above * _MARGIN * identity - core
                solved = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(scores * above)
            else:
                solved = scores * np.sqrt(ratios / above)
            peaks = np.zeros(len(shares))
            np.maximum.at(peaks, labels, solved)
            if not (np.isfinite(solved).all() and (solved / peaks[labels]).min() > 1e-290):
                break
            scores, shares, steps = solved / peaks[labels], shares * peaks / (shares * peaks).max(), steps + 1
            progress.advance()
    vector = np.zeros(matrix.shape[0])
    vector[nodes] = scores * shares[labels] * leading
    return Iterated(vector, steps, converged, float(above * heaviest))
