"""How layers merge, and what each merge gains or loses."""

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.plots.charts.fits import chosen_on_curve
from plexmine.plots.charts.heat import MOST_CELLS
from plexmine.plots.kinds import picture
from plexmine.plots.labels import heading, number, options_in, shortened, tooltips
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, GREY

_ROW = 16


def _outcome(result: Result) -> str:
    layers, groups = result.table.height, result.summary["groups"]
    return f"The result has {counted(groups, 'groups')} for {counted(layers, 'layers')}."


@picture("quality", of=["reduce_layers"], part="levels")
def reduction_quality(result: Result) -> Chart:
    up, quality = "Quality: relative entropy against the plain sum", number(result.summary["quality"])
    panel = chosen_on_curve(result["levels"], "groups", "Groups of layers", "quality", up, result.summary["groups"])
    return panel.titled("How many layers the network needs", _outcome(result), f"Its quality is {quality}.")


@picture("tree", of=["reduce_layers"], when=lambda result: result.table.height > 1)
def dendrogram(result: Result) -> Chart:
    merges = result["levels"].drop_nulls("layer")
    # The first merges of very many layers happen out of sight.
    members = dict.fromkeys(result.table["layer"], 1)
    for layer, other in merges.filter(pl.col("groups") >= MOST_CELLS)["layer", "other_layer"].rows():
        members[layer] += members.pop(other)
    merges = merges.filter(pl.col("groups") < MOST_CELLS)
    leaves = {layer: [layer] for layer in members}
    for layer, other in merges["layer", "other_layer"].rows():
        leaves[layer] += leaves.pop(other)
    [order] = leaves.values()
    tips = {layer: (0.0, _ROW * (place + 0.5)) for place, layer in enumerate(order)}
    texts = [shortened(layer, 40) + f" and {members[layer] - 1:,} more" * (members[layer] > 1) for layer in order]
    names = pl.DataFrame({"text": texts, "top": [tips[layer][1] for layer in order]})
    lines = []
    for row, (layer, other, distance) in enumerate(merges["layer", "other_layer", "distance"].rows()):
        sides = tips[layer], tips[other]
        lines += [(row, left, distance, top, top) for left, top in sides]
        lines.append((row, distance, distance, sides[0][1], sides[1][1]))
        tips[layer] = distance, (sides[0][1] + sides[1][1]) / 2
    data = pl.DataFrame(lines, ["row", "left", "right", "top", "bottom"], orient="row")
    details = merges[data["row"]]
    tip_texts, tooltip = tooltips(details, details.columns)
    is_made = details["groups"] >= result.summary["groups"]
    data = data.with_columns(*tip_texts, merge=is_made.replace_strict({True: "Merged", False: "Kept apart"}))
    top = alt.Y("top:Q", scale=None, axis=None)
    branches = alt.Chart(data).mark_rule(strokeWidth=2, strokeCap="square")
    branches = branches.encode(
        alt.X(
            "left:Q",
            axis={
                "title": f"Jensen–Shannon distance ({options_in(result)['linkage'].title()} linkage)",
                "format": "~g",
                "tickCount": 6,
            },
        ),
        top,
        alt.Color("merge:N", scale={"domain": ["Merged", "Kept apart"], "range": [BLUE, GREY]}, title=None),
        x2="right:Q",
        y2="bottom:Q",
        tooltip=tooltip,
    )
    reach = alt.Chart(data.select(left=pl.col("right").max())).mark_point(opacity=0).encode(x="left:Q")
    labels = alt.Chart(names).mark_text(align="right", x=-6).encode(top, text="text:N")
    words = heading("The order in which the layers merge", _outcome(result))
    return alt.LayerChart(layer=[branches, reach, labels], title=words, width=440, height=_ROW * len(order))
