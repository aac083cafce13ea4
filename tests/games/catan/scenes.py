"""Positions for the tests of Catan's words and picture."""

import random

import llm_envs
from llm_envs.games.catan import actions
from llm_envs.games.catan.board import HEX_NAMES
from llm_envs.games.catan.state import BEFORE_ROLL
from llm_envs.wrappers import TextWrapper

_RESOURCES = "ore sheep wood wheat brick sheep brick wheat wood desert"
_RESOURCES += " wood ore wood ore wheat sheep brick wheat sheep"
_NUMBERS = (10, 2, 9, 12, 6, 4, 10, 9, 11, 0, 3, 8, 8, 3, 4, 5, 5, 6, 11)
BOARD = {
    "hexes": dict(zip(HEX_NAMES, zip(_RESOURCES.split(), _NUMBERS, strict=True), strict=True)),
    "harbours": {
        **dict.fromkeys(("0-1", "26-37", "45-46", "47-48"), "any"),
        **{"3-4": "wood", "7-17": "brick", "14-15": "sheep", "28-38": "wheat", "50-51": "ore"},
    },
}
PLACEMENTS = (
    *("settlement 12; road 12-13", "settlement 19; road 19-20", "settlement 40; road 40-41"),
    *("settlement 35; road 35-36", "settlement 44; road 43-44", "settlement 0; road 0-8"),
)
"""Seat 0 has a general harbour, and shares no hex. Seats 1 and 2 share hex P."""


def scene(*replies, dice=((1, 1),), hands=None, cards=None, steals=(), deck=(), **options):
    """Three players after the set-up and `replies`. `hands` and `cards` bypass the events."""
    env = TextWrapper(llm_envs.make("catan", players=3, **options))
    env.reset(seed=0, options={**BOARD, "dice": dice, "steals": steals, "deck": deck})
    for reply in PLACEMENTS:
        env.step(reply)
    state = env.env._state
    table = state.fields
    assert table.phase == BEFORE_ROLL
    for seat, hand in (hands or {}).items():
        table.bank[:] += table.hands[seat] - hand
        table.hands[seat], table.hand_sizes[seat] = hand, sum(hand)
    if cards:
        table.cards[0], table.card_counts[0] = cards, sum(cards)
    state._take_up(state._record)
    env._turns._seen_in = None
    for reply in replies:
        env.step(reply)
    return env


def brisk_game(env, seed):
    """Deal, then yield each observation just before a random move that favours building."""
    env.reset(seed=seed)
    rng = random.Random(seed)
    while not env.over:
        observation = env.observe(env.agent_selection)
        yield observation
        legal = observation["action_mask"].nonzero()[0].tolist()
        builds = [each for each in legal if actions.FIRST_SETTLEMENT <= each < actions.FIRST_ROAD]
        plain = [each for each in legal if each < actions.FIRST_OFFER]
        env.step(rng.choice(builds or (legal if rng.random() < 0.2 else plain)))
