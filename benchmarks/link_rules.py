"""link_rules: held-out links beside predict_links, inference beside PSL, and growth with size.

PSL is the Java runtime in the package pslpython, and needs `java`.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, roc_auc_score

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command

WRITTEN = "2: advice implies {0}; 0.1: {0}(A, C) and {0}(C, B) implies {0}(A, B); 1: {0}(B, A) implies {0}(A, B)"
IN_PSL = [
    "2: Advice(A, B) -> Friend(A, B) ^2",
    "0.1: Friend(A, C) & Friend(C, B) & (A != B) -> Friend(A, B) ^2",
    "1: Friend(B, A) -> Friend(A, B) ^2",
    "1: !Friend(A, B) ^2",
]


def public(name: str, data: Path) -> pm.Graph:
    if name == "Lazega":
        return pm.load(":memory:", edges=data / "lazega/Lazega-Law-Firm_multiplex.edges", directed=True)
    return pm.load(":memory:", edges=data / "aucs/aucs.mpx", split={"group": "/"})


def generated(size: int, path: str | Path = ":memory:") -> pm.Graph:
    """Two layers of 5 links a node, mostly within teams of 20."""
    random = np.random.default_rng(size)
    sources = random.integers(0, size, 10 * size)
    near = sources // 20 * 20 + random.integers(0, 20, len(sources))
    targets = np.where(random.random(len(sources)) < 0.8, near, random.integers(0, size, len(sources)))
    edges = pl.DataFrame({"source": sources, "target": targets, "layer": ["advice", "friendship"] * (5 * size)})
    return pm.load(path, edges=edges.filter(sources != targets).unique(), directed=True)


def held_out(graph: pm.Graph, layer: str, seed: int) -> tuple[pm.Graph, pl.DataFrame, list[bool]]:
    """Without direction, as predict_links has it, and with a fifth of the layer's pairs hidden."""
    ends = {"source": pl.min_horizontal("source", "target"), "target": pl.max_horizontal("source", "target")}
    edges = graph.edges().select("layer", **ends).filter(pl.col("source") != pl.col("target")).unique().sort(pl.all())
    own = edges.filter(pl.col("layer") == layer)
    hidden = own.sample(fraction=0.2, seed=seed)
    lost, linked = (set(rows.drop("layer").rows()) for rows in (hidden, own))
    pairs = [pair for pair in combinations(sorted(graph.node_ids), 2) if pair in lost or pair not in linked]
    rest = pm.load(":memory:", edges=edges.join(hidden, edges.columns, "anti"), nodes=graph.nodes())
    return rest, pl.DataFrame(pairs, ["source", "target"], orient="row"), [pair in lost for pair in pairs]


def quality(data: Path, seeds: int) -> None:
    print_header(
        "Layer", "Chance", "Resource allocation", "Written rules", "Their weights learnt", "Proposed", "Boosting"
    )
    for name, layer, other in [
        ("Lazega", "friendship", "advice"),
        ("Lazega", "advice", "co-work"),
        ("AUCS", "work", "lunch"),
        ("AUCS", "lunch", "work"),
    ]:
        graph, figures = public(name, data), []
        written = [f"{other} implies {layer}", f"{layer}(A, C) and {layer}(C, B) implies {layer}(A, B)"]
        for seed in range(seeds):
            rest, pairs, truth = held_out(graph, layer, seed)
            results = [
                pm.predict_links(rest, layer=layer, pairs=pairs, method="resource_allocation"),
                pm.link_rules(rest, pairs=pairs, rules=[f"1: {rule}" for rule in written]),
                pm.link_rules(rest, pairs=pairs, rules=written),
                pm.link_rules(rest, layer=layer, pairs=pairs),
                pm.predict_links(rest, layer=layer, pairs=pairs),
            ]
            scores = [np.zeros(len(truth)), *(result.table["score"] for result in results)]
            figures.append([(average_precision_score(truth, each), roc_auc_score(truth, each)) for each in scores])
        print_row([f"{name}, {layer}", *(f"{a:.2f} / {b:.2f}" for a, b in np.mean(figures, axis=0))])


def processor_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children, so that neither side gains from its number of threads."""
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def in_psl(graph: pm.Graph, folder: Path) -> tuple[float, pl.DataFrame]:
    edges = graph.edges().filter(pl.col("source") != pl.col("target"))
    tables = {
        name: edges.filter(pl.col("layer") == name).select("source", "target") for name in ("advice", "friendship")
    }
    every = pl.DataFrame(list(permutations(graph.node_ids, 2)), ["source", "target"], orient="row")
    tables["open"] = every.join(tables["friendship"], every.columns, "anti")
    for name, table in tables.items():
        table.write_csv(folder / name, include_header=False, separator="\t")
    predicates = {
        "Advice/2": {"observations": [str(folder / "advice")]},
        "Friend/2": {"observations": [str(folder / "friendship")], "targets": [str(folder / "open")]},
    }
    options = {"runtime.inference.output.results.dir": str(folder), "runtime.log.level": "ERROR"}
    (folder / "model.json").write_text(json.dumps({"rules": IN_PSL, "predicates": predicates, "options": options}))
    jar = Path(find_spec("pslpython").origin).with_name("psl-runtime.jar")
    command = ["java", "-cp", jar, "org.linqs.psl.runtime.Runtime", folder / "model.json"]
    seconds = processor_seconds(lambda: subprocess.run(command, check=True, capture_output=True, cwd=folder))
    schema = {"source": pl.String, "target": pl.String, "psl": pl.Float64}
    return seconds, pl.read_csv(folder / "FRIEND.txt", separator="\t", has_header=False, schema=schema)


def speed(data: Path | None, folder: Path) -> None:
    print_header("Network", "Unknowns", "PSL s", "Python s", "SQL s", "Command s", "Largest difference")
    graphs = {"Generated, 40 nodes": generated(40)} | ({"Lazega": public("Lazega", data)} if data else {})
    rules = WRITTEN.format("friendship")
    for place, (name, source) in enumerate(graphs.items()):
        path = folder / f"{place}.duckdb"
        graph = pm.load(path, edges=source.edges(), directed=True)
        peer, theirs = in_psl(graph, folder)
        calls = [
            partial(pm.link_rules, graph, rules=rules),
            partial(graph.sql, f"FROM link_rules(rules := '{rules}')"),
            partial(time_command, "link-rules", path, "--rules", rules),
        ]
        scores = pm.link_rules(graph, rules=rules, pairs=theirs).table["score"]
        gap = float((scores - theirs["psl"]).abs().max())
        print_row([name, theirs.height, peer, *map(processor_seconds, calls), gap])


def _timed(size: int) -> list[float]:
    graph = generated(size)
    options = [{"rules": WRITTEN.format("friendship")}, {"layer": "friendship"}]
    return [best_of(lambda each=each: pm.link_rules(graph, **each), repeats=1).seconds for each in options]


def growth(sizes: list[int]) -> None:
    print_header("Nodes", "Edges drawn", "Given weights s", "Proposed and learnt s", "Peak MB")
    for size in sizes:
        seconds, peak = in_fresh_process(_timed, size)
        print_row([size, 10 * size, *seconds, round(peak)])


if __name__ == "__main__":
    parser = parser_of(__doc__, ["quality", "speed", "growth"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments, data = parser.parse_args(), data_folder()
    if "quality" in arguments.only and data:
        quality(data, arguments.seeds)
    if "speed" in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            speed(data, Path(scratch))
    if "growth" in arguments.only:
        growth(arguments.sizes)
