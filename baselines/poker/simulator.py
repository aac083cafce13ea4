"""Play-outs of a poker table, and worlds whose hidden cards fit the way that they were played."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.luck import Decision
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS
from llm_envs.baselines.poker.cfr.table import discard_action
from llm_envs.baselines.poker.styles import Knowledge, PlayingStyle, choose, load_knowledge
from llm_envs.compiled.jit import compiled, long_running
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.record import Int8s, view_as
from llm_envs.compiled.rng import Stream, randint, random_bits, uniform
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array, Mask, Observation
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.dealing import as_set, deck_as_set, fill_deck
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.table import DISCARD, MAX_PLAYERS, MIN_RAISE, Table

# For a player who is only roughly like its model: how likely a move is that the model would not
# make, and a raise that is one size off the model's.
_SLIP, _OTHER_SIZE = 0.003, 0.5
_BURN_IN = 200


class PastMoves(NamedTuple):
    """Moves of the present hand in order, each with what its seat saw."""

    seats: Array
    views: Array
    masks: Mask
    actions: Array


class Chain(NamedTuple):
    """How a Metropolis chain over the hidden cards is run."""

    rivals: int
    """The set of seats whose cards it varies."""
    styles: Array
    steps: int
    """The proposals for each rival between two worlds."""
    is_exact: bool
    """Whether it starts from the true cards, and the rivals play exactly by their styles."""


class Simulator(PlayOuts):
    """Its game has the plain view, which is all that the baselines read."""

    game: Poker
    run_outs = 8

    def __init__(self, game: Poker) -> None:
        super().__init__(game.without_recall(), choose, partial(load_knowledge, game.name))

    def plain(self, observation: Observation) -> Observation:
        """An observation without what `perfect_recall` adds."""
        view = observation["observation"][: layout.size(self.game.seats)]
        return {"observation": view, "action_mask": observation["action_mask"]}

    def observation(self, decision: Decision) -> Observation:
        game = self.game
        view, mask = np.empty(game.view_space.shape, np.float32), np.empty(game.actions, np.int8)
        game.kernels.observe(decision.record, decision.seat, view)
        game.kernels.legal(decision.record, decision.seat, mask)
        return {"observation": view, "action_mask": mask}

    def chained_worlds(
        self, starts: Array, length: int, history: Sequence[Decision], chain: Chain, seed: int
    ) -> Array:
        """`length` worlds from each row of `starts`, with cards that explain `history`."""
        history = [decision for decision in history if chain.rivals >> decision.seat & 1]
        seen = list(map(self.observation, history))
        views = np.array([each["observation"] for each in seen], np.float32)
        masks = np.array([each["action_mask"] for each in seen], np.int8)
        past = PastMoves(
            np.array([decision.seat for decision in history], np.int64),
            views.reshape(len(seen), *self.game.view_space.shape),
            masks.reshape(len(seen), self.game.actions),
            np.array([decision.move.action for decision in history], np.int64),
        )
        worlds, stream = starts.repeat(length, axis=0), np.array([seed], np.uint64)
        for share in np.split(worlds, len(starts)):
            _run_chain(share, past, chain, stream, self.tables)
        return worlds


def deal_from_range(worlds: Array, seat: int, weights: Array, length: int, seed: int) -> Array:
    """Give a hold'em seat in each world one of `HOLDINGS`, by weight, and say which.

    Each run of `length` worlds is spread evenly over the range, independently of the other runs.
    """
    rng, totals = np.random.default_rng(seed), weights.cumsum()
    points = (np.arange(length) + rng.random((len(worlds) // length, length))) / length
    holdings: Array = totals.searchsorted(totals[-1] * rng.permuted(points, axis=1).ravel())
    _deal_holdings(worlds, seat, holdings, weights, np.array([seed], np.uint64))
    return holdings


@compiled
def _deal_holdings(
    worlds: Array, seat: int, holdings: Array, weights: Array, stream: Stream
) -> None:
    """A holding with a card that is in use gives way to a random one of those that are free."""
    for index in range(len(worlds)):
        world = view_as(Table, worlds[index])
        free = deck_as_set(world) | as_set(world.hole_cards[seat], world.hand_size)
        if HOLDING_BITS[holdings[index]] & ~free:
            holdings[index] = _free_holding(weights, free, stream)
        _write_cards(world.hole_cards[seat], HOLDING_BITS[holdings[index]])
        fill_deck(world, free & ~HOLDING_BITS[holdings[index]])
        world.rng[0] = random_bits(stream)


@compiled
def _free_holding(weights: Array, free: int, stream: Stream) -> int:
    total = 0.0
    for holding in range(len(weights)):
        total += 0 if HOLDING_BITS[holding] & ~free else weights[holding]
    point, chosen = total * uniform(stream), 0
    for holding in range(len(weights)):
        if point >= 0 and weights[holding] and not HOLDING_BITS[holding] & ~free:
            point, chosen = point - weights[holding], holding
    return chosen


@long_running
def _run_chain(
    worlds: Array, past: PastMoves, chain: Chain, stream: Stream, knowledge: Knowledge
) -> None:
    """Turn copies of one world into the states of a chain that starts there.

    A proposal deals one rival a new hand, and has its style play the rival's moves again. In an
    exact chain it is taken if they all come out the same.
    """
    start, weights = view_as(Table, worlds[0]), np.empty(MAX_PLAYERS)
    hands, discards = np.empty(MAX_PLAYERS, np.int64), np.empty(MAX_PLAYERS, np.int64)
    free, muck = deck_as_set(start), start.muck
    if not chain.is_exact:
        # To the seat, dead cards that it has not seen are as likely anywhere as the deck's.
        muck = as_set(start.discards[start.turn], start.drew[start.turn])
        free = ~(muck | as_set(start.board, start.board_size))
    for seat in range(start.players):
        hands[seat], discards[seat] = as_set(start.hole_cards[seat], start.hand_size), 0
        weights[seat] = 1 if chain.is_exact else 0
        if start.live >> seat & 1:
            free &= ~hands[seat]
        if chain.is_exact and chain.rivals >> seat & 1:
            discards[seat] = as_set(start.discards[seat], start.drew[seat])
            muck &= ~discards[seat]

    for index in range(len(worlds)):
        world = view_as(Table, worlds[index])
        for _ in range(chain.steps if index or chain.is_exact else _BURN_IN):
            for rival in range(world.players):
                if not chain.rivals >> rival & 1:
                    continue
                pool = free | hands[rival] | discards[rival]
                least = weights[rival] * uniform(stream)
                dealt = _take(pool, world.hand_size, stream)
                hand, weight = _replay(rival, dealt, pool, least, past, chain, stream, knowledge)
                if weight > least:
                    hands[rival], weights[rival] = hand, weight
                    discards[rival] = dealt & ~hand if chain.is_exact else 0
                    free = pool & ~(hand | discards[rival])
        world.muck = muck
        for rival in range(world.players):
            if chain.rivals >> rival & 1:
                _write_cards(world.hole_cards[rival], hands[rival])
                _write_cards(world.discards[rival], discards[rival])
                world.muck |= discards[rival]
        fill_deck(world, free)
        world.rng[0] = random_bits(stream)


@compiled
def _replay(
    rival: int,
    hand: int,
    pool: int,
    least: float,
    past: PastMoves,
    chain: Chain,
    stream: Stream,
    knowledge: Knowledge,
) -> tuple[int, float]:
    """What a hand becomes, and how well it explains the rival's moves. It gives up at `least`."""
    style, weight, dealt = chain.styles[rival], 1.0, hand
    for move in range(len(past.seats)):
        if past.seats[move] != rival:
            continue
        view, made = past.views[move], past.actions[move]
        chosen = made
        if style != PlayingStyle.RANDOM.value:  # Whose moves say nothing of its cards.
            _show(view, layout.OWN_CARDS, hand)
            if hand != dealt:
                _show(view, layout.SEEN_CARDS, dealt & ~hand)
            chosen = choose(style, view, past.masks[move], stream, knowledge)
        weight *= _likeness(chosen, made, chain.is_exact)
        if weight <= least:
            break
        if made >= DISCARD:
            count = count_seats(made - DISCARD)
            if count_seats(chosen - DISCARD) != count:
                chosen = discard_action(hand, count)
            hand = _kept(hand, chosen - DISCARD) | _take(pool & ~dealt, count, stream)
    return hand, weight


