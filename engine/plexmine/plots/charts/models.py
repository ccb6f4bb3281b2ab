"""Models that were fitted to a graph, and how near their graphs come to it."""

from itertools import product

import altair as alt
import polars as pl

from plexmine.core.display import cell_text, counted
from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.baselines import paired_bars
from plexmine.plots.charts.curves import THINNED, Panel, Series
from plexmine.plots.charts.heat import Shade, Side, both_ways, heat_map, heaviest
from plexmine.plots.charts.laws import visible_values
from plexmine.plots.kinds import picture
from plexmine.plots.labels import first_of, heading, in_words, number, options_in, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, FAINT_INK, ORANGE

_MOST_KINDS = 12
_NODES = Axis("Nodes with a link", "log")
# For each part of compare_laws: its title, and its two axes with their columns.
_LAWS = {
    "degrees": ("Degrees", "degree", Axis("Degree", "log"), "share_at_least", Axis("Share with at least this", "log")),
    "hops": ("Distances", "hops", Axis("Hops", "whole"), "share", Axis("Connected pairs within", "share", 0, 1)),
    "scree": ("Eigenvalues", "rank", Axis("Rank", "log"), "eigenvalue", Axis("Eigenvalue", "log")),
    "network_values": ("Leading eigenvector", "rank", Axis("Rank", "log"), "network_value", Axis("Entry", "log")),
    "densification": ("Densification", "nodes", _NODES, "edges", Axis("Edges", "log")),
    "diameter": ("Diameter", "nodes", _NODES, "effective_diameter", Axis("Effective diameter (hops)", least=0)),
}
_FIGURES = {
    "size": "{}",
    "degrees": "{} degree",
    "triangles": "{}",
    "hops": "{}",
    "scree": "eigenvalues: {}",
    "network_values": "network values: {}",
    "densification": "densification {}",
    "diameter": "effective diameter: {}",
}


@picture("laws", of=["compare_laws"])
def laws(result: Result) -> Chart:
    colours, charts, is_thinned = _two_graphs(result), list[alt.LayerChart](), False
    for part, (name, x, across, y, up) in _LAWS.items():
        if part not in result.parts:
            continue
        series = []
        for side, (network, colour) in zip(("graph", "other"), colours.items(), strict=True):
            rows = result[part].filter(network=side).select(x, y).unique(maintain_order=True)
            if part == "degrees":  # among the linked nodes, like the distance between the curves
                rows = rows.filter(pl.col(x) > 0).with_columns(pl.col(y) / pl.first(y))
            rows = visible_values(rows) if part == "network_values" else rows
            series.append(Series(network, rows, x, y, "line" if side == "graph" else "dashes", colour))
        panel = Panel.of(across, up, *series, width=265, height=175)
        gap = result.summary.get(f"{part}_distance")
        charts.append(panel.chart(legend=() if charts else series))
        charts[-1].title = _subheading(name if gap is None else f"{name}: {gap:.2f} apart")
        is_thinned |= panel.is_thinned
    title = heading(
        f"This network against {_other(result)}",
        "Equal curves are 0 apart. Weights and nodes without a link are ignored.",
        THINNED if is_thinned else None,
    )
    return alt.ConcatChart(concat=charts, columns=2, title=title, spacing=24)


@picture("figures", of=["compare_laws"])
def figures(result: Result) -> Chart:
    names = [in_words(_FIGURES[law].format(measure)) for law, measure in result.table.select("law", "measure").rows()]
    rows = result.table.select("other", value="graph", measure=pl.Series(names))
    return paired_bars(rows, _two_graphs(result), f"This network's figures against those of {_other(result)}")


def _other(result: Result) -> str:
    return "a fitted Kronecker graph" if "initiator" in result.summary else "another"


def _two_graphs(result: Result) -> dict[str, str]:
    given = options_in(result).get("other")
    name = shortened(f"Other: {given}", 50) if isinstance(given, str) and not given.startswith("<") else "The other"
    return {"This network": BLUE, "Kronecker graph" if "initiator" in result.summary else name: ORANGE}


def _subheading(text: str) -> alt.Title:
    return alt.Title(text, fontSize=13, offset=6, frame="group")


def _two_maps(
    cells: pl.DataFrame, sides: tuple[Side, Side], names: dict[str, str], title: alt.Title, room: int
) -> Chart:
    """Two columns as matrices side by side, in the same shades."""
    most = max(value for column in names for value in cells[column])
    shades = [Shade(column, in_words(next(iter(names))), "sqrt", most=most) for column in names]
    maps = [
        heat_map(cells, *sides, shade, _subheading(name), tooltip=list(names), room=(room, room))
        for shade, name in zip(shades, names.values(), strict=True)
    ]
    return alt.HConcatChart(hconcat=maps, title=title)


