"""Attribute sets that go with dense subgraphs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from plexmine.attributed.described.attribute_sets import AttributeSet, SetSearch, Wanted
from plexmine.attributed.described.clusters import CONTAINED, Powers, aim_at, best_clusters
from plexmine.attributed.described.holdings import edge_ends
from plexmine.attributed.described.limits import TIME_LIMIT, Clock, Gamma, GroupSize, at_largest_size
from plexmine.attributed.described.results import Group, Words, degree_density, described_result, plain_links
from plexmine.attributed.described.states import plain_layer, states_of
from plexmine.communities.covers.degree_quasi_cliques import links_needed
from plexmine.core.arrays import Ints
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Fraction, Natural, NonNegative, Positive
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins, describe_nodes
from plexmine.patterns.items import items_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GROUP_COLUMNS = {"rank": pl.Int64, "group": pl.Int64, "degree_density": pl.Float64, "node": pl.String}
_USUAL_SUPPORT = 25
# The density only breaks ties: no quasi-clique of under 1,400 nodes makes up for a node with it.
_LARGEST_FIRST = Powers(density=0.001, size=1.0, dimensions=0.0)


@analysis
def scpm(
    graph: Graph,
    *,
    k: Count | None = 10,
    min_size: GroupSize | None = None,
    gamma: Gamma = 0.6,
    min_support: Count | None = None,
    min_coverage: Fraction = 0.0,
    min_lift: NonNegative = 0.0,
    max_length: Count = 3,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
    keep_redundant: bool = False,
    max_groups: Natural = 3,
    time_limit: Positive | None = TIME_LIMIT,
) -> Result:
    """Which kinds of nodes sit in tight groups of their own kind, far more often than chance would have it.

    Structural correlation pattern mining (Silva, Meira and Zaki 2012), by exhaustive search. Of the nodes that match a
    description, the members are those in a quasi-clique of matching nodes. Their share is the `coverage` (ε). The
    quality (δ) is that over `expected`, the paper's upper bound on the share among as many nodes drawn at random.
    Direction and weights are ignored.

    Rows `rank, description, predicate, length, matches, size, edges, quality, density, conductance, density_p_value,
    coverage, expected`. The part `members` has rows `rank, node`, and `groups` has the largest maximal quasi-cliques of
    each description as `rank, group, degree_density, node`.

    Args:
        k: How many descriptions to return. Without a value, all that pass the thresholds.
        min_size: The fewest nodes in a quasi-clique. By default 5, or the largest size below that which gives a row.
        gamma: The share of the other nodes of a quasi-clique to which each is linked.
        min_support: How many nodes must match a description. By default 1% of all, from `min_size` up to 25.
        min_coverage: The lowest coverage.
        min_lift: The lowest quality.
        max_length: The most selectors in a description.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        bins: Into how many bins of equal size a numeric attribute is cut. An interval runs between any two cuts.
        keep_redundant: List every description. By default the same members appear once, under their best one.
        max_groups: How many quasi-cliques to list for each description.
        time_limit: Stop searching after this many seconds, with the best found so far.
    """
    links, clock = plain_links(graph, "scpm"), Clock(time_limit)
    support = min_support or min(graph.node_count // 100, _USUAL_SUPPORT)
    items = items_of(describe_nodes(graph, attributes, ignore, selectors, bins), max(support, 2))
    by_node = items.by_row()

    def search(size: int) -> list[AttributeSet]:
        wanted = Wanted(k, gamma, size, max(support, size), min_coverage, min_lift, max_length, keep_redundant)
        return SetSearch(links, by_node, items.family, wanted, clock).run()

    found, min_size = at_largest_size(search, min_size, 5, clock)
    groups, rows = [], []
    for rank, each in enumerate(found, 1):
        members, coverage = np.array(each.members, np.int32), len(each.members) / each.support
        words = Words(*items.describe(each.pattern), each.length, each.support)
        groups.append(Group(members, words, -each.loss, (coverage, each.expected)))
        inner = links[members][:, members]
        for number, places in enumerate(_largest_groups(inner, gamma, min_size, max_groups, clock), 1):
            density = degree_density(inner[places][:, places])
            rows += [(rank, number, density, node) for node in graph.node_ids.gather(members[places])]
    complete, support = clock.report("scpm", "raise gamma or min_support"), max(support, min_size)
    if complete and not found:
        note(f"No description of {support:,} nodes or more passes. Lower min_support, gamma or the other thresholds.")
    summary = {"selectors": len(items.selectors), "min_size": min_size, "min_support": support, "complete": complete}
    own = dict.fromkeys(["coverage", "expected"], pl.Float64)
    return described_result(graph, links, groups, own, summary, groups=pl.DataFrame(rows, _GROUP_COLUMNS, orient="row"))


def _largest_groups(inner: "csr_array", gamma: float, min_size: int, count: int, clock: Clock) -> list[Ints]:
    """Going by falling size, one that lies in no earlier one is maximal."""
    size = inner.shape[0]
    states = states_of(plain_layer(size, *edge_ends(inner)), size, links_needed(gamma, min_size))
    aim = aim_at(states, gamma, min_size, 1, _LARGEST_FIRST, alike=True)
    return [each.members for each in best_clusters(states, aim, CONTAINED, count, clock)]
