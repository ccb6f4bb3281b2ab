"""How strong a virus must be to survive."""

from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.links import Links, walkable_links
from plexmine.measures.spectral.krylov import Iterated
from plexmine.measures.spectral.perron import largest_eigenvalue

# A symmetric matrix's eigenvalue errs by about the square of its vector's error.
_SYMMETRIC_TOLERANCE = 1e-8


@analysis
def epidemic_threshold(graph: Graph, *, directed: bool = False) -> Result:
    """The virus strength below which an SIS epidemic dies out.

    One row `threshold, eigenvalue`. The strength is the chance of infection along a link divided by the chance of
    recovery, and the threshold is 1 / λ₁, for the largest eigenvalue of the adjacency matrix (Wang et al. 2003). Below
    it every epidemic dies out quickly; a little above it, one still may. A link's weight multiplies its chance.

    Args:
        directed: Whether infection follows the direction of the links. Without a cycle there is then no threshold.
    """
    eigenvalue = dominant(contacts(graph, "epidemic_threshold", directed)).eigenvalue
    if not eigenvalue:
        note("This directed graph has no cycle, so every epidemic dies out, however strong.")
    return Result.from_summary(threshold=threshold_of(eigenvalue), eigenvalue=eigenvalue)


def contacts(graph: Graph, name: str, directed: bool) -> Links:
    """The links along which something spreads."""
    links = walkable_links(graph, name, directed=directed)
    require_edges(links.outgoing, name)
    if graph.weighted and (links.outgoing.data != 1).any():
        note("A link's weight multiplies its chance of infection. To treat all alike, use the view's weights='none'.")
    return links


def dominant(links: Links) -> Iterated:
    found = largest_eigenvalue(links, _SYMMETRIC_TOLERANCE) if links.symmetric else largest_eigenvalue(links)
    if not found.converged:
        warn("The largest eigenvalue did not converge, as others nearly tie with it. The threshold is approximate.")
    return found


def threshold_of(eigenvalue: float) -> float | None:
    return 1 / eigenvalue if eigenvalue else None
