"""Communities that come with a description, ranked and with their significance."""

from collections.abc import Sequence

import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.core.significance import LEVEL
from plexmine.errors import PlexmineError
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.kinds import picture
from plexmine.plots.labels import Colours, analysis_of, first_of, heading, in_words, number, options_in
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, GREY, SKY

_QUALITIES = {
    "copam": "Density × size × length",
    "dcm": "Score for each selector",
    "gamer": "Quality from density, size and length",
    "label_communities": "Mean degree in its own edges",
    "mimag": "Size × layers × density",
    "scpm": "Share in tight groups, as a multiple of chance",
}
_CORRECTED = "P-values allow for all possible descriptions."


def with_verdicts(result: Result, rows: pl.DataFrame, drawn: str) -> tuple[pl.DataFrame, Colours]:
    """The rows with a `verdict` on their `p_value`, and its colours."""
    level = result.summary.get("p_level", LEVEL)  # a report has its own
    inks = {f"Significant (p < {level})": BLUE, "Not significant": GREY, "Not tested": SKY}
    significant, other, untested = map(pl.lit, inks)
    p_value = pl.col("p_value")
    rows = rows.with_columns(
        verdict=pl.when(p_value.is_null()).then(untested).when(p_value < level).then(significant).otherwise(other)
    )
    used = rows.filter(pl.col(drawn).is_not_null())["verdict"]
    return rows, Colours(None, "verdict", {name: ink for name, ink in inks.items() if name in used})


def ranked_descriptions(
    result: Result,
    table: pl.DataFrame,
    panels: Sequence[Bars],
    figures: dict[str, str],
    title: str,
    *sentences: str | None,
    test: str | None = _CORRECTED,
    most: int = MOST_BARS,
) -> Chart:
    """The first rows of a table with `description` and `p_value`, coloured by their significance."""
    rows, colours = with_verdicts(result, table.head(most), panels[0].column)
    # A chance that underflows is not 0.
    rows = rows.with_columns(
        p=pl.Series(["<1e−300" if p is not None and p < 1e-300 else _two_digits(p) for p in rows["p_value"]])
    )
    cut_short = "The search was cut short, so there may be better ones." * (result.summary.get("complete") is False)
    words = heading(title, *sentences, first_of(rows.height, table.height, "rows"), test, cut_short)
    tooltip = [column for column in table.columns if column != "predicate"]
    return ranked_bars(
        rows, "description", panels, words, figures=figures | {"p": "p-value"}, colours=colours, tooltip=tooltip
    )


def _two_digits(p_value: float | None) -> str:
    return number(p_value and float(f"{p_value:.2g}"))


@picture("ranking", of=["comodo"])
def comodo(result: Result) -> Chart:
    quality = Bars("quality", in_words(options_in(result)["quality"]).replace("Modularity", "Local modularity"))
    title = "Which kinds of nodes form tight communities"
    return ranked_descriptions(result, result.table, [quality], _SIZES, title, _network(result))


@picture("ranking", of=_QUALITIES)
def described_groups(result: Result) -> Chart:
    table, name = result.table.rename({"density_p_value": "p_value"}), analysis_of(result)
    panels = [Bars("quality", _QUALITIES[name]), Bars("density", "Pairs that are linked", percent=True, reach=1)]
    test = "A p-value is the chance that any group of that size in a random graph is as dense."
    title = f"Dense groups and what describes them, by {name}"
    return ranked_descriptions(result, table, panels, {"size": "Members"}, title, _network(result), test=test)


_SIZES = {"size": "Members", "edges": "Edges"}


def _network(result: Result) -> str:
    return f"Among {counted(result.summary['nodes'], 'nodes')} and {counted(result.summary['edges'], 'edges')}."


@picture("ranking", of=["explain_communities"])
def explanations(result: Result) -> Chart:
    if not result.table["description"].count():
        raise PlexmineError("There is nothing to draw, since no community has a rule. Try a lower min_improvement.")
    table = result.table.with_columns(pl.col("description").fill_null("(no rule is worth its length)"))
    table = table.with_columns(pl.col("community").cast(pl.String).str.head(24))
    panels = [
        Bars("precision", "Precision: members among those selected", percent=True, reach=1),
        Bars("recall", "Recall: members that are selected", percent=True, reach=1),
    ]
    figures = {"community": "Community", "size": "Members"}
    title = "A rule for each community, and how well it fits"
    return ranked_descriptions(result, table, panels, figures, title, "The largest community comes first.", most=12)
