"""The relations that anyone's DuckDB client reads: `nodes`, `edges`, `layers` and `runs`."""

from duckdb import DuckDBPyConnection as Connection

from plexmine.quoting import identifier
from plexmine.store.contents import Contents


def nodes_query(nodes: str) -> str:
    """The public columns of a relation shaped like `store.nodes`."""
    return f"SELECT * EXCLUDE (node_key, node_since) FROM {nodes}"


def edges_query(edges: str, contents: Contents, *, layers: str = "all_layers", with_keys: bool = False) -> str:
    """The public columns of a relation shaped like `store.edges`. By default its layers are those of a view."""
    own = ["weight", "time", *(["end_time"] if contents.has_end_times or with_keys else []), *contents.edge_attributes]
    keys = ["source_key", "target_key", "layer_key"] if with_keys else []
    # No id is empty. The test only makes the two reads of the nodes differ: with two alike, DuckDB 2.0.1 takes the
    # targets for the sources in `SELECT source FROM edges UNION SELECT target FROM edges`, in anyone's client.
    return f"""
        SELECT s.node AS source, t.node AS target, l.layer, {", ".join(f"e.{identifier(name)}" for name in own + keys)}
        FROM {edges} AS e
        JOIN (FROM store.nodes WHERE node <> '') AS s ON s.node_key = e.source_key
        JOIN store.nodes AS t ON t.node_key = e.target_key
        JOIN {layers} AS l ON l.layer_key = e.layer_key"""


def edge_order(contents: Contents) -> str:
    """The ORDER BY for `edges_query`, which leaves nothing to the order of loading."""
    columns = ["layer_key", "source_key", "target_key", "time", "weight", "end_time", *contents.edge_attributes]
    return f" ORDER BY {', '.join(f'e.{identifier(name)}' for name in columns)}"


def create_views(connection: Connection, contents: Contents) -> None:
    connection.execute(f"""
        CREATE OR REPLACE VIEW main.nodes AS {nodes_query("store.nodes")};
        CREATE OR REPLACE VIEW main.edges AS {edges_query("store.edges", contents, layers="store.layers")};
        CREATE OR REPLACE VIEW main.layers AS
            SELECT * EXCLUDE (layer_key, whole_weights) FROM store.layers ORDER BY layer_key;
        CREATE OR REPLACE VIEW main.runs AS
            SELECT r.*, r.revision <> m.revision AS stale FROM store.runs AS r, store.meta AS m ORDER BY r.name""")
