"""What bounds the exponential searches: one clock for all steps of a call, and the size of a group."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, TypeVar

from plexmine.core.notes import warn
from plexmine.core.options import Range

Found = TypeVar("Found")

Gamma = Annotated[float, Range(least=0.5, most=1)]
GroupSize = Annotated[int, Range(least=2, most=2**31 - 1)]

TIME_LIMIT = 60.0
MAX_STEPS = 1_000_000
_SMALLEST = 3


class Clock:
    def __init__(self, time_limit: float | None, max_steps: int | None = None) -> None:
        self.complete = True
        """Until a search is cut short by time."""
        self.max_steps, self.gave_up = max_steps, False
        """Whether a batch of searches needed more steps, so that a proof is out of reach."""
        self._limit, self._began = time_limit, time.monotonic()

    def left(self, share: float = 1.0) -> float | None:
        """Seconds until this share of the time is used up: 0 if it is, and None without a limit."""
        return None if self._limit is None else max(0.0, self._began + share * self._limit - time.monotonic())

    def is_up(self, share: float = 1.0) -> bool:
        """Ask only with work at hand: a yes makes the result incomplete."""
        late = self.left(share) == 0
        self.complete &= not late
        return late

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For compiling."""
        began = time.monotonic()
        yield
        self._began += time.monotonic() - began

    def report(self, name: str, mend: str) -> bool:
        """Whether the search was complete, after a warning if not."""
        if not self.complete:
            warn(
                f"{name} stopped at its time limit of {self._limit:g} s: better groups may exist. Raise it, or {mend}."
            )
        elif self.gave_up:
            warn(
                f"{name} went on greedily where a proof needed over {self.max_steps:,} steps: better groups may exist. "
                f"Raise max_steps, or {mend}."
            )
        return self.complete and not self.gave_up


def at_largest_size(
    search: Callable[[int], Sequence[Found]], min_size: int | None, usual: int, clock: Clock
) -> tuple[Sequence[Found], int]:
    """What a search finds at `min_size`, or else at the largest size from `usual` down to 3 that has any group."""
    for size in [min_size] if min_size else range(usual, _SMALLEST - 1, -1):
        if (found := search(size)) or not clock.complete:
            break
    return found, size
