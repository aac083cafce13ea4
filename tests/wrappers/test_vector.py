import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from llm_envs import IllegalMove, Move, Policy, UsageError
from llm_envs.core.registry import built_in_games
from llm_envs.games.poker.table import CALL, FOLD, MIN_RAISE
from llm_envs.wrappers.gym.vector import SeatVectorEnv
from llm_envs.wrappers.sb3 import SeatVecEnv


class ByRote(Policy):
    """The same choice in a batch as in a single env, and a varied one."""

    def act(self, observation):
        legal = observation["action_mask"].nonzero()[0]
        return legal[int(np.abs(observation["observation"]).sum() * 1009) % len(legal)]


def legal_actions(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=1)


CASES = [*((game, {}) for game in built_in_games()), ("holdem", {"players": 4, "hands": 3})]


@pytest.mark.parametrize(("game", "options"), CASES)
def test_a_batch_plays_as_single_envs_do(game, options):
    name, rng = f"llm_envs/{game}-v0", np.random.default_rng(0)
    if gymnasium.make(name, **options).game.seats > 1:
        options = options | {"opponents": ByRote}
    vector = SeatVecEnv(game, 3, seed=0, **options)

    def single(index):
        env = gymnasium.make(name, seat=int(vector.batch.seats[index]), **options)
        return env, env.reset(seed=vector.batch.seeds[index])[0]

    views, finished = vector.reset(), 0
    envs, expected = map(list, zip(*map(single, range(3)), strict=True))
    while finished < 6:
        masks = vector.action_masks()
        assert np.array_equal(views, expected)
        assert np.array_equal(masks, [env.action_masks() for env in envs])
        actions, seats = legal_actions(masks, rng), vector.batch.seats
        views, rewards, done, infos = vector.step(actions)
        assert np.array_equal(vector.batch.seats, (seats + done) % vector.game.seats)
        for index, env in enumerate(envs):
            expected[index], reward, ended, _, _ = env.step(actions[index])
            assert (rewards[index], done[index]) == (pytest.approx(reward), ended)
            if ended:
                assert np.array_equal(infos[index]["terminal_observation"], expected[index])
                envs[index], expected[index] = single(index)
                finished += 1


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_every_hand_counts_in_gymnasiums_statistics(mode):
    class Folds(Policy):
        def act(self, observation):
            return FOLD

    env = gymnasium.make_vec("llm_envs/holdem-v0", 4, opponents=Folds, autoreset_mode=mode)
    assert isinstance(env, SeatVectorEnv)
    env = RecordEpisodeStatistics(env)
    env.reset(seed=0)
    for _ in range(8):
        views, _, done, _, info = env.step(np.full(4, CALL))
        assert env.observation_space.contains(views)
        if mode is AutoresetMode.SAME_STEP:
            assert all(
                map(env.unwrapped.single_observation_space.contains, info["final_obs"][done])
            )
    # The small blind's half, or the big blind's whole after a call.
    returns = list(env.return_queue)
    assert returns.count(0.5) == returns.count(1.0) == len(returns) / 2 >= 8


def test_a_seed_repeats_a_run_and_old_arrays_stay():
    def run(env):
        rng, kept = np.random.default_rng(0), [env.reset(seed=5)[0]]
        for _ in range(20):
            kept += env.step(legal_actions(env.action_masks(), rng))[:3]
        return [each.tobytes() for each in kept]

    env = gymnasium.make_vec("llm_envs/holdem-v0", 8, opponents=["random", "equity"])
    first = run(env)
    assert first == run(env)
    assert len(set(first[1::3])) == 20


def test_an_illegal_action_plays_the_fallback():
    env = gymnasium.make_vec("llm_envs/web_of_lies-v0", 2, illegal_penalty=0.5)
    env.reset(seed=0)
    _, rewards, done, _, info = env.step(np.array([0, 2]))
    assert (list(rewards), list(done)) == ([0, -0.5], [False, True])
    assert list(info["illegal_action"]) == [False, True]

    env = gymnasium.make_vec("llm_envs/battleship-v0", 1, players=1)
    env.reset(seed=0)
    for _ in range(3):
        env.step(np.array([0]))
    assert env.action_masks().sum() == 97
    for wrong in ([100], [-1], [0.5], [0, 0]):
        with pytest.raises(IllegalMove):
            env.step(np.array(wrong))


def test_an_opponent_with_a_memory_has_one_for_each_game():
    class Sweeps(Policy):
        def reset(self):
            self.next = 0

        def act(self, observation):
            self.next += 1
            return self.next - 1

    env, rng = (
        SeatVecEnv("battleship", 3, seed=0, opponents=Sweeps, size=5, fleet=[2]),
        np.random.default_rng(0),
    )
    env.reset()
    # Sharing a counter, or keeping it into the next game, would run off the board.
    assert sum(env.step(legal_actions(env.action_masks(), rng))[2].sum() for _ in range(80)) > 9


def test_an_opponents_illegal_move_or_need_of_text_is_reported():
    class Cheats(Policy):
        def act(self, observation):
            return 99

    class Reads(Cheats):
        reads = "text"

    class Sizes(Policy):
        def act(self, observation):
            return Move(MIN_RAISE, amount=35)

    with pytest.raises(UsageError, match="Sizes names an amount"):
        SeatVecEnv("holdem", 2, opponents=Sizes).reset()
    with pytest.raises(IllegalMove, match="Cheats"):
        SeatVecEnv("holdem", 2, opponents=Cheats).reset()
    with pytest.raises(UsageError, match="vectorization_mode='sync'"):
        gymnasium.make_vec("llm_envs/holdem-v0", 2, opponents=Reads)


def test_gymnasiums_own_vector_env_works_too():
    env = gymnasium.make_vec("llm_envs/holdem-v0", 2, vectorization_mode="sync")
    _, info = env.reset(seed=0)
    assert np.array_equal(info["action_mask"], env.call("action_masks"))


def test_maskable_ppo_trains_under_sb3s_wrappers():
    env = VecNormalize(VecMonitor(SeatVecEnv("holdem", 16, opponents="call")))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0).learn(128)
    rewards, _ = evaluate_policy(model, env, 32, return_episode_rewards=True)
    assert len(rewards) == 32
