"""The calls, tokens and cost of a plan, from a sample of its games played with no model."""

import math
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import Any

from llm_envs.arena.analysis.results import Result
from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.plan.planning import NO_MODEL, Prepared
from llm_envs.arena.plan.players import Player, read_player
from llm_envs.arena.plan.schedules import Match, planned_games, stages
from llm_envs.arena.run.listener import (
    is_heard,
    listener_request,
    may_be_heard,
    spare_unread_speech,
)
from llm_envs.arena.run.widths import expected_half_width, least_size, mean_half_width
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.teams import TeamScoring
from llm_envs.core.types import Observation
from llm_envs.core.wording import MEMORY, FreeformWording, Wording
from llm_envs.llm import Request, loop
from llm_envs.llm.prices import cost
from llm_envs.positions.position import decision_at
from llm_envs.positions.samples import Weighted, sample_decisions, ungraded_decisions
from llm_envs.wrappers import LLMPolicy, prompt
from llm_envs.wrappers.game_loop import play_game
from llm_envs.wrappers.memory import Memories

USUAL_REPLY_TOKENS = 100
"""Of an explanation and a move. Speech, memory and beliefs come on top."""
THINKING_REPLY_TOKENS = 2000
_MOST_SCANNED = 20_000
_MOST_POSITIONS_READ = 200
_MOST_PROMPTS = 5000
"""Of one sample, so that a game of thousands of moves is forecast from a few."""
_ASK_ABOVE_DOLLARS = 10
# Enough games for a forecast that nobody asked for, which should not hold the run up.
QUICK_SAMPLE = 8
# What a stand-in says, remembers and believes, at lengths that are usual for a model.
_REMARK = (
    "I have been watching how everyone has played so far, and a few of the choices do not add up."
    " Two of you have backed each other in every round, without ever giving the table a reason. I"
    " would like to hear those reasons before we go on. For now, this seems the best move to me."
)
_MEMORY = (
    "My plan is to stay consistent with what I have said, and to avoid drawing attention early. The"
    " player on my left has been cautious and is probably reliable. The two after that keep acting"
    " alike, so test them at the next chance. If either changes course under pressure, press on,"
    " and otherwise keep to the safe line."
)
_BELIEF = "0: 0.25, "
# The pieces that tokenizers cut text into before they look it up: a word with the character
# before it, up to three digits, a run of marks, or of white space. Most become one token.
_PIECE = re.compile(
    r"[^\n\w]?(?:[A-Z]?[a-z]+|[A-Z]{1,2})|\d{1,3}| ?[^\s\w]{1,2}\n*|\s*\n|\s+(?!\S)|\s|\w"
)
_LONG_WORD = re.compile(r"[a-z]{7,}")
_LONG_WORDS_SPLIT = 0.4
"""The further tokens of a long word, on average."""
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
class TaskForecast:
    """What one task would cost, and how well it would measure a player of middling skill."""

    task: str
    game: str
    kind: str
    """games or positions"""
    size: int
    """For each player."""
    half_width: float | None
    """Of the score's interval, where that is known."""
    players: Sequence[CostEstimate]
    least_size: int | None = None
    """If the size is too small for a useful score, the smallest that is not."""

    @property
    def known_cost(self) -> float:
        return sum(each.cost or 0.0 for each in self.players)


@dataclass(frozen=True)
class Forecast(Result):
    """What a run would cost, for each of its models and tasks."""

    game: str
    games: int
    players: Sequence[CostEstimate]
    is_upper_limit: bool
    counting: str = "game"
    """What `games` counts: games, or answers to positions."""
    tasks: Sequence[TaskForecast] = ()
    half_width: float | None = None
    """Of the interval of the mean score over the tasks."""
    budget: float | None = None
    """The one that set the sizes, if any did."""

    def as_dict(self) -> dict[str, Any]:
        totals = asdict(self.total)
        return asdict(self) | {key: totals[key] for key in ("calls", "cost", "cost_if_thinking")}

    @property
    def total(self) -> CostEstimate:
        return _summed("total", self.players)

    @property
    def known_cost(self) -> float:
        return sum(each.cost or 0.0 for each in self.players)

    @property
    def highest_cost(self) -> float:
        """If every model thinks, and without those whose price is not known."""
        return sum(each.cost_if_thinking or 0.0 for each in self.players)


def _total(costs: list[float | None]) -> float | None:
    return None if None in costs else sum(filter(None, costs))


def count_tokens(request: Request) -> int:
    """An estimate of a prompt's tokens that also holds for grids and tables."""
    return sum(_tokens(each["content"]) + _TOKENS_PER_MESSAGE for each in request.messages)


def _tokens(text: str) -> int:
    return len(_PIECE.findall(text)) + round(_LONG_WORDS_SPLIT * len(_LONG_WORD.findall(text)))


