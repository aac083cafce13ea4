import subprocess
import sys

import pytest

import llm_envs
from llm_envs import UsageError
from llm_envs.baselines import make_policy
from llm_envs.baselines.ppo.recipe import recipe_for
from llm_envs.baselines.ppo.training import mean_reward
from llm_envs.baselines.ppo.weights import Weights
from llm_envs.core.registry import load_game, package_folder, scoring_class

FILES = sorted(package_folder("baselines").glob("*/ppo*.npz"))


def reward(player, game, against, games, **options):
    return mean_reward(make_policy(player, llm_envs.make(game, **options), 0), against, games, 0)


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_file_is_small_and_from_the_default_plan(file):
    assert file.stat().st_size < 1_000_000
    weights = Weights.load(file)
    game = load_game(weights.game, weights.options)
    recipe = recipe_for(game)
    usual = recipe.opponents or [scoring_class(game.name)(game).opponent] * (game.seats > 1)
    assert (weights.training["seed"], weights.training["against"]) == (0, list(usual))
    assert 0 <= weights.training["steps"] - recipe.steps < recipe.envs * recipe.rollout


@pytest.mark.parametrize(
    ("preset", "ship_cells", "most"), [("classic", 17, 48), ("compact", 15, 34.5)]
)
def test_battleship(preset, ship_cells, most):
    misses, margin = reward("ppo", "battleship", None, 150, players=1, preset=preset)
    assert ship_cells - misses + margin < most


@pytest.mark.parametrize("game", ["holdem", "draw_poker"])
@pytest.mark.parametrize("against", ["random", "call"])
def test_poker(game, against):
    won, margin = reward("ppo", game, against, 2000)
    assert won - margin > 0


def test_secret_hitler():
    (ours, margin), (theirs, _) = (
        reward(player, "secret_hitler", "loyal", 3500) for player in ("ppo", "loyal")
    )
    assert ours - 1.5 * margin > theirs


def test_it_plays_a_duel_with_placement_but_no_other_board():
    won, margin = reward("ppo", "battleship", "random", 8, placement="players", cells="numbered")
    assert (won, margin) == (1, 0)
    with pytest.raises(UsageError, match=r"size=10 fleet=5,4,3,3,2 .*llm-envs train battleship"):
        make_policy("ppo", llm_envs.make("battleship", size=8))


def test_it_plays_without_torch_and_training_names_the_extra():
    script = """
import sys
sys.modules.update(torch=None, stable_baselines3=None, sb3_contrib=None)
import gymnasium, llm_envs
gymnasium.make_vec("llm_envs/holdem-v0", 4, opponents="ppo").reset()
from llm_envs.cli.main import main
sys.argv = ["llm-envs", "train", "holdem"]
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert 'pip install ".[rl]"' in done.stderr
