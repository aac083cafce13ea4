"""The one way that this package compiles a function."""

from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.core import cgutils, config
from numba.extending import intrinsic

from llm_envs.core.registry import package_folder

# A NumPy record inside Numba, whose fields a type checker cannot see.
Record: TypeAlias = Any

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, inline: bool = False) -> Function:
    """`numba.njit` with a disk cache that cannot go stale.

    Numba notices edits to a function's own file, but not to the files that it calls into. The
    cache is filed under the function's name, so the name gets a digest of all compiled sources.
    """
    function.__qualname__ += f"_{_sources_digest()}"
    dispatcher: Any = numba.njit(cache=True, error_model="numpy", forceinline=inline)(function)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        for_types = dispatcher.get_call_template
        dispatcher.get_call_template = lambda args, kws: for_types(tuple(map(_widened, args)), kws)
    return cast(Function, dispatcher)


def _widened(argument: Any) -> Any:
    """Numba would compile a callee again for each constant, and each width of integer, passed."""
    plain = numba.types.unliteral(argument)
    return numba.int64 if plain in (numba.int8, numba.int16, numba.int32) else plain


def inlined(function: Function) -> Function:
    """For small, hot functions. Inlining a large one multiplies the time to compile its callers."""
    return compiled(function, inline=True)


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


@cache
def _sources_digest() -> str:
    folders = (package_folder(name) for name in ("compiled", "core", "games", "baselines"))
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    digest = blake2b(str(getattr(config, "BOUNDSCHECK", None)).encode(), digest_size=4)
    for source in sources:
        if b"llm_envs.compiled.jit" in source:
            digest.update(source)
    return digest.hexdigest()
