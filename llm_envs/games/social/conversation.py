"""What a reader remembers of the talk at the table."""

from functools import lru_cache

from llm_envs.core.transcript import Transcript
from llm_envs.games.social.phrases import CACHE_SIZE, remark_line, seat_list
from llm_envs.games.social.table import NONE


class Conversation:
    """Everybody's latest claims and stances, and the transcript."""

    def __init__(self, players: int) -> None:
        self.label = ""
        """What marks the lines from now on, such as the round's number."""
        self.transcript = Transcript()
        self._stances = [[0, 0] for _ in range(players)]
        self._claims = [""] * players
        self._summaries = [""] * players

    def hear_remark(self, speaker: int, stance: int, target: int) -> None:
        if stance != NONE:
            self.hear_line(remark_line(speaker, stance, target))
            targets = self._stances[speaker]
            targets[stance] |= 1 << target
            targets[1 - stance] &= ~(1 << target)
            self._summaries[speaker] = _summary(speaker, self._claims[speaker], *targets)

    def note_claims(self, speaker: int, claims: str) -> None:
        """Note all that the speaker now claims. It stays among the stances until it is replaced."""
        self._claims[speaker] = claims
        self._summaries[speaker] = _summary(speaker, claims, *self._stances[speaker])

    def hear_line(self, line: str) -> None:
        self.transcript.add(self.label + line)

    def stances(self) -> str:
        stances = "".join(self._summaries)
        return stances and f"\n\nLatest stances:{stances}"


@lru_cache(CACHE_SIZE)
def _summary(speaker: int, claims: str, accused: int, vouched: int) -> str:
    parts = [claims] if claims else []
    if accused:
        parts.append(f"accuses {seat_list(accused)}")
    if vouched:
        parts.append(f"vouches for {seat_list(vouched)}")
    return f"\n{speaker} {'; '.join(parts)}"
