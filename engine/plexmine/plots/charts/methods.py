"""Methods side by side: for communities, links, labels, ratings and tags."""

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.charts.heat import MOST_CELLS, Shade, Side, alike_together, both_ways, heat_map, heaviest
from plexmine.plots.charts.scatter import point_names
from plexmine.plots.kinds import picture
from plexmine.plots.labels import Colours, first_of, heading, options_in, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, FAINT_INK, GREY, VERMILION

_GOALS = {
    "redundancy": "Redundancy: pairs linked in many layers",
    "complementarity": "Complementarity: layers that add to each other",
    "attribute_homogeneity": "Attribute homogeneity: members alike",
}
_FRONT, _BEATEN = "On the Pareto front", "Beaten by another"


def _goals(result: Result) -> list[str]:
    """What the front weighs against modularity."""
    table = result.table
    goals = ["redundancy", "complementarity"] if "redundancy" in table.columns else ["attribute_homogeneity"]
    return [goal for goal in goals if goal in table.columns and table.select("modularity", goal).drop_nulls().height]


@picture("pareto", of=["compare_methods"], when=lambda result: bool(_goals(result)))
def pareto_front(result: Result) -> Chart:
    goals = _goals(result)
    charts: list[alt.LayerChart] = []
    for goal in goals:
        rows = result.table.drop_nulls(["modularity", goal]).sort("pareto", descending=True, maintain_order=True)
        front = rows.filter("pareto").drop("pareto")
        series = [
            Series(_FRONT, front, "modularity", goal, "diamonds", VERMILION),
            Series(_BEATEN, rows.filter(~pl.col("pareto")).drop("pareto"), "modularity", goal, "points", BLUE),
        ]
        if len(goals) == 1:  # in three dimensions the front is no line
            steps = front.select("modularity", goal).sort("modularity")
            series.insert(0, Series(_FRONT, steps, "modularity", goal, "dots", FAINT_INK, guide=True))
        x, y = _roomy("Modularity", rows["modularity"], 0.14), _roomy(_GOALS[goal], rows[goal], 0.08)
        panel = Panel.of(x, y, *series, width=620, height=400 if len(goals) == 1 else 310)
        names = point_names(panel, rows, "modularity", goal, rows["method"].to_list())
        charts.append(panel.chart(*names, legend=() if charts else panel.series))
    unscored = result.table.filter(pl.any_horizontal(pl.col("modularity", *goals).is_null()))["method"].to_list()
    words = heading(
        "Which community methods no other beats",
        "Higher is better. A method is on the front if no other is as good on every axis, and better on one.",
        f"Without a score, and not shown: {', '.join(unscored)}." if unscored else None,
    )
    resolve = alt.Resolve(scale={"color": "independent", "shape": "independent"})
    return alt.vconcat(*charts, title=words, resolve=resolve)


def _roomy(title: str, values: pl.Series, room: float) -> Axis:
    """With a margin for the names of the outermost points."""
    least, most = Axis(title).around(values).ends
    return Axis(title, least=least - room * (most - least), most=most + room * (most - least))


@picture("scores", of=["compare_methods"])
def method_scores(result: Result) -> Chart:
    rows = result.table.head(MOST_CELLS)
    rows = rows.with_columns(standing=pl.when("pareto").then(pl.lit(_FRONT)).otherwise(pl.lit(_BEATEN)))
    titles = {"modularity": "Modularity"} | {goal: _GOALS[goal].partition(":")[0] for goal in _goals(result)}
    if "f1" in rows.columns:
        titles["f1"] = "Match with the reference (F1)"
    panels = [Bars(column, title) for column, title in titles.items()]
    colours = Colours(None, "standing", {_FRONT: VERMILION, _BEATEN: BLUE})
    words = heading("Community methods side by side", "Higher is better.")
    figures = {"communities": "Communities"}
    return ranked_bars(rows, "method", panels, words, figures=figures, colours=colours, tooltip=result.table.columns)


@picture("agreement", of=["compare_methods"], part="agreement")
def agreement(result: Result) -> Chart:
    pairs = both_ways(result["agreement"], "method", "other")
    column, name = ("overlapping_nmi", "Overlapping NMI") if pairs["nmi"].null_count() else ("nmi", "NMI")
    methods = alike_together(pairs, "method", "other", column, result.table["method"].head(MOST_CELLS).to_list())
    words = heading("How far the methods agree", "1 means the same communities. Methods that agree stand together.")
    sides = Side("method", None, methods), Side("other", None, methods)
    return heat_map(pairs, *sides, Shade(column, name, most=1), words, tooltip=pairs.columns)


