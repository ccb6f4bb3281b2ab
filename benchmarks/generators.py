"""The generators and the fits beside their peers.

python -m benchmarks.generators [--only PART,...] [--scale 0.01]
"""

import math
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, run_command

SNAP_INITIATOR = "0.964 0.577; 0.577 0.061"
SNAP_SECONDS = 33.1
"""Recorded from SNAP's C++ kronfit on the machine of the published figures. No package provides that program."""

_INITIATOR = np.array([[0.9, 0.6], [0.6, 0.14]])
_PLANTED = [
    ("0.9 0.6; 0.6 0.2", 13),
    ("0.98 0.58; 0.58 0.06", 14),
    ("0.9 0.7; 0.5 0.2", 12),
    ("0.8 0.6; 0.5 0.3", 13),
    ("0.99 0.45; 0.45 0.4", 13),
    ("0.95 0.6 0.3; 0.6 0.5 0.2; 0.3 0.2 0.1", 8),
    ("0.95 0.35; 0.35 0.6", 13),
    ("0.99 0.35; 0.35 0.9", 11),
    ("0.9 0.3; 0.3 0.7", 11),
]


def edge_count(name: str, options: dict[str, Any]) -> int:
    """Draws all edges and keeps them, as a peer does."""
    return sum(len(batch.source) for batch in list(getattr(pm, name)(**options).batches()))


def kronecker(scale: float) -> None:
    import networkit

    power = 20 + round(math.log(scale, _INITIATOR.sum()))
    options = {"initiator": _INITIATOR.tolist(), "power": power, "directed": True}
    flags = [f"--initiator={options['initiator']}", f"--power={power}", "--directed"]
    call = f"kronecker(initiator := {options['initiator']}, power := {power}, directed := true)"
    factor = round(_INITIATOR.sum() ** power / 2**power)
    peer = best_of(
        networkit.generators.RmatGenerator(power, factor, *_INITIATOR.ravel() / _INITIATOR.sum()).generate, 1
    )
    print(f"networkit: {peer.value.numberOfEdges():,} edges in {peer.seconds:.3g} s")
    graph = pm.erdos_renyi().to_graph()
    with tempfile.TemporaryDirectory() as folder:
        names = (Path(folder, str(number)) for number in range(100))

        def command(*arguments: object) -> None:
            run_command("kronecker", *flags, *arguments)

        ways: dict[str, Callable[[], object]] = {
            "Arrays of node numbers": lambda: edge_count("kronecker", options),
            "Table of ids": lambda: pm.kronecker(**options).table,
            "Database in memory": lambda: pm.kronecker(**options).to_graph(),
            "Database file": lambda: pm.kronecker(**options).to_graph(next(names)),
            "Parquet file": lambda: pm.kronecker(**options).write(f"{next(names)}.parquet"),
            "SQL, counting the rows": lambda: graph.sql(f"SELECT count(*) FROM {call}"),
            "Command, database file": lambda: command(next(names)),
            "Command, Parquet file": lambda: command("--output", f"{next(names)}.parquet"),
        }
        print_header(f"Kronecker, {edge_count('kronecker', options):,} edges", "Seconds", "Speed-up")
        for name, way in ways.items():
            seconds = best_of(way, budget=2).seconds
            print_row([name, seconds, peer.seconds / seconds])


