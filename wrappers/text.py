"""The AEC wrapper that takes replies and gives prompts."""

from collections.abc import Iterable, Mapping
from typing import Any

from pettingzoo.utils.wrappers import BaseWrapper

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.moves import Action, Move
from llm_envs.core.types import Observation
from llm_envs.wrappers import prompt
from llm_envs.wrappers.memory import Memories
from llm_envs.wrappers.parsing.reply import Reading, read_reply


class TextWrapper(BaseWrapper[str, Observation, Any]):
    """A game for language models: `observation["text"]` is a prompt, and `step` takes a reply.

    The info of the agent to move has `legal_moves`, by their canonical names. `memory` turns on
    or off the private notes that a reply may leave for its seat's next turn.
    """

    env: GameEnv

    def __init__(self, env: GameEnv, memory: bool | None = None) -> None:
        if not getattr(env, "text", False) or isinstance(env, TextWrapper):
            raise UsageError("TextWrapper takes an env from llm_envs.make, without text=False.")
        super().__init__(env)
        self.game = env.game
        self._wording = env.game.wording.for_player(memory=memory)
        self._memories: Memories | None = None
        """None until a reply of this game has a private field."""
        self.instructions = prompt.instructions(self._wording)
        """How every prompt of this env begins."""
        self._cached: tuple[list[int | Move], int, Observation] | None = None
        """The game's list of moves, its length, and the observation of the agent then to move."""

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        env = self.env
        env.reset(seed, options)
        self._memories = None
        for info in env.infos.values():
            info["legal_moves"] = []
        self._list_legal_moves(env)

    def step(self, action: str | Action | None) -> None:
        """Play a reply or an action. An unusable reply raises InvalidReply and changes nothing."""
        env = self.env
        if action is None:
            env.step(None)
            return
        mover = env.agent_selection
        if isinstance(action, str):
            reading = self.read(action)
            seen = self._on_turn(env) if reading.notes else None
            env.step(reading.move)
            if seen:
                self._memories = self._memories or Memories()
                self._memories.keep(self._wording, seen, reading.notes)
        else:
            env.step(action)
        env.infos[mover] = {"legal_moves": []}
        self._list_legal_moves(env)

    def parse(self, reply: str) -> Move:
        """The move, with any speech, that the reply means for the agent to move."""
        return self.read(reply).move

    def read(self, reply: str) -> Reading:
        """Like `parse`, with the reply's private reasoning as well."""
        return read_reply(reply, self._wording, self._on_turn(self.env))

    def observe(self, agent: str) -> Observation:
        return self._as_prompt(self.env.observe(agent))

    def pending(self) -> dict[str, Observation]:
        return {agent: self._as_prompt(seen) for agent, seen in self.env.pending().items()}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        env = self.env
        _, reward, terminated, truncated, info = env.last(False)
        if not observe:
            return None, reward, terminated, truncated, info
        if env.over:
            return self.observe(env.agent_selection), reward, terminated, truncated, info
        seen = self._on_turn(env)
        # The caller may change the arrays, and the reply is still to be read against these.
        copied: Observation = {
            "observation": seen["observation"].copy(),
            "action_mask": seen["action_mask"].copy(),
            "text": seen["text"],
        }
        return self._as_prompt(copied), reward, terminated, truncated, info

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:  # type: ignore[override]
        # Through the wrapper, each turn would pay for two failed attribute look-ups.
        return self.env.agent_iter(max_iter)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self.env._repr_mimebundle_()

    def _as_prompt(self, observation: Observation) -> Observation:
        memories = self._memories
        turn = prompt.turn(
            self._wording, memories.recalled(observation) if memories else observation
        )
        observation["text"] = f"{self.instructions}\n\n{turn}"
        return observation

    def _on_turn(self, env: GameEnv) -> Observation:
        """The observation of the agent to move, made once for its info, prompt and reply."""
        moves, cached = env.moves, self._cached
        if not cached or cached[0] is not moves or cached[1] != len(moves):
            cached = self._cached = moves, len(moves), env.observe(env.agent_selection)
        return cached[2]

    def _list_legal_moves(self, env: GameEnv) -> None:
        if not env.over:
            moves = self._wording.legal_moves(self._on_turn(env))
            env.infos[env.agent_selection] = {"legal_moves": moves}
