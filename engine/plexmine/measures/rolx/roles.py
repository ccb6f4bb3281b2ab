"""The structural role of each node."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import require_edges, require_memory
from plexmine.core.graph import Graph
from plexmine.core.graph_options import read_graph_option
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Range, Seed
from plexmine.core.periods import Period, periods_of
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.rolx.factors import factorise
from plexmine.measures.rolx.features import Egonets, Feature, discover, evaluate
from plexmine.measures.rolx.meaning import describe_roles, role_contacts
from plexmine.measures.rolx.memberships import Mix, mix_roles

_MOST_PERIODS = 1000


@analysis
def roles(
    graph: Graph,
    *,
    roles: Annotated[int, Range(least=1, most=32)] | None = None,
    rounds: Annotated[int, Range(least=0, most=100)] | None = None,
    like: Sequence[str] | None = None,
    k: Count = 10,
    every: Period | None = None,
    other: object = None,
    seed: Seed = 0,
) -> Result:
    """What part each node plays, such as star centre, clique member or periphery, wherever it lies.

    Rows `node, role, share, misfit` in node order: the node's main role, that role's share of the node, and how much of
    its features the roles leave unexplained. Roles are numbered from 0 by falling size; a node without links has none.
    Nodes in the same structural position get exactly the same row.

    ReFeX gives the features: a node's degree and the edges inside and leaving its egonet, with in- and out-degrees and
    strengths if the graph has them, and then sums and means of these over its neighbours in either direction. RolX
    (Henderson et al. 2012) factorises them; here each is first divided by its root mean square, and a large graph's
    roles are learned from a weighted sample of its nodes.

    Further tables: `roles` says what each means; `memberships` has every role's share of every node; `neighbours`, the
    roles that each role is linked to; `outliers`, the k worst misfits; `features` and `definitions`, the two sides of
    the model. `like` adds `similar`, `every` adds `over_time` and `transitions`, and `other` adds `transfer`.

    Args:
        roles: How many roles. By default as many as give the shortest description of the features.
        rounds: The most times that features are passed on to neighbours. By default until nothing new comes of it.
        like: Find the nodes whose mix of roles is most like that of each of these.
        k: How many outliers, and similar nodes for each.
        every: Also give the roles within each such period. They are then learned from the periods too.
        other: Also give the nodes of this network the same roles: a Graph, a file or a layer.
        seed: For the sample and the start of the factorisation.
    """
    asked = None if like is None else np.unique(graph.positions(like))
    second = None if other is None else read_graph_option(graph, other, "other")
    windows = periods_of(graph, every, _MOST_PERIODS).select("since", "until").rows() if every else []
    egonets = Egonets.of(graph, directed=graph.directed, weighted=graph.weighted)
    require_edges(egonets.links, "roles")
    features = discover(egonets, rounds)
    space = _Space.of(graph, features)
    matrix, periods = space.matrix(features), _periods(graph, windows, space)
    learned_from = np.concatenate([matrix, *(period.matrix for period in periods)]) if periods else matrix
    factors = factorise(learned_from, roles, seed)
    found = len(factors.definitions)
    if roles and found < roles:
        note(f"The features have room for only {found} role{'s' * (found != 1)}.")
    if not factors.converged:
        warn("The roles had not settled when their iteration ended. Ask for fewer roles.")
    definitions, mix = _by_falling_size(factors.definitions, mix_roles(matrix, factors.definitions))
    ids, table, shares = graph.node_ids, _rows(graph.node_ids, mix), _shares(mix)
    names = [feature.name for feature in features]
    node, role = np.nonzero(shares)
    parts = {
        "roles": describe_roles(egonets, ids, table["role"].fill_null(-1).to_numpy(), shares),
        "memberships": pl.DataFrame({"node": ids.gather(node), "role": role, "share": shares[node, role]}),
        "neighbours": role_contacts(egonets, shares),
        "outliers": table[_lowest(-mix.misfit, np.flatnonzero(mix.amounts.any(axis=1)), k)],
        "features": graph.node_table(**dict(zip(names, features.values(), strict=True))),
        "definitions": pl.DataFrame({"role": np.arange(found), **dict(zip(names, definitions.T, strict=True))}),
    }
    if asked is not None:
        parts["similar"] = _similar(table, mix, asked, k)
    if periods:
        parts["over_time"], parts["transitions"] = _over_time(periods, definitions)
    if second is not None:
        if (second.directed, second.weighted) != (graph.directed, graph.weighted):
            note("Only one of the two networks has direction or weights, so their roles may not compare well.")
        parts["transfer"] = _rows(second.node_ids, mix_roles(space.matrix_of(second), definitions))
    summary = {"roles": found, "features": len(features), "mean_misfit": table["misfit"].mean()}
    summary |= {"description_length": min(factors.costs.values()), "converged": factors.converged}
    return Result(table, parts, summary)


class _Space(NamedTuple):
    """One graph's features with their scales, in which the nodes of any graph can be placed."""

    scales: dict[Feature, float]
    directed: bool
    weighted: bool

    @staticmethod
    def of(graph: Graph, features: dict[Feature, Floats]) -> "_Space":
        linked = np.count_nonzero(features[Feature("degree")])
        scales = {each: float(np.einsum("n,n", row, row) / linked) ** 0.5 or 1.0 for each, row in features.items()}
        return _Space(scales, graph.directed, graph.weighted)

    def matrix(self, features: dict[Feature, Floats]) -> NDArray[np.float32]:
        columns = np.empty((len(features), len(features[Feature("degree")])), np.float32)
        for column, (feature, scale) in zip(columns, self.scales.items(), strict=True):
            # Another network's weights can be on any scale.
            np.minimum(features[feature] / scale, 1e30, out=column, casting="same_kind")
        return columns.T

    def matrix_of(self, graph: Graph) -> NDArray[np.float32]:
        return self.matrix(evaluate(Egonets.of(graph, directed=self.directed, weighted=self.weighted), [*self.scales]))


