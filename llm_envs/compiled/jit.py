"""The one way that this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.core import cgutils
from numba.extending import intrinsic

from llm_envs.compiled import numba_internals
from llm_envs.compiled.numba_internals import on_compiling as on_compiling

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """`numba.njit`, with a disk cache keyed on every function and constant that it reaches."""
    return cast(Function, numba_internals.entry_point(function, inline=False, release_gil=False))


def inlined(function: Function) -> Function:
    """`compiled`, and copied into each caller. It suits small, hot functions."""
    return cast(Function, numba_internals.entry_point(function, inline=True, release_gil=False))


def long_running(function: Function) -> Function:
    """`compiled`, and lets other Python threads run meanwhile."""
    return cast(Function, numba_internals.entry_point(function, inline=False, release_gil=True))


# TRANSITION
Record: TypeAlias = Any


def _memcpy(typing_context: Any, target: Any, source: Any, count: Any) -> Any:
    """In compiled code, `copy_bytes(target, source, count)` between contiguous arrays.

    For a few hundred bytes a loop or a slice assignment takes several times as long.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        to = context.make_array(target)(context, builder, arguments[0])
        origin = context.make_array(source)(context, builder, arguments[1])
        cgutils.raw_memcpy(builder, to.data, origin.data, arguments[2], 1)

    if target.layout == source.layout == "C":
        return numba.void(target, source, numba.intp), generate
    return None


copy_bytes: Any = intrinsic(_memcpy)
