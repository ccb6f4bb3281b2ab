"""The records in which COMODO searches."""

from collections.abc import Mapping, Sequence

from plexmine.core.graph import Graph
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins, describe_nodes, node_selectors_query


@analysis
@distributed()
def edge_records(
    graph: Graph,
    *,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
) -> Result:
    """Each edge with the selectors that are true of both its ends.

    Rows `source, target, selectors` for the simple undirected graph. A description's community in `comodo` is the
    ends of the edges whose records hold all its selectors.

    Args:
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        bins: Into how many bins of equal size a numeric attribute is cut.
    """
    scales = describe_nodes(graph, attributes, ignore, selectors, bins).scales
    return Result(graph.query("patterns/edge_records", {"node_selectors": node_selectors_query(scales)}))
