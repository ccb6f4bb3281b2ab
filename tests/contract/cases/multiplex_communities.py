from tests.contract.case import Case, Refused, Together

_MODULARITY = {"omega": 0.1, "resolution": 3.0, "directed": False}
_COUPLED = {"coupling": "ordinal", "decay": Together(0.9, coupling="decaying"), **_MODULARITY}
_METHOD = {
    "community_method": "label_propagation",
    "options": {"resolution": 3},
    "seed": Together(1, options={"resolution": 3}),
}
_YEARS = {"slices": "year"}

CASES = {
    "multiplex_leiden": Case(
        {"starts": 2},
        _COUPLED | {"per_node": True, "starts": 1, "iterations": 1, "seed": Together(1, resolution=3.0)},
        _YEARS,
    ),
    "multiplex_quality": Case({"partition": "team"}, _COUPLED | {"partition": "remote"}, _YEARS),
    "aggregate_communities": Case(
        {"community_method": "louvain"},
        _METHOD
        | {
            "community_method": Refused("pagerank", "one community"),
            "aggregate": Together("any", options={"resolution": 3}),
        },
    ),
    "layer_consensus": Case({"community_method": "louvain"}, _METHOD | {"consensus": "hgpa", "threshold": 0.1}),
    "mux_licod": Case(
        changes={
            "centrality": "age",
            "threshold": 0.2,
            "dominance": 0.5,
            "merge_similarity": 0.1,
            "method": "borda",
            "overlap": 0.5,
            "candidates": 1,
            "max_iterations": 0,
        }
    ),
    "select_ensemble": Case(
        {"runs": 5, "community_method": "k_means"},
        {
            "community_method": "louvain",
            "runs": 3,
            "attributes": ["age"],
            "ignore": ["team"],
            "communities": 2,
            "consensus": "hgpa",
            "seed": 1,
        },
    ),
    "abacus": Case(changes=_METHOD | {"min_size": 6, "min_layers": 1}),
    "lart": Case(changes={"steps": 2, "epsilon": 0.01, "omega": 0.0, "resolution": 3.0}),
    "multi_objective": Case(
        {"population": 6, "generations": 3}, {"order": ["work"], "population": 9, "generations": 5, "seed": 1}
    ),
    "multiplex_infomap": Case(
        {"starts": 1}, {"relax_rate": 0.9, "markov_time": 2.0, "directed": False, "starts": 6, "seed": 1}
    ),
}
