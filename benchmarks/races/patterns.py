"""Races of the searches for descriptions, and of QAP."""

import json
import os
import subprocess
import sys
import venv
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.inputs.tables import adult_table, marked_people, planted_table, table_database
from benchmarks.races.race import (
    Lap,
    MissingInputError,
    Race,
    equal_within,
    from_file,
    on_open_graph,
    public_data,
    scored,
)

TEXTBOOK_COMMUNITIES = {"k": 20, "min_size": 10, "max_length": 5, "keep_redundant": True}
_TEXTBOOK_SUBGROUPS = {"k": 20, "a": 1, "min_size": 1, "keep_redundant": True}
_PEER_PACKAGES = ("pysubgroup", "sd4py", "numba", "pyarrow<20", "setuptools<80", "pandas<3")
_TABLES = {
    "adult": lambda: adult_table(public_data()),
    "T1M": partial(planted_table, 1_000_000),
    "P50k": partial(marked_people, 50_000),
}
_OTHER_TARGET = {"binary": "numeric", "numeric": "binary"}


def _qualities(result: pm.Result) -> list[float]:
    return result.table["quality"].to_list()


def _baseline() -> ModuleType:
    """No other COMODO can be installed, so the peer is a plain exhaustive search in numba.

    Its `generate(folder, nodes)` writes `edges.parquet` and `tags.parquet`, and its `search(folder, quality,
    max_length=5)` returns the 20 best qualities of communities with 10 nodes or more.
    """
    if not (file := os.environ.get("PLEXMINE_COMODO_BASELINE")):
        raise MissingInputError("needs the baseline's Python file in PLEXMINE_COMODO_BASELINE")
    sys.dont_write_bytecode = True
    sys.path.append(str(Path(file).parent))
    return import_module(Path(file).stem)


def tagged_database() -> Path:
    """A10M, with the baseline's Parquet files beside it."""
    path = work_folder() / "A10M" / "network.duckdb"
    baseline = _baseline()
    if not path.exists():
        baseline.generate(path.parent, 1_000_000)
        pm.load(path, edges=path.with_name("edges.parquet"), tags=path.with_name("tags.parquet"))
    return path


def _comodo_race(quality: str) -> Race:
    def baseline() -> Lap:
        search, small = _baseline().search, work_folder() / "A10M" / "small"
        _baseline().generate(small, 1000)
        search(small, quality)  # compiles
        return Lap(partial(search, tagged_database().parent, quality), list)

    return Race(
        f"`comodo` with {quality}, from the file",
        "A10M",
        from_file(tagged_database, partial(pm.comodo, quality=quality, **TEXTBOOK_COMMUNITIES), _qualities),
        {"a plain compiled search": baseline},
        equal_within(1e-9),
        headline=quality == "modularity",
        patience=60,
    )


def _table(name: str) -> Path:
    return table_database(name, _TABLES[name])


def _peers_python() -> Path:
    folder = work_folder() / "subgroup-peers"
    python, installed = folder / "bin" / "python", folder / "installed"
    if not installed.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_PEER_PACKAGES], check=True)
        installed.touch()
    return python


def _subgroup_peer(peer: str, name: str, target: str) -> Lap:
    table = work_folder() / f"table-{name}-{target}.parquet"
    if not table.exists():
        _TABLES[name]().drop(_OTHER_TARGET[target]).write_parquet(table)
    command = [_peers_python(), "-P", Path(__file__).with_name("subgroup_peers.py"), peer, table, target]
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    if not child.stdout.readline():
        raise MissingInputError(f"this fails (sd4py needs Java): {' '.join(map(str, command))}")

    def search() -> str:
        print(file=child.stdin, flush=True)
        return child.stdout.readline()

    return Lap(search, json.loads, child.pid)


def _subgroups_race(name: str, target: str, peers: list[str], *, in_memory: bool = False) -> Race:
    """The peers' table is always in memory, and in their own form."""
    search = partial(pm.subgroups, target=target, ignore=[_OTHER_TARGET[target]], **_TEXTBOOK_SUBGROUPS)

    return Race(
        f"`subgroups`, {target} target, {'table in memory' if in_memory else 'from the file (the peer from memory)'}",
        name,
        (on_open_graph if in_memory else from_file)(partial(_table, name), search, _qualities),
        {peer: partial(_subgroup_peer, peer, name, target) for peer in peers},
        equal_within(1e-6),
        headline=(name, target) == ("T1M", "binary"),
        patience=25 if target == "binary" else 15,
    )


def _two_layers(nodes: int) -> list[pl.DataFrame]:
    edges = planted_network(nodes)[0]
    return [edges.sample(fraction=0.5, seed=seed).with_columns(layer=pl.lit(str(seed))) for seed in (1, 2)]


def _qap_race(name: str, nodes: int) -> Race:
    def database() -> Path:
        path = work_folder() / f"{name}.duckdb"
        if not path.exists():
            pm.load(path, edges=pl.concat(_two_layers(nodes)), nodes=pl.DataFrame({"node": range(nodes)}))
        return path

    def scikit_bio() -> Lap:
        from skbio import DistanceMatrix
        from skbio.stats.distance import mantel

        matrices = np.zeros((2, nodes, nodes))
        for matrix, layer in zip(matrices, _two_layers(nodes), strict=True):
            matrix[layer["source"], layer["target"]] = matrix[layer["target"], layer["source"]] = 1
        return Lap(partial(mantel, *map(DistanceMatrix, matrices), permutations=999), lambda test: test[0])

    ours = on_open_graph(database, partial(pm.qap, permutations=999), lambda result: result.table["correlation"][0])
    return Race("`qap`, 999 permutations", name, ours, {"scikit-bio": scikit_bio}, equal_within(1e-9))


def _decision_trees() -> Lap:
    """One tree of 10 leaves for each community, on all cores."""
    from joblib import Parallel, delayed
    from sklearn.metrics import f1_score
    from sklearn.tree import DecisionTreeClassifier

    people = _TABLES["P50k"]()
    features = np.asfortranarray(people.drop("community").to_dummies().to_numpy(), np.float32)
    inside = [(people["community"] == each).to_numpy() for each in people["community"].unique()]

    def fit() -> list[DecisionTreeClassifier]:
        trees = (delayed(DecisionTreeClassifier(max_leaf_nodes=10).fit)(features, each) for each in inside)
        return Parallel(-1, prefer="threads")(trees)

    def mean_f1(trees: list[DecisionTreeClassifier]) -> float:
        return np.mean([f1_score(each, tree.predict(features)) for each, tree in zip(inside, trees, strict=True)])

    return Lap(fit, mean_f1)


RACES = [
    *map(_comodo_race, ("modularity", "segregation", "inverse_odf")),
    _subgroups_race("T1M", "binary", ["sd4py BSD"]),
    _subgroups_race("T1M", "numeric", ["pysubgroup DFS"]),
    _subgroups_race("adult", "binary", ["sd4py BSD", "pysubgroup Apriori"]),
    _subgroups_race("adult", "binary", ["sd4py BSD", "pysubgroup Apriori"], in_memory=True),
    _subgroups_race("adult", "numeric", ["pysubgroup Apriori"]),
    Race(
        "`explain_communities`, from the file (the peer from memory)",
        "P50k",
        from_file(
            partial(_table, "P50k"),
            partial(pm.explain_communities, partition="community"),
            lambda result: result.table["f1"].fill_null(0).mean(),
        ),
        {"scikit-learn's trees": _decision_trees},
        scored("Mean F1"),
    ),
    _qap_race("Q500", 500),
    _qap_race("Q2k", 2000),
]
