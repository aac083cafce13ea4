"""How PPO learns Werewolf."""

import numpy as np

from llm_envs.baselines.social.ppo import SocialRecipe, flags
from llm_envs.core.types import Array
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.state import ROLE_NAMES, SEER, Phase


class WerewolfRecipe(SocialRecipe):
    view_type = View

    def facts(self, seen: Array) -> list[Array]:
        seats = self.game.seats
        reports = seen["reports"][:, :seats, :seats] == 1
        phase = np.where(seen["phase"] == Phase.LAST_WORD, Phase.DISCUSSION, seen["phase"])
        return [
            flags(seen["role"], len(ROLE_NAMES)),
            flags(phase, Phase.OVER),
            flags(seen["day"], seats - 2),
            flags(seen["seat"], seats),
            seen["alive"][:, :seats],
            flags(seen["known_werewolf"][:, :seats], 2),
            seen["revealed_werewolf"][:, :seats] == 1,
            seen["role_claims"][:, :seats] == SEER,
            # Who has been reported to be a werewolf, and who has made such a report.
            reports.any(axis=1),
            reports.any(axis=2),
            flags(seen["suggestions"][:, :seats], seats).max(axis=1),
        ]


RECIPE = WerewolfRecipe
