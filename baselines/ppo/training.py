"""`train`: a run from its plan to its last checkpoint."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import Progress, TextColumn

from llm_envs.baselines.ppo.player import Trained, is_checkpoint, load_checkpoint
from llm_envs.baselines.ppo.recipe import SELF, Recipe, recipe_for
from llm_envs.baselines.ppo.run import CurvePoint, TrainingFolder, TrainingPlan, replacing
from llm_envs.baselines.ppo.weights import Weights
from llm_envs.core import registry
from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import derive
from llm_envs.wrappers.gym.seat_batch import SeatBatch
from llm_envs.wrappers.seating import Opponent, Opponents

with needs_extra("rl"):
    import torch

    from llm_envs.baselines.ppo.learner import Learner

CHECKPOINTS = 20
MAX_THREADS = 256


@dataclass(frozen=True)
class Training:
    """A finished run. Its folder is a player."""

    folder: Path
    plan: TrainingPlan
    curve: list[CurvePoint]
    tested_against: tuple[str, ...]


def train(
    game: str,
    *,
    against: str | Sequence[str] | None = None,
    steps: int | None = None,
    seed: int | None = None,
    options: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    threads: int = 1,
    progress: bool = True,
) -> Training:
    """Train MaskablePPO into the folder `out`, by default `trained/GAME`.

    What is not given comes from the game's recipe or, with `resume`, from the run in `out`.
    """
    if not 1 <= threads <= MAX_THREADS:
        raise UsageError(f"threads is from 1 to {MAX_THREADS}, not {threads}.")
    game = registry.game_class(game).name
    folder = TrainingFolder(Path("trained", game) if out is None else Path(out).expanduser())
    earlier = _with_every_option(folder.plan()) if resume else None
    plan = _plan(game, options or {}, against, steps, seed, earlier)
    trainer = _Trainer(plan, folder)
    if not resume:
        folder.create(plan)

    threads_before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with _progress_bar(progress) as bar:
            task = bar.add_task(game, total=plan.steps, score="")
            trainer.run(lambda **fields: bar.update(task, **fields))
    finally:
        torch.set_num_threads(threads_before)
    return Training(folder.path, plan, trainer.curve, trainer.test_opponents)


def mean_reward(policy: Policy, opponents: Opponents, games: int, seed: int) -> tuple[float, float]:
    """The mean reward per game, and half the width of its 95% interval."""
    batch = SeatBatch(policy.game, games, opponents)
    batch.reset(seed)
    totals, playing = np.zeros(games), batch.everything
    actions = np.zeros(games, np.int64)
    while len(playing):
        actions[playing] = policy.act_batch(batch.views_of(playing), batch.masks()[playing])
        step = batch.step(actions)
        totals += step.rewards
        playing = (~step.done).nonzero()[0]
    return float(totals.mean()), 1.96 * float(totals.std(ddof=1)) / math.sqrt(games)


def _with_every_option(plan: TrainingPlan) -> TrainingPlan:
    """A stored plan with the options that its game has gained since, set to the earlier rules."""
    if plan.game not in registry.built_in_games():
        return plan
    options = {**registry.game_class(plan.game).earlier_options, **plan.options}
    game = registry.load_game(plan.game, options)
    return plan.model_copy(update={"options": game.options.model_dump(mode="json")})


def _plan(
    name: str,
    options: Mapping[str, Any],
    against: str | Sequence[str] | None,
    steps: int | None,
    seed: int | None,
    earlier: TrainingPlan | None,
) -> TrainingPlan:
    scoring = registry.scoring_class(name)
    if earlier and earlier.game != name:
        raise UsageError(f"That run trains {earlier.game}, not {name}.")
    unchanged = earlier.options if earlier and not options else scoring.eval_options
    game = registry.load_game(name, {**unchanged, **options})
    recipe = recipe_for(game)
    usual = (recipe.opponents or (scoring(game).opponent,)) if game.seats > 1 else ()
    settings = earlier.model_dump() if earlier else {"against": usual, "steps": recipe.steps}
    listed = [against] if isinstance(against, str) else against or ()
    if listed and game.seats == 1:
        raise UsageError(f"There is nobody to play against: this {name} game has one seat.")
    known = registry.baselines(name)
    given = {
        "options": game.options.model_dump(mode="json"),
        # A run may be resumed from another working directory.
        "against": [each if each in (SELF, *known) else _absolute(each) for each in listed] or None,
        "steps": steps,
        "seed": seed,
    }
    settings |= {key: value for key, value in given.items() if value is not None}
    plan = TrainingPlan.read({"game": name, "seed": 0, **settings}, "training setting")
    for key in ("options", "against", "seed") if earlier else ():
        if getattr(plan, key) != getattr(earlier, key):
            raise UsageError(f"A resumed run keeps its {key}: {getattr(earlier, key)}.")
    return plan


def _absolute(player: str) -> str:
    return str(Path(player).expanduser().absolute()) if is_checkpoint(player) else player


class _Trainer:
    """Trains in stretches, and tests and saves a checkpoint after each."""

    def __init__(self, plan: TrainingPlan, folder: TrainingFolder) -> None:
        self._plan, self._folder = plan, folder
        self._game = game = registry.load_game(plan.game, plan.options)
        self._recipe: Recipe = recipe_for(game)
        self.curve: list[CurvePoint] = []
        # Progress shows only against opponents who stay the same.
        self.test_opponents = tuple(each for each in plan.against if each != SELF)
        if plan.against and not self.test_opponents:
            self.test_opponents = (registry.scoring_class(plan.game)(game).opponent,)
        # A wrong opponent should show before anything is written.
        SeatBatch(game, 1, self.test_opponents or None)

    def run(self, show: Callable[..., None]) -> None:
        plan, folder = self._plan, self._folder
        learner = Learner(self._recipe, plan.steps, plan.seed)
        if folder.has_trained():
            self._restore(learner)
        folder.save_plan(plan)
        self._clock_start = time.process_time() - (self.curve[-1].cpu_seconds if self.curve else 0)
        if not self.curve:
            self._checkpoint(learner)
        while True:
            show(completed=learner.steps, score=f"reward {self.curve[-1].mean:+.3f}")
            if learner.steps >= plan.steps:
                return
            stretch = learner.steps * CHECKPOINTS // plan.steps + 1
            until = math.ceil(stretch * plan.steps / CHECKPOINTS)
            learner.learn(until, self._opponents(), lambda steps: show(completed=steps))
            self._checkpoint(learner)

    def _restore(self, learner: Learner) -> None:
        path = self._folder.trainer
        try:
            saved = torch.load(path, weights_only=True)
            learner.restore(saved)
            self.curve = [CurvePoint(*point) for point in saved["curve"]]
        except (EOFError, KeyError, OSError, RuntimeError, UnpicklingError) as error:
            raise UsageError(f"{path} is missing or damaged, or is not from this run.") from error

    def _opponents(self) -> list[Opponent] | None:
        """The next stretch's pool. `self` is half the latest checkpoint and half a random one."""
        if SELF not in self._plan.against:
            return list(self._plan.against) or None
        rng = np.random.default_rng(derive(self._plan.seed, "past", len(self.curve)))
        pool: list[Opponent] = []
        for name in self._plan.against:
            if name == SELF:
                pool += [self._past(-1), self._past(int(rng.integers(len(self.curve))))]
            else:
                pool += [name, name]
        return pool

    def _past(self, index: int) -> Trained:
        past = load_checkpoint(self._folder.checkpoint(self.curve[index].steps), self._game)
        # Sampling as it did in training makes it harder to exploit by rote.
        past.temperature = 1.0
        return past

    def _checkpoint(self, learner: Learner) -> None:
        plan, folder = self._plan, self._folder
        about = {"against": plan.against, "seed": plan.seed, "steps": learner.steps}
        weights = Weights(learner.network.export(), plan.game, plan.options, about)
        games = min(self._recipe.test_games, max(plan.steps // 100, 100))
        seed = derive(plan.seed, "test")
        policy = Trained(self._game, weights, seed)
        mean, margin = mean_reward(policy, self.test_opponents or None, games, seed)
        spent = time.process_time() - self._clock_start
        self.curve.append(
            CurvePoint(learner.steps, mean, mean - margin, mean + margin, games, spent)
        )
        folder.save(weights, self.curve)
        if learner.steps:
            rivals = ", ".join(Path(each).name for each in self.test_opponents)
            folder.draw(self.curve, f"{plan.game} against {rivals}" if rivals else plan.game)
        # Last, so that whatever it names exists.
        with replacing(folder.trainer) as file:
            torch.save(learner.state() | {"curve": list(map(list, self.curve))}, file)


def _progress_bar(shown: bool) -> Progress:
    return Progress(
        *Progress.get_default_columns(),
        TextColumn("{task.fields[score]}"),
        console=Console(stderr=True),
        disable=not shown,
        redirect_stdout=False,
        refresh_per_second=2,
    )
