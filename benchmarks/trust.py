"""The speed of reputation, NetProbe and synonyms.

python -m benchmarks.trust [--only reputation,netprobe,words] [--dictionary DATABASE] [--small]
"""

import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import named_database, planted_network, work_folder
from benchmarks.inputs.trust import generated_votes, precision_and_recall, vote_graph, with_rings
from benchmarks.measure import best_of, in_fresh_process, print_header, print_row, run_command
from benchmarks.trust_peers import numpy_propagation, scipy_central, scipy_filtering, vote_matrices

_BY_INTERFACE = ("First call", "Again", "SQL", "Command", "MB")


def vote_database(count: int, repeats: bool = False) -> Path:
    """With `repeats`, the votes are spread over a year, and one in ten replaces another."""
    path = work_folder() / f"votes-{count}{'-repeats' * repeats}.duckdb"
    if not path.exists():
        votes = generated_votes(count // 100, count // 500, count * 21 // 20, seed=7).head(count)
        if repeats:
            votes = pl.concat([votes.head(count - count // 10), votes.head(count // 10)])
            seconds = np.random.default_rng(0).integers(0, 365 * 86_400, votes.height)
            votes = votes.with_columns(time=pl.from_epoch(pl.Series(seconds)))
        vote_graph(votes, path)
    return path


def trade_database(edges: int) -> tuple[Path, pl.DataFrame]:
    """Trades with a ring to every 10,000, and their members. One trade in 10,000 is `late`."""
    path = work_folder() / f"trades-{edges}.duckdb"
    members = path.with_suffix(".parquet")
    if not path.exists():
        trades, planted = with_rings(planted_network(edges // 10, seed=7)[0], edges // 10_000, seed=7)
        planted.write_parquet(members)
        pm.load(path, edges=trades.with_columns(late=pl.int_range(pl.len()) % 10_000 == 0))
    return path, pl.read_parquet(members)


def _first_call(name: str, small: Path, path: Path) -> float:
    getattr(pm, name)(pm.open(small))  # loads the kernels
    return best_of(lambda: getattr(pm, name)(pm.open(path)), 2, 1.5).seconds


def _by_interface(name: str, small: Path, path: Path, graph: pm.Graph) -> tuple[list[object], pm.Result]:
    first, peak = in_fresh_process(_first_call, name, small, path)
    found = getattr(pm, name)(graph)
    command = [name, str(path), "--format=csv"]
    calls = [
        lambda: getattr(pm, name)(graph),
        lambda: graph.sql(f"FROM {name}()"),
        lambda: run_command(*command),
    ]
    return [first, *(best_of(call, budget=1.0).seconds for call in calls), round(peak)], found


def time_reputation(sizes: list[int]) -> None:
    print_header("Votes", *_BY_INTERFACE, "Rounds", "scipy: read and build", "iterate", "Speed-up", "Difference")
    for count in sizes:
        graph = pm.open(vote_database(count))
        times, found = _by_interface("reputation", vote_database(sizes[0]), vote_database(count), graph)

        def read(graph: pm.Graph = graph) -> tuple:
            with graph.reading() as connection:
                rows = connection.sql("SELECT source_key, target_key, weight FROM store.edges").fetchnumpy()
            raters, items, votes = rows.values()
            return vote_matrices(raters - raters.min(), items - items.min(), votes)

        built = best_of(read, budget=1.0)
        peer = best_of(partial(scipy_filtering, *built.value))
        gap = np.abs(np.sort(peer.value)[::-1] - found.table["rating"].to_numpy()).max()
        print_row(
            [count, *times, found.summary["iterations"], built.seconds, peer.seconds, peer.seconds / times[1], gap]
        )
    print_header("Votes with repeats", "First call", "By month, span 1", "By month")
    for count in sizes[1:]:
        path = vote_database(count, repeats=True)
        options = ({}, {"every": "month", "span": 1}, {"every": "month"})
        print_row([count, *(best_of(lambda p=path, o=o: pm.reputation(pm.open(p), **o), 1).seconds for o in options)])


def time_netprobe(sizes: list[int]) -> None:
    print_header("Edges", *_BY_INTERFACE, "Precision", "Recall", "Update", "Same state", "numpy", "Rounds", "Speed-up")
    for edges in sizes:
        path, members = trade_database(edges)
        graph = pm.open(path)
        times, found = _by_interface("netprobe", trade_database(sizes[0])[0], path, graph)
        update = best_of(partial(pm.netprobe, graph, previous=pm.netprobe(graph.view(edge_filter="NOT late"))))
        both = found.table.join(update.value.table, "node")
        same = f"{(both['state'] == both['state_right']).mean():.3%}"
        cells = [edges, *times, *precision_and_recall(found.table, members, "fraud"), update.seconds, same]
        if edges <= 1_000_000:
            peer = best_of(partial(numpy_propagation, graph.to_scipy()[0]), budget=1.0)
            cells += [peer.seconds, peer.value[1], peer.seconds / times[1]]
        print_row(cells)


def time_words(dictionary: Path | None, small: bool) -> None:
    paths = [named_database(size, directed=True) for size in (["G10k"] if small else ["G10k", "G1M"])]
    print_header("central_score", "plexmine", "scipy's eigsh", "Speed-up", "Difference")
    for path in [*paths, *filter(None, [dictionary])]:
        graph = pm.open(path)
        pm.central_score(graph)
        ours, peer = best_of(partial(pm.central_score, graph)), best_of(partial(scipy_central, graph.to_scipy()[0]))
        gap = np.abs(np.sort(peer.value)[::-1] - ours.value.table["central_score"].to_numpy()).max()
        print_row([path.stem, ours.seconds, peer.seconds, peer.seconds / ours.seconds, gap])
    path = dictionary or paths[-1]
    print_header(
        f"synonyms on {path.stem}, ms", "First call", "Median", "Slowest of 200", "Commonest word", "SQL", "Command"
    )
    for method in ("central", "vectors", "arcrank"):
        graph = pm.open(path)
        by_use = graph.sql("SELECT target FROM edges GROUP BY target ORDER BY count(*) DESC, target")["target"]
        words, seconds = by_use.filter(by_use.str.contains(r"^\w+$")).sample(200, seed=0).to_list(), []
        for word in [words[0], *words, by_use[0]]:
            began = time.perf_counter()
            pm.synonyms(graph, word=word, method=method)
            seconds.append(time.perf_counter() - began)
        query = f"FROM synonyms(word := '{words[0]}', method := '{method}')"
        command = ["synonyms", path, f"--word={words[0]}", f"--method={method}"]
        others = [partial(graph.sql, query), partial(run_command, *command)]
        times = [seconds[0], np.median(seconds[1:-1]), max(seconds[1:-1]), seconds[-1]]
        print_row([method, *(1000 * each for each in [*times, *(best_of(call, 2).seconds for call in others)])])


def main() -> None:
    parser = parser_of(__doc__, ["reputation", "netprobe", "words"])
    parser.add_argument("--dictionary", type=Path, help="a dictionary graph, as docs/synonyms.md builds it")
    parser.add_argument("--small", action="store_true", help="leave out the largest size")
    given = parser.parse_args()
    sizes = [100_000, 1_000_000, 10_000_000][: 3 - given.small]
    if "reputation" in given.only:
        time_reputation(sizes)
    if "netprobe" in given.only:
        time_netprobe(sizes)
    if "words" in given.only:
        time_words(given.dictionary, given.small)


if __name__ == "__main__":
    main()
