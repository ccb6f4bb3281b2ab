"""How closely kronfit recovers planted initiators, and how likely its fit of the Internet is beside SNAP's.

PLEXMINE_DATA=FOLDER python -m benchmarks.studies.kronfit [--only planted,internet]
"""

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.measure import data_folder, print_header, print_row

_SNAP_INITIATOR = "0.964 0.577; 0.577 0.061"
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


def recovery() -> None:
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


def internet() -> None:
    if data := data_folder():
        graph = pm.load(":memory:", edges=data / "as20000102" / "as20graph.txt", directed=True)
        print_header("as20000102", "Initiator", "Log-likelihood at three seeds")
        for name, options in {"Fitted": {}, "SNAP's": {"initiator": _SNAP_INITIATOR, "fixed": True}}.items():
            found = [pm.kronfit(graph, loops=True, seed=seed, **options).summary for seed in range(3)]
            likelihoods = ", ".join(f"{each['log_likelihood']:,.0f}" for each in found)
            print_row([name, np.round(found[0]["initiator"], 3).tolist(), likelihoods])


if __name__ == "__main__":
    parts = {"planted": recovery, "internet": internet}
    for chosen in parser_of(__doc__, parts).parse_args().only:
        parts[chosen]()
