"""Compiling kernels with numba: once for each installation, and never in silence."""

import gc
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and its machine code is kept on disk.

    The cache does not notice a change to a `step` in another file: delete `__pycache__` after editing one.
    """
    return _compiled(function)


def step(function: Function) -> Function:
    """Compile a function that only kernels call, which is quicker to compile. From Python it runs uncompiled."""
    return cast(Function, register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))


def lean_kernel(function: Function) -> Function:
    """A `kernel` that creates no array, and calls only `lean_step`s.

    It counts no references, so passing a tuple of arrays to a step costs nothing, and it compiles faster.
    """
    return _compiled(function, _nrt=False)


def lean_step(function: Function) -> Function:
    """A `step` that creates no array."""
    return cast(Function, register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function))


def inlined_step(function: Function) -> Function:
    """A `lean_step` that is too long for LLVM to inline unasked, and called so often that passing its arrays counts."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False, "forceinline": True}
    return cast(Function, register_jitable(**options)(function))


def _compiled(function: Function, **options: bool) -> Function:
    try:
        return cast(Function, numba.njit(function, cache=True, **_OPTIONS, **options))
    except RuntimeError:  # no folder can be written to
        return cast(Function, numba.njit(function, **_OPTIONS, **options))


def _popcount(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, values: builder.ctpop(values[0])


def _trailing_zeros(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), generate


popcount: Callable[[Any], int] = intrinsic(_popcount)
trailing_zeros: Callable[[Any], int] = intrinsic(_trailing_zeros)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and _is_ours(started):
            self.shown = True
            print("Compiling for this machine. This takes some seconds, on first use only.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


class _CollectorPause(event.Listener):  # type: ignore[misc]
    """The compiler makes millions of objects. Looking through them for garbage takes up to a tenth of its time."""

    def __init__(self) -> None:
        self._was_running: list[bool] = []  # numba's lock lets one thread compile, and its compilations nest

    def on_start(self, started: Any) -> None:
        self._was_running.append(gc.isenabled())
        if _is_ours(started):
            gc.disable()

    def on_end(self, ended: Any) -> None:
        if self._was_running and self._was_running.pop():
            gc.enable()


def _is_ours(compiling: Any) -> bool:
    return str(compiling.data["dispatcher"].py_func.__module__).startswith("plexmine.")


event.register("numba:compile", _CompileNotice())
event.register("numba:compile", _CollectorPause())
