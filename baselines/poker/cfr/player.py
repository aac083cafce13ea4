"""The `cfr` players: the table, and in hold'em the river solver."""

from abc import abstractmethod
from functools import lru_cache
from typing import ClassVar

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.baselines.poker.cfr.betting import RIVER, Betting
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS, holding_of
from llm_envs.baselines.poker.cfr.draw import draw_bucket
from llm_envs.baselines.poker.cfr.ranges import boards_of, buckets_on, ranges_after, retrace
from llm_envs.baselines.poker.cfr.river import (
    Raise,
    Solution,
    river_tree,
    solve_river,
    unlisted_raises,
)
from llm_envs.baselines.poker.cfr.situations import MOST_DRAWN, MOVES, legal_action
from llm_envs.baselines.poker.cfr.table import (
    choose,
    choose_draw,
    discard_action,
    load_tables,
    move_chances,
    own_cards,
)
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.types import Array, Mask, Observation
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.table import CALL, THE_DRAW


class TablePolicy(CompiledPolicy):
    """A player of one game's trained table."""

    game_name: ClassVar[str]
    version = "2"

    def __init__(self, game: Game, seed: int | None = None) -> None:
        if not self.plays(game):
            raise UsageError(
                f"cfr plays {self.game_name} with players=2 and betting='no_limit' only."
            )
        super().__init__(game, seed)
        self.tables = load_tables(self.game_name)

    @classmethod
    def plays(cls, game: Game) -> bool:
        return (game.name, game.seats) == (cls.game_name, 2) and game.options.betting == "no_limit"

    @abstractmethod
    def probabilities(self, observation: Observation) -> Array:
        """The exact chance of each of the game's actions."""

    def _betting_actions(self, chances: Array, view: Array, mask: Mask) -> Array:
        """From chances of the table's moves to chances of the game's actions."""
        actions = np.zeros((*chances.shape[:-1], len(mask)))
        for move in range(MOVES):
            actions[..., legal_action(move, view, mask)] += chances[..., move]
        return actions


class CFR(TablePolicy):
    """Heads-up no-limit hold'em by a table from Monte Carlo CFR, with the river solved in play."""

    game_name = "holdem"

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._chip = layout.chip_scale(game.options.stack)

    def probabilities(self, observation: Observation) -> Array:
        view, mask = self.checked(observation)
        chances: Array = self._by_holding(view, mask)[holding_of(view)]
        return chances

    def holding_probabilities(self, observation: Observation) -> Array:
        """`probabilities` with each of `HOLDINGS` in place of the seat's own cards.

        A holding that shares a card with the board has a row of zeros.
        """
        return self._by_holding(*self.checked(observation))

    def ranges(self, observation: Observation) -> Array:
        """The button's and the big blind's chance of each of `HOLDINGS`, as the solver takes them.

        They follow from the public state alone, as if both players had played by the table.
        """
        view, _ = self.checked(observation)
        return ranges_after(tuple(retrace(view, self._chip)), boards_of(view), self.tables)

    def choose(self, view: Array, mask: Mask) -> int:
        if view[layout.STREET + RIVER] and mask[CALL]:
            return self._sample(self._by_holding(view, mask)[holding_of(view)])
        return choose(view, mask, self.stream, self.tables)

    def choose_each(self, views: Array, masks: Mask) -> Array:
        actions = np.empty(len(views), np.int64)
        rivers: dict[bytes, list[int]] = {}
        for row, (view, mask) in enumerate(zip(views, masks, strict=True)):
            if view[layout.STREET + RIVER] and mask[CALL]:
                rivers.setdefault(view[layout.SEEN_CARDS :].tobytes(), []).append(row)
            else:
                actions[row] = self.choose(view, mask)
        for rows in rivers.values():
            chances = self._by_holding(views[rows[0]], masks[rows[0]])
            actions[rows] = [self._sample(chances[holding_of(views[row])]) for row in rows]
        return actions

    def _by_holding(self, view: Array, mask: Mask) -> Array:
        boards = boards_of(view)
        if view[layout.STREET + RIVER]:
            line = retrace(view, self._chip)
            start = [betting.street for betting in line].index(RIVER)
            solution = _solved(tuple(line[: start + 1]), boards, unlisted_raises(line[start:]))
            chances = solution.move_chances(line[start:])
        else:
            chances = move_chances(view, buckets_on(boards[-1], self.tables), self.tables)
        chances[HOLDING_BITS & boards[-1] != 0] = 0
        return self._betting_actions(chances, view, mask)

    def _sample(self, chances: Array) -> int:
        return int(self.rng.choice(len(chances), p=chances))


class DrawCFR(TablePolicy):
    """Heads-up no-limit five-card draw by a table from Monte Carlo CFR."""

    game_name = "draw_poker"

    def probabilities(self, observation: Observation) -> Array:
        view, mask = self.checked(observation)
        hand, will_draw = own_cards(view), not view[layout.STREET + THE_DRAW + 1]
        chances = move_chances(view, np.array(draw_bucket(hand, will_draw)), self.tables)
        if mask[CALL]:
            return self._betting_actions(chances, view, mask)
        actions = np.zeros(len(mask))
        for taken in range(MOST_DRAWN + 1):
            actions[discard_action(hand, taken)] = chances[taken]
        return actions

    def choose(self, view: Array, mask: Mask) -> int:
        return choose_draw(view, mask, self.stream, self.tables)


@lru_cache(maxsize=256)
def _solved(
    line: tuple[Betting, ...], boards: tuple[int, ...], added: tuple[Raise, ...]
) -> Solution:
    """The river that `line` leads to. Both seats, and each of their moves, share one solution."""
    ranges = ranges_after(line, boards, load_tables(CFR.game_name))
    return solve_river(river_tree(line[-1], added), boards[-1], ranges)
