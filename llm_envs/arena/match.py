"""Playing one game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import IllegalMove
from llm_envs.core.moves import Action
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Turn
from llm_envs.core.seeds import derive
from llm_envs.wrappers import Decision, LLMPolicy

_NO_NOTES: Mapping[str, Any] = {}


class Played(NamedTuple):
    """By seat."""

    rewards: list[float]
    decisions: list[list[Decision]]
    """Those for which a model was asked."""


async def play_game(
    env: GameEnv, policies: Sequence[Policy], seed: int, watch: Callable[[Turn], None]
) -> Played:
    """Play a freshly dealt game. The policies' random choices follow from `seed` alone."""
    for seat, policy in enumerate(policies):
        policy.seed(derive(seed, "seat", seat))
        policy.reset()
    seats = {agent: seat for seat, agent in enumerate(env.possible_agents)}
    models = {seat: each for seat, each in enumerate(policies) if isinstance(each, LLMPolicy)}
    played = Played([0.0] * len(policies), [[] for _ in policies])

    while env.agents:
        seat = seats[env.agent_selection]
        observation, reward, terminated, _, _ = env.last()
        assert observation is not None
        played.rewards[seat] += reward
        if terminated:
            env.step(None)
            continue
        action: Action
        if seat in models:
            decision = await models[seat].decide(observation)
            action, own, notes = decision.move, decision.fault is None, decision.notes
            if decision.attempts:
                played.decisions[seat].append(decision)
        else:
            action, own, notes = policies[seat].act(observation), True, _NO_NOTES
        try:
            env.step(action)
        except IllegalMove as error:
            raise IllegalMove(f"{type(policies[seat]).__name__}: {error}") from None
        watch(Turn(seat, observation, action, policies[seat], own, notes))
    return played
