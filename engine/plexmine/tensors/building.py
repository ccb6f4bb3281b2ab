"""From a view's edges to a sparse tensor."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple, get_args

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs, kernel_array
from plexmine.core.checks import refuse_extreme_weights, require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting, note
from plexmine.core.periods import Period, periods_of
from plexmine.errors import PlexmineError
from plexmine.tensors.modes import Mode, numbered, read_events
from plexmine.tensors.sparse import Tensor, rising_order

_MOST_CHOSEN_WINDOWS = 1_500
# Covariances are squared again in residuals, and must stay within a double.
_HEAVIEST_CELL = 1e30


class Labelled(NamedTuple):
    """A tensor with the users' names. With `every`, time is its last mode and its cells are in the order of time."""

    tensor: Tensor
    modes: tuple[Mode, ...]
    every: Period | None

    @property
    def untimed_modes(self) -> tuple[Mode, ...]:
        return self.modes[:-1] if self.every else self.modes

    def windows(self) -> dict[str, pl.DataFrame]:
        """The part that gives the start of each member of the mode `time`, if there is that mode."""
        last = self.modes[-1]
        return {"windows": pl.DataFrame({"member": last.members, "time": last.values})} if self.every else {}

    def summary(self) -> dict[str, object]:
        sizes = {"modes": [mode.name for mode in self.modes], "shape": list(self.tensor.shape)}
        return sizes | {"cells": len(self.tensor.values)} | ({"every": self.every} if self.every else {})


def build_tensor(
    graph: Graph, modes: Sequence[str], every: Period | None, log_scale: bool, *, timed: bool = False
) -> Labelled:
    """The view's events, added up by their members of `modes`. `every`, `timed` or a mode `time` adds the windows.

    An open graph keeps the tensor, since ranks and methods are tried in turn. It is shared: do not change it.
    """

    def build() -> tuple[Labelled, list[str]]:
        with collecting() as notes:
            return _built(graph, modes, every, log_scale, timed), notes

    built, notes = graph.cached(("tensor", tuple(modes), every, log_scale, timed), build)
    for text in notes:
        note(text)
    return built


def _built(graph: Graph, modes: Sequence[str], every: Period | None, log_scale: bool, timed: bool) -> Labelled:
    names, timed = [name for name in modes if name != "time"], timed or bool(every) or "time" in modes
    if len(set(modes)) < len(modes) or len(names) + timed < 2:
        raise PlexmineError("modes takes two or more different columns, such as source,target,layer.")
    if "time" in modes[:-1]:
        raise PlexmineError(f"time is always the last mode. Write modes as {','.join(names)},time.")
    if timed and not any(layer.first_time for layer in graph.layers):
        raise PlexmineError("Windows need edges with times, and this view has none. Load them with time=COLUMN.")
    events = read_events(graph, names, timed)
    if events.is_empty():
        raise PlexmineError(f"No edge of this view has a value of each of {', '.join(modes)}. Widen the view.")
    found, numbers = zip(*(numbered(graph, name, events[:, place]) for place, name in enumerate(names)), strict=True)
    index, values = list(numbers), kernel_array(events["value"], np.float64)
    if timed:
        every, windows = (every, periods_of(graph, every)) if every else _chosen_windows(graph, events["time"])
        rows, window = _in_windows(events, windows["since"])
        index, values = [*(each[rows] for each in index), window], values[rows]
        periods = windows["period"]
        found += (Mode("time", windows["since"], periods, periods),)
    tensor = _added_up(Tensor(np.array(index, np.int32), values, tuple(len(mode.values) for mode in found)), timed)
    if graph.scope.weights == "none":
        tensor.values.fill(1)
    if log_scale:
        tensor = tensor._replace(values=np.sign(tensor.values) * np.log1p(np.abs(tensor.values)))
    return Labelled(tensor, found, every)


def _chosen_windows(graph: Graph, times: pl.Series) -> tuple[Period, pl.DataFrame]:
    """The shortest period that makes a readable number of windows, of which a third or more hold an event."""
    for every in get_args(Period):
        try:
            windows = periods_of(graph, every) if every == "year" else periods_of(graph, every, _MOST_CHOSEN_WINDOWS)
        except PlexmineError:
            continue
        if 3 * np.count_nonzero(np.bincount(_window_of(times, windows["since"]))) >= windows.height:
            break
    note(f"A window is one {every}. Set every for another length.")
    return every, windows


def _window_of(times: pl.Series, starts: pl.Series) -> Longs:
    """An event that began before the view's first window is alive in that one."""
    return np.searchsorted(starts.to_physical().to_numpy()[1:], times.to_physical().to_numpy(), "right")


def _in_windows(events: pl.DataFrame, starts: pl.Series) -> tuple[Longs | slice, Longs]:
    """Rows of `events` and a window for each. An event with an end time is in each window in which it is alive."""
    window = _window_of(events["time"], starts)
    if "end_time" not in events.columns:
        return slice(None), window
    last = events.select(pl.max_horizontal("time", pl.col("end_time") - timedelta.resolution)).to_series()
    lives = _window_of(last, starts) - window + 1
    require_memory(24 * events.width * int(lives.sum()), "An event in each window of its life", "Lengthen every.")
    rows = np.repeat(np.arange(events.height), lives)
    return rows, np.arange(len(rows)) + (window - np.cumsum(lives) + lives)[rows]


def _added_up(events: Tensor, timed: bool) -> Tensor:
    index, values, shape = events
    keys = events.sort_keys(np.roll(np.arange(len(shape)), timed).tolist())
    order = rising_order(keys)
    is_first = np.diff(keys.take(order), prepend=-1) != 0
    firsts = np.flatnonzero(is_first)
    # Only small whole numbers add up to the same in any order.
    if not (np.abs(values).max() < 2**53 / len(values) and (values == np.rint(values)).all()):
        shared = np.flatnonzero(~(is_first & np.r_[is_first[1:], True]))
        repeats = order[shared][np.argsort(values[order[shared]])]
        order[shared] = repeats[rising_order(keys[repeats])]
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.add.reduceat(values[order], firsts)
    if not values.any():
        raise PlexmineError("Every cell of the tensor is 0. Count the edges instead, with weights='count'.")
    refuse_extreme_weights(values, "A tensor", _HEAVIEST_CELL, only_largest=True)
    return Tensor(index.take(order[firsts[values != 0]], axis=1), values[values != 0], shape)
