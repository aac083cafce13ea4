"""The trained table, and play from it alone."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.poker.cfr.buckets import bucket_of
from llm_envs.baselines.poker.cfr.draw import draw_bucket, kept_cards
from llm_envs.baselines.poker.cfr.situations import (
    MOVES,
    legal_action,
    situation,
    smaller_share,
    street_of,
)
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, uniform
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.table import CALL, DISCARD, FOLD

# An all-in of at least this share of the one that a situation was trained on is taken for it.
_SAME_ALL_IN = 0.7


class Tables(NamedTuple):
    nearest: Array
    """For each index of `situation`, the number of the trained situation that stands for it."""
    first_rows: Array
    """Each trained situation's first row. It has one for each size of bet, the smallest first."""
    bets: Array
    """The bet that each row faces, as a share of the pot."""
    choices: Array
    """The number of a mix, by row and bucket."""
    mixes: Array
    """The chance of each move."""
    buckets: Array
    """Hold'em's bucket for each key."""


def table_file(game: str) -> Path:
    return Path(__file__).with_name(f"{game}.npz")


@cache
def load_tables(game: str) -> Tables:
    """The shipped tables of "holdem" or "draw_poker"."""
    with np.load(table_file(game)) as saved:
        return Tables(**saved)


@compiled
def find_rows(view: Array, tables: Tables) -> tuple[int, int, float, bool]:
    """The rows for the sizes on either side of the bet faced, and the smaller's share of the play.

    The last value is true if the smaller size is no bet at all. Its share is then played by the
    larger's row, with a call for each fold.
    """
    index, bet, all_in = situation(view)
    trained = tables.nearest[index]
    first, last = int(tables.first_rows[trained]), int(tables.first_rows[trained + 1]) - 1
    if bet == 0:
        # Only the small blind has anything to call, and against a blind that is all in it must.
        return first, first, 1.0, all_in and street_of(view) == 0
    if bet >= tables.bets[last] * (_SAME_ALL_IN if all_in else 1.0):
        return last, last, 1.0, False
    larger = first
    while tables.bets[larger] <= bet:
        larger += 1
    if larger == first:
        return first, first, smaller_share(bet, 0.0, float(tables.bets[first])), True
    share = smaller_share(bet, float(tables.bets[larger - 1]), float(tables.bets[larger]))
    return larger - 1, larger, share, False


def move_chances(view: Array, buckets: Array, tables: Tables) -> Array:
    """The chance of each move with each of `buckets`, which `sample_move` draws from."""
    smaller, larger, share, no_bet = find_rows(view, tables)
    mixes = tables.mixes[tables.choices[smaller]].astype(float)
    if no_bet:
        mixes[:, CALL] += mixes[:, FOLD]
        mixes[:, FOLD] = 0
    chances: Array = share * mixes + (1 - share) * tables.mixes[tables.choices[larger]]
    return chances.take(buckets, axis=0)


@compiled
def sample_move(view: Array, bucket: int, stream: Stream, tables: Tables) -> int:
    smaller, larger, share, no_bet = find_rows(view, tables)
    as_smaller = uniform(stream) < share
    mix = tables.choices[smaller if as_smaller else larger, bucket]
    move, point = 0, uniform(stream) - tables.mixes[mix, 0]
    while point >= 0 and move < MOVES - 1:
        move += 1
        point -= tables.mixes[mix, move]
    return CALL if move == FOLD and as_smaller and no_bet else move


@compiled
def choose(view: Array, mask: Mask, stream: Stream, tables: Tables) -> int:
    """Hold'em's table alone, with no solving: an action, or -1 if the seat has none."""
    if not mask[CALL]:
        return -1
    low = high = board = 0
    for card in range(52):
        if view[layout.OWN_CARDS + card]:
            low, high = high, card
        if view[layout.SEEN_CARDS + card]:
            board |= BITS[card]
    bucket = bucket_of(low, high, board, tables.buckets)
    return legal_action(sample_move(view, bucket, stream, tables), view, mask)


@compiled
def choose_draw(view: Array, mask: Mask, stream: Stream, tables: Tables) -> int:
    """Five-card draw's table: an action, or -1 if the seat has none."""
    if not (mask[CALL] or mask[DISCARD]):
        return -1
    hand = own_cards(view)
    move = sample_move(view, draw_bucket(hand, street_of(view) < 2), stream, tables)
    return legal_action(move, view, mask) if mask[CALL] else discard_action(hand, move)


@compiled
def own_cards(view: Array) -> int:
    hand = 0
    for card in range(52):
        if view[layout.OWN_CARDS + card]:
            hand |= BITS[card]
    return hand


@compiled
def discard_action(hand: int, taken: int) -> int:
    kept, chosen = kept_cards(hand, taken), 0
    for card in BITS:
        if hand & card:
            chosen = chosen << 1 | (0 if kept & card else 1)
    return DISCARD + chosen
