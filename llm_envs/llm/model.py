"""What a model is asked, what it answers, and how it can fail."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Message: TypeAlias = dict[str, str]
Output: TypeAlias = Literal["legal_moves", "json", "prose"]
Ending: TypeAlias = Literal["complete", "cut_off", "refused"]


class ModelError(RuntimeError):
    """The model cannot be used now. This is never a move, and never a loss."""


class NoSuchModel(ModelError):
    """The provider does not know the model's name."""


def strip_surrogates(text: str) -> str:
    """Half an emoji, as from a reply that was cut off, can be neither sent nor stored."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    schema: dict[str, Any] | None = None
    max_tokens: int | None = None
    """In place of the model's own cap."""

    @property
    def likely_tokens(self) -> int:
        """The prompt's length, at the four bytes a token that is usual for English."""
        return sum(len(each["content"].encode(errors="replace")) // 4 + 4 for each in self.messages)


@dataclass(frozen=True)
class Completion:
    text: str
    ending: Ending = "complete"
    reasoning: str = ""
    """What the provider returned apart from the text."""
    model: str = ""
    """The name in the provider's response."""
    input_tokens: int | None = None
    """Those read from the provider's cache included."""
    output_tokens: int | None = None
    cached_tokens: int = 0
    cost: float | None = None
    """In US dollars; None if it is not known."""
    seconds: float = 0.0
    constrained: bool = False
    """Whether the request that was answered carried a schema."""

    def __post_init__(self) -> None:
        for name in ("text", "reasoning", "model"):
            object.__setattr__(self, name, strip_surrogates(getattr(self, name)))


class Model(ABC):
    output: Output = "prose"
    """The schema that the model takes: one that lists the legal moves, a fixed one, or none."""

    @abstractmethod
    async def complete(self, request: Request) -> Completion:
        """The model's reply, or ModelError."""

    async def close(self) -> None:  # noqa: B027
        """Release any connections. The model can still be used afterwards."""
