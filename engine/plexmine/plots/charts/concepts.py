"""A tensor's concepts: the heaviest members of each mode, and when each concept is active."""

from dataclasses import replace
from typing import Any

import altair as alt
import polars as pl

from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.charts.axes import Axis, on_the_clock, pixels, time_axis
from plexmine.plots.charts.curves import THINNED, Panel, Series
from plexmine.plots.kinds import picture
from plexmine.plots.labels import LETTER, LINE, first_of, heading, number, shortened, tooltips
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, FAINT_INK, VERMILION

_MOST_CONCEPTS, _MOST_MEMBERS = 6, 5
_TALL, _GAP = _MOST_MEMBERS * LINE, 20
_HEAD, _BAR, _FIGURE = 100, 60, 42
_FAINT = 0.005
"""Of the largest. What is smaller would have no bar to see."""


def untimed_modes(result: Result) -> list[str]:
    return list(result.summary["modes"][: -1 if "every" in result.summary else None])


@picture("concepts", of=["multiway_lsi"])
def concepts(result: Result) -> Chart:
    shown = result.table.head(_MOST_CONCEPTS)
    heads = [(f"Concept {concept}", strength) for concept, strength in shown.select("concept", "strength").rows()]
    levels = result.parts.get("activation")
    words = first_of(len(shown), len(result), "concepts", "strongest")
    return _concepts(result, heads, result["members"], levels, "The concepts of the tensor", words)


@picture("concepts", of=["parafac"])
def components(result: Result) -> Chart:
    shown = result["components"].head(_MOST_CONCEPTS)
    heads = [(f"Component {component}", strength) for component, strength in shown.rows()]
    chosen = [shown["component"]] * len(result.summary["modes"])
    words = first_of(len(shown), len(result["components"]), "components", "strongest")
    return _of_factors(result, heads, chosen, "The components of the tensor", words)


@picture("concepts", of=["tucker"])
def core_entries(result: Result) -> Chart:
    size = pl.col("value").abs()
    shown = result["core"].sort(size, descending=True, maintain_order=True).head(_MOST_CONCEPTS)
    shown = shown.filter(size >= _FAINT * size.max())
    heads = [(f"Entry {', '.join(map(str, row[:-1]))}", row[-1]) for row in shown.rows()]
    words = first_of(
        len(shown), len(result["core"]), "entries, each of which ties a component of every mode", "largest"
    )
    return _of_factors(result, heads, shown.get_columns()[:-1], "The strongest entries of the tensor's core", words)


def _of_factors(
    result: Result, heads: list[tuple[str, float]], chosen: list[pl.Series], title: str, words: str | None
) -> Chart:
    """`chosen` has for each mode the component of each concept."""
    by_mode = [
        result.table.filter(mode=mode).join(
            pl.DataFrame({"component": components, "concept": range(len(components))}),
            "component",
            maintain_order="left",
        )
        for mode, components in zip(result.summary["modes"], chosen, strict=True)
    ]
    levels = None
    if "every" in result.summary:
        strength = pl.col("concept").replace_strict(dict(enumerate(each for _, each in heads)), return_dtype=pl.Float64)
        dated = by_mode.pop().join(result["windows"], "member")
        levels = dated.select("concept", "time", activation=pl.col("weight") * strength)
    explained = f"The whole model explains {number(1 - result.summary['error'], percent=True)} of the sum of squares."
    return _concepts(result, heads, pl.concat(by_mode), levels, title, words, explained)


def _concepts(
    result: Result,
    heads: list[tuple[str, float]],
    members: pl.DataFrame,
    levels: pl.DataFrame | None,
    title: str,
    *sentences: str | None,
) -> Chart:
    """A row for each name and strength in `heads`. In the tables, `concept` counts those from 0."""
    size = pl.col("weight").abs()
    members = members.filter(pl.col("concept") < len(heads), size > _FAINT * size.max().over("concept", "mode"))
    if members.is_empty():
        raise PlexmineError("There is nothing to draw, since no concept has a member that stands out.")
    members = members.sort(size, descending=True, maintain_order=True)
    members = members.with_columns(line=pl.int_range(pl.len()).over("concept", "mode")).filter(
        pl.col("line") < _MOST_MEMBERS
    )
    charts: list[Chart] = [_members(heads, members, untimed_modes(result))]
    words = [*sentences, "Bars show the weights of each mode's heaviest members."]
    if (members["weight"] < 0).any():
        words.append("Orange-red ones are below 0.")
    if levels is not None:
        panels = [_level(result, levels.filter(concept=concept)) for concept in range(len(heads))]
        left, top = panels[0].x.ends[0], panels[0].y.ends[1]
        panels[0] = panels[0].labelled("activation", left, top, dx=-8, dy=-_GAP - 3, fontWeight="bold")
        drawn = [replace(each, x=replace(each.x, is_labelled=each is panels[-1])).chart() for each in panels]
        charts.append(alt.VConcatChart(vconcat=drawn, spacing=_GAP, bounds="flush"))
        words += ["Each curve has a scale of its own."]
        words += [THINNED] * any(each.is_thinned for each in panels)
    return alt.HConcatChart(hconcat=charts, title=heading(title, *words), spacing=10)


