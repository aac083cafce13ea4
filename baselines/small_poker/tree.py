"""The whole game tree, read from the rules by playing every line with every deal.

The betting does not depend on the cards, so a node is a line of betting, and holds an array with an
entry for each deal. A strategy is an array of probabilities, by information state and action.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from llm_envs.core.moves import GameRecord
from llm_envs.core.settings import Settings
from llm_envs.core.state import NO_AMOUNT, OVER, State
from llm_envs.core.types import Array, Observation
from llm_envs.games.small_poker.base import Setup, SmallPoker

ACTIONS = 3


@dataclass
class Node:
    seat: int
    """To move, or OVER."""
    by_deal: Array
    """The number of that seat's information state or, at the end, seat 0's winnings."""
    children: dict[int, "Node"] = field(default_factory=dict)


class InformationState(NamedTuple):
    seat: int
    observation: Observation
    example: GameRecord
    """A game that leads to it."""


class Tree:
    def __init__(self, game: SmallPoker) -> None:
        self._game = game
        self.deals = list(permutations(game.variant.deck, len(game.variant.bet_sizes) + 1))
        self.states: list[InformationState] = []
        self._numbers: dict[bytes, int] = {}
        self.root = self._grow([game.start(0, Setup(cards=deal)) for deal in self.deals], ())
        masks = np.array([state.observation["action_mask"] for state in self.states])
        self.seats = np.array([state.seat for state in self.states])
        self.uniform: Array = masks / masks.sum(axis=1, keepdims=True)

    def number(self, view: Array) -> int | None:
        """Of the information state with this view, or None if its seat is not to move there."""
        return self._numbers.get(view.astype(np.int8).tobytes())

    def action_values(self, seat: int, strategy: Array, best_response: bool = False) -> Array:
        """What each action earns in each of a seat's information states, against `strategy`.

        The seat plays on by `strategy` too, or else as well as it can. Each row is weighted by the
        chance that the deal and the other seat lead there.
        """
        values = np.zeros(strategy.shape)
        chances = np.full(len(self.deals), 1 / len(self.deals))
        self._winnings(self.root, seat, strategy, best_response, chances, values)
        return values

    def value(self, seat: int, strategy: Array, best_response: bool = False) -> float:
        """A seat's mean winnings, when it plays `strategy` or a best response to it."""
        chances = np.full(len(self.deals), 1 / len(self.deals))
        values = np.zeros(strategy.shape)
        return float(
            self._winnings(self.root, seat, strategy, best_response, chances, values).sum()
        )

    def best_response(self, seat: int, strategy: Array) -> Array:
        """`strategy`, with one seat's part replaced by a best response to the other's."""
        values = np.where(self.uniform > 0, self.action_values(seat, strategy, True), -np.inf)
        return np.where(
            self.seats[:, None] == seat, np.eye(ACTIONS)[values.argmax(axis=1)], strategy
        )

    def exploitability(self, strategy: Array) -> float:
        """What a best response wins from a strategy, in chips a hand, over both seats."""
        return (self.value(0, strategy, True) + self.value(1, strategy, True)) / 2

    def chances_of_states(self, strategy: Array) -> Array:
        """For each state, the chance that the deal and the other seat lead there."""
        reached = np.zeros(len(self.states))
        waiting = [(self.root, np.full((2, len(self.deals)), 1 / len(self.deals)))]
        while waiting:
            node, by_seat = waiting.pop()
            if node.seat != OVER:
                np.add.at(reached, node.by_deal, by_seat[1 - node.seat])
            for action, child in node.children.items():
                further = by_seat.copy()
                further[node.seat] *= strategy[node.by_deal, action]
                waiting.append((child, further))
        return reached

    def _winnings(
        self,
        node: Node,
        seat: int,
        strategy: Array,
        best_response: bool,
        chances: Array,
        values: Array,
    ) -> Array:
        """The seat's winnings in each deal, times its `chances`. Fills in `values` on the way."""
        if node.seat == OVER:
            return chances * (-node.by_deal if seat else node.by_deal)
        states, actions = node.by_deal, list(node.children)
        by_action = np.zeros((len(states), ACTIONS))
        for action, child in node.children.items():
            further = chances if node.seat == seat else chances * strategy[states, action]
            by_action[:, action] = self._winnings(
                child, seat, strategy, best_response, further, values
            )
        if node.seat == seat:
            np.add.at(values, states, by_action)
            best = np.take(actions, values[states][:, actions].argmax(axis=1))
            by_action *= np.eye(ACTIONS)[best] if best_response else strategy[states]
        winnings: Array = by_action.sum(axis=1)
        return winnings

    def _grow(self, games: Sequence[State], moves: tuple[int, ...]) -> Node:
        seat = games[0].turn
        numbers = [
            self._enter(game, deal, moves) for game, deal in zip(games, self.deals, strict=True)
        ]
        node = Node(seat, np.array(numbers))
        for action in np.flatnonzero(games[0].legal(seat)).tolist():
            later = [game.clone() for game in games]
            paid = [game.apply(action, NO_AMOUNT) for game in later]
            if later[0].turn == OVER:
                node.children[action] = Node(
                    OVER, np.array([each[0] if each else 0 for each in paid])
                )
            else:
                node.children[action] = self._grow(later, (*moves, action))
        return node

    def _enter(self, game: State, deal: tuple[str, ...], moves: tuple[int, ...]) -> int:
        view = game.observe(game.turn)
        number = self._numbers.setdefault(view.tobytes(), len(self.states))
        if number == len(self.states):
            seen: Observation = {"observation": view, "action_mask": game.legal(game.turn)}
            example = GameRecord(self._game.name, {}, 0, {"cards": deal}, moves)
            self.states.append(InformationState(game.turn, seen, example))
        return number


@cache
def tree_of(game: type[SmallPoker]) -> Tree:
    return Tree(game(Settings()))
