"""The community methods that attributes guide: python -m benchmarks.guided [--only PART,...]"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

import plexmine as pm
from benchmarks import guided_peers
from benchmarks.arguments import parser_of
from benchmarks.inputs.attributed import load_facebook_pages
from benchmarks.inputs.labelled import documents, load_cora, pages, shuffled, tuning_networks
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command
from plexmine.quoting import literal
from tests.attributed.planted import crossed, faint, patchy

METHODS: list[tuple[str, dict[str, Any]]] = [
    ("attributed_leiden", {}),
    ("attribute_weights", {}),
    ("attribute_weights", {"method": "leiden"}),
    ("sac", {}),
    ("sac", {"variant": 2}),
    ("entropy_louvain", {}),
    ("sa_cluster", {}),
    ("codicil", {}),
]
CHANGES = {"worth": (0, 2, 4, 8), "neighbours": (15, 60), "dimensions": (32, 128), "smoothing": (0, 2, 8)}


def title(name: str, options: dict[str, Any]) -> str:
    return ", ".join([f"`{name}`", *(f"{option}={value}" for option, value in options.items())])


def agreement(graph: pm.Graph, result: pm.Result, score: Callable[..., float] = normalized_mutual_info_score) -> float:
    truth = graph.nodes()["truth"]
    return float(score(truth.drop_nulls(), result.table["community"].filter(truth.is_not_null())))


def planted() -> None:
    designs = {
        "Patchy": patchy,
        "Faint": partial(faint, mixing=0.45, fidelity=0.5),
        "Crossed": crossed,
        "Crossed, apart": partial(crossed, mixing=0),
        "Noise": partial(faint, mixing=0.2, fidelity=0),
    }
    samples = [[plant(seed) for seed in range(10, 15)] for plant in designs.values()]
    print_header("NMI", *designs)

    def report(name: str, method: Callable[[pm.Graph], pm.Result]) -> None:
        print_row([name, *(f"{np.mean([each.nmi(method(each.graph)) for each in sample]):.2f}" for sample in samples)])

    report("Links alone", pm.leiden)
    report("Attributes alone", lambda graph: pm.attributed_leiden(pm.load(":memory:", nodes=graph.nodes())))
    for name, options in [METHODS[0], ("attributed_leiden", {"sharpness": 3}), *METHODS[1:]]:
        report(title(name, options), partial(getattr(pm, name), **options))


def defaults() -> None:
    networks = tuning_networks(data_folder())

    def scores(**options: Any) -> list[float]:
        runs = ((each, pm.attributed_leiden(each, ignore=["truth"], **options)) for each in networks.values())
        return [agreement(*run, adjusted_mutual_info_score) for run in runs]

    print_header("AMI", "Links alone", "Defaults")
    for name, *pair in zip(networks, scores(worth=0), scores(), strict=True):
        print_row([name, *(f"{score:.3f}" for score in pair)])
    print_header("Change", "Mean AMI")
    for options in [{}, *({option: value} for option, values in CHANGES.items() for value in values)]:
        print_row([options, f"{np.mean(scores(**options)):.3f}"])


def held_out() -> None:
    if data := data_folder():
        print_header("NMI", "leiden", "attributed_leiden", "Gain", "Gain at seed 0", "Least gain")
        directed, undirected = (load_cora(":memory:", data, directed=each) for each in (True, False))
        networks = {"Cora": directed, "Without direction": undirected, "With shuffled words": shuffled(undirected)}
        for name, each in networks.items():
            methods = pm.leiden, partial(pm.attributed_leiden, ignore=["truth"])
            plain, ours = np.array([[agreement(each, run(each, seed=s)) for s in range(10)] for run in methods])
            gains = ours - plain
            print_row([name, *(f"{x:.3f}" for x in (plain.mean(), ours.mean(), gains.mean(), gains[0], gains.min()))])


def _timed(path: Path, name: str, options: dict[str, Any]) -> tuple[float, float]:
    """Each call opens the file anew, so that it reads the links and the attributes."""
    getattr(pm, name)(patchy().graph, **options)
    call = ", ".join(f"{option} := {literal(value)}" for option, value in (options | {"ignore": ["page_type"]}).items())
    python = best_of(lambda: getattr(pm, name)(pm.open(path), ignore=["page_type"], **options), 1)
    return python.seconds, best_of(lambda: pm.open(path).sql(f"FROM {name}({call})"), 1).seconds


def speed() -> None:
    if not (data := data_folder()):
        return
    with tempfile.TemporaryDirectory() as folder:
        load_facebook_pages(path := Path(folder) / "pages.duckdb", data)
        print_header("facebook-pages", "Python", "SQL", "Command", "Peak MB")
        for name, options in METHODS:
            (python, sql), peak = in_fresh_process(_timed, path, name, options)
            flags = [f"--{option}={value}" for option, value in (options | {"ignore": "page_type"}).items()]
            shell = time_command(name.replace("_", "-"), path, *flags)
            print_row([title(name, options), python, sql, shell, round(peak)])


def scale() -> None:
    graphs = [documents(size, 9, degree=10) for size in (1_000, 10_000, 100_000)]
    print_header("Seconds", "1,000 nodes", "10,000", "100,000")
    for name, options in METHODS:
        run = partial(getattr(pm, name), ignore=["truth"], **options)
        print_row([title(name, options), *(best_of(partial(run, graph), 2, 1).seconds for graph in graphs)])


def peers() -> None:
    print_header("Network", "Peer", "Seconds", "NMI", "attributed_leiden", "NMI", "Ratio")
    networks = {"documents, 100,000": documents(100_000, 9, degree=10)}
    if data := data_folder():
        networks = {"Cora": load_cora(":memory:", data), "facebook-pages": pages(data)} | networks
    for name, each in networks.items():
        truth, inputs = each.nodes()["truth"], guided_peers.matrices(each)
        peer = best_of(partial(guided_peers.pipeline, *inputs), 2)
        ours = best_of(partial(pm.attributed_leiden, each, ignore=["truth"]), 2)
        theirs = normalized_mutual_info_score(truth, peer.value)
        row = [peer.seconds, theirs, ours.seconds, agreement(each, ours.value), peer.seconds / ours.seconds]
        print_row([name, "scikit-learn, faiss, igraph", *row])
    groups = patchy(size=2500)
    peer = best_of(partial(guided_peers.eva, guided_peers.labelled_networkx(groups.graph)), 1)
    ours = best_of(partial(pm.attributed_leiden, groups.graph), 2)
    theirs = normalized_mutual_info_score(groups.groups, peer.value)
    print_row(
        ["patchy", "EVA", peer.seconds, theirs, ours.seconds, groups.nmi(ours.value), peer.seconds / ours.seconds]
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, defaults, held_out, speed, scale, peers)}
    for chosen in parser_of(__doc__, parts).parse_args().only:
        parts[chosen]()
