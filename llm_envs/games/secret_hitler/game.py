"""Secret Hitler, by Mike Boxleiter, Tommy Maranges and Max Temkin (CC BY-NC-SA 4.0).

The Liberals are a majority who do not know one another. The Fascists do, and hide Hitler among
them. In turn each player stands for President and nominates a Chancellor, and all vote. An elected
pair narrows three secret cards to one policy, and some Fascist policies give the President a power.
Five Liberal policies or Hitler's execution win for the Liberals. Six Fascist policies, or Hitler's
election as Chancellor after the third, win for the Fascists. Each winner gets +1, each loser -1.

The code and the text are this project's own. It is not affiliated with the game's authors.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from gymnasium.spaces import Box
from pydantic import Field

from llm_envs.compiled.game import CompiledState
from llm_envs.core.errors import UsageError
from llm_envs.core.settings import Settings
from llm_envs.core.state import State
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler import observe, rules, worlds
from llm_envs.games.secret_hitler.deck import WrongDeck
from llm_envs.games.secret_hitler.state import (
    ACTIONS,
    CAST,
    DECK,
    FASCIST_CARDS,
    LIBERAL,
    LIBERAL_CARDS,
    MAX_DECKS,
    MAX_ELECTIONS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    ROLE_NAMES,
    Public,
    SecretHitlerState,
    roles_for,
)
from llm_envs.games.secret_hitler.text import SecretHitlerWording
from llm_envs.games.social.base import ScriptedSeat, SocialGame, Talk
from llm_envs.games.social.table import NONE


class Options(Settings):
    players: int = Field(
        7, ge=MIN_PLAYERS, le=MAX_PLAYERS, description=f"{MIN_PLAYERS} to {MAX_PLAYERS}."
    )
    talk: Talk = 1
    theme: Literal["classic", "neutral"] = Field(
        "classic", description="classic, or neutral for the same game in other words."
    )


class Setup(Settings):
    roles: tuple[Literal["liberal", "fascist", "hitler"], ...] | None = Field(
        None, description="liberal, fascist or hitler for each seat."
    )
    first_president: ScriptedSeat = None
    decks: tuple[Annotated[str, Field(pattern="^[LF]{3,17}$")], ...] | None = Field(
        None,
        max_length=MAX_DECKS,
        description='A list with the whole pile after each shuffle, top first, as "FFL...".',
    )


class SecretHitler(SocialGame[SecretHitlerState]):
    """Find the hidden Fascists, or pass for a Liberal, through votes, policies and talk."""

    name = "secret_hitler"
    options_type = Options
    setup_type = Setup
    rules = rules
    view = observe
    worlds = worlds
    secrets_space = Box(NONE, LIBERAL, (DECK,), np.int8)
    cast = CAST
    public_type = Public
    view_type = observe.View
    max_votes = MAX_ELECTIONS

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.actions = ACTIONS
        self.wording = SecretHitlerWording(options.players, options.talk, options.theme)

    def start(self, seed: int, setup: Setup) -> State:
        if setup.decks:
            return _ScriptedState(self, self.prepared(setup), seed)
        return super().start(seed, setup)

    def secrets(self, state: SecretHitlerState) -> Array:
        """The deck, top first."""
        cards = np.arange(DECK)
        return np.where(cards < state.deck_size, state.deck >> cards & 1, NONE).astype(np.int8)

    def prepare(self, state: SecretHitlerState, setup: Setup) -> None:
        standard = roles_for(self.seats)
        if sorted(self.seat_players(state, standard, setup.roles)) != sorted(standard):
            counts = ", ".join(f"{n} {ROLE_NAMES[role]}" for role, n in Counter(standard).items())
            raise UsageError(f"roles: with players={self.seats} they are {counts}, in any order.")
        state.tracker = state.deck_size = 0
        state.tracks[:] = state.investigated[:] = state.not_hitler[:] = 0
        state.last_government[:] = state.known_roles[:] = NONE
        state.drawn[:] = state.passed[:] = state.learned[:] = NONE
        state.rotation = self.scripted_seat("first_president", setup.first_president)
        if setup.decks and Counter(setup.decks[0]) != {"L": LIBERAL_CARDS, "F": FASCIST_CARDS}:
            raise UsageError(f"decks: the first holds {LIBERAL_CARDS} L and {FASCIST_CARDS} F.")
        for index, deck in enumerate(setup.decks or ()):
            state.scripted_sizes[index] = len(deck)
            state.scripted_decks[index] = sum((c == "L") << at for at, c in enumerate(deck))


class _ScriptedState(CompiledState[SecretHitlerState]):
    """A game with scripted decks.

    Only play shows whether a later deck is right. The move that finds it wrong is undone.
    """

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        record, log = self._record.copy(), self._log.copy()
        try:
            return super().apply(action, amount)
        except WrongDeck:
            self._record[:], self._log[:] = record, log
            raise


GAME = SecretHitler
