"""The rules as a player is told them, in the classic words."""

from llm_envs.games.secret_hitler.layout import (
    FASCIST,
    FASCIST_GOAL,
    HITLER,
    LIBERAL,
    Power,
    knows_team,
    power_for,
    roles_for,
)
from llm_envs.games.secret_hitler.options import Options
from llm_envs.games.social import beliefs
from llm_envs.games.social.conversation import turns_in_words

_POWERS = {
    Power.PEEK: "privately peek at the top three cards",
    Power.INVESTIGATION: "investigate a player not yet investigated, privately learning their party"
    " (Hitler's is Fascist)",
    Power.SPECIAL_ELECTION: "pick any other player as the next candidate, after whom the usual"
    " order resumes",
    Power.EXECUTION: "execute a player, who then neither speaks, votes nor holds office, and whose"
    " role stays hidden",
}
_PLAY = (
    "The Liberals win with 5 Liberal policies, or if Hitler is executed. The Fascists win with 6"
    " Fascist policies, or if Hitler is elected Chancellor once 3 Fascist policies are enacted."
    " You win or lose with your team, even when dead.",
    "Elections: in seat order, a player stands for President and nominates a Chancellor. The"
    " last elected Chancellor is term-limited and cannot be nominated, and so is the last elected"
    " President while more than 5 players remain. All living players vote at once, and the votes"
    " are then shown. The government needs more than half. Each failure adds 1 to the tracker. At"
    " 3 comes chaos: the top card is enacted, gives no power, and ends all term limits. Any"
    " policy resets the tracker.",
    "Policies: the deck starts with 6 Liberal (L) and 11 Fascist (F) cards. An elected President"
    " draws three and discards one, and the Chancellor enacts one of the other two, in secret and"
    " in silence. When fewer than three cards remain, the discards are shuffled back in.",
    "Once 5 Fascist policies are enacted, the Chancellor may ask for a veto. If the President"
    " agrees, both cards are discarded and the tracker gains 1; if not, the Chancellor must enact"
    " one.",
)


def rulebook(options: Options) -> str:
    parts = [_teams(options.players), *_PLAY, _powers(options.players)]
    if options.talk:
        turns = turns_in_words(options.talk)
        parts.append(
            f"Talk: before each vote every living player has {turns}, in which they may accuse"
            " another player of being on the Fascist team or vouch for one. The President and the"
            " Chancellor each claim what cards they held, and a President claims what a power"
            " showed. Anybody may lie."
        )
    return "\n".join([*parts, beliefs.request("Fascist", deaths=True)])


def _teams(players: int) -> str:
    roles = roles_for(players)
    fascists = roles.count(FASCIST)
    knowledge = (
        "The Fascist and Hitler know each other."
        if knows_team(HITLER, players)
        else "The Fascists know one another and Hitler, but Hitler does not know them."
    )
    return (
        f"You are playing Secret Hitler, a board game of hidden roles, with {players} players:"
        f" player_0 to player_{players - 1}. A number in a move is a player's seat. One team is"
        f" {roles.count(LIBERAL)} Liberals, who know only their own role. The other is {fascists}"
        f" Fascist{'s' * (fascists > 1)} and Hitler. {knowledge}"
    )


def _powers(players: int) -> str:
    slots: dict[Power, list[str]] = {}
    for count in range(1, FASCIST_GOAL):
        if (power := power_for(players, count)) != Power.NONE:
            slots.setdefault(power, []).append(str(count))
    lines = (f"- N = {' or '.join(counts)}: {_POWERS[power]}." for power, counts in slots.items())
    opening = "Powers: when a government enacts Fascist policy number N, its President must:"
    return "\n".join([opening, *lines])
