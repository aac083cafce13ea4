"""Playing one game."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import IllegalMove
from llm_envs.core.moves import Action
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Turn
from llm_envs.core.types import Observation
from llm_envs.wrappers.llm_policy import AsyncPolicy, Decision, LLMPolicy

_NO_NOTES: Mapping[str, Any] = {}


async def play_game(
    env: GameEnv,
    policies: Sequence[Policy],
    seed: int,
    watch: Callable[[Turn], None] | None = None,
    before_move: Callable[[], Awaitable[None]] | None = None,
) -> list[float]:
    """Play a freshly dealt game, and return each seat's reward.

    The policies' random choices follow from `seed` alone.
    """
    agents = env.possible_agents
    table = {}
    for seat, policy in enumerate(policies):
        policy.seed(seed + seat)
        policy.reset()
        table[agents[seat]] = seat, policy, AsyncPolicy in type(policy).__mro__
    rewards = [0.0] * len(agents)
    unpaid = env._cumulative_rewards
    decided: dict[str, tuple[Observation, Decision]] = {}

    while not env.terminations[agent := env.agent_selection]:
        seat, policy, is_awaited = table[agent]
        rewards[seat] += unpaid[agent]
        if before_move:
            await before_move()
        action: Action
        if is_awaited:
            decided = decided if agent in decided else await _ask_together(env, policies, seat)
            observation, decision = decided.pop(agent)
            action, own, notes = decision.move, decision.fault is None, decision.notes
        else:
            observation = env.observe(agent)
            action, own, notes = policy.act(observation), True, _NO_NOTES
        try:
            env.step(action)
        except IllegalMove as error:
            raise IllegalMove(f"{type(policy).__name__}: {error}") from None
        if watch:
            watch(Turn(seat, observation, action, policy, own, notes))
    return [reward + unpaid[agent] for reward, agent in zip(rewards, agents, strict=True)]


async def _ask_together(
    env: GameEnv, policies: Sequence[Policy], seat: int
) -> dict[str, tuple[Observation, Decision]]:
    """The decision of the seat on turn and, in a vote, those of all the models that vote."""
    asked = {
        agent: (policy, seen)
        for index, (agent, policy) in enumerate(zip(env.possible_agents, policies, strict=True))
        if isinstance(policy, AsyncPolicy)
        and (index == seat or (isinstance(policy, LLMPolicy) and env.waits_for(agent)))
        and (seen := env.observe(agent))
    }
    if len(asked) == 1:
        ((agent, (policy, seen)),) = asked.items()
        return {agent: (seen, await policy.decide(seen))}
    # One failure must not abandon the other calls, which are being paid for.
    waiting = (policy.decide(seen) for policy, seen in asked.values())
    decided = {}
    for agent, outcome in zip(
        asked, await asyncio.gather(*waiting, return_exceptions=True), strict=True
    ):
        if isinstance(outcome, BaseException):
            raise outcome
        decided[agent] = asked[agent][1], outcome
    return decided
