"""How Battleship players are measured and their shots graded."""

from functools import cached_property
from typing import Any, ClassVar

from llm_envs.baselines.battleship.grading import ShotGrader
from llm_envs.baselines.battleship.policies import Posterior
from llm_envs.core.scoring import (
    WIN_RATE,
    Distribution,
    Judge,
    Measure,
    Metric,
    Scoring,
    Task,
)
from llm_envs.core.types import Array, Observation
from llm_envs.games.battleship.game import Battleship

_HINT_SAMPLES = 4096


class BattleshipJudge(Judge):
    def outcome(self, reward: float) -> dict[str, Measure]:
        options = self.env.game.options
        if options.players == 2:
            return super().outcome(reward)
        shots, cells = len(self.env.moves), options.size**2
        return {
            "shots": shots,
            "coverage": shots / cells,
            "misses_per_cell": (shots - sum(options.fleet)) / cells,
        }


class BattleshipScoring(Scoring):
    eval_options: ClassVar[dict[str, Any]] = {"players": 1}
    tasks = (
        Task("battleship_classic", 10, position_spread=0.55),
        Task("battleship_compact", 10, {"preset": "compact"}, position_spread=0.58),
        Task(
            "battleship_small",
            33,
            {"size": 6, "fleet": [5, 4]},
            position_spread=0.58,
            game_spread=0.25,
            ends=(30.32, 13.54),
        ),
    )
    judge = BattleshipJudge
    metrics: tuple[Metric, ...] = (WIN_RATE,)
    opponent = "density"

    def __init__(self, game: Battleship) -> None:
        super().__init__(game)
        options = game.options
        self.strongest = "density" if options.announce == "named" else "posterior"
        if options.players == 1:
            self.blind = ("random", "sweep")
            cells, ship_cells = options.size**2, sum(options.fleet)
            coverage = Metric("coverage", "coverage", ".1%", ship_cells / cells, 1)
            self.metrics = (
                Metric("shots", "shots", ".1f", ship_cells, cells, lower_is_better=True),
                coverage,
                Metric("misses_per_cell", "misses/cell", ".1%", 0, 1 - ship_cells / cells),
            )
            self.distribution = Distribution(
                coverage,
                "Share of the board fired at to sink the fleet",
                1 / cells,
                {"30% benchmark": 0.3, "90% reported for LLMs": 0.9},
            )

    @cached_property
    def grader(self) -> ShotGrader:
        return ShotGrader(self.game)

    def hints(self, observation: Observation) -> Array:
        """The chance of a ship at each cell, by row and column. It is sampled with a fixed seed."""
        assert isinstance(self.game, Battleship)
        view, oracle = observation["observation"], Posterior(self.game, seed=0)
        oracle.samples = _HINT_SAMPLES
        return oracle.scores(view).reshape(view.shape[1:])
