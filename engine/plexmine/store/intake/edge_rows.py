"""From a staged table to checked edges."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from plexmine.formats.tables.attributes import Attribute
from plexmine.formats.tables.cells import is_blank, text_of
from plexmine.formats.tables.picking import edge_columns
from plexmine.formats.tables.table import Column
from plexmine.formats.tables.time_columns import Times, read_times
from plexmine.quoting import literal
from plexmine.store.contents import EDGE_COLUMNS, Contents
from plexmine.store.intake.edge_parts import direction_column, join_date_and_clock, numbering_column, third_column
from plexmine.store.intake.guessed_ends import check_ends
from plexmine.store.intake.inputs import Check, Input, time_check, with_kind
from plexmine.store.intake.new_layers import NewLayer, count_spellings, new_layers, partly_weighted, written_layer
from plexmine.store.intake.request import EDGE_PARTS


class EdgeRows(NamedTuple):
    relation: str
    """`source`, `target`, `layer`, `weight`, `time`, `end_time`, then `a0` and on. The first three are as written."""
    ids: str
    """Each way in which an end is `written`, with its `node`."""
    spellings: str
    """Each way in which a layer is `written`, with its `layer`."""
    layers: list[NewLayer]
    attributes: list[Attribute]


def edge_rows(given: Input, contents: Contents) -> EdgeRows:
    stage, table, request, values = given.stage, given.table, given.request, given.values
    parts = edge_columns(table, {part: request.picks.get(part) for part in EDGE_PARTS}, guess=request.guess_columns)
    check_ends(given, parts)
    parts |= third_column(given, parts)
    date = join_date_and_clock(given, parts)
    layer, direction = parts.get("layer"), direction_column(given, parts)
    weight = values.weight(parts["weight"]) if "weight" in parts else "NULL::DOUBLE"
    no_weight = values.is_empty(parts["weight"]) if "weight" in parts else "true"
    timed: dict[str, Column] = {part: parts[part] for part in ("time", "end_time") if part in parts}
    times = {part: read_times(values, column, [*{*timed.values()} - {column}]) for part, column in timed.items()}
    given.report.columns = {part: column.label for part, column in parts.items()}
    given.report.time_unit = next((each.unit for each in times.values() if each.unit), None)

    spellings = count_spellings(given, layer, direction, no_weight)
    weight_checks = _weight_checks(given, parts, spellings, weight, no_weight) if "weight" in parts else ()
    if given.check([*end_checks(parts), *weight_checks, *time_checks(parts, times)]):
        spellings = count_spellings(given, layer, direction, no_weight)

    used = [*parts.values(), *filter(None, [date, direction, numbering_column(given, parts)])]
    attributes = given.attributes(used, [*EDGE_COLUMNS, *EDGE_PARTS], contents.edge_attributes)
    numbers = [each.name for each in attributes if each.type in ("BIGINT", "DOUBLE")]
    if numbers and "weight" not in parts and request.picks.get("weight") is None:
        given.note(f"The edges have no weights. If {numbers[0]} holds them, pick it with `weight`.")
    source, target, node = _ends(given, parts["source"], parts["target"])
    cells = {"source": source, "target": target, "layer": written_layer(layer), "weight": weight}
    cells |= {part: times[part].sql if part in times else "NULL::TIMESTAMP" for part in ("time", "end_time")}
    cells |= {f"a{index}": each.sql for index, each in enumerate(attributes)}
    selected = ", ".join(f"{sql} AS {name}" for name, sql in cells.items())
    relation = stage.create(f"SELECT {selected} FROM {table.relation}", "VIEW")
    ids = stage.create(f"""
        SELECT written, {node} AS node
        FROM (SELECT {source} AS written FROM {table.relation} UNION SELECT {target} FROM {table.relation})""")
    return EdgeRows(relation, ids, spellings, new_layers(given, spellings, contents), attributes)


def _ends(given: Input, source: Column, target: Column) -> tuple[str, str, str]:
    """SQL for both ends as they are written, and for the id of one. Cleaning waits until each id stands only once."""
    source_kind, target_kind = given.request.source_kind, given.request.target_kind
    if source.type == target.type and not source_kind and not target_kind:
        return source.sql, target.sql, text_of(source, "written")
    return with_kind(source_kind, text_of(source)), with_kind(target_kind, text_of(target)), "written"


def end_checks(parts: Mapping[str, Column]) -> Iterator[Check]:
    yield Check(is_blank(parts["source"]), parts["target"], "the edge to {value} has no source")
    yield Check(is_blank(parts["target"]), parts["source"], "the edge from {value} has no target")


def _weight_checks(
    given: Input, parts: Mapping[str, Column], spellings: str, weight: str, empty: str
) -> Iterator[Check]:
    if layers := partly_weighted(given, spellings):
        inside = f"list_position({literal(layers)}::VARCHAR[], {written_layer(parts.get('layer'))}) IS NOT NULL"
        problem = "the weight is missing ({value}), and other edges of its layer have one"
        yield Check(f"{empty} AND {inside}", parts["weight"], problem)
    yield Check(f"NOT {empty} AND {weight} IS NULL", parts["weight"], "the weight {value} is not a finite number")


def time_checks(parts: Mapping[str, Column], times: Mapping[str, Times]) -> Iterator[Check]:
    for part, each in times.items():
        yield time_check(part, parts[part], each)
    if len(times) == 2:
        early = f"{times['end_time'].sql} < {times['time'].sql}"
        yield Check(early, parts["end_time"], "the end_time {value} lies before the time")
