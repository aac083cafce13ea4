import random
from dataclasses import replace

from llm_envs.testing import GameSuite
from tests.games.social.table import actions, named_moves, reseated


class Impossible(Exception):
    """No night with these roles could have looked the same."""


class TestWerewolf(GameSuite):
    game = "werewolf"
    variants = (
        {},
        {"players": 15, "seers": 2, "doctors": 2, "talk": 0, "reveal": "side", "ties": "nobody"},
        {"players": 6, "self_protect": False, "reveal": "role", "talk": 2},
    )

    def twin(self, env, seat, rng):
        """Other roles, other nights with the same victims, and other votes in an open ballot."""
        roles, moves = env.game.cast.dealt(env.all_events()), named_moves(env)
        told = Story(env, seat, roles, moves)

        def fits(other):
            try:
                return (
                    told.knowledge(other) == told.knowledge(roles)
                    and told.retold(other) is not None
                )
            except Impossible:
                return False

        other = reseated(roles, fits, rng)
        names = told.retold(other)
        return replace(env.record(), setup={"roles": other}, moves=actions(env, names))


class Story:
    def __init__(self, env, seat, roles, moves):
        self.options, self.seat, self.roles, self.moves = env.game.options, seat, roles, moves
        # The night's victim and the day's, in turn.
        self.deaths = [e.data[1] for e in env.events() if e.kind in ("dawn", "vote")]
        self.prey = [e.data[1] for e in env.all_events() if e.kind == "attack"]

    def knowledge(self, roles):
        """What the rules let the seat know of these roles."""
        wolves = {at for at, role in enumerate(roles) if role == "werewolf"}
        dead = [at for at in self.deaths if at >= 0]
        own = [name.split() for at, name in self.moves if at == self.seat]
        asked = {int(words[1]) for words in own if words[0] == "inspect"}
        ends = [
            (not wolves - set(dead[:n]), 2 * len(wolves - set(dead[:n])) >= len(roles) - n)
            for n in range(len(dead) + 1)
        ]
        shown = {"nothing": [], "side": wolves & set(dead), "role": [roles[at] for at in dead]}
        known = wolves if self.seat in wolves else wolves & asked
        return (
            roles[self.seat],
            known,
            ends,
            shown[self.options.reveal],
            wolves & set(self.deaths[::2]),
        )

    def retold(self, roles):
        rng, talk = random.Random(0), self.options.talk
        alive, left, names = list(range(len(roles))), list(self.moves), []
        for number, death in enumerate([*self.deaths, None]):
            turns = talk * len(alive) + (number % 2 and talk > 0)
            said, chosen = left[:turns], left[turns:][: len(alive)]
            left = left[len(said) + len(chosen) :]
            if number % 2 == 0 and said + chosen:
                names += self.night(roles, alive, said, chosen, death, number // 2, rng)
            else:
                names += [name for _, name in said]
                for at, name in chosen:
                    free = f"vote {rng.choice([each for each in alive if each != at])}"
                    names.append(free if death is None and at != self.seat else name)
            alive = [at for at in alive if at != death]
        return names

    def night(self, roles, alive, said, chosen, victim, day, rng):
        wolves = [at for at in alive if roles[at] == "werewolf"]
        kept = wolves if roles[self.seat] == "werewolf" else [self.seat]
        options = {
            at: [each for each in alive if each != at or self.options.self_protect]
            for at in alive
            if roles[at] == "doctor"
        }
        options |= {
            at: [int(name.split()[1])] for at, name in chosen if at in kept and at in options
        }
        preys = [at for at in alive if at not in wolves]
        if victim is not None and roles[self.seat] == "werewolf":
            preys = [self.prey[day]]
        elif victim is not None and victim >= 0:
            preys = [victim]
        if victim == -1:
            preys = [at for at in preys if any(at in each for each in options.values())]
        if not preys:
            raise Impossible
        prey = rng.choice(preys)
        for at, name in said:
            confers = at in wolves and len(wolves) > 1
            yield name if at in kept else f"suggest {prey}" if confers else "sleep"
        for at, name in chosen:
            if at in kept:
                yield name
            elif at in options:
                saves = victim == -1 and prey in options[at]
                elsewhere = [each for each in options[at] if each != prey]
                yield f"protect {prey if saves else rng.choice(elsewhere)}"
            elif roles[at] == "seer":
                yield f"inspect {rng.choice([each for each in alive if each != at])}"
            else:
                yield f"kill {prey}" if at in wolves else "sleep"
