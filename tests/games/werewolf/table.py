from tests.games.social.table import SocialTable

SEVEN = ["villager", "villager", "villager", "seer", "doctor", "werewolf", "werewolf"]


class Table(SocialTable):
    def __init__(self, roles=SEVEN, talk=0, seed=0, **options):
        setup = {"roles": roles, "first_speaker": 0}
        super().__init__("werewolf", setup, seed, players=len(roles), talk=talk, **options)

    @property
    def alive(self):
        return self.seen()["alive"].nonzero()[0].tolist()

    def night(self, kill, **targets):
        """`kill` may list a victim for each werewolf. Other targets default to the last seat."""
        kills = iter(kill if isinstance(kill, list) else [kill] * 15)
        while not self.over and self.seen()["phase"] <= 1:
            verb = self.legal[-1].split()[0]
            target = next(kills) if verb == "kill" else targets.get(verb)
            self.play(self.legal[-1] if target is None else f"{verb} {target}")
        return self

    def day(self, out):
        """`out` may list a vote for each living seat."""
        while "pass" in self.legal:
            self.play("pass")
        for vote in out if isinstance(out, list) else [out] * len(self.alive):
            self.play(self.legal[0] if vote == self.turn else f"vote {vote}")
        return self
