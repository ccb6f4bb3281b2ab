"""The order in which groups of nodes are numbered."""

from typing import Any

import numpy as np

from plexmine.core.arrays import Longs


def numbered(labels: Any, places: Any = None) -> Longs:
    """The same groups of whole-number labels, numbered from 0 by falling size, and then by first appearance.

    With `places`, a group appears at the lowest of its places, and the lower label goes first among equals.
    """
    labels = np.asarray(labels, np.int64)
    if len(labels) == 0:
        return np.empty(0, np.int64)
    if labels.min() < 0 or labels.max() > 2 * len(labels):
        labels = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(labels)
    places = np.arange(len(labels)) if places is None else np.asarray(places, np.int64)
    end = int(places.max()) + 1
    first = np.full(len(sizes), end)
    np.minimum.at(first, labels, places)
    used = np.flatnonzero(sizes)
    number = np.empty(len(sizes), np.int64)
    number[used[np.argsort(first[used] - sizes[used] * end, kind="stable")]] = np.arange(len(used))
    result: Longs = number[labels]
    return result
