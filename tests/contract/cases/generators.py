from tests.contract.case import Case, Refused, Together

CASES = {
    "chung_lu": Case(
        changes={
            "degrees": [2, 3, 2, 1, 2],
            "in_degrees": Together([4, 1, 1, 2, 2], degrees=[2, 3, 2, 1, 2], directed=True),
            "nodes": 200,
            "mean_degree": 4,
            "exponent": 3,
            "max_degree": 20,
            "directed": True,
            "seed": 1,
        }
    ),
    "erdos_renyi": Case(
        {"nodes": 50},
        {"nodes": 40, "probability": 0.5, "mean_degree": 3, "edges": 20, "directed": True, "seed": 1},
    ),
    "forest_fire": Case(
        {"nodes": 100},
        {
            "nodes": 50,
            "forward": 0.1,
            "backward": 0.1,
            "ambassadors": 2,
            "years": 3,
            "max_edges": Refused(10, "max_edges is 10"),
            "seed": 1,
        },
    ),
    "kronecker": Case(
        {"initiator": [[1, 0.6], [0.6, 0.3]], "power": 6, "growth": "nested"},
        {"initiator": "1 1 0; 1 1 1; 0 1 1", "power": 5, "directed": True, "growth": "snapshots", "seed": 1},
    ),
    "mag": Case(
        {"nodes": 100},
        {"nodes": 50, "affinity": "1 0; 0 1", "shares": [0.2, 0.7], "attribute_count": 2, "directed": True, "seed": 1},
    ),
    "planted": Case(
        {"nodes": 200, "communities": 3, "layer_count": 2},
        {
            "nodes": 150,
            "communities": 2,
            "mean_degree": 5,
            "mixing": 0.5,
            "exponent": 3,
            "max_degree": 20,
            "size_ratio": 1,
            "layer_count": 1,
            "switching": 0.2,
            "category_count": 0,
            "number_count": 0,
            "noise_count": 0,
            "fidelity": 0.3,
            "seed": 1,
        },
    ),
    "preferential_attachment": Case({"nodes": 60}, {"nodes": 50, "links": 2, "directed": True, "years": 2, "seed": 1}),
    "small_world": Case({"nodes": 60}, {"nodes": 50, "degree": 4, "rewiring": 0.5, "seed": 1}),
    "agm": Case(
        {"attributes": ["team", "age"]},
        {
            "attributes": ["skills"],
            "ignore": ["age"],
            "bins": 2,
            "transitive": True,
            "shuffle": True,
            "iterations": 1,
            "seed": 1,
        },
    ),
    "compare_laws": Case(
        {"other": "work"}, {"other": "advice", "k": 3, "every": "quarter", "samples": 5, "seed": Together(1, samples=5)}
    ),
    "magfit": Case(
        {"attribute_count": 2, "starts": 2, "tolerance": 1e-3},
        {
            "attribute_count": 1,
            "attributes": ["remote"],
            "penalty": 10,
            "starts": Together(12, attribute_count=4, starts=1),
            "max_iterations": 1,
            "tolerance": 0.5,
            "seed": 1,
        },
    ),
    "kronfit": Case(
        {"iterations": 3, "samples": 400},
        {
            "size": 3,
            "power": 7,
            "initiator": [[0.9, 0.5], [0.5, 0.3]],
            "fixed": Together(True, initiator=[[0.9, 0.5], [0.5, 0.3]]),
            "loops": True,
            "iterations": 2,
            "samples": 100,
            "seed": 1,
        },
    ),
}
