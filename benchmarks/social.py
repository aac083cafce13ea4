"""What the benchmarks of the social games share: their speed, and their baselines' strength."""

from itertools import product
from typing import NamedTuple

import numpy as np

import llm_envs
from benchmarks.timing import Comparison, aec, batch, replies
from llm_envs.arena.analysis.statistics import Estimate, estimate
from llm_envs.baselines import make_policy
from llm_envs.core.registry import scoring_class

BINS = 10


def batch_moves(game, name):
    games = llm_envs.make_batch(game, 256, seed=0)
    policy, steps = make_policy(name, games, 0), [games.reset()]

    def play():
        step = steps.pop()
        steps.append(games.step(policy.act_batch(step.observation, step.action_mask)))
        return games.count

    return play


def speed(game, largest, peer_name, peer, **peer_options):
    for name, workload, options in (
        ("AEC, text=False", aec, {"text": False}),
        ("AEC with text", aec, {}),
        ("TextWrapper, JSON replies", replies, {}),
        ("batch of 1,024", batch, {}),
    ):
        theirs = workload(peer, **peer_options, **options)
        yield Comparison(name, workload(game, **options), peer_name, theirs, 0.5)
        large = workload(game, players=largest, **options)
        yield Comparison(f"  with {largest} players", large, peer_name, theirs)
    for name in ("loyal", "bayes"):
        yield Comparison(f"{name} in a batch of 256", batch_moves(game, name))


class Match(NamedTuple):
    wins: Estimate
    """The majority's."""
    beliefs: np.ndarray
    """Rows of one member's probability that another seat is on the hidden team, and the truth."""


class Calibration(NamedTuple):
    brier: float
    error: float
    """The mean gap between a probability and how often it came true, in ten bins."""


def play(env, deal, seating, at_vote=None):
    """Which seats hide, and which won. `seating` gives the policies from the former."""
    env.reset(seed=deal)
    judge = scoring_class(env.game.name).judge
    roles = judge.cast.dealt(env.all_events())
    hidden = np.array([judge.cast.hides(role) for role in roles])
    witness = next(n for n, role in enumerate(roles) if not hidden[n] and role not in judge.told)
    policies = seating(hidden)
    for number, policy in enumerate(dict.fromkeys(policies)):
        policy.seed(2 * deal + number)
    while not env.terminations[env.agent_selection]:
        seat = env.possible_agents.index(env.agent_selection)
        observation = env.observe(env.agent_selection)
        action = policies[seat].act(observation)
        if at_vote and seat == witness and action in judge.votes:
            at_vote(seat, hidden, observation)
        env.step(action)
    return hidden, np.array(list(env.rewards.values())) > 0


def mean(values, low=0):
    return estimate(np.array(values, float), np.ones(len(values)), low, 1)


def teams(game, majority, minority, games, **options):
    env = llm_envs.make(game, text=False, **options)
    sides = [make_policy(majority, env), make_policy(minority, env)]
    wins, beliefs = [], []

    def note(seat, hidden, observation):
        if majority == "bayes":
            pairs = np.column_stack([sides[0].beliefs(observation), hidden])
            beliefs.extend(np.delete(pairs, seat, axis=0))

    for deal in range(games):
        hidden, won = play(env, deal, lambda hidden: [sides[int(x)] for x in hidden], note)
        wins.append(won[hidden.argmin()])
    return Match(mean(wins), np.array(beliefs))


def one_seat(game, games, **options):
    """How much more often `bayes` wins than `loyal`, in seat 0 among `loyal` players."""
    env = llm_envs.make(game, text=False, **options)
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


def strength(game, majority, minority, games=2000):
    """Print the table for the game's page. The two names are those of the sides."""
    print(f"| `talk` | {majority} | {minority} | {majority}: wins | Brier | Calibration error |")
    print("|---" * 6 + "|")
    for talk, first, second in product((0, 1), *[("loyal", "bayes")] * 2):
        match = teams(game, first, second, games, talk=talk)
        scores = [f"{x:.3f}" for x in calibration(match.beliefs)] if first == "bayes" else ["", ""]
        cells = [str(talk), f"`{first}`", f"`{second}`", shown(match.wins), *scores]
        print(f"| {' | '.join(cells)} |", flush=True)
    for talk in (0, 1):
        print(f"talk={talk}: one bayes seat gains {shown(one_seat(game, 4 * games, talk=talk))}")
