"""The states of a batch of generated puzzles, as arrays that compiled loops deal and step."""

from collections.abc import Callable
from typing import Self

import numpy as np

from llm_envs.compiled.jit import compiled, long_running
from llm_envs.compiled.kernels import first_illegal
from llm_envs.compiled.record import Float32s, Int8s, Int32s, Int64s, size_of
from llm_envs.compiled.rng import pick_rows
from llm_envs.core.state import NO_AMOUNT, NO_MOVE, OVER, State
from llm_envs.core.state_array import Shown, StateArray, Watched
from llm_envs.core.types import Array, Mask
from llm_envs.games.web_of_lies.generator import Draft, Web, generate_into
from llm_envs.games.web_of_lies.observe import OPEN, ViewSize, write_first_view
from llm_envs.games.web_of_lies.options import Options
from llm_envs.games.web_of_lies.rules import answer, legal_answers


class PuzzleArray(StateArray):
    """A puzzle's whole state is its view and its key."""

    def __init__(
        self, deal: Callable[[int], State], options: Options, size: ViewSize, count: int
    ) -> None:
        super().__init__(deal, 1, count, None)
        self._options = options
        self._views = np.empty((count, *size.shape), np.int32)
        self._keys = np.empty((count, options.questions), np.int8)
        self._mask = legal_answers(options.offers_unknown)

    def part(self, rows: slice) -> Self:
        part = super().part(rows)
        part._views, part._keys = self._views[rows], self._keys[rows]
        return part

    def start(self, games: Array, seeds: Array) -> None:
        options = self._options
        self.moves[games] = 0
        numbers, draft = np.empty(options.num_person, np.int32), np.empty(size_of(Draft), np.int8)
        settings = options.difficulty, options.statement_type
        _deal(self._views, self._keys, games, seeds, *Web.empty(options), numbers, draft, *settings)

    def step(self, actions: Array, rewards: Array, done: Array, shown: Shown) -> None:
        rewards[:, 0] = self._move(self._everything, actions, np.full(len(actions), NO_AMOUNT))
        done[:] = self._views[:, 0, OPEN] == 0
        self.show(np.flatnonzero(~done), shown)

    def show(self, games: Array, shown: Shown) -> None:
        shown.seats[games], shown.views[games] = 0, self._views[games]
        shown.masks[games] = shown.copied_masks[games] = self._mask

    def advance(self, games: Array, actions: Array, amounts: Array, watched: Watched) -> Array:
        watched.earned[games] += self._move(games, actions, amounts)
        views = watched.views[games] = self._views[games]
        playing = views[:, 0, OPEN] > 0
        watched.turns[games] = np.where(playing, 0, OVER)
        watched.masks[games] = np.where(playing[:, None], self._mask, 0)
        return games[:0]

    def keep(self, games: Array) -> Array:
        return self._views.take(games, axis=0)

    def observe_kept(self, kept: Array, seat: int, view: Array) -> None:
        view[...] = kept

    def first_illegal(self, masks: Mask, actions: Array) -> int:
        return first_illegal(masks, actions)

    def sample(self, seed: int, first: int, masks: Mask, actions: Array) -> None:
        pick_rows(seed, first, masks, actions)

    def _move(self, games: Array, actions: Array, amounts: Array) -> Float32s:
        """Make a move, or NO_MOVE, in each of the games. Returns what each was paid."""
        paid = np.zeros(len(games), np.float32)
        _answer_each(self._views, self._keys, self.moves, games, actions, amounts, paid)
        return paid


@long_running
def _deal(
    views: Int32s,
    keys: Int8s,
    games: Int64s,
    seeds: Array,
    clues: Int32s,
    targets: Int32s,
    kinds: Int8s,
    numbers: Int32s,
    workspace: Int8s,
    difficulty: int,
    statement_type: int,
) -> None:
    for game in games:
        seed = seeds[game]
        count = generate_into(clues, targets, kinds, workspace, seed, difficulty, statement_type)
        write_first_view(views[game], len(targets), clues[:count], targets, numbers)
        for question in range(len(targets)):
            keys[game, question] = kinds[targets[question]]


@compiled
def _answer_each(
    views: Int32s,
    keys: Int8s,
    moves: Int64s,
    games: Int64s,
    actions: Int64s,
    amounts: Int64s,
    paid: Float32s,
) -> None:
    for row in range(len(games)):
        game = games[row]
        if actions[row] != NO_MOVE and views[game, 0, OPEN]:
            paid[row] = answer(views[game], keys[game], actions[row], amounts[row])
            moves[game] += 1
