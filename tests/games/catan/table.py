"""Games of Catan that tests script, and play by the names of the moves."""

from itertools import pairwise

import numpy as np

import llm_envs
from llm_envs.compiled.events import Log, new_log
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import as_bytes, view_as
from llm_envs.games.catan.board import EDGE_NAMES
from llm_envs.games.catan.building import place_city, place_road, place_settlement
from llm_envs.games.catan.pieces import CARD_NAMES, RESOURCE_NAMES
from llm_envs.games.catan.state import BUILDING, CatanState
from llm_envs.wrappers import TextWrapper
from tests.outside import outside_rows

SCRIPT = ("hexes", "harbours", "deck", "dice", "steals")

# F, with wheat on 8, has the corners 11 12 13 21 22 23. O has wheat on the other 8.
HEXES = dict(
    zip(
        "ABCDEFGHIJKLMNOPQRS",
        [
            *(("wood", 6), ("ore", 5), ("brick", 2)),
            *(("sheep", 3), ("wood", 10), ("wheat", 8), ("sheep", 4)),
            *(("brick", 9), ("ore", 11), ("desert", 0), ("wood", 3), ("wheat", 6)),
            *(("sheep", 5), ("brick", 4), ("wheat", 8), ("ore", 9)),
            *(("wood", 10), ("sheep", 11), ("wheat", 12)),
        ],
        strict=True,
    )
)
HARBOURS = {
    **dict.fromkeys(("0-1", "26-37", "45-46", "47-48"), "any"),
    **{"3-4": "sheep", "7-17": "brick", "14-15": "wood", "28-38": "ore", "50-51": "wheat"},
}
_ROAD, _SETTLEMENT, _CITY = range(3)


def human_games():
    return outside_rows("catan/games.jsonl")


@compiled
def _put(record, log_bytes, piece, seat, place):
    state, log = view_as(CatanState, record), view_as(Log, log_bytes)
    if piece == _ROAD:
        place_road(state, log, seat, place, True)
    elif piece == _SETTLEMENT:
        place_settlement(state, log, seat, place, True)
    else:
        place_city(state, log, seat, place)


def counts(cards):
    """A bundle such as "2 wood 1 ore", as five numbers."""
    words = cards.split()
    given = dict(zip(words[1::2], map(int, words[::2]), strict=True))
    return [given.get(name, 0) for name in RESOURCE_NAMES]


class Arranged:
    """An empty island on which a test puts pieces and cards. Seat 0 has just rolled."""

    def __init__(self, players=3, dice=(), steals=(), deck=(), **options):
        self.env = llm_envs.make("catan", players=players, text=False, **options)
        script = {"hexes": HEXES, "harbours": HARBOURS, "dice": dice, "steals": steals}
        self.env.reset(seed=0, options=script | {"deck": deck})
        self.state.phase, self.state.roll = BUILDING, 2
        self.state.offers_left = self.state.offers
        self._refresh()

    @property
    def state(self):
        return self.env._state.fields

    def _refresh(self):
        self.env._state._take_up(self.env._state._record)

    def _put(self, piece, seat, place):
        _put(as_bytes(self.state), new_log(listening=False), piece, seat, place)
        self._refresh()

    def roads(self, seat, *corners):
        """Lay roads along a route of corners."""
        for ends in pairwise(corners):
            self._put(_ROAD, seat, EDGE_NAMES.index("-".join(map(str, sorted(ends)))))

    def settle(self, seat, *corners):
        for corner in corners:
            self._put(_SETTLEMENT, seat, corner)

    def city(self, seat, *corners):
        for corner in corners:
            self._put(_SETTLEMENT, seat, corner)
            self._put(_CITY, seat, corner)

    def give(self, seat, cards):
        self.state.hands[seat] += np.array(counts(cards), np.int8)
        self.state.bank[:] -= np.array(counts(cards), np.int8)
        self.state.hand_sizes[seat] += sum(counts(cards))
        self._refresh()

    def give_cards(self, seat, *names):
        for name in names:
            card, deck = CARD_NAMES.index(name), self.state.deck[: self.state.deck_size].tolist()
            deck.remove(card)
            self.state.deck[: len(deck)], self.state.deck_size = deck, len(deck)
            self.state.cards[seat, card] += 1
            self.state.card_counts[seat] += 1
        self._refresh()

    def play(self, *names):
        for name in names:
            observation = self.env.observe(self.env.agent_selection)
            self.env.step(self.env.game.wording.exact_move(name, observation))

    def moves(self, start="", seat=None):
        """The names of a seat's legal moves that begin so."""
        agent = self.env.agent_selection if seat is None else f"player_{seat}"
        observation = self.env.observe(agent)
        actions = np.flatnonzero(observation["action_mask"]).tolist()
        names = (self.env.game.wording.move_name(action, observation) for action in actions)
        return {name for name in names if name.startswith(start)}

    def hand(self, seat):
        return self.state.hands[seat].tolist()

    def points(self):
        return self.state.points[: self.state.players].tolist()


def replayed(game):
    """Play a human game by its moves' names. Yields the env, and each name once it is played."""
    options = {key: game[key] for key in ("players", "target", "discard_limit")}
    env = llm_envs.make("catan", **options)
    text = TextWrapper(env)
    text.reset(seed=0, options={key: game[key] for key in SCRIPT})
    for seat, name, *taker in game["moves"]:
        assert env.agent_selection == f"player_{seat}"
        text.step(name)
        if taker:
            for _ in range(game["players"] - 1):
                text.step("accept" if env.agent_selection == f"player_{taker[0]}" else "reject")
            text.step(f"trade with {taker[0]}")
        yield env, name
