"""Judging a stream's windows in turn, and explaining each alarm."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Bools
from plexmine.core.result import Result
from plexmine.tensors.concepts import strongest
from plexmine.tensors.sparse import Window
from plexmine.tensors.streams.alarm import WARM_UP, Alarm, Limits, warm_up_for
from plexmine.tensors.streams.falls import falls, traffic_of
from plexmine.tensors.streams.outages import outages
from plexmine.tensors.streams.peaks import Peaks
from plexmine.tensors.streams.residuals import Residuals, Usual, mode_error
from plexmine.tensors.streams.resuming import Passage
from plexmine.tensors.streams.stream import Update
from plexmine.tensors.streams.subspace import Model
from plexmine.tensors.tables import member_columns

_USUAL_WINDOWS = 5
_SHARE_OF_A_CAUSE = 1 / 3
# The largest of many errors has a longer tail than their sum.
_MEMBER_DEVIATIONS = 1.5
_ERRORS = {"error": pl.Float64, "expected": pl.Float64}


class Verdict(NamedTuple):
    """A row of the table, after `time`. The defaults are those of an empty window."""

    error: float = 0.0
    anomalous: bool = False
    cause: str | None = None
    expected: float | None = None
    threshold: float | None = None
    member_excess: float = 0.0
    member_threshold: float | None = None
    explained: float = 0.0


_COLUMNS = dict.fromkeys(Verdict._fields, pl.Float64) | {"anomalous": pl.Boolean, "cause": pl.String}


class Watch:
    def __init__(self, passage: Passage, warm_up: int | None, history: int, deviations: float, top: int) -> None:
        cells = np.diff(passage.stream.starts)
        # A short stream's first night must not pass for an outage, so silences keep the whole warm-up.
        self._outages = outages(cells, warm_up or WARM_UP, history, deviations)
        self.warm_up = warm_up = warm_up or warm_up_for(int(np.count_nonzero(cells)))
        if passage.saved is not None and passage.saved.summary["warm_up"] != warm_up:
            passage.start_over()
        self._passage, self._top, self._ringing = passage, top, False
        self._of_window = Alarm(warm_up, history, deviations)
        self._of_member = Alarm(warm_up, history, deviations * _MEMBER_DEVIATIONS)
        self._peaks = Peaks(passage.stream.modes, history, passage.saved["peaks"] if passage.saved else None)
        self._falls = falls(*traffic_of(passage.stream), passage.stream.built.every, history, deviations)
        self._usual: deque[int] = deque(maxlen=_USUAL_WINDOWS)
        self._windows: list[tuple[Any, ...]] = []
        self._modes: list[tuple[Any, ...]] = []
        self._members: list[list[tuple[Any, ...]]] = [[] for _ in passage.stream.modes]
        if (earlier := passage.earlier()) is not None:
            for number, row in enumerate(earlier.select(Verdict._fields).iter_rows()):
                if passage.stream.starts[number] < passage.stream.starts[number + 1]:
                    self._remember(number, Verdict(*row))

    @property
    def seen(self) -> int:
        """How many windows had edges."""
        return self._of_window.seen

    def run(self, update: Update, narrowed: bool) -> None:
        """A member's lone alarm is kept from the model, which would take its repeat for normal."""

        def judge_and_learn(model: Model, number: int, window: Window) -> Model:
            was_ringing = self._ringing
            verdict = self._judge(_narrowed(model) if narrowed else model, number, window)
            is_lone = verdict.member_excess > (verdict.member_threshold or np.inf) and not was_ringing
            return model if is_lone else update(model, number, window)

        deque(self._passage.steps(judge_and_learn), maxlen=0)

    def result(self) -> Result:
        passage, members = self._passage, []
        for mode, rows in zip(passage.stream.modes, self._members, strict=True):
            table = passage.rows(rows, {"member": pl.Int64, **_ERRORS, "share": pl.Float64, "cause": pl.Boolean})
            named = pl.DataFrame(member_columns(passage.stream.modes, mode, table["member"]))
            members.append(table.select("time", *named, *_ERRORS, "share", "cause"))
        by_time = {
            "table": passage.rows(self._windows, _COLUMNS),
            "modes": passage.rows(self._modes, {"mode": pl.String, **_ERRORS}),
            "members": pl.concat(members).sort("time", maintain_order=True),
        }
        return passage.result(by_time, peaks=self._peaks.table())

    def _judge(self, model: Model, number: int, window: Window) -> Verdict:
        verdict = Verdict(anomalous=True, cause="no edges") if self._outages[number] else Verdict()
        if len(window.tensor.values):
            found = Residuals.of(model, window)
            verdict = self._verdict(model, number, window, found)
            self._remember(number, verdict)
            # The last window is run again on resuming, and the first met no model.
            if self.seen > 1 and number < len(self._passage.stream.times) - 1:
                self._peaks.record(number, window.members, found.strays, verdict.member_threshold)
        self._windows.append((number, *verdict))
        return verdict

    def _verdict(self, model: Model, number: int, window: Window, found: Residuals) -> Verdict:
        excess = self._peaks.excess(number, window.members, found.strays)
        worst, lightest = max(0.0, *(float(each.max()) for each in excess)), np.abs(window.tensor.values).min()
        verdict = Verdict(found.error, member_excess=worst, explained=found.explained)
        limits, of_member = (each.limits(found.explained, lightest) for each in (self._of_window, self._of_member))
        if limits is None or of_member is None:
            return verdict
        verdict = verdict._replace(**limits._asdict(), member_threshold=of_member.threshold)
        if found.error <= limits.threshold and worst <= of_member.threshold:
            fall = self._falls[number]
            return verdict._replace(anomalous=True, cause=f"traffic fell by {min(fall, 0.99):.0%}") if fall else verdict
        standing_out = [each > max(of_member.threshold, _SHARE_OF_A_CAUSE * worst) for each in excess]
        return verdict._replace(anomalous=True, cause=self._explain(model, number, window, found, limits, standing_out))

    def _remember(self, number: int, verdict: Verdict) -> None:
        self._of_window.record(verdict.explained, verdict.error, verdict.threshold)
        self._of_member.record(verdict.explained, verdict.member_excess, verdict.member_threshold)
        self._ringing = verdict.anomalous
        if not verdict.anomalous:
            self._usual.append(number)

    def _explain(
        self, model: Model, number: int, window: Window, found: Residuals, limits: Limits, standing_out: list[Bools]
    ) -> str | None:
        """Members are ranked by how far their errors rose. By the errors alone, the busiest would always lead."""
        stream, causes = self._passage.stream, []
        usual = Usual(model, [stream.window(each) for each in self._usual], limits.expected)
        for place, (mode, members) in enumerate(zip(stream.modes, window.members, strict=True)):
            own_error = mode_error(model, window, place)
            self._modes.append((number, mode.name, own_error, usual.mode_error(place)))
            errors, expected = found.by_member[place], usual.member_errors(place, members)
            rises = np.maximum(errors - expected, 0)
            shares = rises / (max(rises.sum(), found.error - limits.expected) or 1)
            is_cause = standing_out[place]
            if found.error > limits.threshold:
                is_cause |= rises >= _SHARE_OF_A_CAUSE * (found.error - limits.expected)
            for each in strongest(shares + is_cause, self._top):
                figures = (column[each].item() for column in (members, errors, expected, shares, is_cause))
                self._members[place].append((number, *figures))
                if is_cause[each]:
                    causes.append(f"{mode.name} = {mode.labels[int(members[each])]}")
        return ", ".join(causes) or None


def _narrowed(model: Model) -> Model:
    """With ranks of at most half the largest mode's members so far. Whole bases would explain any window."""
    most = max(1, *(len(each.members) // 2 for each in model))
    return tuple(each._replace(rank=min(each.rank, most)) for each in model)
