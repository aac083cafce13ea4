"""`self_play` with an instant `generate`, against the loop of TextArena's README.

Both sides' models are given a prompt and answer at once with a legal move, which they find without
the game's state. TextArena's loop keeps each turn and the rewards, and grades nothing.
"""

import random

import textarena

from benchmarks.timing import Comparison
from llm_envs.wrappers import self_play

GAMES = 64
CELLS = [(row, column) for row in "ABCDEFGHIJ" for column in range(10)]


def ours(game, reply, **options):
    def play():
        turns = self_play(game, lambda chats: list(map(reply, chats)), GAMES, **options)
        assert all(turn["valid"] for turn in turns)
        return len(turns)

    return play


def theirs(name, players, new_agent):
    def play():
        env = textarena.make(name)
        env.reset(num_players=players)
        agents, turns, done = [new_agent(env) for _ in range(players)], [], False
        while not done:
            player, observation = env.get_observation()
            reply = agents[player](player, observation)
            turns.append((player, observation, reply))
            done, _ = env.step(reply)
        env.close()
        return len(turns)

    return play


def check_or_call(chat):
    return '{"move": "call"}' if "call" in chat[-1]["content"][-45:] else '{"move": "check"}'


def their_caller(env):
    def reply(player, observation):
        table = env.state.game_state
        return "[call]" if table["current_bet"] > table["player_bets"][player] else "[check]"

    return reply


def first_untried(chat):
    text = chat[-1]["content"]
    cell = text.index(" .", text.index("Your shots"))
    line = text.rindex("\n", 0, cell) + 1
    return f'{{"move": "{text[line]}{(cell - line + 1) // 2}"}}'


def their_gunner(env):
    shots = random.sample(CELLS, len(CELLS))
    return lambda player, observation: "[{}{}]".format(*shots.pop())


def comparisons():
    for players in (2, 6):
        holdem = ours("holdem", check_or_call, players=players)
        peer = theirs("Poker-v0", players, their_caller)
        yield Comparison(f"hold'em for {players}, turns", holdem, "TextArena", peer, 2)
    peer = theirs("KuhnPoker-v0", 2, lambda env: lambda player, observation: "[check]")
    yield Comparison("Kuhn poker, turns", ours("kuhn_poker", check_or_call), "TextArena", peer, 2)
    peer = theirs("Battleship-v0-standard", 2, their_gunner)
    duel = ours("battleship", first_untried, players=2)
    yield Comparison("Battleship duel, turns", duel, "TextArena", peer, 2)
