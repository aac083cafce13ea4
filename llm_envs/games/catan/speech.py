"""When a seat may speak: with offers, answers and the robber, and with moves that may lead to one.

Being heard shows that a seat was allowed to speak, so that rests on public facts alone.
"""

import numpy as np

from llm_envs.core.types import Mask
from llm_envs.games.catan import actions, state
from llm_envs.games.catan.state import SeatView


def may_speak(view: SeatView, mask: Mask) -> bool:
    """Whether the seat may speak with some move."""
    seat = view.seat
    match view.phase:
        case state.MOVING_ROBBER | state.CHOOSING:
            return True
        case state.ANSWERING:
            return _might_pay(view)
        case state.DISCARDING:
            return bool(seat == view.current)  # It moves the robber next.
        case state.BUILDING | state.FREE_ROADS:
            may_offer = view.roll and view.offers_left and view.hand_sizes[seat]
            might_play_card = not view.card_played and view.card_counts[seat] > view.cards_bought
            return bool(may_offer or might_play_card)
        case state.BEFORE_ROLL:
            return bool(mask[actions.ROLL + 1 :].any())
    return False


def may_speak_with(first_step: int) -> bool:
    """Not with a roll. Before it only a seat that can play a card is asked, which is a secret."""
    return first_step != actions.ROLL


def _might_pay(view: SeatView) -> bool:
    """Whether the seat could accept the open offer, for all that the table knows of its hand."""
    known = view.known_to_all[view.seat]
    return bool(np.maximum(view.offer - known, 0).sum() <= view.hand_sizes[view.seat] - known.sum())
