"""The attributed methods on planted groups, the defaults of `attributed_leiden`, and the papers' searches.

PLEXMINE_DATA=FOLDER python -m benchmarks.studies.attributed_designs [--only planted,models,defaults,held_out,searches]
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.labelled import load_caltech, load_cora, load_polblogs, shuffled, tuning_networks
from benchmarks.measure import data_folder, print_header, print_row
from benchmarks.studies.published_searches import bagc_bound, pics_bits
from tests.attributed.planted import crossed, faint, patchy

MODELS = ("pics", "cesna", "bagc")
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


def models() -> None:
    """The F1 with the planted groups, over five networks each."""
    designs = {
        "Crossed": partial(crossed, blocks=3, kinds=3),
        "Faint": partial(faint, degree=20, mixing=0.55, fidelity=0.4),
    }
    print_header("F1", "`leiden`", "Attributes alone", *(f"`{name}`" for name in MODELS))
    for network, design in designs.items():
        rows = []
        for seed in range(10, 15):
            graph, groups, *_ = design(seed)
            found = [pm.leiden(graph), pm.bagc(graph.view(edge_filter="false"), communities=groups.max() + 1)]
            found += [getattr(pm, name)(graph) for name in MODELS]
            truth = graph.node_table(group=groups)
            rows.append([pm.compare_partitions(graph, partition=each, reference=truth).summary["f1"] for each in found])
        print_row([network, *(f"{each:.2f}" for each in np.mean(rows, axis=0))])


def searches() -> None:
    if not (data := data_folder()):
        return
    print_header(
        "Network", "`pics`, bits", "Groups", "Paper's search", "Groups", "`bagc`, bound", "Groups", "Paper's search"
    )
    for network, load in {"Cora": load_cora, "polblogs": load_polblogs, "Caltech36": load_caltech}.items():
        graph = load(":memory:", data)
        pics, bagc = (method(graph, ignore=["truth"]).summary for method in (pm.pics, pm.bagc))
        ours = [pics["description_length"], pics["communities"], *pics_bits(graph, ["truth"])]
        bounds = [bagc["lower_bound"], bagc["communities"], bagc_bound(graph, ["truth"], bagc["communities"])]
        print_row([network, *(f"{each:,.0f}" for each in (*ours, *bounds))])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, models, defaults, held_out, searches)}
    for chosen in parser_of(__doc__, parts).parse_args().only:
        parts[chosen]()
