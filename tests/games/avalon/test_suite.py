from dataclasses import replace

from llm_envs.testing import GameSuite
from tests.games.social.table import actions, named_moves, reseated

GOOD = ("merlin", "percival", "servant")


def shown(roles, seat):
    """The seats that one is shown at the start."""
    evil = {at for at, role in enumerate(roles) if role not in GOOD}
    if roles[seat] == "percival":
        return {at for at, role in enumerate(roles) if role in ("merlin", "morgana")}
    if roles[seat] in ("servant", "oberon"):
        return set()
    hidden = "mordred" if roles[seat] == "merlin" else "oberon"
    return {at for at in evil if roles[at] != hidden}


class TestAvalon(GameSuite):
    game = "avalon"
    variants = (
        {},
        {"players": 10, "talk": 0}
        | dict.fromkeys(("percival", "morgana", "mordred", "oberon"), True),
        {"players": 6, "merlin": False, "talk": 0},
        {"players": 7, "conference": False},
    )

    def twin(self, env, seat, rng):
        """Other roles, the Fails from other hands, and other choices in an open ballot."""
        roles, moves = env.game.cast.dealt(env.all_events()), named_moves(env)
        names = [name for _, name in moves]
        ballots = [[]]
        for at, name in enumerate(names):
            if name.startswith("propose"):
                ballots.append([])
            elif name in ("success", "fail"):
                ballots[-1].append(at)
        waiting = {env.game.wording.legal_moves(seen)[0] for seen in env.pending().values()}
        unrevealed = ballots.pop() if "success" in waiting else []
        quests = [[at for at in cards if moves[at][0] != seat] for cards in ballots]
        named = [int(name.split()[1]) for name in names if name.startswith("assassinate")]
        hunters = [event.seat for event in env.events() if event.kind == "hunt"]

        revealed = [event.data.seats for event in env.events() if event.kind == "evil_shown"]

        def suspects(other, cards):
            return [at for at in cards if other[moves[at][0]] not in GOOD]

        def fails(cards):
            return sum(moves[at][1] == "fail" for at in cards)

        def fits(other):
            return (
                all(other[at] == roles[at] for at in (seat, *hunters))
                and all(
                    (role not in GOOD) == (seats >> at & 1)
                    for seats in revealed
                    for at, role in enumerate(other)
                )
                and shown(other, seat) == shown(roles, seat)
                and all((other[at] == "merlin") == (roles[at] == "merlin") for at in named)
                and all(len(suspects(other, cards)) >= fails(cards) for cards in quests)
            )

        other = reseated(roles, fits, rng)
        for cards in quests:
            failing = rng.sample(suspects(other, cards), fails(cards))
            for at in cards:
                names[at] = "fail" if at in failing else "success"
        for at in unrevealed:
            if moves[at][0] != seat:
                names[at] = "success" if other[moves[at][0]] in GOOD else "fail"
        if "reject" in waiting:
            for at in range(len(moves) - env.game.seats + len(env.pending()), len(moves)):
                if moves[at][0] != seat:
                    names[at] = "approve" if names[at] == "reject" else "reject"
        return replace(env.record(), setup={"roles": other}, moves=actions(env, names))
