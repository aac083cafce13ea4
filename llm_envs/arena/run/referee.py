"""Playing a scheduled match, and writing it down as a row of the store."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.players import Player
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.run.early_grading import EarlyGrading, Reviewer
from llm_envs.arena.run.listener import (
    ask_listener,
    is_heard,
    listener_client,
    may_be_heard,
    spare_unread_speech,
)
from llm_envs.arena.run.review import Review, ReviewRequest, is_sampled, review
from llm_envs.arena.store.log import encode
from llm_envs.arena.store.steps import Listener, PlayedMove, fault_measures
from llm_envs.core.env import GameEnv
from llm_envs.core.moves import Move, index_of
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines
from llm_envs.core.scoring import REGRET, Judge, Measure, Scoring, Turn
from llm_envs.core.seeds import derive
from llm_envs.core.teams import Poll, TeamScoring
from llm_envs.llm import Model
from llm_envs.llm.model import strip_surrogates
from llm_envs.wrappers.calls import CallRecorder
from llm_envs.wrappers.dialogue import Decision
from llm_envs.wrappers.game_loop import Watcher, play_game
from llm_envs.wrappers.llm_policy import AsyncPolicy

# A move keeps the end of its reasoning, which is the model's explanation. The call keeps it all.
_REASONING_KEPT = 2000


@dataclass
class PlayedGame:
    """A finished game, whose row is complete once it has had the review that it asks for."""

    scoring: Scoring
    fields: dict[str, Any]
    measures: dict[int, dict[str, Measure]]
    request: ReviewRequest | None
    early: EarlyGrading | None = None

    @property
    def first_measure(self) -> float:
        """The evaluated seat's first metric, with the luck left in."""
        total, count = _as_pair(self.measures[self.fields["subject"]][self.scoring.metrics[0].name])
        return total / count

    def row(self, found: Review | None = None) -> bytes:
        if found:
            self._take(found)
        measures = [
            {"seat": seat, "values": {name: _as_pair(value) for name, value in values.items()}}
            for seat, values in self.measures.items()
        ]
        return encode(self.fields | {"measures": measures})

    def _take(self, found: Review) -> None:
        for seat, regret in found.regrets.items():
            self.measures[seat][REGRET.name] = regret
        if found.grades:
            self.fields["grades"] = [
                {"move": number, "seat": seat, **grade._asdict()}
                for number, seat, grade, _ in found.grades
            ]
        if found.adjusted:
            self.fields["adjusted"] = found.adjusted
            first = self.scoring.metrics[0]
            for seat, values in self.measures.items():
                if first.name in values:
                    values[first.raw.name] = raw = _as_pair(values[first.name])
                    values[first.name] = self.scoring.outcome_of(found.adjusted[seat]), raw[1]


def _as_pair(measure: Measure) -> tuple[float, float]:
    return measure if isinstance(measure, tuple) else (measure, 1)


def reviewed_rows(games: Sequence[PlayedGame]) -> bytes:
    return b"".join(game.row(game.request and review(game.scoring, game.request)) for game in games)


class Official(ABC):
    """Plays the matches of one section, one at a time."""

    @abstractmethod
    async def play(
        self, match: Match, client_for: Callable[[Match, int], Model] | None = None
    ) -> PlayedGame: ...

    def play_scripted(self, matches: Sequence[Match]) -> list[PlayedGame]:
        """Play matches without a model, which never wait and so need no event loop."""
        games = []
        for match in matches:
            try:
                self.play(match).send(None)
            except StopIteration as finished:
                games.append(finished.value)
            else:
                raise TypeError("A policy that waits for its answer must be a model.")
        return games


