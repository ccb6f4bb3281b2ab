"""Binary search inside kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plexmine.core.kernels import lean_step


@lean_step
def first_from(values: NDArray[Any], first: int, stop: int, least: float) -> int:
    """The first place in a sorted stretch whose value is at least `least`, or `stop`."""
    while first < stop:
        middle = (first + stop) >> 1
        first, stop = (middle + 1, stop) if values[np.uint64(middle)] < least else (first, middle)
    return first
