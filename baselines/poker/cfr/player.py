"""The `cfr` players: the table, and in hold'em the solver of the turn and the river."""

from abc import abstractmethod
from functools import lru_cache, partial
from typing import ClassVar

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.baselines.poker.cfr.betting import RIVER, TURN, Line
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS, holding_of
from llm_envs.baselines.poker.cfr.draw import draw_bucket
from llm_envs.baselines.poker.cfr.matchups import Matchups, river_matchups, turn_matchups
from llm_envs.baselines.poker.cfr.ranges import boards_of, buckets_on, ranges_after, retrace
from llm_envs.baselines.poker.cfr.situations import MOST_DRAWN, MOVES, legal_action, street_of
from llm_envs.baselines.poker.cfr.solver import Raise, Solution, solve, street_tree, unlisted_raises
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

# The solver takes this share of a rival's range to be any two cards. With none, it would pay off
# the strong holdings that `cfr` itself would never have played that way.
_DOUBT = 0.5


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
    """Heads-up no-limit hold'em by a table from Monte Carlo CFR, solving the turn and river."""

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
        """The button's and the big blind's chance of each of `HOLDINGS`.

        They follow from the public state alone, as if both players had played by the table.
        """
        view, _ = self.checked(observation)
        boards = boards_of(view)
        return ranges_after(retrace(view, self._chip), boards[-1], partial(_table_chances, boards))

    def choose(self, view: Array, mask: Mask) -> int:
        if is_solved(street_of(view), view[layout.TO_CALL]) and mask[CALL]:
            return self._sample(self._by_holding(view, mask)[holding_of(view)])
        return choose(view, mask, self.stream, self.tables)

    def choose_each(self, views: Array, masks: Mask) -> Array:
        actions = np.empty(len(views), np.int64)
        states: dict[bytes, list[int]] = {}
        for row, (view, mask) in enumerate(zip(views, masks, strict=True)):
            if is_solved(street_of(view), view[layout.TO_CALL]) and mask[CALL]:
                states.setdefault(view[layout.SEEN_CARDS :].tobytes(), []).append(row)
            else:
                actions[row] = self.choose(view, mask)
        for rows in states.values():
            chances = self._by_holding(views[rows[0]], masks[rows[0]])
            actions[rows] = [self._sample(chances[holding_of(views[row])]) for row in rows]
        return actions

    def _by_holding(self, view: Array, mask: Mask) -> Array:
        boards = boards_of(view)
        if is_solved(street_of(view), view[layout.TO_CALL]):
            line = retrace(view, self._chip)
            chances = _move_chances(line[-1].turn, boards, line)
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


def is_solved(street: int, to_call: float) -> bool:
    """Whether hold'em's `cfr` makes that decision by the solver, and not by the table."""
    return street == RIVER or (street == TURN and to_call > 0)


def _table_chances(boards: tuple[int, ...], line: Line) -> Array:
    tables = load_tables(CFR.game_name)
    return move_chances(line[-1].view(), buckets_on(boards[line[-1].street], tables), tables)


def _move_chances(position: int, boards: tuple[int, ...], line: Line) -> Array:
    """Each holding's chance of each move at the end of `line`, as `cfr` in `position` sees it."""
    betting = line[-1]
    street = betting.street
    if betting.turn != position or not is_solved(street, betting.to_call):
        return _table_chances(boards, line)
    # A solve starts before the rival's last move, so that the rival could have chosen otherwise.
    root = len(line) - (2 if line[-2].street == street else 1)
    solution = _solved(
        position, boards[: street + 1], line[: root + 1], unlisted_raises(line[root:])
    )
    return solution.move_chances(line[root:])


@lru_cache(maxsize=8)
def _prepared(position: int, boards: tuple[int, ...], line: Line) -> tuple[Matchups, Array]:
    """What the solves from one state share, whichever bet is added to them."""
    board = boards[-1]
    ranges = ranges_after(line, board, partial(_move_chances, position, boards))
    anything = HOLDING_BITS & board == 0
    ranges[1 - position] += _DOUBT * (anything / anything.sum() - ranges[1 - position])
    if line[-1].street == RIVER:
        return river_matchups(board), ranges
    return turn_matchups(board, buckets_on(board, load_tables(CFR.game_name)), ranges), ranges


@lru_cache(maxsize=256)
def _solved(
    position: int, boards: tuple[int, ...], line: Line, added: tuple[Raise, ...]
) -> Solution:
    """The rest of the street after `line`."""
    return solve(street_tree(line[-1], added), *_prepared(position, boards, line))
