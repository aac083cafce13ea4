"""Luck removal in Avalon and Werewolf, against win rates that are known.

`python -m benchmarks.social_ladder GAME [GAMES [EFFORT]]` gives each player of a ladder every seat
of the same deals, at the `bayes` table. The luck remover is not told who the player is. The true
win rates come from compiled play-outs.
"""

import sys
import time

import numpy as np

import llm_envs
from benchmarks.social_scripts import win_rate
from llm_envs.arena.analysis.statistics import estimate
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.baselines.social.styles import BAYES, CARELESS, LOYAL
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.core.grading import UNKNOWN

LADDER = {
    "bayes, 10% random": ("bayes", 0.1),
    "bayes, 20% random": ("bayes", 0.2),
    "loyal": ("loyal", 0.0),
    "random": ("bayes", 1.0),
}
TRUTH_GAMES = 20_000


def play(env, deal, seat, player, slips, table="bayes"):
    """Play a game. Gives the seat's unforced moves, each as its observation and the move
    that the player makes unless it slips."""
    others, rng = make_policy(table, env, deal), np.random.default_rng([deal, seat])
    own, moves = make_policy(player, env, deal + 1), []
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
    scoring, seats = make_scoring(env), env.game.seats
    found = np.empty((2, games // seats, seats))
    for deal, seat in np.ndindex(found.shape[1:]):
        play(env, deal, seat, player, slips)
        styles = [UNKNOWN if each == seat else BAYES for each in range(seats)]
        adjusted = scoring.luck_remover.rewards(env.record(), styles, effort)[seat]
        found[:, deal, seat] = env.rewards[f"player_{seat}"] > 0, scoring.outcome_of(adjusted)
    return found


def true_win_rate(env, player, slips, games=TRUTH_GAMES):
    usual = make_scoring(env).grader.play_outs
    habits = usual.tables[0], usual.tables[0]._replace(slips=slips), usual.tables[2]
    play_outs = PlayOuts(env.game, usual.choose, habits)
    return win_rate(play_outs, LOYAL if player == "loyal" else CARELESS, games, seed=1)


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
    print("| Player | True win rate | Raw | Luck removed | Fewer games | Covers | Its own mean |")
    for name, player in LADDER.items():
        started = time.process_time()
        raw, adjusted = results(env, *player, int(games), float(effort))
        truth = true_win_rate(env, *player)
        gain = truth * (1 - truth) / adjusted.var(ddof=1)
        cells = [f"{100 * truth:.1f}", shown(raw.mean(1)), shown(adjusted.mean(1)), f"{gain:.1f}x"]
        cells += [f"{coverage(adjusted, each):.0%}" for each in (truth, adjusted.mean())]
        print(f"| {name} | {' | '.join(cells)} | {time.process_time() - started:.0f} s", flush=True)
        kept.append((truth, np.array([raw.ravel(), adjusted.ravel()])))
    (first, one), (second, other) = kept[:2]
    variances = (one - other).var(axis=1, ddof=1)
    raw, adjusted = 2.8**2 * variances / (first - second) ** 2
    print(f"Paired games to tell the first two apart: {raw:,.0f} raw, {adjusted:,.0f} adjusted.")


if __name__ == "__main__":
    main(*sys.argv[1:])
