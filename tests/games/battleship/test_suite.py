from dataclasses import replace

from llm_envs.games.battleship.position import Position
from llm_envs.testing import GameSuite


class TestBattleship(GameSuite):
    game = "battleship"
    variants = (
        {},
        {"players": 1},
        {"preset": "compact"},
        {"players": 1, "preset": "sparse", "announce": "sunk", "hit_reward": 1},
        {"placement": "players", "size": 8},
        {"size": 12, "fleet": (7, 3, 3, 3, 1)},
    )

    def twin(self, env, seat, rng):
        """Move one of the hidden ships that no shot has touched."""
        record, size = env.record(), env.game.options.size
        owner = env.game.seats - 1 - seat
        position = Position(env.game.options.fleet, env.game.seats)
        for event in env.all_events():
            position.hear(event)
        fleets = [list(map(list, position.attack_on(each).ships)) for each in range(env.game.seats)]
        fired = {shot.cell for shot in position.attacks[seat].shots}
        taken = fired.union(*fleets[owner])
        moves = [
            (ship, list(range(bow, bow + len(cells))))
            for ship, cells in enumerate(fleets[owner])
            for bow in range(size * size)
            if fired.isdisjoint(cells)
            and bow % size + len(cells) <= size
            and taken.isdisjoint(range(bow, bow + len(cells)))
        ]
        if not moves:
            return None
        ship, cells = rng.choice(moves)
        if record.options["placement"] == "players":
            played = list(record.moves)
            played[2 * ship + owner] = size * size + cells[0]
            return replace(record, moves=played)
        fleets[owner][ship] = cells
        return replace(record, seed=record.seed + 1, setup={"fleets": fleets})
