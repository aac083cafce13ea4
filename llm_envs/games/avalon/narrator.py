"""A reader's picture of an Avalon game, kept up from the events that they see."""

from llm_envs.core.events import Event, agent_name
from llm_envs.games.avalon.layout import ATTEMPTS, GOAL
from llm_envs.games.avalon.names import TITLES
from llm_envs.games.avalon.phrases import phrase
from llm_envs.games.social.conversation import seat_list
from llm_envs.games.social.narrator import SocialNarrator
from llm_envs.games.social.phrases import cast_entry, role_claim

_HEADING = (
    "Public record, by seat number:\nQuest.Proposal | Leader | Team | Approve | Reject | Outcome"
)


class AvalonNarrator(SocialNarrator):
    phrase = staticmethod(phrase)

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self._cast: list[str] = []
        self._score = [0, 0]
        self._standing = ""

    def follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        if kind == "claim":
            self.talk.note_claims(seat, role_claim(TITLES[second]))
        elif kind == "leader":
            self.talk.label = f"[{first + 1}.{second + 1}] "
            self._standing = (
                f"\nQuest {first + 1} takes {third} players. Proposal {second + 1} of {ATTEMPTS}."
                f" Leader: {agent_name(seat)}."
            )
        elif kind == "proposal":
            self._standing += f" Team: {seat_list(first)}."
        elif kind == "quest":
            self._score[third] += 1
            self._standing = ""
        elif kind == "cast":
            self._cast.append(cast_entry(TITLES[first], second))

    def position(self) -> str:
        succeeded, failed = self._score
        return (
            f"Roles in play: {', '.join(self._cast)}.\nQuests: {succeeded} of {GOAL} succeeded,"
            f" {failed} of {GOAL} failed.{self._standing}\n\n{_HEADING}"
        )
