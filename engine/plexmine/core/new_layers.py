"""A table of edges as one more layer of a network."""

import polars as pl

from plexmine.core.changes import changing
from plexmine.core.network import Network
from plexmine.errors import PlexmineError
from plexmine.store.contents import read_contents
from plexmine.store.intake.ingest import ingest
from plexmine.store.intake.request import Request


def add_layer(network: Network, edges: pl.DataFrame, name: str, *, directed: bool) -> None:
    """Store a table with the standard column names, and with times in UTC, as one new layer."""
    name = checked_layer_name(name)
    if edges.is_empty():
        raise PlexmineError("This result has no edges, so it cannot become a layer.")
    with changing(network.database) as connection:
        contents = read_contents(connection)
        if any(layer.name == name for layer in contents.layers):
            raise PlexmineError(f"There already is a layer {name!r}. Choose another name, or drop it first.")
        if "layer" in edges.columns and edges["layer"].n_unique() == 1:
            edges = edges.drop("layer")
        edges = edges.with_columns(pl.selectors.datetime(time_zone=None).dt.replace_time_zone("UTC"))
        ingest(
            connection, Request(edges, picks={"layer": "none"}, directed=directed, layer_name=name, guess_columns=False)
        )


def checked_layer_name(name: str) -> str:
    if not name.strip():
        raise PlexmineError("A layer needs a name.")
    return name.strip()
