import itertools
import random

import numba
import numpy as np
import pytest
from phevaluator import evaluate_cards

from llm_envs.games.poker.cards import NAMES, hand_name, read_cards
from llm_envs.games.poker.evaluator import BITS, CATEGORY_SHIFT, strength


def of(cards):
    return strength(int(BITS[cards].sum()))


@numba.njit
def all_five_card_strengths():
    found = []
    for a in range(52):
        for b in range(a):
            for c in range(b):
                for d in range(c):
                    for e in range(d):
                        found.append(strength(BITS[a] | BITS[b] | BITS[c] | BITS[d] | BITS[e]))
    return np.array(found)


@pytest.mark.slow
def test_all_five_card_hands_give_the_known_counts():
    strengths = all_five_card_strengths()
    counts = np.bincount(strengths >> CATEGORY_SHIFT).tolist()
    assert counts == [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40]
    assert len(np.unique(strengths)) == 7462


@pytest.mark.parametrize("size", [5, 6, 7])
@pytest.mark.slow
def test_it_orders_hands_as_phevaluator_does(size):
    rng = random.Random(size)
    # Small decks make the rare categories common.
    decks = (range(52), range(32, 52), [*range(16), *range(48, 52)], range(0, 52, 2))
    hands = [rng.sample(deck, size) for deck in decks for _ in range(15_000)]
    pairs = sorted({(of(hand), evaluate_cards(*(NAMES[c] for c in hand))) for hand in hands})
    assert len({ours >> CATEGORY_SHIFT for ours, _ in pairs}) == 9
    assert all(a[0] < b[0] and a[1] > b[1] for a, b in itertools.pairwise(pairs))


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ("As 2d 3c 4h 5s Kd Kh", "a straight, five high"),
        ("Qs Kd Ac 2h 3s", "ace high"),
        ("6s 6d 6c Kh Ks Kd 2c", "a full house, kings full of sixes"),
        ("6s 6d 5c 5h 4s 4d 2c", "two pair, sixes and fives"),
        ("Th Jh Qh Kh Ah", "a straight flush, ace high"),
        ("2h 5h 7h 9h Jh As", "a flush, jack high"),
    ],
)
def test_hands_are_named(cards, name):
    assert hand_name(of(read_cards(cards))) == name
