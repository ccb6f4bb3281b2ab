"""Making one node of several. The caller restores the invariants afterwards."""

from typing import NamedTuple

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine.errors import PlexmineError
from plexmine.quoting import identifier, literal
from plexmine.store.contents import Contents
from plexmine.store.frames import fetch_frame
from plexmine.store.keys import node_time_attribute


class Merged(NamedTuple):
    new_ids: list[str]
    moved_edges: int
    new_loops: int
    lost: pl.DataFrame
    """`node`, `attribute` and `value` of each value that gave way to another."""


def merge(connection: Connection, contents: Contents, pairs: pl.DataFrame) -> Merged:
    """Merge each `node` into its `into`, which is not itself merged and is created if it does not exist."""
    connection.register("plexmine_pairs", pairs.to_arrow())
    absent = "FROM plexmine_pairs AS p ANTI JOIN store.nodes AS n ON n.node = p.{0} SELECT DISTINCT p.{0} ORDER BY 1"
    for (node,) in connection.execute(absent.format("node") + " LIMIT 1").fetchall():
        longer = (
            f"SELECT node FROM store.nodes WHERE {literal(node)} IN list_transform(split(node, ','), lambda x: trim(x))"
        )
        for (whole,) in connection.execute(f"{longer} ORDER BY node LIMIT 1").fetchall():
            raise PlexmineError(f"There is no node {node!r}. On the command line, write {whole!r} as '\"{whole}\"'.")
        raise PlexmineError(f"There is no node {node!r}. Ids are text, and case matters.")
    new_ids = [node for (node,) in connection.execute(absent.format('"into"')).fetchall()]
    connection.execute(f"""
        CREATE OR REPLACE TABLE store.nodes AS
        FROM store.nodes UNION ALL BY NAME
        SELECT ({contents.node_count - 1} + row_number() OVER ())::INTEGER AS node_key, "into" AS node
        FROM ({absent.format('"into"')});

        CREATE TEMP TABLE plexmine_moves AS
        WITH moves AS (
            SELECT n.node_key AS old, k.node_key AS new
            FROM plexmine_pairs AS p JOIN store.nodes AS n ON n.node = p.node JOIN store.nodes AS k ON k.node = p."into"
        ) FROM moves UNION SELECT new, new FROM moves""")
    lost = _merge_attributes(connection, contents)
    return Merged(new_ids, *_move_edges(connection), lost)


def _merge_attributes(connection: Connection, contents: Contents) -> pl.DataFrame:
    """The value of the node that stays, or else the first in the order of the ids; all tags; the earliest own time."""
    node_time, order = node_time_attribute(connection), "ORDER BY m.old <> m.new, m.old"
    values = [f"first(n.node {order}) AS node"]
    losses = ["SELECT '' AS node, '' AS attribute, '' AS value WHERE false"]
    members = "store.nodes AS n JOIN plexmine_moves AS m ON m.old = n.node_key"
    for name, type in contents.node_attributes.items():
        column = identifier(name)
        given = f"FILTER (n.{column} IS NOT NULL)"
        if type == "VARCHAR[]":
            values.append(f"list_sort(list_distinct(flatten(list(n.{column}) {given}))) AS {column}")
            continue
        value = f"min(n.{column})" if name == node_time else f"first(n.{column} {order}) {given}"
        values.append(f"{value} AS {column}")
        losses.append(f"""
            SELECT n.node, {literal(name)}, n.{column}::VARCHAR
            FROM {members} JOIN plexmine_merged AS k ON k.node_key = m.new WHERE n.{column} <> k.{column}""")
    connection.execute(f"""
        CREATE TEMP TABLE plexmine_merged AS
        SELECT m.new AS node_key, {", ".join(values)} FROM {members} GROUP BY m.new""")
    lost = fetch_frame(connection, f"FROM ({' UNION ALL '.join(losses)}) ORDER BY ALL")
    connection.execute("""
        CREATE OR REPLACE TABLE store.nodes AS
        FROM (
            FROM store.nodes WHERE node_key NOT IN (SELECT old FROM plexmine_moves)
            UNION ALL BY NAME FROM plexmine_merged
        ) ORDER BY node_key""")
    return lost


def _move_edges(connection: Connection) -> tuple[int, int]:
    """How many edges got a new end, and how many of them became loops."""
    source, target = "coalesce(s.new, e.source_key)", "coalesce(t.new, e.target_key)"
    edges = """store.edges AS e
        LEFT JOIN plexmine_moves AS s ON s.old = e.source_key LEFT JOIN plexmine_moves AS t ON t.old = e.target_key"""
    [(moved, loops)] = connection.execute(f"""
        SELECT count(*), count(*) FILTER ({source} = {target} AND e.source_key <> e.target_key)
        FROM {edges} WHERE s.old <> s.new OR t.old <> t.new""").fetchall()
    connection.execute(f"""
        CREATE OR REPLACE TABLE store.edges AS
        SELECT e.* REPLACE ({source} AS source_key, {target} AS target_key) FROM {edges}""")
    return moved, loops
