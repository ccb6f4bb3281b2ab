"""Counting what each layer holds, after its edges have changed."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from plexmine.quoting import literal
from plexmine.store.frames import fetch_frame

# Up to here, billions of whole weights still add up exactly in a double.
WHOLE_WEIGHT = f"{{0}} = trunc({{0}}) AND abs({{0}}) <= {2**20}"
_LARGEST_CODE = 2**63 - 1
_EDGES_AT_ONCE = 20_000_000


def recount_layers(connection: Connection, keys: Sequence[int] | None = None, *, distinct: bool = False) -> None:
    """Count the layers with these keys, or all. `distinct` vouches that they have no repeats."""
    chosen = "true" if keys is None else f"layer_key IN (SELECT unnest({literal(list(keys))}))"
    connection.register("plexmine_repeats", _repeats(connection, "false" if distinct else chosen))
    # Nodes are counted as bits, 64 to a group, so that the groups fit the processor's cache.
    bits = (
        "SELECT layer_key, {0} >> 6 AS word, bit_or(1::UBIGINT << ({0} & 63)::UBIGINT) AS bits FROM chosen GROUP BY ALL"
    )
    connection.execute(f"""
        WITH chosen AS NOT MATERIALIZED (
            SELECT layer_key, source_key, target_key, weight, time, end_time FROM store.edges WHERE {chosen}
        ), totals AS (
            SELECT layer_key, count(*) AS edges, count(*) FILTER (source_key = target_key) AS loops,
                   bool_and({WHOLE_WEIGHT.format("weight")}) AS whole_weights,
                   min(time) AS first_time, greatest(max(time), max(end_time) - INTERVAL 1 MICROSECOND) AS last_time
            FROM chosen GROUP BY layer_key
        ), words AS (
            SELECT layer_key, bit_count(bit_or(bits)::BIT) AS nodes
            FROM ({bits.format("source_key")} UNION ALL {bits.format("target_key")}) GROUP BY layer_key, word
        ), ends AS (
            SELECT layer_key, sum(nodes) AS nodes FROM words GROUP BY layer_key
        )
        UPDATE store.layers AS l
        SET nodes = c.nodes, edges = c.edges, loops = c.loops, repeats = c.repeats, whole_weights = c.whole_weights,
            timed = c.first_time IS NOT NULL, first_time = c.first_time, last_time = c.last_time
        FROM (FROM totals JOIN ends USING (layer_key) JOIN plexmine_repeats USING (layer_key)) AS c
        WHERE c.layer_key = l.layer_key""")


def _repeats(connection: Connection, chosen: str) -> pa.Table:
    """Each edge becomes one number, since sorting those is several times as fast as grouping in SQL."""
    [(nodes, layers, edges)] = connection.execute(f"""
        SELECT (SELECT count(*) FROM store.nodes), (SELECT count(*) FROM store.layers), count(*)
        FROM store.edges WHERE {chosen}""").fetchall()
    pairs, repeats = max(nodes, 1) ** 2, np.zeros(layers, np.int64)
    layers_at_once = min(_LARGEST_CODE // pairs, max(layers, 1))
    shares = -(-edges // _EDGES_AT_ONCE)
    for first, share in product(range(0, layers, layers_at_once), range(shares)):
        query = f"""
            SELECT (layer_key - {first})::BIGINT * {pairs}
                   + CASE WHEN directed OR source_key < target_key THEN source_key::BIGINT * {nodes} + target_key
                          ELSE target_key::BIGINT * {nodes} + source_key END AS code
            FROM (SELECT layer_key, source_key, target_key FROM store.edges) JOIN store.layers USING (layer_key)
            WHERE {chosen} AND source_key <> target_key AND layer_key - {first} BETWEEN 0 AND {layers_at_once - 1}
                AND {f"xor(source_key, target_key) % {shares} = {share}" if shares > 1 else "true"}
        """
        codes = fetch_frame(connection, query)["code"].to_numpy(writable=True)
        codes.sort()
        repeats += np.bincount(first + codes[1:][codes[1:] == codes[:-1]] // pairs, minlength=layers)
    return pa.table({"layer_key": np.arange(layers), "repeats": repeats})
