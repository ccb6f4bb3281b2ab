from tests.contract.case import Case, Together


def _shared(chosen):
    """`chosen(method)` gives the options that choose a method."""
    return {
        "layer": "work",
        "features": Together(["direct"], **chosen("tree")),
        "split": Together("pairs", **chosen("tree")),
        "attributes": Together(["age"], **chosen("attributes")),
        "ignore": Together(["team"], **chosen("attributes")),
        "damping": Together(0.1, **chosen("katz")),
        "max_length": Together(2, **chosen("katz")),
    }


CASES = {
    "predict_links": Case(
        {"features": ["direct", "attribute"]},
        {
            "method": "jaccard",
            "k": Together(3, method="jaccard"),
            "per_node": Together(True, method="jaccard"),
            "nodes": Together(["n1"], method="jaccard"),
            "pairs": Together("SELECT 'n1' AS source, 'n2' AS target", method="jaccard"),
            **_shared(lambda method: {"method": method}),
            "seed": Together(1, split="pairs", method="tree"),
            "directed": Together(False, method="tree", layer="advice"),
        },
    ),
    "evaluate_links": Case(
        {"methods": ["adamic_adar", "katz"]},
        {
            "methods": ["jaccard"],
            "test_share": 0.4,
            "hide_everywhere": Together(True, layer="work", split="pairs", methods=["tree"]),
            "k": 5,
            "samples": 300,
            "directed": Together(False, layer="advice"),
            **_shared(lambda method: {"methods": [method]}),
            "seed": Together(1, split="pairs"),
        },
    ),
}
