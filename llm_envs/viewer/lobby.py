"""Starting games. The page chooses among what the server offers, and names nothing itself."""

import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import Field

from llm_envs.arena.plan.planning import load_scoring
from llm_envs.arena.plan.players import Player, PlayerLike
from llm_envs.arena.run.session import connect_models
from llm_envs.arena.run.single_game import SingleGame
from llm_envs.arena.run.terminal import HUMAN, human_seat
from llm_envs.arena.store.reader import Store
from llm_envs.core import registry
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.events import MAX_SEATS
from llm_envs.core.scoring import Scoring
from llm_envs.core.settings import Settings, as_typed
from llm_envs.viewer.live import LiveGame
from llm_envs.viewer.person import BrowserPolicy, HumanInput
from llm_envs.viewer.recording import Json
from llm_envs.viewer.wakeup import Signal
from llm_envs.wrappers.personalities import PERSONALITIES

MAX_LIVE_GAMES = 8
MAX_PACE = 10
_STOPPED_GAMES_KEPT = 20
_GRACE_SECONDS = 5


class TableRequest(Settings):
    game: str
    options: dict[str, str | int | float | bool] = Field(default_factory=dict)


class SeatRequest(Settings):
    player: str
    personality: str | None = None


class GameRequest(TableRequest):
    seats: list[SeatRequest] = Field(max_length=MAX_SEATS)
    seed: int | None = Field(None, description="A whole number, or nothing for a new deal.")
    paused: bool = False
    pace: float = Field(0.8, ge=0, le=MAX_PACE, description="Seconds between moves.")


