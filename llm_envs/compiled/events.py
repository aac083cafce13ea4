"""The log, through which compiled rules report events and rewards to their caller.

An event waits there as a row of 64-bit words until somebody reads it: a header with its width and
its class, then its audience, its seat and its fields.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from struct import Struct
from typing import Annotated, Any, NamedTuple, get_type_hints
from zlib import crc32

import numpy as np

from llm_envs.compiled import numba_internals
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import (
    Bool,
    Float64s,
    Int64,
    Int64s,
    Record,
    Shape,
    offset_of,
    size_of,
)
from llm_envs.core.events import EVENT_KINDS, MAX_SEATS, Event
from llm_envs.core.events import event as event
from llm_envs.core.types import Array

WORDS_PER_STEP = 4096
"""The room for one step's events. Each takes three words, and one more for each field."""
_MAX_FIELDS = 250
_WORD = 8


class Log(Record):
    count: Int64
    """Of the words in use."""
    listening: Bool
    """False in a batch or a play-out, where nobody will read the events."""
    overflowed: Bool
    paid: Bool
    rewards: Annotated[Float64s, Shape(MAX_SEATS)]
    words: Annotated[Int64s, Shape(2 * WORDS_PER_STEP)]


_COUNT = Struct("q")
_REWARDS = [Struct(f"{seats}d") for seats in range(MAX_SEATS + 1)]
_REWARDS_AT, _WORDS_AT = offset_of(Log, "rewards"), offset_of(Log, "words")
_LISTENING_AT = offset_of(Log, "listening")
_LOG_SIZE, _EMPTY_HEAD = size_of(Log), bytes(_WORDS_AT)


def new_log(listening: bool) -> Array:
    """The memory of an empty log."""
    log = np.empty(_LOG_SIZE, np.uint8)
    memory = log.data
    memory[:_WORDS_AT] = _EMPTY_HEAD
    memory[_LISTENING_AT] = listening
    return log


def read_rewards(log: Array, seats: int) -> Sequence[float]:
    return _REWARDS[seats].unpack_from(log.data, _REWARDS_AT)


def take_rows(log: Array) -> bytes:
    """Empty a log's events into bytes, for `read_events`."""
    memory = log.data
    (count,) = _COUNT.unpack_from(memory)
    _COUNT.pack_into(memory, 0, 0)
    return memory[_WORDS_AT : _WORDS_AT + count * _WORD].tobytes()


def read_events(rows: bytes, events: list[Event]) -> None:
    """Append the events that some rows hold."""
    start, size = 0, len(rows)
    while start < size:
        end = start + rows[start] * _WORD
        events.append(_decoded(rows[start:end]))
        start = end


@compiled
def emit(log: Log, audience: int, seat: int, data: tuple[Any, ...]) -> None:
    """Record what `seat` did, or what happened to it. `data`'s class is marked with `event`."""
    if not log.listening:
        return
    start, end = log.count, log.count + 3 + len(data)
    if end > len(log.words):
        log.overflowed = True
        return
    _write_row(log.words, start, data)
    log.words[start + 1] = audience
    log.words[start + 2] = seat
    log.count = end


@compiled
def pay(log: Log, seat: int, reward: float) -> None:
    log.rewards[seat] += reward
    log.paid = True


@compiled
def clear_rewards(log: Log) -> None:
    if log.paid:
        for seat in range(MAX_SEATS):
            log.rewards[seat] = 0.0
        log.paid = False


def _header(cls: Any) -> int:
    """The first word of an event's row. It is the same in every process, as the cache needs."""
    if cls not in EVENT_KINDS or len(cls._fields) > _MAX_FIELDS:
        raise TypeError(f"An event is marked with @event, and has at most {_MAX_FIELDS} fields.")
    name = repr((cls.__module__, cls.__qualname__, get_type_hints(cls)))
    return crc32(name.encode()) << 8 | 3 + len(cls._fields)


@numba_internals.word_writer(_header)
def _write_row(words: Array, start: int, data: tuple[Any, ...]) -> None:
    raise TypeError("Only compiled code can emit into a log.")


class _Decoder(NamedTuple):
    kind: str
    unpack: Callable[[bytes], tuple[Any, ...]]
    make: Callable[[Sequence[Any]], Any]


@cache
def _decoder(header: bytes) -> _Decoder:
    cls: Any = {_COUNT.pack(_header(each)): each for each in EVENT_KINDS}[header]
    types = list(get_type_hints(cls).values())
    formats = "".join({float: "d", bool: "?7x"}.get(each, "q") for each in types)
    unpack = Struct(f"=8xqq{formats}").unpack
    if set(types) <= {int, float, bool}:
        return _Decoder(EVENT_KINDS[cls], unpack, cls._make)

    def with_enums(values: Sequence[Any]) -> Any:
        return cls._make(convert(value) for convert, value in zip(types, values, strict=True))

    return _Decoder(EVENT_KINDS[cls], unpack, with_enums)


# The same few events come over and over, and are immutable.
@lru_cache(maxsize=2**15)
def _decoded(row: bytes) -> Event:
    kind, unpack, make = _decoder(row[:_WORD])
    values = unpack(row)
    return tuple.__new__(Event, (kind, values[0], values[1], make(values[2:])))
