"""Preparing a stored plan, so that its run can go on."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

from llm_envs.arena.plan.plan import Entrant, Plan, Section
from llm_envs.arena.plan.planning import Prepared, player_version, stored_scoring
from llm_envs.arena.plan.players import ModelDefaults, Player, PlayerLike, check_prices, read_player
from llm_envs.arena.plan.positions import series_digest
from llm_envs.arena.plan.schedules import evaluation_matches
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.scoring import Scoring
from llm_envs.llm.access import address, check_untrusted

_RENEWABLE = ("price", "requests_per_minute", "tokens_per_minute")
# A run may have had these from flags, which are not part of naming a player again.
_FROM_FLAGS = (*_RENEWABLE, "max_tokens", "reasoning_effort")


def replan(
    plan: Plan,
    finished: Container[int],
    players: Mapping[str, PlayerLike],
    game: str | None,
    defaults: ModelDefaults,
    may_import: bool,
) -> Prepared:
    """Find a stored plan's games, and the players that have games left, and check them for changes.

    `players` and `game` are those that the user has named again. Other modules that the plan
    names are imported only if it `may_import`, and only after the checks that need none.
    """
    if strange := players.keys() - plan.entrants.keys():
        raise UsageError(unknown("player of this run", min(strange), plan.entrants))
    left = _players_left(plan, finished)
    needed = {*players, *(name for names in left for name in names)}
    check_named(plan, needed - players.keys(), game, may_import)
    scorings = [stored_scoring(each, game) for each in plan.sections]
    for section, scoring, names in zip(plan.sections, scorings, left, strict=True):
        if names:
            _check_section(plan, section, scoring)
    entered, resting, entrants = {}, [], dict(plan.entrants)
    for name in sorted(entrants, key=lambda name: bool(entrants[name].module)):
        entrant = entrants[name]
        source = players.get(name, entrant.source)
        if name not in needed:
            if isinstance(source, dict):  # A file of prices may still list it.
                resting.append(read_player(_model_name(source), {}, name))
            continue
        assert source is not None
        if isinstance(source, dict) and source is entrant.source:
            source = _renewed(source, defaults)
        player = _with_earlier_flags(read_player(source, defaults, name), entrant)
        if player.config and name not in players and not may_import:
            check_untrusted(player.config, f"The run {plan.run}, which was begun elsewhere,")
        url = _unchanged_address(player, entrant)
        entered[name] = replace(player, personality=entrant.personality, template=entrant.template)
        for section, scoring, names in zip(plan.sections, scorings, left, strict=True):
            version = section.versions.get(name) if name in names or name in players else None
            if (
                version
                and version
                != player_version(entered[name], scoring.game, section.speech_of(name))[0]
            ):
                raise _changed(plan, f"{name} or its prompt")
        if name in players or isinstance(entrant.source, dict):
            entrants[name] = entrant.model_copy(update={"source": player.source, "address": url})
    check_prices([*entered.values(), *resting], defaults)
    sections = [
        each.model_copy(update={"found_as": game or each.found_as}) for each in plan.sections
    ]
    plan = plan.model_copy(update={"entrants": entrants, "sections": sections})
    return Prepared(plan, scorings, {name: entered[name] for name in entrants if name in entered})


def _players_left(plan: Plan, finished: Container[int]) -> list[set[str]]:
    """For each section, who is in a game that is not finished."""
    if plan.pairing or plan.precision:
        return [set(section.versions) for section in plan.sections]
    left: list[set[str]] = [set() for _ in plan.sections]
    for match in evaluation_matches(plan):
        if match.number not in finished:
            left[match.section].update(match.players)
    for section, names in zip(plan.sections, left, strict=True):
        if names and section.listener:
            names.add(section.listener)
    return left


def _check_section(plan: Plan, section: Section, scoring: Scoring) -> None:
    game = scoring.game
    if (section.game, section.rules) != (game.name, game.version):
        raise _changed(plan, f"The rules of {section.game}")
    if section.seats != (1 if section.positions else game.seats):
        raise _changed(plan, f"The number of seats in {section.task}")
    is_series = section.positions and not plan.exploit
    if is_series and section.positions != series_digest(scoring, plan.seed, section.split):
        raise _changed(plan, f"The grader of {section.game}")


def check_named(plan: Plan, unnamed: Container[str], game: str | None, may_import: bool) -> None:
    """Refuse a plan that needs a game, or one of the `unnamed` players, that the user must give."""
    missing = []
    for name, entrant in plan.entrants.items():
        if name not in unnamed:
            continue
        if entrant.source is None:
            raise UsageError(
                f"{name} was a Python object, so go on from Python and pass it again to"
                f" extend or resume(players={{{name!r}: ...}})."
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


def _with_earlier_flags(player: Player, entrant: Entrant) -> Player:
    """A model that is named again, with the stored settings that it does not give itself."""
    if not (player.config and isinstance(entrant.source, dict) and isinstance(player.source, dict)):
        return player
    earlier = {key: value for key, value in entrant.source.items() if key in _FROM_FLAGS}
    return read_player(earlier | player.config.model_dump(exclude_unset=True), {}, player.name)


def _unchanged_address(player: Player, entrant: Entrant) -> str | None:
    """Where the player's calls go, which must be where they went before."""
    url = address(player.config) if player.config else None
    # Format 1 stored an address only among the settings.
    settings = entrant.source if isinstance(entrant.source, dict) else {}
    earlier = entrant.address or settings.get("base_url")
    if earlier and earlier.rstrip("/") != url:
        raise UsageError(
            f"{player.name} was called at {earlier}, but would now be called at {url}. Another"
            " server may run another model, so set the earlier address again to resume."
        )
    return url


def _changed(plan: Plan, what: str) -> UsageError:
    return UsageError(
        f"{what} must have changed since the run began with release {plan.release}, so it cannot"
        " be resumed or extended."
    )


def _model_name(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: settings.get(key) for key in ("provider", "model")}


def _renewed(settings: dict[str, Any], defaults: ModelDefaults) -> dict[str, Any]:
    """A model's stored settings, with any new limits and prices in place of the old."""
    bare = read_player(_model_name(settings), defaults).source
    assert isinstance(bare, dict)
    return settings | {key: bare[key] for key in _RENEWABLE if key in bare}
