"""What users call to go on with a stored run: `resume` finishes it, and `extend` adds to it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Unpack

from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.api import Continuation, Outcome, read_outcome, run_plan
from llm_envs.arena.plan.extending import (
    extended,
    inherited_defaults,
    is_under_way,
    read_extension,
    regraded_games,
)
from llm_envs.arena.plan.plan import FORMAT, Plan
from llm_envs.arena.plan.planning import Prepared
from llm_envs.arena.plan.players import PlayerLike, Players, read_players
from llm_envs.arena.plan.resuming import check_named, replan
from llm_envs.arena.plan.schedules import highest_number
from llm_envs.arena.plan.settings import RunSettings, model_defaults
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.arena.run.forecast import QUICK_SAMPLE, Forecast, forecast
from llm_envs.arena.run.session import Revision, Session, finished_games
from llm_envs.arena.store.folder import STATE, RunFolder
from llm_envs.arena.store.health import findings
from llm_envs.arena.store.reader import Store
from llm_envs.core.errors import UsageError
from llm_envs.llm import ModelError


def resume(
    run: str | None = None,
    *,
    players: Mapping[str, PlayerLike] | None = None,
    game: str | None = None,
    **running: Unpack[RunSettings],
) -> Outcome:
    """Finish a run, by default the latest unfinished one. No stored reply is asked for again.

    `players` gives, by name, those that were objects in the program that began the run. For a run
    from elsewhere, no module is imported unless `players` or `game` names it again. A budget is the
    total for the whole run; without one, the earlier one holds.
    """
    out, defaults = _out(running), model_defaults(running)
    folder = RunFolder.find(out, run) if run else _latest_unfinished(out)
    if folder.plan.kind == "play" or _is_complete(folder):
        return read_outcome(folder)
    if running.get("budget") is None:
        running["budget"] = _earlier_budget(folder)
    finished = finished_games(folder)
    prepared = replan(folder.plan, finished, players or {}, game, defaults, folder.is_own)
    continuation = Continuation(folder, finished, _is_trusted(folder, prepared))
    return run_plan(prepared, running | {"out": out}, continuation)


class Growth(NamedTuple):
    """A stored run with an extension that is planned, but not yet stored."""

    prepared: Prepared
    running: RunSettings
    continuation: Continuation

    def forecast(self) -> Forecast:
        return forecast(self.prepared, finished=self.continuation.finished)


def extend(
    run: str,
    players: Players = (),
    *,
    games: int | None = None,
    positions: int | None = None,
    game: str | None = None,
    **running: Unpack[RunSettings],
) -> Outcome:
    """Add players to a run on the same deals, or so many more `games` or `positions` for each.

    Only what is new is played, and the result is that of a run planned so from the start. A player
    that the run has is only named again, which a Python object needs in order to play more. A
    budget is the total for the whole run; without one, the earlier one holds.
    """
    growth = prepare_extension(run, players, games, positions, game, running)
    folder = growth.continuation.folder
    _check_affordable(growth, is_given=running.get("budget") is not None)
    earlier, was_complete, replies = folder.plan, _is_complete(folder), _count_replies(folder)
    try:
        return run_plan(*growth)
    except (ModelError, UsageError, KeyboardInterrupt) as error:
        if folder.path.exists() and _is_stuck(folder, earlier, replies):
            _take_back(growth.continuation, earlier, was_complete)
            error.__notes__ = [
                f"Nothing was added to {earlier.run}, so use extend again, not resume."
            ]
            if isinstance(error, BudgetReached):
                error.scorecard = None
        raise


def prepare_extension(
    run: str,
    players: Players,
    games: int | None,
    positions: int | None,
    game: str | None,
    running: RunSettings,
) -> Growth:
    out = _out(running)
    folder = RunFolder.find(out, run)
    plan, defaults = folder.plan, inherited_defaults(folder.plan, model_defaults(running))
    named = {player.name: player for player in read_players(players, defaults)} if players else {}
    extension = read_extension(plan, list(named.values()), games, positions)
    if _is_complete(folder) or not is_under_way(plan, extension):
        check_named(plan, (), game, folder.is_own)
        plan = extended(plan, extension, named, game)
    replayed = regraded_games(folder.plan, extension)
    finished = finished_games(folder) - replayed
    prepared = replan(plan, finished, named, game, defaults, folder.is_own)
    if (budget := running.get("budget")) is None:
        budget = _earlier_budget(folder)
    continuation = Continuation(folder, finished, _is_trusted(folder, prepared), replayed)
    return Growth(prepared, running | {"out": out, "budget": budget}, continuation)


def _check_affordable(growth: Growth, is_given: bool) -> None:
    """Refuse a budget that is spent, or an earlier one that would stop the extension half way."""
    budget, folder = growth.running.get("budget"), growth.continuation.folder
    if budget is None:
        return
    spent, not_new = (
        max(folder.state.charged, folder.state.cost or 0.0),
        growth.continuation.finished,
    )
    is_grown = growth.prepared.plan.extensions != folder.plan.extensions
    if is_grown and not folder.plan.pairing and not _is_complete(folder):
        # What a stopped run has left unplayed must not keep a free player from joining it.
        not_new = range(highest_number(folder.plan) + 1)
    needed = forecast(growth.prepared, QUICK_SAMPLE, not_new, rough=True).known_cost
    if needed and (spent >= budget if is_given else spent + needed > budget):
        raise UsageError(
            f"The run has spent {dollars(spent)} of {dollars(budget)}, and what is new needs about"
            f" {dollars(needed)}. Give a --budget, which is the total for the whole run."
        )


def _is_stuck(folder: RunFolder, earlier: Plan, replies: int) -> bool:
    """Whether a model has joined and never answered, so that the run may never finish."""
    plan = folder.plan
    joined = plan.extensions[-1].players if plan.extensions != earlier.extensions else []
    return (
        any(plan.entrants[name].is_model for name in joined) and _count_replies(folder) == replies
    )


def _count_replies(folder: RunFolder) -> int:
    """Those that have given a move, or may yet."""
    query = "SELECT count(*) AS replies FROM stored_calls WHERE NOT coalesce(discarded, false)"
    return int(Store(folder.path).columns(query)["replies"][0])


def _take_back(continuation: Continuation, earlier: Plan, was_complete: bool) -> None:
    """Return to the plan before an extension in which no model has answered."""
    folder, highest = continuation.folder, highest_number(earlier)
    added = [n for n in finished_games(folder) if n > highest or n in continuation.replayed]
    Session(folder, {}, {}, None, 1, Revision(earlier, continuation.is_trusted, added)).release()
    if was_complete:
        with suppress(UsageError):  # A yardstick's opponent may have to be named again.
            resume(earlier.run, out=folder.path.parent, progress=False)


def _out(running: RunSettings) -> Path:
    return Path(running.get("out") or "results").expanduser()


def _is_trusted(folder: RunFolder, prepared: Prepared) -> bool:
    """A player with no games left was not checked, and must not pass as the user's own."""
    unchecked = (
        entrant for name, entrant in prepared.plan.entrants.items() if name not in prepared.players
    )
    return folder.is_own or not any(each.module or each.is_model for each in unchecked)


def _latest_unfinished(out: Path) -> RunFolder:
    folders, unreadable = RunFolder.scan(out)
    for folder in reversed(folders):
        if folder.plan.kind != "play" and folder.state.status != "finished":
            return folder
    raise UsageError("\n".join([f"There is no unfinished run in {out}.", *unreadable]))


def _is_complete(folder: RunFolder) -> bool:
    """Whether the run has finished, and still has its games."""
    return (
        folder.state.status == "finished"
        and folder.archive("games").exists()
        and findings(folder, "games").is_readable
    )


def _earlier_budget(folder: RunFolder) -> float | None:
    """The budget of a stopped run. It is refused if too much is lost to keep to it."""
    plan = folder.plan
    if state := folder.stored_state:
        return state.budget
    if any(entrant.is_model for entrant in plan.entrants.values()):
        has_calls = folder.log("calls").exists() or folder.archive("calls").exists()
        if plan.format < FORMAT or (plan.budget is not None and not has_calls):
            lost = "budget" if has_calls else "spend so far"
            raise UsageError(
                f"{folder.path / STATE} is missing or damaged, so the run's {lost} is not known."
                " To go on, give a --budget."
            )
    return plan.budget
