"""Choosing the sources of many searches, and sharing the searches among the cores."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from plexmine.core.arrays import Adjacency, Bools, Ints
from plexmine.core.kernels import lean_kernel
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_tasks
from plexmine.measures.search.effort import Pace, most_steps, require_search_time

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Outcome = TypeVar("Outcome")

# Tasks of about this many scanned links take well under a second, and still outweigh their set-up.
_LINKS_A_TASK = 2_000_000
_FEWEST_TASKS = 8
_MANY_TASKS = 64
_SMALL_TASK = 20_000
_WORKSPACE_BYTES = 4e9


def sample_nodes(size: int, samples: int | None, seed: int) -> Ints | None:
    """So many distinct positions out of `size`, or None if that would be all of them."""
    if samples is None or samples >= size:
        return None
    return np.random.default_rng(seed).choice(size, samples, replace=False).astype(np.int32)


def all_nodes_in_patches(links: Adjacency, patch: int) -> Ints:
    """Every node, so that each run of `patch` lies close together: searches from there share most of their steps."""
    size = len(links.start) - 1
    order = np.empty(size, np.int32)
    _grow_patches(links, patch, np.zeros(size, np.bool_), order)
    return order


def search_in_tasks(
    search: Callable[[Ints], Outcome],
    gather: Callable[[Outcome], None],
    matrix: "csr_array",
    sources: Ints,
    pace: Pace,
    label: str,
) -> None:
    """Call `search` on runs of whole batches of sources, and hand the outcomes to `gather` in their order.

    The runs depend on the graph alone, so sums come out the same on any number of threads.
    """
    require_search_time(Adjacency.of(matrix), sources, pace, label or "The search for paths")
    runs = _runs(matrix, sources, pace.batch) if len(sources) else []
    room = threading.Semaphore(max(2, int(_WORKSPACE_BYTES / (pace.bytes_a_node * (matrix.shape[0] + 1)))))
    lock, early, due = threading.Lock(), dict[int, Outcome](), 0

    def task(index: int) -> None:
        nonlocal due
        with room:
            outcome = search(runs[index])
        with lock:
            early[index] = outcome
            while due in early:
                gather(early.pop(due))
                due += 1

    map_tasks(task, range(len(runs)), label)


def _runs(matrix: "csr_array", sources: Ints, batch: int) -> list[Ints]:
    """Setting up a run costs as much as the graph has nodes, so sources that reach little must share one."""
    whole = matrix.nnz + matrix.shape[0] + 1
    even_share = max(len(sources) // (batch * _FEWEST_TASKS), _SMALL_TASK // whole)
    batches = max(1, min(_LINKS_A_TASK // whole, even_share))
    firsts = np.arange(0, len(sources), batch)
    if len(firsts) <= batches * _MANY_TASKS:
        return np.split(sources, firsts[batches::batches])
    reach = most_steps(matrix)
    # A batch takes as long as the source that reaches most, so those belong together.
    sources = sources[np.argsort(np.frexp(reach[sources])[1], kind="stable")]
    steps = np.minimum(np.add.reduceat(reach[sources], firsts), whole)
    run = (np.cumsum(steps) - steps) // (batches * whole)
    return np.split(sources, firsts[np.flatnonzero(np.diff(run)) + 1])


@lean_kernel
def _grow_patches(links: Adjacency, patch: int, placed: Bools, order: Ints) -> None:
    start, neighbours, _ = links
    filled = 0
    for centre in range(len(order)):
        if placed[centre]:
            continue
        head, full = filled, (filled // patch + 1) * patch
        placed[centre] = True
        order[filled] = centre
        filled += 1
        while head < filled < full:
            for link in row(start, order[head]):
                other = entry(neighbours, link)
                if not placed[other]:
                    placed[other] = True
                    order[filled] = other
                    filled += 1
            head += 1
