"""Playing a stored game again."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any, Self

from llm_envs.arena.plan.plan import Plan, Section
from llm_envs.arena.plan.planning import stored_scoring
from llm_envs.arena.store.database import as_dicts
from llm_envs.arena.store.moves import deal, gradable_moves, replays, stored_moves
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.schema import stored_completion
from llm_envs.arena.store.steps import Listener, PlayedMove
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.grading import Grade
from llm_envs.core.moves import Move
from llm_envs.core.scoring import REGRET, Scoring
from llm_envs.wrappers.llm_policy import Attempt, Decision

_GRADING_SECONDS = 5
"""The CPU time that a replay may spend on moves that were stored without a grade."""


@dataclass(frozen=True)
class StoredGame:
    """One finished game, with its model calls."""

    plan: Plan
    row: Mapping[str, Any]
    calls: list[dict[str, Any]]

    @classmethod
    def load(cls, game_id: str, out: str | Path = "results") -> Self:
        """`game_id` is RUN.NUMBER, as in the table `games`."""
        run, _, number = game_id.rpartition(".")
        if not (run and number.isascii() and number.isdecimal() and len(number) < 10):
            raise UsageError(
                f"{game_id!r} is not a game's ID, which is RUN.NUMBER."
                ' List some with: llm-envs sql "FROM recent_games"'
            )
        store = Store(out, run)
        queries = (
            f"FROM stored_games WHERE number = {number}",
            f"FROM stored_calls WHERE number = {number} AND NOT discarded ORDER BY attempt",
        )
        rows, calls = store.read(lambda db: [as_dicts(db.execute(q)) for q in queries], views=False)
        if not rows:
            missing = f"The run {run} has no finished game number {number}."
            raise UsageError("\n".join([missing, *store.warnings()]))
        if rows[0]["question"]:
            raise UsageError(
                f"{game_id} is an answer to a graded position, not a game. See it with: llm-envs"
                f" sql \"FROM answers LEFT JOIN calls USING (game_id) WHERE game_id = '{game_id}'\""
            )
        return cls(store.folders()[0].plan_to_replay(), rows[0], calls)

    @property
    def id(self) -> str:
        return f"{self.plan.run}.{self.row['number']}"

    @property
    def section(self) -> Section:
        section: Section = self.plan.sections[self.row["section"]]
        return section

    @property
    def players(self) -> list[str]:
        return list(self.row["players"])

    @property
    def rewards(self) -> list[float]:
        return list(self.row["rewards"])

    @property
    def truncated(self) -> bool:
        """Whether the game was stopped at its limit of moves."""
        return bool(self.row["truncated"])

    @cached_property
    def scoring(self) -> Scoring:
        scoring = stored_scoring(self.section)
        if scoring.game.version != self.section.rules:
            raise UsageError(
                f"{self.id} was played under the rules of release {self.plan.release}."
            )
        return scoring

    @cached_property
    def grades(self) -> dict[int, Grade]:
        """By the number of the move. Format 1 did not name the best move."""
        earlier = {
            number: Grade(step["regret"], "")
            for number, step in enumerate(self.row["steps"] or ())
            if step["regret"] is not None
        }
        stored = self.row["grades"] or ()
        return earlier | {each["move"]: Grade(each["regret"], each["best"]) for each in stored}

    @property
    def regret_unit(self) -> str:
        units = (metric.unit for metric in self.section.metrics if metric.name == REGRET.name)
        return next(units, "") or (grader.unit if (grader := self.scoring.grader) else "")

    def replay(self, listener: Listener | None = None, grade: bool = False) -> GameEnv:
        """The env at the game's end. `grade` also grades the moves that were stored without."""
        row, env, listener = self.row, GameEnv(self.scoring.game), listener or Listener()
        if not (row["counted"] or replays(row, env, self.scoring)):
            raise UsageError(
                f"{self.id} does not follow from its seed and moves, so it cannot be replayed and"
                " counts in no result. Its rows can still be read with llm-envs sql."
            )
        grades = self._all_grades() if grade else self.grades
        deal(env, row)
        listener.dealt(env)
        for index, stored in enumerate(stored_moves(row)):
            told = row["steps"][index] if row["steps"] else {}
            move = stored if isinstance(stored, Move) else Move(stored)
            move = replace(move, name=told.get("name") or "")
            agent = env.agent_selection
            observation, seat = env.observe(agent), env.possible_agents.index(agent)
            env.step(move)
            decision = self._decision(move, told)
            listener.moved(PlayedMove.of(env, seat, move, observation, decision, grades.get(index)))
        return env

    def _all_grades(self) -> dict[int, Grade]:
        """For the seats that the run measured or, if it measured none, for all."""
        row, grades = self.row, dict(self.grades)
        if not (grader := self.scoring.grader):
            return grades
        seats = [each["seat"] for each in row["measures"]] or range(len(self.players))
        fallbacks = {number for number, step in enumerate(row["steps"] or ()) if step["fault"]}
        env, moves = GameEnv(self.scoring.game, text=False), stored_moves(row)
        deal(env, row)
        deadline = None
        for number, observation in gradable_moves(env, moves, seats, fallbacks):
            if number not in grades and (grade := grader.grade(observation, moves[number])):
                grades[number] = grade
                # Counted from the first grade, which may have had to compile.
                deadline = deadline or time.thread_time() + _GRADING_SECONDS
                if time.thread_time() > deadline:
                    break
        return grades

    @cached_property
    def _calls_by_decision(self) -> Mapping[tuple[int, int], list[dict[str, Any]]]:
        grouped = defaultdict(list)
        for call in self.calls:
            grouped[call["seat"], call["decision"]].append(call)
        return grouped

    def _decision(self, move: Move, told: Mapping[str, Any]) -> Decision | None:
        if told.get("decision") is None:
            return None
        calls = self._calls_by_decision[told["seat"], told["decision"]]
        if numbers := told.get("attempts"):
            # A subclass of LLMPolicy may have made other calls too, which did not lead to the move.
            calls = [call for number in numbers for call in calls if call["attempt"] == number]
        verdicts: Iterable[dict[str, Any]] = chain(told["rejections"], repeat({}))
        attempts = tuple(
            Attempt(call["messages"], stored_completion(call), **verdict)
            for call, verdict in zip(calls, verdicts, strict=False)
        )
        return Decision(move, told["reasoning"], attempts, json.loads(told["notes"] or "{}"))
