"""Writing a network for other programs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from plexmine.core.datasets import write_dataset
from plexmine.core.graph import Graph
from plexmine.core.graph_streams import streamed
from plexmine.core.notes import collecting
from plexmine.core.options import convert_options
from plexmine.core.registry import only_local
from plexmine.errors import PlexmineError
from plexmine.formats.dataset import files_of, replacing_dataset
from plexmine.formats.graph_output import GraphFormat, GraphOutput
from plexmine.store.input_files import was_input


@dataclass(frozen=True, repr=False)
class Exported:
    files: tuple[Path | str, ...]
    nodes: int
    edges: int
    notes: tuple[str, ...]
    """What the format could not hold."""

    def __repr__(self) -> str:
        files = " and ".join(map(str, self.files))
        head = f"Wrote {self.nodes:,} node{'s' * (self.nodes != 1)} and {self.edges:,} edge{'s' * (self.edges != 1)}"
        return "\n".join([f"{head} to {files}.", *(f"Note: {note}" for note in self.notes)])


def export(
    graph: Graph,
    to: str | os.PathLike[str],
    *,
    format: Literal[GraphFormat, "dataset"] | None = None,
    results: Sequence[str] | None = None,
    raw: bool = False,
) -> Exported:
    """Write a network, or a view of it, to CSV, Parquet, GraphML, GEXF, mpx, muxViz or a dataset for Spark.

    CSV and Parquet put the nodes into a second file, NAME_nodes. A name that ends in .gz is compressed. A dataset is a
    folder of Parquet tables, and replaces only an earlier dataset.

    Args:
        format: By default the file's ending tells: .csv, .parquet, .graphml, .gexf, .mpx or .edges.
        results: The saved results to add as node attributes. By default all that are not stale.
        raw: Write text such as =x or @name to CSV as it is, though a spreadsheet may run it as a formula.
    """
    if not isinstance(graph, Graph) or not isinstance(to, str | os.PathLike):
        raise PlexmineError("export takes a Graph and a path: pm.export(graph, 'network.gexf').")
    options = convert_options(export, {"format": format, "results": results, "raw": raw})
    graph = graph.pinned()
    if options["format"] == "dataset":
        return _export_dataset(graph, os.fspath(to), options["results"])
    if graph.distributed:
        raise only_local("An export in another format than dataset")
    filters = [each.sql for each in graph.scope.node_filters + graph.scope.edge_filters]
    output = GraphOutput(Path(to).expanduser(), options["format"], filters)
    for path in output.paths:
        check_not_loaded(graph, path)
    with streamed(graph, options["results"]) as stream:
        output.write(stream, raw=options["raw"])
    if stream.node_time and output.format not in ("graphml", "gexf"):
        stream.note(f"The nodes' own times are a plain attribute there. Load it with the node_time {stream.node_time}.")
    if (zone := graph.contents.time_zone) != "UTC":
        stream.note(f"Times are in UTC. To have days begin as they do here, load with the time_zone {zone}.")
    return Exported(tuple(output.paths), stream.nodes.height, stream.edge_count, tuple(stream.notes))


def _export_dataset(graph: Graph, to: str, results: Sequence[str] | None) -> Exported:
    with collecting() as notes:
        if "://" in to and graph.distributed:  # Spark itself refuses to write over anything
            counts = write_dataset(graph, to, results, notes)
        else:
            path = Path(to).expanduser()
            if graph.distributed and path.resolve() == Path(graph.network.database.name):
                raise PlexmineError(f"{to} is the dataset that is being read. Choose another folder.")
            for file in files_of(path, "meta"):
                check_not_loaded(graph, file)
            with replacing_dataset(path) as draft:
                counts = write_dataset(graph, str(draft), results, notes)
    return Exported((to if "://" in to else Path(to),), *counts, tuple(dict.fromkeys(notes)))


def check_not_loaded(graph: Graph, path: Path | None) -> None:
    """Refuse to write over a file from which this network was loaded."""
    if path and path.is_file():
        with graph.outline() as connection:
            if was_input(connection, graph.network.database.path, path):
                raise PlexmineError(
                    f"The network was loaded from {path}, and output never replaces an input. Choose another file."
                )
