"""Preparing a stored plan, so that its run can go on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from llm_envs.arena.plan.plan import Plan
from llm_envs.arena.plan.planning import Prepared, load_scoring, player_version
from llm_envs.arena.plan.players import ModelDefaults, PlayerLike, read_player
from llm_envs.core.errors import UsageError

_RENEWABLE = ("price", "requests_per_minute", "tokens_per_minute")


def replan(plan: Plan, players: Mapping[str, PlayerLike], defaults: ModelDefaults) -> Prepared:
    """Find a stored plan's players and games again, and check that they have not changed."""
    entered = {}
    for name, entrant in plan.entrants.items():
        source = players.get(name, entrant.source)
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
    return Prepared(plan, scorings, entered)


def _renewed(settings: dict[str, Any], defaults: ModelDefaults) -> dict[str, Any]:
    """New limits and prices replace the stored ones."""
    bare = read_player({key: settings[key] for key in ("provider", "model")}, defaults).source
    assert isinstance(bare, dict)
    return settings | {key: bare[key] for key in _RENEWABLE if key in bare}
