"""Public and generated attributed networks that have known groups, in the attribute `truth`."""

from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.attributed import load_facebook_pages

EGOS = (0, 107, 348, 414, 686, 698, 1684, 1912, 3437, 3980)


def load_cora(path: str | Path, data: Path, *, directed: bool = False) -> pm.Graph:
    rows = pl.read_csv(data / "cora/cora.content.gz", separator="\t", has_header=False, infer_schema=False)
    nodes = pl.DataFrame({"node": rows[:, 0], "words": _tags(rows[:, 1:-1]), "truth": rows[:, -1]})
    return pm.load(path, edges=data / "cora/cora.cites", source=2, target=1, directed=directed, nodes=nodes)


def load_polblogs(path: str | Path, data: Path) -> pm.Graph:
    """Without direction. A blog's only other attribute is the directories that list it."""
    graph = pm.load(":memory:", edges=data / "polblogs/polblogs.gml")
    nodes = graph.nodes().select("node", directories=pl.col("source").str.split(","), truth="value")
    return pm.load(path, edges=graph.edges().select("source", "target"), nodes=nodes)


def load_caltech(path: str | Path, data: Path) -> pm.Graph:
    """The known groups are the dormitories."""
    codes = ["student_fac", "gender", "major_index", "second_major", "dorm", "high_school", "year"]
    graph = pm.load(":memory:", edges=data / "facebook100-caltech36/Caltech36.gml", missing=["0"], categorical=codes)
    nodes = graph.nodes().select("node", *codes).rename({"dorm": "truth"})
    return pm.load(path, edges=graph.edges().select("source", "target"), nodes=nodes, categorical=codes[:4] + codes[5:])


def load_ego(path: str | Path, data: Path, ego: int) -> pm.Graph:
    """The friends of one of `EGOS`, with their profiles. The known groups are the circles, which overlap."""

    def file(kind: str) -> Path:
        return min((data / "ego-facebook").glob(f"{ego}.{kind}*"))

    rows = pl.read_csv(file("feat"), separator=" ", has_header=False, infer_schema=False)
    circles = [line.split() for line in file("circles").read_text().splitlines()]
    truth = [[name for name, *members in circles if node in members] for node in rows[:, 0]]
    nodes = pl.DataFrame({"node": rows[:, 0], "profile": _tags(rows[:, 1:]), "truth": truth})
    return pm.load(path, edges=file("edges"), source=1, target=2, nodes=nodes)


