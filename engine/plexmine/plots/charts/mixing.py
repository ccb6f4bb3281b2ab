"""Whether nodes link to their like, and whether they spread their links over the layers."""

from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.charts.scatter import point_names
from plexmine.plots.kinds import picture
from plexmine.plots.labels import first_of, heading, node_names, number, shortened
from plexmine.plots.picture import Chart

_NAMED = 8


@picture("categories", of=["assortativity"], when=lambda result: {"tag", "categorical"} >= set(result.table["kind"]))
def assortativity(result: Result) -> Chart:
    is_tags, overall = "nodes" in result.table.columns, result.summary.get("assortativity")
    table = result.table.rename({"attribute": "value"}) if is_tags else result["categories"]
    # The rarest values have the most extreme figures, and say least.
    commonest = table.sort("nodes", "value", descending=[True, False]).head(MOST_BARS)
    rows = commonest.sort("assortativity", descending=True, nulls_last=True, maintain_order=True)
    subject = "tag" if is_tags else shortened(result.table["attribute"][0], 40)
    words = heading(
        f"Whether nodes link to others of their {subject}",
        "Each against all others: 0 is chance, and 1 means that no link leaves it.",
        None if overall is None else f"Over all it is {number(overall)}.",
        first_of(rows.height, table.height, "tags" if is_tags else "values", "commonest"),
    )
    return ranked_bars(rows, "value", [Bars("assortativity", "Assortativity")], words, figures={"nodes": "Nodes"})


@picture(
    "participation", of=["multiplex_degree"], when=lambda result: result.table["participation"].count() > 0, place=15
)
def participation(result: Result) -> Chart:
    rows = result.table.drop_nulls("participation")
    x = Axis("Participation: 0 for one layer, 1 for all layers alike", least=-0.04, most=1.08)
    is_wide = rows["degree"][0] > 200
    y = Axis(
        "Links in all layers" + " (log scale)" * is_wide, "log" if is_wide else "whole", most=rows["degree"][0] * 1.08
    )
    panel = Panel.of(x, y, Series("Nodes", rows, "participation", "degree", "points"))
    first = rows.head(300)
    names = point_names(panel, first, "participation", "degree", node_names(result.graph, first["node"][:_NAMED]))
    return panel.titled("Whether the best-linked nodes rely on one layer or on many", more=names)
