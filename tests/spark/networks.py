"""The networks on which both engines are compared."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

import plexmine as pm

ODD = ["a\\b", "back`tick", "${spark.master}", "it's", 'say "x"', "{0}", ":name", "50%_", "é\u4e2d", "\\u0041", "a\nb"]
ODD_LAYER = "l`a\\y${spark.master}'er"
ODD_COLUMN = 'a `b`.c\\ ${d} "e"'
# Its clocks changed at midnight, on 18 February and on 4 November 2018.
ZONE = "America/Sao_Paulo"
PUBLIC = ("lastfm", "aucs", "cit-hepth")


def generated_tables(nodes=120, edges=1500, seed=0):
    """Edges and nodes with NULLs in every kind of column, loops, repeats, both directions and odd text."""
    random = np.random.default_rng(seed)
    ids = [*ODD, *map(str, range(nodes - len(ODD)))]

    def sometimes(values, share=0.15):
        return [None if random.random() < share else value for value in values]

    def drawn(choices, count=nodes):
        return [choices[place] for place in random.integers(len(choices), size=count)]

    def times(count):
        return [datetime(2018, 1, 1) + timedelta(minutes=int(each)) for each in random.integers(500_000, size=count)]

    people = {
        "node": ids,
        "team": sometimes(drawn(["red", "green", "blue"])),
        ODD_COLUMN: sometimes(drawn(ODD[:4])),
        "age": sometimes(random.integers(18, 70, nodes).tolist()),
        "score": sometimes(random.normal(size=nodes).tolist()),
        "budget": sometimes(drawn([1e7, 0.5, 1e-4])),
        "active": sometimes(drawn([True, False])),
        "tags": sometimes([drawn(["x", "y", "z", *ODD[:2]], count) for count in random.integers(4, size=nodes)]),
        "joined": sometimes(times(nodes), 0.9),
    }
    # Squares give a few nodes most of the edges, and the last five none.
    sources, targets = ([ids[int(each**2 * (nodes - 5))] for each in random.random(edges)] for _ in range(2))
    layers, starts = drawn(["calls", "meets", ODD_LAYER], edges), sometimes(times(edges), 0.05)
    starts = [None if layer == ODD_LAYER else start for layer, start in zip(layers, starts, strict=True)]
    ties = {
        "source": sources,
        "target": targets,
        "layer": layers,
        "weight": [random.random() if layer == "calls" else None for layer in layers],
        "time": starts,
        "end_time": sometimes([each and each + timedelta(days=int(random.integers(70))) for each in starts], 0.7),
        "topic": sometimes(drawn(["work", *ODD[:3]], edges)),
        "size": sometimes(random.integers(5, size=edges).tolist()),
    }
    return pl.DataFrame(ties), pl.DataFrame(people)


GENERATED_OPTIONS = {"directed": ["calls"], "time_zone": ZONE, "node_time": "joined"}


def load(name, data=None):
    if name == "generated":
        edges, nodes = generated_tables()
        return pm.load(":memory:", edges=edges, nodes=nodes, **GENERATED_OPTIONS)
    if name == "aucs":
        return pm.load(":memory:", edges=data / "aucs/aucs.mpx", split={"group": "/"})
    if name == "cit-hepth":
        files = {"edges": data / "cit-hepth/cit-HepTh.txt.gz", "nodes": data / "cit-hepth/papers.csv.gz"}
        return pm.load(":memory:", **files, directed=True, node_time="month", ignore=["abstract"])
    folder = data / "lastfm-hetrec2011"
    tags = f"""
        SELECT userID AS node, tagValue AS tag FROM read_csv('{folder}/user_taggedartists.dat.gz')
        JOIN read_csv('{folder}/tags.dat', encoding = 'latin-1', quote = '') USING (tagID)"""
    return pm.load(":memory:", edges=folder / "user_friends.dat", tags=tags)
