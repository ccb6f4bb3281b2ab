"""Comparing a description's members with those of the chosen ones, in counts that add up over shards."""

from typing import Any, Protocol

import numpy as np

from plexmine.core.arrays import Floats, Ints
from plexmine.patterns.items import Pattern

# The columns of a comparison, which has a row for each chosen description.
IN_BOTH, IN_EITHER, EVIDENCE = 0, 1, slice(2, None)


class Relevancy(Protocol):
    """Whether the members of a better description rule out another's."""

    def evidence(self, space: Any, better: Ints, other: Ints) -> tuple[float, ...]:
        """From the rows of one space."""

    def rules_out(self, evidence: Floats) -> bool:
        """From the sum of the evidence."""


class Comparer(Protocol):
    def add(self, pattern: Pattern) -> None: ...

    def compare(self, pattern: Pattern) -> Floats: ...


class MemberSets:
    """The comparer for a space that has its rows at hand."""

    def __init__(self, space: Any, relevancy: Relevancy | None, counts: bool) -> None:
        """Without `counts`, only the evidence is filled in."""
        self._space, self._relevancy, self._counts = space, relevancy, counts
        self._members: list[Ints] = []
        self._holds: Any = None

    def add(self, pattern: Pattern) -> None:
        self._members.append(self._space.members(pattern))
        self._holds = None

    def compare(self, pattern: Pattern) -> Floats:
        members, table = self._space.members(pattern), np.zeros((len(self._members), 2))
        if self._counts:
            table[:, IN_BOTH] = np.count_nonzero(self._marks().take(members, axis=1, mode="clip"), axis=1)
            table[:, IN_EITHER] = [len(members) + len(each) for each in self._members] - table[:, IN_BOTH]
        if self._relevancy is None:
            return table
        return np.hstack([table, [self._relevancy.evidence(self._space, each, members) for each in self._members]])

    def _marks(self) -> Any:
        if self._holds is None:
            # The last column stands for all rows past those of the chosen ones.
            width = max(each[-1:].max(initial=0) for each in self._members) + 2
            self._holds = np.zeros((len(self._members), width), np.bool_)
            for holds, members in zip(self._holds, self._members, strict=True):
                holds[members] = True
        return self._holds
