"""The calls, tokens and cost of a plan, from a sample of its games played with no model."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from statistics import fmean
from typing import Any

from llm_envs.arena.analysis.results import Result
from llm_envs.arena.plan.planning import NO_MODEL, Prepared
from llm_envs.arena.plan.players import Player, read_player
from llm_envs.arena.plan.positions import positions_of
from llm_envs.arena.plan.schedules import Match, planned_games, stages
from llm_envs.core.env import GameEnv
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording
from llm_envs.llm import Request, loop
from llm_envs.llm.prices import cost
from llm_envs.positions import Position
from llm_envs.wrappers import LLMPolicy, prompt
from llm_envs.wrappers.game_loop import play_game

USUAL_REPLY_TOKENS = 100
THINKING_REPLY_TOKENS = 2000
_MOST_SCANNED = 20_000
_MOST_POSITIONS_READ = 200
_REMARK = (
    "I have been watching how everyone has played so far, and a few of the choices do not add up."
    " I would like to hear the reasons for them before we go on. For now, this seems the best move."
)
# The pieces that tokenizers cut text into before they look it up: a word with the character
# before it, up to three digits, a run of marks, or of white space. Most become one token.
_PIECE = re.compile(r"[^\n\w]?(?:[A-Z]?[a-z]+|[A-Z]{1,2})|\d{1,3}| ?[^\s\w]{1,2}\n*|\s*\n|\s|\w")
_TOKENS_PER_MESSAGE = 4


@dataclass(frozen=True)
class CostEstimate:
    """What one model would use in a run."""

    name: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    cost_if_thinking: float | None


@dataclass(frozen=True)
class Forecast(Result):
    """What a run would cost, for each of its models."""

    game: str
    games: int
    players: Sequence[CostEstimate]
    is_upper_limit: bool
    counting: str = "game"
    """What `games` counts: games, or answers to positions."""

    def as_dict(self) -> dict[str, Any]:
        totals = {
            "calls": sum(each.calls for each in self.players),
            "cost": _total([each.cost for each in self.players]),
            "cost_if_thinking": _total([each.cost_if_thinking for each in self.players]),
        }
        return asdict(self) | totals

    @property
    def highest_cost(self) -> float:
        """If every model thinks, and without those whose price is not known."""
        return sum(each.cost_if_thinking or 0.0 for each in self.players)


def _total(costs: list[float | None]) -> float | None:
    return None if None in costs else sum(filter(None, costs))


def count_tokens(request: Request) -> int:
    """An estimate of a prompt's tokens that also holds for grids and tables."""
    messages = (each["content"] for each in request.messages)
    return sum(len(_PIECE.findall(text)) + _TOKENS_PER_MESSAGE for text in messages)


def is_paid(prepared: Prepared) -> bool:
    """Whether any of a plan's models has a price, or is run by a hosted service."""
    for player in prepared.players.values():
        if config := player.config:
            price = cost(config, 1, 1)
            if price or (price is None and config.service.is_hosted):
                return True
    return False


class _NoResults:
    """Standings in which nothing is ever precise enough, and the first player wins every tie."""

    def half_width(self, deals: int) -> float:
        return float("inf")

    def lead(self, numbers: range, first: str, second: str) -> float:
        return 1.0


class _StandIn(Policy):
    """Moves as a baseline does, and counts what the model would have been sent."""

    reads = "text"

    def __init__(self, game: Game, player: Player, baseline: Policy, counts: Counter[str]) -> None:
        self._baseline, self._counts = baseline, counts
        prompter = player.policy(game, NO_MODEL)
        assert isinstance(prompter, LLMPolicy)
        self._prompter = prompter
        super().__init__(game)

    def seed(self, seed: int | None) -> None:
        self._baseline.seed(seed)

    def act(self, observation: Observation) -> Move:
        wording = self.game.wording
        if not prompt.is_forced(wording, observation):
            tokens = count_tokens(self._prompter.request(observation))
            self._counts.update(calls=1, tokens=tokens)
        # One reply answers a whole puzzle.
        whole = wording.fallback(observation) if isinstance(wording, FreeformWording) else None
        action = whole or self._baseline.act(observation)
        move = action if isinstance(action, Move) else Move(int(action))
        return replace(move, say=_REMARK) if wording.may_speak(observation) else move


