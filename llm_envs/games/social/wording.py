"""The `Wording` of a social game: a question for each phase, and a fixed name for each action."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar

from llm_envs.compiled.record import offset_of, view_as
from llm_envs.core.errors import InvalidReply
from llm_envs.core.menus import MenuWording
from llm_envs.core.moves import Move
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import Mention
from llm_envs.games.social import beliefs
from llm_envs.games.social.parse import details, in_order
from llm_envs.games.social.table import Table


class SocialWording(MenuWording):
    private_fields = beliefs.PRIVATE_FIELDS
    needs_memory = True

    view_type: ClassVar[type[Table]]
    questions: ClassVar[Mapping[int, str]]
    """The question of each phase. `blanks` fills in their numbered braces."""
    silent: ClassVar[Collection[int]]
    """The phases in which speech would give away a secret choice."""
    vote_phase: ClassVar[int]
    seekers: ClassVar[Collection[int]]
    """The roles that have to find the hidden team."""
    move_fields: ClassVar[Sequence[str]]
    """The keys under which a JSON reply may give part of its move."""

    def __init__(
        self, rules: str, moves: Sequence[str], talk: int, theme: Callable[[str], str] = str
    ) -> None:
        """`moves` are in the order of their actions, and mentions give them in lower case."""
        super().__init__()
        self.rules = theme(rules)
        self.has_speech = talk > 0
        self._moves = list(map(theme, moves))
        self._named = [(name, action) for action, name in enumerate(self._moves)]
        self._actions = {name.lower(): action for action, name in enumerate(moves)}
        self._questions = {phase: theme(question) for phase, question in self.questions.items()}
        # These two are read for every move, and a byte is quicker to reach than a record.
        self._phase_at = offset_of(self.view_type, "phase")
        self._seat_at = offset_of(self.view_type, "seat")

    @abstractmethod
    def blanks(self, view: Array) -> Sequence[object]:
        """What goes into the braces of the questions."""

    @abstractmethod
    def find(self, text: str, observation: Observation) -> Iterable[Mention]:
        """The moves of the phase in hand. A reply about one decision often speaks of others."""

    def phase(self, observation: Observation) -> int:
        phase: int = observation["observation"].item(self._phase_at)
        return phase

    def seat(self, observation: Observation) -> int:
        return int(observation["observation"].item(self._seat_at))

    @cached_property
    def _role_at(self) -> int:
        return offset_of(self.view_type, "role")

    def role(self, observation: Observation) -> int:
        return int(observation["observation"].item(self._role_at))

    def asked_fields(self, observation: Observation) -> list[str]:
        """Beliefs, where they are scored: at a vote, from a seat that does not know the answer."""
        if beliefs.FIELD not in self.private_fields:
            return []
        is_vote = self.phase(observation) == self.vote_phase
        return [beliefs.FIELD] if is_vote and self.role(observation) in self.seekers else []

    def move_name(self, action: int, observation: Observation) -> str:
        return self._moves[action]

    def named_actions(self, observation: Observation) -> dict[str, int]:
        # At a large table most masks are new, and this is quicker than naming each action.
        return dict(compress(self._named, observation["action_mask"].tolist()))

    def offer(self, names: str) -> str:
        return f"Legal moves: {names}."

    def choices(self, observation: Observation) -> str:
        return self.menu(observation).text

    def question(self, observation: Observation) -> str:
        question = self._questions[self.phase(observation)]
        if "{" in question:
            question = question.format(*self.blanks(observation["observation"]))
        return f"{question} {self.choices(observation)}"

    def task(self, observation: Observation) -> str:
        return self.question(observation).removesuffix(f" {self.choices(observation)}")

    def may_speak(self, observation: Observation) -> bool:
        return self.has_speech and self.phase(observation) not in self.silent

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        return in_order(self.find(text, observation))

    def move(self, name: str, observation: Observation) -> Move:
        action = self._actions.get(name)
        if action is not None and observation["action_mask"][action]:
            return Move(action, name=self._moves[action])
        shown = "That" if action is None else f"'{self._moves[action]}'"
        raise InvalidReply(f"{shown} is not a legal move now. {self.choices(observation)}")

    def move_details(self, fields: Mapping[str, Any]) -> str:
        return details(fields, self.move_fields)

    def field_problem(self, name: str, value: object, observation: Observation) -> str:
        if name != beliefs.FIELD:
            return ""
        players = view_as(self.view_type, observation["observation"]).players
        return beliefs.problem(value, players, self.seat(observation))
