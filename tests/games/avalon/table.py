from tests.games.social.table import SocialTable
from tests.outside import outside_rows

FIVE = ["merlin", "servant", "servant", "assassin", "minion"]
SEVEN = ["merlin", "servant", "servant", "servant", "assassin", "minion", "minion"]
TEN = ["merlin", "percival", *["servant"] * 4, "assassin", "morgana", "mordred", "oberon"]
_SITE_NAMES = {"LOYAL FOLLOWER": "servant", "EVIL MINION": "minion"}


class Table(SocialTable):
    def __init__(self, roles=FIVE, talk=0, conference=True, **setup):
        setup = {"roles": roles, "first_leader": 0, **setup}
        super().__init__("avalon", setup, players=len(roles), talk=talk, conference=conference)

    def propose(self, *team, yes=range(10)):
        self.play(f"propose {' '.join(map(str, team))}" if team else self.legal[0])
        while "pass" in self.legal:
            self.play("pass")
        for seat in range(self.game.game.seats):
            self.play("approve" if seat in yes else "reject")
        return self

    def quest(self, *team, fails=()):
        self.propose(*team)
        while "success" in self.legal:
            self.play("fail" if self.turn in fails else "success")
        return self


def human_games():
    return outside_rows("avalon/games.jsonl")


def human_table(game):
    roles = [_SITE_NAMES.get(role, role.lower()) for role in game["roles"]]
    leader = game["quests"][0]["proposals"][0]["leader"]
    # The site lets the assassin name an ally, which three of these games do.
    shot = game["assassinated"]
    conference = shot is None or roles[shot] in ("merlin", "percival", "servant")
    return Table(roles, conference=conference, first_leader=leader, assassin=game["assassin"])


def human_moves(game):
    """The seat and the move, for each move of a recorded game."""
    for quest in game["quests"]:
        for proposal in quest["proposals"]:
            yield proposal["leader"], f"propose {' '.join(map(str, proposal['team']))}"
            for seat in range(len(game["roles"])):
                yield seat, "approve" if seat in proposal["approve"] else "reject"
            for seat in sorted(proposal["team"]) if proposal["state"] == "APPROVED" else ():
                yield seat, "fail" if seat in quest["failed_by"] else "success"
    if game["assassinated"] is not None:
        yield game["assassin"], f"assassinate {game['assassinated']}"
