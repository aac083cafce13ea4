"""What a model is asked, what it answers, and how it can fail."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

Message: TypeAlias = dict[str, str]
Output: TypeAlias = Literal["legal_moves", "json", "prose"]
Ending: TypeAlias = Literal["complete", "cut_off", "refused", "lost"]
"""`lost` is a request that may be billed but brought no reply. No game ever sees one."""


class ModelError(RuntimeError):
    """The model cannot be used now. This is never a move, and never a loss."""


class NoSuchModel(ModelError):
    """The provider does not know the model's name."""


def strip_surrogates(text: str) -> str:
    """The text without any half of an emoji, which can be neither sent nor stored."""
    return text if text.isascii() else text.encode(errors="replace").decode()


class CallId(NamedTuple):
    """Where a call stands among one seat's calls in one game."""

    decision: int
    """The serial number among the seat's decisions that made a call."""
    attempt: int
    """The serial number of the call within that decision."""


FIRST_CALL = CallId(0, 0)


# Every turn makes one of each of these, and a frozen class takes several times as long to make.
@dataclass
class Request:
    """A chat for a model to answer."""

    messages: list[Message]
    schema: dict[str, Any] | None = None
    max_tokens: int | None = None
    """A cap on the reply, in place of the model's own."""
    call_id: CallId = FIRST_CALL
    """For a run's journal. It is never sent."""
    growing: str = ""
    """The start of a user message that later requests will begin with too, for a cache."""

    @property
    def likely_tokens(self) -> int:
        """The prompt's length, at the four bytes a token that is usual for English."""
        return sum(len(each["content"].encode(errors="replace")) // 4 + 4 for each in self.messages)


@dataclass(unsafe_hash=True)
class Completion:
    """A model's reply to one request, and what it cost."""

    text: str
    ending: Ending = "complete"
    reasoning: str = ""
    """The thinking that the provider returned apart from the text."""
    model: str = ""
    """The name in the provider's response."""
    input_tokens: int | None = None
    """The whole prompt, with what was read from or written to the provider's cache."""
    output_tokens: int | None = None
    """The whole reply, with its thinking."""
    cached_tokens: int = 0
    cost: float | None = None
    """In US dollars; None if it is not known."""
    seconds: float = 0.0
    constrained: bool = False
    """Whether the request that was answered carried a schema."""
    reasoning_tokens: int | None = None
    cache_write_tokens: int = 0
    service_tier: str = ""
    host: str = ""
    """Who ran the model, where a router such as OpenRouter says so."""
    error: str = ""
    """What the server sent in place of a usable reply."""
    attempt: int | None = None
    """The `CallId.attempt` that a run stored this reply under."""

    def __post_init__(self) -> None:
        for name in ("text", "reasoning", "model", "service_tier", "host", "error"):
            if (value := getattr(self, name)) and isinstance(value, str) and not value.isascii():
                setattr(self, name, strip_surrogates(value))


Send: TypeAlias = Callable[[Request], Awaitable[Completion]]
Meter: TypeAlias = Callable[[Request, Send], Awaitable[Completion]]
"""Sends one request with the given function, and accounts for what it costs."""


class Model(ABC):
    """Anything that answers chats."""

    output: Output = "prose"
    """The schema that the model takes: one that lists the legal moves, a fixed one, or none."""

    @abstractmethod
    async def complete(self, request: Request) -> Completion:
        """The model's reply, or ModelError."""

    async def complete_metered(self, request: Request, meter: Meter) -> Completion:
        """The model's reply, with every request for it, retries too, sent through `meter`."""
        return await meter(request, self.complete)

    async def close(self) -> None:  # noqa: B027
        """Release any connections. The model can still be used afterwards."""
