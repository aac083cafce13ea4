"""`--dry-run`: the calls, tokens and cost of a plan, from a sample of its games with no model."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

from llm_envs.arena.analysis.results import Result
from llm_envs.arena.plan.planning import NO_MODEL, Prepared
from llm_envs.arena.plan.players import Player, read_player
from llm_envs.arena.plan.schedules import Match, planned_games, stages
from llm_envs.core.env import GameEnv
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording
from llm_envs.llm import loop
from llm_envs.llm.prices import cost
from llm_envs.wrappers import LLMPolicy, prompt
from llm_envs.wrappers.game_loop import play_game

USUAL_REPLY_TOKENS = 100
THINKING_REPLY_TOKENS = 2000
_SAMPLE = 60
_MOST_SCANNED = 20_000
_REMARK = "I have thought about what everyone has done so far, and this seems the best choice."


@dataclass(frozen=True)
class Bill:
    name: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    cost_if_thinking: float | None


@dataclass(frozen=True)
class Forecast(Result):
    game: str
    games: int
    players: Sequence[Bill]
    is_upper_limit: bool

    def as_dict(self) -> dict[str, Any]:
        costs = [bill.cost for bill in self.players]
        return asdict(self) | {
            "calls": sum(bill.calls for bill in self.players),
            "cost": None if None in costs else sum(filter(None, costs)),
        }


class _NoResults:
    """Nothing is ever precise enough, and the first player wins every tie."""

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
            tokens = self._prompter.request(observation).likely_tokens
            self._counts.update(calls=1, tokens=tokens)
        # One reply answers a whole puzzle.
        whole = wording.fallback(observation) if isinstance(wording, FreeformWording) else None
        action = whole or self._baseline.act(observation)
        move = action if isinstance(action, Move) else Move(int(action))
        return replace(move, say=_REMARK) if wording.may_speak(observation) else move


def forecast(prepared: Prepared) -> Forecast:
    plan = prepared.plan
    seats: Counter[tuple[int, str]] = Counter()
    samples: defaultdict[tuple[int, str], list[Match]] = defaultdict(list)
    for stage in stages(plan, _NoResults()):
        scanned = list(islice(stage(), _MOST_SCANNED))
        scale = sum(1 for _ in stage()) / len(scanned)
        for match in scanned:
            for name in match.players:
                if prepared.players[name].model:
                    seats[match.section, name] += scale  # type: ignore[assignment]
                    samples[match.section, name].append(match)
    needs: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for (index, name), matches in samples.items():
        scoring = prepared.scorings[index]
        sample = random.Random(0).sample(matches, min(_SAMPLE, len(matches)))
        # Weak play makes some games longer and others shorter, so the longer of two is taken.
        per_seat = max(
            _per_seat(prepared, scoring, sample, name, baseline)
            for baseline in dict.fromkeys(("random", scoring.opponent))
        )
        for place, amount in enumerate(per_seat):
            needs[name][place] += amount * seats[index, name]
    bills = [_bill(prepared.players[name], *need) for name, need in needs.items()]
    return Forecast(plan.game, planned_games(plan), bills, plan.precision is not None)


def _per_seat(
    prepared: Prepared, scoring: Scoring, matches: Sequence[Match], name: str, baseline: str
) -> tuple[float, float]:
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


def _bill(player: Player, calls: float, tokens: float) -> Bill:
    config = player.config
    cap = config.max_tokens if config else THINKING_REPLY_TOKENS
    usual, thinking = min(USUAL_REPLY_TOKENS, cap), min(THINKING_REPLY_TOKENS, cap)

    def priced(reply: int) -> float | None:
        each = cost(config, round(tokens / max(calls, 1)), reply) if config else None
        return None if each is None else each * calls

    amounts = round(calls), round(tokens), round(calls * usual)
    return Bill(player.name, *amounts, priced(usual), priced(thinking))
