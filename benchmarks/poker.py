"""Poker: six-player decisions a second under random legal play, and equity trials a second."""

from itertools import combinations

import eval7
import numpy as np
import pettingzoo

from benchmarks import textarena_peer
from benchmarks.timing import Comparison, aec, aec_games, batch, open_spiel, replies
from llm_envs.baselines.poker.equity import holdem_equity
from llm_envs.games.poker.cards import read_cards
from llm_envs.games.poker.evaluator import BITS

SIX = {"players": 6}
TRIALS = 20_000


def spiel_holdem():
    parameters = {
        "betting": "nolimit",
        "bettingAbstraction": "fchpa",
        "numPlayers": 6,
        "numRounds": 4,
        "blind": "5 10 0 0 0 0",
        "firstPlayer": "3 1 1 1",
        "numSuits": 4,
        "numRanks": 13,
        "numHoleCards": 2,
        "numBoardCards": "0 3 1 1",
        "stack": " ".join(["1000"] * 6),
    }
    return open_spiel("universal_poker", parameters, "observation_tensor")


def zoo_holdem():
    return aec_games(pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6", num_players=6))


def equity(hand, board):
    cards = [int(BITS[read_cards(each)].sum()) for each in (hand, board)]
    stream = np.zeros(1, np.uint64)

    def run():
        holdem_equity(*cards, 1, TRIALS, stream)
        return TRIALS

    return run


def eval7_equity(hand, board):
    own, shared = ([eval7.Card(name) for name in each.split()] for each in (hand, board))
    deck = [card for card in eval7.Deck().cards if card not in own + shared]
    any_two = [(pair, 1.0) for pair in combinations(deck, 2)]

    def run():
        eval7.py_hand_vs_range_monte_carlo(own, any_two, shared, TRIALS)
        return TRIALS

    return run


def comparisons():
    zoo = zoo_holdem()
    arena = "TextArena", textarena_peer.holdem()
    bare = "TextArena -raw", textarena_peer.holdem(name="Poker-v0-raw")
    spiel = "OpenSpiel", spiel_holdem()
    yield Comparison("AEC, text=False", aec("holdem", text=False, **SIX), "PettingZoo", zoo, 25)
    yield Comparison("AEC with text", aec("holdem", **SIX), *arena, 4)
    yield Comparison("AEC with text", aec("holdem", **SIX), *bare)
    yield Comparison("TextWrapper, JSON replies", replies("holdem", **SIX), *arena, 2)
    yield Comparison("batch of 1,024", batch("holdem", **SIX), *spiel, 50)
    yield Comparison("batch of 32", batch("holdem", 32, **SIX), *spiel)
    yield Comparison("batch of 16,384", batch("holdem", 16_384, **SIX), *spiel)
    for name, cards in (("preflop", ("As Kd", "")), ("flop", ("9h 8h", "Th 7c 2h"))):
        yield Comparison(f"equity trials, {name}", equity(*cards), "eval7", eval7_equity(*cards), 2)
    yield Comparison("draw, AEC, text=False", aec("draw_poker", text=False, **SIX))
    yield Comparison("draw, batch of 1,024", batch("draw_poker", **SIX))
