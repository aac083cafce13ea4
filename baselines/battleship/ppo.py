"""How PPO learns Battleship: from the bare board, with no counting of placements done for it."""

import numpy as np

from llm_envs.baselines.ppo.recipe import Recipe
from llm_envs.core.types import Array, Mask
from llm_envs.games.battleship.rules import HIT, SINKINGS_BEFORE, SUNK, UNTRIED


class BattleshipRecipe(Recipe):
    steps = 2_500_000
    test_games = 200
    widths = (32, 32, 32)
    reaches = (4, 2, 2)
    greedy = True
    envs = 128
    rollout = 16
    minibatch = 256
    epochs = 1
    learning_rate = 8e-3
    entropy = 0.05
    # Firing at the likeliest cell is close to the best play, so a short horizon loses little.
    gamma = 0.3
    gae_lambda = 0.5

    def essentials(self) -> dict[str, object]:
        options = super().essentials()
        return {name: options[name] for name in ("size", "fleet", "announce")}

    def features(self, views: Array, masks: Mask) -> Array:
        options = self.game.options
        hit, sunk = views[:, HIT], views[:, SUNK]
        hits = _total(hit)
        planes = [views[:, UNTRIED], hit]
        if options.announce != "hit_miss":
            # Hits since the last sinking, which belong to ships afloat.
            planes.append(hit * (views[:, SINKINGS_BEFORE] == _total(sunk > 0)))
        if options.announce == "named":
            sunk_length = np.array([0, *options.fleet])[sunk.astype(np.intp)]
            planes.append(np.minimum(hits - _total(sunk_length), 2) / 2)
            for length in sorted(set(options.fleet)):
                sinkings = sunk_length == length
                planes += [sinkings, _total(sinkings) / options.fleet.count(length)]
        else:
            planes += [hits / sum(options.fleet), _total(views[:, UNTRIED]) / options.size**2]
            planes += [sunk] if options.announce == "sunk" else []
        board = np.empty((*hit.shape, len(planes)), np.float32)
        for index, plane in enumerate(planes):
            board[..., index] = plane
        return board

    def reward(self, paid: Array, before: Array, after: Array) -> Array:
        """A hit pays at once, in a duel too, where the win comes too late to learn from."""
        return _total(after[:, HIT] - before[:, HIT]).ravel().astype(np.float32)


def _total(planes: Array) -> Array:
    total: Array = planes.sum(axis=(1, 2), keepdims=True)
    return total


RECIPE = BattleshipRecipe
