"""Which pictures suit a result."""

import pkgutil
from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from typing import NamedTuple

from plexmine import plots
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, unknown
from plexmine.plots.picture import Chart, Picture, unchecked

Draw = Callable[[Result], Chart]


class Kind(NamedTuple):
    name: str
    draw: Draw
    of: Collection[str]
    when: Callable[[Result], bool] | None
    place: int
    part: str

    def suits(self, result: Result) -> bool:
        is_named = not self.of or (result.run is not None and result.run.analysis in self.of)
        has_rows = self.part in ("table", *result.parts) and not result[self.part].is_empty()
        return is_named and has_rows and (self.when is None or self.when(result))


_KINDS: list[Kind] = []


def picture(
    name: str,
    *,
    of: Collection[str] = (),
    when: Callable[[Result], bool] | None = None,
    place: int | None = None,
    part: str = "table",
) -> Callable[[Draw], Draw]:
    """Offer a chart as `plot(name)` for the results `of` these analyses, `when` they pass this test, or both.

    The lowest `place` is the default, and hides other kinds of its name. Without one, kinds for named analyses
    stand at 0 and those for a shape at 10, each in the order in which their file has them. The `part` that is drawn
    must have rows.
    """

    def register(draw: Draw) -> Draw:
        _KINDS.append(Kind(name, draw, of, when, (0 if of else 10) if place is None else place, part))
        return draw

    return register


@cache
def all_kinds() -> list[Kind]:
    for module in pkgutil.walk_packages(plots.__path__, f"{plots.__name__}."):
        if ".drawings." not in module.name:  # that package offers its kinds itself, and loads them when asked
            import_module(module.name)
    return sorted(_KINDS, key=lambda kind: (kind.place, kind.draw.__module__))


def kinds_for(result: Result) -> dict[str, Kind]:
    """By name, with the default first."""
    found: dict[str, Kind] = {}
    for kind in all_kinds():
        if kind.name not in found and kind.suits(result):
            found[kind.name] = kind
    return found


def plot(result: Result, name: str | None) -> Picture:
    subject = result.run.analysis if result.run else "this result"
    kinds = kinds_for(result)
    if not kinds and result.table.is_empty():
        raise PlexmineError(f"There is nothing to draw, since {subject} has no rows.")
    if not kinds:
        raise PlexmineError(f"There is no picture for {subject}: its table says all.")
    if name is not None and name not in kinds:
        raise unknown("kind of picture", name, kinds, subject)
    with unchecked():
        chart = kinds[name or next(iter(kinds))].draw(result)
    return Picture.themed(chart, result.graph)
