"""Figures beside those of chance or of a model, each on a scale of its own."""

from typing import Any

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.charts.axes import Axis, pixels
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.kinds import picture
from plexmine.plots.labels import Colours, finite, heading, in_words, number, tooltips
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, FAINT_INK, GREY, VERMILION

_WIDTH, _ROW, _BAR = 400, 36, 12
_BELOW_ZERO = 90
_GOLDEN = 0.618034


def paired_bars(rows: pl.DataFrame, colours: dict[str, str], title: str, *sentences: str | None) -> Chart:
    """Two bars for each row `measure, value, other`, under the two names in `colours`."""
    rows = rows.with_row_index("row").with_columns(value=finite("value"), other=finite("other"))
    least, most = pl.min_horizontal("value", "other", 0), pl.max_horizontal("value", "other", 0)
    zero = _BELOW_ZERO if rows.select((least < 0).any()).item() else 0
    stretch = pl.min_horizontal((zero / least.abs()).fill_nan(None), (_WIDTH - zero) / most)
    middle = (pl.col("row") + 0.5) * _ROW
    bars = pl.concat(
        rows.select(
            "measure",
            network=pl.lit(name),
            value=column,
            end=zero + (pl.col(column) * stretch).fill_nan(0).fill_null(0),
            middle=middle + (place - 0.5) * (_BAR + 1),
        )
        for place, (name, column) in enumerate(zip(colours, ("value", "other"), strict=True))
    )
    texts, tips = tooltips(bars, ["measure", "network", "value"])
    bars = bars.with_columns(
        *texts, start=zero, text=pl.Series(map(number, bars["value"])), after=pl.max_horizontal("end", zero)
    )
    legend = Colours(None, "network", colours).encoding(orient="top")
    names = alt.Chart(rows.select("measure", left=-8, middle=middle)).mark_text(align="right")
    layers = [
        alt.Chart(bars, description="Bars")
        .mark_bar(size=_BAR, orient="horizontal")
        .encode(*pixels("end", "middle"), legend, x2="start:Q", tooltip=tips),
        alt.Chart(bars).mark_text(align="left", dx=4, fontSize=11).encode(*pixels("after", "middle"), text="text:N"),
        names.encode(*pixels("left", "middle"), text="measure:N"),
    ]
    titled = heading(title, *sentences, "Each pair of bars has a scale of its own.")
    return alt.LayerChart(layer=layers, title=titled, width=_WIDTH, height=_ROW * len(rows))


@picture("against_random", of=["overview"])
def against_random(result: Result) -> Chart:
    rows = result.table.filter(~pl.col("measure").is_in(["nodes", "links", "density", "mean_degree"]))
    return paired_bars(
        rows.select("value", other="random", measure=pl.Series(map(in_words, rows["measure"]))),
        {"This network": BLUE, "Random graph": GREY},
        "The network beside a random graph of its size",
        f"Both have {counted(result.summary['nodes'], 'nodes')} and {counted(result.summary['links'], 'links')}.",
    )


@picture("against_rewired", of=["rewiring_test"])
def against_rewired(result: Result) -> Chart:
    tested = result.table.drop_nulls("value")
    if tested.is_empty():
        raise PlexmineError("There is nothing to draw, since the network has too few links for any of the measures.")
    panels = [_strip(row, result["draws"].filter(measure=row["measure"])) for row in tested.iter_rows(named=True)]
    subject = in_words(tested["measure"][0]) if len(tested) == 1 else "The network"
    title = heading(
        f"{subject} against random graphs with the same degrees",
        f"Each of the {result.summary['draws']:,} random graphs is a dot.",
        "Of those that crowd, only some are drawn." if any(panel.is_thinned for panel in panels) else None,
    )
    charts = [panel.chart(legend=() if place else panel.series) for place, panel in enumerate(panels)]
    return alt.VConcatChart(vconcat=charts, title=title, spacing=18)


def _strip(row: dict[str, Any], draws: pl.DataFrame) -> Panel:
    # Evenly scattered heights keep the dots apart.
    draws = draws.select("draw", "value", place=(pl.col("draw") * _GOLDEN) % 1 * 0.6)
    own = pl.DataFrame([row]).select("value", "random", "deviation", "p_value", place=0.3)
    tested = "" if row["p_value"] is None else f" (p = {number(row['p_value'])})"
    panel = Panel.of(
        Axis(in_words(row["measure"]) + tested),
        Axis(None, "hidden", -0.1, 1),
        Series("Random graphs", draws, "value", "place", "points", FAINT_INK),
        Series("This network", own, "value", "place", "diamonds", VERMILION),
        height=55,
    )
    return panel.labelled(number(row["value"]), row["value"], 0.3, align="center", dx=0, dy=-17, fontWeight="bold")
