"""Catan, by Klaus Teuber: the base game, with trading and table talk.

Players settle the corners of an island of hexes. Each roll of two dice makes the hexes with that
number pay resources to the buildings beside them, and a seven moves the robber. Resources buy
roads, settlements, cities and development cards, and are traded with the bank and with rivals.
The first to have ten points on their own turn gets +1, and the others share -1.

CATAN is a trademark of CATAN GmbH. The code, the text and the picture are this project's own, and
it is not affiliated with the game's author or publisher.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.game import CompiledGame, CompiledState
from llm_envs.compiled.views import NONE, view_space
from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVENT_KINDS, Event, agent_name
from llm_envs.core.state import ALL_SEEING, State
from llm_envs.core.types import Array, Observation
from llm_envs.games.catan import actions, observe, pieces, rules, worlds
from llm_envs.games.catan.board import HARBOUR_NAMES, HEX_NAMES
from llm_envs.games.catan.events import DiceRolled
from llm_envs.games.catan.moves import offer_problem, rate_problem
from llm_envs.games.catan.options import HARBOUR_KIND_NAMES, TERRAIN_NAMES, Options, Setup
from llm_envs.games.catan.state import ANSWERING, BEFORE_ROLL, CatanState, SeatView
from llm_envs.games.catan.text import CatanWording
from llm_envs.games.catan.trading import packed_terms

_MAX_TURNS = 2000
"""Random players need about 300 turns, and people 70."""


class Catan(CompiledGame[CatanState]):
    """Settle an island, trade and haggle for its resources, and be first to ten points."""

    name = "catan"
    options_type = Options
    setup_type = Setup
    rules = rules
    view = observe
    worlds = worlds
    actions = actions.ACTIONS
    view_space = view_space(SeatView)
    secrets_space = Box(NONE, pieces.CARD_KINDS - 1, (pieces.DECK,), np.int8)

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.seats = options.players
        self.max_moves = _MAX_TURNS * (4 + options.offers * (self.seats + 1))
        self.wording = CatanWording(self)

    named = staticmethod(observe.named)

    def start(self, seed: int, setup: Setup) -> State:
        record = self.prepared(setup) if setup.model_fields_set else self.blank.copy()
        if setup.dice or setup.steals:
            return _ScriptedPlay(self, record, seed, setup)
        return _Play(self, record, seed)

    def reconstruct(self, observation: Observation) -> State:
        return _Play(self, self.reconstructed(observation), None)

    def prepare(self, state: CatanState, setup: Setup) -> None:
        options, seats = self.options, self.seats
        state.players, state.target = seats, options.target
        state.discard_limit, state.offers = options.discard_limit, options.offers
        state.patience = options.patience
        state.last_settlement = state.next_steal = NONE
        state.awards[:] = state.answers[:] = state.owners[:] = state.roads[:] = NONE
        state.bank[:], state.rates[:seats] = pieces.BANK_STOCK, pieces.BANK_RATE
        state.roads_left[:seats] = pieces.MAX_ROADS
        state.settlements_left[:seats] = pieces.MAX_SETTLEMENTS
        state.cities_left[:seats] = pieces.MAX_CITIES
        _prepare_island(state, setup)
        _prepare_deck(state, setup)

    def secrets(self, state: CatanState) -> Array:
        """The deck, top first."""
        deck = np.full(pieces.DECK, NONE, np.int8)
        deck[: state.deck_size] = state.deck[: state.deck_size][::-1]
        return deck

    def amount_problem(self, view: Array, action: int, amount: int) -> str | None:
        if actions.FIRST_BANK <= action < actions.FIRST_SETTLEMENT:
            return rate_problem(view, action, amount)
        return "only a trade with the bank takes an amount, which is its rate"

    def amounts_problem(self, view: Array, action: int, amounts: Sequence[int]) -> str | None:
        if action >= actions.FIRST_OFFER:
            return offer_problem(view, amounts)
        return "only an offer takes a list of amounts, which are its terms"

    def enter_amounts(self, state: CatanState, action: int, amounts: Sequence[int]) -> int:
        return packed_terms(amounts)


def _prepare_island(state: CatanState, setup: Setup) -> None:
    state.resources[:], state.numbers[:-1] = pieces.HEX_RESOURCES, pieces.HEX_NUMBERS
    state.harbours[:] = pieces.HARBOUR_RESOURCES
    if setup.hexes:
        state.hexes_scripted = True
        state.resources[:] = [TERRAIN_NAMES.index(setup.hexes[name][0]) for name in HEX_NAMES]
        state.numbers[:] = [setup.hexes[name][1] for name in HEX_NAMES]
    if setup.harbours:
        state.harbours_scripted = True
        state.harbours[:] = [HARBOUR_KIND_NAMES.index(setup.harbours[at]) for at in HARBOUR_NAMES]


def _prepare_deck(state: CatanState, setup: Setup) -> None:
    top = [pieces.CARD_NAMES.index(name) for name in setup.deck]
    rest = [pieces.CARD_COUNTS[card] - top.count(card) for card in range(pieces.CARD_KINDS)]
    state.deck[:] = [*np.repeat(range(pieces.CARD_KINDS), rest), *reversed(top)]
    state.deck_size, state.cards_scripted = pieces.DECK, len(top)


class _Play(CompiledState[CatanState]):
    """A game in which speech is sealed until its move is shown, where it could give a card away.

    Answers are shown together. Words with a roll are never heard: see `speech.may_speak_with`.
    """

    _sealed_speech: tuple[Event, ...] = ()

    def announce(self, audience: int, seat: int, data: tuple[Any, ...]) -> None:
        events, said = self.events(), Event(EVENT_KINDS[type(data)], audience, seat, data)
        if self.fields.phase in (ANSWERING, BEFORE_ROLL):
            self._sealed_speech += (said,)
        else:
            events.append(said)

    def events(self) -> list[Event]:
        told, events = len(self._events), super().events()
        if self._sealed_speech and len(events) > told:  # The moves are the next events.
            if not isinstance(events[told].data, DiceRolled):
                events[told:told] = self._sealed_speech
            self._sealed_speech = ()
        return events

    def redraw(self, seat: int, seed: int) -> None:
        super().redraw(seat, seed)
        if seat != ALL_SEEING:
            self._sealed_speech = tuple(said for said in self._sealed_speech if said.seat == seat)


class _ScriptedPlay(_Play):
    """A game with scripted dice or thefts, which are handed to the rules one at a time."""

    def __init__(self, game: Catan, record: Array, seed: int, setup: Setup) -> None:
        super().__init__(game, record, seed)
        self._dice, self._steals = setup.dice, setup.steals

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        if action == actions.ROLL and self._dice:
            self.fields.next_dice[:], self._dice = self._dice[0], self._dice[1:]
        elif self._steals and (victim := actions.victim_of(action)) != NONE:
            self._script_theft(victim)
        return super().apply(action, amount)

    def _script_theft(self, victim: int) -> None:
        resource = pieces.RESOURCE_NAMES.index(self._steals[0])
        if not self.fields.hands[victim, resource]:
            raise UsageError(f"steals: {agent_name(victim)} has no {self._steals[0]} to steal.")
        self.fields.next_steal, self._steals = resource, self._steals[1:]

    def redraw(self, seat: int, seed: int) -> None:
        super().redraw(seat, seed)
        self._dice, self._steals = (), ()


GAME = Catan
