"""What the searches for dense groups share: each group is found from its first node, with nodes ordered by degree."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from plexmine.communities.covers.node_sets import NodeSets
from plexmine.core.arrays import Bools, Ints
from plexmine.core.stopping import stoppable
from plexmine.core.threads import map_ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROOTS_A_TASK = 512

CutShort: TypeAlias = Literal["time_limit", "max_groups"] | None


class Task(NamedTuple):
    """The roots that one call of a kernel searches. It returns the sizes of the groups and their nodes."""

    first: int
    last: int
    room: int
    """It returns once it has this many groups."""
    stop: Bools
    scratch: Ints
    """One entry a node, all 0 between uses."""


class Groups(NamedTuple):
    sets: NodeSets
    cut_short: CutShort


Search: TypeAlias = Callable[[Task], tuple[Ints, Ints]]


def degree_ranks(links: "csr_array") -> Ints:
    """Each node's place by rising degree. No node has more than √(2m) later neighbours."""
    rank = np.empty(links.shape[0], np.int32)
    rank[np.argsort(np.diff(links.indptr), kind="stable")] = np.arange(len(rank))
    return rank


def search_roots(search: Search, size: int, max_groups: int, time_limit: float | None, nodes: int = 0) -> Groups:
    """The groups of all roots in their order, of which the first `max_groups` are the same on any number of threads.

    There are `size` roots, which are the nodes unless `nodes` gives their number.
    """
    counts, local = np.zeros(size // _ROOTS_A_TASK + 1, np.int64), threading.local()
    nothing = np.empty(0, np.int32)
    # Compiles the kernel, which must not count towards the time limit.
    search(Task(0, 0, 1, np.zeros(1, np.bool_), nothing))

    def run(stop: Bools) -> list[tuple[Ints, Ints]]:
        def some_roots(first: int, last: int) -> tuple[Ints, Ints]:
            if not hasattr(local, "scratch"):
                local.scratch = np.zeros(nodes or size, np.int32)
            room = max_groups + 1 - int(counts[: first // _ROOTS_A_TASK].sum())
            found = search(Task(first, last, room, stop, local.scratch)) if room > 0 else (nothing, nothing)
            counts[first // _ROOTS_A_TASK] = len(found[0])
            return found

        return map_ranges(some_roots, size, _ROOTS_A_TASK, "cliques")

    found, late = stoppable(run, time_limit)
    sizes, members = (np.concatenate([nothing, *(each[part] for each in found)]) for part in (0, 1))
    sets = NodeSets.of(sizes[:max_groups], members[: sizes[:max_groups].sum()])
    return Groups(sets, "time_limit" if late else "max_groups" if len(sizes) > max_groups else None)
