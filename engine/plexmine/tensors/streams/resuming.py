"""Running a stream from its start, or from where a saved run of it stopped.

The checkpoint is the model before the last window, since later edges may still fall into that one.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.store.runs import read_run
from plexmine.tensors.building import build_tensor
from plexmine.tensors.streams.stream import Step, Stream, Update
from plexmine.tensors.streams.subspace import Model, Subspace

Saved: TypeAlias = str | Result


class Passage:
    """One run of a stream analysis. `options` are all of that analysis's, `resume` included."""

    saved: Result | None

    def __init__(self, graph: Graph, name: str, options: Mapping[str, Any]) -> None:
        saved = None if options["resume"] is None else _saved_run(graph, name, options)
        every = options["every"] or (saved.summary["every"] if saved else None)
        self.stream = Stream(build_tensor(graph, options["modes"], every, options["log_scale"], timed=True))
        self.start_over()
        if saved is not None:
            first = saved.table.height - 1
            if first < len(self.stream.times) and saved.summary["digest"] == self._digest(first):
                self.first, self.model, self.saved = first, self._restored(saved["checkpoint"]), saved
            else:
                warn("The edges before the saved stream's last window have changed, so it was run from its start.")
        self._checkpoint = self.model

    def start_over(self) -> None:
        self.first, self.saved = 0, None
        self.model = self._checkpoint = self.stream.no_model

    def steps(self, update: Update) -> Iterator[Step]:
        for step in self.stream.steps(update, self.first, self.model):
            self._checkpoint, self.model = step.before, step.after
            yield step

    def earlier(self, part: str = "table") -> pl.DataFrame | None:
        """The saved rows of the windows that are not run again."""
        return None if self.saved is None else self.saved[part].filter(pl.col("time") < self.stream.times[self.first])

    def rows(self, rows: list[tuple[Any, ...]], schema: Mapping[str, Any]) -> pl.DataFrame:
        """A table of rows that begin with a window's number, which becomes its `time`."""
        table = pl.DataFrame(rows, {"time": pl.Int64, **schema}, orient="row")
        return table.with_columns(time=self.stream.times.gather(table["time"]))

    def result(self, by_time: Mapping[str, pl.DataFrame], **parts: pl.DataFrame) -> Result:
        """`by_time` holds the new rows of `table` and of the parts that have a `time`."""
        tables = {
            part: rows if (earlier := self.earlier(part)) is None else pl.concat([earlier, rows])
            for part, rows in by_time.items()
        }
        counts = {
            "windows_run": len(self.stream.times) - self.first,
            "digest": self._digest(len(self.stream.times) - 1),
        }
        table = tables.pop("table")
        return Result(table, tables | parts | {"checkpoint": self._stored()}, self.stream.built.summary() | counts)

    def _digest(self, windows: int) -> str:
        """Of the cells of the first windows, by their names: members' numbers shift when others arrive."""
        index, values, _ = self.stream.cells(0, windows)
        mixed = values.view(np.uint64).copy()
        for mode, members in zip(self.stream.built.modes, index, strict=True):
            mixed ^= mixed >> np.uint64(29)
            mixed ^= mode.values.hash().to_numpy()[members]
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
        return f"{int(mixed.sum()) ^ self.stream.times.hash()[windows]:016x}"

    def _stored(self) -> pl.DataFrame:
        """For each mode, a row of its total, rank and energies, and then a row a member with its weights."""
        tables = []
        for mode, subspace in zip(self.stream.modes, self._checkpoint, strict=True):
            numbers = pl.Series([[subspace.total, subspace.rank, *subspace.energies]], dtype=pl.List(pl.Float64))
            if subspace.basis.size:
                numbers.append(pl.Series(subspace.basis).cast(pl.List(pl.Float64)))
            members = pl.Series([None], dtype=pl.String).append(mode.members.gather(subspace.members))
            tables.append(pl.DataFrame({"mode": mode.name, "member": members, "numbers": numbers}))
        return pl.concat(tables)

    def _restored(self, checkpoint: pl.DataFrame) -> Model:
        model = []
        for mode in self.stream.modes:
            total, rank, *energies = checkpoint.filter(pl.col("member").is_null(), mode=mode.name)["numbers"][0]
            members, rows = mode.own_rows(checkpoint)
            basis = rows["numbers"].explode(empty_as_null=False).to_numpy().reshape(rows.height, len(energies)).copy()
            model.append(Subspace(members, basis, np.array(energies), total, int(rank)))
        return tuple(model)


def _saved_run(graph: Graph, name: str, options: Mapping[str, Any]) -> Result:
    saved = options["resume"]
    if isinstance(saved, str):
        # Not `graph.result`, which warns that the network has changed since: here that is the point.
        with graph.reading() as connection:
            read = read_run(connection, saved)
        saved = Result(read.tables[""], read.tables, read.summary, read.notes, read.run)
    if not isinstance(saved, Result) or saved.run is None or saved.run.analysis != name:
        raise PlexmineError(f"resume takes a result of {name}, or the name under which one was saved.")
    earlier = {**saved.run.options, "every": saved.summary["every"]}
    for option, value in earlier.items():
        if option != "resume" and options[option] != value and (option, options[option]) != ("every", None):
            raise PlexmineError(
                f"The saved stream has {option}={value!r}, and this call {options[option]!r}. "
                "Repeat its options, or leave resume out."
            )
    return saved
