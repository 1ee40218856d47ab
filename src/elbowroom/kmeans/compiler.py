"""How kernels are compiled: one signature each, no GIL, no fastmath, cached on disk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import register_jitable

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# Read-only and of any layout, so one signature serves C order, Fortran order and mapped files.
ROWS = types.Array(types.float64, 2, "A", readonly=True)
WEIGHTS = types.Array(types.float64, 1, "A", readonly=True)
VECTOR = types.float64[::1]
MATRIX = types.float64[:, ::1]
INT = types.int64
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(*arguments: Any) -> Callable[[Kernel], Kernel]:
    """Compile a function that Python calls, for these argument types."""

    def compile_(function: Kernel) -> Kernel:
        try:
            return cast(Kernel, njit(arguments, cache=True, **OPTIONS)(function))
        except (RuntimeError, OSError):  # no folder is writable, or the disk is full
            return cast(Kernel, njit(arguments, **OPTIONS)(function))

    return compile_


def inline(function: Kernel) -> Kernel:
    """Mark a part of a kernel, which Python never calls."""
    return cast(Kernel, njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function))


def either(function: Kernel) -> Kernel:
    """Mark a function that is compiled inside kernels, and that Python runs as it stands."""
    return cast(Kernel, register_jitable(function))
