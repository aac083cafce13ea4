"""Following a game move by move, whether it is being played or replayed."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self, get_args

from llm_envs.core.env import GameEnv
from llm_envs.core.grading import Grade
from llm_envs.core.moves import Action, Move
from llm_envs.core.scoring import Measure, Metric
from llm_envs.core.types import Observation
from llm_envs.core.wording import Fault
from llm_envs.wrappers.llm_policy import Decision

# Shares of a model's decisions that ended in a fallback move: by cause, and in all.
FAULT_RATES = {
    fault: Metric(f"{fault}_rate", fault.replace("_", " "), ".1%", 0, 1)
    for fault in get_args(Fault)
}
FALLBACK_RATE = Metric("fallback_rate", "fallbacks", ".1%", 0, 1)
MOST_FALLBACKS = 0.1
TRUNCATED = "The game was truncated: it reached its limit of moves."


class PlayedMove(NamedTuple):
    """A move, with the decision behind it and its grade."""

    seat: int
    name: str
    say: str
    decision: Decision | None
    """A model's or a person's."""
    grade: Grade | None
    """Moves are graded after the game, so only a replay has it."""

    @classmethod
    def of(
        cls,
        env: GameEnv,
        seat: int,
        action: Action,
        observation: Observation,
        decision: Decision | None,
        grade: Grade | None = None,
    ) -> Self:
        move = action if isinstance(action, Move) else Move(int(action))
        name = move.name or env.game.wording.full_name(move, observation)
        return cls(seat, name, move.say, decision, grade)


class Listener:
    """Follows one game. It sees everything, so it must choose what to show."""

    def dealt(self, env: GameEnv) -> None:
        """Called after the deal. `env` is the game itself, which goes on changing."""

    async def before_move(self) -> None:
        """Called before each move of a live game, which waits for it."""

    def moved(self, step: PlayedMove) -> None:
        pass


def fault_measures(steps: Iterable[PlayedMove]) -> dict[int, dict[str, Measure]]:
    """The rates of fallback moves, for each seat whose model was asked."""
    by_seat = defaultdict(list)
    for step in steps:
        if step.decision and step.decision.attempts:
            by_seat[step.seat].append(step.decision.fault)
    measures: dict[int, dict[str, Measure]] = {}
    for seat, faults in by_seat.items():
        counts = {metric.name: faults.count(fault) for fault, metric in FAULT_RATES.items()}
        counts[FALLBACK_RATE.name] = sum(counts.values())
        measures[seat] = {name: (count, len(faults)) for name, count in counts.items()}
    return measures
