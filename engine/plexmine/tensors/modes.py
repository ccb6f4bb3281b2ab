"""The columns that can be a tensor's modes, and the names of their members."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.errors import unknown
from plexmine.quoting import Fragment, identifier
from plexmine.tensors.sparse import distinct_members

ENDS = ("source", "target")

_OWN = {"source": "e.source_key", "target": "e.target_key", "layer": "e.layer_key", "weight": "e.weight"}
# The kind that a two-mode load gives, and not any attribute of that name.
_KINDS = "(SELECT node_key, CASE WHEN starts_with(node, kind || ':') THEN kind END AS kind FROM view_nodes)"
_KIND_OF = f"(SELECT k.kind FROM {_KINDS} AS k WHERE k.node_key = e.{{}}_key)"


class Mode(NamedTuple):
    name: str
    values: pl.Series
    """Each member as the file has it, in the members' order."""
    members: pl.Series
    """The same as text, so that several modes fit one column."""
    labels: pl.Series
    """What people read: the network's `node_label` where there is one."""

    def own_rows(self, table: pl.DataFrame) -> tuple[Ints, pl.DataFrame]:
        """Of a table with `mode` and `member`: this mode's members in it, rising, and their rows."""
        numbered = self.members.to_frame("member").with_row_index()
        rows = numbered.join(table.filter(pl.col("mode") == self.name), "member", maintain_order="left")
        return kernel_array(rows["index"], np.int32), rows


def read_events(graph: Graph, modes: Sequence[str], timed: bool) -> pl.DataFrame:
    """Rows of `mode_0`, `mode_1`, ... and `value`, with `time` and `end_time` if `timed`. No mode is missing."""
    contents, expressions = graph.contents, _expressions(graph)
    for name in modes:
        if name not in expressions:
            raise unknown("mode", name, [*expressions, "time"], "this network")
    chosen = [expressions[name] for name in modes]
    columns = [f"{sql} AS mode_{place}" for place, sql in enumerate(chosen)]
    columns += ["e.time"] * timed + ["e.end_time"] * (timed and contents.has_end_times)
    joined = [end for end in ENDS if any(sql.startswith(f"{end}_node.") for sql in chosen)]
    mirrored = [layer.key for layer in graph.layers if not layer.directed and (joined or set(ENDS) & set(modes))]
    has_kinds = bool(mirrored) and contents.node_attributes.get("kind") == "VARCHAR"
    if mirrored:
        note(f"An undirected edge counts once each way{', unless it joins two kinds of node' * has_kinds}.")
    summed = graph.scope.weights == "auto" and "weight" not in modes
    events = graph.query(
        "tensors/events",
        columns=Fragment(", ".join(columns)),
        joins=Fragment(
            " ".join(f"JOIN view_nodes AS {end}_node ON {end}_node.node_key = e.{end}_key" for end in joined)
        ),
        mirrored=mirrored,
        same_kind=Fragment(" IS NOT DISTINCT FROM ".join(map(_KIND_OF.format, ENDS)) if has_kinds else "true"),
        weighted=[layer.key for layer in graph.layers if layer.weighted and summed],
    )
    needed = {f"mode_{place}": name for place, name in enumerate(modes)} | ({"time": "time"} if timed else {})
    for column, name in needed.items():
        if events.schema[column] == pl.List:
            events = events.explode(column, empty_as_null=True)
        if events[column].has_nulls():
            note(f"Edges without a value of {name} were left out.")
            events = events.drop_nulls(column)
    return events


def numbered(graph: Graph, name: str, column: pl.Series) -> tuple[Mode, Ints]:
    """The mode whose members are the values in this column of `read_events`, and each row's member."""
    labels = None
    if name in ENDS:
        keys, numbers = distinct_members(column.to_numpy())
        positions = graph.positions_of_keys(keys)
        values = graph.node_ids.gather(positions)
        if label := graph.contents.node_label:
            labels = graph.node_columns(f"coalesce(CAST({identifier(label)} AS VARCHAR), node)")[:, 0].gather(positions)
    elif column.dtype in (pl.Int32, pl.Int64) and column.to_numpy().min() >= 0:
        keys, numbers = distinct_members(column.to_numpy())
        values = pl.Series(column.name, keys)
    else:
        values = column.unique().sort()
        numbers = kernel_array(column.replace_strict(values, np.arange(len(values), dtype=np.int32)), np.int32)
    if name == "layer":
        values = values.replace_strict({layer.key: layer.name for layer in graph.layers}, return_dtype=pl.String)
    members = values.cast(pl.String)
    return Mode(name, values, members, members if labels is None else labels), numbers


def _expressions(graph: Graph) -> dict[str, str]:
    contents = graph.contents
    own = _OWN | {name: f"e.{identifier(name)}" for name in contents.edge_attributes}
    of_ends = {f"{end}.{name}": f"{end}_node.{identifier(name)}" for end in ENDS for name in contents.node_attributes}
    return own | {name: sql for name, sql in of_ends.items() if name not in own}
