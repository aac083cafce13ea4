"""A reader's picture of a Werewolf game, kept up from the events that they see."""

from llm_envs.core.events import Event
from llm_envs.games.social.conversation import seat_list
from llm_envs.games.social.narrator import SocialNarrator, remembered
from llm_envs.games.social.phrases import cast_entry, role_claim
from llm_envs.games.social.table import NONE
from llm_envs.games.werewolf.layout import SEER, Topic
from llm_envs.games.werewolf.names import FINDINGS, TITLES
from llm_envs.games.werewolf.phrases import phrase

_HEADING = (
    "Public record, by seat number:\n"
    "Day | Killed in the night | Each candidate, and who voted against them | Outcome"
)


class WerewolfNarrator(SocialNarrator):
    phrase = staticmethod(phrase)

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self._cast: list[str] = []
        self._time = ""
        self._alive = 0
        self._reported = [[0, 0] for _ in range(players)]

    def follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        if kind == "claim":
            reported = self._reported[seat]
            if first != Topic.ROLE:
                found = first == Topic.FOUND_WEREWOLF
                reported[found] |= 1 << second
                reported[not found] &= ~(1 << second)
            self.talk.note_claims(seat, _claims(second if first == Topic.ROLE else SEER, *reported))
        elif kind == "nightfall":
            self._time, self._alive = f"Night {first + 1}", second
        elif kind == "dawn":
            self._time, self._alive = f"Day {first + 1}", third
            self.talk.label = f"[{first + 1}] "
        elif kind == "vote" and second != NONE:
            self._alive &= ~(1 << second)
        elif kind == "cast":
            self._cast.append(cast_entry(TITLES[first], second))

    def position(self) -> str:
        return (
            f"Roles dealt: {', '.join(self._cast)}.\n"
            f"{self._time}. Alive: {seat_list(self._alive)}.\n\n{_HEADING}"
        )


@remembered
def _claims(role: int, *reported: int) -> str:
    findings = zip(FINDINGS, reported, strict=True)
    reports = (f"; reports {finding}: {seat_list(seats)}" for finding, seats in findings if seats)
    return role_claim(TITLES[role]) + "".join(reports)
