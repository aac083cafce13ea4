"""Catan's `Wording`: the front of its rules, narration, questions and reading of replies."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from llm_envs.core.composers import Bundle, Composer
from llm_envs.core.events import Event
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator, Wording
from llm_envs.games.catan import actions, parse, patterns, questions, speech, state
from llm_envs.games.catan.names import ACTION_NAMED, NAMES, THEN, names_at, step_name
from llm_envs.games.catan.narration import CatanNarrator, sentence
from llm_envs.games.catan.observe import named
from llm_envs.games.catan.pieces import BANK_STOCK, RESOURCE_NAMES
from llm_envs.games.catan.replies import legal_move
from llm_envs.games.catan.rulebook import rules

_names_at = lru_cache(maxsize=256)(names_at)
_PLACED = {
    state.FIRST_SETTLEMENTS: "settlement",
    state.FIRST_ROADS: "road",
    state.FREE_ROADS: "road",
    state.MOVING_ROBBER: "robber",
}
"""The piece that a phase is about."""


class CatanWording(Wording):
    needs_memory = True

    def __init__(self, game: Game) -> None:
        self._game = game
        self.rules = rules(game.options)
        self.has_speech = game.options.talk

    def narrator(self, reader: int) -> Narrator:
        return CatanNarrator(self._game.seats, reader)

    def narrate(self, event: Event) -> str:
        return sentence(event)

    def move_name(self, action: int, observation: Observation) -> str:
        if actions.FIRST_BANK <= action < actions.FIRST_SETTLEMENT:
            return _names(observation)[action]
        return NAMES[action]

    def full_name(self, move: Move, observation: Observation) -> str:
        return THEN.join(step_name(step, _names(observation)) for step in move.steps())

    def legal_moves(self, observation: Observation) -> list[str]:
        names = _names(observation)
        return [names[action] for action in observation["action_mask"].nonzero()[0].tolist()]

    def lists_every_move(self, observation: Observation) -> bool:
        """Not where a bundle may be named, or a turn's steps be joined."""
        phase = named(observation["observation"]).phase
        is_open = phase in (state.BUILDING, state.ANSWERING, state.DISCARDING)
        return not is_open or _has_one_move(observation)

    def move_pattern(self, observation: Observation) -> str:
        view, mask = named(observation["observation"]), observation["action_mask"]
        return patterns.move_pattern(view, mask, _names(observation))

    def composers(self, observation: Observation) -> list[Composer]:
        view = named(observation["observation"])
        pairs = zip(RESOURCE_NAMES, view.hand.tolist(), strict=True)
        hand = {name: count for name, count in pairs if count}
        if view.phase == state.DISCARDING:
            due = int(view.to_discard[view.seat])
            return [Composer("Discard", ("discard", Bundle("Cards", hand, due)))]
        if not observation["action_mask"][actions.FIRST_OFFER :].any():
            return []
        title = "Make a counter-offer" if view.phase == state.ANSWERING else "Offer a trade"
        wanted = Bundle("You get", dict.fromkeys(RESOURCE_NAMES, BANK_STOCK))
        return [Composer(title, ("offer", Bundle("You give", hand), "for", wanted))]

    def move_note(self, name: str, observation: Observation) -> str:
        action, view = ACTION_NAMED.get(name, actions.ROLL), named(observation["observation"])
        if actions.FIRST_PARTNER <= action < actions.FIRST_BANK:
            return questions.partner_note(view, action - actions.FIRST_PARTNER)
        return questions.Sites(view).note(action)

    def question(self, observation: Observation) -> str:
        asked = questions.question(named(observation["observation"]), observation["action_mask"])
        return asked + self._silent_roll(observation)

    def task(self, observation: Observation) -> str:
        view = named(observation["observation"])
        asked = questions.PRICES if view.phase == state.BUILDING else questions.task(view)
        return (asked + self._silent_roll(observation)).lstrip()

    def _silent_roll(self, observation: Observation) -> str:
        applies = observation["action_mask"][actions.ROLL] and self.may_speak(observation)
        return " You may speak with a card, but not with the roll." if applies else ""

    def may_speak(self, observation: Observation) -> bool:
        view, mask = named(observation["observation"]), observation["action_mask"]
        return self.has_speech and speech.may_speak(view, mask)

    def may_speak_with(self, move: Move, observation: Observation) -> bool:
        return self.may_speak(observation) and speech.may_speak_with(move.action)

    def fallback(self, observation: Observation) -> Move | None:
        for action in (actions.END_TURN, actions.REJECT, actions.ROLL):
            if observation["action_mask"][action]:
                return Move(action, name=NAMES[action])
        return None

    def exact_move(self, name: str, observation: Observation) -> Move | None:
        action = ACTION_NAMED.get(name)
        if action is None or not observation["action_mask"][action]:
            return None
        return Move(action, name=name) if self.move_name(action, observation) == name else None

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        return parse.mentions(text, _PLACED.get(named(observation["observation"]).phase))

    def move(self, name: str, observation: Observation) -> Move:
        return legal_move(self._game, name, observation)

    def move_details(self, fields: Mapping[str, Any]) -> str:
        return parse.details(fields)


def _names(observation: Observation) -> tuple[str, ...]:
    view = named(observation["observation"])
    return _names_at(view.rates[view.seat].tobytes())


def _has_one_move(observation: Observation) -> bool:
    return int(np.count_nonzero(observation["action_mask"])) == 1
