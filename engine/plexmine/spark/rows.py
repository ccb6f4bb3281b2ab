"""Reading the rows of Spark tables by the rules of `load`: its own SQL, which DuckDB runs in Spark's tasks."""

from collections.abc import Mapping, Sequence
from functools import partial

from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from plexmine.errors import PlexmineError
from plexmine.formats.tables import times
from plexmine.formats.tables.cells import is_fractional, is_whole, text_of
from plexmine.formats.tables.picking import column_named, edge_columns, picked, usual_column
from plexmine.formats.tables.table import Column, Stage
from plexmine.formats.tables.time_columns import Times, typed_time
from plexmine.formats.tables.usual_names import USUAL
from plexmine.quoting import literal
from plexmine.spark.in_duckdb import mapped_batches
from plexmine.spark.network import no_rows
from plexmine.store.contents import EDGE_COLUMNS, NODE_COLUMNS
from plexmine.store.intake.edge_rows import end_checks, time_checks
from plexmine.store.intake.inputs import Check, Input, time_check
from plexmine.store.intake.request import EDGE_PARTS, Request
from plexmine.store.layer_counts import WHOLE_WEIGHT


class Rows:
    """One table. What `load` settles by looking at all rows, its types must tell."""

    def __init__(self, stage: Stage, role: str, frame: DataFrame, request: Request) -> None:
        table = stage.arrow_table(f"the {role} table", no_rows(frame))
        self.given = Input(role, stage, table, request, request.conventions)
        self._frame = frame.toDF(*(column.sql for column in table.columns))

    def edges(self) -> DataFrame:
        """`EDGE_PARTS`, the attributes, and two columns about the layer: `layer_key` is its direction in words."""
        given, request = self.given, self.given.request
        parts = edge_columns(given.table, {part: request.picks.get(part) for part in EDGE_PARTS})
        timed: dict[str, Times] = {part: self._times(parts[part]) for part in ("time", "end_time") if part in parts}
        checks, weight = [*end_checks(parts), *time_checks(parts, timed)], "NULL::DOUBLE"
        if column := parts.get("weight"):
            if not (_is_number(column) or column.type == "BOOLEAN"):
                raise PlexmineError(f"The weights in {column.label} are of type {column.type}. Cast them to numbers.")
            weight = given.values.weight(column)
            unfit = f"NOT {given.values.is_empty(column)} AND {weight} IS NULL"
            checks.append(Check(unfit, column, "the weight {value} is not a finite number"))
        direction = usual_column([each for each in given.table.columns if each.type == "BOOLEAN"], ["directed"])
        layer = text_of(parts["layer"]) if "layer" in parts else "NULL"
        cells = {end: text_of(parts[end]) for end in ("source", "target")}
        cells |= {"layer": f"coalesce({layer}, {literal(request.layer_name)})", "weight": weight}
        cells |= {part: timed[part].sql if part in timed else "NULL::TIMESTAMP" for part in ("time", "end_time")}
        # The names of the keys are free until the keys are made, and no attribute has them.
        cells["layer_key"] = f"{direction.sql if direction else 'NULL'}::VARCHAR"
        cells["source_key"] = f"coalesce({WHOLE_WEIGHT.format(f'({weight})')}, true)"
        used = [*parts.values(), *filter(None, [direction])]
        attributes = given.attributes(used, [*EDGE_COLUMNS, *EDGE_PARTS], {})
        return self._read(cells | {each.name: each.sql for each in attributes}, checks)

    def nodes(self) -> tuple[DataFrame, dict[str, str | None]]:
        """`node` and the attributes, and which of those are the `node_time` and the `node_label`."""
        table, picks = self.given.table, self.given.request.picks
        chosen = {part: picked(table, pick) for part in ("node_id", "node_time", "node_label") if (pick := picks[part])}
        ids = chosen.get("node_id") or column_named(table, "node") or usual_column(table.columns, USUAL["node"])
        if ids is None:
            raise PlexmineError(f"Which column of {table.name} holds the ids? Pick it with node_id.")
        checks = [Check(f"{text_of(ids)} IS NULL", ids, "a row has no node id")]
        attributes = {each.column: each for each in self.given.attributes([ids], NODE_COLUMNS, {})}
        roles: dict[str, str | None] = {}
        for part in ("node_time", "node_label"):
            if part in chosen and chosen[part] not in attributes:
                raise PlexmineError(f"{part} must pick an attribute, and {chosen[part].label} is the id or ignored.")
            roles[part] = attributes[chosen[part]].name if part in chosen else None
        if column := chosen.get("node_time"):
            timed = self._times(column)
            checks.append(time_check("node_time", column, timed))
            attributes[column] = attributes[column]._replace(sql=timed.sql)
        return self._read({"node": text_of(ids)} | {each.name: each.sql for each in attributes.values()}, checks), roles

    def _times(self, column: Column) -> Times:
        conventions, empty = self.given.values.conventions, self.given.values.is_empty(column)
        if column.type.startswith(("TIMESTAMP", "DATE")):
            return Times(typed_time(column, conventions.time_zone), empty)
        if not _is_number(column):
            return Times(times.from_iso(text_of(column), conventions.time_zone), empty)
        number = functions.nanvl(functions.col(column.sql).cast("double"), functions.lit(None))
        unit = conventions.time_unit
        if not unit:
            figures = functions.min(number), functions.max(number), functions.bool_and(number % 1 == 0)
            [(least, most, whole)] = self._frame.agg(*figures).collect()
            unit = "s" if least is None else times.sure_unit(least, most, whole)
        if not unit:
            raise PlexmineError(f"The times in {column.label} tell no unit. Give time_unit: {', '.join(times.UNITS)}.")
        typed = f"{column.sql}::{'BIGINT' if is_whole(column.type) else 'DOUBLE'}"
        return Times(times.from_number(typed, unit, conventions.time_zone), empty)

    def _read(self, cells: Mapping[str, str], checks: Sequence[Check]) -> DataFrame:
        table, failures = self.given.table, []
        for check in checks:
            problem = literal(f"In {table.name}, {check.problem}. Mend such rows, or filter them out.")
            value = f"'''' || coalesce({check.column.sql}::VARCHAR, '') || ''''"
            failures.append(f"WHEN {check.fails} THEN error(replace({problem}, '{{value}}', {value}))")
        columns = ", ".join(f"{sql} AS c_{place}" for place, sql in enumerate(cells.values()))
        before, after = f"SELECT {columns} FROM ", f" WHERE CASE {' '.join(failures)} ELSE true END"
        empty = self.given.stage.connection.sql(before + table.relation + after).to_arrow_table()
        schema = from_arrow_schema(empty.schema, prefer_timestamp_ntz=True)
        task = partial(mapped_batches, f"{before}batch{after}", to_arrow_schema(schema))
        return self._frame.mapInArrow(task, schema).toDF(*cells)


def _is_number(column: Column) -> bool:
    return is_whole(column.type) or is_fractional(column.type)
