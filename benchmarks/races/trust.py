"""Reputation and NetProbe, beside plain numpy and scipy versions of them."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.inputs.trust import generated_votes, vote_graph, with_rings
from benchmarks.races.race import Lap, Race, equal_within, on_open_graph, scored
from benchmarks.races.trust_peers import numpy_propagation, scipy_filtering, vote_matrices

_VOTES = {"48k votes": 100_000, "870k votes": 1_000_000, "10M votes": 10_000_000}
"""How many are drawn. Among few raters and items, many fall on the same pair."""
_TRADES = 100_000


def _vote_file(count: int) -> Path:
    path = work_folder() / f"votes-{count}.duckdb"
    if not path.exists():
        vote_graph(generated_votes(count // 100, count // 500, count * 21 // 20, seed=7).head(count), path)
    return path


def _scipy_reputation(count: int) -> Lap:
    with pm.open(_vote_file(count)).reading() as connection:
        raters, items, votes = (
            connection.sql("SELECT source_key, target_key, weight FROM store.edges").fetchnumpy().values()
        )
    return Lap(partial(scipy_filtering, *vote_matrices(raters - raters.min(), items - items.min(), votes)), np.sort)


def _trade_file() -> Path:
    """With a ring to every 10,000 trades, whose members are in a Parquet file of the same name."""
    path = work_folder() / f"trades-{_TRADES}.duckdb"
    if not path.exists():
        trades, members = with_rings(planted_network(_TRADES // 10, seed=7)[0], _TRADES // 10_000, seed=7)
        members.write_parquet(path.with_suffix(".parquet"))
        pm.load(path, edges=trades)
    return path


def _recall(nodes: pl.Series, believed: np.ndarray) -> float:
    fraudsters = pl.read_parquet(_trade_file().with_suffix(".parquet")).filter(state="fraud")["node"]
    return len(set(fraudsters) & set(nodes.filter(believed))) / len(fraudsters)


def _numpy_netprobe() -> Lap:
    graph = pm.open(_trade_file())
    run = partial(numpy_propagation, graph.to_scipy()[0])
    return Lap(run, lambda beliefs: _recall(graph.node_ids, beliefs.argmax(axis=1) == 0))


RACES = [
    *(
        Race(
            "`reputation`",
            name,
            on_open_graph(
                partial(_vote_file, count),
                lambda graph: pm.reputation(graph),
                lambda found: np.sort(found.table["rating"]),
            ),
            {"scipy": partial(_scipy_reputation, count)},
            equal_within(1e-5),
        )
        for name, count in _VOTES.items()
    ),
    Race(
        "`netprobe`",
        "100k trades",
        on_open_graph(
            _trade_file,
            lambda graph: pm.netprobe(graph).table,
            lambda table: _recall(table["node"], (table["state"] == "fraud").to_numpy()),
        ),
        {"numpy": _numpy_netprobe},
        scored("Fraudsters found", ".0%"),
    ),
]
