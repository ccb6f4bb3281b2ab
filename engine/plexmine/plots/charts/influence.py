"""How ties in one layer lead to ties in another."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.heat import Shade, Side, heat_map, heaviest
from plexmine.plots.kinds import picture
from plexmine.plots.labels import first_of, heading, options_in, shortened
from plexmine.plots.picture import Chart


@picture("influence", of=["layer_influence"], when=lambda result: result.table["rate_ratio"].count() > 0)
def influence(result: Result) -> Chart:
    rated = result.table.drop_nulls("rate_ratio")
    # By the ratio alone, pairs of layers with one or two ties would crowd out the rest.
    rows = rated.sort("followed", descending=True, maintain_order=True).head(MOST_BARS)
    rows = rows.sort("rate_ratio", descending=True, maintain_order=True)
    names = [f"{shortened(one, 21)} → {shortened(two, 21)}" for one, two in rows.select("layer", "later_layer").rows()]
    title = heading(
        "How a tie in one layer bears on a later tie in another",
        "At 1, tied pairs form the later tie as often as others. More is no proof of a cause: compare how many ties",
        "followed with how many came before.",
        first_of(len(rows), len(rated), "pairs of layers", "most followed"),
    )
    return ranked_bars(
        rows.with_columns(layers=pl.Series(names), even=1.0),
        "layers",
        [Bars("rate_ratio", "Times the rate among other pairs", start="even")],
        title,
        figures={"followed": "Followed", "preceded": "Came before"},
        tooltip=["exposed", "share", "mean_days"],
    )


@picture("shares", of=["layer_influence"])
def shares(result: Result) -> Chart:
    table, days = result.table, options_in(result)["within"]
    ends = table.unpivot(["layer", "later_layer"], index="followed", value_name="name")
    order = sorted(heaviest(ends, "name", "followed"))
    title = heading(
        "Which ties are followed by a tie in another layer",
        f"Within {days:g} days." if days else None,
        first_of(len(order), ends["name"].n_unique(), "layers", "busiest"),
    )
    return heat_map(
        table,
        Side("layer", "Tied first in", order),
        Side("later_layer", "Tied later in", order),
        Shade("share", "Share of the pairs", percent=True),
        title,
        tooltip=["exposed", "followed", "preceded", "mean_days"],
    )
