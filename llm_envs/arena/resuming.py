"""`resume`: the rest of a stopped run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from llm_envs.arena.execution import Outcome, Running, carry_out, model_defaults, read_outcome
from llm_envs.arena.planning import Prepared, load_scoring, player_version
from llm_envs.arena.players import PlayerLike, read_player
from llm_envs.arena.store.folder import RunFolder
from llm_envs.core.errors import UsageError


def resume(
    run: str | None = None,
    *,
    players: Mapping[str, PlayerLike] | None = None,
    **running: Unpack[Running],
) -> Outcome:
    """Finish a run, by default the latest unfinished one. No stored reply is asked for again.

    `players` gives, by name, those that were objects in the program that began the run. A budget
    is the total for the whole run; without one, the earlier one holds.
    """
    out = Path(running.get("out") or "results").expanduser()
    folder = RunFolder.find(out, run) if run else _latest_unfinished(out)
    plan, defaults = folder.plan, model_defaults(running)
    if folder.state.status == "finished" or plan.kind == "play":
        return read_outcome(folder)
    entered = {}
    for name, entrant in plan.entrants.items():
        source = (players or {}).get(name, entrant.source)
        if source is None:
            raise UsageError(
                f"{name} was a Python object, so resume from Python and pass it again:"
                f" resume(players={{{name!r}: ...}})."
            )
        if isinstance(source, dict):  # New limits and prices replace the stored ones.
            renewed = {"price" if key == "prices" else key for key in defaults if defaults.get(key)}
            source = {key: value for key, value in source.items() if key not in renewed}
        player = read_player(source, defaults, name)
        entered[name] = replace(player, personality=entrant.personality, template=entrant.template)
    scorings = [load_scoring(section.found_as, section.options) for section in plan.sections]
    for section, scoring in zip(plan.sections, scorings, strict=True):
        for name, version in section.versions.items():
            if (section.rules, version) != (
                scoring.game.version,
                player_version(entered[name], scoring.game)[0],
            ):
                raise UsageError(
                    f"{name}, its prompt or the rules of {section.game} have changed since the run"
                    f" began with release {plan.release}, so it cannot be resumed."
                )
    if running.get("budget") is None:
        running["budget"] = folder.state.budget
    return carry_out(Prepared(plan, scorings, entered), running | {"out": out}, folder)


def _latest_unfinished(out: Path) -> RunFolder:
    for folder in reversed(RunFolder.all_in(out)):
        if folder.plan.kind != "play" and folder.state.status != "finished":
            return folder
    raise UsageError(f"There is no unfinished run in {out}.")
