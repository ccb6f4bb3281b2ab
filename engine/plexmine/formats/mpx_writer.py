"""Writing multinet's .mpx. Weights and times are edge attributes there."""

from typing import BinaryIO

import numpy as np
import polars as pl

from plexmine.formats.graph_stream import GraphStream, write_lines
from plexmine.formats.text_rows import LINE_BREAK, quoted

_NEEDS_QUOTES = r'[,"]|^(?:$|NA$|--|#|\s)|\s$'


def write_mpx(graph: GraphStream, file: BinaryIO) -> None:
    graph.check_names("An mpx file", LINE_BREAK)
    graph.note_types("An mpx file", ["integer", "number"])
    if any(layer.repeats for layer in graph.layers):
        graph.note("Repeated edges are all in the file, but multinet keeps one for each pair.")

    def heading(name: str) -> None:
        file.write(f"\n#{name}\n".encode())

    def values(rows: pl.DataFrame) -> list[pl.Series]:
        spelled = []
        for column in rows:
            if column.dtype == pl.List(pl.String):  # not as JSON, whose quotes multinet cannot read
                column = column.list.join(", ").replace("", None)
            text = graph.text_of(column, "An mpx file", LINE_BREAK)
            if column.dtype == pl.String and text.str.contains('"|^$').any():
                graph.note(f"{column.name!r} has quotes or empty text, which plexmine reads and multinet does not.")
            spelled.append(text.fill_null("NaN") if column.dtype.is_numeric() else _spelled(text).fill_null("NA"))
        return spelled

    file.write(b"#VERSION\n3.0\n\n#TYPE\nmultiplex\n")
    ids, layers = _spelled(graph.nodes["node"]), _spelled(graph.layer_names)
    if pl.concat([ids, layers]).str.contains(r'[\s"]|[^\x00-\x7f]').any():
        graph.note(
            "Some ids or layers have spaces, commas, quotes or accents, which multinet may not read as they are."
        )
    heading("LAYERS")
    kinds = ["UN" * (not layer.directed) + "DIRECTED" + ",LOOPS" * layer.loops for layer in graph.layers]
    write_lines(file, [layers, pl.Series(kinds, dtype=pl.String)], ",")
    for owner, types in {"ACTOR": graph.node_types, "EDGE": graph.edge_types}.items():
        if types:
            heading(f"{owner} ATTRIBUTES")
            declared = pl.Series(["NUMERIC" if type.is_numeric() else "STRING" for type in types.values()])
            write_lines(file, [_spelled(pl.Series(list(types))), declared], ",")
    heading("ACTORS")
    write_lines(file, [ids, *values(graph.nodes.drop("node"))], ",")
    heading("EDGES")
    alone = np.ones(len(ids), np.bool_)
    for batch in graph.batches:
        alone[batch.select("source", "target").to_numpy()] = False
        rows = graph.named(batch, ids, layers)
        write_lines(file, [*rows[:, :3], *values(rows[:, 3:])], ",")
    if alone.any() and graph.layers:
        graph.note("Nodes without edges are listed in the first layer, as multinet refuses an actor that is in none.")
        heading("VERTICES")
        write_lines(file, [ids.filter(alone), layers.new_from_index(0, int(alone.sum()))], ",")


def _spelled(text: pl.Series) -> pl.Series:
    return pl.select(quoted(pl.lit(text), _NEEDS_QUOTES)).to_series()
