"""Reviewing a finished game from its record: grading its moves and taking out its luck."""

import math
import random
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from llm_envs.arena.store.moves import gradable_moves
from llm_envs.core.env import GameEnv
from llm_envs.core.grading import UNKNOWN, Grade
from llm_envs.core.moves import GameRecord
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive

SAMPLED_MOVES = 4
"""How many of a baseline's moves are graded in each game. It can play more games for nothing."""
_FULLY_SAMPLED_GAMES = 64
KNOWN_TABLE_EFFORT = 1 / 16
"""Of luck removal, where play-outs know every player and so leave little noise."""


class ReviewRequest(NamedTuple):
    """What to work out about one game. It can be sent to a worker."""

    record: GameRecord
    graded: Mapping[int, bool]
    """The seats to grade, each with whether a sample of its moves will do."""
    fallbacks: Collection[int]
    """The numbers of the moves that were not their players' own."""
    styles: Sequence[int] | None
    """The players as the luck remover knows them, or None to leave the luck in."""
    as_dealt: bool = False
    """Whether the players were seated by their roles, so that the deal is no luck of theirs."""


class GradedMove(NamedTuple):
    number: int
    seat: int
    grade: Grade
    stake: float


class Review(NamedTuple):
    grades: list[GradedMove]
    regrets: dict[int, tuple[float, float]]
    """By seat, the total and the count. A sample is scaled up to stand for all its moves."""
    adjusted: list[float] | None
    """Each seat's reward with the luck taken out."""


def is_sampled(deal: int, seats: int) -> bool:
    """Whether a baseline's moves are graded in an evaluation's deal.

    All of its first games are, and then half as many again each time that the run doubles. The
    mean regret is known well enough by then, and the rule does not depend on the run's size.
    """
    first = math.ceil(_FULLY_SAMPLED_GAMES / seats)
    return deal % (1 << (deal // first).bit_length()) == 0


def review(scoring: Scoring, request: ReviewRequest) -> Review:
    """It follows from the request alone, so it is the same on any worker and after a resume."""
    grades, regrets = [], {}
    for seat in request.graded:
        own, weight = _grade_seat(scoring, request, seat)
        if own:
            grades += own
            regrets[seat] = total_regret(own, weight)
    adjusted, remover = None, scoring.luck_remover
    if remover and request.as_dealt:
        remover = remover.as_dealt()
    if remover and request.styles is not None and remover.suits(request.styles):
        effort = 1.0 if UNKNOWN in request.styles else KNOWN_TABLE_EFFORT
        adjusted = remover.rewards(request.record, request.styles, effort).tolist()
    return Review(sorted(grades), regrets, adjusted)


def total_regret(moves: Sequence[GradedMove], weight: float = 1.0) -> tuple[float, float]:
    """The total and the count of a mean regret, where each move stands for `weight` moves."""
    regret = math.fsum(each.grade.regret for each in moves)
    return weight * regret, weight * math.fsum(each.stake for each in moves)


def _grade_seat(
    scoring: Scoring, request: ReviewRequest, seat: int
) -> tuple[list[GradedMove], float]:
    """The seat's graded moves, and the number of moves that each stands for."""
    grader, record = scoring.grader, request.record
    assert grader is not None
    env = GameEnv(scoring.game, text=False)
    env.reset(record.seed, record.setup)
    moves, weight = gradable_moves(env, record.moves, [seat], request.fallbacks), 1.0
    if request.graded[seat] and len(moves) > SAMPLED_MOVES:
        weight = len(moves) / SAMPLED_MOVES
        moves = random.Random(derive(record.seed, "graded", seat)).sample(moves, SAMPLED_MOVES)
    graded = [
        GradedMove(number, seat, grade, grader.stake(observation))
        for number, observation in moves
        if (grade := grader.grade(observation, record.moves[number]))
    ]
    return graded, weight
