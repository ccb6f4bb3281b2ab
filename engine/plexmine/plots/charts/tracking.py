"""Communities over time: how members flow between them, their sizes and their events."""

import math

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.charts.alluvial import OTHERS, SPARE, lay_out
from plexmine.plots.charts.axes import Axis, on_the_clock, pixels, time_axis, with_gaps
from plexmine.plots.charts.curves import Panel, Series, stacked
from plexmine.plots.kinds import picture
from plexmine.plots.labels import LETTER, first_of, heading, in_words, number, shortened, tooltips
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS, FAINT_INK, INK, WIDTH

_MOST_COLUMNS = 20
_WIDEST, _TALL, _BLOCK = 800, 440, 18
_LARGEST = 6
_LIGHT = ("#E69F00", "#56B4E9", "#F0E442", "#B4B4B4")


@picture("flows", of=["track_communities"])
def flows(result: Result) -> Chart:
    periods = _periods(result)
    stride = math.ceil(len(periods) / _MOST_COLUMNS)
    shown = (
        periods.gather_every(stride, (len(periods) - 1) % stride).with_row_index("column").cast({"column": pl.Int64})
    )
    members = result.table.join(shown, "layer").select("column", "node", "community")
    blocks, ribbons, left_out = lay_out(members, _TALL)
    step = min(max(WIDTH / max(len(shown) - 1, 1), 70), _WIDEST / len(shown), 280)
    names = dict(shown.select("column", "layer").rows())

    def period(column: pl.Expr) -> pl.Expr:
        return column.replace_strict(names, return_dtype=pl.String)

    middle = pl.col("column") * step + _BLOCK / 2
    blocks = blocks.with_columns(x=middle, period=period(pl.col("column")))
    ribbons = ribbons.with_columns(x=middle, period=period(pl.col("column")), next_period=period(pl.col("column") + 1))
    totals = members.group_by("column").agg(pl.col("node").n_unique()).join(shown, "column").sort("column")
    title = heading(
        "How members flow between communities over time",
        "A block is a numbered community, as tall as it is large, and ribbons lead its members to their next one.",
        "Above each column is its number of nodes.",
        "Colours recur, and dark grey is for those left without one." if SPARE in blocks["colour"] else None,
        "Light grey holds all the small ones." if OTHERS in blocks["community"] else None,
        f"One period in {stride:,} is shown, of {len(periods):,}." if stride > 1 else None,
        f"Ribbons too thin to draw hold {number(left_out, percent=True)} of the flow." if left_out > 1e-9 else None,
    )
    layers = [_ribbons(ribbons, step), *_blocks(blocks), *_column_labels(totals.with_columns(x=middle), step)]
    return alt.LayerChart(layer=layers, title=title, width=step * (len(shown) - 1) + _BLOCK, height=_TALL)


def _named(column: str) -> pl.Expr:
    return pl.when(pl.col(column) == OTHERS).then(pl.lit("small ones")).otherwise(pl.col(column).cast(pl.String))


def _ribbons(ribbons: pl.DataFrame, step: float) -> alt.Chart:
    told = ribbons.with_columns(community=_named("community"), next_community=_named("later"))
    texts, tips = tooltips(told, ["period", "community", "next_period", "next_community", "nodes"])
    # Level inside both blocks, which bends the curve between them into an S.
    tops = [pl.col(end) for end in ("leaves", "leaves", "arrives", "arrives")]
    stays = (pl.col("community") == pl.col("later")) & (pl.col("community") != OTHERS)
    data = ribbons.select(
        *texts,
        "colour",
        ribbon=pl.int_range(pl.len()),
        opacity=pl.when(stays).then(0.55).otherwise(0.28),
        x=pl.concat_list((pl.col("x") + each).round(1) for each in (0, _BLOCK / 2, step - _BLOCK / 2, step)),
        top=pl.concat_list(top.round(1) for top in tops),
        bottom=pl.concat_list((top + pl.col("thickness")).round(1) for top in tops),
    )
    chart: alt.Chart = alt.Chart(data, description="Ribbons").mark_area(interpolate="monotone", orient="vertical")
    return chart.transform_flatten(["x", "top", "bottom"]).encode(
        *pixels("x", "top"),
        alt.Fill("colour:N", scale=None),
        alt.Opacity("opacity:Q", scale=None),
        y2="bottom:Q",
        detail="ribbon:N",
        tooltip=tips,
    )


