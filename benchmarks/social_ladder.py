"""Luck removal in the social games, against win rates that are known.

`python -m benchmarks.social_ladder GAME [GAMES [EFFORT]]` gives each player of a ladder every seat
of the same deals, at the default table. The luck remover is not told who the player is. The true
win rates come from compiled play-outs.
"""

import sys
import time
from functools import cache

import numpy as np

import llm_envs
from benchmarks.social_scripts import default_table, win_rate
from llm_envs.arena.analysis.statistics import estimate
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.baselines.social.styles import style_of
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.rng import pick, uniform
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.registry import scoring_class

LADDER = {
    "bayes, 10% random": ("bayes", 0.1),
    "bayes, 20% random": ("bayes", 0.2),
    "loyal, 20% random": ("loyal", 0.2),
}
"""Only one plays as a stand-in of the luck remover does: the second, in Werewolf."""
TRUTH_GAMES = 20_000


def play(env, deal, seat, player, slips):
    """Play a game. Gives the seat's unforced moves, each as its observation and the move
    that the player makes unless it slips."""
    # Two players share the deal and the table's random choices, and none of their own.
    rng = np.random.default_rng([deal, seat, round(100 * slips)])
    others = make_policy(scoring_class(env.game.name).eval_opponent, env, deal)
    own, moves = make_policy(player, env, int(rng.integers(2**62))), []
    env.reset(seed=deal)
    while not env.over:
        seen = env.observe(env.agent_selection)
        if env.agent_selection == env.possible_agents[seat]:
            legal = np.flatnonzero(seen["action_mask"])
            action = own.act(seen)
            if len(legal) > 1:
                moves.append((seen, action))
            if rng.random() < slips:
                action = int(rng.choice(legal))
        else:
            action = others.act(seen)
        env.step(action)
    return moves


def results(env, player, slips, games, effort):
    """The raw wins and the adjusted ones, by deal and seat."""
    scoring, seats, table = make_scoring(env), env.game.seats, default_table(env.game)
    found = np.empty((2, games // seats, seats))
    for deal, seat in np.ndindex(found.shape[1:]):
        play(env, deal, seat, player, slips)
        styles = [UNKNOWN if each == seat else table for each in range(seats)]
        adjusted = scoring.luck_remover.rewards(env.record(), styles, effort)[seat]
        found[:, deal, seat] = env.rewards[f"player_{seat}"] > 0, scoring.outcome_of(adjusted)
    return found


@cache
def _with_slips(choose):
    """`choose`, where the style UNKNOWN is another with a share of its moves made at random."""

    @compiled
    def slipping(style, view, mask, stream, all_tables):
        tables, own_style, slips = all_tables
        if style == UNKNOWN and uniform(stream) < slips:
            return pick(stream, mask)
        return choose(own_style if style == UNKNOWN else style, view, mask, stream, tables)

    return slipping


def true_win_rate(env, player, slips, games=TRUTH_GAMES):
    usual = make_scoring(env).grader.play_outs
    tables = usual.own_tables(), style_of(make_policy(player, env)), slips
    return win_rate(PlayOuts(env.game, _with_slips(usual.choose), tables), UNKNOWN, games, seed=1)


def fewer_games(adjusted, truth):
    """How many raw games, each on a deal of its own, one adjusted game is worth."""
    return truth * (1 - truth) / adjusted.var(ddof=1)


def coverage(wins, truth, games=30, trials=1000):
    """How often `eval`'s interval from some games, drawn from those played, holds `truth`."""
    seats = wins.shape[1]
    deals = -(-games // seats)
    samples = np.random.default_rng(0).choice(wins.sum(axis=1), (trials, deals))
    found = (estimate(each, np.full(deals, seats), 0, 1) for each in samples)
    return np.mean([each.low <= truth <= each.high for each in found])


def shown(by_deal, scale=100):
    error = 1.96 * by_deal.std(ddof=1) / np.sqrt(len(by_deal))
    return f"{scale * by_deal.mean():.2f} ± {scale * error:.2f}"


def main(game, games="200", effort="1"):
    env, kept = llm_envs.make(game, text=False), []
    print("| Player | True | Raw | Luck removed | Fewer games | Covers | Its own mean | CPU |")
    for name, player in LADDER.items():
        started = time.process_time()
        raw, adjusted = results(env, *player, int(games), float(effort))
        seconds, truth = (time.process_time() - started) / raw.size, true_win_rate(env, *player)
        gain = fewer_games(adjusted, truth)
        cells = [f"{100 * truth:.1f}", shown(raw.mean(1)), shown(adjusted.mean(1)), f"{gain:.1f}x"]
        cells += [f"{coverage(adjusted, each):.0%}" for each in (truth, adjusted.mean())]
        print(f"| {name} | {' | '.join(cells)} | {seconds:.1f} s |", flush=True)
        kept.append((truth, np.array([raw.ravel(), adjusted.ravel()])))
    (first, one), (second, other) = kept[:2]
    variances = (one - other).var(axis=1, ddof=1)
    raw, adjusted = 2.8**2 * variances / (first - second) ** 2
    print(f"Paired games to tell the first two apart: {raw:,.0f} raw, {adjusted:,.0f} adjusted.")


if __name__ == "__main__":
    main(*sys.argv[1:])
