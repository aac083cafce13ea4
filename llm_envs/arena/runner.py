"""Playing one player through all the games of a plan."""

import asyncio
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import product
from typing import TextIO

from llm_envs.arena.journal import Journal, JournaledModel
from llm_envs.arena.match import play_game
from llm_envs.arena.plan import Plan
from llm_envs.arena.players import Player
from llm_envs.arena.tally import Tally
from llm_envs.core.env import GameEnv
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.llm import Model
from llm_envs.wrappers import LLMPolicy

# Games between pauses, which let Ctrl-C through when no model is awaited.
_GAMES_PER_PAUSE = 16
_encode = json.JSONEncoder(default=asdict, separators=(",", ":")).encode


@dataclass
class Runner:
    plan: Plan
    scoring: Scoring
    against: Player | None
    journal: Journal
    games_file: TextIO | None
    concurrency: int

    @property
    def deals(self) -> int:
        """A player takes every seat of each deal."""
        wanted = math.ceil(self.plan.games / self.scoring.game.seats)
        return min(wanted, self.scoring.most_deals or wanted)

    async def run(self, player: Player, grade: bool, advance: Callable[[], None]) -> Tally:
        seats = self.scoring.game.seats
        games = product(range(self.deals), range(seats))
        tally = Tally(self.deals, seats)
        waits = player.is_model or (self.against is not None and self.against.is_model)
        failures: list[Exception] = []

        async def worker() -> None:
            try:
                await self._play_from(games, player, grade, tally, advance)
            except Exception as error:
                # The other games are not cancelled, since their calls in flight are paid for.
                self.journal.stopping = True
                failures.append(error)

        workers = min(self.concurrency, self.deals * seats) if waits else 1
        await asyncio.gather(*(worker() for _ in range(workers)))
        if failures:
            raise failures[0]
        return tally

    async def _play_from(
        self,
        games: Iterator[tuple[int, int]],
        player: Player,
        grade: bool,
        tally: Tally,
        advance: Callable[[], None],
    ) -> None:
        game = self.scoring.game
        table = [player, *[self.against or player] * (game.seats - 1)]
        policies = [self._policy(each) for each in table]
        env = GameEnv(game, text=any(policy.reads == "text" for policy in policies))
        for deal, seat in games:
            for place, (each, policy) in enumerate(zip(table, policies, strict=True)):
                if isinstance(each.brain, Model) and isinstance(policy, LLMPolicy):
                    key = (player.name, deal, seat, place)
                    policy.model = JournaledModel(each.brain, self.journal, key)
            seed = derive(self.plan.seed, "deal", deal)
            seated = [*policies[1 : seat + 1], policies[0], *policies[seat + 1 :]]
            env.reset(seed=seed, options=self.scoring.setup(deal))
            judge = self.scoring.judge(env, seat, seed, grade)
            judge.policies = seated
            played = await play_game(env, seated, derive(seed, "rotation", seat), judge.watch)
            measures = judge.measures(played.rewards[seat])
            tally.add(deal, seat, measures, played.decisions[seat])
            if self.games_file:
                row = {"player": player.name, "deal": deal, "seat": seat, "seed": seed}
                self.games_file.write(_encode(row | measures | {"moves": env.moves}) + "\n")
            advance()
            if tally.games % _GAMES_PER_PAUSE == 0:
                await asyncio.sleep(0)

    def _policy(self, player: Player) -> Policy:
        if isinstance(player.brain, Model):
            return LLMPolicy(player.brain, self.scoring.game)
        return player.brain()
