"""Winnings with the luck taken out, and no bias put in.

Take a *model* of the table: each baseline plays as itself, and a stand-in plays for each player
whose policy is unknown, such as an LLM. Let V be a seat's expected winnings if the model played on
from here. The result of a hand is V before the deal plus every change in V along the way, and a
change by a card (all-in run-outs included) or by a baseline's move averages zero.

Leaving those out leaves V before the deal, and what each unknown player's move gained or lost
against the stand-in's choice. Both are estimated by playing hands out many times. For a move, the
baselines' hidden cards are redrawn among those with which they play as they did, by a Metropolis
chain that starts at the true cards and so keeps the mean.
"""

from typing import TypeAlias

import numpy as np

from llm_envs.baselines.poker.cfr.betting import RIVER
from llm_envs.baselines.poker.cfr.table import Tables, choose, choose_draw
from llm_envs.baselines.poker.simulation import LOG, TABLE, advance, copy_table, deal, look
from llm_envs.baselines.poker.styles import PlayingStyle, decide
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.kernels import AGAIN
from llm_envs.compiled.rng import Stream, randint, random_bits, seed_stream
from llm_envs.core.state import NO_AMOUNT, OVER
from llm_envs.core.types import Array
from llm_envs.games.poker.dealing import redraw_hand
from llm_envs.games.poker.table import CALL, MAX_RAISE, MIN_RAISE

_DEALS = 48
# Play-outs for a move: a few, and more for each big blind at stake.
_FEWEST, _PER_BIG_BLIND, _MOST = 24, 3.0, 300
_RUN_OUTS = 12
_REDRAWS = 2
_REMEMBERED_MOVES = 48

# Tables, a log, a view and a mask, and the strategy of `cfr`.
Workspace: TypeAlias = tuple[Array, Array, tuple[Array, Array], Tables]

# The tables in use.
_REAL, _IMAGINED, _PROPOSED, _PLAYING, _BEFORE, _PAST = range(6)


@compiled
def adjusted_winnings(
    undealt: Array,
    seed: np.uint64,
    moves: Array,
    seat: int,
    styles: Array,
    models: Array,
    effort: float,
    view_and_mask: tuple[Array, Array],
    strategy: Tables,
    deals: Stream,
    stream: Stream,
) -> float:
    """In big blinds, for the game that `seed` deals. A row of `moves` is an action and an amount.

    Each row of `models` is `styles` with stand-ins, and V is their mean. `effort` scales the number
    of play-outs: less is noisier, but has the same mean. Imagined deals come from `deals`, so that
    the seats of a duplicate deal can share them.
    """
    tables, log = np.empty(_PAST + _REMEMBERED_MOVES, TABLE), np.zeros(1, LOG)
    workspace = (tables, log, view_and_mask, strategy)
    real = tables[_REAL]
    tables[_REAL] = undealt[0]
    real.turn = AGAIN
    total, first = _before_the_deal(workspace, models, effort, seat, deals, stream), 0
    # Against itself, what `cfr` gains by solving in one seat of a deal it loses in the other.
    mirrored = len(styles) == 2 and styles[0] == styles[1] == PlayingStyle.CFR.value
    deal(real, log[0], seed)
    for index in range(len(moves) + 1):
        while real.turn == AGAIN:
            total += _before_the_deal(workspace, models, effort, seat, deals, stream)
            advance(real, log[0], CALL, NO_AMOUNT)
            first = index
        if real.turn == OVER:
            break
        if not (mirrored or _is_modelled(styles[real.turn], real.street)):
            past, move = moves[first:index], moves[index]
            total += _gain(workspace, styles, models, effort, seat, past, move, stream)
        copy_table(tables, _PAST + min(index - first, _REMEMBERED_MOVES - 1), _REAL)
        advance(real, log[0], moves[index, 0], moves[index, 1])
    return total


@compiled
def _is_modelled(style: int, street: int) -> bool:
    """The model has only the table of `cfr`, so its solved rivers count as an unknown player's."""
    if style == PlayingStyle.CFR.value:
        return street != RIVER
    return style != PlayingStyle.UNKNOWN.value


@compiled
def _before_the_deal(
    workspace: Workspace, models: Array, effort: float, seat: int, deals: Stream, stream: Stream
) -> float:
    tables, total, count = workspace[0], 0.0, _in_whole_rounds(effort * _DEALS, models)
    copy_table(tables, _IMAGINED, _REAL)
    for index in range(count):
        tables[_IMAGINED].session_seed[0] = random_bits(deals)
        total += _play_out(workspace, models[index % len(models)], seat, CALL, NO_AMOUNT, stream)
    return total / count


