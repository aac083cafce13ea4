"""A seed's endless series of positions, made in blocks that do not depend on each other."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import count

import numpy as np

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.grading import seed_of
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.positions.balance import EVERY_KIND, Balance, crowded
from llm_envs.positions.cache import Block, BlockCache
from llm_envs.positions.decisions import VariedPlay
from llm_envs.positions.fairness import assess
from llm_envs.positions.position import Position, grader_of
from llm_envs.positions.splits import Split, chosen_split

BLOCK_SIZE = 100
MAX_POSITIONS = 10_000_000
_GAMES_BEFORE_CROWDING, _SCREENS_BEFORE_CROWDING = 6, 8
"""After so many of either without a position, one of a kind or role that has its share will do."""
_GAMES_BEFORE_REPEATING = 100
"""After so many games without a new position, a small game's positions may come up again."""
_GAMES_BEFORE_MIXING_KINDS = 200
"""After so many, a split is only balanced overall: a small game's may lack some kind's answers."""
_GAMES_BEFORE_GIVING_UP = 5000
_SLICE_SECONDS = 0.25
"""How long a block is worked on before its new positions are stored and handed out."""
_BARREN = 1.5
_BARREN_TRIED_EVERY = 5
_MOST_REPEATS_DROPPED = 10
"""From one block, for being in an earlier one. A game with more has too few positions for that."""


def checked_count(wanted: int) -> int:
    if not (isinstance(wanted, int | np.integer) and 1 <= wanted <= MAX_POSITIONS):
        raise UsageError(f"The number of positions is from 1 to {MAX_POSITIONS:,}, not {wanted!r}.")
    return int(wanted)


