"""A dataset: a folder that holds a network's four tables as Parquet, each in a folder of its own.

`nodes`, `edges` and `layers` have the columns of the store's tables. `meta` has one row, and is written last.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from plexmine.errors import PlexmineError
from plexmine.formats.drafts import draft_beside
from plexmine.formats.graph_tables import GraphTables

FORMAT = 1
TABLES = ("nodes", "edges", "layers", "meta")

# Spark adds a mark of success and checksums.
_OWN_FILE = re.compile(r"\.?(part-.*\.parquet|_SUCCESS)(\.crc)?")


def is_dataset(path: Path) -> bool:
    return os.path.isdir(path) and all(files_of(path, table) for table in TABLES)  # noqa: PTH112 (Path raises on long names)


def check_format(meta: pl.DataFrame, name: object) -> None:
    if "plexmine_format" not in meta.columns or meta.height != 1:
        raise not_a_dataset(name)
    if (format := meta["plexmine_format"].item()) > FORMAT:
        raise PlexmineError(f"{name} has dataset format {format}, and this plexmine reads up to {FORMAT}. Upgrade it.")


def not_a_dataset(name: object) -> PlexmineError:
    return PlexmineError(f"{name} is no dataset. Write one with: plexmine export FILE --to DIR --format dataset")


@contextmanager
def replacing_dataset(path: Path) -> Iterator[Path]:
    """A folder that takes this name when it is whole. Only an empty folder or a bare dataset gives way to it."""
    path = path.resolve()
    try:
        _check_replaceable(path)
        with draft_beside(path) as draft:
            draft.mkdir()
            yield draft
            _check_replaceable(path)
            if path.exists():
                draft.chmod(path.stat().st_mode)
                path.rename(draft.with_name("earlier"))
            draft.rename(path)
    except OSError as error:
        raise PlexmineError(f"{path} cannot be written: {error.strerror or error}.") from error


def _check_replaceable(path: Path) -> None:
    if not path.parent.is_dir():
        raise PlexmineError(f"{path} cannot be written: its folder does not exist.")
    if not path.exists():
        return
    if not path.is_dir():
        raise PlexmineError(f"A dataset is a folder, and {path} is a file. Choose another name.")
    if path == Path.cwd():
        raise PlexmineError(f"{path} is the working directory. Name a new folder in it.")
    earlier = is_dataset(path) and "plexmine_format" in _read(path, "meta").columns
    for found in path.rglob("*"):
        table, *names = found.relative_to(path).parts
        own = found.is_file() and len(names) == 1 and _OWN_FILE.fullmatch(names[0]) if names else found.is_dir()
        if not (earlier and table in TABLES and own):
            raise PlexmineError(f"{path} holds {found.name}, which is no part of a dataset. Choose a new folder.")


def files_of(path: Path, table: str) -> list[Path]:
    return sorted((path / table).glob("part-*.parquet"))


def read_dataset(path: Path) -> GraphTables:
    check_format(_read(path, "meta"), path)
    return graph_tables(str(path), *(_read(path, table) for table in TABLES))


def graph_tables(
    name: str, nodes: pl.DataFrame, edges: pl.DataFrame, layers: pl.DataFrame, meta: pl.DataFrame
) -> GraphTables:
    """The four tables, with ids and names in the place of keys."""
    settings, nodes, layers = meta.row(0, named=True), nodes.sort("node_key"), layers.sort("layer_key")
    ids = pl.lit(nodes["node"])
    edges = edges.select(
        ids.gather(pl.col("source_key")).alias("source"),
        ids.gather(pl.col("target_key")).alias("target"),
        pl.lit(layers["layer"]).gather("layer_key"),
        pl.when(pl.lit(layers["weighted"]).gather("layer_key")).then("weight"),
        *(edges[name] for name in ("time", "end_time") if edges[name].count()),
        *edges.drop("source_key", "target_key", "layer_key", "weight", "time", "end_time"),
    )
    in_utc = pl.col(pl.Datetime("us")).dt.replace_time_zone("UTC")
    return GraphTables(
        edges.with_columns(in_utc),
        nodes.drop("node_key", "node_since").with_columns(in_utc),
        layers.filter("directed")["layer"].to_list(),
        node_label=settings["node_label"],
        node_time=settings["node_time"],
        time_zone=settings["time_zone"],
        name=name,
    )


def _read(path: Path, table: str) -> pl.DataFrame:
    try:
        return pl.read_parquet(files_of(path, table), glob=False, hive_partitioning=False)
    except pl.exceptions.PolarsError as error:
        raise PlexmineError(f"{path / table} is damaged: {str(error).splitlines()[0]} Export it again.") from error
