"""Drawing a whole network or view, or the network that an analysis derived."""

from pathlib import Path

import polars as pl

from plexmine.core.chaining import NodeColumn, node_rows, node_values
from plexmine.core.display import cell_text
from plexmine.core.graph import Graph
from plexmine.core.loading import load
from plexmine.core.node_scores import node_scores
from plexmine.core.options import Seed, convert_options
from plexmine.core.result import Result
from plexmine.core.saved_results import origin_graph
from plexmine.errors import PlexmineError
from plexmine.plots.drawings.colouring import ByGroup, Colouring, Scale
from plexmine.plots.drawings.communities import draw_groups, modularity_sentence
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.layers import draw_layers
from plexmine.plots.drawings.subject import Subject
from plexmine.plots.picture import Chart, Picture
from plexmine.plots.style import COLOURS
from plexmine.store.database import MEMORY

_COMMUNITIES = ("community", "rank")


def plot_graph(
    graph: Graph,
    *,
    colour: NodeColumn | None = None,
    size: NodeColumn | None = None,
    label: str | None = None,
    by_layer: bool = False,
    seed: Seed = 0,
) -> Picture:
    """Draw a network, or a view of it, as HTML, SVG or PNG.

    Linked nodes lie close, and communities lie together. Of more than 800 nodes, each community is one circle; with
    `size`, the 100 largest nodes are drawn instead.

    Args:
        colour: An attribute, a saved result or an analysis. By default, the communities of leiden.
        size: An attribute, a saved result or an analysis that gives each node a number, such as pagerank.
        label: The attribute that names the nodes, or `node` for their ids. By default, the network's node_label.
        by_layer: Draw the layers or slices side by side, with each node at the same place in all.
        seed: Of the layout and the communities.
    """
    options = convert_options(plot_graph, {"label": label, "by_layer": by_layer, "seed": seed})
    subject = Subject.of(graph, options["label"], options["seed"])
    sizing = None if size is None else _sizing(subject, size)
    title = Path(graph.network.database.name).stem if graph.network.database.path else "The network"
    if colour is None:
        groups = subject.communities
        colouring: Colouring = ByGroup.of_communities(subject, groups)
        title += ", in the communities of leiden"
    else:
        name, colouring, groups = _colouring(subject, colour, options["by_layer"])
        title += f", by {name}"
    view = "; ".join(
        f"{name} {cell_text(value).strip('[]')}"
        for name, value in graph.scope.describe().items()
        if name != "around_within"
    )
    facts = [view and f"View: {view}.", modularity_sentence(groups.modularity) if colour is None else None]
    draw = draw_layers if options["by_layer"] else draw_groups
    return Picture.themed(draw(subject, groups, colouring, title, *facts, sizing=sizing), graph)


def derived(result: Result) -> Chart:
    """The edges of a result as a network of their own, with the attributes that their nodes have."""
    graph = origin_graph(result)
    edges = result.table.select(column for column in ("source", "target", "weight") if column in result.table.columns)
    nodes = graph.nodes().filter(pl.col("node").is_in(pl.concat([edges["source"], edges["target"]]).unique().implode()))
    directed, label = bool(result.summary.get("directed")), graph.contents.node_label
    texts = [name for name, type in graph.contents.node_attributes.items() if type == "VARCHAR"]
    subject = Subject.of(
        load(MEMORY, edges=edges, nodes=nodes, node_id="node", node_label=label, directed=directed, categorical=texts)
    )
    groups = subject.communities
    title = (
        f"The network that {result.run.analysis if result.run else 'an analysis'} gives, in the communities of leiden"
    )
    return draw_groups(
        subject, groups, ByGroup.of_communities(subject, groups), title, modularity_sentence(groups.modularity)
    )


def _sizing(subject: Subject, source: NodeColumn) -> Scale:
    rows = node_rows(subject.graph, source, "size", ())
    node_scores(subject.graph, rows, "size")
    return Scale.of(_name(source, rows), node_values(subject.graph, rows, "size"))


def _colouring(subject: Subject, source: NodeColumn, by_layer: bool) -> tuple[str, Colouring, Groups]:
    """Its name, the colours, and the groups to keep together.

    An attribute does not move the nodes: the picture would show it dividing the network whether it does or not.
    """
    rows = node_rows(subject.graph, source, "colour", _COMMUNITIES, ("layer",) * by_layer)
    name, values = _name(source, rows), rows.to_series(1)
    if values.null_count() == len(values):
        raise PlexmineError(f"colour: no node of this view has a value of {name}.")
    is_attribute = isinstance(source, str) and source in subject.graph.contents.node_attributes
    if values.name in _COMMUNITIES and not is_attribute:
        groups = subject.groups(rows, ranked=values.name == "rank", by_layer=by_layer)
        if len(groups):
            return name, ByGroup.of_communities(subject, groups), groups
    is_quantity = values.dtype.is_float() or values.dtype.is_temporal() or values.dtype.is_numeric()
    if is_quantity and (values.n_unique() > len(COLOURS) or not values.dtype.is_integer()):
        rows = node_rows(subject.graph, source, "colour", ()) if "layer" in rows.columns[2:] else rows
        return name, Scale.of(name, node_values(subject.graph, rows, "colour")), subject.communities
    groups = subject.groups(rows, ranked=is_quantity, by_layer=by_layer)
    return name, ByGroup.of_values(name, groups), subject.communities


def _name(source: NodeColumn, rows: pl.DataFrame) -> str:
    if isinstance(source, Result) and source.run and rows.columns[1] in (*_COMMUNITIES, "score"):
        return source.run.analysis
    return source if isinstance(source, str) else rows.columns[1]
