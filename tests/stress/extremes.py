"""The contract's firm, pushed to extremes. It keeps its layers and times, so that every analysis gets to work."""

from datetime import datetime
from functools import cache

import numpy as np
import polars as pl

import plexmine as pm
from tests.contract.networks import firm

_ROW = pl.int_range(pl.len())
# Names that results, internal tables, SQL or polars use for something else.
_ODD_NAMES = [
    *("community", "size", "count", "index", "len", "value", "score2", "quality", "description", "degree", "rank"),
    *("literal", "key", "label", "name", "id", "n", "e", "nodes", "edges", "members", "position", "row", "select"),
    *("*", "^.*$", "a.b", "a b", "a[0]", "$k", "{x}", "%s", "\\", "'", "`", "a\nb", "-- c", "/*", "?", "1", "é漢😀"),
]


def _weighing(weight):
    return lambda edges, nodes: (edges.with_columns(weight=weight), nodes)


def _linking(pairs, count=60):
    def change(edges, nodes):
        rows = edges.sample(len(pairs), with_replacement=True, seed=1)
        ends = {end: pl.Series([f"n{pair[place]}" for pair in pairs]) for place, end in enumerate(("source", "target"))}
        return rows.with_columns(**ends), nodes.head(count)

    return change


def _with_odd_names(edges, nodes):
    kinds = [pl.col("team"), pl.col("age"), pl.col("skills"), pl.col("remote")]
    more = {name: kinds[place % 4].shuffle(place) for place, name in enumerate(_ODD_NAMES)}
    on_edges = {name: pl.col("channel").shuffle(1) for name in ("count", "*", "^.*$", "a.b", "$k", "node", "index")}
    return edges.with_columns(**on_edges), nodes.with_columns(**more)


def _with_odd_ids(edges, nodes):
    odd = dict(
        zip((f"n{index}" for index in range(5, 60)), ["NULL", "nan", "a,b", "x" * 5000, *_ODD_NAMES], strict=False)
    )
    return edges.with_columns(pl.col("source", "target").replace(odd)), nodes.with_columns(pl.col("node").replace(odd))


def _valuing(**columns):
    return lambda edges, nodes: (edges, nodes.with_columns(**columns))


def _gaps(column, kept):
    return pl.when(kept > _ROW).then(pl.col(column))


EXTREMES = {
    "weights of zero": _weighing(0.0),
    "some weights of zero": _weighing(pl.col("weight") * (_ROW % 3 > 0)),
    "negative weights": _weighing(-pl.col("weight")),
    "weights that cancel": _weighing(1.0 - 2 * (_ROW % 2)),
    "large weights": _weighing(pl.col("weight") * 1e27),
    "very large weights": _weighing(pl.col("weight") * 1e98),
    "very small weights": _weighing(pl.col("weight") * 1e-98),
    "huge weights": _weighing(pl.col("weight") * 1e300),
    "tiny weights": _weighing(pl.col("weight") * 1e-300),
    "weights of every size": _weighing(10.0 ** (_ROW % 61 - 30)),
    "one node": _linking([(0, 0)] * 20, 1),
    "one pair": _linking([(0, 1)] * 40, 2),
    "only loops": _linking([(node, node) for node in range(60)] * 2),
    "complete": _linking([(a, b) for a in range(12) for b in range(12) if a != b] * 4, 12),
    "star": _linking([(0, node) for node in range(1, 60)] * 3),
    "path": _linking([(node - 1, node) for node in range(1, 60)] * 3),
    "one instant": lambda edges, nodes: (edges.with_columns(time=datetime(2020, 1, 1)), nodes),
    "some times missing": lambda edges, nodes: (edges.with_columns(time=_gaps("time", 200)), nodes),
    "odd attribute names": _with_odd_names,
    "odd ids": _with_odd_ids,
    "constant attributes": _valuing(team=pl.lit("red"), age=30, score=1.5, remote=True, skills=pl.lit(["go"])),
    "attributes nearly all missing": _valuing(**{name: _gaps(name, 1) for name in ("team", "age", "score", "skills")}),
    "huge attributes": _valuing(score=pl.col("score") * 1e300, age=pl.col("age") * 2**56),
    "infinite attributes": _valuing(score=pl.when(_ROW > 2).then("score").otherwise(np.inf)),
}


@cache
def extreme_network(kind):
    edges, nodes = EXTREMES[kind](*firm())
    return pm.load(":memory:", edges=edges, nodes=nodes, directed=["advice"])
