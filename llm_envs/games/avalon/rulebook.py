"""The rules as a player is told them. They cover every role, since a set-up may deal any."""

from llm_envs.games.avalon.layout import EVIL_SEATS, TEAM_SIZES
from llm_envs.games.avalon.options import Options
from llm_envs.games.social import beliefs
from llm_envs.games.social.conversation import turns_in_words

_ROLES = (
    "Roles (you are told which are in play): Good has Servants, who know nobody; Merlin, who knows"
    " the Evil players except Mordred; and Percival, who sees Merlin and Morgana but not which is"
    " which. Evil has the Assassin, Minions, Morgana and Mordred, who know one another's seats but"
    " not roles; and Oberon, who neither knows them nor is known to them."
)
_PROPOSALS = (
    "Proposals: in seat order, a leader proposes a team for the quest, with or without themselves."
    " All players vote at once, and the votes are then shown. The team needs more than half. The"
    " lead moves on after every proposal."
)
_ENDINGS = (
    "Evil wins if 3 quests fail, or if 5 proposals for one quest are rejected. Good wins if 3"
    " quests succeed, unless Merlin is in play and the assassin, an Evil player, then names Merlin"
    " in one guess. You win or lose with your side."
)


def rulebook(options: Options) -> str:
    players, evil = options.players, EVIL_SEATS[options.players]
    sizes = ", ".join(map(str, TEAM_SIZES[players]))
    parts = [
        f"You are playing Avalon, a board game of hidden roles, with {players} players: player_0"
        f" to player_{players - 1}. A number in a move is a player's seat. {players - evil} are"
        f" Good and {evil} are Evil.",
        _ROLES,
        _PROPOSALS,
        f"Quests: the five quests take teams of {sizes}. Each member of an approved team secretly"
        " plays Success or Fail. Good must play Success; Evil may play either. Only the number of"
        " Fails is shown. One Fail fails a quest"
        + (", except quest 4, which takes two." if players >= 7 else "."),
        _ENDINGS,
    ]
    if options.talk:
        parts.append(
            f"Talk: before each vote every player has {turns_in_words(options.talk)}, in which they"
            " may accuse another player of being Evil, vouch for one, or claim a role. Anybody may"
            " lie."
        )
    return "\n".join([*parts, beliefs.request("Evil", deaths=False)])
