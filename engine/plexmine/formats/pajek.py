"""Pajek's .net: numbered vertices, then arcs and edges as pairs, lists or matrices. A relation is a layer."""

import re
from collections.abc import Iterator

import polars as pl

from plexmine.formats import text_rows
from plexmine.formats.graph_assembly import MalformedError, assemble, numbered
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.text_rows import field, on_all_cores, refuse, unquoted

_HEADING = re.compile(r'\*\s*(\w*)\s*(?::\s*(\d+)\s*(?:"([^"]*)"|(\S+))?)?(.*)')
_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")


def read_pajek(text: str) -> GraphTables:
    notes: dict[str, None] = {}
    nodes, first_mode, parts, names = None, 0, [], dict[str, str]()
    for line, heading, rows in _sections(text):
        found = _HEADING.match(heading)
        assert found
        kind, relation = found[1].lower(), found[2]
        if kind == "vertices":
            sizes = [int(size) for size in re.findall(r"\d+", found[5].partition("%")[0])[:2]]
            if nodes is not None or not sizes:
                raise MalformedError("A network has one *Vertices line, with the number of its vertices.", line)
            first_mode = sizes[1] if len(sizes) > 1 else 0
            nodes = _vertices(rows, sizes[0], first_mode, notes)
        elif kind in _LINKS:
            if nodes is None:
                raise MalformedError(f"*{found[1]} stands before *Vertices.", line)
            if name := found[3] or found[4]:
                names[relation] = name
            links = _matrix(rows, nodes.height, first_mode, line) if kind == "matrix" else _links(rows, kind, notes)
            directed = kind.startswith("arcs") or (kind == "matrix" and not first_mode)
            links = links.with_columns(_number(links, pl.col(end), nodes.height) for end in ("source", "target"))
            layer = pl.coalesce("layer", pl.lit(relation, pl.String))
            parts.append(links.with_columns(directed=directed, layer=layer))
        elif kind != "network":
            raise MalformedError(f"*{found[1]} is no part of a .net file. Save the network alone from Pajek.", line)
    if nodes is None:
        raise MalformedError("It has no *Vertices line, so it is not a Pajek network.")
    edges = pl.concat(
        parts
        or [
            _links(rows.clear(), "arcs", notes)
            .cast({"source": pl.Int64, "target": pl.Int64})
            .with_columns(directed=False)
        ]
    )
    given = [each for each in (edges["layer"].replace(names), edges["weight"]) if each.count()]
    ends = nodes["node"].gather(edges["source"] - 1), nodes["node"].gather(edges["target"] - 1)
    attributes = [each for each in nodes.drop("node", "label") if each.count()]
    return assemble(ends, given, nodes["node"], attributes, edges["directed"], notes, nodes["label"])


def _sections(text: str) -> Iterator[tuple[int, str, pl.DataFrame]]:
    lines = text_rows.lines_of(text, "%")
    starts = lines["text"].str.starts_with("*").arg_true().to_list()
    for start, stop in zip(starts, [*starts[1:], lines.height], strict=False):
        line, heading = lines.row(start)
        yield line, heading, text_rows.words(lines[start + 1 : stop])


def _vertices(rows: pl.DataFrame, count: int, first_mode: int, notes: dict[str, None]) -> pl.DataFrame:
    ids = numbered(count)
    rows = rows.with_columns(_number(rows, field(0), count).cast(pl.String).alias("node"))
    refuse(rows, ~pl.col("node").is_first_distinct(), "The vertex {} is declared twice.", pl.col("node"))
    place = {name: field(position).cast(pl.Float64, strict=False) for position, name in enumerate("xyz", 2)}
    placed = place["x"].is_not_null() & place["y"].is_not_null()
    listed = rows.select(
        "node", *(pl.when(placed).then(each).alias(name) for name, each in place.items()), label=unquoted(field(1))
    )
    read = pl.sum_horizontal(pl.col("x", "y", "z").is_not_null()) + 2
    _note_rest(rows.filter(rows["fields"].list.len() > listed.select(read).to_series()), notes)
    nodes = ids.to_frame("node").join(listed, "node", "left", maintain_order="left")
    return nodes.with_columns(mode=1 + (pl.int_range(count) >= first_mode)) if first_mode else nodes


def _links(rows: pl.DataFrame, kind: str, notes: dict[str, None]) -> pl.DataFrame:
    """`line`, `layer`, `source`, `target` and `weight`. A line that starts with `2:` belongs to that relation."""
    own = field(0).str.ends_with(":")
    rows = on_all_cores(rows.lazy().with_columns(layer=pl.when(own).then(field(0).str.strip_suffix(":"))))
    if rows["layer"].count():
        rows = rows.with_columns(fields=pl.col("fields").list.slice(own.cast(pl.Int32)))
    if kind.endswith("list"):
        links = rows.select("line", "layer", source=field(0), target=pl.col("fields").list.slice(1))
        return links.explode("target").drop_nulls("target").with_columns(weight=pl.lit(None, pl.Float64))
    refuse(rows, pl.col("fields").list.len() < 2, "{} is not an edge: it needs two vertex numbers.")
    # Drawing parameters, which start with a letter, may follow the ends at once.
    weight, longer = pl.col("weight"), pl.col("fields").list.len() > 3
    other = weight.str.starts_with("[") | (longer & (weight >= "a"))
    rows = on_all_cores(rows.lazy().with_columns(weight=field(2)).with_columns(weight=pl.when(~other).then(weight)))
    _note_rest(rows.filter(pl.col("fields").list.len() > 2 + weight.is_not_null()), notes)
    return rows.select("line", "layer", source=field(0), target=field(1), weight=text_rows.weights(rows, weight))


def _matrix(rows: pl.DataFrame, count: int, first_mode: int, line: int) -> pl.DataFrame:
    height, width = (first_mode, count - first_mode) if first_mode else (count, count)
    cells = rows.explode("fields").with_row_index("cell")
    if cells.height != height * width:
        raise MalformedError(f"This matrix needs {height:,} × {width:,} values, and has {cells.height:,}.", line)
    return cells.select(
        "line",
        layer=pl.lit(None, pl.String),
        source=pl.col("cell") // width + 1,
        target=pl.col("cell") % width + 1 + first_mode,
        weight=text_rows.weights(cells, pl.col("fields")),
    ).filter(pl.col("weight") != 0)


def _number(rows: pl.DataFrame, text: pl.Expr, count: int) -> pl.Series:
    rows = on_all_cores(rows.lazy().with_columns(number=text.cast(pl.Int64, strict=False)))
    wrong = ~pl.col("number").is_between(1, count).fill_null(False)
    refuse(rows, wrong, f"{{}} is not a vertex number from 1 to {count}.", text)
    return rows["number"].alias(text.meta.output_name())


def _note_rest(longer: pl.DataFrame, notes: dict[str, None]) -> None:
    if longer.height:
        timed = longer["fields"].explode().str.starts_with("[").any()
        notes[f"Drawing parameters{' and time intervals' * timed} were left out."] = None
