"""Storing edges and their layers."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from plexmine.formats.tables.table import Stage
from plexmine.quoting import identifier, literal
from plexmine.store.contents import EDGE_COLUMNS, column_types
from plexmine.store.intake.edge_rows import EdgeRows
from plexmine.store.intake.inputs import Input
from plexmine.store.intake.new_layers import NewLayer
from plexmine.store.intake.widening import change_note, shared_type, widened
from plexmine.store.keys import LAYER_ORDER, node_time_attribute, renumber_layers

# In the file, so that a first load only has to rename it.
_NEW = "store.new_edges"

RowsOf = Callable[[str], list[Any]]


def add_edges(given: Input, rows: EdgeRows) -> list[int]:
    """Store edges whose nodes are stored already, and return the keys of their layers."""
    stage = given.stage
    keys = add_layers(stage, rows.layers)
    code = "hash" if _hashes_tell_apart(stage, rows.ids) else ""
    node_keys = stage.create(
        f"SELECT {code}(i.written) AS code, n.node_key FROM {rows.ids} AS i JOIN store.nodes AS n ON n.node = i.node"
    )
    layer_key, layer_join = f"{keys[0]}::INTEGER", ""
    if len(keys) > 1:
        layer_keys = stage.create(f"SELECT written, layer_key FROM {rows.spellings} JOIN store.layers USING (layer)")
        layer_key, layer_join = "l.layer_key", f"JOIN {layer_keys} AS l ON l.written IS NOT DISTINCT FROM e.layer"
    attributes = "".join(
        f", e.a{index}::{each.type} AS {identifier(each.name)}" for index, each in enumerate(rows.attributes)
    )
    stage.rows(f"""
        CREATE TABLE {_NEW} AS
        SELECT s.node_key AS source_key, t.node_key AS target_key, {layer_key} AS layer_key,
               coalesce(e.weight, 1) AS weight, e.time, e.end_time{attributes}
        FROM {rows.relation} AS e
        JOIN {node_keys} AS s ON s.code = {code}(e.source)
        JOIN {node_keys} AS t ON t.code = {code}(e.target)
        {layer_join}""")
    stage.rows(f"DROP TABLE {given.table.relation}")
    given.report.merged = 0 if given.request.as_stored else _merge_mirrored(given)
    _join_the_rest(given)
    return keys


def inherit_node_times(stage: Stage) -> bool:
    """Give each edge without a time that of its later end, and say whether any got one."""
    name = node_time_attribute(stage.connection)
    if name is None or not stage.value("SELECT EXISTS (FROM store.edges WHERE time IS NULL)"):
        return False
    stage.rows(f"CREATE OR REPLACE TABLE store.edges AS {inherited_times(name)}")
    return True


def inherited_times(name: str) -> str:
    """A query for `store.edges` in which the node attribute `name` fills in the missing times."""
    return f"""
        SELECT e.source_key, e.target_key, e.layer_key, e.weight,
               coalesce(e.time, greatest(s.{identifier(name)}, t.{identifier(name)})) AS time,
               e.* EXCLUDE (source_key, target_key, layer_key, weight, time)
        FROM store.edges AS e
        JOIN store.nodes AS s ON s.node_key = e.source_key
        JOIN store.nodes AS t ON t.node_key = e.target_key"""


def _hashes_tell_apart(stage: Stage, ids: str) -> bool:
    """Whether text ids can be looked up by their hashes, which spares a cache miss for each end of an edge."""
    query = f"SELECT any_value(typeof(written)) = 'VARCHAR' AND count(DISTINCT hash(written)) = count(*) FROM {ids}"
    return bool(stage.value(query))


def add_layers(stage: Stage, named: Sequence[NewLayer]) -> list[int]:
    """Store those of these layers that are new, and return the keys of all."""
    layers = stage.register(pa.Table.from_pylist([layer._asdict() for layer in named]))
    before = stage.value("SELECT count(*) FROM store.layers")
    added = stage.value(f"""
        INSERT INTO store.layers (layer_key, layer, directed, weighted)
        SELECT {before} + row_number() OVER (ORDER BY {LAYER_ORDER}) - 1 AS layer_key, layer, directed, weighted
        FROM (SELECT name AS layer, directed, weighted FROM {layers})
        WHERE layer NOT IN (SELECT layer FROM store.layers) ORDER BY layer_key""")
    if before and added:
        renumber_layers(stage.connection)
    return [
        key for (key,) in stage.rows(f"SELECT layer_key FROM store.layers WHERE layer IN (SELECT name FROM {layers})")
    ]


def _merge_mirrored(given: Input) -> int:
    """An untimed undirected layer that lists each edge in both directions keeps one of the two. Returns how many go."""
    stage = given.stage
    mirrored, differing = mirrored_layers(stage.rows, _NEW, list(column_types(stage.connection, _NEW, EDGE_COLUMNS)))
    for name in differing:
        given.note(
            f"The layer {name!r} lists each pair both ways, with weights or attributes that differ, "
            "so the two weights add up. Is it `directed`?"
        )
    if not mirrored:
        return 0
    before = stage.value(f"SELECT count(*) FROM {_NEW}")
    kept: int = stage.value(f"CREATE OR REPLACE TABLE {_NEW} AS {without_mirrors(_NEW, mirrored)}")
    given.note("Undirected edges that were listed in both directions are stored once.")
    return int(before - kept)


def mirrored_layers(rows: RowsOf, edges: str, attributes: list[str]) -> tuple[list[int], list[str]]:
    """The keys of the layers that list each edge both ways, and the names of those that do so with other weights."""
    # Equal sums are cheap to test, and nearly no other layer has them.
    found = rows(f"""
        SELECT layer_key, layer, weighted FROM store.layers WHERE NOT directed AND layer_key IN (
            SELECT layer_key FROM {edges} GROUP BY layer_key
            HAVING sum(source_key - target_key) = 0 AND max(source_key - target_key) > 0
                AND count(time) + count(end_time) = 0
        )""")
    mirrored = _balanced(rows, edges, [key for key, *_ in found], ["weight", *attributes])
    weighted = {key: name for key, name, is_weighted in found if is_weighted and key not in mirrored}
    return mirrored, [weighted[key] for key in _balanced(rows, edges, list(weighted), [])]


def without_mirrors(edges: str, layers: list[int]) -> str:
    return f"FROM {edges} WHERE source_key <= target_key OR layer_key NOT IN (SELECT unnest({literal(layers)}))"


def _balanced(rows: RowsOf, edges: str, layers: list[int], columns: list[str]) -> list[int]:
    """The layers in which edges that are equal in these columns run as often in one direction as in the other."""
    if not layers:
        return []
    uneven = rows(f"""
        SELECT DISTINCT layer_key FROM (
            SELECT e.layer_key FROM {edges} AS e WHERE e.layer_key IN (SELECT unnest({literal(layers)}))
            GROUP BY e.layer_key, least(e.source_key, e.target_key), greatest(e.source_key, e.target_key)
                {"".join(f", e.{identifier(name)}" for name in columns)}
            HAVING sum(sign(e.source_key - e.target_key)) <> 0
        )""")
    return sorted(set(layers) - {key for (key,) in uneven})


def _join_the_rest(given: Input) -> None:
    stage = given.stage
    if not stage.value("SELECT EXISTS (FROM store.edges)"):
        stage.rows(f"DROP TABLE store.edges; ALTER TABLE {_NEW} RENAME TO edges")
        return
    old, new = column_types(stage.connection, "store.edges"), column_types(stage.connection, _NEW)
    shared = {
        name: shared_type(stage, name, ("store.edges", identifier(name), old[name]), (_NEW, identifier(name), type))
        for name, type in new.items()
        if name in old
    }

    def select(relation: str, types: dict[str, str]) -> str:
        cells = (
            f"{widened(identifier(name), type, shared.get(name, type))} AS {identifier(name)}"
            for name, type in types.items()
        )
        return f"SELECT {', '.join(cells)} FROM {relation}"

    if old == old | new | shared:
        stage.rows(f"INSERT INTO store.edges BY NAME {select(_NEW, new)}")
    else:
        stage.rows(
            f"CREATE OR REPLACE TABLE store.edges AS {select('store.edges', old)} UNION ALL BY NAME {select(_NEW, new)}"
        )
    given.table.notes += [note for name, type in shared.items() for note in change_note(name, old[name], type)]
    stage.rows(f"DROP TABLE {_NEW}")
