"""The tests of cloning, resampling and forking."""

import random

import pytest

import llm_envs
from llm_envs.core.env import GameEnv
from llm_envs.core.registry import built_in_games
from llm_envs.testing.base import GameTests
from llm_envs.testing.games import everything, numbers, replay, rest_of, stops


def needs_resampling(env: GameEnv) -> None:
    """Skip for a game from outside the package that does not offer it."""
    env.reset(seed=0)
    try:
        llm_envs.resample(env.game, env.observe(env.agent_selection), 0)
    except llm_envs.UsageError as error:
        if env.game.name in built_in_games():
            raise
        pytest.skip(str(error))


class SearchTests(GameTests):
    def test_a_clone_has_the_same_future_and_leaves_the_game_alone(self, env: GameEnv) -> None:
        for seed, _ in enumerate(stops(env, 4, random.Random(1))):
            before, clone = everything(env), env.clone()
            assert env.state_space.contains(env.state())
            future = rest_of(clone, seed)
            assert everything(env) == before
            assert rest_of(env, seed) == future
            assert (clone.record(), clone.all_events()) == (env.record(), env.all_events())

    def test_a_resampled_world_looks_the_same_to_its_seat(self, env: GameEnv) -> None:
        needs_resampling(env)
        differing = 0
        for seed, seat in enumerate(stops(env, 30, random.Random(2))):
            agent = env.possible_agents[seat]
            world = env.resample(agent, seed)
            assert numbers(world.observe(agent)) == numbers(env.observe(agent))
            assert (world.agent_selection, world.over) == (env.agent_selection, env.over)
            assert world.all_events() == env.events(agent)
            if not env.over:
                seen = env.observe(env.agent_selection)
                imagined = llm_envs.resample(env.game, seen, seed)
                assert numbers(imagined.observe(imagined.agent_selection)) == numbers(seen)
                rest_of(imagined, seed)
                assert not imagined.truncated
            differing += rest_of(world, seed) != rest_of(env, seed)
            assert not world.truncated
        assert differing >= 3 or not self.has_secrets

    def test_a_resampled_world_keeps_no_trace_of_the_secrets(self, env: GameEnv) -> None:
        needs_resampling(env)
        rng = random.Random(3)
        for seed, seat in enumerate(stops(env, 30, rng)):
            if self.has_secrets and (twin := self.twin(env, seat, rng)):
                *_, other = replay(twin)
                agent = env.possible_agents[seat]
                one, two = env.resample(agent, seed), other.resample(agent, seed)
                # The rewards of a finished game are paid, and no secret.
                assert env.over or rest_of(one, seed) == rest_of(two, seed)
                assert one.all_events() == two.all_events()

    def test_a_forked_batch_starts_from_the_position(self, env: GameEnv) -> None:
        needs_resampling(env)
        for seed, _ in enumerate(stops(env, 3, random.Random(4))):
            if env.over:
                continue
            seen = env.observe(env.agent_selection)
            for agent in (None, env.agent_selection):
                batch = env.fork(3, agent, seed)
                step = batch.reset()
                assert (step.observation == seen["observation"]).all()
                while not step.done.any():
                    step = batch.step(batch.sample())
                assert (step.observation[step.done] == seen["observation"]).all()
                assert (step.action_mask[step.done] == seen["action_mask"]).all()
