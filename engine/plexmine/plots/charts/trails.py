"""Where trails go, which go their own way, and which belief explains them."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.charts.described import ranked_descriptions
from plexmine.plots.charts.heat import Shade, Side, heat_map, heaviest
from plexmine.plots.kinds import picture
from plexmine.plots.labels import first_of, heading, node_names, number, options_in, pair_names, scale_names
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS, FAINT_INK, INK

_PLACES, _HYPOTHESES = 30, 7
_FACTOR = "Log Bayes factor against the uniform belief"


@picture("matrix", of=["transition_matrix"])
def transitions(result: Result) -> Chart:
    table = result.table
    visits = pl.concat([table.group_by(place=end).agg(pl.col("weight").sum()) for end in ("source", "target")])
    places = heaviest(visits, "place", "weight", _PLACES)
    names = node_names(result.graph, places)
    words = heading(
        "Where trails go from each place",
        first_of(len(places), visits["place"].n_unique(), "places", "busiest") or "The busiest place comes first.",
        "A blank cell has no transition.",
    )
    shade = Shade("probability", "Share of all that leaves the place", "sqrt", percent=True)
    sides = Side("source", "From", places, names), Side("target", "To", places, names)
    return heat_map(table, *sides, shade, words, tooltip=["transitions", "weight"])


@picture("ranking", of=["exceptional_trails"])
def exceptional_trails(result: Result) -> Chart:
    options, table = options_in(result), result.table
    if "layer" in table.columns:
        labelled = pl.format("{}: {}", "layer", "description")
        table = table.sort("rank", maintain_order=True).with_columns(description=labelled)
    qualities = {"evidence": "Log Bayes factor for a chain of its own", "qap": "Correlation with all trails"}
    title = f"Which kinds of trails go {'their own' if options['find'] == 'deviating' else 'the usual'} way"
    figures = {"size": "Transitions", "trails": "Trails"}
    return ranked_descriptions(result, table, [Bars("quality", qualities[options["quality"]])], figures, title)


@picture("steps", of=["exceptional_trails"], part="transitions")
def exceptional_steps(result: Result) -> Chart:
    steps, keys = result["transitions"], [key for key in ("layer", "rank") if key in result.table.columns]
    best = result.table.join(steps, keys, "semi", maintain_order="left").head(1)
    steps = steps.join(best, keys, "semi", maintain_order="left")
    words = heading(
        f"The steps that the subgroup of rank {best['rank'][0]} takes most in excess",
        f"Trails with {best['description'][0]}" + (f", in {best['layer'][0]}." if "layer" in keys else "."),
        "The lines start at the number to expect from all trails.",
    )
    rows = steps.with_columns(step=pair_names(result.graph, steps, "→"))
    return ranked_bars(rows, "step", [Bars("weight", "Transitions", start="expected")], words, tooltip=["expected"])


def _has_curves(result: Result) -> bool:
    return result.table.filter(pl.col("concentration") > 0)["concentration"].n_unique() > 1


@picture("evidence", of=["compare_hypotheses"], when=_has_curves)
def evidence(result: Result) -> Chart:
    table = result.table
    beliefs = table.filter(~pl.col("hypothesis").is_in(["data", "uniform"]))
    best = heaviest(beliefs, "hypothesis", -pl.col("rank"), _HYPOTHESES)

    def curve(name: str, label: str, ink: str, mark: str = "line") -> Series:
        rows = table.filter(hypothesis=name).sort("concentration")
        return Series(label, rows, "concentration", "log_bayes_factor", mark, ink)  # type: ignore[arg-type]

    uniform, data, *names = scale_names(["Uniform", "The data themselves", *best], 30)
    series = [
        *map(curve, best, names, COLOURS),
        curve("uniform", uniform, FAINT_INK, "dashes"),
        curve("data", data, INK, "dots"),
    ]
    panel = Panel.of(Axis("Concentration k: how firmly it is believed", "log"), Axis(_FACTOR), *series)
    return panel.titled(
        "Which belief explains the transitions best",
        "Higher is better. Compare beliefs only at the same concentration.",
        first_of(len(best), beliefs["hypothesis"].n_unique(), "hypotheses", "best"),
    )


@picture("ranking", of=["compare_hypotheses"])
def evidence_at_one_concentration(result: Result) -> Chart:
    concentration = min(result.table["concentration"], key=lambda value: max(value, 1 / value) if value else 1e300)
    beliefs = result.table.filter(pl.col("hypothesis") != "data", concentration=concentration)
    rows = beliefs.head(MOST_BARS)
    words = heading(
        "Which belief explains the transitions best",
        f"At a concentration of {number(concentration)}.",
        first_of(rows.height, beliefs.height, "hypotheses", "best"),
    )
    return ranked_bars(rows, "hypothesis", [Bars("log_bayes_factor", _FACTOR)], words, tooltip=rows.columns)
