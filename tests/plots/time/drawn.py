"""The data behind a picture's layers, and small networks with times."""

from datetime import datetime

import polars as pl

from tests.support.graphs import graph_of


class Drawn:
    def __init__(self, result, kind=None):
        self.spec = result.plot(kind).to_dict()
        self.title, self.subtitle = (" ".join(self.spec["title"].get(key, [])) for key in ("text", "subtitle"))

    def layers(self, name):
        """The rows of each layer that draws the series of this name."""
        return [pl.DataFrame(self.spec["datasets"][data["name"]]) for data in _data_of(self.spec, name, None)]

    def __getitem__(self, name):
        return self.layers(name)[0]

    @property
    def rows(self):
        return sum(map(len, self.spec["datasets"].values()))


def _data_of(spec, name, inherited):
    data = spec.get("data", inherited)
    if spec.get("description") == name:
        yield data
    for key in ("layer", "concat", "hconcat", "vconcat"):
        for inner in spec.get(key, []):
            yield from _data_of(inner, name, data)


def timed(edges, **options):
    return graph_of(edges, columns=("source", "target", "time"), **options)


def milliseconds(time):
    return round((time - datetime(1970, 1, 1)).total_seconds() * 1000)
