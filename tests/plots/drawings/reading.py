"""Reading a drawing back from its Vega-Lite specification."""

import math

import numpy as np

from tests.support.graphs import graph_of

HOSTILE = "</script><img src=x onerror=alert(1)>\\\"'+datum.x"


class Drawn:
    def __init__(self, picture):
        self.spec = spec = picture.to_dict()
        self.layers = {layer["name"]: spec["datasets"][layer["data"]["name"]] for layer in spec["layer"]}
        self.heading = " ".join([*spec["title"]["text"], *spec["title"].get("subtitle", [])])
        self.legend = " ".join(row["text"] for row in self.rows("words"))
        # The legend's marks have no tooltips.
        self.circles = [row for row in self.rows("circles") if "tip" in row]
        self.named = {row["tip"]["title"]: row for row in self.circles}

    def rows(self, *layers):
        return [row for layer in layers for row in self.layers.get(layer, [])]

    def nearest(self, x, y):
        """The circle whose edge or middle is nearest."""

        def distance(circle):
            from_middle = math.hypot(circle["x"] - x, circle["y"] - y)
            return min(from_middle, abs(from_middle - radius(circle)))

        return min(self.circles, key=distance)

    def ends(self, line):
        return tuple(self.nearest(line[x], line[y])["tip"]["title"] for x, y in (("x", "y"), ("x2", "y2")))

    def lines(self, layer="links"):
        return [row for row in self.rows(layer) if "tip" in row]

    def pairs(self, layer="links"):
        """The names at the ends of each line, by where it lies."""
        rows = self.rows(layer) if layer.startswith("marked") else self.lines(layer)
        return {frozenset(self.ends(row)) for row in rows}


def radius(circle):
    return math.sqrt(circle["size"]) / 2


def pairs_of(edges):
    return {frozenset(map(str, edge[:2])) for edge in edges}


def planted_edges(sizes, inside, outside, seed=0):
    """About so many links from each node into its group and anywhere, and each node's group."""
    random, group = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    bounds, nodes = np.cumsum([0, *sizes]), np.arange(len(group))
    ends = [random.integers(bounds[group], bounds[group + 1]) for _ in range(inside)]
    ends += [random.integers(0, len(group), len(group)) for _ in range(outside)]
    edges = {
        (min(a, b), max(a, b)) for other in ends for a, b in zip(nodes.tolist(), other.tolist(), strict=True) if a != b
    }
    return sorted(edges), group


def planted_graph(sizes, inside=4, outside=1, **attributes):
    edges, group = planted_edges(sizes, inside, outside)
    nodes = {"node": list(map(str, range(len(group)))), "team": [f"t{each}" for each in group], **attributes}
    return graph_of(edges, nodes), edges, group


def hostile_graph():
    nodes = {"node": [HOSTILE, "b"], HOSTILE: [HOSTILE, "y"], "image": ["picture.png", "picture.png"]}
    return graph_of([(HOSTILE, "b")], nodes, layer_name=HOSTILE)
