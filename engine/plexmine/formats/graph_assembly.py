"""What all readers of graph formats do last: name the columns, settle direction and weights, and check the ids."""

from collections.abc import Iterable, Sequence

import polars as pl

from plexmine.formats.graph_tables import GraphTables

DEEPEST_NESTING = 100
MOST_DECLARED_NODES = 100_000_000
"""How many nodes a header may announce without listing them."""

_EDGE_ROLES = ("layer", "weight", "time", "end_time")


class MalformedError(Exception):
    """A fault in a graph file. `read_graph` adds the name of the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def assemble(
    ends: tuple[pl.Series, pl.Series],
    edge_columns: Iterable[pl.Series],
    ids: pl.Series,
    node_columns: Iterable[pl.Series],
    directed: bool | pl.Series,
    notes: Iterable[str] = (),
    labels: pl.Series | None = None,
) -> GraphTables:
    """`directed` is one flag or one for each edge. `labels` become an attribute unless they repeat a column."""
    said = list(notes)
    if ids.n_unique() < len(ids):
        raise MalformedError(f"The node {ids.filter(ids.is_duplicated())[0]!r} is declared twice. Keep one of them.")
    roles = [each.alias(each.name.lower()) if each.name.lower() in _EDGE_ROLES else each for each in edge_columns]
    edges = side_by_side([ends[0].alias("source"), ends[1].alias("target"), *roles], said)
    nodes = side_by_side([ids.alias("node"), *node_columns], said)
    label = next((each.name for each in nodes if each.name.lower() == "label" and each.dtype == pl.String), None)
    if labels is not None and labels.null_count() < len(labels):
        given = labels.is_not_null()
        same = (each.name for each in nodes if labels.filter(given).equals(each.filter(given), check_dtypes=True))
        label = next(same, None)
        if label is None:
            nodes = side_by_side([*nodes, labels.alias("label")], said)
            label = nodes.columns[-1]
    if "layer" in edges.columns:
        edges = edges.with_columns(pl.col("layer").cast(pl.String).fill_null("default"))
    edges, direction = _by_direction(edges, directed, said)
    return GraphTables(_with_whole_weights(edges, said), nodes, direction, said, None if label == "node" else label)


def side_by_side(columns: Iterable[pl.Series], notes: list[str]) -> pl.DataFrame:
    """These columns as a table. A name that is taken, in any case, gets a number."""
    named: dict[str, pl.Series] = {}
    for column in columns:
        name, number = column.name or "unnamed", 1
        while name.lower() in named:
            name, number = f"{column.name}_{number + 1}", number + 1
        if name != column.name:
            notes.append(f"The attribute {column.name!r} is called {name!r}, since its name is taken.")
        named[name.lower()] = column.alias(name)
    return pl.DataFrame(list(named.values()))


def numbered(count: int, first: int = 1) -> pl.Series:
    """The ids of nodes that a file only counts."""
    if count > MOST_DECLARED_NODES:
        raise MalformedError(f"It announces {count:,} nodes, and the limit is {MOST_DECLARED_NODES:,}.")
    return pl.int_range(first, first + count, eager=True).cast(pl.String)


def within_layers(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Of rows with `line`, `source`, `layer`, `target` and `other_layer`, those that stay in one layer."""
    across = rows.filter(pl.col("layer") != pl.col("other_layer"))
    for row in across.filter(pl.col("source") != pl.col("target")).head(1).iter_rows(named=True):
        raise MalformedError(
            f"An edge joins {row['source']!r} in the layer {row['layer']!r} to {row['target']!r} in the layer "
            f"{row['other_layer']!r}. A multiplex network has no edges between different nodes of different layers: "
            "remove them, or give them a layer of their own.",
            row["line"],
        )
    if across.height:
        notes.append(f"Edges that couple a node to itself in another layer were left out ({across.height:,} of them).")
    return rows.filter(pl.col("layer") == pl.col("other_layer")).drop("other_layer")


def _by_direction(
    edges: pl.DataFrame, directed: bool | pl.Series, notes: list[str]
) -> tuple[pl.DataFrame, bool | list[str]]:
    """Direction belongs to a layer, so one that has edges of both kinds becomes two."""
    if isinstance(directed, bool) or directed.n_unique() < 2:
        return edges, directed if isinstance(directed, bool) else bool(directed.any())
    kind = pl.when(pl.lit(directed)).then(pl.lit("directed")).otherwise(pl.lit("undirected"))
    if "layer" in edges.columns:
        mixed: Sequence[str] = sorted(set(edges["layer"].filter(directed)) & set(edges["layer"].filter(~directed)))
        split = pl.when(pl.col("layer").is_in(mixed)).then(pl.col("layer") + "_" + kind).otherwise("layer")
        notes += [f"The layer {name!r} became two: {name}_directed and {name}_undirected." for name in mixed]
    else:
        split = kind
        notes.append("Only some edges have a direction, so there are two layers: directed and undirected.")
    edges = edges.with_columns(layer=split)
    return edges, edges["layer"].filter(directed).unique().sort().to_list()


def _with_whole_weights(edges: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """These formats leave out a weight of 1. A layer with no weight at all stays unweighted."""
    if "weight" not in edges.columns or not edges["weight"].null_count():
        return edges
    weighted = pl.col("weight").is_not_null().any()
    gaps = edges.select(pl.col("weight").is_null() & (weighted.over("layer") if "layer" in edges.columns else weighted))
    if count := gaps.to_series().sum():
        notes.append(f"Edges without a weight weigh 1 ({count:,} of them).")
    one = pl.lit(1).cast(edges["weight"].dtype)
    return edges.with_columns(weight=pl.when(gaps.to_series()).then(one).otherwise("weight"))
