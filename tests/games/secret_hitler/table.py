"""Driving a game by the canonical names of its moves."""

from tests.games.social.table import SocialTable
from tests.outside import outside_rows

PARTIES = {"L": "liberal", "F": "fascist"}
FASCISTS = {5: 1, 6: 1, 7: 2, 8: 2, 9: 3, 10: 3}
CLAIM_FIELDS = {
    "president_claim": "draw_claims",
    "chancellor_claim": "receipt_claims",
    "investigation_claim": "power_claims",
    "peek_claim": "power_claims",
}


def deck(top=""):
    """A first deck that begins with `top`, and goes on with the other Fascist cards."""
    return top + "F" * (11 - top.count("F")) + "L" * (6 - top.count("L"))


class Table(SocialTable):
    """By default the Liberals sit first, Hitler last, and seat 0 is the first President."""

    def __init__(self, players=7, decks=None, roles=None, talk=0, **options):
        fascists = FASCISTS[players]
        roles = roles or ["liberal"] * (players - fascists - 1) + ["fascist"] * fascists + [
            "hitler"
        ]
        setup = {"roles": roles, "first_president": 0, "decks": decks or [deck()]}
        super().__init__("secret_hitler", setup, players=players, talk=talk, **options)

    def vote(self, ja):
        while not self.over and "ja" in self.legal:
            self.play("ja" if self.turn in ja else "nein")
        return self

    def elect(self, chancellor, ja=range(10)):
        self.play(f"nominate {chancellor}")
        while "pass" in self.legal:
            self.play("pass")
        return self.vote(ja)

    def fail(self, times=1):
        for _ in range(times):
            self.elect(self.targets()[0], ja=())
        return self

    def enact(self, party="fascist", chancellor=None):
        """Elect a government, by default with the first eligible seat, that enacts `party`."""
        self.elect(self.targets()[0] if chancellor is None else chancellor)
        other = [move for move in self.legal if party not in move]
        return self.play((other or self.legal)[0], f"enact {party}")


def human_games():
    """Less the two in which the site takes the chaos card before it reshuffles."""
    games = outside_rows("secret_hitler/games.jsonl")
    return [game for game in games if "short_deck_chaos" not in game["tags"]]


def human_table(game, talk=0):
    piles = [turn["deck"] for turn in game["turns"]]
    # The pile is new unless it is what was left of the one before.
    decks = [piles[0]] + [
        pile
        for before, pile, turn in zip(piles, piles[1:], game["turns"], strict=False)
        if len(before) - _cards_drawn(turn) < 3
    ]
    return Table(len(game["roles"]), decks, game["roles"], talk)


def _cards_drawn(turn):
    return 3 if "president_hand" in turn else int("enacted" in turn)


def human_moves(turn, alive):
    """The seat and the move, for each move of one recorded election."""
    president, chancellor = turn["president"], turn["chancellor"]
    yield president, f"nominate {chancellor}"
    for seat in sorted(alive):
        yield seat, "ja" if turn["votes"][seat] else "nein"
    if "president_hand" in turn:
        kept_all = turn["president_hand"].count("L") == turn["chancellor_hand"].count("L")
        yield president, f"discard {'fascist' if kept_all else 'liberal'}"
        if turn.get("chancellor_veto"):
            yield chancellor, "veto"
            yield president, "accept veto" if turn["president_veto"] else "reject veto"
        if not turn.get("president_veto"):
            yield chancellor, f"enact {PARTIES[turn['enacted']]}"
    for key, verb in (
        ("investigated", "investigate"),
        ("special_election", "special election"),
        ("executed", "execute"),
    ):
        if key in turn:
            yield president, f"{verb} {turn[key]}"
    alive.discard(turn.get("executed"))


def human_votes(game):
    """Each Liberal's view as they vote, with the claims that were really made, and no others."""
    table, alive, claims = human_table(game), set(range(len(game["roles"]))), []
    for election, turn in enumerate(game["turns"]):
        for seat, move in human_moves(turn, alive):
            if move in ("ja", "nein") and game["roles"][seat] == "liberal":
                view = table.game.observe(f"player_{seat}")["observation"].copy()
                for field, when, claimed in claims:
                    table.game.game.named(view)[field][when] = claimed
                yield seat, view
            table.play(move)
        for key, field in CLAIM_FIELDS.items():
            if key in turn:
                claims.append((field, election, turn[key].replace("liberal", "L").count("L")))
