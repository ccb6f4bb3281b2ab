from tests.contract.case import Case

CASES = {"rewiring_test": Case({"draws": 3}, {"measures": ["transitivity"], "draws": 4, "seed": 1})}
