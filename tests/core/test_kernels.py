import gc

import pytest
from numba.core.errors import TypingError

from plexmine.core.kernels import lean_kernel


def uncached(body):
    """A kernel of plexmine's without a source file, so that it is compiled each time."""
    names = {"__name__": "plexmine.example"}
    exec(f"def example(number): return {body}", names)
    return lean_kernel(names["example"])


@pytest.mark.parametrize("running", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was_even_after_an_error(running):
    (gc.enable if running else gc.disable)()
    try:
        assert uncached("max(number, 2)")(3) == 3
        assert gc.isenabled() == running
        with pytest.raises(TypingError):
            uncached("number.nothing")(3)
        assert gc.isenabled() == running
    finally:
        gc.enable()
