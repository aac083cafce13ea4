"""Typed records: classes whose annotations lay out a block of memory, as a C struct does.

    class Table(Record):
        turn: Int8
        stacks: Annotated[Int32s, Shape(10)]

Compiled code and Python read the same fields, and mypy checks both. Fields lie in the order
declared, a base class's first. A subclass may declare a field again to give it another shape.
"""

from collections.abc import Iterator
from functools import cache
from struct import Struct
from typing import (
    Annotated,
    Any,
    NamedTuple,
    Protocol,
    TypeAlias,
    TypeVar,
    cast,
    get_args,
    get_type_hints,
)

import numpy as np
from numpy.typing import NDArray

from llm_envs.compiled import numba_internals
from llm_envs.core.types import Array

Bool: TypeAlias = Annotated[bool, np.bool_]
Int8: TypeAlias = Annotated[int, np.int8]
Int16: TypeAlias = Annotated[int, np.int16]
Int32: TypeAlias = Annotated[int, np.int32]
Int64: TypeAlias = Annotated[int, np.int64]
Float32: TypeAlias = Annotated[float, np.float32]
Float64: TypeAlias = Annotated[float, np.float64]

Int8s: TypeAlias = Annotated[NDArray[np.int8], np.int8]
Int16s: TypeAlias = Annotated[NDArray[np.int16], np.int16]
Int32s: TypeAlias = Annotated[NDArray[np.int32], np.int32]
Int64s: TypeAlias = Annotated[NDArray[np.int64], np.int64]
Float32s: TypeAlias = Annotated[NDArray[np.float32], np.float32]
Float64s: TypeAlias = Annotated[NDArray[np.float64], np.float64]


class Shape:
    """The dimensions of an array field."""

    def __init__(self, *lengths: int) -> None:
        self.lengths = lengths


class Field(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    """Of one item, if the field is an array."""
    shape: tuple[int, ...]
    offset: int
    metadata: tuple[Any, ...]
    """All that `Annotated` gave."""


class _RecordClass(type):
    _dtype: np.dtype[Any]
    _fields: list[Field]

    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        # Without a `__dict__`, writing to a misspelt field is an error.
        cls = super().__new__(mcs, name, bases, {"__slots__": (), **namespace})
        hints = get_type_hints(cls, include_extras=True)
        declared = {field: _declared(f"{name}.{field}", hint) for field, hint in hints.items()}
        layout = [(field, each.dtype, each.shape) for field, each in declared.items()]
        cls._dtype, cls._fields = np.dtype(layout, align=True), []
        for field, (dtype, shape, metadata, nested) in declared.items():
            offset = cast(Any, cls._dtype.fields)[field][1]
            cls._fields.append(Field(field, dtype, shape, offset, metadata))
            setattr(cls, field, _accessor(cls._fields[-1], nested))
        return cls


class Record(metaclass=_RecordClass):
    """Named fields over an array's memory. Make one with `view_as` or `new_record`."""

    __slots__ = ("_memory",)

    def __init__(self, memory: memoryview) -> None:
        self._memory = memory


SomeRecord = TypeVar("SomeRecord", bound=Record)
Item_co = TypeVar("Item_co", bound=Record, covariant=True)


class Records(Protocol[Item_co]):
    """A field that is a row of records."""

    def __getitem__(self, index: int, /) -> Item_co: ...

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Item_co]: ...


numba_internals.register_record_classes(_RecordClass)


@numba_internals.view_as
def view_as(cls: type[SomeRecord], array: Array) -> SomeRecord:
    """The record over a contiguous array's memory. It is good only while the array is in use."""
    return cls(array.data)


@numba_internals.as_bytes
def as_bytes(record: Record) -> NDArray[np.int8]:
    """A record's memory, as an array."""
    return np.frombuffer(record._memory, np.int8, type(record)._dtype.itemsize)


@numba_internals.flat
def flat(array: Array) -> Array:
    """A contiguous array in one dimension. `reshape` takes far longer to compile and to run."""
    return array.reshape(-1)


@numba_internals.size_of
def size_of(cls: type[Record]) -> int:
    """In bytes."""
    return cls._dtype.itemsize


@numba_internals.copy_record
def copy_record(target: Record | Array, source: Record | Array) -> None:
    """Copy as many leading bytes as the smaller has. Either may be a contiguous array."""
    to, origin = (
        as_bytes(each) if isinstance(each, Record) else np.frombuffer(each.data, np.int8)
        for each in (target, source)
    )
    to[: len(origin)] = origin[: len(to)]


def new_record(cls: type[SomeRecord]) -> SomeRecord:
    """A record of zeros."""
    return cls(np.zeros(size_of(cls), np.int8).data)


def fields(cls: type[Record]) -> list[Field]:
    return cls._fields


def dtype_of(cls: type[Record]) -> np.dtype[Any]:
    return cls._dtype


@cache
def offset_of(cls: type[Record], name: str) -> int:
    """Where a field starts, in bytes."""
    return next(field.offset for field in cls._fields if field.name == name)


class _Declaration(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    metadata: tuple[Any, ...]
    nested: _RecordClass | None


def _declared(name: str, hint: Any) -> _Declaration:
    metadata = getattr(hint, "__metadata__", ())
    base = hint.__origin__ if metadata else hint
    shapes = [each.lengths for each in metadata if isinstance(each, Shape)]
    shape = shapes[-1] if shapes else ()
    for candidate in (base, *get_args(base)):
        if isinstance(candidate, _RecordClass):
            return _Declaration(candidate._dtype, shape, metadata, candidate)
    if not metadata or bool(shape) == (base in (bool, int, float)):
        raise TypeError(
            f"{name} needs a type such as Int8, or for an array Annotated[Int8s, Shape(10)]."
        )
    return _Declaration(np.dtype(metadata[0]), shape, metadata, None)


def _accessor(field: Field, nested: _RecordClass | None) -> property:
    """How Python reads and writes a field."""
    _, dtype, shape, offset, _ = field

    def read_records(record: Record) -> Any:
        assert nested is not None
        memory, size = record._memory.cast("B"), dtype.itemsize
        starts = range(offset, offset + size * (shape[0] if shape else 1), size)
        row = [nested(memory[start : start + size]) for start in starts]
        return row if shape else row[0]

    def read_array(record: Record) -> Array:
        return np.ndarray(shape, dtype, record._memory, offset)

    def write(record: Record, value: Any) -> None:
        read_array(record)[...] = value

    if nested:
        return property(read_records)
    if shape:
        return property(read_array, write)
    unpack = Struct(dtype.char).unpack_from
    return property(lambda record: unpack(record._memory, offset)[0], write)
