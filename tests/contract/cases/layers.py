from tests.contract.case import Case, Together

_WALK = {
    "coupling": "ordinal",
    "omega": 3.0,
    "decay": Together(0.1, coupling="decaying"),
    "tolerance": 0.01,
    "max_iterations": 2,
}
_PATHS = {"switch_cost": 0.25, "length": "inverse", "samples": 10, "seed": Together(1, samples=10)}
_YEARS = {"slices": "year"}

CASES = {
    "aggregate_layers": Case(
        changes={"method": "count", "layer_weights": {"work": 2}, "similarity": Together("cosine", method="similarity")}
    ),
    "hypergraph": Case(changes={"incidence": True}),
    "layer_influence": Case(changes={"within": 100, "directed": False}),
    "layer_similarity": Case(changes={"mode": "in"}),
    "layer_summary": Case(
        changes={
            "structure": True,
            "samples": Together(5, structure=True),
            "seed": Together(1, structure=True, samples=5),
        }
    ),
    "multiplex_betweenness": Case(changes={"directed": False, "normalised": True, **_PATHS}),
    "multiplex_closeness": Case(changes={"harmonic": True, "mode": "in", **_PATHS}),
    "multiplex_clustering": Case(changes={"omega": 0.5}),
    "multiplex_degree": Case(changes={"mode": "in"}),
    "multiplex_eigenvector": Case(changes={"directed": False, **_WALK}, view=_YEARS),
    "multiplex_neighbours": Case(
        changes={"method": "intersection", "threshold": Together(0.2, method="jaccard"), "nodes": ["n1"], "mode": "in"}
    ),
    "multiplex_pagerank": Case(changes={"damping": 0.5, **_WALK}, view=_YEARS),
    "multiplex_paths": Case(
        changes={
            "method": "averaged",
            "sources": ["n1"],
            "targets": ["n2"],
            "directed": False,
            "length": Together("inverse", method="averaged"),
            "max_length": 2,
            "max_detour": 0,
            "max_paths": 2,
        }
    ),
    "multiplex_roles": Case({"roles": 3}, {"roles": 2, "rounds": 0, "seed": 1}),
    "multiplex_similarity": Case(
        changes={"method": "cosine", "k": 2, "nodes": ["n1"], "pairs": "SELECT 'n1' source, 'n2' target", "mode": "in"}
    ),
    "reduce_layers": Case(
        changes={
            "linkage": "single",
            "groups": 1,
            "exact_size": 5,
            "samples": Together(3, exact_size=5),
            "seed": Together(1, exact_size=5),
        },
        view=_YEARS,
    ),
}
