"""The policy deck. The discards are not kept: they are whatever is on no track and in no hand."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import randint
from llm_envs.compiled.seats import count_seats
from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVERYONE, NOBODY
from llm_envs.games.secret_hitler.state import (
    FASCIST,
    FASCIST_CARDS,
    HAND,
    LIBERAL,
    LIBERAL_CARDS,
    MAX_DECKS,
    DeckOrder,
    Reshuffle,
    SecretHitlerState,
)
from llm_envs.games.social.table import NONE


class WrongDeck(UsageError):
    """A scripted deck that does not hold the cards that play has left to shuffle."""

    def __str__(self) -> str:
        index, liberals, fascists = self.args
        return (
            f"decks: after this move decks[{index}] must hold {liberals} L and {fascists} F, the"
            " cards that are on neither track."
        )


@compiled
def liberals_in(pile: int) -> int:
    """A pile as a hand."""
    return count_seats(pile)


@compiled
def top(state: SecretHitlerState, cards: int) -> int:
    """The top cards of the deck, as a pile."""
    return state.deck & ((1 << cards) - 1)


@compiled
def draw(state: SecretHitlerState, cards: int) -> int:
    hand = liberals_in(top(state, cards))
    state.deck >>= cards
    state.deck_size -= cards
    return hand


@compiled
def replenish(state: SecretHitlerState, log: Log) -> None:
    """If the deck cannot fill a hand, shuffle the discards into it."""
    if state.deck_size >= HAND:
        return
    liberals = LIBERAL_CARDS - state.tracks[LIBERAL]
    size = liberals + FASCIST_CARDS - state.tracks[FASCIST]
    if state.shuffles < MAX_DECKS and state.scripted_sizes[state.shuffles]:
        state.deck = state.scripted_decks[state.shuffles]
        if state.scripted_sizes[state.shuffles] != size or liberals_in(state.deck) != liberals:
            raise WrongDeck(state.shuffles, liberals, size - liberals)
    else:
        state.deck = 0
        for position in range(size):
            card = randint(state.rng, size - position) < liberals
            state.deck |= card << position
            liberals -= card
    state.deck_size = size
    state.shuffles += 1
    emit(log, EVERYONE, NONE, Reshuffle(size))
    emit(log, NOBODY, NONE, DeckOrder(state.deck, size))
