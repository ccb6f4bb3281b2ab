"""pysubgroup or sd4py as a child process of a race, since they need a Python with older libraries.

    python subgroup_peers.py PEER TABLE.parquet TARGET

It prints a line once the table is in the peer's own form. Then, for each line that it reads, it searches to depth 3 and
prints the 20 best qualities.
"""

import json
import os
import sys

import pandas as pd


def pysubgroup_search(method, table, target):
    import pysubgroup as ps

    binary = table[target].dtype == bool
    table = table.astype({name: "category" for name in table if name != target})
    selectors = [ps.EqualitySelector(name, value) for name in table if name != target for value in table[name].unique()]
    goal = ps.BinaryTarget(target, True) if binary else ps.NumericTarget(target)

    def search():
        quality = ps.StandardQF(1) if binary else ps.StandardQFNumeric(1)
        task = ps.SubgroupDiscoveryTask(table, goal, selectors, result_set_size=20, depth=3, qf=quality)
        algorithm = ps.Apriori() if method == "apriori" else ps.DFS(ps.BitSetRepresentation)
        return [each[0] * (len(table) if binary else 1) for each in algorithm.execute(task).results]

    return search


def sd4py_search(method, table, target):
    import sd4py

    if table[target].dtype == bool:
        # The positive class is the label that comes first in Java's hash order.
        table = table.assign(**{target: table[target].map({True: "a", False: "b"})})
    ontology = sd4py.PyOntology(table)

    def search():
        found = sd4py.discover_subgroups(ontology, target, method=method, qf="ps", k=20, max_selectors=3)
        return [each.quality for each in found.subgroups]

    return search


if __name__ == "__main__":
    peer, path, target = sys.argv[1:]
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the peers print too
    package, method = peer.lower().split()
    prepare = pysubgroup_search if package == "pysubgroup" else sd4py_search
    method, table = method.replace("-", ""), pd.read_parquet(path)
    prepare(method, table.head(2000), target)()  # a slow peer gets one lap, in which numba or Java must not compile
    search = prepare(method, table, target)
    print("ready", file=answers, flush=True)
    for _ in sys.stdin:
        print(json.dumps(sorted(map(float, search()), reverse=True)), file=answers, flush=True)