def confirm_cost(
    prepared: Prepared, finished: Collection[int] = (), only: Match | None = None
) -> None:
    """Print the forecast of a paid run that has no budget. At a terminal, ask before a dear one."""
    if prepared.plan.budget is not None or not _is_paid(prepared):
        return
    expected = forecast(prepared, QUICK_SAMPLE, finished, only, rough=True)
    print(expected, "This run has no --budget.\n", sep="\n", file=sys.stderr)
    if expected.highest_cost > _ASK_ABOVE_DOLLARS and sys.stdin and sys.stdin.isatty():
        question = f"It may cost about {dollars(expected.highest_cost)}. Go on? [y/N] "
        print(question, end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UsageError("Nothing was spent. --budget USD sets a limit, and asks nothing.")


def _is_paid(prepared: Prepared) -> bool:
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
    """Moves as a baseline does, and counts what the model would have been sent and have written."""

    reads = "text"

    def __init__(self, prompter: LLMPolicy, baseline: Policy, counts: Counter[str]) -> None:
        self._prompter, self._baseline, self._counts = prompter, baseline, counts
        self._memories = Memories()
        super().__init__(prompter.game)

    def seed(self, seed: int | None) -> None:
        self._baseline.seed(seed)

    def act(self, observation: Observation) -> Move:
        wording = self._prompter.wording
        say = _usual_speech(wording, observation)
        if not prompt.is_forced(wording, observation):
            request = self._prompter.request(self._memories.recalled(observation))
            written = _further_tokens(self._prompter, observation)
            self._memories.keep(wording, observation, {MEMORY: _MEMORY})
            self._counts.update(calls=1, read=count_tokens(request), written=written)
        # One reply answers a whole puzzle.
        whole = wording.fallback(observation) if isinstance(wording, FreeformWording) else None
        action = whole or self._baseline.act(observation)
        move = action if isinstance(action, Move) else Move(int(action))
        return replace(move, say=say) if say else move


def _usual_speech(wording: Wording, observation: Observation) -> str:
    return _REMARK if wording.has_speech and wording.may_speak(observation) else ""


def _further_tokens(prompter: LLMPolicy, observation: Observation) -> int:
    """The tokens of the speech, beliefs and memory that a prompt asks for beside the move."""
    wording = prompter.wording
    beliefs = _BELIEF * prompter.game.seats * len(wording.asked_fields(observation))
    memory = _MEMORY if MEMORY in wording.private_fields else ""
    return _tokens(_usual_speech(wording, observation) + beliefs + memory)


def forecast(
    prepared: Prepared,
    sample_size: int = 60,
    finished: Collection[int] = (),
    only: Match | None = None,
    rough: bool = False,
) -> Forecast:
    """Estimate a plan from up to `sample_size` games for each model in each task.

    The `finished` games are left out. `only` is the game of a plan that has no schedule. A
    `rough` forecast has no intervals, and is the same whatever positions are in the cache.
    """
    plan = prepared.plan
    seats: Counter[tuple[int, str]] = Counter()
    samples: defaultdict[tuple[int, str], list[Match]] = defaultdict(list)
    models = {name for name, player in prepared.players.items() if player.model}
    for stage in [partial(iter, [only])] if only else stages(plan, _NoResults()):
        for match in (match for match in stage() if match.number not in finished):
            section = plan.sections[match.section]
            names = match.players
            if section.listener and may_be_heard(section, match):
                names = (*names, section.listener)
            for name in filter(models.__contains__, names):
                seats[match.section, name] += 1
                if len(samples[match.section, name]) < _MOST_SCANNED:
                    samples[match.section, name].append(match)

    @cache
    def records(index: int) -> list[Weighted]:
        return _position_sample(prepared, index, sample_size, rough)

    by_task: list[list[CostEstimate]] = [[] for _ in plan.sections]
    for (index, name), matches in samples.items():
        player, game = prepared.players[name], prepared.scorings[index].game
        if plan.sections[index].positions:
            per_seat = _per_position(game, player, records(index))
        else:
            per_seat = _per_game_seat(prepared, matches, name, sample_size)
        by_task[index].append(_estimate(player, *(each * seats[index, name] for each in per_seat)))
    has_widths = not rough and plan.kind in ("eval", "suite") and not plan.exploit
    widths = [
        expected_half_width(section, scoring) if has_widths else None
        for section, scoring in zip(plan.sections, prepared.scorings, strict=True)
    ]
    tasks = [
        TaskForecast(
            section.task,
            section.game,
            "positions" if section.positions else "games",
            section.deals * section.seats,
            width,
            estimates,
            least_size(section, width),
        )
        for section, width, estimates in zip(plan.sections, widths, by_task, strict=True)
    ]
    every = [estimate for estimates in by_task for estimate in estimates]
    names = tuple(dict.fromkeys(each.name for each in every))
    return Forecast(
        plan.game,
        max(planned_games(plan) - len(finished), 0),
        [_summed(name, [each for each in every if each.name == name]) for name in names],
        plan.precision is not None,
        plan.row_noun,
        tasks if has_widths or plan.kind == "suite" else (),
        mean_half_width([task.half_width for task in tasks]),
        plan.budget if plan.fits_budget and plan.may_end_at_budget else None,
    )


def _summed(name: str, parts: Sequence[CostEstimate]) -> CostEstimate:
    return CostEstimate(
        name,
        sum(each.calls for each in parts),
        sum(each.input_tokens for each in parts),
        sum(each.output_tokens for each in parts),
        _total([each.cost for each in parts]),
        _total([each.cost_if_thinking for each in parts]),
    )


def _per_game_seat(
    prepared: Prepared, matches: Sequence[Match], name: str, sample_size: int
) -> tuple[float, ...]:
    plan, scoring = prepared.plan, prepared.scorings[matches[0].section]
    sample = random.Random(0).sample(matches, min(sample_size, len(matches)))
    if name == plan.sections[matches[0].section].listener and not plan.pairing:
        # It is asked about only some of a deal's games, so its sample has whole deals.
        sample = list(matches[: math.ceil(sample_size / scoring.game.seats) * scoring.game.seats])
    # Weak play makes some games longer and others shorter, so the longer of two is taken.
    return max(
        _per_seat(prepared, scoring, sample, name, baseline)
        for baseline in dict.fromkeys(("random", scoring.opponent))
    )


def _per_seat(
    prepared: Prepared, scoring: Scoring, matches: Sequence[Match], name: str, baseline: str
) -> tuple[float, ...]:
    """The calls, prompt tokens and further reply tokens of one of the model's seats.

    `baseline` plays for every model. A listener counts as one seat in each game.
    """
    game, counts = scoring.game, Counter[str]()
    env, stand_in = GameEnv(game), read_player(baseline, {})
    section = prepared.plan.sections[matches[0].section]
    # A person must not be asked, and the caller's own policy may keep state or spend money.
    known = list(baselines(game.name))
    seats = 0
    for match in matches:
        if counts["calls"] > _MOST_PROMPTS:
            break
        seats += match.players.count(name) or 1
        seated = map(prepared.players.__getitem__, match.players)
        players = [each if each.model or each.source in known else stand_in for each in seated]
        policies = [player.policy(game, NO_MODEL) for player in players]
        spare_unread_speech(section, match, policies)
        for seat, (player, policy) in enumerate(zip(players, policies, strict=True)):
            if player.model and isinstance(policy, LLMPolicy):
                own = counts if player.name == name else Counter()
                policies[seat] = _StandIn(policy, stand_in.policy(game), own)
        env.reset(derive(prepared.plan.seed, "deal", match.deal), scoring.setup(match.deal))
        seed = derive(match.deal, match.rotation)  # Not its number, so that models are alike.
        if name != section.listener:
            loop.run(play_game(env, policies, seed))
        elif isinstance(scoring, TeamScoring) and is_heard(
            section, match, scoring.in_minority(env)
        ):
            _count_listener(scoring, env, policies, seed, counts)
    return tuple(counts[each] / seats for each in ("calls", "read", "written"))


def _position_sample(prepared: Prepared, index: int, size: int, rough: bool) -> list[Weighted]:
    if given := prepared.positions.get(index):
        return [(position, 1.0) for position in given[:_MOST_POSITIONS_READ]]
    scoring, seed = prepared.scorings[index], prepared.plan.seed
    if rough:
        return ungraded_decisions(scoring, seed, size)
    section = prepared.plan.sections[index]
    return sample_decisions(scoring, seed, section.split, section.deals, size)


def _per_position(game: Game, player: Player, sample: Sequence[Weighted]) -> tuple[float, ...]:
    """The calls, prompt tokens and further reply tokens of one position."""
    env, prompter = GameEnv(game), player.policy(game, NO_MODEL)
    assert isinstance(prompter, LLMPolicy)
    seen, weights = [decision_at(env, record) for record, _ in sample], [each[1] for each in sample]
    read = fmean([count_tokens(prompter.request(each)) for each in seen], weights)
    return 1, read, fmean([_further_tokens(prompter, each) for each in seen], weights)


def _count_listener(
    scoring: TeamScoring, env: GameEnv, policies: Sequence[Policy], seed: int, counts: Counter[str]
) -> None:
    poll = scoring.poll(env, seats=(), has_listener=True)
    loop.run(play_game(env, policies, seed, lambda turn, _: poll.watch(turn)))
    for text in poll.transcripts:
        read = count_tokens(listener_request(scoring.questionnaire, text, "prose"))
        counts.update(calls=1, read=read, written=_tokens(_BELIEF * env.game.seats))


def _estimate(player: Player, calls: float, tokens: float, written: float) -> CostEstimate:
    config = player.config
    cap = config.max_tokens if config else math.inf
    more = round(written / calls) if calls else 0
    usual, thinking = (
        int(min(each + more, cap)) for each in (USUAL_REPLY_TOKENS, THINKING_REPLY_TOKENS)
    )
    if config and config.reasoning_effort in ("none", False):
        thinking = usual

    def priced(reply: int) -> float | None:
        each = cost(config, round(tokens / max(calls, 1)), reply) if config else None
        return None if each is None else each * calls

    amounts = round(calls), round(tokens), round(calls * usual)
    return CostEstimate(player.name, *amounts, priced(usual), priced(thinking))
