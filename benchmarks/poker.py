"""Poker: six-player decisions a second under random legal play, and equity trials a second."""

import random
from itertools import combinations

import eval7
import numpy as np
import pettingzoo
import textarena

from benchmarks.timing import Comparison, aec, aec_games, batch, open_spiel, replies
from llm_envs.baselines.poker.equity import holdem_equity
from llm_envs.games.poker.cards import read_cards
from llm_envs.games.poker.evaluator import BITS

SIX = {"players": 6}
TRIALS = 20_000


def open_spiel_holdem():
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


def textarena_holdem(name):
    """The default env builds a prompt. The `-raw` one returns only a list of the new messages."""
    env = textarena.make(name)

    def play():
        env.reset(num_players=6)
        # Its wrapper would otherwise keep every earlier game in the prompt, and get ever slower.
        getattr(env, "full_observations", {}).clear()
        decisions, done = 0, False
        while not done:
            player, _ = env.get_observation()
            table = env.state.game_state
            owed = table["current_bet"] - table["player_bets"][player]
            moves = ["[fold]", "[call]" if owed else "[check]"]
            if table["player_chips"][player] > owed + 40:
                moves += ["[raise 20]", "[raise 40]"]
            done, _ = env.step(random.choice(moves))
            decisions += 1
        return decisions

    return play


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
    zoo = aec_games(pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6", num_players=6))
    arena = "TextArena", textarena_holdem("Poker-v0")
    bare = "TextArena -raw", textarena_holdem("Poker-v0-raw")
    spiel = "OpenSpiel", open_spiel_holdem()
    yield Comparison("AEC, text=False", aec("holdem", text=False, **SIX), "PettingZoo", zoo, 25)
    yield Comparison("AEC with text", aec("holdem", **SIX), *arena, 4)
    yield Comparison("AEC with text", aec("holdem", **SIX), *bare)
    yield Comparison("TextWrapper, JSON replies", replies("holdem", **SIX), *arena)
    yield Comparison("batch of 1,024", batch("holdem", **SIX), *spiel, 50)
    yield Comparison("batch of 32", batch("holdem", 32, **SIX), *spiel)
    yield Comparison("batch of 16,384", batch("holdem", 16_384, **SIX), *spiel)
    for name, cards in (("preflop", ("As Kd", "")), ("flop", ("9h 8h", "Th 7c 2h"))):
        yield Comparison(f"equity trials, {name}", equity(*cards), "eval7", eval7_equity(*cards), 2)
    yield Comparison("draw, AEC, text=False", aec("draw_poker", text=False, **SIX))
    yield Comparison("draw, batch of 1,024", batch("draw_poker", **SIX))
