from dataclasses import replace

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
        record, names, size = env.record(), env.game.wording.names, env.game.options.size
        owner = env.game.seats - 1 - seat
        fleets = [[] for _ in range(env.game.seats)]
        for event in env.all_events():
            if event.kind == "ship":
                fleets[event.seat].append(list(names.ship_cells(*event.data)))
        fired = {e.data[0] for e in env.all_events() if e.kind == "shot" and e.seat == seat}
        taken = fired.union(*fleets[owner])
        moves = [
            (ship, list(names.ship_cells(ship, bow, 1)))
            for ship, cells in enumerate(fleets[owner])
            for bow in range(size * size)
            if fired.isdisjoint(cells)
            and bow % size + len(cells) <= size
            and taken.isdisjoint(names.ship_cells(ship, bow, 1))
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