def _contest(table: pl.DataFrame, panels: list[Bars], baselines: list[str], words: alt.Title) -> Chart:
    """With the methods that know nothing in grey."""
    is_baseline = pl.col("method").is_in(baselines)
    rows = table.with_columns(kind=pl.when(is_baseline).then(pl.lit("Baseline")).otherwise(pl.lit("Method")))
    colours = Colours(None, "kind", {"Method": BLUE, "Baseline": GREY}) if "Baseline" in rows["kind"] else None
    return ranked_bars(rows, "method", panels, words, colours=colours, tooltip=table.columns)


@picture("scores", of=["evaluate_links"])
def link_quality(result: Result) -> Chart:
    summary = result.summary
    panels = [
        Bars("average_precision", "Average precision"),
        Bars("auc", "AUC", reach=1),
        Bars("precision_at_k", f"Precision at {options_in(result)['k']:,}", percent=True),
    ]
    hidden = f"{counted(summary['hidden'], 'links')} held out by {summary['split']}"
    words = heading(
        "How well each method finds links that it has not seen",
        f"{hidden}, among {counted(summary['candidates'], 'pairs')}. Higher is better.",
    )
    return _contest(result.table, panels, ["chance"], words)


@picture("scores", of=["evaluate_ratings"])
def rating_errors(result: Result) -> Chart:
    panels = [
        Bars("mae", "Mean absolute error (lower is better)"),
        Bars("rmse", "Root mean square error (lower is better)"),
        Bars("f1", "F1 of the rounded ratings (higher is better)"),
    ]
    folds = f"{counted(result.summary['ratings'], 'ratings')} in {options_in(result)['folds']} folds."
    words = heading("How well each method predicts ratings that it has not seen", folds)
    return _contest(result.table, panels, ["mean", "mode"], words)


@picture("scores", of=["evaluate_tags"])
def tag_quality(result: Result) -> Chart:
    panels = [
        Bars("precision", "Precision: suggestions that were right", percent=True, error="standard_error"),
        Bars("recall", "Recall: tags that were found", percent=True),
    ]
    posts = f"{counted(options_in(result)['k'], 'suggestions')} for each of {result.summary['posts']:,} hidden posts."
    words = heading("How well each method suggests tags", posts, "Whiskers reach one standard error.")
    return _contest(result.table, panels, [], words)


@picture("scores", of=["predict_labels"], part="scores")
def label_accuracy(result: Result) -> Chart:
    panels = [
        Bars("accuracy", "Labels guessed right", percent=True, error="standard_error", reach=1),
        Bars("macro_f1", "Mean F1 of the labels", reach=1),
    ]
    words = heading(
        f"How well {shortened(options_in(result)['attribute'], 40)} can be predicted",
        f"Cross-validated on {counted(result.summary['labelled'], 'nodes')}. Whiskers reach one standard error.",
    )
    return _contest(result["scores"], panels, result["scores"]["method"][1:].to_list(), words)


@picture("confusion", of=["predict_labels"], part="checks")
def confusion(result: Result) -> Chart:
    cells = result["checks"].group_by(pl.col("label", "predicted").cast(pl.String)).len("nodes")
    cells = cells.with_columns(share=pl.col("nodes") / pl.col("nodes").sum().over("label")).sort("label", "predicted")
    labels = heaviest(cells, "label", "nodes", MOST_BARS)
    words = heading(
        f"Which values of {shortened(options_in(result)['attribute'], 40)} are taken for which",
        "Each node was guessed without its own label.",
        first_of(len(labels), cells["label"].n_unique(), "labels", "commonest"),
    )
    sides = Side("label", "True", labels), Side("predicted", "Predicted", labels)
    return heat_map(cells, *sides, Shade("share", "Share of the row", percent=True, most=1), words, tooltip=["nodes"])


@picture("features", of=["predict_links"], part="features", place=15)
def link_features(result: Result) -> Chart:
    table = result["features"]
    rows = table.sort("precision", descending=True, nulls_last=True, maintain_order=True).head(MOST_BARS)
    words = heading("Which features find held-out links", first_of(rows.height, table.height, "features", "best"))
    return ranked_bars(rows, "feature", [Bars("precision", "Precision of the feature alone", percent=True)], words)


@picture("rules", of=["link_rules"], part="rules", place=15)
def rules(result: Result) -> Chart:
    table = result["rules"]
    rows = table.head(MOST_BARS)
    panels = [Bars("share", "Share of the pull up or down", percent=True), Bars("weight", "Weight")]
    words = heading("The rules behind the predicted links", first_of(rows.height, table.height, "rules"))
    return ranked_bars(rows, "rule", panels, words, figures={"groundings": "Cases"})
