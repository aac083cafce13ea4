"""Battleship: decisions a second under random legal play, and the baselines' moves a second."""

import subprocess
import sys
import time

import llm_envs
from benchmarks import textarena_peer
from benchmarks.timing import Comparison, aec, batch, open_spiel, replies
from llm_envs.baselines import make_policy


def open_spiel_battleship(size):
    parameters = {
        "board_width": size,
        "board_height": size,
        "ship_sizes": "[5;4;3;3;2]",
        "ship_values": "[1;1;1;1;1]",
        "num_shots": size * size,
        "allow_repeated_shots": False,
    }
    return open_spiel("battleship", parameters, "information_state_tensor")


def moves(name, **options):
    """`policy.act` alone, on the positions of its own games."""
    env = llm_envs.make("battleship", players=1, text=False, **options)
    policy, positions = make_policy(name, env, 0), []
    for seed in range(10):
        env.reset(seed=seed)
        while not env.last()[2]:
            positions.append(env.last()[0])
            env.step(policy.act(positions[-1]))
    return lambda: len([policy.act(position) for position in positions])


def first_move_seconds():
    script = (
        "import llm_envs; from llm_envs.baselines import make_policy;"
        "env = llm_envs.make('battleship'); env.reset();"
        "env.step(make_policy('density', env).act(env.last()[0]))"
    )
    started = time.monotonic()
    subprocess.run([sys.executable, "-c", script], check=True)
    return time.monotonic() - started


def comparisons():
    spiel = "OpenSpiel", open_spiel_battleship(10)
    arena = "TextArena", textarena_peer.battleship()
    yield Comparison("AEC, text=False", aec("battleship", text=False), *spiel, 20)
    yield Comparison("AEC with text", aec("battleship"), *arena, 4)
    yield Comparison("TextWrapper, JSON replies", replies("battleship"), *arena, 2)
    yield Comparison("batch of 1,024", batch("battleship"), *spiel, 1000)
    yield Comparison("batch of 32", batch("battleship", 32), *spiel)
    yield Comparison("batch of 16,384", batch("battleship", 16_384), *spiel)
    yield Comparison("26x26, AEC with text", aec("battleship", size=26))
    yield Comparison("26x26, batch of 1,024", batch("battleship", size=26))
    for name in ("hunt", "density", "posterior"):
        yield Comparison(f"{name}, moves", moves(name))
        yield Comparison(f"{name}, moves on 26x26", moves(name, size=26))
    print(f"  import and first move: {min(first_move_seconds() for _ in range(3)):.2f} s")
