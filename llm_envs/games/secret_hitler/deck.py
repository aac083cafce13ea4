"""The policy deck. The discards are not kept: they are whatever is on no track and in no hand."""

from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.log import emit
from llm_envs.compiled.rng import randint
from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVERYONE, NOBODY
from llm_envs.games.secret_hitler.layout import (
    FASCIST,
    FASCIST_CARDS,
    HAND,
    LIBERAL,
    LIBERAL_CARDS,
    MAX_DECKS,
    Kind,
)
from llm_envs.games.social.table import NONE, count_bits


class WrongDeck(UsageError):
    """A scripted deck that does not hold the cards that play has left to shuffle."""

    def __str__(self) -> str:
        index, liberals, fascists = self.args
        return (
            f"decks: after this move decks[{index}] must hold {liberals} L and {fascists} F, the"
            " cards that are on neither track."
        )


@compiled
def top(state: Record, cards: int) -> int:
    return int(state.deck & ((1 << cards) - 1))


@compiled
def draw(state: Record, cards: int) -> int:
    hand = count_bits(top(state, cards))
    state.deck >>= cards
    state.deck_size -= cards
    return hand


@compiled
def replenish(state: Record, log: Record) -> None:
    """If the deck cannot fill a hand, shuffle the discards into it."""
    if state.deck_size >= HAND:
        return
    liberals = LIBERAL_CARDS - state.tracks[LIBERAL]
    size = liberals + FASCIST_CARDS - state.tracks[FASCIST]
    if state.shuffles < MAX_DECKS and state.scripted_sizes[state.shuffles]:
        state.deck = state.scripted_decks[state.shuffles]
        if state.scripted_sizes[state.shuffles] != size or count_bits(state.deck) != liberals:
            raise WrongDeck(state.shuffles, liberals, size - liberals)
    else:
        state.deck = 0
        for position in range(size):
            card = randint(state.rng, size - position) < liberals
            state.deck |= card << position
            liberals -= card
    state.deck_size = size
    state.shuffles += 1
    emit(log, Kind.SHUFFLE, EVERYONE, NONE, size, 0, 0)
    emit(log, Kind.DECK, NOBODY, NONE, state.deck, size, 0)
