"""The AEC wrapper that takes replies and gives prompts."""

from collections.abc import Iterable, Mapping
from typing import Any

from pettingzoo.utils.wrappers import BaseWrapper

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.moves import Action, Move
from llm_envs.core.types import Observation
from llm_envs.wrappers import prompt
from llm_envs.wrappers.parsing.reply import Reading, read_reply


class TextWrapper(BaseWrapper[str, Observation, Any]):
    """`observation["text"]` is the whole prompt, and `step` takes a model's reply.

    The info of the agent to move has `legal_moves`, by their canonical names.
    """

    env: GameEnv

    def __init__(self, env: GameEnv) -> None:
        if not getattr(env, "text", False) or isinstance(env, TextWrapper):
            raise UsageError("TextWrapper takes an env from llm_envs.make, without text=False.")
        super().__init__(env)
        self.game = env.game
        self.instructions = prompt.instructions(env.game.wording)
        """How every prompt of this env begins."""
        self._cached: tuple[object, tuple[int, str], Observation] | None = None

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self.env.reset(seed=seed, options=options)
        self._begin_turn()

    def step(self, action: str | Action | None) -> None:
        """An unusable reply raises InvalidReply and changes nothing."""
        self.env.step(self.parse(action) if isinstance(action, str) else action)
        self._begin_turn()

    def parse(self, reply: str) -> Move:
        """The move, with any speech, that the reply means for the agent to move."""
        return self.read(reply).move

    def read(self, reply: str) -> Reading:
        """Like `parse`, with the reply's private reasoning as well."""
        return read_reply(reply, self.game.wording, self._on_turn())

    def observe(self, agent: str) -> Observation:
        return self._as_prompt(self.env.observe(agent))

    def pending(self) -> dict[str, Observation]:
        return {agent: self._as_prompt(seen) for agent, seen in self.env.pending().items()}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        _, reward, terminated, truncated, info = self.env.last(observe=False)
        if not observe:
            return None, reward, terminated, truncated, info
        seen = self._on_turn().copy()
        seen["observation"], seen["action_mask"] = (
            seen["observation"].copy(),
            seen["action_mask"].copy(),
        )
        return self._as_prompt(seen), reward, terminated, truncated, info

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:  # type: ignore[override]
        # Through the wrapper, each turn would pay for two failed attribute look-ups.
        return self.env.agent_iter(max_iter)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self.env._repr_mimebundle_()

    def _as_prompt(self, observation: Observation) -> Observation:
        turn = prompt.turn(self.game.wording, observation)
        observation["text"] = f"{self.instructions}\n\n{turn}"
        return observation

    def _on_turn(self) -> Observation:
        """The observation of the agent to move, made once for its info, prompt and reply."""
        env = self.env
        moment = len(env.moves), env.agent_selection
        if not self._cached or self._cached[0] is not env.moves or self._cached[1] != moment:
            self._cached = env.moves, moment, env.observe(env.agent_selection)
        return self._cached[2]

    def _begin_turn(self) -> None:
        env = self.env
        for agent in env.agents:
            env.infos[agent] = {"legal_moves": []}
        if env.agents:
            moves = self.game.wording.legal_moves(self._on_turn())
            env.infos[env.agent_selection]["legal_moves"] = moves
