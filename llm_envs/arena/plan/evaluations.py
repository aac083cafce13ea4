"""Planning an evaluation: each player against the same opponents, on the same deals."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from llm_envs.arena.plan.listeners import read_listener
from llm_envs.arena.plan.plan import Section, Silenced
from llm_envs.arena.plan.planning import (
    NO_MODEL,
    Prepared,
    by_name,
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
from llm_envs.arena.plan.tasks import DEFAULT_GAMES
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.registry import scoring_class
from llm_envs.core.scoring import Scoring

MOST_GAMES_FOR_PRECISION = 100_000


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
    scoring = evaluation_scoring(game, options or {})
    entered = read_players(players, defaults)
    section, everyone = game_section(
        game, scoring, entered, games, grade, defaults, against, listener
    )
    check_prices(everyone, defaults)
    return prepare(
        "eval", [(section, scoring)], by_name(everyone), seed, grade, defaults, precision=precision
    )


def evaluation_scoring(game: str, options: Mapping[str, Any]) -> Scoring:
    return load_scoring(game, {**scoring_class(game).eval_options, **options})


def game_section(
    game: str,
    scoring: Scoring,
    entered: Sequence[Player],
    games: int,
    grade: bool,
    defaults: ModelDefaults,
    against: PlayerLike | None,
    listener: PlayerLike | None,
) -> tuple[Section, list[Player]]:
    """A section of whole games, and everybody who is in it."""
    opponent = None if against is None else read_player(against, defaults)
    if scoring.game.seats > 1:
        opponent = opponent or baseline_player(scoring.eval_opponent or scoring.opponent, entered)
    elif opponent:
        raise UsageError(f"There is nobody to play against: this {game} game has one seat.")
    # The score needs both ends of its scale, whether or not the user listed them.
    blind = [baseline_player(name, entered) for name in scoring.blind]
    strongest = baseline_player(scoring.strongest, entered)
    everyone = list(by_name([*entered, *blind, strongest, *filter(None, [opponent])]).values())
    if listener is not None:
        everyone.append(read_listener(listener, scoring, everyone, defaults))
    section = make_section(
        game,
        scoring,
        everyone,
        games,
        grade=grade,
        silenced="none" if listener is not None else _silenced(scoring.game, opponent),
        players=[player.name for player in entered],
        against=opponent and opponent.name,
        listener=None if listener is None else everyone[-1].name,
        blind=[player.name for player in blind],
        strongest=strongest.name,
    )
    return section, everyone


def _silenced(game: Game, opponent: Player | None) -> Silenced:
    """Which models will be the only reader at a table, so that they are not asked to speak."""
    if not game.wording.has_speech:
        return "none"
    if not opponent or opponent.policy(game, NO_MODEL).reads != "text":
        return "the players"
    return "the opponent" if opponent.model and game.seats == 2 else "none"


def baseline_player(name: str, entered: Sequence[Player]) -> Player:
    """The named baseline as a player: the user's own entry of it, if there is one."""
    if listed := next((player for player in entered if player.source == name), None):
        return listed
    is_taken = any(player.name == name for player in entered)
    return read_player(name, {}, f"{name} (baseline)" if is_taken else name)
