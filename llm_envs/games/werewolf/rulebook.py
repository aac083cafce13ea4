"""The rules as a player is told them. They cover every role, since a set-up may deal any."""

from llm_envs.games.social import beliefs
from llm_envs.games.social.conversation import turns_in_words
from llm_envs.games.werewolf.options import Options

_TIES = {
    "random": "A tie is broken by lot.",
    "nobody": "A tie eliminates nobody, unless nobody died in the night before: then it is broken"
    " by lot.",
}
_REVEALS = {
    "nothing": "their roles stay hidden",
    "side": "everybody learns whether they were werewolves",
    "role": "everybody learns their roles",
}


def rulebook(options: Options) -> str:
    players = options.players
    patient = "one player, who may be themselves" if options.self_protect else "one other player"
    parts = [
        f"You are playing Werewolf, a party game of hidden roles, with {players} players: player_0"
        f" to player_{players - 1}. A number in a move is a player's seat. You are told how many of"
        " each role were dealt. The werewolves know one another. Villagers, seers and doctors make"
        " up the village, and know only their own role.",
        "The village wins when no werewolf is left. The werewolves win when they are as many as"
        " the other living players. You win or lose with your side, even when dead.",
        "Night, with which the game begins: all choose at once, in secret. Each werewolf names a"
        " victim, and the one named most is attacked, by lot in a tie. A seer inspects one player"
        f" and learns whether they are a werewolf. A doctor protects {patient}. The attacked player"
        " dies unless protected.",
        "Day: each living player votes against another, all at once, and the votes are then shown."
        f" The player with the most is eliminated. {_TIES[options.ties]}",
        f"The dead neither speak nor act, and {_REVEALS[options.reveal]}.",
    ]
    if options.talk:
        turns = turns_in_words(options.talk)
        parts.append(
            f"Talk: before each vote every living player has {turns}, in which they may accuse"
            " another player of being a werewolf, vouch for one, claim a role, or report a finding,"
            " which is also a claim to be a seer. Anybody may lie. Before each night's choice the"
            f" werewolves have {turns} each to confer, which nobody else hears."
        )
    return "\n".join([*parts, beliefs.request("werewolf", deaths=True)])
