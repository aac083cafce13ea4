from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import TypingError

from llm_envs.compiled.events import Log, emit, event, new_log, open_log, read_events, take_rows
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import (
    Bool,
    Float64,
    Int8,
    Int8s,
    Int32,
    Int32s,
    Record,
    Records,
    Shape,
    as_bytes,
    copy_record,
    fields,
    new_record,
    size_of,
    view_as,
)
from llm_envs.compiled.seats import count_seats, next_among, seats_in


class Hand(Record):
    size: Int8
    cards: Annotated[Int8s, Shape(2)]


class Public(Record):
    turn: Int8
    alive: Annotated[Int8s, Shape(1)]


class Table(Public):
    alive: Annotated[Int8s, Shape(3)]
    pot: Int32
    bets: Annotated[Int32s, Shape(2, 3)]
    share: Float64
    is_open: Bool
    last: Hand
    hands: Annotated[Records[Hand], Shape(3)]


def fill(memory, copy):
    table = view_as(Table, memory)
    table.turn, table.pot, table.share, table.is_open = -1, 70_000, 0.25, True
    table.alive[2], table.bets[1, 2] = 1, 9
    table.hands[1].size, table.hands[1].cards[1] = 2, 51
    copy_record(table.last, table.hands[1])
    copy_record(copy, table)
    return size_of(Table), as_bytes(table)[3], len(table.hands)


@pytest.mark.parametrize("run", [fill, compiled(fill)], ids=["python", "compiled"])
def test_python_and_compiled_code_agree_on_the_layout(run):
    table, copy = new_record(Table), np.full(6, 7, np.int8)
    assert run(as_bytes(table), copy[:4]) == (56, 1, 3)
    assert (table.turn, table.pot, table.share, table.is_open) == (-1, 70_000, 0.25, True)
    assert table.bets.tolist() == [[0, 0, 0], [0, 0, 9]]
    assert (table.last.size, table.last.cards[1]) == (2, 51)
    assert copy.tolist() == [-1, 0, 0, 1, 7, 7]
    assert [field.name for field in fields(Table)][:3] == ["turn", "alive", "pot"]


def test_a_misspelt_or_untyped_field_is_refused():
    with pytest.raises(AttributeError):
        new_record(Table).pots = 1
    for hint in (int, Int8s, Annotated[Int8, Shape(2)]):
        with pytest.raises(TypeError, match=r"Wrong\.field needs a type"):
            type(Record)("Wrong", (Record,), {"__annotations__": {"field": hint}})


class Suit(IntEnum):
    CLUBS = 0
    SPADES = 3


@event("wide")
class Wide(NamedTuple):
    chips: int
    won: bool
    share: float
    suit: Suit
    small: int
    constant: int


@event("bell")
class Bell(NamedTuple):
    pass


@compiled
def report(memory, chips, share, times):
    log = view_as(Log, memory)
    for _ in range(times):
        data = Wide(
            chips, won=chips > 0, share=share, suit=Suit.SPADES, small=np.int8(-3), constant=5
        )
        emit(log, 1 << 15, 2, data)
        emit(log, -1, -1, Bell())


@given(st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False))
def test_an_event_comes_back_whole(chips, share):
    log, words = open_log(listening=True)
    report(log, chips, share, 1)
    events = read_events(take_rows(words))
    wide = Wide(chips, chips > 0, share, Suit.SPADES, -3, 5)
    assert events == [("wide", 1 << 15, 2, wide), ("bell", -1, -1, ())]
    assert repr(events[0].data._replace(share=share)) == repr(wide)


def test_a_full_log_is_flagged_and_never_overrun():
    memory = np.zeros(size_of(Log) + 4096, np.uint8)
    view_as(Log, memory).listening = True
    report(memory, 1, 1.0, 5000)
    assert view_as(Log, memory).overflowed
    assert not memory[size_of(Log) :].any()


@pytest.mark.parametrize("chips", [1.5, np.uint64(2**63)])
def test_a_value_that_its_field_would_cut_is_refused(chips):
    with pytest.raises(TypingError, match=r"Wide\.chips is int, and cannot hold"):
        compiled(report.py_func)(new_log(listening=True), chips, 1.0, 1)


@compiled
def compiled_count(seats):
    return count_seats(seats)


@given(st.integers(1, 2**16 - 1), st.integers(-1, 15))
def test_sets_of_seats(seats, seat):
    members = seats_in(seats)
    assert compiled_count(seats) == count_seats(seats) == len(members)
    assert next_among(seats, seat) == min((s for s in members if s > seat), default=members[0])
