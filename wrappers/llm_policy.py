"""A language model as a policy, with what happens when it misbehaves."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeAlias

import numpy as np

from llm_envs.core.errors import InvalidReply, UsageError
from llm_envs.core.game import Game, HasGame
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.types import Observation
from llm_envs.core.wording import Fault as Fault
from llm_envs.core.wording import FreeformWording
from llm_envs.llm import (
    ChatFunction,
    Completion,
    FunctionModel,
    Message,
    Model,
    ModelConfig,
    Request,
    connect,
    loop,
)
from llm_envs.llm.model import strip_surrogates
from llm_envs.wrappers import personalities, prompt
from llm_envs.wrappers.parsing.json_reply import is_one_object
from llm_envs.wrappers.parsing.reply import Reading, read_reply
from llm_envs.wrappers.parsing.thinking import split_thinking
from llm_envs.wrappers.template import Template

RETRIES = 2
_ECHOED_CHARACTERS = 500

ModelLike: TypeAlias = str | ModelConfig | Model | ChatFunction


@dataclass(frozen=True)
class Attempt:
    messages: list[Message]
    completion: Completion
    fault: Fault | None = None
    problem: str = ""


@dataclass(frozen=True)
class Decision:
    move: Move
    reasoning: str = ""
    attempts: tuple[Attempt, ...] = ()
    """Empty for a forced move, which costs no call."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """The reply's private fields."""

    @property
    def seconds(self) -> float:
        return sum(attempt.completion.seconds for attempt in self.attempts)

    @property
    def fault(self) -> Fault | None:
        """Why the move is a fallback, or None if it is the model's own."""
        return self.attempts[-1].fault if self.attempts else None


class AsyncPolicy(Policy):
    """A policy whose answer is waited for, so that other seats and games go on meanwhile."""

    reads = "text"
    last_decision: Decision | None = None

    @abstractmethod
    async def decide(self, observation: Observation) -> Decision: ...

    def act(self, observation: Observation) -> Move:
        return loop.run(self.decide(observation)).move


def as_model(model: ModelLike) -> Model:
    if isinstance(model, str):
        model = ModelConfig.named(model)
    if isinstance(model, ModelConfig):
        return connect(model)
    return model if isinstance(model, Model) else FunctionModel(model)


class LLMPolicy(AsyncPolicy):
    """`model` is "PROVIDER:MODEL", a ModelConfig, or any function from messages to text.

    Use it in a `with` block, or call `close`, to release a server's connections.
    """

    def __init__(
        self,
        model: ModelLike,
        env: HasGame | Game,
        seed: int | None = None,
        *,
        personality: str | None = None,
        template: str | Path | None = None,
    ) -> None:
        super().__init__(env if isinstance(env, Game) else env.game, seed)
        if isinstance(model, ModelConfig):
            personality, template = personality or model.personality, template or model.template
        self.personality, self.template = personality, Template(template)
        if personality and "personality" not in self.template.fields:
            raise UsageError("The player has a personality, but its template no {personality}.")
        wording = self.game.wording
        self._instructions = prompt.instructions(wording)
        self._fixed_parts = {
            "rules": wording.rules,
            "reply_format": prompt.reply_format(wording),
            "personality": personalities.describe(personality),
        }
        self.model = as_model(model)

    async def decide(self, observation: Observation) -> Decision:
        """Raises ModelError if the model cannot be reached, and never plays for it then."""
        self.last_decision = await self._decide(observation)
        return self.last_decision

    def close(self) -> None:
        loop.run(self.model.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    async def _decide(self, observation: Observation) -> Decision:
        wording = self.game.wording
        legal = np.flatnonzero(observation["action_mask"])
        if "text" not in observation or not len(legal):
            raise UsageError("An LLM policy needs the observation, with text, of a seat to move.")
        if prompt.is_forced(wording, observation):
            return Decision(self._named(int(legal[0]), observation))

        request = self.request(observation)
        attempts: list[Attempt] = []
        while len(attempts) <= RETRIES:
            completion = await self.model.complete(request)
            outcome = self._read(completion, observation)
            if isinstance(outcome, Reading):
                reasoning = "\n".join(filter(None, (completion.reasoning, outcome.reasoning)))
                attempts.append(Attempt(request.messages, completion))
                return Decision(outcome.move, reasoning, tuple(attempts), outcome.notes)
            attempts.append(Attempt(request.messages, completion, *outcome))
            correction = prompt.correction(wording, observation, *outcome)
            request = _asked_again(request, completion, correction)
        move = wording.fallback(observation) or self._named(self.rng.choice(legal), observation)
        return Decision(move, attempts=tuple(attempts))

    def request(self, observation: Observation) -> Request:
        """What the model is first asked."""
        wording, position = self.game.wording, observation["text"]
        question = prompt.question(wording, observation)
        if position.startswith(self._instructions):  # It came through TextWrapper.
            position = position.removeprefix(self._instructions).removesuffix(question.rstrip())
        turn = {"position": position.strip(), "question": question}
        messages = self.template.messages(self._fixed_parts | turn)
        if self.model.output == "prose" or isinstance(wording, FreeformWording):
            return Request(messages)
        return Request(
            messages, prompt.schema(wording, observation, self.model.output == "legal_moves")
        )

    def _read(
        self, completion: Completion, observation: Observation
    ) -> Reading | tuple[Fault, str]:
        if completion.ending == "refused":
            return "refused", "It made no move. This is only a game."
        # Under a schema, some servers pad a finished object with spaces up to the cap.
        if completion.ending == "cut_off" and not is_one_object(completion.text):
            return "cut_off", "It was cut off: be shorter."
        try:
            return read_reply(completion.text, self.game.wording, observation)
        except InvalidReply as error:
            return "invalid", strip_surrogates(str(error))

    def _named(self, action: int, observation: Observation) -> Move:
        return Move(int(action), name=self.game.wording.move_name(int(action), observation))


def _asked_again(request: Request, completion: Completion, correction: str) -> Request:
    answer = split_thinking(completion.text)[0][:_ECHOED_CHARACTERS] or "(no answer)"
    exchange = [{"role": "assistant", "content": answer}, {"role": "user", "content": correction}]
    return replace(request, messages=[*request.messages, *exchange])
