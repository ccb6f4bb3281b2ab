"""muxViz: numbered edges in `*_multiplex.edges`, and tables of the numbers in `*_layers.txt` and `*_nodes.txt`.

The format has no place for ids, direction or the lack of weights. The writer adds columns for them, which muxViz
passes over: `node` to the nodes, and `directed` and `weighted` to the layers.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import polars as pl

from plexmine.errors import listing
from plexmine.formats import text_rows
from plexmine.formats.attribute_text import inferred
from plexmine.formats.column_names import shielded
from plexmine.formats.graph_assembly import MalformedError, assemble, side_by_side, within_layers
from plexmine.formats.graph_stream import GraphStream, write_lines
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.text_rows import LINE_BREAK, field, refuse

_ENDING = re.compile(r"(?:[_.]multiplex)?\.edges(?:\.gz)?$", re.IGNORECASE)
_COMMENT = "[#%]"


def is_muxviz(path: Path) -> bool:
    """Plain edge lists end in .edges too."""
    if re.search(r"[_.]multiplex\.edges(\.gz)?$", path.name, re.IGNORECASE):
        return True
    return bool(_ENDING.search(path.name)) and side_files(path)[0].is_file()


def side_files(path: Path) -> tuple[Path, Path]:
    """Where the layers and the nodes are."""
    stem = _ENDING.sub("", path.name)
    return path.with_name(f"{stem}_layers.txt"), path.with_name(f"{stem}_nodes.txt")


def read_muxviz(path: Path, read_text: Callable[[Path], str]) -> GraphTables:
    notes: list[str] = []
    edges = _edges(read_text(path), notes)
    layers, nodes = (
        _side_table(file, used, read_text, notes)
        for file, used in zip(side_files(path), (edges["layer"], pl.concat(edges["source", "target"])), strict=True)
    )
    numbers = layers.to_series()

    def of_layer(values: pl.Series) -> pl.Series:
        return edges["layer"].replace_strict(numbers, values, return_dtype=values.dtype)

    names = layers.to_series(min(1, layers.width - 1)).cast(pl.String).fill_null(numbers)
    if names.is_duplicated().any():
        raise MalformedError(f"Two of its layers are called {names.filter(names.is_duplicated())[0]!r}. Rename one.")
    flags = {each.name: of_layer(each) for each in layers if each.dtype == pl.Boolean}
    # The format needs a weight, so one of 1 throughout stands for none.
    weighted = flags.get("weighted", (pl.col("weight") != 1).any().over("layer"))
    weights = edges.select(pl.when(weighted).then("weight")).to_series()
    ids, ends = nodes.to_series(), (edges["source"], edges["target"])
    attributes = {each.name: each for each in nodes[:, 1:]}
    if "node" in attributes:
        real = attributes.pop("node").cast(pl.String)
        ids, ends = real, (ends[0].replace_strict(ids, real), ends[1].replace_strict(ids, real))
    label = attributes.get("nodeLabel")
    if label is not None and label.cast(pl.String).equals(ids):
        del attributes["nodeLabel"]
    columns = [of_layer(names).alias("layer"), *([weights] if weights.count() else [])]
    tables = assemble(ends, columns, ids, attributes.values(), flags.get("directed", False), notes)
    if "directed" not in flags:
        advice = "muxViz files do not say whether edges have a direction. Pass directed if they do."
        tables = replace(tables, unless_directed=[advice])
    return replace(tables, node_label="nodeLabel") if "nodeLabel" in attributes else tables


def _edges(text: str, notes: list[str]) -> pl.DataFrame:
    rows = text_rows.words(text_rows.lines_of(text, _COMMENT))
    width = len(rows["fields"][0]) if rows.height else 4
    names = ["source", "layer", "target", "other_layer"] if width == 5 else ["layer", "source", "target"]
    odd = pl.any_horizontal(field(place).cast(pl.UInt64, strict=False).is_null() for place in range(len(names)))
    refuse(
        rows,
        odd | (pl.col("fields").list.len() != min(width, 5)),
        "{} is not an edge. Write the numbers of a layer and two nodes, and a weight, with spaces between them.",
    )
    weights = text_rows.weights(rows, field(len(names)))
    edges = rows.select("line", *(field(place).alias(name) for place, name in enumerate(names)), weight=weights)
    return within_layers(edges, notes) if width == 5 else edges


def _side_table(path: Path, used: pl.Series, read_text: Callable[[Path], str], notes: list[str]) -> pl.DataFrame:
    """A table whose first column holds the numbers that the edges use."""
    used = used.unique(maintain_order=True)
    found = next((each for each in (path, path.with_name(f"{path.name}.gz")) if each.is_file()), None)
    rows = text_rows.words(text_rows.lines_of(read_text(found) if found else "", _COMMENT))
    if rows.is_empty():
        notes.append(f"There is no {path.name} beside the edges, so numbers stand for names.")
        return used.to_frame()
    names = rows[:1].select(text_rows.unquoted(pl.col("fields").explode())).to_series().to_list()
    if names[0].isdecimal():
        names = ["nodeID", "nodeLabel", *(f"column_{place + 1}" for place in range(2, len(names)))][: len(names)]
    else:
        rows = rows[1:]
    if len(names) == 2:  # published files leave names with spaces unquoted
        rest = pl.col("fields").list.slice(1).list.join(" ")
        rows = rows.with_columns(fields=pl.concat_list(field(0), rest))
    try:
        refuse(
            rows, pl.col("fields").list.len() != len(names), f"{{}} needs {len(names)} values. Quote text with spaces."
        )
        refuse(rows, ~field(0).is_first_distinct(), "The number {} is declared twice.", field(0))
    except MalformedError as error:
        raise MalformedError(f"In {path.name}, line {error.line}: {error}") from None
    columns = []
    for place, name in enumerate(names):
        text = rows.select(text_rows.value(field(place)).alias(shielded(name))).to_series()
        is_text = (
            place == 0
            or name in ("node", "nodeLabel", "layerLabel")
            or rows.select(field(place).str.starts_with('"').any()).item()
        )
        columns.append(text if is_text else inferred(text))
        if columns[-1].dtype.is_integer() and text.str.contains("^0[0-9]").any():
            notes.append(f"{name} was read as numbers, without leading zeros. Quote its values to keep them as text.")
    for number in used.filter(~used.is_in(columns[0].implode())).head(1):
        raise MalformedError(f"An edge uses the number {number}, which {path.name} does not list.")
    return side_by_side(columns, notes)


def write_muxviz(graph: GraphStream, edges: BinaryIO, layers: BinaryIO, nodes: BinaryIO) -> None:
    graph.check_names("muxViz", LINE_BREAK)
    graph.note_types("muxViz", ["integer", "number", "boolean"], with_edges=False)
    if lost := [name for name in graph.edge_types if name != "weight"]:
        graph.note(f"muxViz has no place for these columns of the edges, so they were left out: {listing(lost)}.")
    flags = [
        pl.Series(name, [getattr(each, name) for each in graph.layers], pl.Boolean) for name in ("directed", "weighted")
    ]
    _write_side_table(graph, layers, "layerID", [graph.layer_names.alias("layerLabel"), *flags])
    label = [] if "nodeLabel" in graph.node_types else [graph.nodes["node"].alias("nodeLabel")]
    _write_side_table(graph, nodes, "nodeID", [*label, *graph.nodes])
    weight = pl.col("weight").fill_null(1) if "weight" in graph.edge_types else pl.lit(1).alias("weight")
    for batch in graph.batches:
        rows = batch.select(pl.col("layer", "source", "target") + 1).hstack(batch.with_columns(weight)[["weight"]])
        rows.write_csv(edges, include_header=False, separator=" ")


def _write_side_table(graph: GraphStream, file: BinaryIO, key: str, columns: list[pl.Series]) -> None:
    table = side_by_side([pl.int_range(1, len(columns[0]) + 1, eager=True).alias(key), *columns], graph.notes)
    header = pl.select(text_rows.quoted(pl.lit(pl.Series(table.columns)), r"\W")).to_series()
    file.write(f"{' '.join(header)}\n".encode())
    spelled = []
    for column in table:
        text = graph.text_of(column, "muxViz", LINE_BREAK)
        if not column.dtype.is_numeric() and column.dtype != pl.Boolean:
            text = pl.select(text_rows.quoted(pl.lit(text))).to_series()
        spelled.append(text.fill_null("NA"))
    write_lines(file, spelled, " ")
