"""Adding players, deals or positions to a stored plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from llm_envs.arena.plan.plan import FORMAT, MAX_GAMES, MAX_PLAYERS, Extension, Plan, Section
from llm_envs.arena.plan.planning import (
    described_players,
    entrant_of,
    player_version,
    stored_scoring,
)
from llm_envs.arena.plan.players import ModelDefaults, Player, read_player
from llm_envs.arena.plan.schedules import evaluation_matches, highest_number
from llm_envs.arena.plan.studies import with_sections
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game

_HIGHEST_NUMBER = 2**31 - 1
"""Of a game, in the store."""


def inherited_defaults(plan: Plan, given: ModelDefaults) -> ModelDefaults:
    """The settings for a model that joins the run: the run's own, but for those that are given."""
    own = {name: value for name, value in given.items() if value is not None}
    return cast(ModelDefaults, plan.model_settings | own)


def read_extension(
    plan: Plan, players: Sequence[Player], games: int | None, positions: int | None
) -> Extension:
    """What a user asks to add. A player that the run already lists is only named again."""
    for flag, count in (("--games", games), ("--positions", positions)):
        if count is not None and not (type(count) is int and 1 <= count <= MAX_GAMES):
            raise UsageError(f"{flag} adds from 1 to {MAX_GAMES:,}, not {count!r}.")
    added = [player.name for player in players if player.name not in plan.sections[0].players]
    return Extension(players=added, games=games or 0, positions=positions or 0)


def is_under_way(plan: Plan, extension: Extension) -> bool:
    """Whether a request repeats the plan's latest extension, as after an interruption."""
    if not plan.extensions or extension.players:
        return False
    latest = plan.extensions[-1]
    return (latest.games, latest.positions) == (extension.games, extension.positions)


def extended(
    plan: Plan, extension: Extension, players: Mapping[str, Player], game: str | None
) -> Plan:
    """The plan as it would have been with the extension from the start."""
    _check_extends(plan, extension)
    added = [players[name] for name in extension.players]
    for player in added:
        earlier = plan.entrants.get(player.name)
        if earlier and (earlier.source != player.source or _is_listener(plan, player.name)):
            raise UsageError(
                f"The run has an opponent, listener or yardstick called {player.name!r}. Give the"
                " new player another name, as NAME=PLAYER."
            )
    sections = [_grown(plan, each, extension, added, game) for each in plan.sections]
    entrants = {player.name: entrant_of(player) for player in added}
    grown = with_sections(plan, sections).model_copy(
        update={"entrants": plan.entrants | entrants, "extensions": [*plan.extensions, extension]}
    )
    if not added and not plan.pairing and _deals(grown) == _deals(plan):
        is_exhausted = any(each.deals == each.most_deals for each in sections)
        raise UsageError(
            "The run already has every deal that there is."
            if is_exhausted
            else "That adds no deal, as the run's games were rounded up to whole deals. Add more."
        )
    is_too_large = max(each.games for each in sections) > MAX_GAMES
    if is_too_large or (not plan.pairing and highest_number(grown) > _HIGHEST_NUMBER):
        raise UsageError(f"The run would be too large: a task may have {MAX_GAMES:,} games.")
    return grown


def regraded_games(plan: Plan, extension: Extension) -> set[int]:
    """The games of yardsticks that become players. They are played again, now with their grades."""
    if plan.pairing or not plan.grade or not set(extension.players) & plan.entrants.keys():
        return set()
    return {
        match.number
        for match in evaluation_matches(plan)
        if match.players[match.subject or 0] in extension.players
        and not plan.sections[match.section].positions
    }


def _deals(plan: Plan) -> list[int]:
    return [section.deals for section in plan.sections]


def _is_listener(plan: Plan, name: str) -> bool:
    return any(section.listener == name for section in plan.sections)


def _check_extends(plan: Plan, extension: Extension) -> None:
    has_positions = {bool(section.positions) for section in plan.sections}
    if plan.kind == "play" or plan.exploit or plan.pairing == "knockout":
        kind = "one game" if plan.kind == "play" else f"a run of {plan.pairing or 'exploit'}"
        raise UsageError(f"{plan.run} is {kind}, which cannot be extended.")
    if extension == Extension():
        raise UsageError(
            "There is nothing to add. Name a player that the run does not have with -p, or give"
            " --games or --positions. To finish a stopped run, use resume."
        )
    if plan.pairing and extension.players:
        raise UsageError(
            "Another player would change who meets whom in a tournament, so only --games extends"
            " one. Play a second tournament: the leaderboard rates both together."
        )
    if extension.games and False not in has_positions:
        raise UsageError("The run has graded positions, and no whole games. Add --positions N.")
    if extension.positions and True not in has_positions:
        raise UsageError("The run has whole games, and no graded positions. Add --games N.")
    if extension.games and plan.precision:
        raise UsageError("The run's --precision decides its games, so only -p extends it.")
    if len(plan.sections[0].players) + len(extension.players) > MAX_PLAYERS:
        raise UsageError(f"A run may have {MAX_PLAYERS} players.")


def _grown(
    plan: Plan, section: Section, extension: Extension, added: Sequence[Player], game: str | None
) -> Section:
    changes: dict[str, Any] = {
        "games": section.games + extension.added_to(section),
        "players": [*section.players, *extension.players],
    }
    if new := [player for player in added if player.name not in section.versions]:
        # The plan's metrics decide, so that a run from an earlier release ends as it began.
        removes_luck = bool(section.simulated) and plan.grade
        scoring = stored_scoring(section, game)
        found = described_players(new, scoring, removes_luck, section.silenced, section.against)
        if found.prompts and (outdated := _with_other_prompts(plan, section, scoring.game)):
            changes["remarks"] = [
                *section.remarks,
                f"(!) The prompts had changed when {', '.join(found.prompts)} joined, so"
                f" {', '.join(outdated)} had others.",
            ]
        changes["versions"] = section.versions | found.versions
        changes["prompts"] = section.prompts | found.prompts
        changes["simulated"] = [*section.simulated, *found.simulated]
    return section.model_copy(update=changes)


def _with_other_prompts(plan: Plan, section: Section, game: Game) -> list[str]:
    """The models that would not be asked today as they were. An object cannot be checked."""

    def has_changed(name: str) -> bool:
        entrant = plan.entrants[name]
        if not isinstance(entrant.source, dict):
            return plan.format < FORMAT
        player = read_player(entrant.source, {}, name)
        player = replace(player, personality=entrant.personality, template=entrant.template)
        return player_version(player, game, section.speech_of(name))[1] != section.prompts[name]

    return [name for name in section.players if name in section.prompts and has_changed(name)]
