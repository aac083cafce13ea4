"""Search for the weights of Battleship's `density`: `python -m benchmarks.tune_density`.

Each round plays random weights around the current ones on the same boards, fits a parabola to mean
shots in each weight, and moves to the lowest point within reach. It takes about ten minutes.
"""

import numpy as np

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.baselines.battleship.density import DensityWeights
from llm_envs.compiled.record import fields

START = (50.0, 1.0, 0.5, 0.5, 0.5, 0.4, 0.17, 0.3)
REACH = (20.0, 0.5, 0.4, 0.6, 0.4, 0.2, 0.08, 0.25)
ROUNDS, TRIALS, BOARDS = 4, 250, 2000


def mean_shots(weights, seed):
    batch = llm_envs.make_batch("battleship", BOARDS, seed=seed, players=1)
    policy = make_policy("density", batch, seed)
    policy.weights = weights
    step = batch.reset()
    playing, shots = np.ones(BOARDS, bool), 0
    while playing.any():
        actions = batch.sample()
        actions[playing] = policy.act_batch(step.observation[playing], step.action_mask[playing])
        step = batch.step(actions)
        shots += playing.sum()
        playing &= ~step.done
    return shots / BOARDS


def main():
    rng = np.random.default_rng(0)
    centre, reach = np.array(START), np.array(REACH)
    for round_ in range(ROUNDS):
        steps = rng.integers(-1, 2, (TRIALS, len(centre)))
        # Ten trials share their boards, and the fit gives each set of boards its own level.
        boards = np.arange(TRIALS) // 10
        trials = np.maximum(centre + steps * reach, 0)
        seeds = (round_ * TRIALS + boards).tolist()
        shots = list(map(mean_shots, trials, seeds))
        terms = np.hstack([steps, steps**2, np.eye(boards[-1] + 1)[boards]])
        slope, curve = np.linalg.lstsq(terms, shots)[0][: 2 * len(centre)].reshape(2, -1)
        move = np.clip(-slope / (2 * np.maximum(curve, 0.02)), -1, 1)
        centre = np.maximum(centre + move * reach, 0)
        names = (field.name for field in fields(DensityWeights))
        weights = dict(zip(names, centre.round(2).tolist(), strict=True))
        print(f"{np.mean(shots):.3f} shots ->", weights, flush=True)


if __name__ == "__main__":
    main()
