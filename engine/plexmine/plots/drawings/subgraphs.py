"""Results that pick out a piece of the network: centre pieces, local communities, paths, rings and top scores."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs
from plexmine.core.chaining import node_values
from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.drawings.colouring import ByGroup, Scale
from plexmine.plots.drawings.communities import LEADING_NODES, draw_groups, groups_of
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.key import Key, Stroke, Swatch
from plexmine.plots.drawings.node_drawing import NodeDrawing
from plexmine.plots.drawings.palette import LINK
from plexmine.plots.drawings.scene import Marked
from plexmine.plots.drawings.subject import MOST_NODES, Subject
from plexmine.plots.labels import first_of, in_words, number, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, COLOURS, GREY, INK, ORANGE, SKY, VERMILION

_MOST_PATHS, _MOST_ON_PATHS, _MOST_IN_RINGS, _MOST_PREDICTIONS = 12, 200, 300, 15
_SMALL_NETWORK = 120
"""Up to so many nodes, all the rest is drawn around a result."""


def center_piece(result: Result) -> Chart:
    subject = Subject.behind(result)
    queries = _positions(subject, result["queries"]["node"])
    others = np.setdiff1d(_positions(subject, result.table["node"][:MOST_NODES]), queries)
    nodes = np.concatenate([queries[:LEADING_NODES], others])
    colouring = _roles(subject, {"query": (ORANGE, queries), "centre piece": (SKY, others)}, ringed="query")
    # A query's own score says nothing of its part, and would dwarf the others.
    scores = Scale.of("Score", node_values(subject.graph, result.table, "score"))
    scores.values[queries] = np.nan
    paths = result["paths"].group_by("path", maintain_order=True).agg("node")["node"].to_list()
    place = _places(subject, nodes)
    steps = {
        tuple(sorted((place[a], place[b]))) for path in paths for a, b in pairwise(path) if a in place and b in place
    }
    key, marked = Key(), [Marked(source, target, BLUE) for source, target in sorted(steps)]
    key.add("", [Stroke(BLUE, "on a path from a query")] * bool(marked))
    drawing = NodeDrawing(
        subject, nodes, colouring, None, scores, queries.tolist(), others[:40].tolist(), marked, key=key
    )
    captured = result.summary.get("captured")
    return drawing.chart(
        f"What connects {_listed(subject, queries)}",
        f"{counted(len(result) - len(queries), 'nodes')} of {subject.size:,}, with all links among them.",
        f"They hold {number(captured, percent=True)} of the score of all nodes but the queries." if captured else None,
        first_of(len(nodes), len(result), "nodes", "best"),
    )


def local_community(result: Result) -> Chart:
    subject = Subject.behind(result)
    groups, starts = (
        groups_of(subject, result.table),
        _positions(subject, result.table.filter("start")["node"].unique()),
    )
    members, title = (
        groups.nodes(),
        f"The {'community' if len(groups) == 1 else 'communities'} around {_listed(subject, starts)}",
    )
    colouring = ByGroup.of_communities(subject, groups)
    if len(members) > MOST_NODES // 2:
        return draw_groups(subject, groups, colouring, title)
    border = subject.neighbours(members, subject.size)
    shown = border[: int(np.clip(len(members), 30, 150))]
    key = Key()
    key.add("", [Swatch([("white", 1)], "start", ringed=True)])
    colouring = ByGroup(
        "Community",
        groups,
        [each._replace(number=each.number * (len(groups) > 1)) for each in colouring.swatches],
        "communities",
        "neighbour outside",
    )
    drawing = NodeDrawing(subject, np.concatenate([members, shown]), colouring, groups, ringed=starts.tolist(), key=key)
    outside = first_of(len(shown), len(border), "neighbours outside are drawn", "closest")
    return drawing.chart(title, f"{counted(len(members), 'nodes')} of {subject.size:,}.", outside)


def paths(result: Result) -> Chart:
    subject, rows = Subject.behind(result), result.table.filter(pl.col("path").list.len() > 1)
    if rows.is_empty():
        raise PlexmineError("There is nothing to draw, since no path connects these nodes.")
    shown = rows.head(_MOST_PATHS).filter(pl.col("path").list.len().cum_sum().shift(fill_value=0) < _MOST_ON_PATHS)
    # Of a path that is too long, the start is drawn.
    routes = [path[:MOST_NODES] for path in shown["path"].to_list()]
    on_paths = _positions(subject, pl.Series([node for route in routes for node in route]).unique())
    place = _places(subject, on_paths)
    layers = shown["path_layers"].to_list() if "path_layers" in shown.columns else [[""] * len(each) for each in routes]
    steps = dict.fromkeys(
        (*((place[a], place[b]) if subject.directed else sorted((place[a], place[b]))), layer)
        for route, names in zip(routes, layers, strict=True)
        for (a, b), layer in zip(pairwise(route), names, strict=False)
        if a in place and b in place
    )
    colours = dict(zip(sorted({layer for *_, layer in steps}), COLOURS, strict=False))
    marked = [
        Marked(int(a), int(b), colours.get(layer, GREY), layer, has_head=subject.directed) for a, b, layer in steps
    ]
    key = Key()
    key.add("Layer of a step", [Stroke(colour, layer) for layer, colour in colours.items() if layer])
    sources, targets = (_positions(subject, shown[end].unique()) for end in ("source", "target"))
    between = np.setdiff1d(on_paths, np.union1d(sources, targets))
    ends = {"source": ("white", sources), "target": (INK, targets), "on the way": (LINK, between)}
    nodes = np.arange(subject.size) if subject.size <= _SMALL_NETWORK else on_paths
    named = np.concatenate([sources, targets, between[:40]]).tolist()
    drawing = NodeDrawing(
        subject,
        nodes,
        _roles(subject, ends, ringed="source"),
        ringed=sources.tolist(),
        named=named,
        marked=marked,
        key=key,
    )
    low, high = (number(each) for each in (min(shown["distance"]), max(shown["distance"])))
    return drawing.chart(
        f"{'Path' if len(routes) == 1 else 'Paths'} from {_listed(subject, sources)} to {_listed(subject, targets)}",
        f"Distance {low}." if low == high else f"Distances from {low} to {high}.",
        first_of(len(routes), len(rows), "paths are drawn"),
        f"Of a longer path, the first {MOST_NODES} nodes are drawn." if max(map(len, routes)) == MOST_NODES else None,
    )


def fraud_rings(result: Result) -> Chart:
    subject, cores = Subject.behind(result), result["cores"]
    size = pl.col("fraudsters") + pl.col("accomplices")
    shown = cores.filter(size.cum_sum().shift(fill_value=0) < _MOST_IN_RINGS).head(20)
    members = result["members"].join(shown, "core", "semi", maintain_order="left")
    members = members.group_by("core", "state", maintain_order=True).head(_MOST_IN_RINGS // 2)
    fraudsters, accomplices = (
        _positions(subject, members.filter(state=state)["node"].unique()) for state in ("fraud", "accomplice")
    )
    flagged = np.union1d(fraudsters, accomplices)
    accused = _positions(subject, result.table.filter(pl.col("state") != "honest")["node"])
    partners = np.setdiff1d(subject.neighbours(flagged, subject.size), accused)
    # A few of each, or one busy accomplice would bring them all.
    few = [np.setdiff1d(subject.neighbours(np.array([each]), subject.size), accused)[:3] for each in accomplices[:50]]
    nodes = np.concatenate([flagged, np.unique(np.concatenate(few))])
    colouring = _roles(
        subject, {"fraudster": (VERMILION, fraudsters), "accomplice": (BLUE, accomplices)}, "honest partner"
    )
    rings = subject.groups(members.select("node", "core"), ranked=True)
    drawing = NodeDrawing(subject, nodes, colouring, rings, named=[*fraudsters[:30], *accomplices[:20]], focus=flagged)
    return drawing.chart(
        f"{counted(len(cores), 'possible fraud rings')}",
        "Fraudsters trade with the same accomplices, who also trade with honest people. A flag is a lead, not proof.",
        first_of(len(shown), len(cores), "rings are drawn"),
        f"{len(nodes) - len(flagged):,} of their {counted(len(partners), 'honest partners')} are drawn.",
    )


def predicted_links(result: Result) -> Chart:
    subject, best = Subject.behind(result), result.table.head(_MOST_PREDICTIONS)
    ends = _positions(subject, pl.concat([best["source"], best["target"]]).unique())
    place = _places(subject, ends)
    rows = [
        (a, b, score) for a, b, score in best.select("source", "target", "score").rows() if a in place and b in place
    ]
    marked = [Marked(place[a], place[b], VERMILION, number(score), dashed=True) for a, b, score in rows]
    nodes = (
        np.arange(subject.size)
        if subject.size <= _SMALL_NETWORK
        else np.concatenate([ends, subject.neighbours(ends, 40)])
    )
    key = Key()
    key.add("", [Stroke(VERMILION, "predicted link", dashed=True)])
    colouring = _roles(subject, {"end of a predicted link": (BLUE, ends)})
    drawing = NodeDrawing(subject, nodes, colouring, named=ends.tolist(), marked=marked, key=key)
    around = (
        f"The {len(nodes) - len(ends)} closest neighbours of their ends are drawn."
        if len(nodes) < subject.size
        else None
    )
    return drawing.chart(f"The likeliest {counted(len(marked), 'missing links')}", around)


def scores(result: Result) -> Chart:
    subject = Subject.behind(result)
    column = result.table.columns[1]
    name = in_words(result.run.analysis if result.run and column == "score" else column)
    sizing = Scale.of(name, node_values(subject.graph, result.table.select("node", column), column))
    is_small = subject.size <= MOST_NODES // 2
    nodes = np.arange(subject.size) if is_small else sizing.highest(LEADING_NODES)
    highest = sizing.highest(10 if subject.size > 30 else 3)
    rest = np.setdiff1d(nodes, highest)
    colouring = _roles(subject, {f"the {len(highest)} highest": (ORANGE, highest), "others": (SKY, rest)})
    drawn = None if is_small else f"The {len(nodes)} highest are drawn, with the links among them."
    drawing = NodeDrawing(subject, nodes, colouring, sizing=sizing, named=highest.tolist())
    return drawing.chart(f"{name} of each node", subject.counts(), drawn)


def _positions(subject: Subject, ids: pl.Series) -> Longs:
    """Of those nodes that the network still has, in its order."""
    found = subject.graph.node_ids.is_in(ids.implode()).arg_true().to_numpy().astype(np.int64)
    if len(ids) and not len(found):
        raise PlexmineError("The nodes of this result are no longer in the network. Run the analysis again.")
    return found


def _places(subject: Subject, nodes: Longs) -> dict[str, int]:
    return dict(zip(subject.graph.node_ids.gather(nodes), nodes.tolist(), strict=True))


def _listed(subject: Subject, nodes: Longs) -> str:
    names: Sequence[str] = [shortened(name, 30) for name in subject.names(nodes[:3])]
    names = [*names[:2], f"{len(nodes) - 2:,} others"] if len(nodes) > 3 else names
    return " and ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)


def _roles(
    subject: Subject, roles: Mapping[str, tuple[str, Longs]], rest: str = "other node", ringed: str = ""
) -> ByGroup:
    """A colour for each part that nodes play."""
    sizes = [len(nodes) for _, nodes in roles.values()]
    positions = np.concatenate([nodes for _, nodes in roles.values()])
    rows = pl.DataFrame({"group": np.repeat(np.arange(len(roles)), sizes), "position": positions})
    swatches = [Swatch([(colour, 1)], name, ringed=name == ringed) for name, (colour, _) in roles.items()]
    return ByGroup("", Groups(pl.Series(list(roles)), rows, subject.size), swatches, without=rest)