class _Period(NamedTuple):
    start: datetime
    ids: pl.Series
    matrix: NDArray[np.float32]


def _periods(graph: Graph, windows: list[tuple[datetime, datetime]], space: _Space) -> list[_Period]:
    """The features of the nodes that have a link in each period."""
    periods, held = [], 0
    with Progress("Roles over time", len(windows)) as progress:
        for since, until in windows:
            view = graph.view(since=since.replace(tzinfo=UTC), until=until.replace(tzinfo=UTC)).pinned()
            matrix = space.matrix_of(view)
            active = np.flatnonzero(matrix[:, 0])
            periods.append(_Period(since, view.node_ids.gather(active), matrix[active]))
            held += periods[-1].matrix.nbytes
            require_memory(4 * held, "roles", "Choose a longer period.")
            progress.advance()
    return periods


def _over_time(periods: list[_Period], definitions: Floats) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each period's rows, and how often a node with one role has another in the next period."""
    rows = pl.concat(
        _rows(ids, mix_roles(matrix, definitions)).with_columns(period=pl.lit(start), step=pl.lit(step, pl.Int64))
        for step, (start, ids, matrix) in enumerate(periods)
    )
    following = rows.select("node", step=pl.col("step") - 1, next_role="role")
    moves = rows.join(following, on=["node", "step"]).group_by("role", "next_role").agg(count=pl.len().cast(pl.Int64))
    moves = moves.with_columns(share=pl.col("count") / pl.col("count").sum().over("role")).sort("role", "next_role")
    return rows.select("period", "node", "role", "share", "misfit"), moves


def _by_falling_size(definitions: Floats, mix: Mix) -> tuple[Floats, Mix]:
    main = mix.amounts.argmax(axis=1)[mix.amounts.any(axis=1)]
    first = np.full(len(definitions), len(main))
    np.minimum.at(first, main, np.arange(len(main)))
    order = np.lexsort((first, -np.bincount(main, minlength=len(definitions))))
    return definitions[order], Mix(mix.amounts.take(order, axis=1), mix.misfit)


def _shares(mix: Mix) -> Floats:
    totals = mix.amounts.sum(axis=1, keepdims=True)
    return mix.amounts / np.where(totals > 0, totals, 1)


def _rows(ids: pl.Series, mix: Mix) -> pl.DataFrame:
    shares = _shares(mix)
    table = pl.DataFrame({"role": shares.argmax(axis=1), "share": shares.max(axis=1), "misfit": mix.misfit})
    return table.select(ids.alias("node"), pl.when(pl.col("share") > 0).then(pl.all()).name.keep())


def _similar(table: pl.DataFrame, mix: Mix, asked: NDArray[np.int32], k: int) -> pl.DataFrame:
    """Amounts and not shares are compared, so that a small star is not just like a large one."""
    require_memory(100.0 * len(asked) * min(k, table.height), "roles", "Lower k.")
    found = [pl.DataFrame(schema={"given": pl.String, "node": pl.String, "role": pl.Int64, "distance": pl.Float64})]
    for node in asked.tolist():
        gaps = mix.amounts - mix.amounts[node]
        distances = np.sqrt(np.einsum("nr,nr->n", gaps, gaps))
        nearest = _lowest(distances, np.delete(np.arange(table.height), node), k)
        like = pl.lit(table["node"][node]).alias("given")
        found.append(table[nearest].select(like, "node", "role", distance=pl.Series(distances[nearest])))
    return pl.concat(found)


def _lowest(values: Floats, among: Longs, k: int) -> Longs:
    """The positions of the k lowest of these values, with ties in node order."""
    if k < len(among):
        among = among[values[among] <= np.partition(values[among], k - 1)[k - 1]]
    return among[np.argsort(values[among], kind="stable")[:k]]
