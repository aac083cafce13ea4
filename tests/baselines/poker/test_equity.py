"""Monte Carlo equity against brute force with another evaluator."""

from itertools import combinations

import numpy as np
import pytest
from phevaluator import evaluate_cards

from llm_envs.baselines.poker.equity import draw_equity, holdem_equity, worth_keeping
from llm_envs.games.poker.cards import read_cards
from llm_envs.games.poker.evaluator import BITS

TRIALS = 200_000
# Four standard errors, at the most.
CLOSE = 4 * 0.5 / TRIALS**0.5


def bits(cards):
    return int(BITS[read_cards(cards)].sum())


def stream():
    return np.zeros(1, np.uint64)


def share(mine, *theirs):
    """For phevaluator's ranks, where less is better."""
    return (mine <= min(theirs)) / (1 + theirs.count(mine))


@pytest.mark.parametrize(
    ("hand", "board"),
    [("9h 8h", "Th 7c 2h Ks"), ("As 2d", "Ac Kd Qh 7s 7d"), ("2c 3d", "As Ks Qs Js Ts")],
)
def test_against_one_rival(hand, board):
    own, shared = read_cards(hand), read_cards(board)
    deck = set(range(52)) - {*own, *shared}
    shares = [
        share(evaluate_cards(*own, *shared, *rest), evaluate_cards(*rival, *shared, *rest))
        for rest in combinations(deck, 5 - len(shared))
        for rival in combinations(deck - {*rest}, 2)
    ]
    found = holdem_equity(bits(hand), bits(board), 1, TRIALS, stream())
    assert found == pytest.approx(np.mean(shares), abs=CLOSE)


def test_against_two_rivals():
    hand, board = "As 2d", "Ac Kd Qh 7s 7d"
    own, shared = read_cards(hand), read_cards(board)
    mine = evaluate_cards(*own, *shared)
    pairs = combinations(set(range(52)) - {*own, *shared}, 2)
    rivals = [(set(pair), evaluate_cards(*pair, *shared)) for pair in pairs]
    shares = [share(mine, a, b) for (x, a), (y, b) in combinations(rivals, 2) if not x & y]
    found = holdem_equity(bits(hand), bits(board), 2, TRIALS, stream())
    assert found == pytest.approx(np.mean(shares), abs=CLOSE)


@pytest.mark.parametrize(("hand", "known"), [("As Ah", 0.852), ("3c 2d", 0.323)])
def test_the_best_and_worst_starting_hands(hand, known):
    assert holdem_equity(bits(hand), 0, 1, TRIALS, stream()) == pytest.approx(known, abs=CLOSE)


@pytest.mark.parametrize(
    ("hand", "kept"),
    [
        ("9c 8d 7h 6s 5c", "9c 8d 7h 6s 5c"),
        ("Kc Kd Kh 6s 5c", "Kc Kd Kh"),
        ("Kc Kd 6h 6s 5c", "Kc Kd 6h 6s"),
        ("Kh 9h 6h 2h 5c", "Kh 9h 6h 2h"),
        ("Kc 8d 7h 6s 5c", "8d 7h 6s 5c"),
        ("Ac Kd Qh Js 5c", "Ac Kd"),
        ("Qc 9d 7h 4s 2c", "Qc"),
    ],
)
def test_draws_are_sensible(hand, kept):
    assert worth_keeping(bits(hand)) == bits(kept)


def test_a_random_draw_hand_has_an_even_share():
    rng, source = np.random.default_rng(0), stream()
    hands = (int(BITS[rng.choice(52, 5, replace=False)].sum()) for _ in range(5000))
    shares = [draw_equity(hand, 0, True, 2, 8, source) for hand in hands]
    assert np.mean(shares) == pytest.approx(1 / 3, abs=0.015)
