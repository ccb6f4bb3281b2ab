"""What the colours and sizes of nodes mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Longs
from plexmine.core.display import cell_text, counted
from plexmine.errors import PlexmineError
from plexmine.plots.drawings.canvas import Paint
from plexmine.plots.drawings.descriptions import Words, describe, percent
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.key import Entry, Key, Ramp, Swatch
from plexmine.plots.drawings.palette import PALE, ramp
from plexmine.plots.drawings.subject import Subject, tip_name
from plexmine.plots.labels import number, shortened
from plexmine.plots.style import COLOURS, GREY

_MOST_IN_TIP = 6


class Colouring(Protocol):
    def paints(self, circles: csr_array) -> list[Paint]:
        """`circles` has a row of ones for each circle, in the columns of its nodes."""

    def tips(self, circles: csr_array) -> list[dict[str, str]]: ...

    def explain(self, key: Key, circles: csr_array) -> None: ...

    def in_layer(self, name: str) -> "Colouring": ...


@dataclass(frozen=True)
class ByGroup:
    """The leading groups have a colour each, and the others are grey. A node in several is cut into slices."""

    heading: str
    groups: Groups
    swatches: Sequence[Swatch]
    plural: str = "values"
    without: str = "no value"

    @staticmethod
    def of_values(heading: str, groups: Groups) -> "ByGroup":
        swatches = [
            Swatch([(colour, 1)], f"{shortened(groups.name(group), 64)} ({groups.sizes[group]:,})")
            for group, colour in enumerate(
                [*COLOURS, GREY] if len(groups) == len(COLOURS) + 1 else COLOURS[: len(groups)]
            )
        ]
        return ByGroup(heading, groups, swatches)

    @staticmethod
    def of_communities(subject: Subject, groups: Groups, rules: pl.DataFrame | None = None) -> "ByGroup":
        """With their own descriptions, or else with `rules`, or else with what marks their members."""
        # A node by itself is no community, and would only use up a colour.
        count = int((groups.sizes[: groups.coloured] > 1).sum()) or min(len(groups), groups.coloured)
        own = [Words(groups.descriptions.get(name, "")) for name in groups.names[:count]]
        swatches = []
        for group, words in enumerate(own if groups.descriptions else describe(subject, groups, count, rules)):
            name = groups.name(group)
            is_number = len(name) <= (3 if name.isdigit() else 2)
            lines = [line for line in (name * (not is_number), words.description, words.example) if line]
            remark = counted(int(groups.sizes[group]), "nodes") + f", {words.remark}" * bool(words.remark)
            swatches.append(Swatch([(COLOURS[group], 1)], lines or [remark], remark * bool(lines), name * is_number))
        return ByGroup("Communities", groups, swatches, "communities", "in no community")

    def paints(self, circles: csr_array) -> list[Paint]:
        colours = [*(swatch.paint[0][0] for swatch in self.swatches), GREY, PALE]
        paints: list[Paint] = []
        for row in self._shares(circles):
            paints.append([(colours[each], row[each] / row.sum()) for each in np.flatnonzero(row)] or [(PALE, 1)])
        return paints

    def tips(self, circles: csr_array) -> list[dict[str, str]]:
        counts, tips = csr_array(circles @ self.groups.members.T), []
        counts.sort_indices()
        for circle, size in enumerate(np.diff(circles.indptr)):
            own = slice(*counts.indptr[circle : circle + 2])
            order = np.argsort(-counts.data[own], kind="stable")
            texts = [
                shortened(self.groups.name(group), 40) + f" {percent(count / size)}" * bool(size > 1)
                for group, count in zip(
                    counts.indices[own][order[:_MOST_IN_TIP]].tolist(), counts.data[own][order], strict=False
                )
            ]
            tips.append(
                {tip_name(self.heading or "Is"): ", ".join(texts) + ", …" * (len(order) > _MOST_IN_TIP)}
                if texts
                else {}
            )
        return tips

    def explain(self, key: Key, circles: csr_array) -> None:
        *coloured, others, none = (self._shares(circles).sum(axis=0) > 0).tolist()
        entries: list[Entry] = [swatch for swatch, is_shown in zip(self.swatches, coloured, strict=True) if is_shown]
        if others:
            count, things = counted(len(self.groups) - len(self.swatches), self.plural).split(" ", 1)
            is_alone = self.plural != "values" and self.groups.sizes[len(self.swatches) :].max() == 1
            entries.append(Swatch([(GREY, 1)], f"{count} more {things}" + " of one node" * bool(is_alone)))
        key.add(self.heading, entries + [Swatch([(PALE, 1)], self.without, radius=4.5)] * bool(none))

    def in_layer(self, name: str) -> "ByGroup":
        return replace(self, groups=self.groups.in_layer(name))

    def _shares(self, circles: csr_array) -> Floats:
        """The nodes of each circle in each coloured group, in others only, and in none. Each node counts once."""
        members = self.groups.members
        leading = members[: len(self.swatches)]
        colours, groups = leading.sum(axis=0), members.sum(axis=0)
        coloured = (circles @ leading.multiply(1 / np.maximum(colours, 1)).T).toarray()
        return np.column_stack([coloured, circles @ ((colours == 0) & (groups > 0)), circles @ (groups == 0)])


@dataclass(frozen=True)
class Scale:
    """A number for each node, or NaN."""

    heading: str
    values: Floats
    dtype: pl.DataType

    @staticmethod
    def of(heading: str, values: pl.Series) -> "Scale":
        numbers = values.to_physical().cast(pl.Float64).to_numpy()
        if not np.isfinite(numbers).any():
            raise PlexmineError(f"There is nothing to draw, since no node has a finite value of {heading}.")
        return Scale(heading, np.where(np.isfinite(numbers), numbers, np.nan), values.dtype)

    def text(self, value: float) -> str:
        if self.dtype.is_temporal() and not np.isnan(value):
            return cell_text(pl.Series([int(value)]).cast(self.dtype)[0])[:10]
        return number(value)

    def highest(self, count: int) -> Longs:
        known = np.flatnonzero(~np.isnan(self.values))
        return known[np.argsort(-self.values[known], kind="stable")[:count]]

    def radii(self, nodes: Longs, least: float, most: float, key: Key) -> Floats:
        """Areas in proportion to the values, or, where those are negative or close together, to their range."""
        values = self.values[nodes]
        if np.isnan(values).all():
            return np.full(len(nodes), least)
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        zero = 0 if 0 <= low < high / 3 and not self.dtype.is_temporal() else low

        def radius(value: Floats) -> Floats:
            share = (value / 2 - zero / 2) / (high / 2 - zero / 2) if high > zero else 0.3 + 0 * value
            return np.sqrt(least**2 + (most**2 - least**2) * np.nan_to_num(share))

        middle = values[np.nanargmin(np.abs(radius(values) - (least + most) / 2))]
        steps = np.unique([low, middle, high])[::-1]
        steps = steps[~np.isnan(steps)]
        sizes = zip(steps.tolist(), radius(steps), strict=True)
        key.add(self.heading, [Swatch([(GREY, 1)], self.text(step), radius=size) for step, size in sizes])
        return radius(values)

    def paints(self, circles: csr_array) -> list[Paint]:
        low, high = self._range(circles)
        shares = (self._means(circles) / 2 - low / 2) / (high / 2 - low / 2 or 1)
        return [[(PALE if np.isnan(share) else ramp(share), 1)] for share in shares]

    def tips(self, circles: csr_array) -> list[dict[str, str]]:
        return [{tip_name(self._heading(circles)): self.text(mean)} for mean in self._means(circles).tolist()]

    def explain(self, key: Key, circles: csr_array) -> None:
        missing = np.isnan(self._means(circles))
        entries: list[Entry] = [] if missing.all() else [Ramp(*map(self.text, self._range(circles)))]
        key.add(self._heading(circles), entries + [Swatch([(PALE, 1)], "no value", radius=4.5)] * bool(missing.any()))

    def in_layer(self, name: str) -> "Scale":
        return self

    def _heading(self, circles: csr_array) -> str:
        return f"{self.heading}, mean" if circles.nnz > circles.shape[0] else self.heading

    def _means(self, circles: csr_array) -> Floats:
        known = circles @ ~np.isnan(self.values)
        return np.asarray(circles @ np.nan_to_num(self.values) / np.where(known > 0, known, np.nan))

    def _range(self, circles: csr_array) -> tuple[float, float]:
        means = self._means(circles)
        return (0, 0) if np.isnan(means).all() else (float(np.nanmin(means)), float(np.nanmax(means)))


def one_each(nodes: Longs, node_count: int) -> csr_array:
    """Circles that are these nodes."""
    return csr_array((np.ones(len(nodes)), nodes, np.arange(len(nodes) + 1)), shape=(len(nodes), node_count))
