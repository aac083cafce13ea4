"""From a game and players to a plan."""

import json
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from importlib.metadata import version
from typing import Any, NamedTuple

from llm_envs.arena.plan.plan import MAX_GAMES, Entrant, Kind, Plan, Section, Silenced, speech_of
from llm_envs.arena.plan.players import ModelDefaults, Player
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.policy import Policy
from llm_envs.core.registry import game_class, load_game, scoring_class
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import checked_seed
from llm_envs.core.settings import as_typed
from llm_envs.core.teams import TeamScoring
from llm_envs.llm import FunctionModel, Request
from llm_envs.llm.access import address
from llm_envs.positions import Position
from llm_envs.wrappers import LLMPolicy
from llm_envs.wrappers.template import Template

# The settings that change how a model plays, unlike its address, key, price and limits.
_SHAPING = {"provider", "model", "output", "max_tokens", "temperature", "reasoning_effort"}
_SHAPING_IF_SET = {"max_transcript", "top_p", "seed", "extra_body"}
_SHAPING_DEFAULTS = {"personality", "max_tokens", "reasoning_effort"}
NO_MODEL = FunctionModel(lambda messages: "")
"""For a policy whose prompt is only looked at."""


@dataclass(frozen=True)
class Prepared:
    """A plan, with the objects that carry it out."""

    plan: Plan
    scorings: Sequence[Scoring]
    """One for each section."""
    players: Mapping[str, Player]
    """In a run that goes on, only those that have games left."""
    positions: Mapping[int, Sequence[Position]] = field(default_factory=dict)
    """By section, those that are given. A run makes the others as it goes."""


def load_scoring(game: str, options: Mapping[str, Any]) -> Scoring:
    return scoring_class(game)(load_game(game, options))


def stored_scoring(section: Section, game: str | None = None) -> Scoring:
    """The scoring of a stored section, under the rules of its time. `game` names its game again."""
    game = game or section.found_as
    return load_scoring(game, {**game_class(game).earlier_options, **section.options})


def digest(*parts: object) -> str:
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=4).hexdigest()


def by_name(players: Iterable[Player]) -> dict[str, Player]:
    named: dict[str, Player] = {}
    for player in players:
        other = named.setdefault(player.name, player)
        if not other.is_same(player):
            raise UsageError(f"Two different players are called {player.name!r}. Rename one.")
    return named


def make_section(
    found_as: str,
    scoring: Scoring,
    everyone: Iterable[Player],
    games: int,
    grade: bool = False,
    silenced: Silenced = "none",
    **fields: Any,
) -> Section:
    """Building each policy once also shows, before the run starts, that it can play."""
    if not (isinstance(games, int) and 1 <= games <= MAX_GAMES):
        raise UsageError(f"'games' is from 1 to {MAX_GAMES:,}, not {games!r}.")
    game = scoring.game
    options = game.options.model_dump(mode="json")
    usual = game.options_type().model_dump(mode="json")
    changed = (
        f"{name}={as_typed(value)}" for name, value in options.items() if value != usual.get(name)
    )
    return Section(
        task=game.name,
        game=game.name,
        found_as=found_as,
        rules=game.version,
        options=options,
        changed_options=" ".join(changed),
        seats=game.seats,
        games=games,
        most_deals=scoring.most_deals,
        silenced=silenced,
        **described_players(everyone, scoring, grade, silenced, fields.get("against"))._asdict(),
        sides=list(scoring.sides) if isinstance(scoring, TeamScoring) else [],
        metrics=scoring.graded_metrics() if grade else list(scoring.metrics),
        distribution=scoring.distribution,
        margin=scoring.margin,
        remarks=list(scoring.remarks),
        **fields,
    )


class PlayerFields(NamedTuple):
    """What a section stores about its players."""

    versions: dict[str, str]
    prompts: dict[str, str]
    simulated: list[str]


def described_players(
    players: Iterable[Player],
    scoring: Scoring,
    removes_luck: bool,
    silenced: Silenced,
    against: str | None,
) -> PlayerFields:
    found, luck = PlayerFields({}, {}, []), scoring.luck_remover if removes_luck else None
    for player in players:
        speech = speech_of(silenced, player.name == against)
        found.versions[player.name], prompt = player_version(player, scoring.game, speech)
        if prompt:
            found.prompts[player.name] = prompt
        elif luck and luck.style_of(player.policy(scoring.game)) != UNKNOWN:
            found.simulated.append(player.name)
    return found


def entrant_of(player: Player) -> Entrant:
    return Entrant(
        source=player.source,
        is_model=player.model is not None,
        personality=player.personality,
        template=player.template,
        address=address(player.config) if player.config else None,
    )


def opening_request(policy: Policy) -> Request | None:
    """What a model is asked at the first move of one fixed deal."""
    env = GameEnv(policy.game)
    env.reset(seed=0)
    opening = next(iter(env.pending().values()), None)
    return policy.request(opening) if opening and isinstance(policy, LLMPolicy) else None


def player_version(player: Player, game: Game, speech: Sequence[bool]) -> tuple[str, str | None]:
    """Digests of all that shapes the player's play and, for a model, of its prompts."""
    policy = player.policy(game, NO_MODEL)
    if not isinstance(policy, LLMPolicy):
        return digest(player.source or type(policy).__qualname__, policy.version), None
    openings = []
    for may_speak in speech:
        if not may_speak:
            policy.set_speech(False)
        openings.append(opening_request(policy))
    prompt = digest(*(each and each.messages for each in openings), policy.template.text)
    if config := player.config:
        settings = config.model_dump(include=_SHAPING)
        settings |= config.model_dump(include=_SHAPING_IF_SET, exclude_defaults=True)
        return digest(settings, prompt), prompt
    return digest(player.source, prompt), prompt


def prepare(
    kind: Kind,
    sections: Sequence[tuple[Section, Scoring]],
    players: Mapping[str, Player],
    seed: int,
    grade: bool,
    defaults: ModelDefaults | None = None,
    **fields: Any,
) -> Prepared:
    now = time.time()
    subject = sections[0][0].game
    if kind == "suite":
        subject = "all" if fields.get("title") == "all" else "study"
    plan = Plan(
        release=version("llm-envs"),
        run=f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}-{subject}-{secrets.token_hex(2)}",
        started_at=now,
        kind=kind,
        seed=checked_seed(seed),
        grade=grade,
        entrants={name: entrant_of(player) for name, player in players.items()},
        model_settings=_shaping_settings(defaults or {}),
        sections=[section for section, _ in sections],
        **fields,
    )
    return Prepared(plan, [scoring for _, scoring in sections], players)


def _shaping_settings(defaults: ModelDefaults) -> dict[str, Any]:
    """Those that change how a model plays. A template is kept as text, not as a file's name."""
    given = {name: value for name, value in defaults.items() if value and name in _SHAPING_DEFAULTS}
    if template := defaults.get("template"):
        given["template"] = Template(template).text
    return given
