"""Asking a player a graded position, and writing its answer down as a row of the store."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

from llm_envs.arena.plan.players import Player
from llm_envs.arena.plan.positions import BEST_MOVE, SCORE, score_name
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.run.referee import Official, PlayedGame, written_moves, written_step
from llm_envs.arena.store.steps import PlayedMove, fault_measures
from llm_envs.baselines.uniform import Random
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import IllegalMove
from llm_envs.core.moves import Action, Move, as_move
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import REGRET, Measure, Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording
from llm_envs.llm import Model
from llm_envs.positions.position import Mark, Position, grader_of
from llm_envs.wrappers.calls import CallRecorder
from llm_envs.wrappers.game_loop import decide
from llm_envs.wrappers.llm_policy import AsyncPolicy, LLMPolicy


class Examiner(Official):
    """Asks single positions. A match's deal is the number of its position."""

    def __init__(self, scoring: Scoring, players: Mapping[str, Player]) -> None:
        self._scoring, self._players = scoring, players
        self._env = GameEnv(scoring.game)
        self._scripted = lru_cache(None)(lambda name: players[name].policy(scoring.game))

    async def play(
        self, match: Match, client_for: Callable[[Match, int], Model] | None = None
    ) -> PlayedGame:
        position, env = match.position, self._env
        assert position is not None
        policy = self._policy(match, client_for)
        env.text = policy.reads == "text"
        observation = position.replay(env)
        policy.seed(derive(position.seed, "answer", match.deal))
        policy.reset()
        if isinstance(policy, AsyncPolicy):
            _, action, decision = await decide(policy, observation)
        else:
            action, decision = policy.act(observation), None

        if decision and decision.fault:
            move, mark, is_best = as_move(action), position.worst_mark, 0.0
        elif type(policy) is Random:  # Its mean is known, and is the score's zero.
            move, mark, is_best = as_move(action), position.random_mark, position.chance_of_best
        else:
            move = self._whole_move(action, observation, policy)
            mark = position.mark(move, observation, self._scoring)
            is_best = float(mark.reward == 1)

        step = PlayedMove.of(env, 0, move, observation, decision)
        measures = _measures(position, mark, is_best) | fault_measures([step]).get(0, {})
        row = {
            "number": match.number,
            "section": match.section,
            "deal": match.deal,
            "seed": position.seed,
            "subject": 0,
            "players": match.players,
            "parts": [(position.role, position.role)],
            "rewards": [mark.reward],
            "question": {"kind": position.kind, "role": position.role},
            "grades": [{"move": 0, "seat": 0, "regret": mark.regret, "best": position.best}],
            "steps": [written_step(step)],
            "finished_at": time.time(),
        }
        return PlayedGame(self._scoring, row | written_moves([move]), {0: measures}, None)

    def _policy(self, match: Match, client_for: Callable[[Match, int], Model] | None) -> Policy:
        player = self._players[match.players[0]]
        if not (client_for and player.model):
            scripted: Policy = self._scripted(player.name)
            return scripted
        policy = player.policy(self._scoring.game, CallRecorder(client_for(match, 0)))
        if isinstance(policy, LLMPolicy):
            policy.retries = 0  # One call gives one answer.
        return policy

    def _whole_move(self, action: Action, observation: Observation, policy: Policy) -> Move:
        """Play the action, which checks it, and give it the name that the position's values use."""
        env, move = self._env, as_move(action)
        try:
            env.step(action)
            # A policy may answer a puzzle one question at a time.
            is_puzzle = isinstance(env.game.wording, FreeformWording)
            while is_puzzle and not env.over and not isinstance(policy, AsyncPolicy):
                more = as_move(policy.act(env.observe(env.agent_selection)))
                env.step(more)
                move = replace(move, then=(*move.then, more.action, *more.then), name="")
        except IllegalMove as error:
            raise IllegalMove(f"{type(policy).__name__}: {error}") from None
        silent = replace(move, say="")
        for listed in grader_of(self._scoring).candidates(observation):
            if listed == silent:
                return replace(move, name=listed.name)
        return move


def _measures(position: Position, mark: Mark, is_best: float) -> dict[str, Measure]:
    # Pooled, this is the share of the way from a random move to the best.
    score = mark.reward - position.chance, 1 - position.chance
    return {
        SCORE: score,
        BEST_MOVE: is_best,
        REGRET.name: mark.regret,
        score_name("kind", position.kind): score,
        score_name("role", position.role): score,
    }
