"""Opening a command's network in its file, or with --spark in its dataset."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from plexmine.core.graph import Graph
from plexmine.core.graph import open as open_graph
from plexmine.core.notes import collecting
from plexmine.core.registry import VIEW_OPTIONS
from plexmine.errors import PlexmineError
from plexmine_cli.output import tell, tell_notes

if TYPE_CHECKING:
    from plexmine.spark.graph import SparkGraph


def spark_option(*, hidden: bool = False) -> Any:
    help = "Run on this Spark master, such as local[4]. FILE is then a dataset's folder."
    return typer.Option(metavar="MASTER", help=help, hidden=hidden)


Spark = Annotated[str | None, spark_option()]


@contextmanager
def opened(file: str, master: str | None) -> Iterator[Graph]:
    if master is None:
        yield open_graph(file)
        return
    from plexmine.spark.opening import dataset_address, open_spark
    from plexmine.spark.sessions import started

    folder = dataset_address(file)
    with started(master) as spark:
        yield open_spark(spark, folder)


def check_new_folder(path: Path) -> None:
    if path.exists():
        raise PlexmineError(f"Spark writes Parquet as a new folder, and {path} exists. Choose another name.")


def write_from_executors(graph: Graph, name: str, given: Mapping[str, Any], folder: Path) -> None:
    from plexmine.spark.own_session import address_of, explained

    view = graph.view(**{option: value for option, value in given.items() if option in VIEW_OPTIONS})
    own = {option: value for option, value in given.items() if option not in VIEW_OPTIONS}
    with collecting() as notes, explained():
        cast("SparkGraph", view).to_spark(name, **own).write.parquet(address_of(folder))
    tell(f"Wrote the folder {folder}.")
    tell_notes(notes)
