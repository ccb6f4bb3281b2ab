"""Keeping the keys dense and in order, and what follows from nodes and edges up to date."""

from duckdb import DuckDBPyConnection as Connection

from plexmine.quoting import identifier
from plexmine.store.contents import column_types
from plexmine.store.layer_counts import recount_layers

# Whole numbers first, by size.
ID_ORDER = "CASE WHEN regexp_full_match(node, '[0-9]+') THEN length(node) END, node"
# Ordinal coupling follows this order, so numbers go by size, also within a name: wave2 comes before wave10.
LAYER_ORDER = """TRY_CAST(layer AS DOUBLE) NULLS LAST,
    regexp_replace(regexp_replace(layer, '([0-9]+)', repeat('0', 20) || '\\1', 'g'), '0*([0-9]{20})', '\\1', 'g'),
    layer"""


def restore_invariants(connection: Connection) -> None:
    """Call this after deleting, adding or renaming rows of the store's tables, which may leave any distinct keys.

    Layers without edges go. No edge may name a key that has gone.
    """
    connection.execute("DELETE FROM store.layers WHERE layer_key NOT IN (SELECT DISTINCT layer_key FROM store.edges)")
    renumber_nodes(connection)
    renumber_layers(connection)
    refresh_node_since(connection)
    recount_layers(connection)


def renumber_nodes(connection: Connection) -> None:
    _renumber(connection, "nodes", "node_key", ID_ORDER, ["source_key", "target_key"])


def renumber_layers(connection: Connection) -> None:
    _renumber(connection, "layers", "layer_key", LAYER_ORDER, ["layer_key"])


def node_time_attribute(connection: Connection) -> str | None:
    """The attribute that holds the nodes' own times, if the file has one."""
    [(name,)] = connection.execute("SELECT node_time FROM store.meta").fetchall()
    return name if name and column_types(connection, "store.nodes").get(name) == "TIMESTAMP" else None


def refresh_node_since(connection: Connection) -> None:
    name = node_time_attribute(connection)
    if name is None:
        connection.execute("UPDATE store.meta SET node_time = NULL")
        connection.execute("UPDATE store.nodes SET node_since = NULL WHERE node_since IS NOT NULL")
        return
    connection.execute(f"CREATE OR REPLACE TABLE store.nodes AS {with_node_since(name)} ORDER BY n.node_key")


def with_node_since(name: str) -> str:
    """A query for `store.nodes` in which the attribute `name` holds the nodes' own times."""
    own = f"n.{identifier(name)}"
    return f"""
        SELECT n.node_key, n.node, CASE WHEN {own} IS NOT NULL THEN least({own}, first.time) END AS node_since,
               n.* EXCLUDE (node_key, node, node_since)
        FROM store.nodes AS n
        LEFT JOIN (
            SELECT key, min(time) AS time
            FROM (SELECT source_key AS key, time FROM store.edges UNION ALL SELECT target_key, time FROM store.edges)
            GROUP BY key
        ) AS first ON first.key = n.node_key"""


def _renumber(connection: Connection, table: str, key: str, order: str, references: list[str]) -> None:
    [(changed,)] = connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE plexmine_new_keys AS
        SELECT {key} AS old, (row_number() OVER (ORDER BY {order}) - 1)::INTEGER AS new FROM store.{table};
        SELECT EXISTS (FROM plexmine_new_keys WHERE old <> new)""").fetchall()
    if not changed:
        return
    for name, columns in {table: [key], "edges": references}.items():
        replaced = ", ".join(f"k{index}.new AS {each}" for index, each in enumerate(columns))
        joins = (f"JOIN plexmine_new_keys AS k{index} ON k{index}.old = t.{each}" for index, each in enumerate(columns))
        connection.execute(f"""
            CREATE OR REPLACE TABLE store.{name} AS
            SELECT t.* REPLACE ({replaced}) FROM store.{name} AS t {" ".join(joins)}
            {"ORDER BY k0.new" if name == table else ""}""")
