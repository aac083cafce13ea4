"""Reading a run's listener: the one model, without a seat, that judges deception in all games."""

from collections.abc import Iterable
from dataclasses import replace

from llm_envs.arena.plan.players import ModelDefaults, Player, PlayerLike, read_player
from llm_envs.core.errors import UsageError
from llm_envs.core.scoring import Scoring
from llm_envs.core.teams import TeamScoring


def read_listener(
    given: PlayerLike, scoring: Scoring, players: Iterable[Player], defaults: ModelDefaults
) -> Player:
    """The listener, under a name that none of `players` has."""
    if not isinstance(scoring, TeamScoring):
        raise UsageError(f"A listener looks for a hidden team, and {scoring.game.name} has none.")
    listener = read_player(given, defaults | {"personality": None, "template": None})
    if listener.model is None or listener.prototype:
        raise UsageError(f"A listener is a model, such as ollama:llama3, not {listener.name}.")
    if listener.config and (listener.config.personality or listener.config.template):
        raise UsageError("A listener has a fixed prompt, so it takes no personality or template.")
    taken = {player.name for player in players}
    while listener.name in taken:
        listener = replace(listener, name=f"{listener.name} (listener)")
    return listener
