"""Storing the set-based analyses in the file as table macros, so that any DuckDB client can run them.

An analysis is stored if `sql/<topic>/<name>.sql` exists. Each `$parameter` there must be one of its options.
"""

from importlib.resources import files

from duckdb import DuckDBPyConnection as Connection

from plexmine import catalog
from plexmine.core.instants import instant
from plexmine.core.member_rows import member_rows
from plexmine.core.notes import collecting
from plexmine.core.relations import bind, compose, kinded_nodes, parameters_of, sql_file, view_relations
from plexmine.core.scales import Scale
from plexmine.core.selectors import node_selectors_text, scales_for
from plexmine.core.target_rows import condition_rows, target_rows
from plexmine.quoting import Fragment, identifier, literal
from plexmine.store.contents import Contents

VIEW_PARAMETERS = {"layers": None, "since": None, "until": None, "weights": "auto"}
_RELATIONS = {"partition": member_rows, "target": target_rows, "condition": condition_rows}


def set_based_analyses() -> list[catalog.Entry]:
    folders = (folder for folder in files("plexmine.sql").iterdir() if folder.is_dir())
    queries = {(folder.name, file.name) for folder in folders for file in folder.iterdir()}
    return [entry for entry in catalog.entries().values() if (entry.topic, f"{entry.name}.sql") in queries]


def store_macros(connection: Connection, contents: Contents) -> None:
    """Write the macros anew. They are fitted to the file's layers and attributes, so each change of data needs it."""
    relations, scales = _store_relations(connection, contents), _scales(connection, contents)
    for entry in set_based_analyses():
        file, defaults, choices = f"{entry.topic}/{entry.name}", entry.defaults(), entry.choices()
        own = parameters_of(sql_file(file))
        parameters = {name: defaults.get(name) for name in own} | VIEW_PARAMETERS
        signature = ", ".join(f"{identifier(name)} := {literal(value)}" for name, value in parameters.items())
        values = {
            name: _RELATIONS[name](name, contents) if name in _RELATIONS else _one_of(name, choices.get(name))
            for name in own
        }
        # As text, so that a parameter such as since cannot shadow an attribute of that name.
        selectors = node_selectors_text(scales, identifier("target") if "target" in own else "NULL")
        body = compose(bind(file, **values), relations | {"node_selectors": f"FROM query({selectors})"})
        connection.execute(f"CREATE OR REPLACE MACRO main.{entry.name}({signature}) AS TABLE {body}")


def _store_relations(connection: Connection, contents: Contents) -> dict[str, str]:
    """Store each relation of a view as a macro of its own, and return their calls.

    DuckDB reads all macros whenever the file is attached, so what they share must stand only once.
    """
    connection.execute(f"CREATE OR REPLACE MACRO store.instant(given) AS {instant('given', contents.time_zone)}")
    names = [layer.name for layer in contents.layers]
    relations = view_relations(
        contents.layers,
        layers=_checked("layers", f"list_has_all(CAST({literal(names)} AS VARCHAR[]), layers)", "See FROM layers."),
        since=Fragment("store.instant(since)"),
        until=Fragment("store.instant(until)"),
        weights=_one_of("weights", ("auto", "count", "none")),
    )
    steps: dict[str, str] = {}
    for name, query in (relations | kinded_nodes(contents)).items():
        call = f"store.{name}({', '.join(VIEW_PARAMETERS)})"
        connection.execute(f"CREATE OR REPLACE MACRO {call} AS TABLE {compose(query, steps)}")
        steps[name] = f"FROM {call}"
    return steps


def _scales(connection: Connection, contents: Contents) -> list[Scale]:
    # Tags get their scale from their type alone, and they are the bulk of a large node table.
    columns = [
        f"CAST(NULL AS {type}) AS {identifier(name)}" if type.endswith("[]") else identifier(name)
        for name, type in sorted(contents.node_attributes.items())
    ]
    with collecting():
        return scales_for(connection.sql(f"SELECT {', '.join(columns)} FROM store.nodes").pl()) if columns else []


def _one_of(parameter: str, choices: tuple[object, ...] | None) -> Fragment:
    if not choices:
        return Fragment(identifier(parameter))
    test = f"list_contains({literal(choices)}, {identifier(parameter)})"
    return _checked(parameter, test, f"Choose from: {', '.join(map(str, choices))}.")


def _checked(parameter: str, test: str, mend: str) -> Fragment:
    """The parameter, or an error if it fails the test: a mistyped value must not pass for an empty answer."""
    name, message = identifier(parameter), literal(f"Unknown value for {parameter}. {mend}")
    return Fragment(f"(CASE WHEN {name} IS NULL OR {test} THEN {name} ELSE error({message}) END)")