@compiled
def _gain(
    workspace: Workspace,
    styles: Array,
    models: Array,
    effort: float,
    seat: int,
    past: Array,
    move: Array,
    stream: Stream,
) -> float:
    """What the move on the real table is worth to `seat`, over the stand-in's."""
    tables, (action, amount) = workspace[0], move
    real = tables[_REAL]
    at_stake = real.pot + real.to_call
    if MIN_RAISE <= action <= MAX_RAISE:
        at_stake += max(amount, real.raise_sizes[action - MIN_RAISE])
    wanted = min(_FEWEST + _PER_BIG_BLIND * at_stake / real.big_blind, _MOST)
    count = _in_whole_rounds(effort * wanted, models)
    # Scripted cards could not have been others. After a draw, a hand is more than the cards in it.
    may_redraw = (
        len(past) < _REMEMBERED_MOVES
        and not (real.scripted and real.hand == 1)
        and (real.is_holdem or real.street == 0)
    )

    copy_table(tables, _IMAGINED, _REAL)
    total, shared = 0.0, np.empty(1, np.uint64)
    for index in range(count):
        for _ in range(_REDRAWS if may_redraw else 0):
            _redraw_a_rival(workspace, styles, past, stream)
        model = models[index % len(models)]
        usual = _choice(workspace, model[real.turn], _IMAGINED, stream)
        if action != usual or amount != NO_AMOUNT:
            # Both branches get the same cards to come.
            seed = random_bits(stream)
            seed_stream(shared, seed)
            total += _play_out(workspace, model, seat, action, amount, shared)
            seed_stream(shared, seed)
            total -= _play_out(workspace, model, seat, usual, NO_AMOUNT, shared)
    return total / count


@compiled
def _in_whole_rounds(play_outs: float, models: Array) -> int:
    """Every model must weigh the same in every estimate, or the changes in V would not add up."""
    return int(np.ceil(play_outs / len(models))) * len(models)


@compiled
def _redraw_a_rival(workspace: Workspace, styles: Array, past: Array, stream: Stream) -> None:
    """Give a baseline other cards on the imagined table, if it makes the same moves with them."""
    tables = workspace[0]
    proposed, imagined = tables[_PROPOSED], tables[_IMAGINED]
    rival = (imagined.turn + 1 + randint(stream, imagined.players - 1)) % imagined.players
    if styles[rival] == PlayingStyle.UNKNOWN.value or not imagined.live >> rival & 1:
        return
    copy_table(tables, _PROPOSED, _IMAGINED)
    proposed.rng[0] = random_bits(stream)
    redraw_hand(proposed, rival)
    for index in range(len(past) - 1, -1, -1):
        earlier = tables[_PAST + index]
        if earlier.turn == rival:
            if not _is_modelled(styles[rival], earlier.street):
                return
            for card in range(proposed.hand_size):
                earlier.hole_cards[rival, card] = proposed.hole_cards[rival, card]
            if _choice(workspace, styles[rival], _PAST + index, stream) != past[index, 0]:
                return
    copy_table(tables, _IMAGINED, _PROPOSED)


@compiled
def _play_out(
    workspace: Workspace, model: Array, seat: int, action: int, amount: int, stream: Stream
) -> float:
    """From the imagined table: one move, then the model to the end of the hand."""
    tables, log = workspace[0], workspace[1][0]
    table = tables[_PLAYING]
    copy_table(tables, _PLAYING, _IMAGINED)
    table.rng[0] = random_bits(stream)
    while True:
        copy_table(tables, _BEFORE, _PLAYING)
        advance(table, log, action, amount)
        if table.turn < 0:
            break
        action, amount = _choice(workspace, model[table.turn], _PLAYING, stream), NO_AMOUNT
    total = log.rewards[seat]
    if table.board_size <= tables[_BEFORE].board_size:
        return float(total)
    # The last move was an all-in, whose run-outs are cheap and matter most.
    for _ in range(_RUN_OUTS - 1):
        copy_table(tables, _PLAYING, _BEFORE)
        table.rng[0] = random_bits(stream)
        advance(table, log, action, amount)
        total += log.rewards[seat]
    return float(total / _RUN_OUTS)


@compiled
def _choice(workspace: Workspace, style: int, table: int, stream: Stream) -> int:
    tables, _, (view, mask), strategy = workspace
    look(tables[table], view, mask)
    if style != PlayingStyle.CFR.value:
        return decide(style, view, mask, stream)
    if tables[table].is_holdem:
        return choose(view, mask, stream, strategy)
    return choose_draw(view, mask, stream, strategy)
