"""What a model is asked, what it answers, and how it can fail."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Message: TypeAlias = dict[str, str]
Output: TypeAlias = Literal["legal_moves", "json", "prose"]
Ending: TypeAlias = Literal["complete", "cut_off", "refused"]


class ModelError(RuntimeError):
    """The model cannot be used now. This is never a move, and never a loss."""


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    ending: Ending = "complete"
    reasoning: str = ""
    """What the provider returned apart from the text."""
    model: str = ""
    """The name in the provider's response."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float = 0.0
    constrained: bool = False
    """Whether the request that was answered carried a schema."""


class Model(ABC):
    output: Output = "prose"
    """The schema that the model takes: one that lists the legal moves, a fixed one, or none."""

    @abstractmethod
    async def complete(self, request: Request) -> Completion:
        """The model's reply, or ModelError."""

    async def close(self) -> None:  # noqa: B027
        """Release any connections. The model can still be used afterwards."""
