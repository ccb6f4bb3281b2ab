"""Networks of awkward shapes. All have the same attributes, times and several layers, so that every analysis runs."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import data_folder

_SEED = 77
_SECONDS = 5 * 365 * 86_400


def database(shape: str, edges: int) -> Path:
    """A file of one of `SHAPES` with about this many edges, kept between runs."""
    path = work_folder() / f"shape-{shape}-{edges}.duckdb"
    if not path.exists():
        pm.load(path, **SHAPES[shape](edges, np.random.default_rng([_SEED, edges])))
    return path


def _hubs(count: int, random: np.random.Generator) -> dict[str, Any]:
    """Directed and weighted, in three layers, with hubs that grow with the network."""
    edges, group = planted_network(count // 8, degree=16, mixing=0.35, seed=_SEED, largest_hub=count / 200)
    edges = pl.DataFrame(random.permuted(edges.to_numpy(), axis=1), edges.columns)
    edges = _events(edges, 3, random).with_columns(weight=random.lognormal(size=edges.height))
    return {"edges": edges, "nodes": _people(group, random), "directed": True}


def _islands(count: int, random: np.random.Generator) -> dict[str, Any]:
    """Components of 2 to 40 nodes beside one with a fifth of them, in two layers. The ids have 70 characters."""
    size = count // 3
    sizes = np.r_[size // 5, 2 + (39 ** random.random(size // 2) - 1).astype(int)]
    bounds = np.unique(np.minimum(np.cumsum([0, *sizes]), size))
    group = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    source = random.integers(0, size, count)
    target = random.integers(bounds[group[source]], bounds[group[source] + 1])
    edges = _events(pl.DataFrame({"source": source, "target": target}), 2, random)

    def long_id(column: str) -> pl.Expr:
        return pl.format("urn:example:registry:accounts:region-{}:holder:{}", pl.col(column) % 97, _padded(column))

    nodes = _people(group, random).with_columns(node=long_id("node"))
    return {"edges": edges.with_columns(source=long_id("source"), target=long_id("target")), "nodes": nodes}


def _layers(count: int, random: np.random.Generator) -> dict[str, Any]:
    """Undirected and unweighted, in 100 layers of very different sizes."""
    edges, group = planted_network(count // 15, degree=30, mixing=0.2, seed=_SEED + 1)
    return {"edges": _events(edges, 100, random), "nodes": _people(group, random)}


def _votes(count: int, random: np.random.Generator) -> dict[str, Any]:
    """Users who rate and tag items, of which a few get most votes."""
    users, items = count // 20, count // 50
    source = (users * random.random(count) ** 2).astype(int)
    target = (items * random.random(count) ** 3).astype(int)
    rating = np.clip(np.rint(3 + random.normal(size=items)[target] + random.normal(size=count) / 2), 1, 5)
    tag = (target + random.zipf(1.6, count)) % max(20, count // 200)
    edges = pl.DataFrame({"source": source, "target": users + target, "weight": rating, "tag": tag})
    edges = _events(edges, 1, random).with_columns(tag=pl.format("t{}", "tag")).drop("channel")
    kinds = np.where(np.arange(users + items) < users, "user", "item")
    return {
        "edges": edges,
        "nodes": _people(np.arange(users + items) // 50, random).with_columns(kind=kinds),
        "directed": True,
    }


def _real(count: int, random: np.random.Generator) -> dict[str, Any]:
    """A sample of the edges of facebook-pages, in three layers, with attributes that follow its communities."""
    graph = load_network("facebook-pages", data_folder())
    communities = pm.leiden(graph).table.sort(pl.col("node").cast(pl.Int64))["community"].to_numpy()
    edges = graph.edges().select(pl.col("source", "target").cast(pl.Int64)).sort("source", "target")
    edges = edges.sample(fraction=1, shuffle=True, seed=_SEED).head(count)
    return {"edges": _events(edges, 3, random), "nodes": _people(communities, random)}


SHAPES: dict[str, Callable[[int, np.random.Generator], dict[str, Any]]] = {
    "hubs": _hubs,
    "islands": _islands,
    "layers": _layers,
    "votes": _votes,
    "real": _real,
}


def _padded(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.zfill(24)


def _events(edges: pl.DataFrame, layers: int, random: np.random.Generator) -> pl.DataFrame:
    count = edges.height
    seconds = pl.Series((_SECONDS * np.sqrt(random.random(count))).astype(np.int64))
    return edges.with_columns(
        layer=pl.format("l{}", pl.Series((layers * random.random(count) ** 2).astype(int))),
        time=datetime(2015, 1, 1) + pl.duration(seconds=seconds),
        channel=pl.Series(["mail", "phone", "chat"]).gather(random.integers(0, 3, count)),
    )


def _people(group: np.ndarray, random: np.random.Generator) -> pl.DataFrame:
    """Attributes that follow the groups, more or less. A tenth of the teams is missing."""
    count = len(group)

    def mostly(values: int) -> pl.Series:
        own = random.integers(0, values, group.max() + 1)[group]
        return pl.Series(np.where(random.random(count) < 0.7, own, random.integers(0, values, count)))

    tags = [mostly(60), mostly(60), pl.Series(random.zipf(1.5, count) % 200)]
    return pl.select(
        node=pl.int_range(count),
        team=pl.when(pl.Series(random.random(count) < 0.9)).then(pl.format("team {}", mostly(12))),
        city=pl.format("city {}", mostly(40)),
        age=pl.Series(random.integers(18, 70, count)),
        score=mostly(5) + pl.Series(random.normal(size=count)),
        remote=mostly(2) == 1,
        skills=pl.concat_list(pl.format("s{}", each) for each in tags).list.unique().list.sort(),
    )
