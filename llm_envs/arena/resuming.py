"""`resume`: the rest of a stopped run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from llm_envs.arena.execution import Outcome, Running, carry_out, model_defaults, read_outcome
from llm_envs.arena.plan.planning import Prepared, load_scoring, player_version
from llm_envs.arena.plan.players import ModelDefaults, PlayerLike, read_player
from llm_envs.arena.store.folder import RunFolder
from llm_envs.core.errors import UsageError

_RENEWABLE = ("price", "requests_per_minute", "tokens_per_minute")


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
        if isinstance(source, dict) and source is entrant.source:
            source = _renewed(source, defaults)
        player = read_player(source, defaults, name)
        entered[name] = replace(player, personality=entrant.personality, template=entrant.template)
        if isinstance(entrant.source, dict) and player.source:
            plan.entrants[name] = entrant.model_copy(update={"source": player.source})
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


def _renewed(settings: dict[str, Any], defaults: ModelDefaults) -> dict[str, Any]:
    """New limits and prices replace the stored ones."""
    bare = read_player({key: settings[key] for key in ("provider", "model")}, defaults).source
    assert isinstance(bare, dict)
    return settings | {key: bare[key] for key in _RENEWABLE if key in bare}


def _latest_unfinished(out: Path) -> RunFolder:
    for folder in reversed(RunFolder.all_in(out)):
        if folder.plan.kind != "play" and folder.state.status != "finished":
            return folder
    raise UsageError(f"There is no unfinished run in {out}.")
