"""What a schedule needs to know of the games so far."""

import math
from dataclasses import dataclass

from llm_envs.arena.analysis.measurements import Scope, read_sums
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store


@dataclass(frozen=True)
class StoredStandings:
    """The `Standings` of a run, read from its stored games."""

    folder: RunFolder

    def half_width(self, deals: int) -> float:
        section = self.folder.plan.sections[0]
        (sums,) = read_sums(self.folder, 0, section.metrics[:1], Scope(section.evaluated, deals))
        # A player that is its own opponent may have no spread at all, and so no interval.
        judged = [name for name in section.players if name != section.against] or section.players
        estimates = (sums[name].estimate() for name in judged)
        return max(each.half_width if each else math.inf for each in estimates)

    def lead(self, numbers: range, first: str, second: str) -> float | None:
        query = f"""
            SELECT DISTINCT ON (number) players, coalesce(adjusted, rewards) FROM stored_games
            WHERE number >= {numbers.start} AND number < {numbers.stop} AND counted"""
        games = Store(self.folder.path).read(lambda db: db.execute(query).fetchall(), views=False)
        if len(games) < len(numbers):
            return None
        signs = {first: 1, second: -1}
        lead = math.fsum(
            signs.get(player, 0) * reward / players.count(player)
            for players, rewards in games
            for player, reward in zip(players, rewards, strict=True)
        )
        return round(lead, 9)
