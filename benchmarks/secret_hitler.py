"""Secret Hitler: its speed beside six-player hold'em.

`python -m benchmarks.secret_hitler [GAMES]` measures the baselines' strength instead.
"""

import sys
from typing import NamedTuple

import numpy as np

import llm_envs
from benchmarks.timing import Comparison, aec, batch, replies
from llm_envs.arena.statistics import Estimate, estimate
from llm_envs.baselines import make_policy
from llm_envs.games.secret_hitler.layout import LIBERAL, VOTE

GAME = "secret_hitler"
BINS = 10


def batch_moves(name):
    games = llm_envs.make_batch(GAME, 256, seed=0)
    policy, steps = make_policy(name, games, 0), [games.reset()]

    def play():
        step = steps.pop()
        steps.append(games.step(policy.act_batch(step.observation, step.action_mask)))
        return games.count

    return play


def comparisons():
    for name, workload, options, target in (
        ("AEC, text=False", aec, {"text": False}, 0.5),
        ("AEC with text", aec, {}, 0.5),
        ("TextWrapper, JSON replies", replies, {}, 0.5),
        ("batch of 1,024", batch, {}, 0.5),
    ):
        peer = workload("holdem", players=6, **options)
        yield Comparison(name, workload(GAME, **options), "hold'em, 6 players", peer, target)
    yield Comparison("10 players, AEC with text", aec(GAME, players=10))
    for name in ("loyal", "bayes"):
        yield Comparison(f"{name} in a batch of 256", batch_moves(name))


class Match(NamedTuple):
    wins: Estimate
    """The Liberals'."""
    beliefs: np.ndarray
    """Rows of a Liberal's probability that another seat is a Fascist, and the truth."""


class Calibration(NamedTuple):
    brier: float
    error: float
    """The mean gap between a probability and how often it came true, in ten bins."""


def play(env, deal, seating, at_vote=None):
    """Which seats are Liberals, and which won. `seating` gives the policies from the former."""
    env.reset(seed=deal)
    liberal = np.array([e.data[0] == LIBERAL for e in env.all_events() if e.kind == "role"])
    policies = seating(liberal)
    for policy in dict.fromkeys(policies):
        policy.seed(2 * deal + (policy is policies[0]))
    while not env.terminations[env.agent_selection]:
        seat = env.possible_agents.index(env.agent_selection)
        observation = env.observe(env.agent_selection)
        if at_vote and observation["action_mask"][VOTE]:
            at_vote(seat, liberal, observation)
        env.step(policies[seat].act(observation))
    return liberal, np.array(list(env.rewards.values())) > 0


def mean(values, low=0):
    return estimate(np.array(values, float), np.ones(len(values)), low, 1)


def teams(liberals, fascists, games, **options):
    env = llm_envs.make(GAME, text=False, **options)
    sides = [make_policy(fascists, env), make_policy(liberals, env)]
    wins, beliefs = [], []

    def note(seat, liberal, observation):
        if liberals == "bayes" and seat == liberal.argmax():
            pairs = np.column_stack([sides[1].beliefs(observation), ~liberal])
            beliefs.extend(np.delete(pairs, seat, axis=0))

    for deal in range(games):
        liberal, won = play(env, deal, lambda liberal: [sides[int(x)] for x in liberal], note)
        wins.append(won[liberal.argmax()])
    return Match(mean(wins), np.array(beliefs))


def one_seat(games, **options):
    """How much more often `bayes` wins than `loyal`, in seat 0 among `loyal` players."""
    env = llm_envs.make(GAME, text=False, **options)
    others = [make_policy("loyal", env)] * (env.game.seats - 1)
    wins = []
    for name in ("bayes", "loyal"):
        table = [make_policy(name, env), *others]
        wins.append([play(env, deal, lambda _, t=table: t)[1][0] for deal in range(games)])
    return mean(np.subtract(*np.array(wins, int)), low=-1)


def calibration(beliefs):
    chances, truths = beliefs.T
    gaps = np.bincount(np.minimum(chances * BINS, BINS - 1).astype(int), chances - truths)
    return Calibration(np.mean((chances - truths) ** 2), np.abs(gaps).sum() / len(chances))


def shown(found):
    return f"{found.mean:.1%} ({found.low:.1%} to {found.high:.1%})"


def main(games=2000):
    for talk in (0, 1):
        for liberals in ("loyal", "bayes"):
            for fascists in ("loyal", "bayes"):
                match = teams(liberals, fascists, games, talk=talk)
                line = f"talk={talk}: {liberals} Liberals beat {fascists} in {shown(match.wins)}"
                if len(match.beliefs):
                    brier, error = calibration(match.beliefs)
                    line += f", Brier {brier:.3f}, calibration error {error:.3f}"
                print(line, flush=True)
        print(f"talk={talk}: one bayes seat gains {shown(one_seat(4 * games, talk=talk))}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
