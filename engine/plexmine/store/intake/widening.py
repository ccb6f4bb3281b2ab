"""Fitting new values of an attribute and those that the file holds into one type."""

from plexmine.errors import PlexmineError
from plexmine.formats.tables.attributes import TAGS
from plexmine.formats.tables.table import Stage


def shared_type(stage: Stage, name: str, old: tuple[str, str, str], new: tuple[str, str, str]) -> str:
    """Each side is a relation, a column of it and its type. A column without values has no say."""
    types = {old[2], new[2]}
    if len(types) == 1:
        return old[2]
    for (relation, column, _), other in ((new, old), (old, new)):
        if not stage.value(f"SELECT count({column}) FROM {relation}"):
            return other[2]
    for narrow, wide in (("BIGINT", "DOUBLE"), ("DATE", "TIMESTAMP")):
        if types == {narrow, wide}:
            return wide
    if (old[2], new[2]) == (TAGS, "VARCHAR"):
        _check_single_tags(stage, name, old, new)
    return TAGS if TAGS in types else "VARCHAR"


def _check_single_tags(stage: Stage, name: str, old: tuple[str, str, str], new: tuple[str, str, str]) -> None:
    """Each text is to become one tag. A mark that no stored tag has may well be the one at which those were split."""
    found = stage.rows(f"""
        WITH stored AS (SELECT DISTINCT unnest({old[1]}) AS tag FROM {old[0]}),
             texts AS (SELECT DISTINCT {new[1]} AS text FROM {new[0]})
        SELECT mark, text FROM texts, unnest([',', ';', '|', '/', ' ']) AS marks(mark)
        WHERE contains(text, mark) AND NOT EXISTS (FROM stored WHERE contains(tag, mark))
            AND (mark <> ' ' OR split_part(text, ' ', 1) IN (FROM stored))
        ORDER BY mark DESC, text LIMIT 1""")
    for mark, text in found:
        raise PlexmineError(
            f"{name} holds tags. Is {text!r} one tag or several? To split it, give --split '{name}={mark}'; "
            "to keep it whole, split at a mark that it lacks."
        )


def widened(sql: str, type: str, to: str) -> str:
    if type == to:
        return sql
    if to == TAGS:
        return f"CASE WHEN {sql} IS NOT NULL THEN [{sql}::VARCHAR] END"
    return f"{sql}::VARCHAR::{to}"


def change_note(name: str, old: str, new: str) -> list[str]:
    return [f"The attribute {name} changed from {old} to {new}, to hold the new values."] * (old != new)