def forecast(prepared: Prepared, sample_size: int = 60) -> Forecast:
    """Estimate a plan from up to `sample_size` games for each model in each task."""
    plan = prepared.plan
    seats: defaultdict[tuple[int, str], float] = defaultdict(float)
    samples: defaultdict[tuple[int, str], list[Match]] = defaultdict(list)
    for stage in stages(plan, _NoResults()):
        scanned = list(islice(stage(), _MOST_SCANNED))
        scale = sum(1 for _ in stage()) / len(scanned)
        for match in scanned:
            for name in match.players:
                if prepared.players[name].model:
                    seats[match.section, name] += scale
                    samples[match.section, name].append(match)
    needs: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for (index, name), matches in samples.items():
        scoring = prepared.scorings[index]
        if positions := positions_of(prepared).get(index):
            tokens = _tokens_per_position(scoring.game, prepared.players[name], positions)
            needs[name][0] += seats[index, name]
            needs[name][1] += seats[index, name] * tokens
            continue
        sample = random.Random(0).sample(matches, min(sample_size, len(matches)))
        # Weak play makes some games longer and others shorter, so the longer of two is taken.
        per_seat = max(
            _per_seat(prepared, scoring, sample, name, baseline)
            for baseline in dict.fromkeys(("random", scoring.opponent))
        )
        for place, amount in enumerate(per_seat):
            needs[name][place] += amount * seats[index, name]
    estimates = [_estimate(prepared.players[name], *need) for name, need in needs.items()]
    return Forecast(
        plan.game,
        planned_games(plan),
        estimates,
        plan.precision is not None,
        plan.sections[0].row_noun,
    )


def _per_seat(
    prepared: Prepared, scoring: Scoring, matches: Sequence[Match], name: str, baseline: str
) -> tuple[float, float]:
    """The calls and prompt tokens of one of the model's seats, with `baseline` playing for it."""
    game, counts = scoring.game, Counter[str]()
    env, stand_in = GameEnv(game), read_player(baseline, {})
    for match in matches:
        policies = [
            _StandIn(game, each, stand_in.policy(game), counts if each.name == name else Counter())
            if each.model
            else each.policy(game)
            for each in map(prepared.players.__getitem__, match.players)
        ]
        env.reset(derive(prepared.plan.seed, "deal", match.deal), scoring.setup(match.deal))
        loop.run(play_game(env, policies, derive(match.number)))
    seats = sum(match.players.count(name) for match in matches)
    return counts["calls"] / seats, counts["tokens"] / seats


def _tokens_per_position(game: Game, player: Player, positions: Sequence[Position]) -> float:
    env, prompter = GameEnv(game), player.policy(game, NO_MODEL)
    assert isinstance(prompter, LLMPolicy)
    sample = positions[:_MOST_POSITIONS_READ]
    return fmean(count_tokens(prompter.request(position.replay(env))) for position in sample)


def _estimate(player: Player, calls: float, tokens: float) -> CostEstimate:
    config = player.config
    cap = config.max_tokens if config else THINKING_REPLY_TOKENS
    usual, thinking = min(USUAL_REPLY_TOKENS, cap), min(THINKING_REPLY_TOKENS, cap)
    if config and config.reasoning_effort in ("none", False):
        thinking = usual

    def priced(reply: int) -> float | None:
        each = cost(config, round(tokens / max(calls, 1)), reply) if config else None
        return None if each is None else each * calls

    amounts = round(calls), round(tokens), round(calls * usual)
    return CostEstimate(player.name, *amounts, priced(usual), priced(thinking))
