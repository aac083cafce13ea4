"""Werewolf in words: the rules, the question, and what a named move means."""

from collections.abc import Iterable, Sequence
from typing import Any

from llm_envs.core.events import Event
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator
from llm_envs.games.social.wording import SocialWording
from llm_envs.games.werewolf import parse
from llm_envs.games.werewolf.layout import SLEEP, VIEW, Phase
from llm_envs.games.werewolf.names import MOVES
from llm_envs.games.werewolf.narrator import WerewolfNarrator
from llm_envs.games.werewolf.options import Options
from llm_envs.games.werewolf.phrases import phrase
from llm_envs.games.werewolf.rulebook import rulebook

_QUESTIONS = {
    Phase.CONFERENCE: "It is your turn to confer. Only the werewolves hear you.",
    Phase.NIGHT: "It is night. Choose a player to {0}.",
    Phase.DISCUSSION: "It is your turn in the discussion before the vote.",
    Phase.VOTE: "Vote for the player to eliminate.",
    Phase.OVER: "The game is over.",
}
_NIGHT_WORK = ("", "inspect", "protect", "kill")  # by role
_VERBS = [move.split()[0] for move in MOVES]


class WerewolfWording(SocialWording):
    view_type = VIEW
    questions = _QUESTIONS
    silent = frozenset((Phase.NIGHT, Phase.VOTE))
    move_fields = ("vote", "victim", "claim", "role")

    def __init__(self, options: Options) -> None:
        super().__init__(rulebook(options), MOVES, options.talk)
        self._players = options.players

    def narrator(self, reader: int) -> Narrator:
        return WerewolfNarrator(self._players)

    def narrate(self, event: Event) -> str:
        return phrase(event).sentence

    def blanks(self, seen: Any) -> Sequence[object]:
        return (_NIGHT_WORK[seen["role"]],)

    def question(self, observation: Observation) -> str:
        if observation["action_mask"].item(SLEEP):
            return f"It is night. {self.choices(observation)}"
        return super().question(observation)

    def may_speak(self, observation: Observation) -> bool:
        return super().may_speak(observation) and not observation["action_mask"].item(SLEEP)

    def find(self, text: str, observation: Observation) -> Iterable[Mention]:
        last_legal = observation["action_mask"].nonzero()[0].item(-1)
        return parse.find(text, _VERBS[last_legal], self.seat(observation))
