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

from llm_envs.compiled.game import CompiledState
from llm_envs.compiled.jit import Record
from llm_envs.core.errors import UsageError
from llm_envs.core.game import State
from llm_envs.games.secret_hitler import layout, rules, view
from llm_envs.games.secret_hitler.deck import WrongDeck
from llm_envs.games.secret_hitler.layout import FASCIST_CARDS, LIBERAL_CARDS, ROLE_NAMES, roles_for
from llm_envs.games.secret_hitler.names import CAST
from llm_envs.games.secret_hitler.options import Options, Setup
from llm_envs.games.secret_hitler.text import SecretHitlerWording
from llm_envs.games.social.base import SocialGame
from llm_envs.games.social.table import NONE


class SecretHitler(SocialGame):
    """Find the hidden Fascists, or pass for a Liberal, through votes, policies and talk."""

    name = "secret_hitler"
    options_type = Options
    setup_type = Setup
    rules = rules
    view = view
    cast = CAST
    view_fields = (*layout.PUBLIC, *layout.PRIVATE)

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.actions = layout.ACTIONS
        self.wording = SecretHitlerWording(options)

    def start(self, seed: int, setup: Setup) -> State:
        if setup.decks:
            return _ScriptedState(self, self._prepared(setup), seed)
        return super().start(seed, setup)

    def prepare(self, state: Record, setup: Setup) -> None:
        standard = roles_for(self.seats)
        if sorted(self.seat_players(state, standard, setup.roles)) != sorted(standard):
            counts = ", ".join(f"{n} {ROLE_NAMES[role]}" for role, n in Counter(standard).items())
            raise UsageError(f"roles: with players={self.seats} they are {counts}, in any order.")
        for name in ("tracks", "tracker", "deck_size", "investigated", "not_hitler"):
            state[name] = 0
        for name in ("last_government", "known_roles", "drawn", "passed", "learned"):
            state[name] = NONE
        state["rotation"] = self.scripted_seat("first_president", setup.first_president)
        if setup.decks and Counter(setup.decks[0]) != {"L": LIBERAL_CARDS, "F": FASCIST_CARDS}:
            raise UsageError(f"decks: the first holds {LIBERAL_CARDS} L and {FASCIST_CARDS} F.")
        for index, deck in enumerate(setup.decks or ()):
            state["scripted_sizes"][index] = len(deck)
            state["scripted_decks"][index] = sum((c == "L") << at for at, c in enumerate(deck))


class _ScriptedState(CompiledState):
    """Only play shows whether a later deck is right. The move that finds it wrong is undone."""

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        record, log = self._record.copy(), self._log.copy()
        try:
            return super().apply(action, amount)
        except WrongDeck:
            self._record[:], self._log[:] = record, log
            raise


GAME = SecretHitler
