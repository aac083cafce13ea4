"""The loop that plays a game's seats in turn, for the arena and the single-seat envs."""

import asyncio
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import IllegalMove
from llm_envs.core.moves import Action, Move
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Turn
from llm_envs.core.types import Observation
from llm_envs.wrappers.calls import CallRecorder
from llm_envs.wrappers.dialogue import Decision
from llm_envs.wrappers.llm_policy import AsyncPolicy, LLMPolicy

Watcher: TypeAlias = Callable[[Turn, Decision | None], None]
"""Is shown each move of a policy, with its decision if a model or a person made it."""

_NO_NOTES: Mapping[str, Any] = {}


class ChosenMove(NamedTuple):
    """A paused seat's move, with what it was chosen from."""

    observation: Observation
    action: Action
    decision: Decision | None = None


class GameLoop:
    """Plays a freshly dealt game, and hands control back whenever a seat in `paused` is to move.

    The caller finds that seat's move, by awaiting a model or returning to a learner, and gives
    it to the next `advance`. A seat without a policy is always paused.
    """

    def __init__(
        self,
        env: GameEnv,
        policies: Sequence[Policy | None],
        paused: Container[int] = (),
        watch: Watcher | None = None,
    ) -> None:
        self._env, self._policies, self._paused, self._watch = env, policies, paused, watch
        self._collected = [0.0] * len(policies)

    def advance(self, chosen: ChosenMove | None = None) -> int | None:
        """Play `chosen`, then on to the next paused seat. Returns it, or None at the game's end."""
        env, policies, paused, watch = self._env, self._policies, self._paused, self._watch
        agents, collected = env.possible_agents, self._collected
        while not env.over:
            agent = env.agent_selection
            seat = agents.index(agent)
            policy = policies[seat]
            if chosen:
                (observation, action, decision), chosen = chosen, None
            elif policy is None or seat in paused:
                return seat
            else:
                observation = env.observe(agent)
                action, decision = policy.act(observation), None
            earned = env._cumulative_rewards[agent]  # The env clears this when the seat moves.
            try:
                env.step(action)
            except IllegalMove as error:
                if policy is None:
                    raise
                raise IllegalMove(f"{type(policy).__name__}: {error}") from None
            collected[seat] += earned
            if watch and policy:
                own = decision is None or decision.fault is None
                notes = decision.notes if decision else _NO_NOTES
                watch(Turn(seat, observation, action, policy, own, notes), decision)
        return None

    def reward(self, seat: int) -> float:
        """What the seat has been paid so far, any reward at the deal included."""
        env = self._env
        return self._collected[seat] + env._cumulative_rewards[env.possible_agents[seat]]


async def play_game(
    env: GameEnv,
    policies: Sequence[Policy],
    seed: int,
    watch: Watcher | None = None,
    before_move: Callable[[], Awaitable[None]] | None = None,
) -> list[float]:
    """Play a freshly dealt game to its end or its limit of moves, and return each seat's reward.

    The policies' random choices follow from `seed` alone.
    """
    paused = []
    for seat, policy in enumerate(policies):
        policy.seed(seed + seat)
        policy.reset()
        # `isinstance` is slow for an abstract class, and a baseline's whole game is short.
        if before_move or AsyncPolicy in type(policy).__mro__:
            paused.append(seat)
    game = GameLoop(env, policies, paused, watch)
    chosen: ChosenMove | None = None
    decided: dict[int, ChosenMove] = {}
    while (on_turn := game.advance(chosen)) is not None:
        if before_move:
            await before_move()
        if isinstance(policies[on_turn], AsyncPolicy):
            if on_turn not in decided:
                decided = await _ask_together(env, policies, on_turn)
            chosen = decided.pop(on_turn)
        else:
            observation = env.observe(env.agent_selection)
            chosen = ChosenMove(observation, policies[on_turn].act(observation))
    return list(map(game.reward, range(len(policies))))


async def _ask_together(
    env: GameEnv, policies: Sequence[Policy], on_turn: int
) -> dict[int, ChosenMove]:
    """The decision of the seat on turn and, in a vote, those of all the models that vote."""
    asked = {}
    for seat, (agent, policy) in enumerate(zip(env.possible_agents, policies, strict=True)):
        is_waiting_model = isinstance(policy, LLMPolicy) and env.waits_for(agent)
        if isinstance(policy, AsyncPolicy) and (seat == on_turn or is_waiting_model):
            asked[seat] = decide(policy, env.observe(agent))
    if len(asked) == 1:
        return {on_turn: await asked[on_turn]}
    # One failure must not abandon the other calls, which are being paid for.
    outcomes = await asyncio.gather(*asked.values(), return_exceptions=True)
    decided = {}
    for seat, outcome in zip(asked, outcomes, strict=True):
        if isinstance(outcome, BaseException):
            raise outcome
        decided[seat] = outcome
    return decided


async def decide(policy: AsyncPolicy, observation: Observation) -> ChosenMove:
    """A model's or a person's move, with the calls that led to it."""
    if type(policy).act is AsyncPolicy.act:
        decision = await policy.decide(observation)
    else:
        # The subclass's own `act` has the last word. It blocks while it waits for its model.
        action: Action = await asyncio.to_thread(policy.act, observation)
        decision = Decision(action if isinstance(action, Move) else Move(int(action)))
    if not isinstance(decision, Decision):
        name = type(policy).__name__
        raise IllegalMove(f"{name}.decide must return a Decision, not {decision!r}.")
    if isinstance(policy, LLMPolicy) and isinstance(policy.model, CallRecorder):
        decision = policy.model.finish(decision, policy.wording, observation)
    return ChosenMove(observation, decision.move, decision)
