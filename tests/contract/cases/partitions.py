from tests.contract.case import Case, Together

_MODULARITY = {"resolution": 3, "directed": False, "seed": Together(1, resolution=3)}

CASES = {
    "leiden": Case(changes=_MODULARITY | {"starts": 1, "iterations": 1}),
    "louvain": Case(changes=_MODULARITY),
    "label_propagation": Case(changes={"max_iterations": 1, "seed": Together(1, max_iterations=1)}),
    "labelrank": Case(changes={"inflation": 8, "cutoff": 0.9, "agreement": 0.2, "max_iterations": 1}),
    "walktrap": Case(changes={"steps": 1, "communities": 5}),
    "girvan_newman": Case(changes={"communities": 2}),
    "spectral": Case(changes={"communities": 5}),
    "block_model": Case(changes={"communities": 5, "seed": Together(1, communities=20)}),
    "genetic": Case({"population": 20}, {"population": 4, "generations": 2, "mutation": 0.5, "seed": 1}),
    "infomap": Case(
        changes={
            "markov_time": 0.5,
            "directed": False,
            "starts": Together(1, markov_time=0.5),
            "seed": Together(1, markov_time=0.5, starts=1),
        }
    ),
}