@picture("blocks", of=["kronfit"])
def kronecker_blocks(result: Result) -> Chart:
    blocks, fit = result["blocks"], result.summary
    order = blocks["row"].unique().sort().to_list()
    sides = Side("row", "Block of the source", order), Side("column", "Block of the target", order)
    rows = "; ".join(" ".join(f"{each:.2f}" for each in row) for row in fit["initiator"])
    title = heading(
        "The network against its Kronecker model",
        f"The initiator [{rows}]" if len(fit["initiator"]) <= 3 else "The initiator",
        f"is raised to the power {fit['power']}.",
        f"The nodes stand in the fitted order, in {len(order)} equal blocks.",
        None if fit["directed"] else "A link counts once each way.",
    )
    return _two_maps(blocks, sides, {"arcs": "This network", "expected": "Expected by the model"}, title, 288)


@picture("initiator", of=["kronfit"])
def initiator(result: Result) -> Chart:
    fit, order = result.summary, range(len(result.summary["initiator"]))
    title = heading(
        "The fitted Kronecker initiator",
        f"Its power {fit['power']} expects {number(fit['expected_edges'])} edges,",
        f"and the network has {fit['edges']:,}.",
    )
    sides = Side("row", "Row", order), Side("column", "Column", order)
    return heat_map(result.table, *sides, Shade("probability", "Probability", most=1), title)


@picture("affinities", of=["magfit"])
def affinities(result: Result) -> Chart:
    table, pairs = result.table, list(product(("false", "true"), repeat=2))
    columns = ["_".join(pair) for pair in pairs]
    cells = table.unpivot(columns, index="attribute", variable_name="ends", value_name="affinity")
    names = [f"{shortened(name, 22)} ({number(share, percent=True)})" for name, share in table[:, :2].rows()]
    title = heading(
        "How each attribute bears on the chance of a link",
        "That chance is the product of one affinity from each row. Dark outer cells mean that like links to like, and",
        "one dark outer cell that its nodes are a core. In brackets is the share of the nodes that have it.",
    )
    return heat_map(
        cells,
        Side("attribute", "Attribute", table["attribute"].to_list(), names),
        Side("ends", "Who has the attribute", columns, ["neither", "target", "source", "both"]),
        Shade("affinity", "Affinity"),
        title,
    )


@picture("mixing", of=["agm"])
def mixing(result: Result) -> Chart:
    pairs, nodes = result["mixing"], result["nodes"]
    if not result.summary["directed"]:
        pairs = both_ways(pairs, "source_kind", "target_kind")
    ends = pairs.unpivot(["source_kind", "target_kind"], index="edges", value_name="kind")
    order = sorted(heaviest(ends, "kind", "edges", _MOST_KINDS))
    # By position, since the columns between the first and the last have the users' names.
    names = [
        ", ".join(map(_values_in_words, nodes.filter(nodes.to_series(-1) == kind)[:, 1:-1])) or "all" for kind in order
    ]
    names = [shortened(name, 22) for name in names]
    sides = Side("source_kind", "Source", order, names), Side("target_kind", "Target", order, names)
    title = heading(
        "Which kinds of nodes are linked, here and in the look-alike",
        f"A kind is named by its {', '.join(nodes.columns[1:-1])}." if nodes.width > 2 else None,
        first_of(len(order), ends["kind"].n_unique(), "kinds", "most linked"),
    )
    return _two_maps(pairs, sides, {"edges": "This network", "drawn": "The look-alike"}, title, 240)


@picture("fit", of=["agm"])
def mixing_fit(result: Result) -> Chart:
    pairs = result["mixing"]
    ends = pairs["edges"].sort()[[0, -1]]
    panel = Panel.of(
        Axis("Edges in this network", "log"),
        Axis("Edges in the look-alike", "log"),
        Series(
            "Equal", pl.DataFrame({"edges": ends, "drawn": ends}), "edges", "drawn", "dashes", FAINT_INK, guide=True
        ),
        Series("A pair of kinds", pairs, "edges", "drawn", "points"),
    )
    missed = (pairs["drawn"] == 0).sum()
    return panel.titled(
        "How well the look-alike keeps the mixing of attributes",
        f"Edges join {counted(len(pairs), 'pairs')} of kinds of nodes.",
        f"The logarithmic axes leave out {missed:,} that got no edge." if missed else None,
    )


def _values_in_words(column: pl.Series) -> str:
    values = column.drop_nulls()
    if values.dtype.is_nested() or values.is_empty():
        return cell_text(column.head(1).to_list()[0]) or "none"
    least, most = map(cell_text, values.sort()[[0, -1]])
    return least if least == most else f"{least} to {most}"
