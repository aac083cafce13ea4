"""The AEC wrapper that takes replies and gives prompts."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from pettingzoo.utils.wrappers import BaseWrapper

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.moves import Action, Move
from llm_envs.core.types import Observation
from llm_envs.wrappers import prompt
from llm_envs.wrappers.memory import Memories
from llm_envs.wrappers.parsing.reply import Reading, read_reply

_Last: TypeAlias = tuple[Any, float, bool, bool, dict[str, Any]]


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
        self._turns = _Turns(env, memory)
        self.instructions = self._turns.instructions
        """How every prompt of this env begins."""

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._turns.reset(seed, options)

    def step(self, action: str | Action | None) -> None:
        """Play a reply or an action. An unusable reply raises InvalidReply and changes nothing."""
        self._turns.step(action)

    def parse(self, reply: str) -> Move:
        """The move, with any speech, that the reply means for the agent to move."""
        return self.read(reply).move

    def read(self, reply: str) -> Reading:
        """Like `parse`, with the reply's private reasoning as well."""
        return read_reply(reply, self._turns.wording, self._turns.on_turn())

    def observe(self, agent: str) -> Observation:
        return self._turns.as_prompt(self.env.observe(agent))

    def pending(self) -> dict[str, Observation]:
        return {agent: self._turns.as_prompt(seen) for agent, seen in self.env.pending().items()}

    def last(self, observe: bool = True) -> _Last:
        return self._turns.last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:  # type: ignore[override]
        # Through the wrapper, each turn would pay for two failed attribute look-ups.
        return self.env.agent_iter(max_iter)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self.env._repr_mimebundle_()


class _Turns:
    """The wrapper's work at each turn. A wrapper's `__getattr__` slows every use of its `self`."""

    def __init__(self, env: GameEnv, memory: bool | None) -> None:
        self._env, self.wording = env, env.game.wording.for_player(memory=memory)
        self.instructions = prompt.instructions(self.wording)
        self._memories: Memories | None = None
        """None until a reply of this game has a private field."""
        self._seen: Observation
        """Of the agent to move. It is made once for its info, its prompt and its reply."""
        self._seen_in: list[int | Move] | None = None
        self._seen_after = 0
        """Its game, by the list of moves, and their number. The env may be stepped directly."""

    def reset(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        self._env.reset(seed, options)
        self._memories = None
        for info in self._env.infos.values():
            info["legal_moves"] = []
        self._list_legal_moves()

    def step(self, action: str | Action | None) -> None:
        env = self._env
        if action is None:
            env.step(None)
            return
        mover = env.agent_selection
        if isinstance(action, str):
            seen = self.on_turn()
            reading = read_reply(action, self.wording, seen)
            env.step(reading.move)
            if reading.notes:
                self._memories = self._memories or Memories()
                self._memories.keep(self.wording, seen, reading.notes)
        else:
            env.step(action)
        env.infos[mover] = {"legal_moves": []}
        self._list_legal_moves()

    def last(self, observe: bool) -> _Last:
        env = self._env
        if env.over or not observe:
            seen, reward, terminated, truncated, info = env.last(observe)
            return seen and self.as_prompt(seen), reward, terminated, truncated, info
        agent, kept = env.agent_selection, self.on_turn()
        # The caller may change the arrays, and the reply is still to be read against these.
        shown = {
            "observation": kept["observation"].copy(),
            "action_mask": kept["action_mask"].copy(),
            "text": self._prompt(kept),
        }
        return shown, env._cumulative_rewards[agent], False, False, env.infos[agent]

    def as_prompt(self, observation: Observation) -> Observation:
        observation["text"] = self._prompt(observation)
        return observation

    def on_turn(self) -> Observation:
        """The observation of the agent to move."""
        moves = self._env.moves
        if moves is self._seen_in and len(moves) == self._seen_after:
            return self._seen
        return self._observe_turn()

    def _observe_turn(self) -> Observation:
        env = self._env
        seen = self._seen = env.observe(env.agent_selection)
        self._seen_in, self._seen_after = env.moves, len(env.moves)
        return seen

    def _prompt(self, observation: Observation) -> str:
        if self._memories:
            observation = self._memories.recalled(observation)
        return f"{self.instructions}\n\n{prompt.turn(self.wording, observation)}"

    def _list_legal_moves(self) -> None:
        env = self._env
        if not env.over:
            moves = self.wording.legal_moves(self._observe_turn())
            env.infos[env.agent_selection] = {"legal_moves": moves}
