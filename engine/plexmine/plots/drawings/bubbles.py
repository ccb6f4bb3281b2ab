"""A drawing with a circle for each community, for networks that have too many nodes to show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array

from plexmine.core.arrays import Floats
from plexmine.core.display import counted
from plexmine.plots.drawings.canvas import Canvas, Paint
from plexmine.plots.drawings.colouring import ByGroup, Colouring
from plexmine.plots.drawings.descriptions import percent
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.key import Key, Swatch
from plexmine.plots.drawings.layout import layout, scaled, separated
from plexmine.plots.drawings.links import Links
from plexmine.plots.drawings.node_drawing import GUTTER, HEIGHT, WIDTH
from plexmine.plots.drawings.scene import Scene, crowding
from plexmine.plots.drawings.subject import Subject
from plexmine.plots.labels import heading, number, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import GREY

MOST_BUBBLES = 40
_FILLED = 0.16
_SMALLEST_SHARE = 0.003
"""Of all members. A smaller community would be a speck."""
_MUCH_OVERLAP = 1.1


@dataclass(frozen=True)
class Bubbles:
    subject: Subject
    groups: Groups
    colouring: Colouring
    most: int = MOST_BUBBLES

    @cached_property
    def count(self) -> int:
        sizes = self.groups.sizes[: self.most]
        return (
            len(sizes) if self.groups.is_ranked else max(int((sizes >= max(_SMALLEST_SHARE * sizes.sum(), 2)).sum()), 1)
        )

    @cached_property
    def circles(self) -> csr_array:
        return self.groups.members[: self.count]

    def chart(self, title: str, *sentences: str | None) -> Chart:
        box, key, subject = (WIDTH, HEIGHT if self.count > 6 else 0.7 * HEIGHT), Key(), self.subject
        by_overlap = self.circles.nnz > _MUCH_OVERLAP * len(self.groups.nodes(self.count))
        between = self._overlaps() if by_overlap else links_between(self.circles, subject.links)
        scene = self.scene(self.circles, self.colouring, between, subject.directed and not by_overlap, self.unit(box))
        self.add_names(scene)
        self.explain(key, self.unit(box))
        scene.explain_links(key, "Overlap (Jaccard)" if by_overlap else "Links between two")
        canvas = Canvas()
        scene.draw(canvas, self.points(between, scene.radii, box), box, (0, 0))
        right, bottom = key.draw(canvas, box[0] + GUTTER)
        omitted = scene.links.omission("circle", "lines")
        arrows = "An arrow shows where three quarters of the links lead." if scene.links.heads.any() else None
        named = "Each is named after its best-linked member." if scene.labels else None
        return canvas.chart(
            heading(title, *sentences, *self.sentences(), named, arrows, omitted), right, max(box[1], bottom)
        )

    def unit(self, box: tuple[float, float]) -> float:
        """The radius for one node."""
        sizes = self.groups.sizes[: self.count]
        return float(
            min(np.sqrt(_FILLED * box[0] * box[1] / np.pi / sizes.sum()), 0.24 * box[1] / np.sqrt(sizes.max()))
        )

    def points(self, between: csr_array, radii: Floats, box: tuple[float, float]) -> Floats:
        gap = box[1] / (14 + 0.8 * self.count)
        drawn = self._lines(between, directed=True)
        ties = csr_array((drawn.weights, (drawn.sources, drawn.targets)), shape=between.shape)
        points = layout(ties, aspect=box[0] / box[1], mass=(radii + 2 * gap) ** 2, seed=self.subject.seed)
        margin = np.median(radii) + gap + box[1] / (40 if self.count > 3 else 6)
        return separated(scaled(points, *box, (margin, margin)), radii + gap, *box)

    def scene(self, circles: csr_array, colouring: Colouring, between: csr_array, directed: bool, unit: float) -> Scene:
        sizes = np.diff(circles.indptr)
        names = [self.groups.name(group) for group in range(self.count)]
        tips = [{"title": f"Community {name}", "Nodes": f"{size:,}"} for name, size in zip(names, sizes, strict=True)]
        paints: list[Paint]
        if isinstance(self.colouring, ByGroup) and self.colouring.groups is self.groups:
            swatches = self.colouring.swatches
            paints = [swatches[each].paint if each < len(swatches) else [(GREY, 1)] for each in range(self.count)]
            for tip, name in zip(tips, self.groups.names, strict=False):
                tip |= {"Description": self.groups.descriptions[name]} if name in self.groups.descriptions else {}
            numbers = dict(enumerate(names))
        else:
            paints, numbers = colouring.paints(circles), {}
            tips = [tip | colours for tip, colours in zip(tips, colouring.tips(circles), strict=True)]
        links = self._lines(between, directed)
        radii = np.where(sizes > 0, np.maximum(unit * np.sqrt(sizes), 2), 0)
        return Scene(
            names,
            tips,
            paints,
            radii,
            links,
            crowding(len(links), (WIDTH, HEIGHT)),
            numbers=numbers,
            thickest=10,
            tinted=False,
        )

    def add_names(self, scene: Scene) -> None:
        """Each one's best-linked member: in its tooltip, and beside it if it has no number."""
        hubs = [self.subject.best_linked(self.groups.nodes_in(group), 1) for group in range(self.count)]
        names = self.subject.names(np.concatenate(hubs))
        scene.tips = [{**tip, "Around": name} for tip, name in zip(scene.tips, names, strict=True)]
        if self.subject.graph.contents.node_label and not scene.numbers:
            scene.labels, scene.needed_labels = (
                [(each, shortened(name, 26)) for each, name in enumerate(names[:12])],
                12,
            )

    def explain(self, key: Key, unit: float) -> None:
        self.colouring.explain(key, self.circles)
        if not (isinstance(self.colouring, ByGroup) and self.colouring.groups is self.groups):
            step = float(10 ** np.floor(np.log10(max(min((22 / unit) ** 2, self.groups.sizes.max()), 1))))
            key.add("Nodes in a circle", [Swatch([(GREY, 1)], number(step), radius=max(unit * np.sqrt(step), 2))])

    def _lines(self, between: csr_array, directed: bool) -> Links:
        most, seed = max(3 * self.count // 2, 22), self.subject.seed
        return Links.of_traffic(between, directed, most, seed)

    def _overlaps(self) -> csr_array:
        shared = (self.circles @ self.circles.T).toarray()
        return _off_diagonal(csr_array(shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared)))

    def sentences(self) -> list[str | None]:
        return ["A circle is a community, and its area shows its nodes.", left_out(self.groups, self.count)]


def left_out(groups: Groups, shown: int) -> str | None:
    """The sentence on the communities after the first so many."""
    if shown >= len(groups):
        return None
    if groups.is_ranked:
        return f"The first {shown:,} of {len(groups):,} are drawn."
    share, largest = len(groups.nodes(shown)) / groups.node_count, counted(int(groups.sizes[shown:].max()), "nodes")
    drawn = f"The largest {shown:,} of {len(groups):,} are drawn"
    return f"{drawn}, with {percent(share)} of the nodes. The next has {largest}."


def links_between(circles: csr_array, links: csr_array) -> csr_array:
    """How many links lead from each circle to each other, whatever they weigh."""
    ones = csr_array((np.ones(links.nnz), links.indices, links.indptr), shape=links.shape)
    return _off_diagonal(circles @ ones @ circles.T)


def _off_diagonal(square: csr_array) -> csr_array:
    square = csr_array(square - diags_array(square.diagonal()))
    square.eliminate_zeros()
    square.sort_indices()
    return square
