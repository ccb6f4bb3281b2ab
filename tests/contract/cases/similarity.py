from tests.contract.case import Case, Refused, Together

CASES = {
    "node_similarity": Case(
        changes={
            "method": "adamic_adar",
            "k": 2,
            "nodes": ["n1"],
            "pairs": "SELECT 'n1' AS source, 'n2' AS target",
            "overall": True,
            "unlinked": True,
            "mode": "in",
            "length": Together("inverse", method="distance"),
            "decay": Together(0.3, method="simrank"),
            "tolerance": Together(0.1, method="simrank"),
            "samples": Together(20, method="simrank"),
            "seed": Together(1, method="simrank", samples=20),
        },
        view={"layers": ["advice"]},
    ),
    "project": Case(
        {"attribute": "team"},
        {
            "onto": "blue",
            "through": Together(["red"], onto="blue"),
            "method": "jaccard",
            "min_shared": 2,
            "max_degree": 2,
            "max_pairs": Refused(10, "max_pairs is 10:"),
            "attribute": "remote",
        },
    ),
    "roles": Case(
        {"roles": 3},
        {"roles": 2, "rounds": 0, "like": ["n1"], "k": 2, "every": "year", "other": "work", "seed": 1},
    ),
    "similarity_graph": Case(
        changes={
            "method": "mutual_knn",
            "neighbours": 2,
            "epsilon": 2.0,
            "metric": "cosine",
            "attributes": ["age"],
            "ignore": ["team"],
            "numeric": ["remote"],
            "standardise": False,
        }
    ),
}
