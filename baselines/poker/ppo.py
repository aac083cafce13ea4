"""How PPO learns poker. It is told what hand it holds, but not how often such a hand wins."""

from typing import Any

import numpy as np

from llm_envs.baselines.ppo.recipe import SELF, Recipe
from llm_envs.core.game import Game
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.evaluator import (
    ALL_RANKS,
    BITS,
    CATEGORY_SHIFT,
    COUNT,
    RANKS,
    STRAIGHT,
    Category,
    strength,
)
from llm_envs.games.poker.table import DISCARD, STREETS

_RANKS = np.arange(RANKS)
_RANK_SETS = np.arange(ALL_RANKS + 1)
_TOP_RANK = np.frexp(_RANK_SETS)[1] / RANKS
# For each set of ranks: how many further ranks would make a straight, up to 2.
_STRAIGHT_OUTS = np.minimum((STRAIGHT[_RANK_SETS[:, None] | 1 << _RANKS] > 0).sum(axis=1), 2)


class PokerRecipe(Recipe):
    steps = 12_000_000
    opponents = ("random", "call", "equity", "equity", SELF)
    widths = (128, 64)
    envs = 1024
    rollout = 16
    minibatch = 1024
    learning_rate = 2e-3
    gae_lambda = 0.8

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.test_games = max(20_000 // game.options.hands, 30)

    def essentials(self) -> dict[str, Any]:
        options = super().essentials()
        return {name: value for name, value in options.items() if name != "hands"}

    def features(self, views: Array, masks: Mask) -> Array:
        own = views[:, layout.OWN_CARDS : layout.SEEN_CARDS] > 0
        seen = views[:, layout.SEEN_CARDS : layout.TURN_CARD] > 0
        cards = _draw_cards(own) if self.game.actions > DISCARD else _holdem_cards(own, seen)
        plain, recalled = np.split(views, [layout.size(self.game.seats)], axis=1)
        columns = [part.reshape(len(views), -1) for part in (*cards, *_betting(plain))]
        return np.concatenate([*columns, recalled], axis=1, dtype=np.float32)

    def reward(self, paid: Array, before: Array, after: Array) -> Array:
        """The reward in fifths of a stack, a size that the value network can reach."""
        scaled: Array = paid * (5 * self.game.options.big_blind / self.game.options.stack)
        return scaled


def _betting(views: Array) -> list[Array]:
    seats = views[:, layout.SEATS :].reshape(len(views), -1, layout.SEAT_SIZE)
    pot, to_call = views[:, layout.POT], views[:, layout.TO_CALL]
    bets = seats[:, :, layout.BETS : layout.BETS + STREETS].reshape(len(views), -1)
    chips = np.column_stack([pot, to_call, seats[:, :, layout.STACK], bets])
    street = views[:, layout.STREET : layout.STREET + STREETS]
    raises = np.minimum(2 * seats[:, :, layout.RAISES :], 2)
    return [
        street,
        np.log1p(chips / np.maximum(views[:, layout.BIG_BLIND, None], 1e-9)) / 3,
        3 * to_call / np.maximum(pot + to_call, 1e-9),
        to_call > 0,
        seats[:, :, [layout.LIVE, layout.BUTTON]],
        seats[:, :, layout.DREW, None] * 8 == np.arange(1, 7),
        raises,
        (raises * street[:, None]).sum(axis=2),
    ]


def _holdem_cards(own: Array, board: Array) -> list[Array]:
    mine, shared = _strengths(own | board), _strengths(board)
    hole = _sorted_cards(own, 2) // 4
    on_board = _by_rank(board)
    above = (hole[:, :, None] < _RANKS) & (on_board[:, None] > 0)
    own_suits, board_suits = _by_suit(own), _by_suit(board)
    board_ranks = _rank_set(board)
    return [
        *_made(mine),
        *_made(shared),
        np.minimum((mine >> CATEGORY_SHIFT) - (shared >> CATEGORY_SHIFT), 3) / 2,
        hole / 6 - 1,
        hole[:, 0] == hole[:, 1],
        np.minimum(hole[:, 0] - hole[:, 1], 5) / 5,
        own_suits.max(axis=1) == 2,
        np.take_along_axis(on_board, hole, axis=1),
        above.sum(axis=2) / 2,
        ((own_suits + board_suits) * (own_suits > 0)).max(axis=1)[:, None] == (3, 4),
        board_suits.max(axis=1)[:, None] >= (3, 4),
        _STRAIGHT_OUTS[_rank_set(own | board)] / 2,
        _STRAIGHT_OUTS[board_ranks] / 2,
        COUNT[board_ranks] / 5,
    ]


def _draw_cards(own: Array) -> list[Array]:
    """Features of each card, in the order that the discard actions count them."""
    ranks, suits = np.divmod(_sorted_cards(own, 5), 4)
    return [
        *_made(_strengths(own)),
        ranks / 6 - 1,
        np.take_along_axis(_by_rank(own), ranks, axis=1) > 1,
        np.take_along_axis(_by_suit(own), suits, axis=1) > 3,
        _STRAIGHT_OUTS[_rank_set(own)[:, None] & ~(1 << ranks)] / 2,
    ]


def _made(strengths: Array) -> list[Array]:
    """The category, the top rank that makes it, and the top kicker."""
    return [
        strengths[:, None] >> CATEGORY_SHIFT >= np.arange(Category.PAIR, Category.STRAIGHT_FLUSH),
        2 * _TOP_RANK[strengths >> RANKS & ALL_RANKS],
        _TOP_RANK[strengths & ALL_RANKS],
    ]


def _strengths(cards: Array) -> Array:
    return np.fromiter(map(strength, (cards @ BITS).tolist()), np.int64, len(cards))


def _sorted_cards(cards: Array, count: int) -> Array:
    """Each row's cards, highest first."""
    highest: Array = 51 - np.argsort(~cards[:, ::-1], axis=1, kind="stable")[:, :count]
    return highest


def _by_rank(cards: Array) -> Array:
    return np.bitwise_count(np.ascontiguousarray(cards).view(np.uint32))


def _by_suit(cards: Array) -> Array:
    return np.bitwise_count((cards @ BITS).view(np.uint16)).reshape(-1, 4)


def _rank_set(cards: Array) -> Array:
    ranks: Array = (_by_rank(cards) > 0) @ (1 << _RANKS)
    return ranks
