"""Loading and analysing trails, and explaining communities, each at two sizes.

    python -m benchmarks.trails [--only trails,qap,explain] [--size small|large]

The peers are scikit-bio's Mantel test and scikit-learn's decision tree. They start from arrays in memory, and plexmine
from an open file.
"""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.measure import best_of, in_fresh_process, print_header, print_row

SIZES = {"small": 1, "large": 10}
PLACES, TRAIL_LENGTH = 5_000, 11
HYPOTHESES = {"popular": "target.popularity", "near": "source.area = target.area"}


def write_visits(path: Path, trails: int) -> None:
    """Walks over 20 links a place, of falling popularity. One kind of visitor has the opposite taste."""
    random = np.random.default_rng(0)
    links, attributes = random.zipf(1.2, (PLACES, 20)) * 7919 % PLACES, random.integers(0, 5, (8, trails))
    places, contrary = [random.integers(0, PLACES, trails)], (attributes[0] == 0) & (attributes[1] == 1)
    for _ in range(TRAIL_LENGTH - 1):
        choice = np.minimum(random.geometric(0.3, trails), 20) - 1
        places.append(links[places[-1], np.where(contrary, 19 - choice, choice)])
    step, trail = np.divmod(np.arange(trails * TRAIL_LENGTH), trails)
    columns = {"trail": trail, "place": np.concatenate(places), "time": 1_700_000_000 + trail + 60 * step}
    columns |= {f"kind_{index}": np.array(list("abcde"))[each[trail]] for index, each in enumerate(attributes)}
    pl.DataFrame(columns).sort("time").write_csv(path)


def load_visits(visits: Path) -> float:
    node = np.arange(PLACES)
    places = pl.DataFrame({"node": node, "area": node % 50, "popularity": 1 / (1 + node)})
    options = {"visits": visits, "nodes": places, "if_exists": "replace"}
    return best_of(partial(pm.load_trails, visits.with_suffix(".duckdb"), **options)).seconds


def analyse(path: Path, name: str, options: dict) -> float:
    pm.exceptional_trails(pm.demo_network(), attributes=["layer"])  # loads the kernels
    return best_of(lambda: getattr(pm, name)(pm.open(path), **options)).seconds


def on_trails(scale: int) -> None:
    visits = work_folder() / f"visits-{scale}.csv"
    if not visits.exists():
        write_visits(visits, 50_000 * scale)
    print_header(f"{500_000 * scale:,} transitions", "Seconds", "Peak MB")
    seconds, peak = in_fresh_process(load_visits, visits)
    print_row(["load_trails", seconds, round(peak)])
    for name, options in [
        ("transition_matrix", {}),
        ("compare_hypotheses", {"hypotheses": HYPOTHESES}),
        ("exceptional_trails", {}),
        ("exceptional_trails", {"quality": "qap"}),
    ]:
        seconds, peak = in_fresh_process(analyse, visits.with_suffix(".duckdb"), name, options)
        print_row([f"{name} {options.get('quality', '')}", seconds, round(peak)])


def on_qap(scale: int) -> None:
    from skbio import DistanceMatrix
    from skbio.stats.distance import mantel

    nodes, path = 500 * scale, work_folder() / f"two-layers-{scale}.duckdb"
    edges = planted_network(nodes)[0]
    layers = [edges.sample(fraction=0.5, seed=seed).with_columns(layer=pl.lit(str(seed))) for seed in (1, 2)]
    pm.load(path, edges=pl.concat(layers), nodes=pl.DataFrame({"node": range(nodes)}), if_exists="replace")
    matrices = np.zeros((2, nodes, nodes))
    for matrix, layer in zip(matrices, layers, strict=True):
        matrix[layer["source"], layer["target"]] = matrix[layer["target"], layer["source"]] = 1
    ours = best_of(lambda: pm.qap(pm.open(path), permutations=999).table["correlation"][0], budget=60)
    theirs = best_of(partial(mantel, *map(DistanceMatrix, matrices), permutations=999))
    assert abs(ours.value - theirs.value[0]) < 1e-9
    print_header("Nodes", "qap", "scikit-bio", "Ratio")
    print_row([nodes, ours.seconds, theirs.seconds, theirs.seconds / ours.seconds])


def marked_people(count: int) -> pl.DataFrame:
    """Ten attributes. A community is one or two of the cells of the first two, with a tenth of all nodes misplaced."""
    random = np.random.default_rng(0)
    values = [random.integers(0, kinds, count) for kinds in (15, 10, 2, 2, 3, 3, 5, 5, 8, 8)]
    planted = (random.permutation(150) % 100)[values[0] * 10 + values[1]]
    community = np.where(random.random(count) < 0.1, random.integers(0, 100, count), planted)
    columns = {f"kind_{index}": np.array(list("abcdefghijklmno"))[each] for index, each in enumerate(values)}
    return pl.DataFrame({"node": range(count), "community": community, **columns})


def on_explaining(scale: int) -> None:
    """The tree gets ten of the communities, and its time is scaled up to all."""
    from sklearn.metrics import f1_score
    from sklearn.tree import DecisionTreeClassifier

    people, path = marked_people(50_000 * scale), work_folder() / f"marked-{scale}.duckdb"
    if not path.exists():
        pm.load(path, nodes=people)
    ours = best_of(lambda: pm.explain_communities(pm.open(path), partition="community").table, budget=8)
    features = people.drop("node", "community").to_dummies().to_numpy().astype(np.float32)
    sample, seconds, scores = range(0, 100, 11), [], []
    for community in sample:
        inside, tree = (people["community"] == community).to_numpy(), DecisionTreeClassifier(max_leaf_nodes=10)
        seconds.append(best_of(partial(tree.fit, features, inside), repeats=1).seconds)
        scores.append(f1_score(inside, tree.predict(features)))
    total, own = 100 * np.mean(seconds), ours.value.filter(pl.col("community").is_in(sample))["f1"].mean()
    print_header("Nodes", "explain_communities", "Trees", "Ratio", "F1 of rules", "F1 of trees")
    print_row([people.height, ours.seconds, total, total / ours.seconds, own, np.mean(scores)])


def main() -> None:
    parts = {"trails": on_trails, "qap": on_qap, "explain": on_explaining}
    parser = parser_of(__doc__, parts)
    parser.add_argument("--size", choices=SIZES)
    chosen = parser.parse_args()
    for part in chosen.only:
        for size in [chosen.size] if chosen.size else SIZES:
            parts[part](SIZES[size])


if __name__ == "__main__":
    main()
