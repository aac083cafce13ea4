import copy
import subprocess
import sys

import numpy as np
import pytest

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.core.registry import built_in_games
from llm_envs.testing import everything
from llm_envs.wrappers import TextWrapper


@pytest.fixture
def env():
    env = llm_envs.make("battleship", size=5, fleet=(1,))
    env.reset(seed=0, options={"fleets": [["A1"], ["A1"]]})
    return env


@pytest.mark.parametrize("wrap", [lambda env: env, TextWrapper, copy.deepcopy])
@pytest.mark.parametrize(
    "use",
    [
        lambda env: env.step(0),
        lambda env: env.step("A1"),
        lambda env: env.last(),
        lambda env: env.last(False),
        lambda env: env.observe("player_0"),
        lambda env: env.agents,
        lambda env: list(env.agent_iter()),
        lambda env: env.clone(),
        lambda env: env.events(),
    ],
)
def test_use_before_reset_says_so(wrap, use):
    with pytest.raises(AttributeError, match="reset"):
        use(wrap(llm_envs.make("battleship")))


@pytest.mark.parametrize(
    "action",
    [None, 1.0, "A1", 2**70, Move(1, amount=3), Move(1, say="x" * 1001), Move(1, then=(2,))],
    ids=lambda action: repr(action)[:30],
)
def test_a_malformed_action_changes_nothing(env, action):
    before = everything(env)
    with pytest.raises(IllegalMove):
        env.step(action)
    assert everything(env) == before


def test_a_move_of_several_steps_is_all_or_nothing():
    env = llm_envs.make("battleship", players=1, size=5, fleet=(1,))
    env.reset(options={"fleets": [["A1"]]})
    with pytest.raises(IllegalMove):
        env.step(Move(1, then=(2, 1)))
    env.step(Move(1, then=(2, 0)))
    assert env.last()[1:3] == (-2, True)


def test_after_the_end_only_none_is_taken(env):
    env.step(0)
    with pytest.raises(IllegalMove, match="None"):
        env.step(1)
    assert [(env.last()[1], env.step(None))[0] for _ in env.agent_iter()] == [1, -1]
    with pytest.raises(UsageError, match="reset"):
        env.step(None)


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "7"])
def test_a_wrong_seed_is_refused(env, seed):
    with pytest.raises(UsageError, match="seed"):
        env.reset(seed=seed)


def test_wrong_names_suggest_the_right_ones(env):
    with pytest.raises(UsageError, match="Did you mean 'battleship'"):
        llm_envs.make("battleships")
    with pytest.raises(UsageError, match="Did you mean 'fleets'"):
        env.reset(options={"fleet": []})


def test_human_rendering_prints_each_position_without_the_ships(capsys):
    env = llm_envs.make("battleship", render_mode="human", text=False)
    env.reset(seed=0)
    env.step(0)
    shown = capsys.readouterr().out
    assert shown.count("player_0's shots") == 2
    assert " S " not in shown


def test_a_batch_refuses_all_moves_if_one_is_illegal():
    batch = llm_envs.make_batch("battleship", 2, seed=0, players=1)
    with pytest.raises(UsageError, match="reset"):
        batch.sample()
    batch.reset()
    batch.step([0, 0]).action_mask[:] = 1
    for actions in ([1, 0], [1, -1], [1, 100], [1], [1.0, 2.0]):
        with pytest.raises(IllegalMove):
            batch.step(actions)
    assert batch.step([1, 1]).action_mask.sum() == 2 * 98


@pytest.mark.parametrize("reuse", [False, True])
def test_a_batch_overwrites_its_arrays_only_when_asked(reuse):
    batch = llm_envs.make_batch("battleship", 4, seed=0, reuse=reuse)
    first = batch.reset()
    second = batch.step(batch.sample())
    assert np.shares_memory(first.observation, second.observation) == reuse
    assert np.shares_memory(first.action_mask, second.action_mask) == reuse


@pytest.mark.parametrize("fired", [0, 23])
def test_samples_are_uniform_over_the_legal_actions(fired):
    batch = llm_envs.make_batch("battleship", 20_000, seed=0, players=1, size=5, fleet=[5] * 5)
    batch.reset()
    for cell in range(fired):
        batch.step(np.full(20_000, cell))
    shares = np.bincount(batch.sample(), minlength=25) / 20_000
    assert shares == pytest.approx([0] * fired + [1 / (25 - fired)] * (25 - fired), abs=0.01)


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, llm_envs.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "torch", "scipy", "matplotlib", "openai", "ollama"} & set(loaded)


def test_every_game_runs_the_generic_suite(request):
    sources = "".join(path.read_text() for path in request.path.parents[1].glob("games/*/*.py"))
    assert [name for name in built_in_games() if f'    game = "{name}"' not in sources] == []
