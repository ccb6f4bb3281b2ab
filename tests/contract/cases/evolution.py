from tests.contract.case import Case, Refused, Together

_SNAPSHOTS = {"every": "quarter", "cumulative": False}

CASES = {
    "degree_distribution": Case(changes={"mode": "in"}),
    "densification": Case(changes={**_SNAPSHOTS, "directed": False, "fit_since": "2020-06"}),
    "diameter_over_time": Case(
        {"every": "year"}, {**_SNAPSHOTS, "directed": True, "samples": 20, "seed": Together(1, samples=20)}
    ),
    "network_values": Case(changes={"k": 5, "directed": True}),
    "best_spreaders": Case(
        {"tolerance": 0.02},
        {"k": 3, "model": "threshold", "infection": 0.05, "tolerance": 0.2, "directed": False, "seed": 1},
    ),
    "epidemic_threshold": Case(changes={"directed": True}),
    "immunize": Case({"k": 4}, {"k": 2, "method": "degree", "candidates": Together(1, k=12), "directed": True}),
    "power_law": Case(
        {"resamples": 20},
        {
            "target": "age",
            "mode": "in",
            "minimum": 8,
            "discrete": False,
            "resamples": 0,
            "seed": Together(1, resamples=100),
        },
    ),
    "simulate_sis": Case(
        {"runs": 8, "steps": 20},
        {
            "infection": 0.01,
            "recovery": 0.5,
            "relative_strength": 0.5,
            "initial": 0.5,
            "sources": ["n1"],
            "steps": 5,
            "runs": 3,
            "relapse": False,
            "directed": True,
            "seed": 1,
        },
    ),
    "track_communities": Case(
        {"every": "year", "community_method": "louvain"},
        {
            "every": "quarter",
            "community_method": "label_propagation",
            "options": {"resolution": 3},
            "partition": Refused("team", "for each period"),
            "threshold": 0.1,
            "memory": Together(0, every="quarter", threshold=0.2),
            "min_size": 10,
            "seed": 1,
        },
    ),
    "scree": Case(changes={"k": 5, "directed": True}),
}
