"""The moves that an action's number cannot hold: any bundle, and a worse rate at the bank."""

from collections.abc import Iterable, Sequence

import numpy as np

from llm_envs.compiled.views import NONE
from llm_envs.core.moves import Action, Move, as_move
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array, Observation
from llm_envs.games.catan.actions import BANK_PAIRS, FIRST_BANK, FIRST_OFFER
from llm_envs.games.catan.board import EDGE_ENDS, HARBOUR_EDGES
from llm_envs.games.catan.legal import menu_action
from llm_envs.games.catan.observe import named
from llm_envs.games.catan.pieces import (
    ANY,
    ANY_RATE,
    BANK_RATE,
    BANK_STOCK,
    RESOURCE_NAMES,
    RESOURCES,
)
from llm_envs.games.catan.state import BUILDING
from llm_envs.games.catan.trading import packed_terms


def offer_problem(view: Array, terms: Sequence[int]) -> str | None:
    """Why a seat that may offer or counter may not name these terms, or None if it may."""
    seen = named(view)
    if len(terms) != RESOURCES:
        return f"an offer has a number for each of {', '.join(RESOURCE_NAMES)}"
    if not min(terms) < 0 < max(terms):
        return "each side of a trade gives at least one card"
    for name, held, change in zip(RESOURCE_NAMES, seen.hand.tolist(), terms, strict=True):
        if -change > held:
            return f"you have {held} {name}, not {-change}"
        if change > BANK_STOCK:
            return f"the game has only {BANK_STOCK} {name}"
    if seen.phase == BUILDING and list(terms) in seen.refused.tolist():
        return "that offer has been refused in this turn"
    return None


def offer_move(terms: Sequence[int], observation: Observation) -> Move:
    """The move for terms that have no `offer_problem`. Off the menu, any legal offer bears them."""
    action = menu_action(np.array(terms, np.int8))
    if action != NONE:
        return Move(action)
    bearer = FIRST_OFFER + int(observation["action_mask"][FIRST_OFFER:].argmax())
    return Move(bearer, amounts=tuple(map(int, terms)))


def rate_problem(view: Array, action: int, rate: int) -> str | None:
    """Why a legal trade with the bank may not be made at this rate, or None if it may."""
    seen = named(view)
    given = BANK_PAIRS[action - FIRST_BANK, 0]
    best, held, name = seen.rates[seen.seat, given], seen.hand[given], RESOURCE_NAMES[given]
    general_harbours = EDGE_ENDS[HARBOUR_EDGES[seen.harbours == ANY]]
    has_general = seen.seat in seen.owners[general_harbours]
    if rate not in (best, BANK_RATE) and not (rate == ANY_RATE and has_general):
        return f"your rate for {name} is {best}"
    return f"you have {held} {name}, not {rate}" if held < rate else None


def rule_steps(moves: Iterable[Action]) -> list[tuple[int, int]]:
    """Each step of some legal moves, as the action and the amount that `rules.step` takes."""
    return [(step.action, _amount(step)) for move in moves for step in as_move(move).steps()]


def _amount(step: Move) -> int:
    if step.amounts:
        return packed_terms(step.amounts)
    return NO_AMOUNT if step.amount is None else step.amount
