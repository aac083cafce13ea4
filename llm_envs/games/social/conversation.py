"""Talk in words: the names of remarks, and what a reader remembers of the conversation."""

from collections import deque
from functools import cache, lru_cache

from llm_envs.core.events import Event, agent_name
from llm_envs.core.wording import speech_line
from llm_envs.games.social.table import NONE, seats_in
from llm_envs.games.social.talk import ACCUSE, VOUCH

# Two rounds in which everybody makes a remark and speaks.
RECENT_LINES_PER_SEAT = 4
RECENT_CHARACTERS = 12_000


def remark_names(most_seats: int) -> list[str]:
    """In the order of their actions."""
    verbs = ("accuse", "vouch for")
    return ["pass", *(f"{verb} {seat}" for seat in range(most_seats) for verb in verbs)]


@cache
def remark_line(speaker: int, stance: int, target: int) -> str:
    if stance == NONE:
        return f"{agent_name(speaker)} passes."
    verb = "accuses" if stance == ACCUSE else "vouches for"
    return f"{agent_name(speaker)} {verb} {agent_name(target)}."


@cache
def seat_list(seats: int) -> str:
    return " ".join(map(str, seats_in(seats))) or "-"


class Conversation:
    """Everybody's latest stance on everybody, and the last lines, each whole."""

    def __init__(self, players: int) -> None:
        self.label = ""
        """What marks the lines from now on, such as the round's number."""
        self._lines: deque[str] = deque(maxlen=RECENT_LINES_PER_SEAT * players)
        self._stances = [[0, 0] for _ in range(players)]
        self._summaries = [""] * players

    def hear_remark(self, speaker: int, stance: int, target: int) -> None:
        if stance != NONE:
            self._lines.append(self.label + remark_line(speaker, stance, target))
            targets = self._stances[speaker]
            targets[stance] |= 1 << target
            targets[1 - stance] &= ~(1 << target)
            self._summaries[speaker] = _summary(speaker, targets[ACCUSE], targets[VOUCH])

    def hear_speech(self, event: Event) -> None:
        lines = self._lines
        lines.append(self.label + speech_line(event))
        while len(lines) > 1 and sum(map(len, lines)) > RECENT_CHARACTERS:
            lines.popleft()

    def text(self) -> str:
        if not self._lines:
            return ""
        stances = "".join(self._summaries)
        recent = "\n\nRecent talk:\n" + "\n".join(self._lines)
        return f"\n\nLatest stances:{stances}{recent}" if stances else recent


@lru_cache(maxsize=2**14)
def _summary(speaker: int, accused: int, vouched: int) -> str:
    parts = (("accuses", accused), ("vouches for", vouched))
    return f"\n{speaker} " + "; ".join(f"{verb} {seat_list(who)}" for verb, who in parts if who)
