"""Exact grades, and results with all their luck removed, from the whole game tree."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from llm_envs.baselines.small_poker.equilibrium import equilibrium, trembling
from llm_envs.baselines.small_poker.policies import POLICIES
from llm_envs.baselines.small_poker.tree import Tree, tree_of
from llm_envs.baselines.uniform import Random
from llm_envs.compiled.record import view_as
from llm_envs.core.grading import UNKNOWN, Grader, LuckRemover, seed_of
from llm_envs.core.moves import GameRecord, Move, index_of
from llm_envs.core.policy import Policy
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array, Observation
from llm_envs.games.small_poker.base import Setup, SmallPoker
from llm_envs.games.small_poker.observe import View
from llm_envs.games.small_poker.rules import FOLD, NONE

_KNOWN_POLICIES: tuple[type[Policy], ...] = (Random, *POLICIES.values())
_SLIPS_BY_OPINION = (1e-6, 0.3)
_RANKS = 3
_DIGITS = 4
"""Of a value: enough that moves which the equilibrium mixes come out equal."""


def state_values(tree: Tree, strategy: Array) -> Array:
    """What each action earns on average in each state, when both seats play on by `strategy`."""
    weighted = tree.action_values(0, strategy) + tree.action_values(1, strategy)
    reached = tree.chances_of_states(strategy)[:, None]
    values: Array = np.divide(weighted, reached, out=np.zeros_like(weighted), where=reached > 0)
    return values


class ExactGrader(Grader):
    """Values a move against the equilibrium. The second opinion's players often move at random."""

    unit = "chips"
    opinions = len(_SLIPS_BY_OPINION)

    def __init__(self, game: SmallPoker) -> None:
        super().__init__(game)
        self.worst = 2 * game.largest_stake
        self._suits = len(game.variant.deck) // _RANKS
        self._tree = tree = tree_of(type(game))
        models = (trembling(tree, equilibrium(tree), slips) for slips in _SLIPS_BY_OPINION)
        self._values = [state_values(tree, model).round(_DIGITS) for model in models]

    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array:
        values = self._values[opinion][self._tree.number(observation["observation"])]
        return np.tile(values[[move.action for move in moves]], (4, 1))

    def kind(self, observation: Observation) -> str:
        situation = "facing a bet" if observation["action_mask"][FOLD] else "no bet yet"
        has_board = view_as(View, observation["observation"]).board != NONE
        return f"second round, {situation}" if has_board else situation

    def role(self, observation: Observation) -> str:
        return ("first to act", "second to act")[view_as(View, observation["observation"]).seat]

    def situation(self, observation: Observation) -> int:
        """Suits do not count, so the view is taken with ranks in place of its cards."""
        ranked = observation["observation"].copy()
        view = view_as(View, ranked)
        view.card //= self._suits
        if view.board != NONE:
            view.board //= self._suits
        return seed_of({"observation": ranked, "action_mask": observation["action_mask"]})


class ExactLuckRemover(LuckRemover):
    """The equilibrium stands in for an unknown player, and each of its moves is valued exactly."""

    def __init__(self, game: SmallPoker) -> None:
        self._game, self._tree = game, tree_of(type(game))
        self._model = lru_cache(self._solved_model)

    def style_of(self, policy: Policy) -> int:
        return _KNOWN_POLICIES.index(type(policy)) if type(policy) in _KNOWN_POLICIES else UNKNOWN

    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        strategy, won, values = self._model(tuple(styles))
        game = self._game.start(record.seed, Setup(**record.setup))
        # Two unknown players' moves tell of their cards in ways that no model has, and a script
        # changes the odds of the deal: then what was really won is all that can be trusted.
        is_modelled = not record.setup and any(style != UNKNOWN for style in styles)
        for action in map(index_of, record.moves):
            seat, number = game.turn, self._tree.number(game.observe(game.turn))
            if styles[seat] == UNKNOWN:
                gain = values[number][action] - values[number] @ strategy[number]
                won += -gain if seat else gain
            paid = game.apply(action, NO_AMOUNT)
        return np.array((won, -won) if is_modelled else paid or (0.0, 0.0))

    def _solved_model(self, styles: tuple[int, ...]) -> tuple[Array, float, Array]:
        """The table's strategy, what seat 0 wins by it, and the values of all moves."""
        tree = self._tree
        strategy = equilibrium(tree).copy()
        for seat, style in enumerate(styles):
            if style != UNKNOWN:
                policy = _KNOWN_POLICIES[style](self._game)
                for number in np.flatnonzero(tree.seats == seat):
                    strategy[number] = policy.probabilities(tree.states[number].observation)
        return strategy, tree.value(0, strategy), state_values(tree, strategy)
