"""TextArena's form of each game that it shares with this package, under random legal play.

It has no Avalon, Secret Hitler, five-card draw or Web of Lies.
"""

import io
import random
from contextlib import redirect_stdout

import textarena
from textarena.envs.LeducHoldem.env import LeducHoldemEnv
from textarena.envs.SecretMafia.env import Phase
from textarena.wrappers import LLMObservationWrapper

CELLS = [f"[{row}{column}]" for row in "ABCDEFGHIJ" for column in range(10)]


def _games(env, players, reply):
    """The loop of its README. `reply` is given the bare env and the player."""
    bare = env
    while hasattr(bare, "env"):
        bare = bare.env

    def play():
        env.reset(num_players=players)
        # Its wrapper would otherwise keep every earlier game in the prompt, and get ever slower.
        getattr(env, "full_observations", {}).clear()
        decisions, done = 0, False
        while not done:
            player, _ = env.get_observation()
            done, _ = env.step(reply(bare, player))
            decisions += 1
        return decisions

    return play


def holdem(players=6, name="Poker-v0"):
    """The default env builds a prompt. The `-raw` one returns only a list of the new messages."""

    def reply(env, player):
        table = env.state.game_state
        owed = table["current_bet"] - table["player_bets"][player]
        moves = ["[fold]", "[call]" if owed else "[check]"]
        if table["player_chips"][player] > owed + 40:
            moves += ["[raise 20]", "[raise 40]"]
        return random.choice(moves)

    return _games(textarena.make(name), players, reply)


def kuhn_poker():
    def reply(env, player):
        return f"[{random.choice(list(env.state.game_state['current_legal_action_tree']))}]"

    return _games(textarena.make("KuhnPoker-v0"), 2, reply)


def leduc_poker():
    """It is not in TextArena's registry, so it is given the usual wrapper for prompts."""

    def reply(env, player):
        return f"[{random.choice(list(env._legal(env.state.game_state)))}]"

    return _games(LLMObservationWrapper(LeducHoldemEnv()), 2, reply)


def werewolf(players):
    def reply(env, player):
        if env.phase == Phase.DAY_DISCUSSION:
            return "pass"
        return f"[{random.choice(env.state.game_state['alive_players'])}]"

    return _games(textarena.make("SecretMafia-v0"), players, reply)


def catan():
    """Random moves from its numbered list, with every prompt and without its negotiation."""

    def play():
        env = textarena.make("SettlersOfCatan-v0")
        with redirect_stdout(io.StringIO()):  # It prints its corners.
            env.reset(num_players=4)
        decisions, done = 0, False
        while not done and decisions < 1000:
            env.get_observation()
            last = len(env.game_moves)
            done, _ = env.step(f"[{random.choice([*range(1, last - 1), last])}]")
            decisions += 1
        return decisions

    return play


def battleship():
    """Without its wrappers, which is its fastest form."""
    unfired = [[], []]
    game = _games(
        textarena.make("Battleship-v0-standard-raw"), 2, lambda env, player: unfired[player].pop()
    )

    def play():
        unfired[:] = (random.sample(CELLS, len(CELLS)) for _ in unfired)
        return game()

    return play
