"""How wide a task's interval will be, for a player of middling skill."""

import math
from bisect import bisect
from collections.abc import Sequence

import numpy as np

from llm_envs.arena.analysis.statistics import relative_score, t_quantile
from llm_envs.arena.plan.plan import MAX_GAMES, Section
from llm_envs.arena.plan.players import Player, read_player
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.plan.tasks import SKEW, nearest_task
from llm_envs.arena.run.referee import Referee
from llm_envs.core.game import Game
from llm_envs.core.moves import Action
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array, Observation

WIDEST = 0.5
"""On either side of a score. A wider interval is longer than the whole scale."""
_PILOT_GAMES = 120
_LONGEST_PILOT_GAME = 300
"""In moves. A dry run should not wait for longer ones."""
_MIDDLING, _OPPONENT = "middling", "opponent"


class Middling(Policy):
    """Plays as `strong` does in half of its moves, and as `weak` does in the others."""

    def __init__(self, game: Game, strong: Policy, weak: Policy) -> None:
        self._players = strong, weak
        super().__init__(game)

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        for player in self._players:
            player.seed(None if seed is None else derive(seed, _MIDDLING))

    def reset(self) -> None:
        for player in self._players:
            player.reset()

    def act(self, observation: Observation) -> Action:
        return self._players[self.rng.integers(2)].act(observation)


class ReadingMiddling(Middling):
    reads = "text"


def middling(scoring: Scoring) -> Player:
    """A player of middling skill: the strongest baseline, with half of its moves made at random."""

    def make(game: Game) -> Policy:
        strong, weak = (
            read_player(name, {}).policy(game) for name in (scoring.strongest, "random")
        )
        return (ReadingMiddling if strong.reads == "text" else Middling)(game, strong, weak)

    return Player(_MIDDLING, None, make)


def expected_half_width(section: Section, scoring: Scoring) -> float | None:
    if (spread := score_spread(section, scoring)) is None or (deals := section.deals) < 2:
        return None
    return spread / math.sqrt(section.seats) * _reach(deals)


def least_size(section: Section, half_width: float | None) -> int | None:
    """The games or positions that a score takes, if the section has too few at this width."""
    if half_width is None or half_width <= WIDEST:
        return None
    wanted = _reach(section.deals) * WIDEST / half_width
    deals = bisect(range(MAX_GAMES), False, lo=2, key=lambda deals: _reach(deals) <= wanted)
    return deals * section.seats


def _reach(deals: int) -> float:
    """An interval's longer side, in standard deviations of one deal."""
    return t_quantile(deals) / math.sqrt(deals) * (1 + SKEW / math.sqrt(deals))


def mean_half_width(half_widths: Sequence[float | None]) -> float | None:
    known = [each for each in half_widths if each is not None]
    return math.hypot(*known) / len(known) if len(known) == len(half_widths) else None


def score_spread(section: Section, scoring: Scoring) -> float | None:
    """The score's standard deviation over one position or game, as declared or else by a pilot."""
    task = nearest_task(scoring)
    if section.positions:
        return task.position_spread
    usual = scoring.tasks[0].game_spread if scoring.tasks else None
    return task.game_spread or _piloted_spread(section, scoring) or usual


def _piloted_spread(section: Section, scoring: Scoring) -> float | None:
    """From a few games with the luck left in.

    None if they are long, or cannot tell the scale's ends apart.
    """
    players = {name: read_player(name, {}) for name in (*scoring.blind, scoring.strongest)}
    players[_MIDDLING] = middling(scoring)
    players[_OPPONENT] = read_player(scoring.eval_opponent or scoring.opponent, {})
    section = section.model_copy(update={"games": _PILOT_GAMES, "listener": None})
    referee = Referee(scoring, section, players, seed=0, grade=False)

    (first,) = referee.play_scripted([Match(0, 0, 0, 0, (_OPPONENT,) * section.seats, 0)])
    if len(first.fields["actions"]) > _LONGEST_PILOT_GAME:
        return None

    def by_deal(name: str) -> Array:
        seats = range(section.seats)
        tables = [tuple(name if each == seat else _OPPONENT for each in seats) for seat in seats]
        matches = [
            Match(0, 0, deal, seat, tables[seat], seat)
            for deal in range(section.deals)
            for seat in seats
        ]
        results = [game.first_measure for game in referee.play_scripted(matches)]
        means: Array = np.reshape(results, (-1, section.seats)).mean(axis=1)
        return means

    own, strong = by_deal(_MIDDLING), by_deal(scoring.strongest)
    weak = min(map(by_deal, scoring.blind), key=lambda each: abs(each.mean() - strong.mean()))
    if (score := relative_score(own, weak, strong)) is None:
        return None
    residuals = (own - weak - score.mean * (strong - weak)) / (strong - weak).mean()
    return float(residuals.std(ddof=1)) * math.sqrt(section.seats) or None
