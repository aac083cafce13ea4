"""How Battleship players are measured and their shots graded."""

from typing import Any, ClassVar

from llm_envs.baselines.battleship.policies import Posterior
from llm_envs.baselines.battleship.posterior import posterior
from llm_envs.core.env import GameEnv
from llm_envs.core.scoring import Distribution, Grader, Metric, Scoring
from llm_envs.core.types import Observation
from llm_envs.games.battleship.game import Battleship
from llm_envs.games.battleship.rules import UNTRIED


class ShotGrader(Posterior):
    """Regret is 1 - p(the chosen cell) / p(the best cell)."""

    samples = 512

    def regret(self, observation: Observation, action: int) -> float | None:
        view = observation["observation"]
        untried = view[UNTRIED].ravel()
        if action >= len(untried):
            return None
        chances, found = posterior(view, self.fleet, self.announce, self.samples, self.stream)
        return 1 - float(chances[action] / (chances * untried).max()) if found else None


class BattleshipScoring(Scoring):
    eval_options: ClassVar[dict[str, Any]] = {"players": 1}
    opponent = "density"
    game: Battleship

    def __init__(self, game: Battleship) -> None:
        super().__init__(game)
        options = game.options
        self.strongest = "density" if options.announce == "named" else "posterior"
        self._cells, self._ship_cells = cells, ship_cells = options.size**2, sum(options.fleet)
        if game.seats == 1:
            coverage = Metric("coverage", "coverage", ".1%", ship_cells / cells, 1)
            self.metrics = (
                Metric("shots", "shots", ".1f", ship_cells, cells),
                coverage,
                Metric("misses_per_cell", "misses/cell", ".1%", 0, 1 - ship_cells / cells),
            )
            self.distribution = Distribution(
                coverage,
                "Share of the board fired at before the last ship sank",
                1 / cells,
                {"30% benchmark": 0.3, "90% reported for LLMs": 0.9},
            )

    def measure(self, env: GameEnv, seat: int, reward: float) -> dict[str, float]:
        if self.game.seats == 2:
            return super().measure(env, seat, reward)
        shots = len(env.record().moves)
        return {
            "shots": shots,
            "coverage": shots / self._cells,
            "misses_per_cell": (shots - self._ship_cells) / self._cells,
        }

    def grader(self) -> Grader:
        return ShotGrader(self.game)