class Referee(Official):
    """Plays whole games."""

    def __init__(
        self,
        scoring: Scoring,
        section: Section,
        players: Mapping[str, Player],
        seed: int,
        grade: bool,
        is_teams: bool = False,
        reviewer: Reviewer | None = None,
    ) -> None:
        """With a `reviewer`, models' moves are graded while their games go on."""
        self._scoring, self._section, self._players = scoring, section, players
        self._is_teams, self._reviewer = is_teams, reviewer
        # The plan's metrics decide, so that a run from an earlier release ends as it began.
        planned = {metric.name for metric in section.metrics} if grade else ()
        self._removes_luck = scoring.metrics[0].raw.name in planned and bool(scoring.luck_remover)
        self._grades_moves = REGRET.name in planned and bool(scoring.grader)
        # A yardstick that the user did not list serves the score alone.
        self._analysed = section.players if grade else []
        self._baselines = list(baselines(section.found_as))
        # A deal's games come one after another.
        self._deal_seed = lru_cache(1)(partial(derive, seed, "deal"))
        self._env = GameEnv(scoring.game)
        self._policies: dict[tuple[int, str], Policy] = {}
        self._tables: dict[tuple[str, ...], tuple[list[Policy], bool, bool]] = {}

    async def play(
        self,
        match: Match,
        client_for: Callable[[Match, int], Model] | None = None,
        listener: Listener | None = None,
        seed: int | None = None,
    ) -> PlayedGame:
        """Play the match.

        `client_for` gives the model of a seat. `seed` replaces the seed of the match's deal.
        """
        scoring, env = self._scoring, self._env
        policies, env.text, has_decisions = self._table(match, client_for)
        seed = self._deal_seed(match.deal) if seed is None else seed
        setup = scoring.setup(match.deal) if listener is None else None
        env.reset(seed=seed, options=setup)

        measured = [match.subject] if match.subject is not None else []
        if has_decisions and not measured:
            measured = [
                seat for seat, policy in enumerate(policies) if isinstance(policy, AsyncPolicy)
            ]
        polled = self._polled_seats(match, measured, has_decisions)
        poll = None
        watching: list[Judge | Poll] = []
        if polled and isinstance(scoring, TeamScoring):
            heard = is_heard(self._section, match, scoring.in_minority(env))
            watching.append(poll := scoring.poll(env, polled, heard))
        judges = []
        for seat in measured:
            judge = scoring.judge(env, seat, seed, match.players[seat] in self._analysed)
            judge.policies = policies
            judges.append(judge)
            if judge.watches:
                watching.append(judge)
        transcript = early = None
        watch: Watcher | None = None
        if has_decisions or listener:
            transcript = MoveLog(env, watching, listener)
            watch = transcript.watch
            if self._reviewer and (seats := self._graded_in_full(match, measured)):
                early = EarlyGrading(self._reviewer, scoring, env, seats, watch)
                watch = early.watch
        elif watching:
            watch = partial(_show_judges, watching)
        before_move = listener.before_move if listener else None
        policy_seed = derive(seed, "rotation", match.rotation)
        rewards = await play_game(env, policies, policy_seed, watch, before_move)

        measures = {judge.seat: judge.outcome(rewards[judge.seat]) for judge in judges}
        row = {
            "number": match.number,
            "section": match.section,
            "deal": match.deal,
            "seed": seed,
            "subject": match.subject,
            "players": match.players,
            "parts": scoring.parts(env),
            "rewards": rewards,
            "finished_at": time.time(),
            **written_moves(env.moves),
        }
        if match.stage or setup:
            row |= {"stage": match.stage, "setup": setup and json.dumps(setup)}
        if env.truncated:
            row["truncated"] = True
        if self._removes_luck and not scoring.was_played_out(env):
            first = scoring.metrics[0]
            for values in measures.values():
                values[first.raw.name] = values[first.name]
        if poll:
            if client_for and self._section.listener and isinstance(scoring, TeamScoring):
                client = listener_client(client_for, match, self._section.listener)
                await ask_listener(client, scoring.questionnaire, poll)
            for seat in polled:
                measures[seat] = measures.get(seat, {}) | poll.measures(seat)
            if has_decisions or poll.transcripts or self._is_teams:
                row["suspicions"] = _written_suspicions(poll)
        fallbacks = set()
        if transcript:
            fallbacks = transcript.fallbacks()
            row |= transcript.written()
            for seat, faults in fault_measures(transcript.steps).items():
                measures[seat] = measures.get(seat, {}) | faults
        request = self._review_request(match, policies, measured, fallbacks)
        return PlayedGame(scoring, row, measures, request, early)

    def _graded_seats(self, match: Match, measured: Sequence[int]) -> dict[int, bool]:
        """Each with whether it is a baseline's, of whose moves a sample will do."""
        return {
            seat: self._players[match.players[seat]].source in self._baselines
            for seat in measured
            if self._grades_moves and match.players[seat] in self._analysed
        }

    def _graded_in_full(self, match: Match, measured: Sequence[int]) -> list[int]:
        seats = self._graded_seats(match, measured)
        return [seat for seat, is_baseline in seats.items() if not is_baseline]

    def _review_request(
        self, match: Match, policies: Sequence[Policy], measured: Sequence[int], fallbacks: set[int]
    ) -> ReviewRequest | None:
        graded = self._graded_seats(match, measured)
        if not is_sampled(match.deal, len(match.players)):
            graded = {seat: False for seat, is_baseline in graded.items() if not is_baseline}
        styles = None
        # Play-outs go on to the game's end, so they say nothing of one that was cut short.
        removes_luck = self._removes_luck and self._scoring.was_played_out(self._env)
        if removes_luck and (luck := self._scoring.luck_remover):
            styles = [luck.style_of(policy) for policy in policies]
        if not (graded or styles):
            return None
        return ReviewRequest(self._env.record(), graded, fallbacks, styles, self._is_teams)

    def _polled_seats(self, match: Match, measured: list[int], has_decisions: bool) -> list[int]:
        """The seats to measure by a poll, which costs little beside a call but slows a baseline."""
        if not isinstance(self._scoring, TeamScoring):
            return []
        if match.subject is None:
            is_worth_it = has_decisions or self._analysed
            if self._section.listener or (self._is_teams and is_worth_it):
                return list(range(len(match.players)))
        elif may_be_heard(self._section, match):
            return measured
        names = ((seat, match.players[seat]) for seat in measured)
        return [seat for seat, name in names if name in self._analysed or self._players[name].model]

    def _table(
        self, match: Match, client_for: Callable[[Match, int], Model] | None
    ) -> tuple[list[Policy], bool, bool]:
        """The policies by seat, whether any reads text, and whether any is a model or a person."""
        if table := self._tables.get(match.players):
            return table
        game, policies = self._scoring.game, []
        for seat, name in enumerate(match.players):
            player = self._players[name]
            if client_for and player.model:
                policies.append(player.policy(game, CallRecorder(client_for(match, seat))))
                continue
            if (seat, name) not in self._policies:
                self._policies[seat, name] = player.policy(game)
            policies.append(self._policies[seat, name])
        spare_unread_speech(self._section, match, policies)
        reads_text = any(policy.reads == "text" for policy in policies)
        table = policies, reads_text, any(isinstance(policy, AsyncPolicy) for policy in policies)
        if match.subject is not None and not client_for:  # An evaluation has only a few tables.
            self._tables[match.players] = table
        return table


