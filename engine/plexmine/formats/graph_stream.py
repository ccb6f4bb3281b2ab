"""A graph on its way out: the nodes whole, and the edges a batch at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import polars as pl

from plexmine.errors import PlexmineError, listing
from plexmine.formats.attribute_text import Kind, as_text, kind_of


class StreamLayer(NamedTuple):
    name: str
    directed: bool
    weighted: bool
    loops: bool
    repeats: bool


@dataclass(frozen=True)
class GraphStream:
    nodes: pl.DataFrame
    """`node`, then attributes."""
    label: str | None
    node_time: str | None
    layers: Sequence[StreamLayer]
    edge_types: dict[str, pl.DataType]
    """`weight`, `time` and `end_time` if any layer has them, then attributes."""
    edge_count: int
    batches: Iterable[pl.DataFrame]
    """`source`, `target` and `layer` as positions in `nodes` and `layers`, then `edge_types`. At least one."""
    notes: list[str]
    """Writers add what their format cannot hold."""

    @property
    def node_types(self) -> dict[str, pl.DataType]:
        return dict(self.nodes.drop("node").schema)

    @property
    def layer_names(self) -> pl.Series:
        return pl.Series("layer", [layer.name for layer in self.layers], pl.String)

    @property
    def names_layers(self) -> bool:
        """False if the one layer has the name that edges get when they name none."""
        return any(layer.name != "default" for layer in self.layers)

    def named(self, batch: pl.DataFrame, ids: pl.Series | None = None, layers: pl.Series | None = None) -> pl.DataFrame:
        """A batch with names in place of positions: the real ones, or these spellings of them."""
        ids, layers = self.nodes["node"] if ids is None else ids, self.layer_names if layers is None else layers
        return batch.with_columns(
            source=ids.gather(batch["source"]), target=ids.gather(batch["target"]), layer=layers.gather(batch["layer"])
        )

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def note_types(self, format: str, kept: Sequence[Kind], *, with_edges: bool = True) -> None:
        """Say which attributes become text, since the format has only these types."""
        edge_types = {name: type for name, type in self.edge_types.items() if name not in ("time", "end_time")}
        types = [*self.node_types.items(), *(edge_types.items() if with_edges else ())]
        if names := [name for name, type in types if type != pl.String and kind_of(type) not in kept]:
            self.note(f"{format} has no type for these attributes, so they are text: {listing(names)}.")

    def check_names(self, format: str, forbidden: str) -> None:
        """Refuse ids and names with characters that the format cannot hold: replacing them could merge nodes."""
        attributes = pl.Series([*self.node_types, *self.edge_types], dtype=pl.String)
        for kind, names in {"id": self.nodes["node"], "layer": self.layer_names, "attribute": attributes}.items():
            for name in names.filter(names.str.contains(forbidden)).head(1):
                raise PlexmineError(f"{format} cannot hold a character of the {kind} {name!r}. Export to Parquet.")

    def text_of(self, column: pl.Series, format: str, forbidden: str) -> pl.Series:
        """A column as text, with spaces for characters that the format cannot hold."""
        text = pl.select(as_text(pl.lit(column), column.dtype)).to_series()
        if column.dtype.is_numeric() or not text.str.contains(forbidden).any():
            return text
        self.note(f"{format} cannot hold some control characters in {column.name!r}, so they became spaces.")
        return text.str.replace_all(forbidden, " ")


def enclosed(before: str, text: pl.Series, after: str) -> list[pl.Series | str]:
    """Parts for `write_lines`, which a row without a value leaves out altogether."""
    return [before + text + after] if text.has_nulls() else [before, text, after]


def write_lines(file: BinaryIO, parts: Sequence[pl.Series | str], separator: str = "") -> None:
    """One line for each row of the parts. A null part is left out."""
    columns = {str(place): part for place, part in enumerate(parts) if isinstance(part, pl.Series)}
    pieces = [pl.col(str(place)) if str(place) in columns else pl.lit(part) for place, part in enumerate(parts)]
    lines = pl.DataFrame(columns).lazy().select(pl.concat_str(pieces, separator=separator, ignore_nulls=True))
    lines.collect().write_csv(file, include_header=False, quote_style="never")
