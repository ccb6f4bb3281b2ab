"""Communities by their size and quality, and how they match other groups."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.heat import Shade, Side, heat_map, heaviest
from plexmine.plots.charts.histogram import histogram
from plexmine.plots.kinds import picture
from plexmine.plots.labels import analysis_of, first_of, heading, in_words, number
from plexmine.plots.picture import Chart

_MATCHED, _EQUALS = 24, 8


def _has_communities(result: Result) -> bool:
    return {"node", "community"} <= set(result.table.columns) and "time" not in result.table.columns


def _sizes(result: Result) -> pl.DataFrame:
    placed = result.table.drop_nulls("community")
    size = pl.col("node").n_unique() if "layer" in placed.columns else pl.len()
    return placed.group_by("community").agg(size=size).sort("size", "community", descending=[True, False])


def _groups(result: Result) -> str:
    return "components" if analysis_of(result) == "components" else "communities"


def _figures(result: Result, *names: str) -> str | None:
    """A sentence with those of these figures that the summary has."""
    known = [name for name in names if result.summary.get(name) is not None]
    return "; ".join(f"{in_words(name)} {number(result.summary[name])}" for name in known) + "." if known else None


def _called(rows: pl.DataFrame, word: str = "Community") -> pl.DataFrame:
    name = pl.col("community").cast(pl.String)
    return rows.with_columns(name=word + " " + name if rows.schema["community"].is_integer() else name)


@picture("sizes", when=lambda result: _has_communities(result) and result.table["community"].count() > 0)
def community_sizes(result: Result) -> Chart:
    sizes, groups = _sizes(result), _groups(result)
    # Many of one size, such as lone nodes, share a bar.
    sizes = sizes.with_columns(count=pl.len().over("size"))
    is_shared = pl.col("count") > _EQUALS
    rows = sizes.filter(~is_shared | pl.col("size").is_first_distinct()).head(MOST_BARS)
    rows = _called(rows, "Component" if groups == "components" else "Community")
    shared = pl.Series([f"Each of {count:,} {groups}" for count in rows["count"]])
    rows = rows.with_columns(name=pl.when(is_shared).then(shared).otherwise("name"))
    shown = rows.select(pl.when(is_shared).then("count").otherwise(1).sum()).item()
    words = heading(
        f"The sizes of the {groups}", first_of(shown, sizes.height, groups, "largest"), _figures(result, "modularity")
    )
    return ranked_bars(rows, "name", [Bars("size", "Nodes")], words)


@picture("sizes", of=["components"])
def component_sizes(result: Result) -> Chart:
    return community_sizes(result)


@picture("distribution", when=_has_communities)
def size_distribution(result: Result) -> Chart:
    groups = _groups(result)
    return histogram(_sizes(result)["size"], "Size in nodes", groups, f"The {groups} by their size")


@picture("stability", when=lambda result: _has_communities(result) and "stability" in result.table.columns, place=15)
def stability(result: Result) -> Chart:
    axis, sentence = "Stability", "It is 1 where all inputs give a node this very community."
    return histogram(
        result.table["stability"], axis, "nodes", "How far the inputs agree on each node", sentence, ends=(0, 1)
    )


@picture("quality", of=["community_quality"])
def community_quality(result: Result) -> Chart:
    panels = [
        Bars("size", "Nodes"),
        Bars("modularity_share", "Its part of the modularity"),
        Bars("conductance", "Conductance: lower is better", percent=True, reach=1),
        Bars("density", "Pairs that are linked", percent=True, reach=1),
    ]
    return _each_community(result, result.table, panels, "How well each community stands out", "modularity")


@picture("quality", of=["multiplex_quality"])
def multiplex_quality(result: Result) -> Chart:
    panels = [
        Bars("size", "Nodes"),
        Bars("redundancy", "Redundancy: pairs linked in many layers", reach=1),
        Bars("complementarity", "Complementarity: layers that add to each other", reach=1),
    ]
    title = "How each community's links spread over the layers"
    return _each_community(result, result.table, panels, title, "modularity")


@picture("silhouettes", of=["attribute_quality"], part="nodes")
def silhouettes(result: Result) -> Chart:
    means = result["nodes"].group_by("community").agg(pl.col("silhouette").mean().round(12), size=pl.len())
    table = means.sort("size", "community", descending=[True, False])
    panels = [Bars("silhouette", "Mean silhouette", reach=1), Bars("size", "Nodes measured")]
    return _each_community(result, table, panels, "How well the attributes set each community apart", "silhouette")


def _each_community(result: Result, table: pl.DataFrame, panels: list[Bars], title: str, overall: str) -> Chart:
    rows = _called(table.head(MOST_BARS))
    whole = result.summary.get(overall)
    words = heading(
        title,
        first_of(rows.height, table.height, "communities", "largest"),
        None if whole is None else f"The {overall} of all is {number(whole)}.",
    )
    return ranked_bars(rows, "name", panels, words, tooltip=table.columns)


@picture("matches", of=["compare_partitions"], part="matches")
def matches(result: Result) -> Chart:
    shared = result["matches"].drop_nulls(["community", "reference"])
    communities, groups = (heaviest(shared, column, "nodes", _MATCHED) for column in ("community", "reference"))
    # Each group stands by the community that holds most of it, so that agreement is a diagonal.
    best = shared.filter(pl.col("community").is_in(communities), pl.col("reference").is_in(groups))
    best = best.sort("nodes", "community", "reference", descending=[True, False, False])
    homes = dict(reversed(best.select("reference", "community").rows()))
    groups.sort(key=lambda group: communities.index(homes[group]) if group in homes else len(communities))
    words = heading(
        "How the communities match the reference groups",
        _figures(result, "nmi", "ari") or _figures(result, "overlapping_nmi", "f1"),
        first_of(len(communities), shared["community"].n_unique(), "communities", "largest"),
        first_of(len(groups), shared["reference"].n_unique(), "groups", "largest"),
    )
    sides = Side("community", "Community", communities), Side("reference", "Reference group", groups)
    return heat_map(shared, *sides, Shade("nodes", "Shared nodes"), words, tooltip=["jaccard"])
