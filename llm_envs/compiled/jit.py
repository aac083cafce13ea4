"""The one way that this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from llm_envs.compiled import numba_internals
from llm_envs.compiled.numba_internals import on_compiling as on_compiling

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """`numba.njit`, with a disk cache keyed on every function and constant that it reaches."""
    return cast(Function, numba_internals.entry_point(function, inline=False, release_gil=False))


def inlined(function: Function) -> Function:
    """`compiled`, and copied into each caller. It suits small, hot functions."""
    return cast(Function, numba_internals.entry_point(function, inline=True, release_gil=False))


def undispatched(function: Function, *examples: object) -> Function:
    """A compiled function's machine code for arguments like these. It checks no argument's type,
    which halves the cost of a call."""
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, examples))))


def long_running(function: Function) -> Function:
    """`compiled`, and lets other Python threads run meanwhile."""
    return cast(Function, numba_internals.entry_point(function, inline=False, release_gil=True))
