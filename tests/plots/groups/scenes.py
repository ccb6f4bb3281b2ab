"""What Vega draws for a picture, to check it against the result."""

import polars as pl
import vl_convert

import plexmine as pm
from plexmine.store.runs import Run


class Scene:
    def __init__(self, result, kind=None):
        self.spec = result.plot(kind).to_dict()
        self.marks = list(_marks(vl_convert.vegalite_to_scenegraph(self.spec)["scenegraph"]))

    def items(self, type, role="mark"):
        """A list for each layer of this type."""
        return [mark["items"] for mark in self.marks if (mark["marktype"], mark["role"]) == (type, role)]

    def texts(self, role="mark"):
        return [item["text"] for layer in self.items("text", role) for item in layer]

    @property
    def subtitle(self):
        return " ".join(self.spec["title"].get("subtitle", []))

    def lines(self):
        """Of a ranking, from the top: each line's texts from left to right, with wrapped ones joined."""
        lines = {}
        for item in (item for layer in self.items("text") for item in layer):
            middle = item["y"] + 7 * item["text"].count("\n")
            if middle > 0:
                lines.setdefault(middle, []).append((item["x"], item["text"].replace("\n", " ")))
        return [[text for _, text in sorted(line)] for _, line in sorted(lines.items())]

    def cells(self):
        """Of a heat map: each cell's printed value, by the labels of the row and the column in which it lies."""
        labels = [item for layer in self.items("text", "axis-label") for item in layer]
        down = [item for item in labels if item["x"] < 0]
        across = [item for item in labels if item["y"] > 0 and item["x"] > 0]

        def nearest(items, side, place):
            return min(items, key=lambda item: abs(item[side] - place))["text"]

        return {
            (nearest(down, "y", item["y"] + item["dy"]), nearest(across, "x", item["x"] + item["dx"])): item["text"]
            for item in self.items("text")[0]
        }


def _marks(mark):
    yield mark
    if mark["marktype"] == "group":
        for group in mark["items"]:
            for inner in group.get("items", []):
                yield from _marks(inner)


def result_of(analysis, table, parts=None, summary=None, **options):
    """A result with chosen figures, as this analysis would return it."""
    parts = {name: pl.DataFrame(part) for name, part in (parts or {}).items()}
    return pm.Result(pl.DataFrame(table), parts, summary or {}, run=Run(analysis, options, {}, None))
