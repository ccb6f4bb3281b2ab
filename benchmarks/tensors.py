"""Tensor decompositions and streams: beside peers, at ten times the size, and through each interface.

    python -m benchmarks.tensors [--only peers,streams,sizes,cmd,scans,falls]

Peers start from arrays in memory, and plexmine from a file.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import work_folder
from benchmarks.inputs.real_networks import load_network
from benchmarks.inputs.tensors import FLOW_MODES, flows, hour, load_tagging, scan
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, run_command
from plexmine.core.network import Network
from plexmine.core.threads import libraries_on_one_thread
from plexmine.quoting import literal
from plexmine.tensors.building import build_tensor
from plexmine.tensors.parafac import fit_parafac
from plexmine.tensors.ranks import Ranks
from plexmine.tensors.streams.methods import updater
from plexmine.tensors.streams.stream import FORGETTING, Stream
from plexmine.tensors.tucker import fit_tucker

TAG_MODES = ["source", "target", "tag"]
# Hours, hosts, flows an hour, seed, and hosts replaced an hour.
TRAFFIC = {
    "small": (100, 2_000, 2_000, 7, 0),
    "large": (100, 20_000, 20_000, 7, 0),
    "steady": (1_200, 500, 500, 8, 0),
    "changing": (1_200, 500, 500, 8, 10),
    "narrow": (24, 300, 2_000, 9, 0),
}


def traffic(name: str) -> Path:
    path = work_folder() / f"flows-{name}.duckdb"
    if not path.exists():
        pm.load(path, edges=flows(*TRAFFIC[name]), directed=True)
    return path


def tagging() -> Path | None:
    path, data = work_folder() / "tagging.duckdb", data_folder()
    if data and not path.exists():
        load_tagging(path, data)
    return path if data else None


def run(name: str, path: Path, **options: object) -> pm.Result:
    return getattr(pm, name)(pm.open(path), **options)


def afresh(call: Callable, graph: pm.Graph, *arguments: object, **options: object) -> object:
    """On the same database, without the tensor that the graph keeps."""
    return call(pm.Graph(Network(graph.network.database), graph.scope), *arguments, **options)


def timed(name: str, path: Path, options: dict) -> tuple[float, dict]:
    pm.wta(pm.demo_network(), every="year", ranks=1)  # loads the kernels
    seconds, result = best_of(partial(run, name, path, **options), budget=1)
    return seconds, dict(result.summary)


def beside_peers() -> None:
    """Both make ten sweeps. pyttb's PARAFAC gets plexmine's start, so the two fits must agree."""
    import pyttb

    print_header("Job", "Cells", "From the file", "Open graph", "From arrays", "pyttb", "Ratios", "Fit", "pyttb's fit")
    inputs = [("parafac", tagging(), TAG_MODES), ("parafac", traffic("small"), FLOW_MODES)]
    for name, path, modes in [*inputs, ("tucker", traffic("narrow"), FLOW_MODES)]:
        if path is None:
            continue
        index, values, shape = cells = build_tensor(pm.open(path), modes, None, False).tensor
        tensor, random = pyttb.sptensor(index.T.astype(np.int64), values[:, None], shape), np.random.default_rng(0)
        if name == "parafac":
            start = pyttb.ktensor([random.random((size, 10)) for size in shape])
            peer = partial(pyttb.cp_als, tensor, 10, init=start)
            fit = partial(fit_parafac, cells, 10, False, 1, 1e-300, 10, 0)
        else:
            peer = partial(pyttb.tucker_als, tensor, [10, 10, 10])
            fit = partial(fit_tucker, cells, Ranks((10, 10, 10)), 1e-300, 10)
        with libraries_on_one_thread():
            inner = best_of(fit, repeats=5).seconds
        options = {"modes": modes, "max_iterations": 10, "tolerance": 1e-300}
        ours = best_of(partial(run, name, path, **options), repeats=5)
        times = [ours.seconds, best_of(partial(getattr(pm, name), pm.open(path), **options), repeats=5).seconds, inner]
        theirs = best_of(
            partial(peer, maxiters=10, stoptol=0, printitn=0), repeats=5, budget=20
        )  # its times vary widely
        fits = [f"{each:.5f}" for each in (ours.value.summary["fit"], theirs.value[2]["fit"])]
        ratios = ", ".join(f"{theirs.seconds / each:.1f}" for each in times)
        print_row([f"{name}, {path.stem}", f"{len(values):,}", *times, theirs.seconds, ratios, *fits])
    if path := tagging():
        (seconds, summary), peak = in_fresh_process(timed, "tucker", path, {"modes": TAG_MODES})
        print(f"\ntucker on Last.fm: {seconds:.3g} s, {peak:.0f} MB, {summary}")


def dense_dta(stream: Stream, windows: int) -> None:
    """The authors' method, with each mode's whole covariance."""
    covariances = [np.zeros((len(mode.members),) * 2) for mode in stream.modes]
    for number in range(windows):
        for mode, covariance in enumerate(covariances):
            unfolded = stream.cells(number, number + 1).unfolding(mode)
            covariance *= FORGETTING
            covariance += (unfolded @ unfolded.T).toarray()
            eigh(covariance, subset_by_index=[len(covariance) - 10, len(covariance) - 1])


def along_streams() -> None:
    """Whole weeks are compared, since the traffic has a weekly cycle."""
    print_header("ms a window", "Week 1", "Week 3", "Week 5", "Week 7")
    for name, method in [("steady", "dta"), ("steady", "sta"), ("steady", "wta"), ("changing", "dta")]:
        stream = Stream(build_tensor(pm.open(traffic(name)), FLOW_MODES, "hour", False))
        steps = stream.steps(
            updater(method, stream, [5] if method == "wta" else None, None, FORGETTING), 0, stream.no_model
        )
        with libraries_on_one_thread():
            gaps = 1000 * np.diff([time.perf_counter() for _ in steps])
        print_row([f"{method}, {name}", *np.median(gaps[: 7 * 168].reshape(7, 168), axis=1)[::2].tolist()])
    graph, options = pm.open(traffic("small")).view(until=hour(4)), {"modes": FLOW_MODES, "every": "hour"}
    stream = Stream(build_tensor(graph, FLOW_MODES, "hour", False))
    ours, theirs = best_of(partial(afresh, pm.dta, graph, **options)), best_of(partial(dense_dta, stream, 4), budget=1)
    print(f"\nFour windows of 2,000 hosts: dta {ours.seconds:.3g} s, dense covariances {theirs.seconds:.3g} s")
    graph = pm.open(traffic("steady"))
    whole = best_of(partial(pm.tensor_anomalies, graph.view(until=hour(1199)), **options), repeats=1)
    resumed = best_of(partial(afresh, pm.tensor_anomalies, graph, **options, resume=whole.value))
    print(f"tensor_anomalies: 1,199 windows {whole.seconds:.3g} s, resumed for one more {resumed.seconds:.3g} s")


def at_two_sizes() -> None:
    hourly, sweeps = {"modes": FLOW_MODES, "every": "hour"}, {"max_iterations": 10}
    calls = {
        "tensor_cells": hourly,
        "parafac": hourly | sweeps,
        "tucker": hourly | sweeps | {"ranks": [5]},
        "multiway_lsi": hourly | sweeps,
        "cmd": {},
        "dta": hourly,
        "sta": hourly,
        "wta": hourly | {"ranks": [5], "span": 3},
        "tensor_anomalies": hourly,
    }
    small, large = traffic("small"), traffic("large")
    print_header("Analysis", "Python", "SQL", "Command", "Python, 10x", "Peak MB, 10x")
    for name, options in calls.items():
        query = f"FROM {name}({', '.join(f'{option} := {literal(value)}' for option, value in options.items())})"
        words = {option: ",".join(map(str, np.atleast_1d(value))) for option, value in options.items()}
        flags = [f"--{option.replace('_', '-')}={value}" for option, value in words.items()]
        command = [name.replace("_", "-"), str(small), "--format=csv", *flags]
        ways = [
            partial(run, name, small, **options),
            partial(afresh, pm.Graph.sql, pm.open(small), query),
            partial(run_command, *command),
        ]
        times = [best_of(way, budget=0.8).seconds for way in ways]
        (seconds, _), peak = in_fresh_process(timed, name, large, options)
        print_row([name, *times, seconds, round(peak)])


def cmd_beside_svd() -> None:
    print_header("Matrix", "Draws", "Accuracy", "Space", "CUR's", "SVD's", "SVD's rank", "Seconds", "svds")
    for name in ("collegemsg", "as20000102", "cit-hepth") if (data := data_folder()) else ():
        graph = load_network(name, data)
        index, values, shape = build_tensor(graph, ["source", "target"], None, False).tensor
        table = pm.cmd(graph, columns=300).table
        ours = best_of(partial(afresh, pm.cmd, graph, columns=300, compare=False))
        theirs = best_of(partial(svds, csr_array((values, tuple(index)), shape), table["rows"][2], rng=0), budget=1)
        spaces = [f"{each:,}" for each in table["space"]]
        print_row([name, 300, table["accuracy"][0], *spaces, table["rows"][2], ours.seconds, theirs.seconds])


def planted_scans() -> None:
    """Five scans of each size in each of two streams of 1,200 hours, 1,000 hosts and about 1,000 flows an hour."""
    sizes, streams = np.tile([50, 100, 200, 800], 5), []
    for seed in (11, 12):
        random = np.random.default_rng(seed)
        hours, hosts = random.choice(np.arange(50, 1200, 25), 20, replace=False), random.choice(1000, 20, replace=False)
        targets = [random.choice(1000, size, replace=False) for size in sizes]
        scans = map(scan, hours.tolist(), hosts, targets, 2000 + np.arange(20))
        streams.append(
            (pm.load(":memory:", edges=pl.concat([flows(1200, 1000, 1000, seed), *scans]), directed=True), hours, hosts)
        )
    print_header("Named, of 10", *(f"{size} targets" for size in sizes[:4]), "False alarms")
    for method in ("dta", "sta"):
        named, false, plain = np.zeros(20, int), 0, np.zeros(20, int)
        for graph, hours, hosts in streams:
            table = pm.tensor_anomalies(graph, modes=FLOW_MODES, method=method).table
            causes, error = table["cause"].fill_null("").gather(hours), table["error"].to_numpy()
            named += [f"source = h{host}" in cause.split(", ") for host, cause in zip(hosts, causes, strict=True)]
            false += table["anomalous"].sum() - table["anomalous"].gather(hours).sum()
            plain += [error[at] > error[6:at].mean() + 4 * error[6:at].std() for at in hours]
        print_row([method, *named.reshape(5, 4).sum(axis=0), false])
        print_row([f"{method}, flagged by mean + 4 deviations alone", *plain.reshape(5, 4).sum(axis=0), ""])


def planted_falls() -> None:
    """Eleven falls of six hours in a stream of 1,200 hours."""
    hours = np.arange(200, 1190, 97)
    print_header("Flows an hour", "Share lost", "Found, of 11", "Other alarms")
    for rate, lost in ((1000, 0.5), (150, 0.5), (150, 0.7)):
        edges = flows(1200, 100, rate, seed=11)
        inside = pl.any_horizontal(pl.col("time").is_between(hour(at), hour(at + 6)) for at in hours.tolist())
        edges = edges.filter(~inside | (pl.Series(np.random.default_rng(0).random(edges.height)) >= lost))
        graph = pm.load(":memory:", edges=edges, directed=True)
        rings = pm.tensor_anomalies(graph, modes=FLOW_MODES, method="sta").table["anomalous"].to_numpy()
        found = np.count_nonzero(rings[hours] | rings[hours + 1])
        print_row([rate, lost, found, rings.sum() - found])


def main() -> None:
    parts = {
        "peers": beside_peers,
        "streams": along_streams,
        "sizes": at_two_sizes,
        "cmd": cmd_beside_svd,
        "scans": planted_scans,
        "falls": planted_falls,
    }
    for part in parser_of(__doc__, parts).parse_args().only:
        parts[part]()


if __name__ == "__main__":
    main()