def documents(size: int, seed: int = 0, *, topics: int = 8, degree: int = 5, focus: float = 0.25) -> pm.Graph:
    """Topics of unequal size, with 20 words a node of which the share `focus` is topical, and heavy-tailed degrees.

    Half of the links stay in a circle of about 50 nodes of one topic, and a fifth go anywhere.
    """
    random = np.random.default_rng(seed)
    topic = np.sort(random.choice(topics, size, p=random.dirichlet(np.full(topics, 5))))
    fame = np.cumsum(random.pareto(2.5, size) + 0.5)
    source = np.searchsorted(fame, random.random(size * degree // 2) * fame[-1])
    first, stop = (np.searchsorted(topic, topic[source], side) for side in ("left", "right"))
    circle, reach = first + (source - first) // 50 * 50, random.random(len(source))
    low = np.select([reach < 0.5, reach < 0.8], [circle, first], 0)
    high = np.select([reach < 0.5, reach < 0.8], [np.minimum(circle + 50, stop), stop], size)
    target = np.searchsorted(fame, random.uniform(np.r_[0, fame][low], fame[high - 1]))
    words = (2000 ** random.random((size, 20))).astype(np.int64)
    topical = random.integers(0, 2000, (topics, 150))[topic[:, None], random.integers(0, 150, words.shape)]
    words = pl.Series(np.where(random.random(words.shape) < focus, topical, words)).arr.to_list().list.unique()
    ids = random.permutation(size)
    nodes = pl.DataFrame({"node": ids, "truth": topic.astype(str), "words": words.cast(pl.List(pl.String))})
    edges = pl.DataFrame({"source": ids[source], "target": ids[target]})
    return pm.load(":memory:", edges=edges, nodes=nodes)


def pages(data: Path, one_in: int = 1) -> pm.Graph:
    """With `one_in`, the network among a sample of the pages, which is sparse and in many pieces."""
    graph = load_facebook_pages(":memory:", data)
    nodes, edges = graph.nodes().select("node", "tags", truth="page_type"), graph.edges().select("source", "target")
    edges = edges.filter(pl.all_horizontal(pl.all().cast(pl.Int64) % one_in == 0))
    nodes = nodes.filter(pl.col("node").is_in([*edges["source"], *edges["target"]]))
    return pm.load(":memory:", edges=edges, nodes=nodes)


def papers(data: Path) -> pm.Graph:
    """Database papers with the words of their titles, linked if they share an author."""
    rows = pl.read_csv(data / "dblp-db/DBLP2.csv", encoding="utf8-lossy").rename({"id": "node"})
    authors = rows.select("node", pl.col("authors").str.split(", ")).explode("authors").filter(pl.col("authors") != "?")
    pairs = authors.join(authors, on="authors").select(source="node", target="node_right")
    edges = pairs.filter(pl.col("source") < pl.col("target")).unique()
    nodes = rows.select("node", truth="venue", words=pl.col("title").str.to_lowercase().str.extract_all("[a-z]{3,}"))
    return pm.load(":memory:", edges=edges, nodes=nodes)


def ego(data: Path, centre: int) -> pm.Graph:
    """The label is the first circle that holds a node, if any does."""
    graph = load_ego(":memory:", data, centre)
    nodes = graph.nodes().with_columns(pl.col("truth").list.first())
    return pm.load(":memory:", edges=graph.edges().select("source", "target"), nodes=nodes)


def thinned(graph: pm.Graph, degree: int = 4) -> pm.Graph:
    """With a random part of the links, and the nodes that keep one."""
    edges = graph.edges().select("source", "target").sort("source", "target")
    edges = edges[np.random.default_rng(0).permutation(edges.height)[: graph.node_count * degree // 2]]
    nodes = graph.nodes().filter(pl.col("node").is_in([*edges["source"], *edges["target"]]))
    return pm.load(":memory:", edges=edges, nodes=nodes)


def tuning_networks(data: Path | None) -> dict[str, pm.Graph]:
    """Cora is not among them."""
    networks = {
        "documents, sparse": documents(3000, 1, degree=4),
        "documents, vague words": documents(3000, 2, topics=5, degree=6, focus=0.12),
        "documents, 25 topics": documents(3000, 3, topics=25, degree=8, focus=0.2),
    }
    if data:
        dense = {"polblogs": load_polblogs(":memory:", data), "Caltech36": load_caltech(":memory:", data)}
        dense |= {f"ego-facebook {centre}": ego(data, centre) for centre in (107, 1684, 1912)}
        networks |= {"facebook-pages, a quarter": pages(data, 4), "dblp-db": papers(data), **dense}
        networks |= {f"{name}, thinned": thinned(each) for name, each in dense.items()}
    return networks


def shuffled(graph: pm.Graph) -> pm.Graph:
    """Each node keeps its links and its label, and gets the other attributes of a random node."""
    nodes = graph.nodes()
    order = np.random.default_rng(0).permutation(nodes.height)
    nodes = nodes.with_columns(pl.exclude("node", "truth").gather(order))
    edges = graph.edges().select("source", "target")
    return pm.load(":memory:", edges=edges, nodes=nodes, directed=graph.directed)


def _tags(flags: pl.DataFrame) -> pl.Series:
    held = (flags == "1").to_numpy()
    return pl.Series([[f"f{index}" for index in row.nonzero()[0]] for row in held], dtype=pl.List(pl.String))
