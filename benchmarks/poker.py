"""Poker: six-player decisions a second under random legal play, and equity trials a second."""

import random

import pettingzoo
import textarena

from benchmarks.timing import Comparison, aec, aec_games, batch, open_spiel, replies

SIX = {"players": 6}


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


def textarena_holdem():
    """Without its wrappers, which is its fastest form."""
    env = textarena.make("Poker-v0-raw")

    def play():
        env.reset(num_players=6)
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


def comparisons():
    zoo = aec_games(pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6", num_players=6))
    arena, spiel = ("TextArena", textarena_holdem()), ("OpenSpiel", open_spiel_holdem())
    yield Comparison("AEC, text=False", aec("holdem", text=False, **SIX), "PettingZoo", zoo, 25)
    yield Comparison("AEC with text", aec("holdem", **SIX), *arena, 4)
    yield Comparison("TextWrapper, JSON replies", replies("holdem", **SIX), *arena)
    yield Comparison("batch of 1,024", batch("holdem", **SIX), *spiel, 50)
