"""The log, through which compiled rules report events and rewards to their caller.

An event waits there as a row of 64-bit words until somebody reads it: a header with its width and
its class, then its audience, its seat and its fields.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import call
from struct import Struct
from typing import Annotated, Any, TypeAlias, get_type_hints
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


_new_tuple: Callable[..., Any] = tuple.__new__  # Twice as fast as calling a NamedTuple's class.
_COUNT, _FLOAT = Struct("q"), Struct("d")
_read_head = Struct("3q").unpack_from
_REWARDS = [Struct(f"{seats}d") for seats in range(MAX_SEATS + 1)]
_REWARDS_AT, _WORDS_AT = offset_of(Log, "rewards"), offset_of(Log, "words")
_LISTENING_AT, _FIRST_WORD = offset_of(Log, "listening"), _WORDS_AT // _WORD
_LOG_SIZE, _EMPTY_HEAD = size_of(Log), bytes(_WORDS_AT)


def new_log(listening: bool) -> Array:
    """The memory of an empty log."""
    return open_log(listening)[0]


def open_log(listening: bool) -> tuple[Array, memoryview]:
    """An empty log: its memory, for compiled code, and its words, for Python to read."""
    log = np.empty(_LOG_SIZE, np.uint8)
    memory = log.data
    memory[:_WORDS_AT] = _EMPTY_HEAD
    memory[_LISTENING_AT] = listening
    return log, memory.cast("q")


def read_rewards(log: memoryview, seats: int) -> Sequence[float]:
    return _REWARDS[seats].unpack_from(log, _REWARDS_AT)


def take_rows(log: memoryview) -> bytes:
    """Empty a log's events into bytes, for `read_events`."""
    count, log[0] = log[0], 0
    return log[_FIRST_WORD : _FIRST_WORD + count].tobytes()


def read_events(rows: bytes) -> list[Event]:
    """The events that some rows hold. The list may be shared, and must not be changed."""
    return _decode_short(rows) if len(rows) <= _SHORT_STEP else _decode(rows)


def _decode(rows: bytes) -> list[Event]:
    events, start, end = [], 0, len(rows)
    while start < end:
        header, audience, seat = _read_head(rows, start)
        kind, size, read_fields, make, cls = _DECODERS[header]
        data = make(cls, read_fields(rows, start))
        events.append(_new_tuple(Event, (kind, audience, seat, data)))
        start += size
    return events


# Short steps come over and over. Longer ones vary too much for a cache to pay, and a large cache
# is slower than none, as it falls out of the processor's.
_SHORT_STEP = 10 * _WORD
_decode_short = lru_cache(maxsize=1024)(_decode)


@compiled
def emit(log: Log, audience: int, seat: int, data: tuple[Any, ...]) -> None:
    """Record what `seat` did, or what happened to it. `data`'s class is marked with `event`."""
    # This is compiled anew for each class of event, so it does as little as it can.
    if log.listening:
        _write_row(log.words, _add_row(log, audience, seat, len(data)), data)


@compiled
def _add_row(log: Log, audience: int, seat: int, fields: int) -> int:
    """Make room for an event, and say where it starts. A full log is marked as spoilt."""
    start, end = log.count, log.count + 3 + fields
    if end > len(log.words):
        log.overflowed = True
        return 0
    log.words[start + 1] = audience
    log.words[start + 2] = seat
    log.count = end
    return start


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


_Decoder: TypeAlias = tuple[str, int, Callable[..., Any], Callable[..., Any], type]
"""An event's kind, its row's bytes, what reads its fields, what makes its data, and that class."""


class _Decoders(dict[int, _Decoder]):
    """By header."""

    def __missing__(self, header: int) -> _Decoder:
        cls = {_header(each): each for each in EVENT_KINDS}[header]
        types = list(get_type_hints(cls).values())
        readers = [_float_of if each is float else each for each in types]

        def converted(cls: type, words: Sequence[int]) -> Any:
            return _new_tuple(cls, map(call, readers, words))

        make = _new_tuple if set(types) <= {int} else converted
        row = Struct(f"{3 * _WORD}x{len(types)}q")
        self[header] = EVENT_KINDS[cls], row.size, row.unpack_from, make, cls
        return self[header]


def _float_of(word: int) -> float:
    number: float = _FLOAT.unpack(_COUNT.pack(word))[0]
    return number


_DECODERS = _Decoders()
