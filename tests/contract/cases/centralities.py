from tests.contract.case import Case, Together

_ITERATION = {"tolerance": 0.01, "max_iterations": 2}
_SAMPLE = {"samples": 10, "seed": Together(1, samples=10)}

CASES = {
    "assortativity": Case({"attribute": "age"}, {"attribute": "team", "categorical": True}),
    "betweenness": Case(
        changes={"directed": False, "length": "inverse", "normalised": True, "of_edges": True, **_SAMPLE}
    ),
    "closeness": Case(changes={"harmonic": True, "mode": "in", "length": "weight", **_SAMPLE}),
    "clustering": Case(),
    "components": Case(changes={"mode": "strong"}, view={"layers": ["advice"]}),
    "core_numbers": Case(changes={"mode": "in"}),
    "degree": Case(changes={"mode": "in", "strength": True}),
    "eigenvector": Case(changes={"directed": False, **_ITERATION}),
    "hits": Case(changes=_ITERATION),
    "hop_plot": Case(changes={"directed": True, **_SAMPLE}),
    "katz": Case(changes={"attenuation": 0.01, **_ITERATION}),
    "overview": Case(changes={"samples": 10, "seed": 1}),
    "pagerank": Case(changes={"damping": 0.5, "restart": ["n1"], "restart_weights": "age", **_ITERATION}),
    "shortest_paths": Case(
        changes={"sources": ["n1"], "targets": ["n2"], "directed": False, "length": "inverse", "paths": False}
    ),
}