def _show_judges(judges: list[Judge | Poll], turn: Turn, decision: Decision | None) -> None:
    for judge in judges:
        judge.watch(turn)


def _written_suspicions(poll: Poll) -> list[dict[str, Any]]:
    return [
        each._asdict() | {"chances": each.chances.round(4).tolist()} for each in poll.suspicions()
    ]


def written_moves(moves: list[int | Move]) -> dict[str, Any]:
    """A row's `actions` and, for moves that are more than an action, its `details`."""
    if Move not in map(type, moves):
        return {"actions": moves}
    details = [
        {
            "move": index,
            "amount": move.amount,
            "say": strip_surrogates(move.say),
            "then": move.then,
            "amounts": move.amounts,
        }
        for index, move in enumerate(moves)
        if isinstance(move, Move) and move != Move(move.action)
    ]
    actions = list(map(index_of, moves))
    return {"actions": actions, "details": details}


class MoveLog:
    """The steps and events of a game that is kept in full."""

    def __init__(self, env: GameEnv, judges: list[Judge | Poll], listener: Listener | None) -> None:
        self.steps: list[PlayedMove] = []
        self._env, self._judges, self._listener = env, judges, listener
        self._cursor = env.cursor()
        self._events = [(0, event) for event in self._cursor.read()]
        """Each with the number of moves made before it."""
        if listener:
            listener.dealt(env)

    def watch(self, turn: Turn, decision: Decision | None) -> None:
        for judge in self._judges:
            judge.watch(turn)
        step = PlayedMove.of(self._env, turn.seat, turn.action, turn.observation, decision)
        self.steps.append(step)
        self._events += [(len(self.steps), event) for event in self._cursor.read()]
        if self._listener:
            self._listener.moved(step)

    def fallbacks(self) -> set[int]:
        steps = enumerate(self.steps)
        return {number for number, step in steps if step.decision and step.decision.fault}

    def written(self) -> dict[str, Any]:
        env = self._env
        events = [
            {
                "moves_before": moves,
                "kind": event.kind,
                "audience": event.audience,
                "seat": event.seat,
                "text": strip_surrogates(env.narrate(event)),
            }
            for moves, event in self._events
        ]
        return {"steps": list(map(written_step, self.steps)), "events": events}


def written_step(step: PlayedMove) -> dict[str, Any]:
    written: dict[str, Any] = {"seat": step.seat, "name": step.name}
    if not (decision := step.decision) or not decision.attempts:
        return written
    stored = {attempt.call_id: attempt for attempt in decision.attempts if attempt.call_id}
    call_ids = list(stored)
    played = decision.played.call_id if decision.played else None
    # These line up with `attempts`, and end at the last reply that had something wrong.
    verdicts = [{"fault": each.fault, "problem": each.problem} for each in stored.values()]
    while verdicts and not any(verdicts[-1].values()):
        verdicts.pop()
    return written | {
        "decision": call_ids[0].decision if call_ids else None,
        "attempts": [call_id.attempt for call_id in call_ids],
        "played_attempt": played.attempt if played else None,
        "reasoning": strip_surrogates(decision.reasoning[-_REASONING_KEPT:]),
        "notes": json.dumps(decision.notes) if decision.notes else None,
        "rejections": verdicts,
        "fault": decision.fault,
    }
