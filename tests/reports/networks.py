"""Networks in which it is known what there is to find."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

import plexmine as pm

MARKUP = "</script><img src=x onerror=alert(1)>"
START = datetime(2021, 1, 1)


def noise(seed, *, nodes=150, edges=900, layers=2, weights=None, hubs=False, two_mode=False, directed=False):
    """Links, layers, weights, times and attributes that have nothing to do with each other."""
    random = np.random.default_rng(seed)
    pull = 1 + random.pareto(2, nodes) if hubs else np.ones(nodes)
    source, target = random.choice(nodes, (2, edges), p=pull / pull.sum())
    table = {
        "source": source,
        "target": target,
        "layer": random.choice(list("abcde"[:layers]), edges),
        "time": [START + timedelta(hours=int(hour)) for hour in random.integers(0, 24 * 200, edges)],
    } | ({"weight": random.choice(weights, edges)} if weights else {})
    if two_mode:
        kinds = {"source_kind": "user", "target_kind": "film"}
        return pm.load(":memory:", edges=pl.DataFrame(table), directed=directed, **kinds)
    people = {
        "node": range(nodes),
        "team": random.choice(list("pqrstu"), nodes),
        "age": random.integers(20, 70, nodes),
        "tags": [[tag for tag in "vwxyz" if random.random() < 0.3] for _ in range(nodes)],
    }
    return pm.load(":memory:", edges=pl.DataFrame(table), nodes=pl.DataFrame(people), directed=directed)


def eventful(path=":memory:", name="x", *, distrust=False):
    """Four teams that keep to themselves in two similar layers. People join over time, and one writes to all on a day.

    The hub, a layer, the attribute and a team are all called `name`.
    """
    random = np.random.default_rng(0)
    ids = np.array([name, *(f"n{number}" for number in range(1, 120))])
    day = random.uniform(0, 200, 2400)
    present = np.minimum(12 + day * 0.7, 120).astype(int) // 4
    team = random.integers(0, 4, len(day))
    source, target = (4 * random.integers(0, present) + team for _ in range(2))
    rows = [(s, t, layer, d) for s, t, d in zip(source, target, day, strict=True) for layer in (name, "a, b")]
    rows = [row for row in rows if random.random() < 0.7] + [(0, other, name, 170.5) for other in range(1, 120)] * 2
    edges = pl.DataFrame(
        [(ids[s], ids[t], layer, START + timedelta(days=d)) for s, t, layer, d in rows],
        ["source", "target", "layer", "time"],
        orient="row",
    )
    if distrust:
        edges = edges.with_columns(weight=pl.when(pl.col("target") == "n5").then(-5).otherwise(2))
    nodes = pl.DataFrame({"node": ids, name: [name, "green", "blue", "grey"] * 30})
    return pm.load(path, edges=edges, nodes=nodes, directed=distrust)
