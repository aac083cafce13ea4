"""The dialogue that gets one move from a model: ask, read, ask again, fall back.

It does no I/O. Its caller sends `request` to a model and hands the answer to `hear`, until there
is a `decision`. So `eval` awaits a provider, a text env returns to its trainer between the two, and
a trainer may keep many dialogues waiting for one batch of generations.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from llm_envs.core.errors import InvalidReply, UsageError
from llm_envs.core.moves import Move
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import Fault, Wording
from llm_envs.llm import CallId, Completion, Message, Request
from llm_envs.llm.model import strip_surrogates
from llm_envs.wrappers import prompt
from llm_envs.wrappers.parsing.json_reply import is_one_object
from llm_envs.wrappers.parsing.reply import Reading, read_reply
from llm_envs.wrappers.parsing.thinking import split_thinking

RETRIES = 2
_ECHOED_CHARACTERS = 500

ChooseAction: TypeAlias = Callable[[Array], int]
"""Draws one of the legal actions that it is given."""


@dataclass
class Attempt:
    """One call to a model, with the verdict on its reply."""

    messages: list[Message]
    completion: Completion
    fault: Fault | None = None
    """Why the reply gave no legal move."""
    problem: str = ""
    """What was wrong, in words for the model. Without a fault, it is about a private field."""
    call_id: CallId | None = None
    """Which of a run's stored calls this is."""


@dataclass
class Decision:
    """A move, and how its player came to it."""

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
    def played(self) -> Attempt | None:
        """The attempt that gave the move, or None for a forced move or a fallback."""
        for attempt in reversed(self.attempts):
            # A legal move that was asked for again stands if no later reply can be used.
            if not attempt.fault and (attempt.problem or attempt is self.attempts[-1]):
                return attempt
        return None

    @property
    def fault(self) -> Fault | None:
        """Why the move is a fallback, or None if it is the model's own."""
        return self.attempts[-1].fault if self.attempts and not self.played else None


class Dialogue:
    """The exchange about one observation. It needs no env, so the position may be a stored one.

    `ask` makes the first request, and is not called for a forced move. Each retry adds the rejected
    reply and the reason to the end of that chat.
    """

    request: Request
    """What to send next, while there is no decision."""
    last_move: Move | None = None
    """The legal move of the latest reply, if it gave one."""

    def __init__(
        self,
        wording: Wording,
        observation: Observation,
        ask: Callable[[Observation], Request],
        choose: ChooseAction,
        retries: int = RETRIES,
    ) -> None:
        self._wording, self.observation = wording, observation
        self._choose, self._retries = choose, retries
        self._attempts: list[Attempt] = []
        self._usable: Reading | None = None
        self.decision: Decision | None = None
        if prompt.is_forced(wording, observation):
            only_action = observation["action_mask"].argmax()
            self.decision = Decision(_named_move(wording, observation, int(only_action)))
        else:
            self.request = ask(observation)

    def hear(self, completion: Completion) -> Attempt:
        """Take in the reply to `request`, and either decide or make the next request."""
        attempt, reading = read_completion(
            self._wording, self.observation, self.request.messages, completion
        )
        self._attempts.append(attempt)
        self.last_move = reading.move if reading else None
        self._usable = reading or self._usable
        if (attempt.fault or attempt.problem) and len(self._attempts) <= self._retries:
            self._ask_again(attempt)
        elif usable := self._usable:
            attempts = tuple(self._attempts)
            self.decision = Decision(usable.move, usable.reasoning, attempts, usable.notes)
        else:
            move = fallback_move(self._wording, self.observation, self._choose)
            self.decision = Decision(move, attempts=tuple(self._attempts))
        return attempt

    def _ask_again(self, rejected: Attempt) -> None:
        fault = rejected.fault or "invalid"
        correction = prompt.correction(self._wording, self.observation, fault, rejected.problem)
        self.request = with_correction(self.request, rejected.completion, correction)


def checked_retries(retries: int) -> int:
    if not isinstance(retries, int | Integral) or retries < 0:
        raise UsageError(f"retries is a whole number, 0 or more, not {retries!r}.")
    return int(retries)


def with_correction(request: Request, rejected: Completion, correction: str) -> Request:
    """The request again, with its rejected reply and the reason at the end of the chat."""
    answer, _ = split_thinking(rejected.text)
    messages = [
        *request.messages,
        {"role": "assistant", "content": answer[:_ECHOED_CHARACTERS] or "(no answer)"},
        {"role": "user", "content": correction},
    ]
    return replace(request, messages=messages)


def read_completion(
    wording: Wording, observation: Observation, messages: list[Message], completion: Completion
) -> tuple[Attempt, Reading | None]:
    """The verdict on a model's reply, and its reading if it gives a legal move."""
    if completion.ending == "refused":
        problem = "It made no move. This is only a game."
        return Attempt(messages, completion, "refused", problem), None
    # Under a schema, some servers pad a finished object with spaces up to the cap.
    if completion.ending == "cut_off" and not is_one_object(completion.text):
        return Attempt(messages, completion, "cut_off", "It was cut off: be shorter."), None
    try:
        reading = read_reply(completion.text, wording, observation)
    except InvalidReply as error:
        return Attempt(messages, completion, "invalid", strip_surrogates(str(error))), None
    if completion.reasoning:
        reasoning = "\n".join(filter(None, (completion.reasoning, reading.reasoning)))
        reading = replace(reading, reasoning=reasoning)
    return Attempt(messages, completion, problem=strip_surrogates(reading.problem)), reading


def fallback_move(wording: Wording, observation: Observation, choose: ChooseAction) -> Move:
    """The move for a player who gives none: the game's own choice, or else a random legal one."""
    if move := wording.fallback(observation):
        return move
    legal = np.flatnonzero(observation["action_mask"])
    return _named_move(wording, observation, int(choose(legal)))


def _named_move(wording: Wording, observation: Observation, action: int) -> Move:
    return Move(action, name=wording.move_name(action, observation))
