"""Subgroups beside the whole: their means, their models, and their place in ROC space."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.charts.described import ranked_descriptions, with_verdicts
from plexmine.plots.charts.scatter import point_names
from plexmine.plots.kinds import picture
from plexmine.plots.labels import LINE, first_of, heading, number, options_in, shortened, wrapped
from plexmine.plots.picture import Chart
from plexmine.plots.style import FAINT_INK, ORANGE

_KEYED, _MOST_PARAMETERS = 10, 3


def _target(result: Result) -> str:
    name, value = result.summary["target"], options_in(result)["value"]
    return shortened(name if value is None else f"{name} = {value}", 80)


def _rows(result: Result) -> str:
    return str(options_in(result).get("rows", "nodes"))


def _is_binary(result: Result) -> bool:
    return bool(result.summary.get("binary"))


def _means(result: Result, table: pl.DataFrame) -> tuple[pl.DataFrame, Bars, str]:
    """The table with the overall mean, the panel that compares with it, and a sentence on it."""
    overall, is_binary = result.summary["mean"], _is_binary(result)
    title = f"Share with {_target(result)}" if is_binary else f"Mean of {_target(result)}"
    everyone = f"all {counted(result.summary['rows'], _rows(result))}"
    sentence = f"The lines start at {number(overall, percent=is_binary)}, the figure for {everyone}."
    return table.with_columns(overall=pl.lit(overall)), Bars("mean", title, is_binary, start="overall"), sentence


@picture("ranking", of=["subgroups"])
def subgroups(result: Result) -> Chart:
    table, panel, sentence = _means(result, result.table)
    title = f"Which kinds of {_rows(result)} stand out in {_target(result)}"
    return ranked_descriptions(
        result, table, [panel], {"size": _rows(result).title()}, title, "The best comes first.", sentence
    )


@picture("ranking", of=["subgroup_counts"])
def subgroup_counts(result: Result) -> Chart:
    table, target, words = result.table, result.summary["target"], pl.col("description").str
    if options_in(result)["condition"] is None:  # that the target tells the target is no finding
        others = table.filter(~(words.starts_with(f"{target} ") | words.contains(f" <= {target} ", literal=True)))
        table = table if others.is_empty() else others
    clearest = table.sort(pl.col("quality").abs(), descending=True, nulls_last=True, maintain_order=True)
    shown = clearest.head(MOST_BARS).sort("mean", descending=True, maintain_order=True)
    rows, panel, sentence = _means(result, shown)
    p_value = result.summary.get("p_value")
    title = heading(
        f"How {_target(result)} differs between kinds of nodes",
        sentence,
        first_of(rows.height, table.height, "selectors", "clearest"),
        None if p_value is None else f"The difference has a p-value of {number(p_value)}.",
    )
    return ranked_bars(rows, "description", [panel], title, figures={"size": "Nodes"}, tooltip=result.table.columns)


@picture("roc", of=["subgroups"], when=lambda result: _is_binary(result) and 0 < result.summary["mean"] < 1)
def roc_space(result: Result) -> Chart:
    count, overall, size, mean = result.summary["rows"], result.summary["mean"], pl.col("size"), pl.col("mean")
    x, y = "false_positive_rate", "true_positive_rate"
    rates = {x: size * (1 - mean) / (count * (1 - overall)), y: size * mean / (count * overall)}
    rows, colours = with_verdicts(result, result.table.drop("predicate").with_columns(**rates), x)
    diagonal = pl.DataFrame({x: [0.0, 1.0], y: [0.0, 1.0]})
    series = [
        Series("Chance", diagonal, x, y, "dashes", FAINT_INK, guide=True),
        *(Series("Convex hull", hull, x, y, "line", ORANGE, guide=True) for hull in _hulls(rows.select(x, y))),
        *(
            Series(name, rows.filter(verdict=name).drop("verdict"), x, y, "points", ink)
            for name, ink in colours.by_value.items()
        ),
    ]
    # Just below 0, the axis keeps its padding.
    across = Axis("False positive rate: share of the others selected", "share", 0, 1)
    up = Axis("True positive rate: share of the positives selected", "share", -1e-9, 1)
    panel, keyed = Panel.of(across, up, *series, width=400, height=400), rows.head(_KEYED)
    names = point_names(panel, rows.head(200), x, y, [str(rank) for rank in keyed["rank"]])
    return panel.titled(
        f"The subgroups for {_target(result)} in ROC space",
        "The further from the diagonal, the better. A subgroup inside the hull is not the best at any ratio of costs.",
        first_of(keyed.height, rows.height, "subgroups have their rank beside them"),
        more=[*names, *_key(keyed, panel.width + 44)],
    )


def _hulls(points: pl.DataFrame) -> list[pl.DataFrame]:
    """The convex hull above the diagonal and that below it, where there are points."""
    hulls = []
    for side in (1, -1):
        hull: list[tuple[float, float]] = []
        beyond = sorted((x, side * y) for x, y in points.rows() if side * (y - x) > 1e-12)
        for x, y in [(0.0, 0.0), *beyond, (1.0, float(side))]:
            while len(hull) > 1 and _is_dent(hull[-2], hull[-1], (x, y)):
                hull.pop()
            hull.append((x, y))
        if beyond:
            hulls.append(pl.DataFrame([(x, side * y) for x, y in hull], points.columns, orient="row"))
    return hulls


def _is_dent(before: tuple[float, float], at: tuple[float, float], after: tuple[float, float]) -> bool:
    return (at[0] - before[0]) * (after[1] - before[1]) >= (at[1] - before[1]) * (after[0] - before[0])


def _key(rows: pl.DataFrame, left: int) -> list[alt.Chart]:
    texts = [wrapped(description, 50, 4) for description in rows["description"]]
    heights = pl.Series([LINE * len(lines) + 7 for lines in texts])
    key = rows.select(
        pl.col("rank").cast(pl.String),
        text=pl.Series(["\n".join(lines) for lines in texts]),
        top=heights.cum_sum() - heights,
    )
    base = alt.Chart(key).encode(alt.Y("top:Q", scale=None, axis=None))
    style: dict[str, Any] = {"baseline": "top", "lineBreak": "\n", "lineHeight": LINE}
    return [
        base.mark_text(x=left - 8, align="right", fontWeight="bold", **style).encode(text="rank:N"),
        base.mark_text(x=left, align="left", **style).encode(text="text:N"),
    ]


@picture("ranking", of=["exceptional_models"])
def exceptional_models(result: Result) -> Chart:
    options, table = options_in(result), result.table.head(MOST_BARS)
    parameters = result["parameters"].filter(pl.col("parameter") != "(intercept)")
    # Each parameter has its own unit, and so its own panel. Those that made the ranking come first.
    names = list(dict.fromkeys([*table["parameter"], *parameters["parameter"]]))
    panels = []
    for place, name in enumerate(names[:_MOST_PARAMETERS]):
        own = parameters.filter(parameter=name).unique("rank", keep="first")
        estimate, reference = f"estimate_{place + 1}", f"reference_{place + 1}"
        own = own.select("rank", pl.col("estimate").alias(estimate), pl.col("reference").alias(reference))
        table = table.join(own, "rank", "left", maintain_order="left")
        panels.append(Bars(estimate, _parameter_title(options, name), start=reference))
    others = "all" if options["against"] == "population" else "all other"
    return ranked_descriptions(
        result,
        table,
        panels,
        {"size": _rows(result).title()},
        f"Which kinds of {_rows(result)} have an unusual {_MODELS.get(options['model'], options['model'])}",
        f"The lines start at the figure for {others} {_rows(result)}.",
        first_of(table.height, result.table.height, "subgroups"),
        first_of(len(panels), len(names), "parameters"),
    )


_MODELS = {"multivariate_mean": "combination of means", "logistic": "logistic regression"}


def _parameter_title(options: Mapping[str, Any], parameter: str) -> str:
    named = [each.get("analysis") if isinstance(each, dict) else each for each in options["targets"]]
    first, last = (shortened(str(name), 40) for name in (named[0], named[-1]))
    titles = {
        "slope": f"Slope of {last} on {first}",
        "correlation": f"Correlation of {first} and {last}",
        "multivariate_mean": f"Mean of {parameter}",
        "logistic": f"Log odds for each unit of {parameter}",
    }
    return titles.get(options["model"], f"{options['model'].title()} of {first}")
