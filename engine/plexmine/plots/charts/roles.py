"""What each role means, and how roles meet."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.heat import MOST_CELLS, Shade, Side, heat_map, heaviest
from plexmine.plots.kinds import picture
from plexmine.plots.labels import analysis_of, first_of, heading
from plexmine.plots.picture import Chart


def _side(result: Result, column: str, title: str | None) -> Side:
    roles = result["roles"].head(MOST_CELLS)
    names = [f"{role}: {(text or 'unused').partition(':')[0]}" for role, text in roles["role", "description"].rows()]
    return Side(column, title, roles["role"].to_list(), names)


@picture("layers", of=["multiplex_roles"], part="layers")
def roles_by_layer(result: Result) -> Chart:
    cells = result["layers"]
    layers = sorted(heaviest(cells, "layer", "nodes"))
    left_out = first_of(len(layers), cells["layer"].n_unique(), "layers", "largest")
    words = heading("The parts that nodes play in each layer", left_out)
    shade = Shade("share", "Share of the layer's nodes", percent=True, most=1)
    return heat_map(cells, Side("layer", None, layers), _side(result, "role", "Role"), shade, words, tooltip=["nodes"])


@picture("roles", of=["roles", "multiplex_roles"], part="roles")
def role_profiles(result: Result) -> Chart:
    roles, side = result["roles"], _side(result, "role", None)
    rows = roles.head(MOST_BARS).with_columns(name=pl.Series(side.names).head(MOST_BARS))
    panels = [
        Bars("nodes", "Nodes" if analysis_of(result) == "roles" else "Nodes, once for each layer"),
        Bars("degree", "Median degree"),
        Bars("neighbour_degree", "Median degree of the neighbours"),
        Bars("clustering", "Median clustering", reach=1),
    ]
    words = heading("The parts that nodes play", first_of(rows.height, roles.height, "roles", "commonest"))
    return ranked_bars(rows, "name", panels, words, tooltip=roles.columns)


@picture("neighbours", of=["roles"], part="neighbours")
def neighbours(result: Result) -> Chart:
    return _meetings(result, "neighbours", "neighbour_role", "Which roles are linked", "Role of the neighbour")


@picture("transitions", of=["roles"], part="transitions")
def transitions(result: Result) -> Chart:
    return _meetings(result, "transitions", "next_role", "How nodes change their role", "Role in the next period")


@picture("combinations", of=["multiplex_roles"], part="combinations")
def combinations(result: Result) -> Chart:
    return _meetings(result, "combinations", "other_role", "Which roles one node combines", "Role in another layer")


def _meetings(result: Result, part: str, other: str, title: str, axis: str) -> Chart:
    sides = _side(result, "role", "Role"), _side(result, other, axis)
    shade, words = Shade("share", "Share of the row", percent=True), heading(title, "Each row adds up to 100%.")
    return heat_map(result[part], *sides, shade, words, tooltip=["count", "lift"])
