"""How closely kronfit recovers planted initiators, and how likely its fit of the Internet is beside SNAP's.

PLEXMINE_DATA=FOLDER python -m benchmarks.studies.kronfit [--only planted,sparse,internet]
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
    ("0.95 0.35; 0.35 0.6", 13),
    ("0.99 0.35; 0.35 0.9", 11),
    ("0.9 0.3; 0.3 0.7", 11),
    ("0.95 0.6 0.3; 0.6 0.5 0.2; 0.3 0.2 0.1", 8),
    ("0.9 0.4 0.4; 0.4 0.6 0.1; 0.4 0.1 0.5", 7),
]


def _fitted(initiator: str, power: int, seed: int) -> tuple[float, pm.Result]:
    """The largest error of any entry, for a graph whose ids are shuffled."""
    planted = np.array([row.split() for row in initiator.split(";")], float)
    generated = pm.kronecker(initiator=planted, power=power, seed=seed)
    names = pl.Series(np.random.default_rng(seed).permutation(generated.node_count))
    edges = pl.DataFrame({end.name: names.gather(end.cast(int)) for end in generated.table})
    graph = pm.load(":memory:", edges=edges, nodes=names.to_frame("node"), directed=generated.directed)
    fit = pm.kronfit(graph, size=len(planted))
    return float(abs(np.array(fit.summary["initiator"]) - planted).max()), fit


def recovery() -> None:
    print_header("Planted initiator", "Power", "Edges", "Largest error of any entry", "Iterations")
    for initiator, power in _PLANTED:
        errors, fits = zip(*(_fitted(initiator, power, seed) for seed in (11, 12, 13)), strict=True)
        iterations = ", ".join(f"{fit['trace'].height}{'' if fit.summary['converged'] else '†'}" for fit in fits)
        edges = f"{round(fits[-1].summary['edges'], -3):,}"
        print_row([f"`{initiator}`", power, edges, ", ".join(f"{error:.3f}" for error in errors), iterations])


def sparse() -> None:
    print_header("Planted initiator, 20 graphs", "Median error", "Within 0.1", "Largest error")
    for initiator in ("0.9 0.3; 0.3 0.7", "0.655 0.545; 0.545 0.455"):
        errors = np.array([_fitted(initiator, 11, seed)[0] for seed in range(100, 120)])
        print_row([f"`{initiator}`", f"{np.median(errors):.3f}", (errors <= 0.1).sum(), f"{errors.max():.3f}"])


def internet() -> None:
    if data := data_folder():
        graph = pm.load(":memory:", edges=data / "as20000102" / "as20graph.txt", directed=True)
        print_header("as20000102", "Initiator", "Log-likelihood at three seeds")
        for name, options in {"Fitted": {}, "SNAP's": {"initiator": _SNAP_INITIATOR, "fixed": True}}.items():
            found = [pm.kronfit(graph, loops=True, iterations=50, seed=seed, **options).summary for seed in range(3)]
            likelihoods = ", ".join(f"{each['log_likelihood']:,.0f}" for each in found)
            print_row([name, np.round(found[0]["initiator"], 3).tolist(), likelihoods])


if __name__ == "__main__":
    parts = {"planted": recovery, "sparse": sparse, "internet": internet}
    for chosen in parser_of(__doc__, parts).parse_args().only:
        parts[chosen]()
