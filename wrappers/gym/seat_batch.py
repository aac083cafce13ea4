"""One seat in each of many games, with the opponents inside: what the vector envs share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from llm_envs.compiled.kernels import first_illegal
from llm_envs.compiled.rng import pick
from llm_envs.core.batch import Games
from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.state import NO_AMOUNT, NO_MOVE, OVER
from llm_envs.core.state_array import Watched
from llm_envs.core.types import Array
from llm_envs.wrappers.seating import (
    MakePolicy,
    Opponents,
    checked_penalty,
    checked_seat,
    read_pool,
)


class SeatStep(NamedTuple):
    """What a step gives the learner: a value per game."""

    rewards: Array
    done: Array
    truncated: Array
    """Those of `done` that were stopped at the game's limit of moves."""
    illegal: Array


class _PoolMember:
    """One kind of opponent, which moves for all its seats in one call.

    A policy that remembers between moves gets a copy for each seat of each game.
    """

    def __init__(self, make: MakePolicy, seed: int) -> None:
        self._make, self._seed, self._policy = make, seed, make()
        self._policy.seed(seed)
        self.name = type(self._policy).__name__
        if self._policy.reads != "numeric":
            raise UsageError(
                f"{self.name} reads text, which a batch does not have. Use single envs, as with"
                " gymnasium.make_vec(..., vectorization_mode='sync')."
            )
        self.remembers = type(self._policy).reset is not Policy.reset
        self._copies: dict[int, dict[int, Policy]] = {}

    def forget(self, games: Array) -> None:
        for game in games.tolist():
            for policy in self._copies.get(game, {}).values():
                policy.reset()

    def act(self, games: Array, table: Watched) -> Array:
        views, masks = table.views.take(games, axis=0), table.masks.take(games, axis=0)
        if self.remembers:
            copies = map(self._copy, games.tolist(), table.turns[games].tolist())
            rows = zip(copies, views[:, None], masks[:, None], strict=True)
            chosen = np.concatenate([policy.act_batch(view, mask) for policy, view, mask in rows])
        else:
            chosen = self._policy.act_batch(views, masks)
        actions = np.ascontiguousarray(chosen, np.int64)
        if actions.shape != games.shape or first_illegal(table.masks.take(games, 0), actions) >= 0:
            raise IllegalMove(f"The opponent {self.name} did not give a legal action in each game.")
        return actions

    def _copy(self, game: int, seat: int) -> Policy:
        seats = self._copies.setdefault(game, {})
        if seat not in seats:
            seats[seat] = self._make()
            seats[seat].seed(derive(self._seed, game, seat))
            seats[seat].reset()
        return seats[seat]


