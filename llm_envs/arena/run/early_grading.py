"""Grading a model's moves while its game goes on.

The CPU is mostly idle while calls are in flight. Left to the games' ends, which come together, the
grades would keep a run waiting after its last reply.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import TypeAlias

from llm_envs.arena.run.review import GradedMove, Review, ReviewRequest, total_regret
from llm_envs.core.env import GameEnv
from llm_envs.core.scoring import Scoring, Turn
from llm_envs.wrappers.dialogue import Decision
from llm_envs.wrappers.game_loop import Watcher

Reviewer: TypeAlias = Callable[[Scoring, ReviewRequest], Awaitable[Review]]

_LEAST_MOVES = 8
# Each request replays the game from its start, so in a long game they come less and less often.
_GROWTH = 1 / 8


class EarlyGrading:
    """Follows one game, and asks for the grades of some seats' moves, a stretch at a time."""

    def __init__(
        self,
        reviewer: Reviewer,
        scoring: Scoring,
        env: GameEnv,
        seats: Collection[int],
        watch: Watcher,
    ) -> None:
        self._reviewer, self._scoring, self._env = reviewer, scoring, env
        self._seats, self._watch = seats, watch
        self._own_moves: list[int] = []
        """The numbers of the moves that the seats' models chose since the last request."""
        self._asked = 0
        self._requests: list[asyncio.Task[None]] = []
        self._grades: list[GradedMove] = []

    def watch(self, turn: Turn, decision: Decision | None) -> None:
        self._watch(turn, decision)
        if turn.seat not in self._seats or not (decision and decision.played):
            return
        self._own_moves.append(len(self._env.moves) - 1)
        if len(self._own_moves) >= max(_LEAST_MOVES, _GROWTH * self._asked):
            record = self._env.record()
            others = set(range(len(record.moves))).difference(self._own_moves)
            request = ReviewRequest(record, dict.fromkeys(self._seats, False), others, None)
            self._requests.append(asyncio.create_task(self._ask(request)))
            self._asked += len(self._own_moves)
            self._own_moves = []

    async def finish(self, request: ReviewRequest) -> Review:
        """The finished game's review, just as if none of it had been done early."""
        await asyncio.gather(*self._requests)
        done = {*request.fallbacks, *(each.number for each in self._grades)}
        rest = await self._reviewer(self._scoring, request._replace(fallbacks=done))
        grades, regrets = sorted(self._grades + rest.grades), rest.regrets
        for seat in self._seats:
            if own := [each for each in grades if each.seat == seat]:
                regrets[seat] = total_regret(own)
        return rest._replace(grades=grades, regrets=regrets)

    async def _ask(self, request: ReviewRequest) -> None:
        # The game's own review grades what is missing, and so meets and reports the same error.
        with suppress(Exception):
            found = await self._reviewer(self._scoring, request)
            self._grades += found.grades
