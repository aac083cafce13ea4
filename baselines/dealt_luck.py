"""Luck removal for a game whose players were seated by their roles, as in team against team."""

from collections.abc import Sequence

from llm_envs.baselines.luck import Decision, PlayOutLuckRemover
from llm_envs.compiled.play_outs import OWN_CHOICE
from llm_envs.core.moves import GameRecord
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import derive
from llm_envs.core.state import ALL_SEEING
from llm_envs.core.types import Array


class DealtLuckRemover(PlayOutLuckRemover):
    """Takes out the luck that follows the deal, and keeps the roles as they were dealt.

    The game's own remover imagines other deals. Those would put one player on both sides.
    """

    def __init__(self, usual: PlayOutLuckRemover) -> None:
        super().__init__(usual.play_outs)
        self._usual, self.stand_ins, self.deals = usual, usual.stand_ins, usual.deals

    def style_of(self, policy: Policy) -> int:
        return self._usual.style_of(policy)

    def world_count(self, decision: Decision) -> int:
        return self._usual.world_count(decision)

    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        game = self.game
        history = list(self._decisions(record, game.prepared(game.setup_type(**record.setup))))
        seed = derive(record.seed, "imagined games")
        worlds = game.redrawn(history[0].record, ALL_SEEING, self.count(self.deals, effort), seed)
        total: Array = self.mean_rewards(worlds, [OWN_CHOICE], styles, seed)[0]
        for number in range(len(history)):
            total += self.gain(
                history[: number + 1], styles, effort, derive(record.seed, "luck", number)
            )
        return total
