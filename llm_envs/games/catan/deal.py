"""Laying out the island and shuffling the deck."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, randint, random_bits, seed_stream
from llm_envs.compiled.views import NONE
from llm_envs.core.events import EVERYONE
from llm_envs.core.types import Array
from llm_envs.games.catan.board import HARBOURS, HEX_CORNER_SETS, HEXES, PIPS
from llm_envs.games.catan.events import HarbourLaid, HexLaid
from llm_envs.games.catan.pieces import DECK, DESERT
from llm_envs.games.catan.state import CatanState

_RED_PIPS = 5  # of the 6 and the 8


@compiled
def shuffle(stream: Stream, items: Array, count: int) -> None:
    """Shuffle the first `count` items."""
    for last in range(count - 1, 0, -1):
        other = randint(stream, last + 1)
        items[last], items[other] = items[other], items[last]


@compiled
def deal(state: CatanState, log: Log) -> None:
    """Draw what the set-up leaves open.

    Each kind of chance has its own seed, so neither play nor a script of one kind moves another.
    """
    rng = state.rng
    seed_stream(state.dice_rng, random_bits(rng))
    for_harbours, for_hexes, for_thefts = random_bits(rng), random_bits(rng), random_bits(rng)
    shuffle(rng, state.deck, DECK - state.cards_scripted)
    if not state.harbours_scripted:
        seed_stream(rng, for_harbours)
        shuffle(rng, state.harbours, HARBOURS)
    if not state.hexes_scripted:
        seed_stream(rng, for_hexes)
        _draw_hexes(state)
    seed_stream(rng, for_thefts)
    index_numbers(state)
    for tile in range(HEXES):
        resource = state.resources[tile]
        if resource == DESERT:
            state.robber = tile
        emit(log, EVERYONE, NONE, HexLaid(tile=tile, resource=resource, number=state.numbers[tile]))
    for harbour in range(HARBOURS):
        emit(log, EVERYONE, NONE, HarbourLaid(harbour=harbour, resource=state.harbours[harbour]))


@compiled
def _draw_hexes(state: CatanState) -> None:
    """The rulebook's random island: any order in which no 6 or 8 touches another."""
    shuffle(state.rng, state.numbers, HEXES)
    while _red_numbers_touch(state):
        shuffle(state.rng, state.numbers, HEXES)
    # The desert is listed last, and goes where no number lies.
    shuffle(state.rng, state.resources, HEXES - 1)
    for tile in range(HEXES):
        if state.numbers[tile] == 0:
            state.resources[HEXES - 1] = state.resources[tile]
            state.resources[tile] = DESERT


@compiled
def _red_numbers_touch(state: CatanState) -> bool:
    red_corners = 0
    for tile in range(HEXES):
        if PIPS[state.numbers[tile]] == _RED_PIPS:
            if red_corners & HEX_CORNER_SETS[tile]:
                return True
            red_corners |= HEX_CORNER_SETS[tile]
    return False


@compiled
def index_numbers(state: CatanState) -> None:
    for number in range(len(state.producers)):
        state.producers[number, 0] = state.producers[number, 1] = NONE
    for tile in range(HEXES):
        producers = state.producers[state.numbers[tile]]
        producers[0 if producers[0] == NONE else 1] = tile
