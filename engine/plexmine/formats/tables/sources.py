"""From whatever a user gives as a table to one staged `Table`."""

import glob
import os
import re
import shutil
import sys
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import duckdb

from plexmine.errors import PlexmineError
from plexmine.formats.graph_files import ending_of, refuse_as_table
from plexmine.formats.tables.arff import read_arff
from plexmine.formats.tables.cells import is_blank, text_of
from plexmine.formats.tables.delimited import read_delimited
from plexmine.formats.tables.frames import read_frame
from plexmine.formats.tables.json_tables import read_json, read_json_lines
from plexmine.formats.tables.sheets import read_sheet
from plexmine.formats.tables.table import Column, Reading, Stage, Table
from plexmine.formats.tables.usual_names import plain
from plexmine.formats.text import check_encoding
from plexmine.quoting import literal

STDIN = "-"
_QUERY = re.compile(r"(?is)(?:\s|--[^\n]*\n|/\*.*?\*/|\()*+(?:select|from|with|values)[\s(*'\"]")
_BY_ENDING = {".arff": read_arff, ".json": read_json, ".jsonl": read_json_lines, ".ndjson": read_json_lines}


def is_query(source: object) -> bool:
    return isinstance(source, str) and _QUERY.match(source) is not None and not os.path.exists(source)  # noqa: PTH110


def stage_source(stage: Stage, source: object, reading: Reading) -> Table:
    """Read a path, a glob, `-` for standard input, a SELECT, a frame, or a list of paths."""
    if reading.encoding:
        check_encoding(reading.encoding)
    if isinstance(source, str) and is_query(source):
        return _tidied(stage, _read_query(stage, source, reading), reading)
    paths = paths_in(source, reading.role)
    if paths is None:
        return _tidied(stage, read_frame(stage, source, reading), reading)
    tables = [_tidied(stage, _read_file(stage, path, reading), reading) for path in paths]
    return tables[0] if len(tables) == 1 else _stacked(stage, tables)


def paths_in(source: object, role: str) -> list[str] | None:
    """None for data in memory. A list of text is a list of node ids, unless the first names a file."""
    given: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not given or not all(isinstance(each, str | os.PathLike) for each in given):
        return None
    if role == "nodes" and given is source and isinstance(given[0], str) and not files_matching(given[0]):
        return None
    paths = []
    for pattern in map(os.fspath, given):
        matches = [pattern] if pattern == STDIN else files_matching(pattern)
        if not matches:
            cause = "is a folder: name its files, as in 'folder/*.csv'" if os.path.isdir(pattern) else "does not exist"  # noqa: PTH112
            raise PlexmineError(f"{pattern} {cause}. {role} takes a file, a glob, a frame or a SELECT.")
        paths += matches
    return list(dict.fromkeys(paths))


def files_matching(pattern: str) -> list[str]:
    # os.path, because Path raises on a name that is too long, and has no absolute globs.
    pattern = os.path.expanduser(pattern)  # noqa: PTH111
    found = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH110, PTH207
    return [path for path in found if not Path(path).is_dir()]


def _read_file(stage: Stage, name: str, reading: Reading) -> Table:
    path = Path(name)
    if name == STDIN or not path.is_file():  # a pipe can be read only once
        path = stage.new_file()
        with (
            path.open("wb") as copy,
            open(sys.stdin.fileno() if name == STDIN else name, "rb", closefd=name != STDIN) as pipe,
        ):
            shutil.copyfileobj(pipe, copy)
        name = "standard input" if name == STDIN else name
    return _reader_for(path, name)(stage, path, name, reading)


def _reader_for(path: Path, name: str) -> Callable[[Stage, Path, str, Reading], Table]:
    with path.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"PAR1") and not start[4:5].isalnum():
        return _read_parquet
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_sheet
    if start[8:12] == b"DUCK" and b"\0" in start:
        raise PlexmineError(f"{name} is a database and no table. Export it first.")
    refuse_as_table(path, name, start)
    if re.match(rb'\s*\[\s*\{\s*"', start):
        return read_json
    return _BY_ENDING.get(ending_of(Path(name)), read_json if re.match(rb'\s*\{\s*"', start) else read_delimited)


