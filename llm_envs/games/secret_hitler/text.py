"""Secret Hitler in words: the rules, the question, and what a named move means."""

from collections.abc import Iterable, Sequence
from typing import Any

from llm_envs.core.events import Event, agent_name
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator
from llm_envs.games.secret_hitler import parse
from llm_envs.games.secret_hitler.layout import HAND, VIEW, Phase
from llm_envs.games.secret_hitler.names import MOVES, hand_name
from llm_envs.games.secret_hitler.narrator import SecretHitlerNarrator, themed_phrase
from llm_envs.games.secret_hitler.options import Options
from llm_envs.games.secret_hitler.rulebook import rulebook
from llm_envs.games.secret_hitler.theme import THEMES
from llm_envs.games.social.wording import SocialWording

_QUESTIONS = {
    Phase.NOMINATION: "You stand for President. Nominate a Chancellor.",
    Phase.DISCUSSION: "It is your turn in the discussion before the vote.",
    Phase.VOTE: "Vote on {0} as President with {1} as Chancellor.",
    Phase.DISCARD: "You drew {2}. Discard one card; {1} gets the other two.",
    Phase.ENACTMENT: "You hold {3}. Enact one card; the other is discarded.",
    Phase.VETO: "You passed {3}, and {1} asks for a veto.",
    Phase.DRAW_CLAIM: "Tell the table, truly or not, which three cards you drew.",
    Phase.RECEIPT_CLAIM: "Tell the table, truly or not, which two cards you received.",
    Phase.PEEK_CLAIM: "Tell the table, truly or not, which three cards you saw, in any order.",
    Phase.PARTY_CLAIM: "Tell the table, truly or not, the party of {4}.",
    Phase.INVESTIGATION: "You must investigate a player.",
    Phase.SPECIAL_ELECTION: "You must pick the next candidate for President.",
    Phase.EXECUTION: "You must execute a player.",
    Phase.OVER: "The game is over.",
}


class SecretHitlerWording(SocialWording):
    view_type = VIEW
    questions = _QUESTIONS
    silent = frozenset((Phase.VOTE, Phase.DISCARD, Phase.ENACTMENT, Phase.VETO))
    move_fields = (
        *("vote", "policy", "card", "tile", "claim", "cards"),
        *("nominee", "candidate", "chancellor"),
    )

    def __init__(self, options: Options) -> None:
        self._options = options
        self._theme = THEMES[options.theme]
        super().__init__(rulebook(options), MOVES, options.talk, self._theme)

    def narrator(self, reader: int) -> Narrator:
        return SecretHitlerNarrator(self._options.players, self._options.theme)

    def narrate(self, event: Event) -> str:
        return themed_phrase(event, self._options.theme).sentence

    def blanks(self, seen: Any) -> Sequence[object]:
        now = seen["election"]
        return (
            agent_name(seen["president"]),
            agent_name(seen["chancellor"]),
            self._theme(hand_name(int(seen["drawn"][now]), HAND)),
            self._theme(hand_name(int(seen["passed"][now]), HAND - 1)),
            agent_name(seen["targets"][now]),
        )

    def find(self, text: str, observation: Observation) -> Iterable[Mention]:
        return parse.find(text, self.phase(observation))
