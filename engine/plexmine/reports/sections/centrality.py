"""Who is central, and what they have in common."""

import numpy as np
import polars as pl

from plexmine.core.display import counted
from plexmine.core.significance import STRICT_LEVEL
from plexmine.plots.labels import number
from plexmine.reports.findings import Figure, Finding, Section
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, quoted, rough

_SEARCHED_LINKS = 150_000_000
_FEWEST_NODES = 10
_LEAST_RATIO, _LARGEST_ERROR = 1.2, 0.2
_ROWS_OF_A_KIND = 4


def ranking(study: Study) -> Finding | None:
    if not study.has_bonds:
        return None
    if study.modes is not None:
        return _by_kind(study)
    step = study.run("pagerank", **study.positive)
    table = step.result.table
    node, score = table.row(0)
    if np.isclose(score, table["pagerank"][-1], rtol=1e-6, atol=0):
        return Finding("description", "All nodes have the same PageRank.", steps=[step], notes=study.positive_notes)
    top = max(table.height // 10, 1)
    return Finding(
        "description",
        f"{study.node_name(node)} has the highest PageRank{_ties(table)}, {rough(score * table.height)} times "
        "the average.",
        f"The first {counted(top, 'nodes')} of {table.height:,} together hold "
        f"{percent(float(table['pagerank'].head(top).sum()))} of it.",
        [step],
        table,
        [Figure(step.result)],
        notes=study.positive_notes,
    )


def _by_kind(study: Study) -> Finding:
    """A walk in a two-mode network says little more than the degrees do, and the kinds are not comparable."""
    step = study.run("degree")
    modes = study.graph.node_table(mode=study.modes)
    table = step.result.table.filter(pl.col("degree") > 0).join(modes, "node", maintain_order="left")
    kinds = table.partition_by("mode", include_key=False)[:2]
    leaders = [
        (f"{study.node_name(rows['node'][0])}{_ties(rows)}", counted(rows["degree"][0], "links")) for rows in kinds
    ]
    means = [number(float(rows["degree"].to_numpy().mean())) for rows in kinds]
    return Finding(
        "description",
        f"{leaders[0][0]} is the best linked, with {leaders[0][1]}. "
        f"{leaders[1][0]} leads another kind, with {leaders[1][1]}.",
        f"The linked nodes of these two kinds have {means[0]} and {means[1]} links on average.",
        [step],
        pl.concat(rows.head(_ROWS_OF_A_KIND) for rows in kinds),
        [Figure(step.result)],
    )


def _ties(table: pl.DataFrame) -> str:
    scores = table.to_series(1).to_numpy()
    others = int(np.isclose(scores, scores[0], rtol=1e-9, atol=0).sum()) - 1
    return f" (tied with {counted(others, 'others')})" * bool(others)


def brokers(study: Study) -> Finding | None:
    # The few searches that a large network allows would not tell the first nodes apart.
    if not study.has_bonds or study.modes is not None or study.is_large:
        return None
    samples = max(_SEARCHED_LINKS // study.links, 128)
    is_exact = samples >= study.graph.node_count
    step = study.run("betweenness", normalised=True, samples=None if is_exact else samples, **study.positive)
    table = step.result.table
    node, share, *error = table.row(0)
    if not share or np.isclose(share, table["betweenness"][-1], rtol=1e-6, atol=0):
        return None
    if error and error[0] > _LARGEST_ERROR * share:
        return None
    # An estimate is first only if it leads by more than the errors.
    is_first = not error or share - table["betweenness"][1] > 2 * np.hypot(*table["standard_error"].head(2))
    lead = f"the main broker{_ties(table)}" if is_first else "one of the main brokers"
    mean = percent(float(table["betweenness"].to_numpy().mean()))
    evidence = f"For the average node it is {mean}. Each pair of nodes counts equally, even one without a path."
    if error:
        evidence += f" Estimated from {samples:,} sources, with a standard error of {rough(100 * error[0])} points."
    return Finding(
        "description",
        f"{study.node_name(node)} is {lead}: "
        f"{'' if is_exact else 'about '}{percent(share)} of the shortest paths between other nodes pass through it.",
        evidence,
        [step],
        table,
        [Figure(step.result)],
        notes=study.positive_notes,
    )


def central_kinds(study: Study) -> Finding | None:
    nodes = study.graph.node_count
    if not (study.has_bonds and study.selectors) or nodes < _FEWEST_NODES:
        return None
    scores = study.run("pagerank", **study.positive).result.table["pagerank"]
    if np.isclose(scores[0], scores[-1], rtol=1e-6, atol=0):
        return None
    # One hub lifts the mean of any few nodes, so a kind must be a hundredth of them.
    options = {"max_length": study.description_length, "min_size": max(nodes // 100, 5), "max_overlap": 0.5}
    step = study.run("subgroups", target=study.afresh("pagerank"), **options, **study.positive)
    table, mean = step.result.table, step.result.summary["mean"]
    central = table.filter(pl.col("p_value") < STRICT_LEVEL)
    test = "Rank-sum test, corrected for all possible descriptions"
    if central.is_empty():
        sentence = "Even the kinds of node with the highest PageRank are within the limits of chance."
        return Finding.none_passes(step, sentence, test)
    best = central.row(0, named=True)
    is_marked = best["mean"] >= _LEAST_RATIO * mean
    return Finding(
        "finding" if is_marked else "description",
        f"The {best['size']:,} nodes with {quoted(best['description'])} are {'' if is_marked else 'a little '}more "
        f"central: their mean PageRank is {number(best['mean'] / mean)} times that of all nodes.",
        f"{test} ({p_text(best['p_value'])}).",
        [step],
        central,
        [Figure.of_rows(step, central)],
        best["p_value"],
        study.positive_notes,
    )


SECTION = Section(
    "centrality",
    "Who is central",
    {"the central nodes": ranking, "the brokers": brokers, "the central kinds of node": central_kinds},
)
