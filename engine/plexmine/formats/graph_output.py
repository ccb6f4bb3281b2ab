"""Which files an export writes, and the two formats that are plain tables."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, cast

import polars as pl

from plexmine.errors import PlexmineError, listing
from plexmine.formats import muxviz
from plexmine.formats.attribute_text import as_text
from plexmine.formats.gexf_writer import write_gexf
from plexmine.formats.graph_files import ending_of
from plexmine.formats.graph_stream import GraphStream
from plexmine.formats.graphml_writer import write_graphml
from plexmine.formats.mpx_writer import write_mpx
from plexmine.formats.output_files import check_replaceable, replacing
from plexmine.formats.result_tables import write_csv, write_parquet

GraphFormat = Literal["csv", "parquet", "graphml", "gexf", "mpx", "muxviz"]

_BY_ENDING: dict[str, GraphFormat] = {
    ".csv": "csv",
    ".parquet": "parquet",
    ".graphml": "graphml",
    ".gexf": "gexf",
    ".mpx": "mpx",
    ".edges": "muxviz",
}
_WRITERS = {"graphml": write_graphml, "gexf": write_gexf, "mpx": write_mpx}


class GraphOutput:
    """The files of one export, checked before any work is done."""

    def __init__(self, path: Path, format: GraphFormat | None, inputs: Iterable[object]) -> None:
        chosen = format or _BY_ENDING.get(ending_of(path))
        if chosen is None:
            raise PlexmineError(f"The ending of {path} names no format. Use {', '.join(_BY_ENDING)}, or pass format.")
        self.format, self.paths = chosen, [path]
        if chosen == "muxviz":
            self.paths += muxviz.side_files(path)
        elif chosen in ("csv", "parquet"):
            stem = Path(path.name[:-3] if _is_packed(path) else path.name).stem
            self.paths.append(path.with_name(f"{stem}_nodes{path.name[len(stem) :]}"))
        if chosen == "parquet" and _is_packed(path):
            raise PlexmineError("Parquet is compressed already. Leave out the .gz.")
        if len(self.paths) > 1 and path.exists() and not (path.is_file() or path.is_dir()):
            raise PlexmineError(f"{chosen} needs several files, and {path} is a stream. Name a file.")
        inputs = list(inputs)
        for each in self.paths:
            check_replaceable(each, inputs)
            # Beside an earlier export it belongs to that export. Alone, it is somebody's own.
            if each.exists() and not path.exists():
                raise PlexmineError(f"This export would also replace {each}. Move that file, or choose another name.")

    def write(self, graph: GraphStream, *, raw: bool) -> None:
        """No file takes its name before all are written."""
        with ExitStack() as stack:
            files = [stack.enter_context(_opened(path)) for path in reversed(self.paths)][::-1]
            if self.format == "muxviz":
                muxviz.write_muxviz(graph, *files)
            elif self.format in _WRITERS:
                _WRITERS[self.format](graph, files[0])
            else:
                self._write_tables(graph, files[0], files[1], raw)
            for file in files:
                file.flush()

    def _write_tables(self, graph: GraphStream, edges: BinaryIO, nodes: BinaryIO, raw: bool) -> None:
        batches = _edge_tables(graph)
        if self.format == "parquet":
            _write_parquet([graph.nodes], nodes)
            _write_parquet(batches, edges)
            return
        write_csv(_with_instants(graph.nodes), nodes, raw=raw)
        for place, batch in enumerate(batches):
            write_csv(_with_instants(batch), edges, raw=raw, header=place == 0)


def _edge_tables(graph: GraphStream) -> Iterator[pl.DataFrame]:
    """With a column `directed` if any layer is, which a load understands."""
    directions = pl.Series("directed", [layer.directed for layer in graph.layers], pl.Boolean)
    taken = "directed" in map(str.lower, graph.edge_types)
    if taken and directions.any():
        graph.note(
            f"The table cannot say that these layers are directed: {listing(graph.layer_names.filter(directions))}."
        )
    for batch in graph.batches:
        table = graph.named(batch).drop([] if graph.names_layers else "layer")
        yield table.with_columns(directions.gather(batch["layer"])) if directions.any() and not taken else table


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    with replacing(path) as file:
        if not _is_packed(path):
            yield file
            return
        with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
            yield cast(BinaryIO, _Opaque(packed))


class _Opaque:
    """A file without `fileno`, through which polars would write past the compression."""

    def __init__(self, file: gzip.GzipFile) -> None:
        self.write, self.flush = file.write, file.flush


def _with_instants(table: pl.DataFrame) -> pl.DataFrame:
    """Times with their Z, so that they mean the same in every time zone."""
    return table.with_columns(
        as_text(pl.nth(place), type) for place, type in enumerate(table.dtypes) if type == pl.Datetime
    )


def _write_parquet(batches: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    in_utc = pl.col(pl.Datetime("us")).dt.replace_time_zone("UTC")
    write_parquet((batch.with_columns(in_utc) for batch in batches), file, compression="zstd")
