"""Every adapter stops at the limit of moves, says so, and pays what the deal did."""

import gymnasium
import numpy as np
import pytest

from llm_envs.arena import Store, StoredGame, evaluate
from llm_envs.wrappers.sb3 import SeatVecEnv
from tests.wrappers.stalling import ANTES, LIMIT, STOP, WAIT

pytestmark = pytest.mark.usefixtures("stalling")

# The seat, its opponent and its action; then its steps, its return and whether it is truncated.
EPISODES = [
    (0, "waits", WAIT, 4, ANTES[0] + 4, True),
    (1, "waits", WAIT, 3, ANTES[1] + 3, True),
    (0, "keeps", WAIT, 1, ANTES[0] + 1, True),
    (1, "keeps", WAIT, 1, ANTES[1], True),
    (1, "waits", STOP, 1, ANTES[1], False),
]
episodes = pytest.mark.parametrize(
    ("seat", "opponent", "action", "steps", "total", "cut"), EPISODES
)


@episodes
@pytest.mark.parametrize("kind", ["", "_text"])
def test_a_single_env(kind, seat, opponent, action, steps, total, cut):
    env = gymnasium.make(f"llm_envs/stalling{kind}-v0", seat=seat, opponents=opponent)
    given = env.game.wording.move_name(action) if kind else action
    for _ in range(2):
        env.reset()
        _, rewards, terminated, truncated, _ = zip(*(env.step(given) for _ in range(steps)))  # noqa: B905
        assert (sum(rewards), terminated[-1], truncated[-1]) == (total, not cut, cut)
        assert not any(terminated[:-1] + truncated[:-1])


@episodes
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_env(mode, seat, opponent, action, steps, total, cut):
    envs = gymnasium.make_vec(
        "llm_envs/stalling-v0", 2, seat=seat, opponents=opponent, autoreset_mode=mode
    )
    envs.reset(seed=0)
    actions = np.full(2, action)
    for _ in range(3):
        earned = 0
        for step in range(1, steps + 1):
            views, rewards, terminated, truncated, info = envs.step(actions)
            earned += rewards
            assert terminated.tolist() == [step == steps and not cut] * 2
            assert truncated.tolist() == [step == steps and cut] * 2
        assert earned.tolist() == [total] * 2
        last = views[0] if mode == "NextStep" else info["final_obs"][0]
        assert last.tolist() == [seat, LIMIT if cut else 2], "the learner's own view"
        if mode == "NextStep":
            _, *outcome, _ = envs.step(actions)
            assert not np.any(outcome)


@episodes
def test_sb3(seat, opponent, action, steps, total, cut):
    envs = SeatVecEnv("stalling", 1, seat=seat, opponents=opponent)
    envs.reset()
    for _ in range(3):
        results = [envs.step(np.array([action])) for _ in range(steps)]
        _, _, done, (info,) = results[-1]
        assert sum(rewards[0] for _, rewards, _, _ in results) == total
        assert (done[0], info["TimeLimit.truncated"]) == (True, cut)
        assert info["terminal_observation"][0] == seat


def test_eval_stores_a_stalled_game_as_truncated(tmp_path):
    def patient(messages):
        return "wait"

    evaluate("stalling", [patient], against="waits", games=2, out=tmp_path, progress=False)
    rows = Store(tmp_path).rows("SELECT game_id FROM games WHERE list_contains(players, 'patient')")
    assert len(rows) == 2
    for row in rows:
        game = StoredGame.load(row["game_id"], tmp_path)
        assert (game.row["truncated"], game.rewards) == (True, [ANTES[0] + 4, ANTES[1] + 3])
        assert game.replay().truncated
