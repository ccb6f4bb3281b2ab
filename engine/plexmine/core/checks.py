"""Refusing what an analysis cannot honour, in the same words everywhere."""

import math
from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.errors import PlexmineError
from plexmine.settings import hours_allowed
from plexmine.store.memory import usable_bytes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ALWAYS_THERE = 1e8


def require_edges(matrix: "csr_array", name: str) -> None:
    if matrix.nnz == 0:
        raise PlexmineError(
            f"{name} needs edges between different nodes, and this graph has none. "
            "Load some with edges=, or widen the view."
        )


def refuse_negative_weights(matrix: "csr_array", name: str) -> None:
    if matrix.nnz and matrix.data.min() < 0:
        raise PlexmineError(
            f"{name} is not defined for negative weights. "
            "Leave those edges out with the view's edge_filter='weight > 0', or ignore weights with weights='none'."
        )


def refuse_extreme_weights(weights: Floats, name: str, limit: float = 1e100, *, only_largest: bool = False) -> None:
    """Refuse weights beyond `limit` or its inverse, whose products or sums would overflow. Those of 0 pass."""
    sizes = np.abs(weights) if weights.min(initial=0) < 0 else weights
    largest = float(sizes.max(initial=0))
    least = largest if only_largest else float(sizes.min(initial=largest))
    if largest > limit or 0 < least < 1 / limit:
        raise PlexmineError(
            f"{name} needs {'the largest weight' if only_largest else 'weights'} between {1 / limit:g} and {limit:g}, "
            f"and one is {largest if largest > limit else least:.3g}. Scale the weights."
        )


def require_memory(needed_bytes: float, name: str, alternative: str) -> None:
    """Call before a step whose memory grows faster than the graph."""
    if needed_bytes > _ALWAYS_THERE and needed_bytes > usable_bytes():
        raise PlexmineError(
            f"{name} would need about {needed_bytes / 1e9:,.1f} GB here, and there is room for "
            f"{usable_bytes() / 1e9:,.1f} GB. {alternative}"
        )


def require_time(seconds: float, name: str, alternative: str) -> None:
    """Call before work that grows faster than the graph, with its estimate for one core of a common machine.

    The estimate comes from the input's size and never from a clock, so the same input is refused everywhere.
    """
    hours = seconds / 3600
    if hours > hours_allowed():
        span = f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:,.0f} days"
        raise PlexmineError(
            f"{name} would take one core about {span} here. {alternative} "
            f"To wait for it, set PLEXMINE_HOURS={math.ceil(hours)}."
        )
