"""Playing a scheduled match, and writing it down as a row of the store."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from llm_envs.arena.plan.players import Player
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.store.log import encode
from llm_envs.arena.store.steps import Listener, PlayedMove, fault_measures
from llm_envs.core.env import GameEnv
from llm_envs.core.moves import Move, index_of
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Judge, Scoring, Turn
from llm_envs.core.seeds import derive
from llm_envs.llm import Model
from llm_envs.llm.model import strip_surrogates
from llm_envs.wrappers.calls import CallRecorder
from llm_envs.wrappers.dialogue import Decision
from llm_envs.wrappers.game_loop import Watcher, play_game
from llm_envs.wrappers.llm_policy import AsyncPolicy

# A move keeps the end of its reasoning, which is the model's explanation. The call keeps it all.
_REASONING_KEPT = 2000


class Referee:
    """Plays the matches of one section, one at a time."""

    def __init__(
        self, scoring: Scoring, players: Mapping[str, Player], seed: int, graded: Sequence[str]
    ) -> None:
        self._scoring, self._players, self._graded = scoring, players, graded
        # A deal's games come one after another.
        self._deal_seed = lru_cache(1)(partial(derive, seed, "deal"))
        self._env = GameEnv(scoring.game)
        self._policies: dict[tuple[int, str], Policy] = {}
        self._tables: dict[tuple[str, ...], tuple[list[Policy], bool, bool]] = {}

    def play_scripted(self, matches: Sequence[Match]) -> bytes:
        """The rows of matches without a model, which never wait and so need no event loop."""
        rows = []
        for match in matches:
            try:
                self.play(match).send(None)
            except StopIteration as finished:
                rows.append(finished.value)
            else:
                raise TypeError("A policy that waits for its answer must be a model.")
        return b"".join(rows)

    async def play(
        self,
        match: Match,
        client_for: Callable[[Match, int], Model] | None = None,
        listener: Listener | None = None,
        seed: int | None = None,
    ) -> bytes:
        """Play the match, and return its row.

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
        judges, watching = [], []
        for seat in measured:
            judge = scoring.judge(env, seat, seed, match.players[seat] in self._graded)
            judge.policies = policies
            judges.append(judge)
            if judge.watches:
                watching.append(judge)
        transcript = None
        watch: Watcher | None = None
        if has_decisions or listener:
            transcript = Transcript(env, watching, listener)
            watch = transcript.watch
        elif watching:
            watch = partial(_show_judge, watching[0])
        before_move = listener.before_move if listener else None
        policy_seed = derive(seed, "rotation", match.rotation)
        rewards = await play_game(env, policies, policy_seed, watch, before_move)

        measures = {judge.seat: judge.measures(rewards[judge.seat]) for judge in judges}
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
            **_written_moves(env.moves),
        }
        if match.stage or setup:
            row |= {"stage": match.stage, "setup": setup and json.dumps(setup)}
        if env.truncated:
            row["truncated"] = True
        if transcript:
            row |= transcript.written()
            for seat, faults in fault_measures(transcript.steps).items():
                measures[seat] = measures.get(seat, {}) | faults
        row["measures"] = [
            {
                "seat": seat,
                "values": {
                    name: value if isinstance(value, tuple) else (value, 1)
                    for name, value in values.items()
                },
            }
            for seat, values in measures.items()
        ]
        return encode(row)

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
        reads_text = any(policy.reads == "text" for policy in policies)
        table = policies, reads_text, any(isinstance(policy, AsyncPolicy) for policy in policies)
        if match.subject is not None and not client_for:  # An evaluation has only a few tables.
            self._tables[match.players] = table
        return table


def _show_judge(judge: Judge, turn: Turn, decision: Decision | None) -> None:
    judge.watch(turn)


def _written_moves(moves: list[int | Move]) -> dict[str, Any]:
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


class Transcript:
    """The steps and events of a game that is kept in full."""

    def __init__(self, env: GameEnv, judges: list[Judge], listener: Listener | None) -> None:
        self.steps: list[PlayedMove] = []
        self._env, self._judges, self._listener = env, judges, listener
        self._cursor = env.cursor()
        self._events = [(0, event) for event in self._cursor.read()]
        """Each with the number of moves made before it."""
        if listener:
            listener.dealt(env)

    def watch(self, turn: Turn, decision: Decision | None) -> None:
        regret = None
        for judge in self._judges:
            judge.watch(turn)
            regret = judge.regrets.get(len(self.steps), regret)
        step = PlayedMove.of(self._env, turn.seat, turn.action, turn.observation, decision, regret)
        self.steps.append(step)
        self._events += [(len(self.steps), event) for event in self._cursor.read()]
        if self._listener:
            self._listener.moved(step)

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
        return {"steps": list(map(_written_step, self.steps)), "events": events}


def _written_step(step: PlayedMove) -> dict[str, Any]:
    written: dict[str, Any] = {"seat": step.seat, "name": step.name, "regret": step.regret}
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
