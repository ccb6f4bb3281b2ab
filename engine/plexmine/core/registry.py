"""One typed function is a Python call, a command, a SQL function and a reference page.

An analysis leads from a `Graph` to a `Result`, and a generator from its options alone to a `Generated` network.
"""

import functools
import os
from collections.abc import Callable, Mapping, Sized
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from plexmine import catalog
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting
from plexmine.core.options import convert_options, options_of
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, unknown
from plexmine.store.runs import Run

if TYPE_CHECKING:
    import polars as pl

    from plexmine.core.generated import Generated

Analysis = TypeVar("Analysis", bound=Callable[..., Result])
Generator = TypeVar("Generator", bound=Callable[..., "Generated"])

VIEW_OPTIONS = options_of(Graph.view)
_LONGEST_WRITTEN = 1000
_RESERVED = {
    *VIEW_OPTIONS,
    *("part", "format", "output", "save", "save_layer", "plot", "plot_kind", "raw", "spark", "help"),
    *("where", "window", "end", "limit", "group", "from", "on"),  # SQL cannot name an argument so
}


def analysis(function: Analysis) -> Analysis:
    """Make an analysis of a function that takes a `Graph` and keyword-only options, each described under `Args:`.

    It is called with checked options and a graph that is held to one revision. Its package's `__init__.py` must
    export it.
    """
    _check_names(function)

    @functools.wraps(function)
    def run(graph: Graph, *unnamed: object, **given: Any) -> Result:
        name = function.__name__
        if not isinstance(graph, Graph):
            mend = "Call its to_graph()." if hasattr(graph, "to_graph") else "Use pm.open() or pm.load()."
            raise PlexmineError(f"{name} takes a Graph first, not {type(graph).__name__}. {mend}")
        if unnamed:
            raise PlexmineError(f"{name} takes its options by name: {', '.join(options_of(function))}.")
        if misplaced := sorted(VIEW_OPTIONS.keys() & given):
            raise PlexmineError(f"{misplaced[0]} belongs to the view: pm.{name}(graph.view({misplaced[0]}=...)).")
        options = convert_options(function, given)
        if graph.distributed:
            check_distributed(function, options)
        pinned = graph.pinned()
        with collecting() as notes:
            result = function(pinned, **options)
        recorded = {option: _recorded(value) for option, value in options.items()}
        return result.with_origin(graph, Run(name, recorded, graph.scope.describe(), pinned.contents.revision), notes)

    return cast(Analysis, run)


def distributed(*local_options: str) -> Callable[[Analysis], Analysis]:
    """Below `@analysis`: it also runs on Spark, as long as the options named here keep their defaults."""

    def mark(function: Analysis) -> Analysis:
        function.local_options = local_options  # type: ignore[attr-defined]
        return function

    return mark


def only_local(what: str) -> PlexmineError:
    """The error for work that has no distributed form."""
    return PlexmineError(
        f"{what} has no form on Spark. Pull a part of the network that fits one machine into a local file:\n"
        "  a view:  pm.load('part.duckdb', edges=graph.view(layers=..., since=..., node_filter=...))\n"
        "  a sum:   pm.load('part.duckdb', edges=pm.aggregate_layers(graph), directed=graph.directed)\n"
        "  or:      plexmine export DIR --spark MASTER --since 2024 --to part --format dataset, "
        "then plexmine load part.duckdb --edges part"
    )


def generator(function: Generator) -> Generator:
    """Make a generator of a function that takes only keyword-only options. Describe and export it as an analysis."""
    _check_names(function)

    @functools.wraps(function)
    def run(*unnamed: object, **given: Any) -> "Generated":
        name = function.__name__
        if unnamed:
            raise PlexmineError(
                f"{name} makes a network, and takes none. It takes options by name: {', '.join(options_of(function))}."
            )
        options = convert_options(function, given)
        with collecting() as notes:
            generated = function(**options)
        written = ", ".join(f"{option}={_written(value)}" for option, value in options.items() if value is not None)
        return replace(generated, notes=tuple(notes), call=f"{name}({written})")

    return cast(Generator, run)


def table_by_name(
    graph: Graph, name: str, given: Mapping[str, Any], part: str
) -> tuple["pl.DataFrame", tuple[str, ...]]:
    """One table of an analysis or a generator, and its notes."""
    entry = catalog.find(name)
    outcome = entry.function()(**given) if entry.is_generator() else run_by_name(graph, name, given)
    return outcome[part], outcome.notes


def run_by_name(graph: Graph, name: str, given: Mapping[str, Any]) -> Result:
    """Run an analysis as the command line and SQL call it: with the view's options beside its own."""
    function = catalog.find(name).function()
    for option in given:
        if option not in VIEW_OPTIONS and option not in options_of(function):
            raise unknown("option", option, [*options_of(function), *VIEW_OPTIONS], name)
    view = {option: value for option, value in given.items() if option in VIEW_OPTIONS}
    own = {option: value for option, value in given.items() if option not in VIEW_OPTIONS}
    result: Result = function(graph.view(**view) if view else graph, **own)
    return result


def is_distributed(function: Callable[..., object]) -> bool:
    return hasattr(function, "local_options")


def check_distributed(function: Any, options: Mapping[str, Any]) -> None:
    if not is_distributed(function):
        raise only_local(function.__name__)
    for option in options.keys() & function.local_options:
        if options[option] != options_of(function)[option].default:
            raise only_local(f"{function.__name__} with {option}")


def _check_names(function: Callable[..., object]) -> None:
    if reserved := _RESERVED.intersection(options_of(function)):
        raise TypeError(f"{function.__name__} uses reserved option names: {sorted(reserved)}")


def _written(value: Any) -> str:
    """An option's value as it could be typed again, unless it is long."""
    if isinstance(value, Result):
        return f"<result of {value.run.analysis if value.run else 'an analysis'}>"
    if isinstance(value, Sized) and len(value) > _LONGEST_WRITTEN:
        return f"<{type(value).__name__} of length {len(value):,}>"
    return repr(np.asarray(value).tolist() if hasattr(value, "__array__") else value)


def _recorded(value: object) -> object:
    """An option's value as `runs` keeps it: tables by their shape, results by how they were made."""
    if isinstance(value, Result) and value.run:
        return {"analysis": value.run.analysis, "options": value.run.options, "view": value.run.view}
    if isinstance(value, list | tuple):
        return [_recorded(each) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "to_graph"):
        return getattr(value, "call", value)
    if hasattr(value, "shape"):
        return f"{type(value).__name__} of shape {value.shape}"
    return value
