"""A drawing with a circle for each node."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Longs
from plexmine.plots.drawings.canvas import Canvas
from plexmine.plots.drawings.colouring import ByGroup, Colouring, Scale, one_each
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.key import Key
from plexmine.plots.drawings.layout import layout, scaled, separated, spacing
from plexmine.plots.drawings.lettering import text_width
from plexmine.plots.drawings.links import Links, only
from plexmine.plots.drawings.palette import PALE
from plexmine.plots.drawings.scene import BADGE, Marked, Scene, crowding
from plexmine.plots.drawings.subject import Subject
from plexmine.plots.labels import heading, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS

WIDTH, HEIGHT, GUTTER = 610, 520, 20
_ALL_LABELLED, _MOST_LABELS, _NEEDED_LABELS = 80, 24, 6


@dataclass
class NodeDrawing:
    """Nodes are given by their positions in the subject."""

    subject: Subject
    nodes: Longs
    colouring: Colouring
    together: Groups | None = None
    """By default, the communities of what is drawn."""
    sizing: Scale | None = None
    ringed: Sequence[int] = ()
    named: Sequence[int] = ()
    """These must have labels, as must the ringed ones."""
    marked: Sequence[Marked] = ()
    focus: Longs | None = None
    """If given, only links with an end among these are drawn."""
    key: Key = field(default_factory=Key)
    """What the legend says after the colours."""

    def chart(self, title: str, *sentences: str | None) -> Chart:
        subject, nodes = self.subject, self.nodes
        matrix, circles = subject.links[nodes][:, nodes], one_each(nodes, subject.size)
        if self.focus is not None:
            is_in = np.isin(nodes, self.focus)
            matrix = only(matrix, is_in | is_in[:, None])
        names = subject.names(nodes)
        # Long names need more room than their nodes do.
        scale = float(np.clip(0.42 + np.sqrt(len(nodes) + sum(map(len, names)) / 4) / 20, 0.62, 1))
        box, key = (max(WIDTH * scale, 430), HEIGHT * scale), Key()
        self.colouring.explain(key, circles)
        key.sections += self.key.sections
        scene = self._scene(names, matrix, circles, box, key)
        scene.explain_links(key, link_heading(subject))
        groups = kept_together(self.together, nodes) if self.together else None
        groups = Groups.found(matrix, subject.directed, subject.seed).members.T if groups is None else groups
        points = layout(_stressed(matrix, scene.marked), groups, aspect=box[0] / box[1], seed=subject.seed)
        widest = max((text_width(text, scene.font) for _, text in scene.labels), default=0)
        points = scaled(points, *box, (min(widest / 2, 70 if len(nodes) <= 40 else 30) + 8, 20))
        gap = float(np.clip(60 / np.sqrt(len(nodes)) - 1.5, 0.7, 9))
        if not (self.sizing or scene.labels):
            # On a ring or a tree, smaller nodes are better than nodes pushed out of line.
            room = float(np.clip(spacing(points) / 2 / (np.median(scene.radii) + gap), 0.55, 1))
            scene.radii, gap = scene.radii * room, gap * room
        points = separated(points, scene.radii + gap, *box)
        points = self._with_badges(scene, points, gap, box)
        canvas = Canvas()
        scene.draw(canvas, points, box, (0, 0))
        right, bottom = key.draw(canvas, box[0] + GUTTER)
        return canvas.chart(heading(title, *sentences, scene.links.omission()), right, max(box[1], bottom))

    def _scene(
        self, names: list[str], matrix: csr_array, circles: csr_array, box: tuple[float, float], key: Key
    ) -> Scene:
        subject, nodes, count = self.subject, self.nodes, len(self.nodes)
        place = {node: index for index, node in enumerate(nodes.tolist())}
        paints, usual = self.colouring.paints(circles), usual_radius(count, box)
        is_pale = np.array([paint[0][0] == PALE for paint in paints])
        radii = np.where(is_pale, 0.65 * usual, usual)
        if self.sizing:
            radii = self.sizing.radii(nodes, max(0.5 * usual, 2), max(2.3 * usual, 13), key)
        ringed = [place[node] for node in self.ringed if node in place]
        radii[ringed] = np.maximum(radii[ringed], usual + 2)
        sized = self.sizing.tips(circles) if self.sizing else [{}] * count
        pieces = zip(names, subject.tips(nodes), self.colouring.tips(circles), sized, strict=True)
        tips = [{"title": name, **colour, **size, **own} for name, own, colour, size in pieces]
        needed = list(dict.fromkeys([*ringed, *(place[node] for node in self.named if node in place)]))
        order = [*needed, *(each for each in self._by_interest(is_pale) if each not in needed)]
        if count > _ALL_LABELLED:
            # Ids say little, unless sizes make the reader ask who is large.
            is_asked = self.sizing or subject.graph.contents.node_label
            order = order[: max(len(needed), _MOST_LABELS if is_asked else 0)]
        links = Links.strongest(matrix, subject.directed, int(np.clip(5 * count, 150, 1700)), subject.seed)
        return Scene(
            names,
            tips,
            paints,
            radii,
            links,
            crowding(len(links), box),
            labels=[(each, shortened(names[each], 34 if count <= 25 else 26)) for each in order],
            needed_labels=count if count <= 40 else max(len(needed), _NEEDED_LABELS),
            ringed=ringed,
            marked=[link._replace(source=place[link.source], target=place[link.target]) for link in self.marked],
            tinted=isinstance(self.colouring, ByGroup) and bool(self.colouring.heading),
            font=12 if count <= 40 else 11,
        )

    def _by_interest(self, is_pale: Floats) -> list[int]:
        """The largest first; or else the best-linked nodes of each group in turn, more of a larger one."""
        degrees = self.subject.degrees[self.nodes]
        if self.sizing:
            return [int(each) for each in np.argsort(-self.sizing.values[self.nodes], kind="stable")]
        turn = np.full(len(self.nodes), np.inf)
        for members in self.together.members[: len(COLOURS)][:, self.nodes].tolil().rows if self.together else ():
            ranked = np.array(members, int)[np.argsort(-degrees[members], kind="stable")]
            turn[ranked] = np.minimum(turn[ranked], np.arange(0.5, len(ranked)) / np.sqrt(len(ranked) or 1))
        order = np.lexsort((-degrees, turn, is_pale, degrees == 0))
        return [int(each) for each in order if not is_pale[each] or len(order) <= 40]

    def _with_badges(self, scene: Scene, points: Floats, gap: float, box: tuple[float, float]) -> Floats:
        """Put each community's number in its middle, so that the legend does not rest on colour alone."""
        colouring = self.colouring
        if not isinstance(colouring, ByGroup) or colouring.groups is not self.together or len(points) <= _ALL_LABELLED:
            return points
        members = colouring.groups.members[: len(colouring.swatches)][:, self.nodes].tolil().rows
        badged = [
            (swatch, own) for swatch, own in zip(colouring.swatches, members, strict=True) if swatch.number and own
        ]
        scene.badges = [(swatch.number, swatch.paint[0][0]) for swatch, _ in badged]
        middles = [np.median(points[own], axis=0) for _, own in badged]
        return separated(np.vstack([points, *middles]), np.append(scene.radii + gap, [BADGE] * len(badged)), *box)


def _stressed(matrix: csr_array, marked: Sequence[Marked]) -> csr_array:
    """Marked links pull hardest, also where the network lacks them."""
    if not marked:
        return matrix
    ends = np.unique([link[:2] for link in marked], axis=0)
    return csr_array(matrix.sign() + csr_array((np.full(len(ends), 9.0), tuple(ends.T)), shape=matrix.shape))


def usual_radius(count: int, box: tuple[float, float]) -> float:
    return float(np.clip(0.145 * np.sqrt(box[0] * box[1] / count), 1.6, 8.5))


def kept_together(groups: Groups, nodes: Longs) -> csr_array:
    """The groups of these nodes, for the layout. Of overlapping ones, only those that have a colour count."""
    return csr_array(groups.members[: groups.coloured if groups.overlaps else None][:, nodes].T)


def link_heading(subject: Subject) -> str:
    graph = subject.graph
    if graph.scope.weights == "count":
        return "Events on a link"
    if len(graph.layers) > 1 and not any(layer.weighted for layer in graph.layers):
        return "Periods with the link" if graph.scope.slicing else "Layers with the link"
    return "Weight of a link"
