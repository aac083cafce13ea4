"""A reader's picture of a Secret Hitler game, kept up from the events that they see."""

from llm_envs.core.events import Event, agent_name
from llm_envs.games.secret_hitler.layout import CHAOS_AT, FASCIST_GOAL, LIBERAL_GOAL
from llm_envs.games.secret_hitler.phrases import phrase
from llm_envs.games.secret_hitler.theme import THEMES
from llm_envs.games.social.conversation import seat_list
from llm_envs.games.social.narrator import Phrase, SocialNarrator, remembered
from llm_envs.games.social.table import NONE

_HEADING = "Public record, by seat number:\nElection | President | Chancellor | Ja | Nein | Outcome"


class SecretHitlerNarrator(SocialNarrator):
    def __init__(self, players: int, theme: str) -> None:
        super().__init__(players)
        self._theme = theme
        self._tracks = [0, 0]
        self._tracker = self._deck = 0
        self._barred = self._dead = self._not_hitler = 0
        self._president = self._chancellor = NONE
        self._in_office = False

    def phrase(self, event: Event) -> Phrase:
        return themed_phrase(event, self._theme)

    def follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        if kind == "candidacy":
            self._president, self._chancellor, self._barred = seat, NONE, second
            self._in_office = False
            self.talk.label = f"[{first + 1}] "
        elif kind == "nomination":
            self._chancellor = first
        elif kind == "vote":
            self._in_office = third == NONE
            self._tracker = max(self._tracker, third)
        elif kind in ("session", "shuffle"):
            self._deck = first
        elif kind in ("policy", "chaos"):
            self._tracks[first], self._tracker = second, 0
            self._deck = third if kind == "chaos" else self._deck
        elif kind == "veto_answer":
            self._tracker = second
        elif kind == "not_hitler":
            self._not_hitler |= 1 << seat
        elif kind == "execution":
            self._dead |= 1 << first

    def position(self) -> str:
        theme, barred = self._theme, 0 if self._in_office else self._barred
        return (
            f"{_board(theme, *self._tracks, self._tracker, self._deck)}"
            f"{_offices(theme, self._president, self._chancellor, self._in_office, barred)}"
            f"{_standing(theme, self._dead, self._not_hitler)}"
        )


@remembered
def themed_phrase(event: Event, theme: str) -> Phrase:
    sentence, entry, spoken = phrase(event)
    return Phrase(THEMES[theme](sentence), THEMES[theme](entry), spoken)


@remembered
def _board(theme: str, fascist: int, liberal: int, tracker: int, deck: int) -> str:
    return THEMES[theme](
        f"Policies: {liberal} of {LIBERAL_GOAL} Liberal, {fascist} of {FASCIST_GOAL} Fascist."
        f" Tracker: {tracker} of {CHAOS_AT}. Deck: {deck} cards.\n"
    )


@remembered
def _offices(theme: str, president: int, chancellor: int, in_office: bool, barred: int) -> str:
    text = f"{'In office' if in_office else 'Standing'}: {agent_name(president)} as President"
    text += "." if chancellor == NONE else f", {agent_name(chancellor)} as Chancellor."
    return THEMES[theme](f"{text} Term-limited: {seat_list(barred)}." if barred else text)


@remembered
def _standing(theme: str, dead: int, not_hitler: int) -> str:
    facts = (("Dead", dead), ("Known not to be Hitler", not_hitler))
    lines = "".join(f"\n{fact}: {seat_list(seats)}." for fact, seats in facts if seats)
    return THEMES[theme](f"{lines}\n\n{_HEADING}")
