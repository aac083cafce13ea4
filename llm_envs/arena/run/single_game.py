"""One game between chosen players, stored like any other, for somebody to watch."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from llm_envs.arena.plan.planning import by_name, load_scoring, make_section, prepare
from llm_envs.arena.plan.players import ModelDefaults, Player, PlayerLike, check_prices, read_player
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.run.forecast import confirm_cost
from llm_envs.arena.run.referee import PlayedGame, Referee, written_moves, written_step
from llm_envs.arena.run.review import review
from llm_envs.arena.run.session import Session, connect_models
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.log import RowLog, encode
from llm_envs.arena.store.replay import StoredGame
from llm_envs.arena.store.steps import Listener, PlayedMove
from llm_envs.arena.store.stopped import MOVES
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.events import MAX_SEATS
from llm_envs.core.seeds import checked_seed
from llm_envs.llm import Model


class SingleGame:
    """Seats `players` from seat 0 on, and the game's default opponent in the other seats."""

    def __init__(
        self,
        game: str,
        players: Sequence[PlayerLike] = (),
        *,
        options: Mapping[str, Any] | None = None,
        seed: int | None = None,
        budget: float | None = None,
        grade: bool = False,
        defaults: ModelDefaults | None = None,
    ) -> None:
        scoring = load_scoring(game, options or {})
        self.game = scoring.game
        if len(players) > (seats := self.game.seats):
            noun = "seat" if seats == 1 else "seats"
            problem = f"{len(players)} players were given, but the game has {seats} {noun}."
            if "players" in self.game.options_type.model_fields:
                problem += " The option players sets how many."
            raise UsageError(problem)
        given = (*players, *[scoring.opponent] * (seats - len(players)))
        seated = _told_apart([read_player(each, defaults or {}) for each in given])
        check_prices(seated, defaults or {})
        self.players = tuple(player.name for player in seated)
        self._match = Match(0, 0, 0, 0, self.players)
        self.seed = checked_seed(None) % 10**9 if seed is None else seed  # Short, to type again.
        everyone = by_name(seated)
        section = make_section(
            game, scoring, everyone.values(), 1, grade=grade, players=list(everyone)
        )
        self._prepared = prepare(
            "play", [(section, scoring)], everyone, self.seed, grade, budget=budget
        )
        self.plan = self._prepared.plan
        self.id = f"{self.plan.run}.0"
        self._budget, self._models = budget, connect_models(everyone, budget, MAX_SEATS)

    def confirm_cost(self) -> None:
        confirm_cost(self._prepared, only=self._match)

    def wrap_models(self, wrap: Callable[[str, Model], Model]) -> None:
        """Put something between the game and its models. `wrap` is also given the player's name."""
        self._models = {name: wrap(name, model) for name, model in self._models.items()}

    async def play(self, listener: Listener, out: str | Path | None = "results") -> StoredGame:
        prepared, plan = self._prepared, self._prepared.plan
        referee = Referee(
            prepared.scorings[0], plan.sections[0], prepared.players, plan.seed, plan.grade
        )
        with RunFolder.new(out, prepared.plan) as folder:
            with Session(
                folder, prepared.players, self._models, self._budget, MAX_SEATS
            ) as session:
                gateway, moves = session.gateway, RowLog(folder.log(MOVES), lambda size: None)
                keeper = _MoveKeeper(listener, moves, self.players, self.seed)
                try:
                    with closing(moves):
                        played = await referee.play(self._match, gateway.client, keeper, self.seed)
                    await _store(played, session)
                except Exception as error:
                    raise gateway.failure or error from None
                finally:
                    await gateway.close()
            return StoredGame.load(self.id, folder.path.parent)


class _MoveKeeper(Listener):
    """Writes each move down before `listener` hears of it, in case the game never finishes."""

    def __init__(self, listener: Listener, log: RowLog, players: Sequence[str], seed: int) -> None:
        self._listener, self._log = listener, log
        self._deal = {"players": players, "seed": seed}

    def dealt(self, env: GameEnv) -> None:
        self._env = env
        self._log.append(encode(self._deal))
        self._listener.dealt(env)

    async def before_move(self) -> None:
        await self._listener.before_move()

    def moved(self, step: PlayedMove) -> None:
        self._log.append(encode(written_moves(self._env.moves[-1:]) | {"step": written_step(step)}))
        self._listener.moved(step)


async def _store(game: PlayedGame, session: Session) -> None:
    """A single game cannot be resumed, so it is stored even if its review is interrupted."""
    found = None
    try:
        if game.request and game.request.graded:
            # It counts on no leaderboard, so its luck can stay in.
            request = game.request._replace(styles=None)
            found = await asyncio.to_thread(review, game.scoring, request)
    finally:
        session.record(game.row(found), 1)
        session.folder.log(MOVES).unlink()


def _told_apart(players: list[Player]) -> list[Player]:
    """The players, with a number after the name of each that shares it with a different one."""
    seen: Counter[str] = Counter()
    first: dict[str, Player] = {}
    distinct = []
    for player in players:
        seen[player.name] += 1
        other = first.setdefault(player.name, player)
        distinct.append(
            other
            if other.is_same(player)
            else replace(player, name=f"{player.name} {seen[player.name]}")
        )
    return distinct