class Lobby:
    def __init__(self, out: Path, players: Sequence[Player], budget: float | None) -> None:
        self.games: dict[str, LiveGame] = {}
        self._out, self._budget = out, budget
        self._players = {player.name: player for player in players}
        if HUMAN in self._players:
            raise UsageError(f"The page offers a {HUMAN} seat by itself. Name only other players.")
        connect_models(self._players, budget, MAX_SEATS)  # A missing key is told now, not later.
        self._spent = 0.0
        self._unsettled: list[LiveGame] = []
        self._starting = threading.Lock()

    @property
    def running(self) -> list[LiveGame]:
        return [game for game in list(self.games.values()) if game.status == "running"]

    def offer(self) -> Json:
        with self._starting:
            left = self._left()
            is_pending = any(game.seat is not None for game in self._unsettled)
        return {
            "games": self._games,
            "players": [
                {"name": name, "is_model": player.model is not None}
                for name, player in self._players.items()
            ],
            "personalities": PERSONALITIES,
            "budget": self._budget,
            "left": left,
            "is_pending": is_pending,
        }

    def table(self, request: TableRequest) -> Json:
        """What follows from the options: the seats, who can take them, and the other options."""
        scoring = self._scoring(request)
        game = scoring.game
        return {
            "seats": game.seats,
            "baselines": _baselines(scoring),
            "opponent": scoring.opponent,
            "options": {
                name: value if isinstance(value, bool) else as_typed(value)
                for name, value in game.options.model_dump(mode="json").items()
                if value is not None
            },
        }

    def start(self, request: GameRequest) -> LiveGame:
        baselines, changed = _baselines(self._scoring(request)), Signal()
        human = human_seat([each.player for each in request.seats])
        human_input = HumanInput(changed)
        seated = [self._player(each, baselines, human_input) for each in request.seats]
        with self._starting:
            if len(self.running) >= MAX_LIVE_GAMES:
                raise UsageError(f"{MAX_LIVE_GAMES} games are going already. End one first.")
            left = self._left()
            match = SingleGame(
                request.game, seated, options=request.options, seed=request.seed, budget=left
            )
            game = LiveGame(match, human_input, changed, human, self._out)
            if game.is_paid and left is not None:
                if self._unsettled:
                    raise UsageError(
                        "Under a budget, one game with models is played at a time."
                        " Finish or end the other one first."
                    )
                self._unsettled.append(game)
            over = [key for key, each in self.games.items() if each.status != "running"]
            for key in over[:-_STOPPED_GAMES_KEPT]:
                del self.games[key]
            self.games[game.id] = game
            game.start(request.paused, request.pace)
        return game

    def end_games(self) -> None:
        for game in self.running:
            game.control(paused=None, advance=False, pace=None, end=True)
        deadline = time.monotonic() + _GRACE_SECONDS
        for game in self.running:
            game.abandon(deadline)

    @cached_property
    def _games(self) -> list[Json]:
        return [
            {
                "name": name,
                "about": (registry.game_class(name).__doc__ or "").strip().partition("\n")[0],
                "featured": registry.game_class(name).featured,
                "options": list(_open_options(name).values()),
            }
            for name in registry.game_names()
        ]

    def _left(self) -> float | None:
        """What is left of the budget.

        A game with a person in it counts only when it is over, as its calls may show a hand.
        """
        if self._budget is None:
            return None
        for game in [each for each in self._unsettled if each.status != "running"]:
            self._spent += self._spent_on(game)
            self._unsettled.remove(game)
        watched = sum(self._spent_on(game) for game in self._unsettled if game.seat is None)
        return max(0.0, self._budget - self._spent - watched)

    def _spent_on(self, game: LiveGame) -> float:
        folder = self._out / game.id.rpartition(".")[0]
        if not folder.exists():
            return 0.0
        return float(Store(folder).columns("SELECT budgeted FROM stored_calls")["budgeted"].sum())

    def _scoring(self, request: TableRequest) -> Scoring:
        if request.game not in (names := registry.game_names()):
            raise UsageError(unknown("game", request.game, names))
        offered = _open_options(request.game)
        if strange := request.options.keys() - offered.keys():
            raise UsageError(unknown("option for the page:", min(strange), offered))
        return load_scoring(request.game, request.options)

    def _player(
        self, seat: SeatRequest, baselines: Sequence[str], human_input: HumanInput
    ) -> PlayerLike:
        if seat.player not in (names := [HUMAN, *self._players, *baselines]):
            raise UsageError(unknown("player", seat.player, names))
        player, character = self._players.get(seat.player), seat.personality
        if not character:
            person = Player(HUMAN, HUMAN, partial(BrowserPolicy, human_input))
            return person if seat.player == HUMAN else player or seat.player
        if not (player and player.model):
            raise UsageError(f"{seat.player} is not a model, and so takes no personality.")
        if character not in PERSONALITIES:
            raise UsageError(unknown("personality", character, PERSONALITIES))
        source = player.source
        return replace(
            player,
            name=f"{player.name.removesuffix(f'@{player.personality}')}@{character}",
            source=source | {"personality": character} if isinstance(source, dict) else source,
            personality=character,
        )


def _baselines(scoring: Scoring) -> list[str]:
    game = scoring.game
    return [name for name, policy in registry.baselines(game.name).items() if policy.plays(game)]


def _open_options(game: str) -> dict[str, Json]:
    """The options that the page may set. Free text is left out: it could name a file or code."""
    schema = registry.game_class(game).options_type.model_json_schema()
    found = {}
    for name, field in schema["properties"].items():
        if control := _control(field, schema.get("$defs", {})):
            found[name] = {"name": name, "help": field.get("description", ""), **control}
    return found


def _control(field: Mapping[str, Any], definitions: Mapping[str, Any]) -> Json | None:
    if "$ref" in field:
        field = definitions[field["$ref"].rpartition("/")[2]]
    if "anyOf" in field:
        kinds = [each for each in field["anyOf"] if each.get("type") != "null"]
        return _control(kinds[0], definitions) if len(kinds) == 1 else None
    if "enum" in field:
        return {"kind": "choice", "choices": field["enum"]}
    if field.get("type") in ("boolean", "integer", "number"):
        return {"kind": field["type"], "min": field.get("minimum"), "max": field.get("maximum")}
    if field.get("type") == "array" and field.get("items", {}).get("type") in ("integer", "number"):
        return {"kind": "numbers"}
    return None
