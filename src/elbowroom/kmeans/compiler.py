"""How kernels are compiled: one signature each, no GIL, no fastmath, cached on disk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, register_jitable

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# Read-only and of any layout, so one signature serves C order, Fortran order and mapped files.
ROWS = types.Array(types.float64, 2, "A", readonly=True)
WEIGHTS = types.Array(types.float64, 1, "A", readonly=True)
VECTOR = types.float64[::1]
MATRIX = types.float64[:, ::1]
INT = types.int64
INTEGERS = types.int64[::1]
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(*arguments: Any) -> Callable[[Kernel], Kernel]:
    """Compile a function that Python calls, for these argument types.

    It must return no array: Numba builds one with Python code, which Ctrl-C would break.
    """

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


def _prefetch(typing: Any, address: Any) -> tuple[Any, Any]:
    """Ask the CPU for the memory at an address, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, flag = ir.PointerType(ir.IntType(8)), ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=form)
        to_read, keep_near, is_data = flag(0), flag(3), flag(1)
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), to_read, keep_near, is_data])
        return context.get_dummy_value()

    return types.void(types.intp), emit


prefetch: Callable[[Any], None] = intrinsic(_prefetch)
