"""How PPO learns Avalon."""

import numpy as np

from llm_envs.baselines.social.ppo import SocialRecipe, flags
from llm_envs.core.types import Array
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import ATTEMPTS, GOAL, ROLE_NAMES, Phase


class AvalonRecipe(SocialRecipe):
    view_type = View

    def facts(self, seen: Array) -> list[Array]:
        seats = self.game.seats
        fails = np.take_along_axis(seen["fails"], np.maximum(seen["quests"], 0), axis=1)
        went = seen["approved"] == 1
        outcomes = np.stack([went & (fails > 0), went & (fails == 0)], axis=1, dtype=np.float32)
        own = [flags(seen["seat"], seats), seen["seen_evil"] == 1, seen["seen_merlin"] == 1]
        by_seat = np.concatenate(
            [
                np.stack([each[:, :seats] for each in own], axis=1),
                # How many failed and successful quests each seat went on, and voted for.
                outcomes @ (seen["teams"][:, :, :seats] == 1) / 2,
                outcomes @ (seen["votes"][:, :, :seats] == 1) / 2,
            ],
            axis=1,
        )
        team = seen["team"][:, :seats] == 1
        return [
            flags(seen["role"], len(ROLE_NAMES)),
            flags(seen["phase"], Phase.OVER),
            flags(seen["rejections"], ATTEMPTS),
            flags(seen["score"], GOAL),
            team,
            by_seat,
            (by_seat * team[:, None]).sum(axis=2),
        ]


RECIPE = AvalonRecipe
