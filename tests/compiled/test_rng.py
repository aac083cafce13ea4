import numpy as np
import pytest
from scipy.stats import chisquare

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.compiled.rng import pick_each


@pytest.mark.parametrize("length", [7, 256, 257, 320, 561])
def test_a_pick_is_uniform_over_the_set_entries_of_a_mask_of_any_length(length):
    rng, stream = np.random.default_rng(length), np.zeros(1, np.uint64)
    assert (pick_each(stream, np.eye(length, dtype=np.int8)) == np.arange(length)).all()
    assert pick_each(stream, np.zeros((1, length), np.int8)) == -1
    for share in (0.03, 0.5, 1.0):
        mask = (rng.random(length) < share).astype(np.int8)
        mask[[0, -1]] = 1
        counts = np.bincount(pick_each(stream, np.tile(mask, (10_000, 1))), minlength=length)
        assert not counts[mask == 0].any()
        assert chisquare(counts[mask == 1]).pvalue > 1e-4


@pytest.mark.parametrize("dtype", [bool, np.int64, np.float32])
def test_a_baseline_takes_masks_of_any_type_and_layout(dtype):
    batch = llm_envs.make_batch("catan", 50, seed=0)
    step, policy = batch.reset(), make_policy("random", batch, 0)
    masks = np.asfortranarray(step.action_mask, dtype)
    assert step.action_mask[range(50), policy.act_batch(step.observation, masks)].all()
    assert step.action_mask[
        0, policy.act({"observation": step.observation[0], "action_mask": masks[0]})
    ]