def _level(result: Result, levels: pl.DataFrame) -> Panel:
    rows = on_the_clock(result, levels.select("time", "activation").sort("time"), result.summary["every"])
    up = Axis(None, least=None if (rows["activation"] < 0).any() else 0)
    return Panel.of(time_axis(result), up, Series("Activation", rows, "time", "activation"), width=280, height=_TALL)


def _members(heads: list[tuple[str, float]], members: pl.DataFrame, modes: list[str]) -> alt.LayerChart:
    called = members["label" if "label" in members.columns else "member"]
    members = members.with_columns(name=pl.Series(shortened(name, 22) for name in called), full_name=called)
    starts, left = {}, float(_HEAD)
    for mode in modes:
        longest = max(map(len, members.filter(mode=mode)["name"]), default=0)
        starts[mode] = left + 0.92 * LETTER * longest + 6
        left = starts[mode] + _BAR + _FIGURE
    start = pl.col("mode").replace_strict(starts, return_dtype=pl.Float64)
    texts, tips = tooltips(members.with_columns(member="full_name"), ["mode", "member", "weight"])
    rows = members.select(
        *texts,
        "name",
        start=start,
        end=start + pl.col("weight").abs() * _BAR,
        middle=pl.col("concept") * (_TALL + _GAP) + (pl.col("line") + 0.5) * LINE,
        colour=pl.when(pl.col("weight") < 0).then(pl.lit(VERMILION)).otherwise(pl.lit(BLUE)),
        text=pl.Series(
            f"{weight:.{2 if abs(weight) >= 0.005 else 3}f}".replace("-", "−") for weight in members["weight"]
        ),
    )
    tops = [place * (_TALL + _GAP) for place in range(len(heads))]
    bold = [(name, 0.0, top + 0.5 * LINE) for (name, _), top in zip(heads, tops, strict=True)]
    bold += [(shortened(mode, 16), start, -_GAP) for mode, start in starts.items()]
    faint = [(f"strength {number(each)}", 0.0, top + 1.6 * LINE) for (_, each), top in zip(heads, tops, strict=True)]

    def written(words: list[tuple[str, float, float]], **mark: Any) -> alt.Chart:
        data = pl.DataFrame(words, {"text": pl.String, "x": pl.Float64, "y": pl.Float64}, orient="row")
        texts: alt.Chart = alt.Chart(data).mark_text(align="left", **mark)
        return texts.encode(*pixels("x", "y"), text="text:N")

    base = alt.Chart(rows, description="Members").encode(tooltip=tips)
    bars = base.mark_bar(size=LINE - 4, orient="horizontal")
    rules = alt.Chart(pl.DataFrame({"x": 0, "end": left, "y": [top - _GAP / 2 for top in tops]}))
    layers = [
        rules.mark_rule(color="#E4E4E4").encode(*pixels("x", "y"), x2="end:Q"),
        bars.encode(*pixels("end", "middle"), alt.Fill("colour:N", scale=None), x2="start:Q"),
        base.mark_text(align="right", dx=-4, fontSize=11).encode(*pixels("start", "middle"), text="name:N"),
        base.mark_text(align="left", dx=3, fontSize=10, color=FAINT_INK).encode(
            *pixels("end", "middle"), text="text:N"
        ),
        written(bold, fontWeight="bold"),
        written(faint, fontSize=11, color=FAINT_INK),
    ]
    return alt.LayerChart(layer=layers, width=left, height=tops[-1] + _TALL)
