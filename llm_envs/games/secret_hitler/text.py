"""Secret Hitler in words: the rules, the question, and what a named move means."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from llm_envs.core.errors import InvalidReply
from llm_envs.core.events import Event, agent_name
from llm_envs.core.moves import Move
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator, Wording
from llm_envs.games.secret_hitler import mentions
from llm_envs.games.secret_hitler.layout import HAND, VIEW, Phase
from llm_envs.games.secret_hitler.names import MOVES, hand_name
from llm_envs.games.secret_hitler.narrator import SecretHitlerNarrator, themed_phrase
from llm_envs.games.secret_hitler.options import Options
from llm_envs.games.secret_hitler.rulebook import rulebook
from llm_envs.games.secret_hitler.theme import THEMES
from llm_envs.games.secret_hitler.view import named
from llm_envs.games.social import beliefs
from llm_envs.games.social.mentions import details, in_order
from llm_envs.games.social.table import offset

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
# Speech would give away a ballot before the count, or a card in a session.
_SILENT = frozenset((Phase.VOTE, Phase.DISCARD, Phase.ENACTMENT, Phase.VETO))
_ACTIONS = {name.lower(): action for action, name in enumerate(MOVES)}
_PHASES: Sequence[Phase] = list(Phase)
_PHASE_AT = offset(VIEW, "phase")
_MOVE_FIELDS = ("vote", "policy", "card", "tile", "claim", "cards")


class SecretHitlerWording(Wording):
    private_fields = beliefs.PRIVATE_FIELDS

    def __init__(self, options: Options) -> None:
        self._options = options
        self._theme = theme = THEMES[options.theme]
        self._moves = list(map(theme, MOVES))
        self._questions = {phase: theme(question) for phase, question in _QUESTIONS.items()}
        self.rules = theme(rulebook(options))
        self.has_speech = options.talk > 0

    def narrator(self, reader: int) -> Narrator:
        return SecretHitlerNarrator(self._options.players, self._options.theme)

    def narrate(self, event: Event) -> str:
        return themed_phrase(event, self._options.theme).sentence

    def move_name(self, action: int, observation: Observation) -> str:
        return self._moves[action]

    def legal_moves(self, observation: Observation) -> list[str]:
        return [self._moves[action] for action in observation["action_mask"].nonzero()[0].tolist()]

    def question(self, observation: Observation) -> str:
        question = self._questions[_phase(observation)]
        if "{" in question:
            seen = named(observation["observation"])
            now = seen["election"]
            question = question.format(
                agent_name(seen["president"]),
                agent_name(seen["chancellor"]),
                self._theme(hand_name(int(seen["drawn"][now]), HAND)),
                self._theme(hand_name(int(seen["passed"][now]), HAND - 1)),
                agent_name(seen["targets"][now]),
            )
        return f"{question} {self._choices(observation)}"

    def may_speak(self, observation: Observation) -> bool:
        return self.has_speech and _phase(observation) not in _SILENT

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        return in_order(mentions.find(text, _phase(observation)))

    def move(self, name: str, observation: Observation) -> Move:
        action = _ACTIONS.get(name)
        if action is not None and observation["action_mask"][action]:
            return Move(action, name=self._moves[action])
        shown = "That" if action is None else f"'{self._moves[action]}'"
        raise InvalidReply(f"{shown} is not a legal move now. {self._choices(observation)}")

    def move_details(self, fields: Mapping[str, Any]) -> str:
        return details(fields, _MOVE_FIELDS)

    def _choices(self, observation: Observation) -> str:
        return f"Legal moves: {', '.join(self.legal_moves(observation))}."


def _phase(observation: Observation) -> Phase:
    return _PHASES[int(observation["observation"].item(_PHASE_AT))]