def _blocks(blocks: pl.DataFrame) -> list[alt.Chart]:
    texts, tips = tooltips(blocks.with_columns(community=_named("community")), ["period", "community", "size"])
    blocks = blocks.with_columns(texts)
    left = pl.col("x") - _BLOCK / 2
    data = blocks.select(*texts, "top", "bottom", "colour", left=left, right=left + _BLOCK)
    boxes = alt.Chart(data, description="Blocks").mark_rect()
    boxes = boxes.encode(
        *pixels("left", "top"), alt.Fill("colour:N", scale=None), x2="right", y2="bottom", tooltip=tips
    )
    numbers = blocks.filter(pl.col("community") != OTHERS, pl.col("bottom") - pl.col("top") >= 9).select(
        "x",
        "community",
        pl.selectors.ends_with("_tip"),
        y=(pl.col("top") + pl.col("bottom")) / 2,
        ink=pl.when(pl.col("colour").is_in(_LIGHT)).then(pl.lit(INK)).otherwise(pl.lit("white")),
        points=pl.min_horizontal(10, 1.7 * _BLOCK / pl.col("community").cast(pl.String).str.len_chars()),
    )
    written = alt.Chart(numbers).mark_text(fontSize={"expr": "datum.points"})
    return [boxes, written.encode(*pixels("x", "y"), alt.Fill("ink:N", scale=None), text="community:N", tooltip=tips)]


def _column_labels(columns: pl.DataFrame, step: float) -> list[alt.Chart]:
    day = pl.col("layer").str.extract(r"^(\S+ )")
    once_a_day = pl.when(day == day.shift()).then(pl.col("layer").str.strip_prefix(day)).otherwise("layer")
    names = [shortened(name, 24) for name in columns.select(once_a_day).to_series()]
    data = columns.select("x", name=pl.Series(names), nodes=pl.Series(map(number, columns["node"])), y=0)
    base = alt.Chart(data).encode(*pixels("x", "y"))
    if LETTER * max(map(len, names)) < step:
        below = base.mark_text(dy=_TALL + 12)
    else:
        below = base.mark_text(angle=315, align="right").encode(y=alt.value(_TALL + 8))
    return [base.mark_text(dy=-10, color=FAINT_INK, fontSize=11).encode(text="nodes:N"), below.encode(text="name:N")]


@picture("sizes", of=["track_communities"])
def sizes(result: Result) -> Chart:
    lives = result["communities"]
    largest = lives.sort(pl.col("periods") * pl.col("mean_size"), descending=True, maintain_order=True).head(_LARGEST)
    series = []
    for community, colour in zip(largest["community"], COLOURS, strict=False):
        own = result["sizes"].filter(community=community).select("layer", "community", "size")
        rows = _dated(result, _periods(result).join(own, "layer", "left", maintain_order="left"))
        series.append(Series(f"Community {community}", with_gaps(rows), "time", "size", colour=colour))
    return Panel.of(time_axis(result), Axis("Members", "whole", least=0), *series).titled(
        "The sizes of communities over time",
        first_of(len(largest), len(lives), "communities, by their members in all periods", "largest"),
        "A line breaks where its community is absent.",
    )


@picture("events", of=["track_communities"])
def events(result: Result) -> Chart:
    later = _periods(result)[1:]
    if later.is_empty():
        raise PlexmineError("There are no events to draw, since there is only one period. Shorten every.")
    panels = []
    for event, colour in zip(("birth", "death", "merge", "split"), COLOURS, strict=False):
        counts = result["events"].filter(event=event).group_by("time").agg(events=pl.len())
        rows = _dated(result, later.join(counts, "time", "left", maintain_order="left").fill_null(0))
        name = in_words(event + "s")
        series = Series(name, rows, "time", "events", "bars", colour)
        panels.append(Panel.of(time_axis(result), Axis(name, "whole", least=0), series, height=85))
    return stacked(
        panels,
        "What happens to communities in each period",
        f"{counted(result.summary['communities'], 'communities')} in {counted(len(later) + 1, 'periods')}.",
        "The first period, in which all are born, is left out.",
    )


def _periods(result: Result) -> pl.DataFrame:
    return result["sizes"].select("layer", "time").unique().sort("time", "layer")


def _dated(result: Result, rows: pl.DataFrame) -> pl.DataFrame:
    return on_the_clock(result, rows, None).with_columns(period="layer").drop("layer")
