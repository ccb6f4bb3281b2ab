from tests.contract.case import Case

CASES = {
    "rewiring_test": Case(
        {"draws": 3}, {"measures": ["transitivity"], "community_method": "louvain", "draws": 4, "seed": 1}
    )
}
