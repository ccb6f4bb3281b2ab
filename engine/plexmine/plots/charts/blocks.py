"""What a model of links and attributes has learnt: its blocks, and the features and attributes that count."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.heat import MOST_CELLS, Shade, Side, alike_together, both_ways, heat_map
from plexmine.plots.kinds import picture
from plexmine.plots.labels import analysis_of, first_of, heading
from plexmine.plots.picture import Chart

_COMMUNITIES, _FEATURES = 12, 30
_BLOCKS = {
    "bagc": Shade("probability", "Chance of a link", "sqrt", percent=True),
    "block_model": Shade("density", "Pairs that are linked", "sqrt", percent=True),
    "pics": Shade("density", "Pairs that are linked", "sqrt", percent=True),
}
_MARKS = {
    "bagc": Shade("probability", "Chance of the feature", percent=True),
    "cesna": Shade("weight", "Weight in the feature's regression", "diverging"),
}


@picture("blocks", of=_BLOCKS, part="blocks", place=15)
def blocks(result: Result) -> Chart:
    name, cells = analysis_of(result), result["blocks"]
    if name != "pics":
        cells = both_ways(cells, "community", "other")
    if name == "block_model":
        sizes = result.table.group_by("community").agg(size=pl.len().cast(pl.Float64))
        cells = cells.join(sizes, "community", maintain_order="left")
        cells = cells.join(sizes, left_on="other", right_on="community", maintain_order="left")
        size, is_inner = pl.col("size"), pl.col("community") == pl.col("other")
        pairs = pl.when(is_inner).then(size * (size - 1) / 2).otherwise(size * pl.col("size_right"))
        cells = cells.with_columns(density=pl.col("edges") / pairs)
    numbers = pl.concat([cells["community"], cells["other"]]).unique().sort()
    shown = numbers.head(MOST_CELLS).to_list()
    words = heading("How densely the blocks are linked", first_of(len(shown), len(numbers), "blocks", "largest"))
    if name != "pics" and len(shown) > 8:
        shown = alike_together(cells, "community", "other", _BLOCKS[name].column, shown)
    down, across = ("From block", "To block") if name == "pics" else ("Block", "Block")
    sides = Side("community", down, shown), Side("other", across, shown)
    return heat_map(cells, *sides, _BLOCKS[name], words, tooltip=["edges", "ones"])


@picture("features", of=_MARKS, part="features", place=15)
def features(result: Result) -> Chart:
    shade, cells = _MARKS[analysis_of(result)], result["features"]
    numbers = cells["community"].unique().sort()
    shown = numbers.head(_COMMUNITIES).to_list()
    # What is likely in every community marks none of them.
    value = pl.col(shade.column)
    marked = cells.with_columns(lead=value - value.sum().over("feature") / len(numbers))
    marked = marked.filter(pl.col("community").is_in(shown))
    marked = marked.sort("community", pl.col("lead").round(9), descending=[False, True], maintain_order=True)
    leading = marked.group_by("community", maintain_order=True).head(min(5, _FEATURES // len(shown)))
    names = leading["feature"].unique(maintain_order=True).to_list()
    words = heading(
        "The features that mark each community",
        first_of(len(shown), len(numbers), "communities", "largest"),
        first_of(len(names), cells["feature"].n_unique(), "features", "most telling"),
    )
    return heat_map(cells, Side("feature", None, names), Side("community", "Community", shown), shade, words)


@picture("attributes", of=["attributed_leiden", "sa_cluster"], part="attributes", place=15)
def attribute_weights(result: Result) -> Chart:
    table = result["attributes"]
    rows = table.sort("weight", descending=True, maintain_order=True).head(MOST_BARS)
    panels = [Bars("weight", "Weight")]
    if "homophily" in rows.columns:
        panels.append(Bars("homophily", "Correlation across links"))
    words = heading("How much each attribute counted", first_of(rows.height, table.height, "attributes", "heaviest"))
    return ranked_bars(rows, "attribute", panels, words, tooltip=table.columns)
