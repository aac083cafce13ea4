"""Preparing a stored plan, so that its run can go on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from llm_envs.arena.plan.plan import Plan
from llm_envs.arena.plan.planning import Prepared, load_scoring, player_version
from llm_envs.arena.plan.players import ModelDefaults, PlayerLike, read_player
from llm_envs.core.errors import UsageError, unknown

_RENEWABLE = ("price", "requests_per_minute", "tokens_per_minute")


def replan(
    plan: Plan,
    players: Mapping[str, PlayerLike],
    game: str | None,
    defaults: ModelDefaults,
    may_import: bool,
) -> Prepared:
    """Find a stored plan's players and games again, and check that they have not changed.

    `players` and `game` are those that the user has named again. Other modules that the plan
    names are imported only if it `may_import`, and only after the checks that need none.
    """
    _check_named(plan, players, game, may_import)
    scorings = [load_scoring(game or each.found_as, each.options) for each in plan.sections]
    for section, scoring in zip(plan.sections, scorings, strict=True):
        if (section.game, section.rules) != (scoring.game.name, scoring.game.version):
            raise _changed(plan, f"The rules of {section.game}")
    entered = {}
    for name in sorted(plan.entrants, key=lambda name: bool(plan.entrants[name].module)):
        entrant = plan.entrants[name]
        source = players.get(name, entrant.source)
        assert source is not None
        if isinstance(source, dict) and source is entrant.source:
            source = _renewed(source, defaults)
        player = read_player(source, defaults, name)
        entered[name] = replace(player, personality=entrant.personality, template=entrant.template)
        for section, scoring in zip(plan.sections, scorings, strict=True):
            version = section.versions.get(name)
            if version and version != player_version(entered[name], scoring.game)[0]:
                raise _changed(plan, f"{name} or its prompt")
        if name in players or isinstance(entrant.source, dict):
            plan.entrants[name] = entrant.model_copy(update={"source": player.source})
    plan.sections[:] = [
        each.model_copy(update={"found_as": game or each.found_as}) for each in plan.sections
    ]
    return Prepared(plan, scorings, {name: entered[name] for name in plan.entrants})


def _check_named(
    plan: Plan, players: Mapping[str, PlayerLike], game: str | None, may_import: bool
) -> None:
    """Refuse a plan that needs something which the user has not given."""
    if strange := players.keys() - plan.entrants.keys():
        raise UsageError(unknown("player of this run", min(strange), plan.entrants))
    missing = []
    for name, entrant in plan.entrants.items():
        if name in players:
            continue
        if entrant.source is None:
            raise UsageError(
                f"{name} was a Python object, so resume from Python and pass it again:"
                f" resume(players={{{name!r}: ...}})."
            )
        if module := entrant.module:
            missing.append(f"-p {module!r}" if name == module else f"-p {f'{name}={module}'!r}")
    for section in plan.sections:
        if not game and ":" in section.found_as:
            missing.append(f"--game {section.found_as!r}")
    if missing and not may_import:
        raise UsageError(
            f"The run {plan.run} was begun elsewhere, and names code to import. If you trust that"
            f" code, name it again: {' '.join(missing)} (in Python, players= and game=)."
        )


def _changed(plan: Plan, what: str) -> UsageError:
    return UsageError(
        f"{what} must have changed since the run began with release {plan.release}, so it cannot"
        " be resumed."
    )


def _renewed(settings: dict[str, Any], defaults: ModelDefaults) -> dict[str, Any]:
    """A model's stored settings, with any new limits and prices in place of the old."""
    bare = read_player({key: settings[key] for key in ("provider", "model")}, defaults).source
    assert isinstance(bare, dict)
    return settings | {key: bare[key] for key in _RENEWABLE if key in bare}
