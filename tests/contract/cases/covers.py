from tests.contract.case import Case, Together

_SPARSE = {"since": "2022"}

CASES = {
    "community_quality": Case({"partition": "team"}, {"partition": "skills"}),
    "compare_partitions": Case({"reference": "skills"}, {"partition": "team", "reference": "team", "among": "all"}),
    "cliques": Case(
        changes={
            "min_size": 4,
            "distance": Together(2, max_groups=50),
            "gamma": 0.8,
            "by": Together("density", gamma=0.8),
            "max_groups": 5,
            "time_limit": Together(1e-9, gamma=0.6, by="density", min_size=8),
        }
    ),
    "clique_percolation": Case(changes={"k": 4}),
    "aggregate_ranks": Case(
        {"rankings": ["age", "score", "degree"]}, {"rankings": ["age"], "method": "kemeny", "votes": [1, -2, 1]}
    ),
    "consensus": Case(
        {"runs": 3},
        {
            "partitions": ["team", "remote"],
            "community_method": "label_propagation",
            "runs": 2,
            "method": "hgpa",
            "communities": Together(1, partitions=["team", "remote"]),
            "threshold": Together(0.2, partitions=["team", "remote"]),
            "seed": 1,
        },
        view=_SPARSE,
    ),
    "licod": Case(
        changes={
            "centrality": "age",
            "dominance": 0.5,
            "merge_similarity": 0.1,
            "method": "borda",
            "overlap": 0.5,
            "candidates": 1,
            "max_iterations": 0,
        }
    ),
    "local_community": Case(
        {"nodes": ["n1", "n2"]},
        {
            "nodes": ["n3"],
            "measure": Together("l", nodes=[f"n{each}" for each in range(60)], separately=True),
            "separately": True,
            "min_size": 55,
            "max_size": 3,
        },
        _SPARSE,
    ),
    "seed_centric": Case(
        {"max_size": 8},
        {
            "seeds": "random",
            "nodes": ["n1"],
            "centrality": "age",
            "dominance": 0.2,
            "measure": "l",
            "merge_similarity": Together(0.01, dominance=0.2),
            "overlapping": Together(True, dominance=0.2),
            "max_size": 3,
            "seed": Together(1, seeds="random"),
        },
        _SPARSE,
    ),
    "lfm": Case(
        changes={
            "resolution": 2,
            "merge_similarity": Together(0.01, resolution=2),
            "max_size": 4,
            "seed": Together(1, resolution=2),
        }
    ),
    "copra": Case(
        changes={"max_memberships": 1, "max_iterations": 1, "seed": Together(1, max_iterations=3)},
        view={"weights": "none"},
    ),
    "moses": Case({"iterations": 6}, {"iterations": 1, "seed": 1}),
    "attribute_quality": Case(
        {"partition": "team"},
        {
            "partition": "remote",
            "attributes": ["age"],
            "ignore": ["age"],
            "numeric": ["remote"],
            "standardise": False,
            "samples": 5,
            "seed": Together(1, samples=5),
        },
    ),
}
