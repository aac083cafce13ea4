"""Whether mean regret ranks a ladder of players in a social game, at `eval`'s table.

`python -m benchmarks.social_regret GAME [MOVES]` plays as many games as moves for each player, and
grades that many of its unforced moves, drawn from all of them.
"""

import sys

import numpy as np

import llm_envs
from benchmarks.social_ladder import play, shown
from llm_envs.baselines import make_scoring
from llm_envs.core.grading import seed_of

LADDER = {"bayes": ("bayes", 0.0), "loyal": ("loyal", 0.0), "random": ("bayes", 1.0)}


def expected_regret(grader, seen, action, slips):
    """A move's regret, averaged over the ways in which the player may slip."""
    moves = grader.candidates(seen)
    samples = grader.sample_values(seen, moves, seed_of(seen))
    regrets = {move.action: grader.loss(samples, at)[1] for at, move in enumerate(moves)}
    return (1 - slips) * regrets[action] + slips * np.mean(list(regrets.values()))


def regrets(env, player, slips, count):
    scoring, seats = make_scoring(env), env.game.seats
    moves = [move for deal in range(count) for move in play(env, deal, deal % seats, player, slips)]
    drawn = np.random.default_rng(1).choice(len(moves), count, replace=False)
    return np.array([expected_regret(scoring.grader, *moves[at], slips) for at in drawn])


def main(game, moves="500"):
    env = llm_envs.make(game, text=False)
    for name, player in LADDER.items():
        print(f"| {name} | {shown(regrets(env, *player, int(moves)), 1)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
