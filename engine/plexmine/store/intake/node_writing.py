"""Storing nodes and their attributes."""

from collections.abc import Sequence

from plexmine.formats.tables.attributes import TAGS
from plexmine.formats.tables.table import Stage
from plexmine.quoting import identifier
from plexmine.store.contents import NODE_COLUMNS, column_types
from plexmine.store.intake.node_rows import NodeRows
from plexmine.store.intake.widening import change_note, shared_type, widened
from plexmine.store.keys import ID_ORDER, renumber_nodes


def add_nodes(stage: Stage, relations: Sequence[str]) -> int:
    """Store each `node` of these relations that is new, and return how many were."""
    before = stage.value("SELECT count(*) FROM store.nodes")
    given = " UNION ALL ".join(f"SELECT node FROM {relation}" for relation in relations)
    new = stage.create(
        f"FROM (SELECT DISTINCT node FROM ({given}) ANTI JOIN store.nodes USING (node)) ORDER BY {ID_ORDER}"
    )
    added: int = stage.value(f"""
        INSERT INTO store.nodes (node_key, node)
        SELECT rowid - {stage.value(f"SELECT coalesce(min(rowid), 0) FROM {new}")} + {before}, node FROM {new}""")
    if before and added:
        renumber_nodes(stage.connection)
    return added


def set_attributes(stage: Stage, rows: NodeRows) -> list[str]:
    """New values take the place of old ones, and an empty cell leaves the old one. Returns notes on what changed."""
    if not rows.attributes:
        return []
    old_types = column_types(stage.connection, "store.nodes")
    spelled = {name.casefold(): name for name in old_types if name not in NODE_COLUMNS}
    columns = {name: f"n.{identifier(name)}" for name in old_types}
    joined = f"store.nodes AS n LEFT JOIN {rows.relation} AS given ON given.node = n.node"
    notes, overwritten = [], {}
    for index, attribute in enumerate(rows.attributes):
        name, new = spelled.get(attribute.name.casefold(), attribute.name), f"given.a{index}"
        if name not in old_types:
            columns[name] = f"{new}::{attribute.type}"
            continue
        type = shared_type(
            stage,
            name,
            ("store.nodes AS n", columns[name], old_types[name]),
            (f"{rows.relation} AS given", new, attribute.type),
        )
        old, new = widened(columns[name], old_types[name], type), widened(new, attribute.type, type)
        notes += change_note(name, old_types[name], type)
        if rows.adds_tags and type == TAGS:
            columns[name] = (
                f"CASE WHEN {new} IS NULL THEN {old} ELSE list_sort(list_distinct(list_concat({old}, {new}))) END"
            )
        else:
            columns[name], overwritten[name] = f"coalesce({new}, {old})", f"count(*) FILTER ({new} <> {old})"
    if overwritten:
        [counts] = stage.rows(f"SELECT {', '.join(overwritten.values())} FROM {joined}")
        notes += [
            f"{count:,} values of {name} were replaced."
            for name, count in zip(overwritten, counts, strict=True)
            if count
        ]
    selected = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in columns.items())
    stage.rows(f"CREATE OR REPLACE TABLE store.nodes AS SELECT {selected} FROM {joined} ORDER BY n.node_key")
    return notes
