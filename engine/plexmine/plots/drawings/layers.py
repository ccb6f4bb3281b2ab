"""Layers side by side, with every node or community at the same place in each."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Longs
from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.drawings.bubbles import Bubbles, links_between
from plexmine.plots.drawings.canvas import Canvas
from plexmine.plots.drawings.colouring import ByGroup, Colouring, Scale, one_each
from plexmine.plots.drawings.communities import LEADING_NODES, finer, groups_of, is_giant, modularity_sentence, title_of
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.key import Key
from plexmine.plots.drawings.layout import layout, scaled, separated
from plexmine.plots.drawings.links import Links, link_count, only
from plexmine.plots.drawings.node_drawing import kept_together, usual_radius
from plexmine.plots.drawings.palette import PALE, PANEL
from plexmine.plots.drawings.scene import Scene, crowding
from plexmine.plots.drawings.subject import Subject, degrees_in
from plexmine.plots.labels import heading, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import FAINT_INK

_MOST_PANELS, _MOST_NODES, _MOST_BUBBLES, _LINES = 12, 500, 30, 3600
_WIDTH, _GAP, _CAPTION = 876, 10, 36


@dataclass(frozen=True)
class _Panel:
    name: str
    links: csr_array
    directed: bool
    degrees: Longs


def layer_partition(result: Result) -> Chart:
    subject = Subject.behind(result)
    if result.run and result.run.analysis == "track_communities" and not subject.graph.scope.slicing:
        subject = Subject.of(subject.graph.view(slices=result.run.options["every"]))
    groups = groups_of(subject, result.table, by_layer=True)
    if "layer" in groups.rows.columns and subject.size > _MOST_NODES:
        # Where communities do not last, the largest may all lie in a few busy periods and leave the others blank.
        groups = groups.by_turns([panel.name for panel in _panels(subject)[0]], _MOST_BUBBLES)
    facts = [
        modularity_sentence(result.summary.get("modularity")),
        "Each panel's largest come first." * groups.is_ranked,
    ]
    return draw_layers(subject, groups, ByGroup.of_communities(subject, groups), title_of(result, groups), *facts)


def draw_layers(
    subject: Subject, groups: Groups, colouring: Colouring, title: str, *facts: str | None, sizing: Scale | None = None
) -> Chart:
    panels, choice = _panels(subject)
    columns = {1: 1, 2: 2, 3: 3, 4: 2, 5: 3, 6: 3, 9: 3}.get(len(panels), 4)
    width = min((_WIDTH - _GAP * (columns - 1)) / columns, 600)
    box, key = (width, 0.85 * width), Key()
    nodes = np.flatnonzero(sum(panel.degrees for panel in panels))
    if not len(nodes):
        raise PlexmineError("There are no layers to draw side by side, since no link weighs more than 0.")
    pieces = groups if len(nodes) <= _MOST_NODES or not is_giant(groups) else finer(subject, groups)
    remarks: list[str | None] = ["A node has the same place in each, and is a speck where it has no link."]
    if len(nodes) > _MOST_NODES and not sizing and pieces and len(pieces.nodes(_MOST_BUBBLES)) > _MOST_NODES:
        bubbles = Bubbles(subject, pieces, colouring, _MOST_BUBBLES)
        scenes, points = _bubble_scenes(bubbles, panels, box, key)
        remarks = [*bubbles.sentences(), "A community has the same place in each panel."]
    else:
        if len(nodes) > _MOST_NODES:
            nodes = sizing.highest(LEADING_NODES) if sizing else subject.best_linked(nodes, LEADING_NODES)
            remarks.append(f"The {len(nodes)} {'highest' if sizing else 'best-linked'} nodes are drawn.")
        scenes, points = _node_scenes(subject, nodes, groups, colouring, sizing, panels, box, key)
    if any(scene.links.shown < scene.links.total for scene in scenes):
        remarks.append("Where lines are too many, each circle keeps its strongest.")
    canvas, bottom = Canvas(), 0.0
    for place, (panel, scene) in enumerate(zip(panels, scenes, strict=True)):
        left, top = place % columns * (box[0] + _GAP), place // columns * (box[1] + _CAPTION + _GAP)
        bottom = top + _CAPTION + box[1]
        canvas.add("boxes", left, top, x2=left + box[0], y2=bottom, colour=PANEL)
        canvas.text("headings", left + 6, top + 12, shortened(panel.name, int(box[0] / 8)), 13)
        counts = (
            counted(int((panel.degrees > 0).sum()), "nodes"),
            counted(link_count(panel.links, panel.directed), "links"),
        )
        canvas.text("words", left + 6, top + 27, ", ".join(counts), 11, FAINT_INK)
        for x, y in points[scene.radii == 0] + (left, top + _CAPTION):
            canvas.add("specks", x, y, size=6 if len(points) > 150 else 12, colour=PALE)
        scene.draw(canvas, points, box, (left, top + _CAPTION))
    total = columns * (box[0] + _GAP) - _GAP
    bottom = key.draw_across(canvas, bottom + 14, total)
    return canvas.chart(heading(title, subject.counts(), *facts, choice, *remarks), total, bottom)


def _panels(subject: Subject) -> tuple[list[_Panel], str | None]:
    """Of too many layers, those with most edges; of too many slices, some at even steps. Empty ones are left out."""
    graph = subject.graph
    edges = dict(
        graph.select("SELECT layer_key, count(*) FROM view_edges WHERE source_key <> target_key GROUP BY ALL").rows()
    )
    layers = [layer for layer in graph.layers if layer.key in edges]
    if not layers:
        raise PlexmineError("There are no layers to draw side by side, since this view has no links.")
    if graph.scope.slicing:
        steps = np.linspace(0, len(layers) - 1, min(len(layers), _MOST_PANELS)).round().astype(int)
        chosen = [layers[step] for step in steps]
        choice = f"{len(chosen)} of {len(graph.layers):,} periods are drawn, at even steps among those with links."
    else:
        chosen = (
            sorted(layers, key=lambda layer: -edges[layer.key])[:_MOST_PANELS] if len(layers) > _MOST_PANELS else layers
        )
        choice = f"The {len(chosen)} largest of {len(graph.layers):,} layers are drawn."
    panels = []
    for layer in chosen:
        links = (
            replace(graph, scope=replace(graph.scope, layers=(layer.name,))) if len(graph.layers) > 1 else graph
        ).adjacency()
        panels.append(_Panel(layer.name, links, layer.directed, degrees_in(links, layer.directed)))
    return panels, choice if len(chosen) < len(graph.layers) else None


def _node_scenes(
    subject: Subject,
    nodes: Longs,
    groups: Groups,
    colouring: Colouring,
    sizing: Scale | None,
    panels: list[_Panel],
    box: tuple[float, float],
    key: Key,
) -> tuple[list[Scene], Floats]:
    circles, usual = one_each(nodes, subject.size), max(usual_radius(len(nodes), box), 2.3)
    colouring.explain(key, circles)
    radii = sizing.radii(nodes, max(0.55 * usual, 1.5), 2.2 * usual, key) if sizing else np.full(len(nodes), usual)
    names, scenes = subject.names(nodes), []
    most = int(np.clip(_LINES / len(panels), 300, 500))
    named = len(nodes) if len(nodes) <= 20 else 2 * bool(subject.graph.contents.node_label)
    for panel in panels:
        own, degrees = colouring.in_layer(panel.name), panel.degrees[nodes]
        pieces = zip(names, degrees.tolist(), own.tips(circles), strict=True)
        tips = [{"title": name, "Links here": f"{degree:,}", **colour} for name, degree, colour in pieces]
        links = Links.strongest(panel.links[nodes][:, nodes], panel.directed, most, subject.seed)
        hubs = np.argsort(-degrees, kind="stable")[:named]
        labels = [(hub, shortened(names[hub], 18)) for hub in hubs.tolist() if degrees[hub]]
        scenes.append(Scene(names, tips, own.paints(circles), radii * (degrees > 0), links, 0, labels, 2, font=10))
    _share_lines(scenes, box, key, "Weight of a link")
    together = kept_together(groups.most_frequent(), nodes)
    points = layout(subject.links[nodes][:, nodes], together, aspect=box[0] / box[1], seed=subject.seed)
    return scenes, separated(scaled(points, *box, (14, 12)), radii + 0.3 * usual, *box)


def _bubble_scenes(
    bubbles: Bubbles, panels: list[_Panel], box: tuple[float, float], key: Key
) -> tuple[list[Scene], Floats]:
    scenes, unit = [], bubbles.unit(box)
    for panel in panels:
        circles = only(bubbles.groups.in_layer(panel.name).members[: bubbles.count], panel.degrees > 0)
        between = links_between(circles, panel.links)
        scene = bubbles.scene(circles, bubbles.colouring.in_layer(panel.name), between, panel.directed, unit)
        scenes.append(replace(scene, thickest=6))
    bubbles.explain(key, unit)
    _share_lines(scenes, box, key, "Links between two")
    radii = np.max([scene.radii for scene in scenes], axis=0)
    return scenes, bubbles.points(links_between(bubbles.circles, bubbles.subject.links), radii, box)


def _share_lines(scenes: list[Scene], box: tuple[float, float], key: Key, heading: str) -> None:
    """Lines must look alike in all panels, or a sparse layer would seem the strongest."""
    weights = np.concatenate([scene.links.weights for scene in scenes])
    for scene in scenes:
        scene.all_weights, scene.crowding = weights, crowding(len(weights) // len(scenes), box)
    min(scenes, key=lambda scene: scene.links.weights.min(initial=np.inf)).explain_links(key, heading)