class Series:
    """The positions of one game, set of options, seed and split: by default, those of `eval`."""

    def __init__(self, scoring: Scoring, seed: int, split: Split | None = None) -> None:
        self._scoring, self._seed, self._split = (
            scoring,
            checked_seed(seed),
            chosen_split(scoring, split),
        )
        self._grader = grader_of(scoring)
        self._cache = BlockCache(scoring, self._seed, self._split)
        self._balance, self._balanced = Balance(), list[Position]()

    def stored(self, wanted: int) -> list[Position]:
        """Those of the first block's first positions that are in the cache."""
        return self._cache.peek(0).positions[:wanted]

    def first(self, wanted: int, workers: int = 1) -> Iterator[Position]:
        """The series' first positions, of which only those not yet in the cache are made."""
        made_ahead = self._made_by_workers(wanted, workers)
        given, earlier = 0, set[int]()
        for number in count():
            read, dropped, digests = 0, 0, set()
            block = next(made_ahead, None) or Block()
            while read < BLOCK_SIZE:
                if read == len(block.positions):
                    size = min(read + wanted - given, BLOCK_SIZE)
                    block = self.grow(number, block, size, _SLICE_SECONDS)
                position = block.positions[read]
                read += 1
                if position.view_digest in earlier and dropped < _MOST_REPEATS_DROPPED:
                    dropped += 1
                    continue
                digests.add(position.view_digest)
                yield position
                if (given := given + 1) == wanted:
                    return
            earlier |= digests

    def grow(self, number: int, known: Block, size: int, seconds: float = math.inf) -> Block:
        """A block with more positions than `known`: `size` of them, if `seconds` allow."""
        # Each split plays its own games, so that no game gives a position to both.
        games = "positions" if self._split == "all" else self._split
        seed, had = derive(self._seed, games, number), len(known.positions)
        with self._cache.open(number, known) as block:
            if len(block.positions) == had:
                self._fill(block, seed, size, time.monotonic() + seconds)
        return block

    @cached_property
    def _play(self) -> VariedPlay:
        return VariedPlay(self._scoring, self._split)

    def _made_by_workers(self, wanted: int, workers: int) -> Iterator[Block]:
        if workers == 1 or wanted <= BLOCK_SIZE:
            return
        from loky import ProcessPoolExecutor

        starts = range(0, wanted, BLOCK_SIZE)
        sizes = [min(wanted - start, BLOCK_SIZE) for start in starts]
        make = partial(_block, type(self._scoring), self._scoring.game, self._seed, self._split)
        pool = ProcessPoolExecutor(min(workers, len(sizes)), env={"OMP_NUM_THREADS": "1"})
        try:
            yield from pool.map(make, count(), sizes)
        finally:
            pool.shutdown(kill_workers=True)

    def _fill(self, block: Block, seed: int, size: int, deadline: float) -> None:
        if not block.positions or self._balanced != block.positions:
            self._balance, env = Balance(), GameEnv(self._scoring.game, text=False)
            for position in block.positions:
                moves = self._grader.candidates(position.replay(env))
                self._balance.add(position.kind, moves, np.array(list(position.values.values())))
        self._balanced = []  # An interrupted search may leave the balance ahead of the block.
        while len(block.positions) < size:
            found, screened = self._search(block, derive(seed, len(block.positions)), self._balance)
            block.screened += screened
            block.repeats |= any(found.view_digest == each.view_digest for each in block.positions)
            block.positions.append(found)
            if time.monotonic() > deadline:
                break
        self._balanced = list(block.positions)

    def _search(self, block: Block, seed: int, balance: Balance) -> tuple[Position, Counter[str]]:
        """The block's next position, and what was screened. A game gives at most one."""
        grader, screened, barren = self._grader, Counter[str](), _barren_kinds(block)
        taken = set() if block.repeats else {each.view_digest for each in block.positions}
        crowded_kinds = crowded([each.kind for each in block.positions])
        crowded_roles = crowded([each.role for each in block.positions])
        for game in range(_GAMES_BEFORE_GIVING_UP):
            for tried, env in enumerate(self._play.decisions(derive(seed, game))):
                observation = env.observe(env.agent_selection)
                kind, role = grader.kind(observation), grader.role(observation)
                is_crowded = kind in crowded_kinds or role in crowded_roles
                is_early = game < _GAMES_BEFORE_CROWDING
                if is_crowded and is_early and screened.total() < _SCREENS_BEFORE_CROWDING:
                    continue
                if seed_of(observation) in taken and game < _GAMES_BEFORE_REPEATING:
                    continue
                if kind in barren and derive(seed, game, tried) % _BARREN_TRIED_EVERY:
                    continue
                screened[kind] += 1
                moves = grader.candidates(observation)
                by_kind = self._split == "all" or game < _GAMES_BEFORE_MIXING_KINDS
                is_wanted = partial(balance.allows, kind if by_kind else EVERY_KIND, moves)
                if verdict := assess(grader, observation, moves, is_wanted):
                    balance.add(kind, moves, verdict.values)
                    values = dict(zip(map(str, moves), verdict.values.tolist(), strict=True))
                    return Position.at(env, grader, values, str(moves[verdict.best])), screened
        small = "" if self._split == "all" else " If the game is small, try the split 'all'."
        raise UsageError(
            f"{_GAMES_BEFORE_GIVING_UP:,} games of {grader.game.name} gave no further fair"
            " position. Under these options no move is clearly best, or the same one always is."
            + small
        )


def _barren_kinds(block: Block) -> set[str]:
    """The kinds of decision that take far more screening for a position than the others do."""
    kept = Counter(position.kind for position in block.positions)
    usual = block.screened.total() / (kept.total() + 1)
    return {
        kind for kind, tried in block.screened.items() if tried / (kept[kind] + 1) > _BARREN * usual
    }


def _block(
    scoring: type[Scoring], game: Game, seed: int, split: Split, number: int, size: int
) -> Block:
    series, block = Series(scoring(game), seed, split), Block()
    while len(block.positions) < size:
        block = series.grow(number, block, size)
    return block
