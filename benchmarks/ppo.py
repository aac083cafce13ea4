"""`python -m benchmarks.ppo [GAME ...]`: the strength of each `ppo`, beside other baselines."""

import sys

from llm_envs.baselines.ppo.training import mean_reward
from llm_envs.core.registry import baselines, load_game

SEED = 2718


def measure(game, player, against, games):
    return mean_reward(baselines(game.name)[player](game, SEED), against, games, SEED)


def battleship(name):
    for preset in ("classic", "compact"):
        game = load_game(name, {"players": 1, "preset": preset})
        for player in ("ppo", "density"):
            reward, margin = measure(game, player, None, 5000)
            shots = sum(game.options.fleet) - reward
            yield f"{preset}, {player}: {shots:.2f} ± {margin:.2f} shots"


def poker(name):
    game = load_game(name, {})
    for against in baselines(name):
        if against != "ppo":
            reward, margin = measure(game, "ppo", against, 400_000)
            yield f"ppo against {against}: {100 * reward:+.0f} ± {100 * margin:.0f} bb/100"


def social(name):
    game = load_game(name, {})
    for player in ("ppo", "loyal"):
        reward, margin = measure(game, player, "loyal", 70_000)
        yield f"{player} among loyal: {(reward + 1) / 2:.1%} ± {margin / 2:.1%} wins"


GAMES = {"battleship": battleship, "holdem": poker, "draw_poker": poker, "secret_hitler": social}

if __name__ == "__main__":
    for name in sys.argv[1:] or GAMES:
        for line in GAMES[name](name):
            print(f"{name}: {line}", flush=True)
