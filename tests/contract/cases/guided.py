from tests.contract.case import Case, Together

_CHOICE = {"attributes": ["age", "remote"], "ignore": ["team"]}

CASES = {
    "attributed_leiden": Case(
        changes=_CHOICE
        | {
            "worth": 100,
            "neighbours": 20,
            "dimensions": Together(1, worth=100),
            "smoothing": Together(0, worth=100),
            "sharpness": 5,
            "resolution": 4,
            "seed": Together(1, resolution=4),
        }
    ),
    "attribute_weights": Case(
        changes=_CHOICE
        | {"threshold": 0.9, "method": "leiden", "seed": Together(1, method="leiden", attributes=["remote"])},
        view={"until": "2021", "weights": "none"},
    ),
    "sac": Case(
        changes=_CHOICE
        | {
            "variant": 2,
            "alpha": 0.1,
            "similarity": "matching",
            "neighbours": Together(3, variant=2),
            "seed": Together(1, variant=2, neighbours=2),
        }
    ),
    "entropy_louvain": Case(
        changes=_CHOICE | {"entropy": "pairs", "moves": "linked", "sweeps": 0, "min_size": 50, "seed": 1}
    ),
    "sa_cluster": Case(
        changes=_CHOICE
        | {
            "communities": 5,
            "start": "degree",
            "damping": 0.1,
            "max_length": 1,
            "max_iterations": 1,
        }
    ),
    "codicil": Case(
        changes=_CHOICE
        | {"neighbours": 3, "alpha": 0.1, "similarity": "cosine", "communities": 7}
        | {"seed": Together(1, neighbours=1, alpha=0.0)}
    ),
}
