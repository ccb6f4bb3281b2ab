"""What `tensor_anomalies` finds, and the space that `cmd` saves.

python -m benchmarks.studies.tensors [--only scans,falls,cmd]
"""

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.real_networks import load_network
from benchmarks.inputs.tensors import FLOW_MODES, flows, hour, scan
from benchmarks.measure import data_folder, print_header, print_row


def planted_scans() -> None:
    """Five scans of each size in each of two streams of 1,200 hours, 1,000 hosts and about 1,000 flows an hour."""
    sizes, streams = np.tile([50, 100, 200, 800], 5), []
    for seed in (11, 12):
        random = np.random.default_rng(seed)
        hours, hosts = random.choice(np.arange(50, 1200, 25), 20, replace=False), random.choice(1000, 20, replace=False)
        targets = [random.choice(1000, size, replace=False) for size in sizes]
        scans = map(scan, hours.tolist(), hosts, targets, 2000 + np.arange(20))
        streams.append(
            (pm.load(":memory:", edges=pl.concat([flows(1200, 1000, 1000, seed), *scans]), directed=True), hours, hosts)
        )
    print_header("Named, of 10", *(f"{size} targets" for size in sizes[:4]), "False alarms")
    for method in ("dta", "sta"):
        named, false, plain = np.zeros(20, int), 0, np.zeros(20, int)
        for graph, hours, hosts in streams:
            table = pm.tensor_anomalies(graph, modes=FLOW_MODES, method=method).table
            causes, error = table["cause"].fill_null("").gather(hours), table["error"].to_numpy()
            named += [f"source = h{host}" in cause.split(", ") for host, cause in zip(hosts, causes, strict=True)]
            false += table["anomalous"].sum() - table["anomalous"].gather(hours).sum()
            plain += [error[at] > error[6:at].mean() + 4 * error[6:at].std() for at in hours]
        print_row([method, *named.reshape(5, 4).sum(axis=0), false])
        print_row([f"{method}, flagged by mean + 4 deviations alone", *plain.reshape(5, 4).sum(axis=0), ""])


def planted_falls() -> None:
    """Eleven falls of six hours in a stream of 1,200 hours."""
    hours = np.arange(200, 1190, 97)
    print_header("Flows an hour", "Share lost", "Found, of 11", "Other alarms")
    for rate, lost in ((1000, 0.5), (150, 0.5), (150, 0.7)):
        edges = flows(1200, 100, rate, seed=11)
        inside = pl.any_horizontal(pl.col("time").is_between(hour(at), hour(at + 6)) for at in hours.tolist())
        edges = edges.filter(~inside | (pl.Series(np.random.default_rng(0).random(edges.height)) >= lost))
        graph = pm.load(":memory:", edges=edges, directed=True)
        rings = pm.tensor_anomalies(graph, modes=FLOW_MODES, method="sta").table["anomalous"].to_numpy()
        found = np.count_nonzero(rings[hours] | rings[hours + 1])
        print_row([rate, lost, found, rings.sum() - found])


def cmd_beside_svd() -> None:
    print_header("Matrix", "Accuracy", "Space of `cmd`", "With repeats", "Of the SVD", "Its rank")
    for name in ("collegemsg", "as20000102", "cit-hepth") if (data := data_folder()) else ():
        table = pm.cmd(load_network(name, data), columns=300).table
        print_row([name, table["accuracy"][0], *(f"{each:,}" for each in table["space"]), table["rows"][2]])


if __name__ == "__main__":
    parts = {"scans": planted_scans, "falls": planted_falls, "cmd": cmd_beside_svd}
    for part in parser_of(__doc__, parts).parse_args().only:
        parts[part]()
