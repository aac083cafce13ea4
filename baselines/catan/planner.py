"""`planner`: searches its turn in a world that fits the cards that it has counted."""

from llm_envs.baselines.catan import greedy, trading
from llm_envs.baselines.catan.opening import Opening, first_settlement
from llm_envs.baselines.catan.search import Search, best_line
from llm_envs.baselines.catan.trading import Bargain
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.views import NONE
from llm_envs.core.types import Mask
from llm_envs.games.catan.actions import END_TURN, FIRST_DISCARD, PLAY_KNIGHT
from llm_envs.games.catan.state import (
    ANSWERING,
    BEFORE_ROLL,
    BUILDING,
    CHOOSING,
    FINISHED,
    FIRST_SETTLEMENTS,
    CatanState,
)


@compiled
def choose(
    state: CatanState, mask: Mask, search: Search, bargain: Bargain, opening: Opening
) -> int:
    """The move of the seat on turn, which takes every hand in `state` to be as it is there."""
    if state.phase == BEFORE_ROLL:
        return greedy.before_roll(state, mask)
    if state.phase == FIRST_SETTLEMENTS:
        return first_settlement(search, opening, state)
    if state.phase == ANSWERING:
        return trading.answer(search, bargain, state, mask)
    if state.phase == CHOOSING:
        return trading.pick_partner(search, bargain, state, mask)
    line = best_line(search, state)
    action, chance = line.moves[0] if line.length else END_TURN, line.chances[state.turn]
    # Offers wait for a card's play, which may bring what they would ask for.
    plays_card = PLAY_KNIGHT <= action < FIRST_DISCARD
    if state.phase != BUILDING or plays_card or line.state.phase == FINISHED:
        return action
    offer = trading.propose(search, bargain, state, mask, chance) if state.offers_left else NONE
    return action if offer == NONE else offer
