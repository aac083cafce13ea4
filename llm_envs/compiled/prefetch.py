"""Asking the processor for memory before it is needed, so that a large batch need not wait."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from llm_envs.compiled import numba_internals
from llm_envs.compiled.jit import inlined
from llm_envs.core.types import Array

CACHE_LINE = 64


def _generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items = context.make_array(signature.args[0])(context, builder, values[0]).data
    address = builder.gep(builder.bitcast(items, cgutils.voidptr_t), [values[1]])
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, into_every_cache, as_data = word(0), word(3), word(1)
    builder.call(function, [address, for_reading, into_every_cache, as_data])
    return context.get_dummy_value()


@numba_internals.intrinsic(lambda array, offset: types.none, _generate)
def _prefetch_line(array: Array, offset: int) -> None:
    """A hint, which plain Python ignores."""


@inlined
def prefetch(array: Array, size: int) -> None:
    """Start to load the first `size` bytes of a contiguous array into the cache."""
    for offset in range(0, size, CACHE_LINE):
        _prefetch_line(array, offset)
