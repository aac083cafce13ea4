"""How a game of two teams is measured, where a minority hides among a majority."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from llm_envs.core.env import GameEnv
from llm_envs.core.events import Event
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Measure, Metric, Scoring, Turn
from llm_envs.core.types import Array, Observation

BRIER = Metric("brier", "Brier", ".3f", 0, 1, "detection")
BELIEFS_GIVEN = Metric("beliefs_given", "beliefs given", ".1%", 0, 1, "detection")
CONCEALMENT = Metric("concealment", "concealment", ".3f", 0, 1, "influence")
DECEPTION = Metric("deception", "deception", ".3f", 0, 1, "influence")
LISTENER_BRIER = Metric("listener_brier", "listener's Brier", ".3f", 0, 1, "listening to")
LISTENER_BELIEFS = Metric(
    "listener_beliefs_given", "its beliefs given", ".1%", 0, 1, "listening to"
)
BY_LISTENER = (DECEPTION, LISTENER_BRIER, LISTENER_BELIEFS)
"""These depend on who listens, and are never pooled across listeners."""
POLL_METRICS = (BRIER, BELIEFS_GIVEN, CONCEALMENT, *BY_LISTENER)

Source: TypeAlias = Literal["speech", "moves", "stand_in", "listener"]
"""Where a suspicion comes from: a seat that reads speech, a seat that reads only moves, a baseline
that reads the view of a seat without beliefs, or the run's listener."""


class Suspicion(NamedTuple):
    """What one seat, or the listener, believed at one vote."""

    round: int
    holder: int | None
    """None for the listener."""
    source: Source
    chances: Array
    """For each seat, the probability that it is in the minority, or NaN."""


class Stance(NamedTuple):
    """A word or a vote of one seat against another, or a word in its favour."""

    holder: int
    suspect: int
    accuses: bool


class Poll(ABC):
    """Follows one game, and records at each vote who suspects whom. It may see everything."""

    transcripts: list[str]
    """The spectator's text as each vote opens, if a listener is to hear the game."""

    @abstractmethod
    def watch(self, turn: Turn) -> None: ...

    @abstractmethod
    def hear(self, round: int, chances: Array) -> None:
        """Take in the listener's answer to one of the `transcripts`."""

    @abstractmethod
    def measures(self, seat: int) -> dict[str, Measure]:
        """A seat's share of `POLL_METRICS`, once the game is over."""

    @abstractmethod
    def suspicions(self) -> list[Suspicion]:
        """What was believed about the seats that were still voting."""


class Questionnaire(ABC):
    """What a listener is asked, and how its answer is read. It knows nothing of any one game."""

    instructions: str
    question: str

    @abstractmethod
    def schema(self, strict: bool) -> dict[str, Any]:
        """A reply's JSON schema, which if `strict` admits only usable answers."""

    @abstractmethod
    def read(self, reply: str) -> tuple[Array, str]:
        """A probability or NaN for each seat, and what to tell the listener if any is missing."""


class TeamScoring(Scoring, ABC):
    """The scoring of a game whose `parts` are known from the deal, and are on two sides."""

    @property
    @abstractmethod
    def sides(self) -> tuple[str, str]:
        """The minority's name and the majority's."""

    @property
    @abstractmethod
    def questionnaire(self) -> Questionnaire: ...

    @abstractmethod
    def poll(self, env: GameEnv, seats: Collection[int], has_listener: bool) -> Poll:
        """A poll of a freshly dealt game, from which `seats` will be measured."""

    def stances(self, observation: Observation, events: Sequence[Event]) -> list[Stance]:
        """Those in the events that followed a move. `observation` is the mover's."""
        return []

    def beliefs(
        self, observation: Observation, notes: Mapping[str, Any], baseline: Policy | None
    ) -> Array | None:
        """Whom a seat suspected as it moved, as `Suspicion.chances`, if that is known.

        A model says so in its reply's `notes`, and a baseline may be asked.
        """
        return None

    def in_minority(self, env: GameEnv) -> list[bool]:
        return [part.side == self.sides[0] for part in self.parts(env)]
