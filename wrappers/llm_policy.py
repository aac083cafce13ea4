"""A language model as a policy."""

from abc import abstractmethod
from pathlib import Path
from types import TracebackType
from typing import Self, TypeAlias

from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game, HasGame
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.types import Observation
from llm_envs.llm import ChatFunction, FunctionModel, Model, ModelConfig, Request, connect, loop
from llm_envs.wrappers.dialogue import RETRIES, Dialogue
from llm_envs.wrappers.dialogue import Attempt as Attempt
from llm_envs.wrappers.dialogue import Decision as Decision
from llm_envs.wrappers.memory import Memories
from llm_envs.wrappers.prompt import Prompter, without_prompt
from llm_envs.wrappers.template import Template

ModelLike: TypeAlias = str | ModelConfig | Model | ChatFunction


class AsyncPolicy(Policy):
    """A policy whose answer is awaited, so that other seats and games go on meanwhile."""

    reads = "text"
    last_decision: Decision | None = None
    """The decision behind the latest `act`, for a caller who wants more than the move."""

    @abstractmethod
    async def decide(self, observation: Observation) -> Decision: ...

    def act(self, observation: Observation) -> Move:
        self.last_decision = loop.run(self.decide(observation))
        return self.last_decision.move


def as_model(model: ModelLike) -> Model:
    if isinstance(model, str):
        model = ModelConfig.named(model)
    if isinstance(model, ModelConfig):
        return connect(model)
    return model if isinstance(model, Model) else FunctionModel(model)


class LLMPolicy(AsyncPolicy):
    """Plays by asking `model`: "PROVIDER:MODEL", a ModelConfig, or a function of the messages.

    A subclass may override `request`, to change the prompt, or `decide`, to ask in another way.
    Use it in a `with` block, or call `close`, to release a server's connections.
    """

    retries = RETRIES
    """How often an unusable reply is asked for again."""

    def __init__(
        self,
        model: ModelLike,
        env: HasGame | Game,
        seed: int | None = None,
        *,
        personality: str | None = None,
        template: str | Path | None = None,
        memory: bool | None = None,
        speech: bool = True,
        config: ModelConfig | None = None,
    ) -> None:
        """`config` has the prompt's settings, where `model` is a client that does not."""
        super().__init__(env if isinstance(env, Game) else env.game, seed)
        self.model = as_model(model)
        self.memory, self._max_transcript = memory, None
        config = config or getattr(self.model, "config", None)
        if isinstance(config, ModelConfig):
            personality, template = personality or config.personality, template or config.template
            self.memory = config.memory if memory is None else memory
            self._max_transcript = config.max_transcript
        self.personality, self.template = personality, Template(template)
        self.set_speech(speech)
        self._memories = Memories()

    def set_speech(self, speech: bool) -> None:
        """Say whether the model is asked to speak, which is wasted where nobody reads it."""
        self.wording = self.game.wording.for_player(speech, self.memory)
        template, limit = self.template.text, self._max_transcript
        self._prompter = Prompter(self.wording, self.personality, template, limit)

    def reset(self) -> None:
        """Forget the last game."""
        self._memories = Memories()

    def request(self, observation: Observation) -> Request:
        """What the model is first asked."""
        seen = without_prompt(self.game.wording, observation)
        return self._prompter.request(self._memories.recalled(seen), self.model.output)

    async def decide(self, observation: Observation) -> Decision:
        """The model's move, or a fallback after its retries.

        Raises ModelError if the model cannot be reached, and never plays for it then.
        """
        self.last_decision = await self._decide(observation)
        return self.last_decision

    def close(self) -> None:
        loop.run(self.model.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    async def _decide(self, observation: Observation) -> Decision:
        if "text" not in observation or not observation["action_mask"].any():
            raise UsageError("An LLM policy needs the observation, with text, of a seat to move.")
        dialogue = Dialogue(self.wording, observation, self.request, self.rng.choice, self.retries)
        while dialogue.decision is None:
            dialogue.hear(await self.model.complete(dialogue.request))
        self._memories.keep(self.wording, observation, dialogue.decision.notes)
        return dialogue.decision