def others(scale: float) -> None:
    import igraph
    import networkit

    peers, nodes = networkit.generators, int(500_000 * scale)
    degrees = pm.chung_lu(nodes=nodes)["nodes"]["expected_degree"].round().to_numpy()
    few = nodes // 5

    def lfr() -> Any:
        model = peers.LFRGenerator(nodes // 2)
        model.generatePowerlawDegreeSequence(15, 200, -2.5).generatePowerlawCommunitySizeSequence(300, 900, -1)
        return model.setMu(0.2).generate()

    jobs: list[tuple[str, dict[str, Any], dict[str, Callable[[], Any]]]] = [
        (
            "erdos_renyi",
            {"nodes": nodes},
            {
                "networkit": lambda: peers.ErdosRenyiGenerator(nodes, 10 / nodes).generate(),
                "igraph": lambda: igraph.Graph.Erdos_Renyi(nodes, 10 / nodes),
            },
        ),
        (
            "small_world",
            {"nodes": nodes},
            {
                "networkit": lambda: peers.WattsStrogatzGenerator(nodes, 5, 0.1).generate(),
                "igraph": lambda: igraph.Graph.Watts_Strogatz(1, nodes, 5, 0.1),
            },
        ),
        (
            "preferential_attachment",
            {"nodes": nodes},
            {
                "networkit": lambda: peers.BarabasiAlbertGenerator(5, nodes).generate(),
                "igraph": lambda: igraph.Graph.Barabasi(nodes, 5),
            },
        ),
        (
            "chung_lu",
            {"degrees": degrees},
            {
                "networkit": lambda: peers.ChungLuGenerator(degrees.astype(int).tolist()).generate(),
                "igraph": lambda: igraph.Graph.Chung_Lu(degrees.tolist(), loops=False),
            },
        ),
        (
            "forest_fire",
            {"nodes": few},
            {"igraph": lambda: igraph.Graph.Forest_Fire(few, 0.37, 0.32 / 0.37, directed=True)},
        ),
        ("planted", {"nodes": nodes // 2, "communities": nodes // 1100, "max_degree": 200}, {"networkit's LFR": lfr}),
    ]
    print_header("Generator", "Edges", "Arrays", "Database in memory", "Peers", "Speed-up of arrays", "of the database")
    for name, options, rivals in jobs:
        ours = best_of(lambda name=name, options=options: edge_count(name, options), budget=1)
        stored = best_of(lambda name=name, options=options: getattr(pm, name)(**options).to_graph(), 2, 1).seconds
        times = {peer: best_of(work, 2, 0.7).seconds for peer, work in rivals.items()}
        listed, fastest = ", ".join(f"{peer} {seconds:.2g}" for peer, seconds in times.items()), min(times.values())
        print_row([name, f"{ours.value:,}", ours.seconds, stored, listed, fastest / ours.seconds, fastest / stored])


def _streamed(name: str, options: dict[str, Any], to_file: bool) -> tuple[int, float]:
    assert getattr(pm, name)().summary  # loads the kernels
    began = time.perf_counter()
    generated = getattr(pm, name)(**options)
    with tempfile.TemporaryDirectory() as folder:
        if to_file:
            generated.to_graph(Path(folder, "new.duckdb"))
        return generated.summary["edges"], time.perf_counter() - began


def scaling(scale: float) -> None:
    def sized(name: str, times: int) -> dict[str, Any]:
        nodes = int(200_000 * scale * times)
        power = round(math.log(25 * nodes, _INITIATOR.sum()))
        return {
            "kronecker": {"initiator": _INITIATOR.tolist(), "power": power, "directed": True},
            "forest_fire": {"nodes": nodes, "forward": 0.35, "backward": 0.2},
            "planted": {"nodes": nodes, "communities": nodes // 500},
            "mag": {"nodes": nodes, "attribute_count": round(math.log(10 / nodes, 0.38))},
        }.get(name, {"nodes": nodes})

    print_header("Generator", *["Edges", "Seconds", "MB"] * 2)
    names = ["erdos_renyi", "small_world", "preferential_attachment", "chung_lu", "forest_fire", "planted", "mag"]
    for name, to_file in [("kronecker", False), ("kronecker", True), *((name, False) for name in names)]:
        runs = (in_fresh_process(_streamed, name, sized(name, times), to_file) for times in (1, 10))
        cells = [cell for (edges, seconds), peak in runs for cell in (f"{edges:,}", seconds, round(peak))]
        print_row([name + ", into a file" * to_file, *cells])


def fits(scale: float) -> None:
    if data := data_folder():
        with tempfile.TemporaryDirectory() as folder:
            file = os.fspath(Path(folder, "routers.duckdb"))
            graph = pm.load(file, edges=data / "as20000102" / "as20graph.txt", directed=True)
            command = ["kronfit", file, "--loops"]
            ways: dict[str, Callable[[], Any]] = {
                "Python": lambda: pm.kronfit(graph, loops=True),
                "SQL": lambda: graph.sql("FROM kronfit(loops := true)"),
                "Command": lambda: run_command(*command),
            }
            print_header("kronfit on as20000102", "Seconds", f"Against SNAP's recorded {SNAP_SECONDS} s")
            for name, way in ways.items():
                seconds = best_of(way, 2).seconds
                print_row([name, seconds, SNAP_SECONDS / seconds])
    print_header("Analysis", *["Edges", "Seconds"] * 2)
    graphs = [pm.planted(nodes=int(nodes * scale), communities=8).to_graph() for nodes in (4000, 40_000)]
    analyses: dict[str, Callable[[pm.Graph], object]] = {
        "kronfit": pm.kronfit,
        "magfit": pm.magfit,
        "agm": lambda graph: pm.agm(graph, attributes=["category_1"]),
        "compare_laws": lambda graph: pm.compare_laws(graph, other=pm.chung_lu(nodes=graph.node_count, mean_degree=15)),
    }
    for name, run in analyses.items():
        run(pm.planted(nodes=100, communities=2).to_graph())  # loads the kernels
        timed = [
            (f"{graph.layers[0].edges:,}", best_of(lambda run=run, graph=graph: run(graph), 1).seconds)
            for graph in graphs
        ]
        print_row([name, *timed[0], *timed[1]])


def quality(scale: float) -> None:
    print_header("Planted initiator", "Power", "Edges", "Largest error of three graphs")
    for initiator, power in _PLANTED:
        planted, errors = np.array([row.split() for row in initiator.split(";")], float), []
        for seed in (11, 12, 13):
            generated = pm.kronecker(initiator=planted, power=power, seed=seed)
            names = pl.Series(np.random.default_rng(seed).permutation(generated.node_count))
            edges = pl.DataFrame({end.name: names.gather(end.cast(int)) for end in generated.table})
            graph = pm.load(":memory:", edges=edges, nodes=names.to_frame("node"), directed=generated.directed)
            errors.append(abs(np.array(pm.kronfit(graph, size=len(planted)).summary["initiator"]) - planted).max())
        print_row([initiator, power, f"{edges.height:,}", f"{max(errors):.3f}"])
    if data := data_folder():
        graph = pm.load(":memory:", edges=data / "as20000102" / "as20graph.txt", directed=True)
        print_header("as20000102", "Initiator", "Log-likelihood at three seeds")
        for name, options in {"Fitted": {}, "SNAP's": {"initiator": SNAP_INITIATOR, "fixed": True}}.items():
            found = [pm.kronfit(graph, loops=True, seed=seed, **options).summary for seed in range(3)]
            likelihoods = ", ".join(f"{each['log_likelihood']:,.0f}" for each in found)
            print_row([name, np.round(found[0]["initiator"], 3).tolist(), likelihoods])


PARTS = {part.__name__: part for part in (kronecker, others, scaling, fits, quality)}

if __name__ == "__main__":
    parser = parser_of(__doc__, PARTS)
    parser.add_argument("--scale", type=float, default=1.0, help="Multiplies the generated sizes.")
    arguments = parser.parse_args()
    for chosen in arguments.only:
        PARTS[chosen](arguments.scale)
