"""`python -m benchmarks.catan_luck [GAMES]`: how much noise luck removal takes out of Catan."""

import sys
import time

import numpy as np

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.baselines.catan import SCORING


def wins(names, games):
    """By game and seat, raw and adjusted, and the median CPU seconds that adjusting took."""
    env = llm_envs.make("catan", players=len(names), text=False)
    scoring = SCORING(env.game)
    policies = [make_policy(name, env, 0) for name in names]
    seated = dict(zip(env.possible_agents, policies, strict=True))
    raw, adjusted, seconds = [], [], []
    for seed in range(games):
        env.reset(seed=seed)
        while not env.over:
            env.step(seated[env.agent_selection].act(env.observe(env.agent_selection)))
        started = time.process_time()
        adjusted.append(scoring.luck_remover.rewards(env.record(), ()))
        seconds.append(time.process_time() - started)
        raw.append(list(env.rewards.values()))
    return *map(scoring.outcome_of, np.array([raw, adjusted])), np.median(seconds)


def main(games="100"):
    print("| Table | fewer games | seat 0's wins less its raw wins | CPU seconds a game |")
    for names in (["planner"] * 4, ["planner"] * 2):
        raw, adjusted, seconds = wins(names, int(games))
        gain, shift = raw.var(axis=0).sum() / adjusted.var(axis=0).sum(), (adjusted - raw)[:, 0]
        error = 1.96 * shift.std(ddof=1) / np.sqrt(len(shift))
        cells = f"{gain:.1f}x | {shift.mean():+.3f} ± {error:.3f} | {seconds:.2f}"
        print(f"| {', '.join(names)} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