def _read_parquet(stage: Stage, path: Path, name: str, reading: Reading) -> Table:
    source = f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"
    return replace(stage.table(name, source, stage.connection.sql(f"FROM {source}").columns), format="Parquet")


def _read_query(stage: Stage, query: str, reading: Reading) -> Table:
    statements = stage.connection.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise PlexmineError(f"{reading.role} takes one SELECT, and nothing that changes data.")
    relation = stage.connection.sql(query)
    return stage.table(f"the {reading.role} query", stage.register(relation), relation.columns)


def _tidied(stage: Stage, table: Table, reading: Reading) -> Table:
    """Without empty rows, repeats of the header and empty columns that have no name, and with the user's names."""
    first, *others = columns = table.columns
    rest_is_blank = is_blank(
        Column("", 0, "VARCHAR"), f"concat('', {', '.join(f'{each.sql}::VARCHAR' for each in columns)})"
    )
    stage.rows(f"DELETE FROM {table.relation} WHERE CASE WHEN {is_blank(first)} THEN {rest_is_blank} END")
    if table.has_header and first.guarded and others and all(len(each.name) > 1 for each in columns[:2]):
        same = " AND ".join(f"{text_of(each)} = {literal(each.name)}" for each in columns[:8] if each.name)
        likely = f"suffix({others[0].sql}, {literal(others[0].name)})"
        if repeats := stage.value(f"DELETE FROM {table.relation} WHERE CASE WHEN {likely} THEN {same} END"):
            table.notes.append(f"{table.name}: {repeats:,} repeats of the header were left out.")
    if table.has_header and (unnamed := [each for each in columns if not each.name]):
        # A spreadsheet may write thousands of these, and DuckDB plans that many tests slowly. Counting is quick.
        [counts] = stage.rows(f"SELECT {', '.join(f'count({each.sql})' for each in unnamed)} FROM {table.relation}")
        used = {
            each.sql
            for each, count in zip(unnamed, counts, strict=True)
            if count and stage.rows(f"SELECT 1 FROM {table.relation} WHERE NOT {is_blank(each)} LIMIT 1")
        }
        columns = [each for each in columns if each.name or each.sql in used]
    if reading.names:
        if len(reading.names) != len(columns):
            raise PlexmineError(f"{table.name} has {len(columns)} columns, and {len(reading.names)} names were given.")
        columns = [replace(each, name=name) for each, name in zip(columns, reading.names, strict=True)]
    return replace(table, columns=columns, has_header=table.has_header or bool(reading.names))


def _stacked(stage: Stage, tables: Sequence[Table]) -> Table:
    """Several files as one table. Their columns are matched by name."""
    first = tables[0]
    by_name = [{plain(column.label): column for column in table.columns} for table in tables]
    for table, columns in zip(tables, by_name, strict=True):
        if columns.keys() != by_name[0].keys() or len(columns) < len(table.columns):
            raise PlexmineError(f"{first.name} and {table.name} have different columns. Append them one by one.")
    selects = [
        f"SELECT {', '.join(each[name].sql for name in by_name[0])} FROM {table.relation}"
        for table, each in zip(tables, by_name, strict=True)
    ]
    starts = [0, *accumulate(stage.value(f"SELECT count(*) FROM {table.relation}") for table in tables)]

    def locate(rows: Sequence[int]) -> list[str]:
        places = []
        for index, inside in groupby(rows, lambda row: bisect_right(starts, row) - 1):
            table = tables[index]
            kept = stage.connection.sql(f"SELECT {table.row} AS row FROM {table.relation}").fetchnumpy()["row"]
            places += table.locate([int(kept[row - starts[index]]) for row in inside])
        return places

    name = f"{first.name} and {len(tables) - 1} more"
    stacked = stage.table(name, f"({' UNION ALL '.join(selects)})", [each.name for each in first.columns], locate)
    alike = [[each[name] for each in by_name] for name in by_name[0]]
    return replace(
        stacked,
        columns=[
            replace(column, loose=any(each.loose for each in parts), guarded=any(each.guarded for each in parts))
            for column, parts in zip(stacked.columns, alike, strict=True)
        ],
        format=first.format,
        has_header=first.has_header,
        separator=first.separator,
        rejected=[row for table in tables for row in table.rejected],
        notes=[note for table in tables for note in table.notes],
    )