class SeatBatch(Games):
    """Many games, each played as by a `SeatEnv`. The caller restarts those that are done."""

    def __init__(
        self,
        game: Game,
        count: int,
        opponents: Opponents = None,
        seat: int | None = None,
        illegal_penalty: float = 1.0,
    ) -> None:
        self._makers = read_pool(opponents, game)
        self._fixed_seat = checked_seat(seat, game)
        self._penalty = checked_penalty("illegal_penalty", illegal_penalty)
        super().__init__(game, count, None)
        self.everything = np.arange(self.count)
        self._no_amounts = np.full(self.count, NO_AMOUNT)
        self._no_moves = np.full(self.count, NO_MOVE)
        self._truncated = np.zeros(self.count, bool)
        self._lineup = np.zeros((self.count, game.seats), np.int64)

    @property
    def seats(self) -> Array:
        return self._table.seats.copy()

    def views(self) -> Array:
        return self._table.views.copy()

    def views_of(self, games: Array) -> Array:
        return self._table.views.take(games, axis=0)

    def masks(self) -> Array:
        """The legal actions. A game that is over takes any action, so its row is all true."""
        self._require_reset()
        masks = self._masks.astype(bool)
        masks[self._table.turns == OVER] = True
        return masks

    def reset(self, seed: int | None = None) -> None:
        if seed is not None:
            self._reseed(seed)
        self._started = True
        self.restart(self.everything)

    def reset_each(self, seeds: Sequence[int | None]) -> None:
        """Give each game the deal and the seat that a single env has with its seed."""
        if len(seeds) != self.count:
            raise UsageError(f"{self.count} games take {self.count} seeds, not {len(seeds)}.")
        checked = list(map(checked_seed, seeds))
        self._reseed(derive(0, *checked))
        first = np.array(checked, np.uint64)
        # Seeds such as 0, 10, 20 must not lead to each other's deals, as a small stride would.
        self._stride = np.uint64(derive(0, "stride") | 1)
        self._seeds = first - self._stride
        if self._fixed_seat is None:
            self._table.seats[:] = (first % self.game.seats).astype(np.int64) - 1
        self.reset()

    def stop(self, games: Array) -> None:
        """End those games where they stand, as truncated."""
        self._table.turns[games] = OVER
        self._truncated[games] = True

    def restart(self, games: Array) -> None:
        if not len(games):
            return
        table = self._table
        self._deal(games)
        self._truncated[games] = False
        if self._fixed_seat is None:
            table.seats[games] = (table.seats[games] + 1) % self.game.seats
        if len(self._pool) > 1:
            self._lineup[games] = self._rng.integers(
                len(self._pool), size=(len(games), self.game.seats)
            )
        for member in self._pool:
            if member.remembers:
                member.forget(games)
        table.earned[games] = self._states.opening_rewards[games, table.seats[games]]
        self._play(games, self._no_moves, self._no_amounts)

    def step(self, given: ArrayLike) -> SeatStep:
        actions, amounts, table = self._one_for_each(given), self._no_amounts, self._table
        over = table.turns == OVER
        if len(wrong := actions[actions.view(np.uint64) >= self.game.actions]):
            raise IllegalMove(f"Actions run from 0 to {self.game.actions - 1}, not {wrong[0]}.")
        illegal = (self._masks[self.everything, actions] == 0) & ~over
        if illegal.any():
            amounts = amounts.copy()
            for game in illegal.nonzero()[0]:
                actions[game], amounts[game] = self._fallback(game)
            table.earned[illegal] -= self._penalty
        actions[over] = NO_MOVE
        self._play(self.everything, actions, amounts)
        rewards = table.earned.copy()
        table.earned[:] = 0
        return SeatStep(rewards, table.turns == OVER, self._truncated.copy(), illegal)

    def _reseed(self, seed: int | None) -> None:
        seed = checked_seed(seed)
        super()._reseed(seed)
        self._stride = np.uint64(self.count)
        self._rng = np.random.default_rng(derive(seed, "lineup"))
        self._pool = [
            _PoolMember(make, derive(seed, "opponent", index))
            for index, make in enumerate(self._makers)
        ]
        count, fixed = self.count, self._fixed_seat
        # Each deal moves the seat on by one, the first deal too.
        rotating = (np.arange(count) + seed % self.game.seats - 1) % self.game.seats
        self._table = Watched(
            rotating if fixed is None else np.full(count, fixed),
            np.zeros(count, np.float32),
            np.zeros(count, np.int64),
            self._new_views(count),
            self._masks,
        )

    def _deal(self, games: Array) -> None:
        self._seeds[games] += self._stride
        self._states.start(games, self._seeds)

    def _fallback(self, game: int) -> tuple[int, int]:
        view, mask = self._table.views[game], self._masks[game]
        move = self.game.wording.fallback({"observation": view, "action_mask": mask})
        if move is None:
            return pick(self._stream, mask), NO_AMOUNT
        return move.action, NO_AMOUNT if move.amount is None else move.amount

    def _play(self, games: Array, actions: Array, amounts: Array) -> None:
        """Make those moves, then the opponents' until each game is over or at the learner."""
        waiting = self._advance(games, actions, amounts)
        while len(waiting):
            waiting = self._advance(waiting, self._opponents_moves(waiting), self._no_amounts)

    def _advance(self, games: Array, actions: Array, amounts: Array) -> Array:
        """Make one move in each of `games`, and return those that then wait for an opponent."""
        states, table = self._states, self._table
        waiting = states.advance(games, actions, amounts, table)
        if (at_limit := self._at_limit()) is None:
            return waiting
        stopped = (at_limit & (table.turns != OVER)).nonzero()[0]
        for game, state in zip(stopped.tolist(), states.keep(stopped), strict=True):
            # The view is now that of the seat on turn, whose secrets the learner must not see.
            states.observe_kept(state, int(table.seats[game]), table.views[game])
        self.stop(stopped)
        still_waiting: Array = waiting[~at_limit[waiting]]
        return still_waiting

    def _opponents_moves(self, games: Array) -> Array:
        if len(self._pool) == 1:
            return self._pool[0].act(games, self._table)
        actions = np.empty(len(games), np.int64)
        members = self._lineup[games, self._table.turns[games]]
        for member in sorted(set(members.tolist())):
            rows = members == member
            actions[rows] = self._pool[member].act(games[rows], self._table)
        return actions
