"""A reader's picture of a Secret Hitler game, kept up from the events that they see."""

from functools import lru_cache

from llm_envs.core.events import EVERYONE, SPEECH, Event, agent_name
from llm_envs.core.wording import Narrator
from llm_envs.games.secret_hitler.layout import CHAOS_AT, FASCIST_GOAL, LIBERAL_GOAL
from llm_envs.games.secret_hitler.phrases import Phrase, phrase
from llm_envs.games.secret_hitler.theme import THEMES
from llm_envs.games.social.conversation import Conversation, seat_list
from llm_envs.games.social.table import NONE

_HEADING = "Public record, by seat number:\nElection | President | Chancellor | Ja | Nein | Outcome"
# Every reader needs the same few phrases, over and over.
_cached = lru_cache(maxsize=2**14)


class SecretHitlerNarrator(Narrator):
    def __init__(self, players: int, theme: str) -> None:
        self._theme = theme
        self._notes = ""
        self._record = ""
        self._talk = Conversation(players)
        self._tracks = [0, 0]
        self._tracker = self._deck = 0
        self._barred = self._dead = self._not_hitler = 0
        self._president = self._chancellor = NONE
        self._in_office = False
        self._ending = ""
        self._position = ""

    def hear(self, event: Event) -> None:
        kind, audience, seat, data = event
        if kind == "remark":
            self._talk.hear_remark(seat, data[0], data[1])
        elif kind == SPEECH:
            self._talk.hear_speech(event)
        elif audience != EVERYONE:
            self._notes += themed_phrase(event, self._theme).entry
        else:
            # The first shuffle comes before the first row.
            if self._record or kind != "shuffle":
                self._record += themed_phrase(event, self._theme).entry
            self._follow(event)
            self._position = ""

    def text(self) -> str:
        self._position = self._position or self._describe_position()
        notes = self._notes and f"{self._notes}\n\n"
        return f"{notes}{self._position}{self._talk.text()}{self._ending}"

    def _follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        if kind == "candidacy":
            self._president, self._chancellor, self._barred = seat, NONE, second
            self._in_office = False
            self._talk.label = f"[{first + 1}] "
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
        elif kind == "end":
            self._ending = f"\n\nGame over. {themed_phrase(event, self._theme).sentence}"

    def _describe_position(self) -> str:
        theme, barred = self._theme, 0 if self._in_office else self._barred
        return (
            f"{_board(theme, *self._tracks, self._tracker, self._deck)}"
            f"{_offices(theme, self._president, self._chancellor, self._in_office, barred)}"
            f"{_standing(theme, self._dead, self._not_hitler)}{self._record}"
        )


@_cached
def themed_phrase(event: Event, theme: str) -> Phrase:
    return Phrase(*map(THEMES[theme], phrase(event)))


@_cached
def _board(theme: str, fascist: int, liberal: int, tracker: int, deck: int) -> str:
    return THEMES[theme](
        f"Policies: {liberal} of {LIBERAL_GOAL} Liberal, {fascist} of {FASCIST_GOAL} Fascist."
        f" Tracker: {tracker} of {CHAOS_AT}. Deck: {deck} cards.\n"
    )


@_cached
def _offices(theme: str, president: int, chancellor: int, in_office: bool, barred: int) -> str:
    text = f"{'In office' if in_office else 'Standing'}: {agent_name(president)} as President"
    text += "." if chancellor == NONE else f", {agent_name(chancellor)} as Chancellor."
    return THEMES[theme](f"{text} Term-limited: {seat_list(barred)}." if barred else text)


@_cached
def _standing(theme: str, dead: int, not_hitler: int) -> str:
    facts = (("Dead", dead), ("Known not to be Hitler", not_hitler))
    lines = "".join(f"\n{fact}: {seat_list(seats)}." for fact, seats in facts if seats)
    return THEMES[theme](f"{lines}\n\n{_HEADING}")
