"""A digest of everything that a function reaches, by which its machine code is cached.

Numba freezes a function's callees and global constants into its machine code, so a change to any
of them must change the digest. File names, line numbers and docstrings play no part.
"""

from collections.abc import Iterator
from enum import EnumMeta
from hashlib import blake2b
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_type_hints

import numpy as np

# These are covered by their versions, or their source, in the cache's key.
_LIBRARIES = ("numpy", "numba", "math", "operator", "builtins")


def fingerprint(value: object) -> str:
    digest = blake2b(digest_size=16)
    for part in _Walk().parts(value, ()):
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
        digest.update(b"\0")
    return digest.hexdigest()


class _Walk:
    """Visits each function once, however many others call it."""

    def __init__(self) -> None:
        self._numbers: dict[FunctionType, int] = {}

    def parts(self, value: Any, names: tuple[str, ...]) -> Iterator[object]:
        """What describes a value. `names` are the attributes that may be read from a module."""
        if isinstance(value, ModuleType):
            yield from self._module(value, names)
        elif hasattr(value, "py_func"):
            yield sorted(value.targetoptions.items())
            yield from self.parts(value.py_func, names)
        elif hasattr(value, "__wrapped__"):
            yield from self.parts(value.__wrapped__, names)
        elif isinstance(value, type):
            yield from self._class(value)
        elif isinstance(value, FunctionType):
            yield from self._function(value)
        elif isinstance(value, np.ndarray):
            yield from (value.dtype, value.shape, value.strides, value.tobytes())
        elif isinstance(value, tuple):
            yield from self._class(type(value))
            yield len(value)
            for item in value:
                yield from self.parts(item, names)
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
            yield from self.parts(value.co_consts, names)
        else:
            yield value

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> Iterator[object]:
        yield module.__name__
        if module.__name__.partition(".")[0] not in _LIBRARIES:
            yield from self._namespace(vars(module), names, nested=True)

    def _namespace(
        self, values: dict[str, Any], names: tuple[str, ...], nested: bool
    ) -> Iterator[object]:
        for name in names:
            if name in values:
                # Modules that import each other would otherwise be followed for ever.
                further = tuple(other for other in names if other != name) if nested else names
                yield name
                yield from self.parts(values[name], further)

    def _class(self, cls: type) -> Iterator[object]:
        yield cls.__module__, cls.__qualname__
        if isinstance(cls, EnumMeta):
            yield dict(cls.__members__)
        elif issubclass(cls, tuple):
            yield get_type_hints(cls), getattr(cls, "_field_defaults", None)
            yield getattr(cls, "_fields", None)
        else:
            yield getattr(cls, "_dtype", None)  # A record's layout.

    def _function(self, function: FunctionType) -> Iterator[object]:
        if function in self._numbers:
            yield self._numbers[function]
            return
        self._numbers[function] = len(self._numbers)
        yield function.__module__, function.__qualname__
        if str(function.__module__).partition(".")[0] in _LIBRARIES:
            return
        code, names = function.__code__, tuple(dict.fromkeys(_names(function.__code__)))
        if function.__doc__ and code.co_consts[0] == function.__doc__:
            code = code.replace(co_consts=(None, *code.co_consts[1:]))
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        keywords = tuple((function.__kwdefaults__ or {}).items())
        yield from self.parts((code, function.__defaults__, keywords, cells), names)
        if not getattr(function, "is_intrinsic", False):
            yield from self._namespace(function.__globals__, names, nested=False)


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code names, its inner functions included."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
