"""The columns of an edge table that convention gives a meaning, though they have no usual name."""

from plexmine.errors import PlexmineError
from plexmine.formats.tables import times
from plexmine.formats.tables.cells import text_of
from plexmine.formats.tables.picking import usual_column
from plexmine.formats.tables.table import Column
from plexmine.formats.tables.values import AmbiguousError, is_named
from plexmine.quoting import literal
from plexmine.store.intake.inputs import Input
from plexmine.store.intake.request import EDGE_PARTS

DIRECTIONS = {"directed": True, "undirected": False, "mutual": False}
DIRECTIONS |= {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}


def third_column(given: Input, parts: dict[str, Column]) -> dict[str, Column]:
    """In three columns without a header, numbers after the ends are weights, unless they are surely times."""
    table, request, third = given.table, given.request, given.table.columns[-1]
    picked = any(request.picks.get(part) is not None for part in EDGE_PARTS[2:])
    if table.has_header or len(table.columns) != 3 or picked or third in parts.values():
        return {}
    if is_named(third, [*request.ignore, *request.conventions.categorical]):
        return {}
    dated = rf"regexp_matches({third.sql}::VARCHAR, '\d{{4}}[./-]\d\d?[./-]|\d[./ -](\d\d?|\pL+)[./ -]\d{{4}}')"
    [(least, most, whole, numbers, dates, filled)] = given.stage.rows(f"""
        SELECT min(number), max(number), bool_and(number = trunc(number)), count(number),
               count(*) FILTER (CASE WHEN number IS NULL THEN {dated} END), count({third.sql})
        FROM (SELECT {given.values.weight(third)} AS number, {third.sql} FROM {table.relation})""")
    if 2 * dates > filled:
        part = "time"
    elif 2 * numbers > filled:
        unit = times.sure_unit(least, most, whole)
        if unit == "year" and not request.conventions.time_unit and not (least >= 1900 and most <= 2100):
            raise AmbiguousError(
                f"The third column of {table.name} runs from {least:.0f} to {most:.0f}. Are those years or weights? "
                "Give time=3 or weight=3."
            )
        part = "time" if request.conventions.time_unit or unit else "weight"
    else:
        return {}
    given.note(f"The third column of {table.name} was taken as the {part}. If it is not, give {part}=none.")
    return {part: third}


def join_date_and_clock(given: Input, parts: dict[str, Column]) -> Column | None:
    """Put a column `date` before the times, if those are times of day. Returns that column."""
    table, clock = given.table, parts.get("time")
    date = usual_column([each for each in table.columns if each not in parts.values()], ["date"])
    if not (clock and date and clock.type == date.type == "VARCHAR"):
        return None
    is_clock = rf"regexp_full_match({text_of(clock)}, '(?i)\d\d?:\d\d[\d:.]*\pZ?([AP]\.?M\.?)?')"
    if not given.stage.value(f"SELECT bool_and({is_clock}) FROM (SELECT DISTINCT {clock.sql} FROM {table.relation})"):
        return None
    given.stage.rows(f"UPDATE {table.relation} SET {clock.sql} = concat_ws(' ', {text_of(date)}, {text_of(clock)})")
    given.note(f"The columns {date.label} and {clock.label} of {table.name} together are the time.")
    return date


def direction_column(given: Input, parts: dict[str, Column]) -> Column | None:
    """A column `directed`, or Gephi's `Type`, that holds nothing but directions."""
    column = usual_column([each for each in given.table.columns if each not in parts.values()], ["directed", "type"])
    if column is None or not given.request.guess_columns:
        return None
    words = list(DIRECTIONS)[: 3 if column.name.lower() == "type" else None]
    [(fits, has_gaps)] = given.stage.rows(f"""
        SELECT bool_and(list_contains({literal(words)}, word)), count(word) < count(*)
        FROM (SELECT lower({text_of(column)}) AS word FROM (SELECT DISTINCT {column.sql} FROM {given.table.relation}))
    """)
    if fits and has_gaps and given.request.directed is None:
        raise PlexmineError(
            f"The column {column.label} of {given.table.name} gives the direction of only some edges. "
            "Fill it in, or decide with `directed`."
        )
    return column if fits and not has_gaps else None


def numbering_column(given: Input, parts: dict[str, Column]) -> Column | None:
    """The unnamed first column in which pandas and R number their rows."""
    table, first = given.table, given.table.columns[0]
    if not table.has_header or first.name or first in parts.values():
        return None
    if not given.stage.value(
        f"SELECT count(DISTINCT TRY_CAST({first.sql} AS UBIGINT)) = count(*) FROM {table.relation}"
    ):
        return None
    given.note(f"The unnamed first column of {table.name} only numbers the rows, and was left out.")
    return first
