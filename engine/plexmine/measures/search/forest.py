"""Groups that merge, as a forest in which no node's parent is higher than itself."""

from typing import Any

from plexmine.core.kernels import lean_step
from plexmine.core.row_scans import entry


@lean_step
def join_nodes(parent: Any, first: Any, second: Any) -> None:
    if parent[first] != parent[second]:
        one, other = root_of(parent, first), root_of(parent, second)
        parent[max(one, other)] = min(one, other)


@lean_step
def root_of(parent: Any, node: Any) -> Any:
    root = entry(parent, node)
    while parent[root] != root:
        parent[root] = parent[entry(parent, root)]
        root = entry(parent, root)
    return root


@lean_step
def flatten(parent: Any) -> None:
    """Make each node's parent the lowest node of its group."""
    for node in range(len(parent)):
        parent[node] = parent[entry(parent, node)]
