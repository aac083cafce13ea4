"""Avalon in words: the rules, the question, and what a named move means."""

from collections.abc import Iterable, Sequence
from typing import Any

from llm_envs.compiled.log import offset
from llm_envs.core.events import Event
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator
from llm_envs.games.avalon import parse
from llm_envs.games.avalon.layout import VIEW, Phase
from llm_envs.games.avalon.names import moves_for
from llm_envs.games.avalon.narrator import AvalonNarrator
from llm_envs.games.avalon.options import Options
from llm_envs.games.avalon.phrases import phrase
from llm_envs.games.avalon.rulebook import rulebook
from llm_envs.games.social.wording import SocialWording

_QUESTIONS = {
    Phase.PROPOSAL: "You lead. Propose a team of {0} players.",
    Phase.DISCUSSION: "It is your turn in the discussion before the vote.",
    Phase.VOTE: "Vote on the proposed team.",
    Phase.QUEST: "You are on the quest. Play a card.",
    Phase.ASSASSINATION: "Three quests have succeeded. Name Merlin, and Evil wins.",
    Phase.OVER: "The game is over.",
}
# From eight players on there are too many teams to list.
_MOST_LISTED_AT = 7
_SIZE_AT = offset(VIEW, "team_size")


class AvalonWording(SocialWording):
    view_type = VIEW
    questions = _QUESTIONS
    silent = frozenset((Phase.VOTE, Phase.QUEST))
    move_fields = ("vote", "card", "claim", "role", "team", "players", "members", "seats")

    def __init__(self, options: Options) -> None:
        super().__init__(rulebook(options), moves_for(options.players), options.talk)
        self._players = options.players

    def narrator(self, reader: int) -> Narrator:
        return AvalonNarrator(self._players)

    def narrate(self, event: Event) -> str:
        return phrase(event).sentence

    def blanks(self, seen: Any) -> Sequence[object]:
        return (seen["team_size"],)

    def choices(self, observation: Observation) -> str:
        if self._players <= _MOST_LISTED_AT or self.phase(observation) != Phase.PROPOSAL:
            return super().choices(observation)
        seats = " <seat>" * observation["observation"].item(_SIZE_AT)
        return f"Legal moves: propose{seats}, with different seats from 0 to {self._players - 1}."

    def find(self, text: str, observation: Observation) -> Iterable[Mention]:
        return parse.find(text, self.phase(observation), self.seat(observation))
