"""Attributes as centred coordinates, and their principal directions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lu
from scipy.sparse import block_diag, csr_array, hstack

from plexmine.attributed.features import Features
from plexmine.attributed.guided.matrices import unit_lengths, with_entries
from plexmine.core.arrays import Floats

_SPARE_DIRECTIONS = 8
_POWER_STEPS = 3


class Centred(NamedTuple):
    """The matrix `values - present @ means`, which would be dense. A missing value lies at the mean, so at 0."""

    values: csr_array
    present: csr_array
    means: csr_array

    @staticmethod
    def of(values: csr_array, present: Floats) -> "Centred":
        """Scaled to a variance of 1 among the nodes that have a value, or to 0 if all have the same."""
        count = max(present.sum(), 1)
        mean = values.sum(axis=0) / count
        variance = np.square(values.data).sum() / count - np.square(mean).sum()
        scale = variance**-0.5 if variance > 1e-9 else 0.0
        return Centred(values * scale, csr_array(present[:, None]), csr_array(mean[None, :] * scale))

    @staticmethod
    def joined(attributes: list["Centred"], weights: Floats) -> "Centred":
        """Side by side, with these variances."""
        used = [(each, weight**0.5) for each, weight in zip(attributes, weights, strict=True) if weight > 0]
        return Centred(
            hstack([each.values * scale for each, scale in used], format="csr"),
            hstack([each.present for each, _ in used], format="csr"),
            block_diag([each.means * scale for each, scale in used], format="csr"),
        )

    def shuffled(self, random: np.random.Generator) -> "Centred":
        """One attribute's values, each dealt to another of the nodes that have one."""
        entries = self.values.tocoo()
        return self._replace(
            values=csr_array((entries.data, (random.permutation(entries.row), entries.col)), entries.shape)
        )

    def times(self, columns: Floats) -> Floats:
        product: Floats = self.values @ columns - self.present @ (self.means @ columns)
        return product

    def transposed_times(self, columns: Floats) -> Floats:
        product: Floats = self.values.T @ columns - self.means.T @ (self.present.T @ columns)
        return product


def centred_attributes(features: Features) -> list[Centred]:
    """Categories as flags, tags by TF-IDF, and numbers by rank, which no outlier can stretch."""
    attributes = []
    for index, scale in enumerate(features.scales):
        if scale.kind == "intervals":
            ranks = features.values[scale.attribute].rank().fill_null(0).to_numpy()
            block = csr_array(ranks[:, None] / len(ranks))
        else:
            block = features.block(index)
        present = np.diff(block.indptr) > 0
        attributes.append(Centred.of(tf_idf(block) if scale.kind == "tags" else block, present.astype(np.float64)))
    return attributes


def tf_idf(flags: csr_array) -> csr_array:
    """Rows of length 1, in which a feature weighs ln(1 + nodes / its holders)."""
    holders = np.bincount(flags.indices, minlength=flags.shape[1])
    return unit_lengths(with_entries(flags, np.log1p(flags.shape[0] / holders[flags.indices])))


def principal_directions(
    centred: Centred, count: int, random: np.random.Generator, filtered: Callable[[Floats], Floats] = np.asarray
) -> tuple[Floats, Floats]:
    """The largest eigenvalues of Xᵀ F X for a symmetric filter F, and their vectors, by subspace iteration.

    Directions without variance are left out.
    """
    width = centred.values.shape[1]
    image = random.standard_normal((width, min(count + _SPARE_DIRECTIONS, width)))
    for left in reversed(range(1 + _POWER_STEPS * (image.shape[1] < width))):
        # Only the last basis must be orthonormal, and LU spans the same space sooner.
        basis = lu(image, permute_l=True, check_finite=False)[0] if left else np.linalg.qr(image)[0]
        image = centred.transposed_times(filtered(centred.times(basis)))
    values, turn = np.linalg.eigh(basis.T @ image)
    kept = np.flatnonzero(values > 1e-6 * max(values.max(initial=0), 1))[::-1][:count]
    return values[kept], basis @ turn[:, kept]
