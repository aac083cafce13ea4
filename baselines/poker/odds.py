"""The `equity` player: its hand's equity against the pot odds, with no bluffs and no reads."""

from llm_envs.baselines.poker.equity import draw_equity, holdem_equity, worth_keeping
from llm_envs.baselines.poker.reading import cards_at, live_rivals, street_of, sum_over_rivals
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, HALF_POT, MIN_RAISE, POT

TRIALS = 256

# How far from an even share of the pot towards a sure win a hand must be to bet half or all of it.
_HALF_POT_EDGE = 0.2
_POT_EDGE = 0.45
# A rival who bets holds better than a random hand, so each bet discounts our equity by this power.
_RESPECT = 0.5


@compiled
def equity_of(view: Array, draw_game: bool, trials: int, stream: Stream) -> float:
    hand, seen = cards_at(view, layout.OWN_CARDS), cards_at(view, layout.SEEN_CARDS)
    if draw_game:
        return draw_equity(hand, seen, street_of(view) == 0, live_rivals(view), trials, stream)
    return holdem_equity(hand, seen, live_rivals(view), trials, stream)


@compiled
def play_the_odds(view: Array, mask: Mask, stream: Stream) -> int:
    return bet_by_equity(equity_of(view, len(mask) > DISCARD, TRIALS, stream), view, mask)


@compiled
def bet_by_equity(equity: float, view: Array, mask: Mask) -> int:
    bets = 4 * sum_over_rivals(view, layout.RAISES + street_of(view))
    equity **= 1 + _RESPECT * bets
    even = 1 / (live_rivals(view) + 1)
    edge = (equity - even) / (1 - even)
    if mask[MIN_RAISE] and edge > (_POT_EDGE if bets else _HALF_POT_EDGE):
        return at_most(mask, POT if edge > _POT_EDGE else HALF_POT)
    to_call = view[layout.TO_CALL]
    return CALL if equity * (view[layout.POT] + to_call) >= to_call else FOLD


@compiled
def at_most(mask: Mask, action: int) -> int:
    """That raise, or the nearest size below it on offer, or else a call."""
    while not mask[action]:
        action -= 1
    return action


@compiled
def sensible_draw(view: Array) -> int:
    hand = cards_at(view, layout.OWN_CARDS)
    kept, chosen = worth_keeping(hand), 0
    for card in BITS:
        if hand & card:
            chosen = chosen << 1 | (kept & card == 0)
    return DISCARD + chosen
