"""What a game must provide. `Game` is the rules under some options; `State` is one play of it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from gymnasium.spaces import Box

from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.events import EVERYONE, Event
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.settings import Settings
from llm_envs.core.types import Array, Mask
from llm_envs.core.wording import Wording

if TYPE_CHECKING:
    from llm_envs.core.batch import StateArray

OVER = -1
NO_AMOUNT = -1


class State(ABC):
    """A game in progress. It owns its random stream, and can be copied and pickled."""

    turn: int
    """The seat to move, or OVER."""
    opening_rewards: Sequence[float] | None = None
    """What the deal itself paid, before any move."""

    def __init__(self) -> None:
        self._events: list[Event] = []

    @abstractmethod
    def legal(self, seat: int) -> Mask:
        """A new mask of the seat's actions, all zero unless the game waits for this seat.

        Several seats may have actions at once if none learns of another's choice before its own.
        """

    @abstractmethod
    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        """Make a legal move for the seat on turn. Return each seat's reward, or None for none."""

    @abstractmethod
    def observe(self, seat: int) -> Array:
        """A new array with the seat's numeric view."""

    def allows(self, action: int) -> bool:
        return bool(self.legal(self.turn)[action])

    def listeners(self) -> int:
        """The audience of what the seat on turn says."""
        return EVERYONE

    def events(self) -> list[Event]:
        """All events so far, the hidden ones too."""
        return self._events

    def emit(self, kind: str, audience: int, seat: int, *data: Any) -> None:
        self.events().append(Event(kind, audience, seat, data))


class Game(ABC):
    """A game's rules under fixed options. It holds nothing about any one play of it."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Raised when a seed and moves lead to another game, so that results are not pooled."""
    options_type: ClassVar[type[Settings]] = Settings
    setup_type: ClassVar[type[Settings]] = Settings
    """What `reset(options=...)` may script. Every field needs a default."""

    seats: int
    actions: int
    view_space: Box
    wording: Wording

    def __init__(self, options: Any) -> None:
        self.options = options

    @abstractmethod
    def start(self, seed: int, setup: Any) -> State:
        """Deal a new game. Whatever `setup` leaves open comes from `seed`."""

    def next_seed(self, last: int | None) -> int:
        """The seed for a reset that gives none. `last` is None before the first game."""
        return checked_seed(None) if last is None else derive(last, "next game")

    def amount_problem(self, view: Array, action: int, amount: int) -> str | None:
        """Why a legal action may not carry this amount, or None if it may."""
        return f"a move in {self.name} takes no amount"

    def draw(self, sight: Sight) -> Picture | None:
        """The position as a picture, if the game has one. A built-in game's is in `render.py`."""
        package = f"llm_envs.games.{self.name}"
        if not find_spec(package) or not find_spec(f"{package}.render"):
            return None
        picture: Picture = import_module(f"{package}.render").draw(self, sight)
        return picture

    def state_array(self, count: int) -> "StateArray":
        """Room for the games of a batch."""
        from llm_envs.core.batch import StateArray

        return StateArray(self, count)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.options,)

    def __deepcopy__(self, memo: object) -> "Game":
        return self


class HasGame(Protocol):
    """An env, a wrapped env or a batch."""

    @property
    def game(self) -> Game: ...
