"""Planning an evaluation: each player against the same opponents, on the same deals."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from llm_envs.arena.plan.listeners import read_listener
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.planning import (
    Prepared,
    by_name,
    digest,
    load_scoring,
    make_section,
    prepare,
)
from llm_envs.arena.plan.players import (
    ModelDefaults,
    Player,
    PlayerLike,
    Players,
    check_prices,
    read_player,
    read_players,
)
from llm_envs.core.errors import UsageError
from llm_envs.core.registry import built_in_games, scoring_class
from llm_envs.core.scoring import Scoring, Task

DEFAULT_GAMES = 100
MOST_GAMES_FOR_PRECISION = 100_000
_SUITE_FIELDS = {"task", "game", "rules", "options", "games", "against", "blind", "strongest"}
"""What the version of the suite depends on."""


def plan_evaluation(
    game: str,
    players: Players,
    against: PlayerLike | None,
    games: int | None,
    precision: float | None,
    seed: int,
    options: Mapping[str, Any] | None,
    grade: bool,
    defaults: ModelDefaults,
    listener: PlayerLike | None = None,
) -> Prepared:
    if precision is not None and not 0 < precision < math.inf:
        raise UsageError(f"A precision is half an interval's width, above 0, not {precision}.")
    if games is None:
        games = MOST_GAMES_FOR_PRECISION if precision else DEFAULT_GAMES
    scoring_class(game)  # A mistyped game is named before a mistyped player.
    opponent = None if against is None else read_player(against, defaults)
    entered = read_players(players, defaults)
    task = Task("", games, options or {})
    section, scoring, everyone = _section(game, task, entered, opponent, grade, listener, defaults)
    check_prices(everyone, defaults)
    return prepare(
        "eval", [(section, scoring)], by_name(everyone), seed, grade, precision=precision
    )


def plan_suite(
    players: Players, games: int | None, seed: int, grade: bool, defaults: ModelDefaults
) -> Prepared:
    entered = read_players(players, defaults)
    check_prices(entered, defaults)
    parts = [
        _section(game, task if games is None else task._replace(games=games), entered, None, grade)
        for game in built_in_games()
        for task in scoring_class(game).tasks
    ]
    tasks = [section.model_dump(include=_SUITE_FIELDS) for section, _, _ in parts]
    everyone = by_name(player for _, _, some in parts for player in some)
    sections = [(section, scoring) for section, scoring, _ in parts]
    return prepare("suite", sections, everyone, seed, grade, suite=digest(tasks, seed))


def _section(
    game: str,
    task: Task,
    entered: Sequence[Player],
    opponent: Player | None,
    grade: bool,
    listener: PlayerLike | None = None,
    defaults: ModelDefaults | None = None,
) -> tuple[Section, Scoring, list[Player]]:
    scoring = load_scoring(game, {**scoring_class(game).eval_options, **task.options})
    if scoring.game.seats > 1:
        opponent = opponent or baseline_player(scoring.eval_opponent or scoring.opponent, entered)
    elif opponent:
        raise UsageError(f"There is nobody to play against: this {game} game has one seat.")
    # The score needs both ends of its scale, whether or not the user listed them.
    blind = [baseline_player(name, entered) for name in scoring.blind]
    strongest = baseline_player(scoring.strongest, entered)
    everyone = list(by_name([*entered, *blind, strongest, *filter(None, [opponent])]).values())
    if listener is not None:
        everyone.append(read_listener(listener, scoring, everyone, defaults or {}))
    section = make_section(
        game,
        scoring,
        everyone,
        task.games,
        task=task.name,
        grade=grade,
        players=[player.name for player in entered],
        against=opponent and opponent.name,
        listener=None if listener is None else everyone[-1].name,
        blind=[player.name for player in blind],
        strongest=strongest.name,
    )
    return section, scoring, everyone


def baseline_player(name: str, entered: Sequence[Player]) -> Player:
    """The named baseline as a player: the user's own entry of it, if there is one."""
    if listed := next((player for player in entered if player.source == name), None):
        return listed
    is_taken = any(player.name == name for player in entered)
    return read_player(name, {}, f"{name} (baseline)" if is_taken else name)