@compiled
def _likeness(chosen: int, made: int, is_exact: bool) -> float:
    """How well one action stands for another. Of a draw, only the number of cards is seen."""
    if chosen == made:
        return 1.0
    if made >= DISCARD and count_seats(chosen - DISCARD) == count_seats(made - DISCARD):
        return 1.0
    if is_exact:
        return 0.0
    if made < DISCARD and min(chosen, made) >= MIN_RAISE:
        return float(_OTHER_SIZE ** abs(chosen - made))
    return _SLIP


@compiled
def _take(pool: int, count: int, stream: Stream) -> int:
    cards = 0
    while count_seats(cards) < count:
        cards |= pool & BITS[randint(stream, 52)]
    return cards


@compiled
def _kept(hand: int, discarded: int) -> int:
    """`discarded` has a bit for each card, the highest card's first."""
    for card in range(51, -1, -1):
        if hand & BITS[card]:
            if discarded & 1:
                hand &= ~BITS[card]
            discarded >>= 1
    return hand


@compiled
def _show(view: Array, start: int, cards: int) -> None:
    for card in range(52):
        view[start + card] = cards & BITS[card] != 0


@compiled
def _write_cards(row: Int8s, cards: int) -> None:
    """Highest first."""
    count = 0
    for card in range(51, -1, -1):
        if cards & BITS[card]:
            row[count] = card
            count += 1
