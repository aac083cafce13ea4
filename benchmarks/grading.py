"""What luck removal and grades gain in one game, and whether they can be trusted.

`python -m benchmarks.grading GAME [GAMES]` plays a ladder: the strongest baseline with more and
more of its moves made at random. The luck remover does not know these players.
"""

import sys
import time
from itertools import pairwise

import numpy as np

from benchmarks.intervals import blundering, played
from llm_envs.arena.analysis.statistics import estimate
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.core.registry import scoring_class

SHARES = (0.1, 0.2, 0.5, 1.0)
POWER = 2.8
"""A gap of this many standard errors shows, at the 5% level, four times in five."""


def deviations(sums):
    """The pooled mean, and each deal's deviation from it."""
    totals, counts = sums.sum(axis=2)
    mean = totals.sum() / counts.sum()
    return mean, (totals - mean * counts) / counts.mean()


def shown(mean, by_deal):
    return f"{mean:.4g} ± {1.96 * by_deal.std(ddof=1) / np.sqrt(len(by_deal)):.2g}"


def coverage(sums, metric, games, trials=1000):
    """How often the interval from this many games holds the mean of them all."""
    (totals, counts), truth = sums.sum(axis=2), deviations(sums)[0]
    deals = -(-games // sums.shape[2])
    samples = np.random.default_rng(0).integers(len(totals), size=(trials, deals))
    found = (estimate(totals[each], counts[each], metric.low, metric.high) for each in samples)
    return np.mean([each.low <= truth <= each.high for each in found])


def print_luck(found, players, first):
    print(
        f"| random moves | {first.label} | raw | less raw | fewer games | covers, 30 games | 100 |"
    )
    for player in players:
        sums = found[player, first.name]
        (mean, noise), (raw, raw_noise) = map(deviations, (sums, found[player, first.raw.name]))
        cells = [shown(mean, noise), shown(raw, raw_noise), shown(mean - raw, noise - raw_noise)]
        cells.append(f"{raw_noise.var() / noise.var():.1f}x")
        cells += [f"{coverage(sums, first, games):.1%}" for games in (30, 100)]
        print(f"| {player} | {' | '.join(cells)} |")


def print_games_needed(found, players, names):
    """The gap is the one measured, or with the luck left in, the better measure of the same."""
    print(f"| paired games to tell apart | {' | '.join(names)} |")
    for pair in pairwise(players):
        cells = []
        for name in names:
            one, other = (deviations(found[player, name])[1] for player in pair)
            means = [deviations(found[player, name.removesuffix("_raw")])[0] for player in pair]
            variance = found[pair[0], name].shape[2] * (one - other).var(ddof=1)
            cells.append(f"{POWER**2 * variance / (means[0] - means[1]) ** 2:,.0f}")
        print(f"| {' and '.join(pair)} | {' | '.join(cells)} |")


def main(game, games="200"):
    scoring = load_scoring(game, scoring_class(game).eval_options)
    players = {f"{share:.0%}": blundering(scoring.strongest, share) for share in SHARES}
    played(game, [players["10%"]], 1, True)  # To compile.
    started = time.process_time()
    found, metrics = played(game, players, int(games), True)
    first = next(iter(metrics.values()))
    each = (time.process_time() - started) / len(players) / found["10%", first.name][0].size
    print(f"{game}: {each:.3f} CPU seconds a game, with its share of the yardsticks")
    if first.raw.name in metrics:
        print_luck(found, players, first)
    if "regret" in metrics:
        print(f"| random moves | {first.label} | regret ({metrics['regret'].unit}) |")
        for player in players:
            cells = (shown(*deviations(found[player, name])) for name in (first.name, "regret"))
            print(f"| {player} | {' | '.join(cells)} |")
    names = [name for name in (first.raw.name, first.name, "regret") if name in metrics]
    print_games_needed(found, players, names)


if __name__ == "__main__":
    main(*sys.argv[1:])
