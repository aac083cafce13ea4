"""The `cfr` players, against the real rules and brute force."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import binomtest

import llm_envs
from llm_envs import Move, UsageError
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.baselines.poker.cfr import player
from llm_envs.baselines.poker.cfr.betting import Betting
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS, HOLDINGS, bucket_of, holding_of
from llm_envs.baselines.poker.cfr.draw import kept_cards
from llm_envs.baselines.poker.cfr.matchups import river_matchups, strengths_on, turn_matchups
from llm_envs.baselines.poker.cfr.ranges import boards_of, buckets_on, retrace
from llm_envs.baselines.poker.cfr.situations import legal_action, situation
from llm_envs.baselines.poker.cfr.solver import FOLDED, solve, street_tree
from llm_envs.baselines.poker.cfr.table import load_tables, table_file
from llm_envs.games.poker.cards import read_cards
from llm_envs.games.poker.choices import Choices
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.observe import chip_scale
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, HALF_POT, MIN_RAISE, POT
from llm_envs.testing import over

GAMES = ("holdem", "draw_poker")
TO_THE_RIVER = (POT, CALL, CALL, HALF_POT, CALL, CALL, CALL)


def bits(cards):
    return int(BITS[read_cards(cards)].sum())


def after(moves, game="holdem", setup=None, **options):
    env = llm_envs.make(game, text=False, **options)
    env.reset(seed=0, options=setup)
    for move in moves:
        env.step(move)
    return env.last()[0], make_policy("cfr", env, seed=0)


def wild_observations(game, hands):
    """From odd stakes and unequal stacks, with bets of any size."""
    rng = np.random.default_rng(0)
    for hand in range(hands):
        small_blind, ante = int(rng.choice([0, 3, 7])), int(rng.choice([0, 0, 2]))
        env = llm_envs.make(game, text=False, small_blind=small_blind, big_blind=7, ante=ante)
        env.reset(seed=hand, options={"stacks": (10 ** rng.uniform(0, 5, 2)).astype(int).tolist()})
        while not over(env):
            seen = env.last()[0]
            yield env, seen
            mask, choices = seen["action_mask"], Choices(seen["observation"], env.game.options)
            if not mask[CALL]:
                env.step(int(rng.choice(np.flatnonzero(mask))))
            elif mask[MIN_RAISE] and rng.random() < 0.45:
                total = min(int(choices.smallest * rng.uniform(1, 3)), choices.largest)
                env.step(Move(MIN_RAISE, total))
            else:
                env.step(CALL)


@pytest.mark.parametrize("game", GAMES)
def test_every_position_has_a_distribution_over_legal_actions(game):
    for env, seen in wild_observations(game, 60):
        policy = make_policy("cfr", env, seed=0)
        chances = policy.probabilities(seen)
        assert chances.sum() == pytest.approx(1)
        assert chances.min() >= 0
        assert not chances[seen["action_mask"] == 0].any()
        assert chances[policy.act(seen)] > 0
        assert Choices(seen["observation"], env.game.options).to_call or not chances[FOLD]


def test_a_retraced_line_ends_in_the_real_situation():
    for env, seen in wild_observations("holdem", 150):
        view = seen["observation"]
        line = retrace(view, chip_scale(env.game.options.stack))
        assert situation(line[-1].view()) == pytest.approx(situation(view), rel=1e-4)
        assert all(before.level <= later.level for before, later in pairwise(line))


@pytest.mark.parametrize("stack", [43, 333, 1000, 5000])
def test_the_trees_betting_is_the_games(stack):
    env, rng = llm_envs.make("holdem", text=False, stack=stack), np.random.default_rng(stack)
    for hand in range(60):
        env.reset(seed=hand)
        betting = Betting(stack, 10, 0, (5, 10))
        while not over(env):
            view, mask = env.last()[0]["observation"], env.last()[0]["action_mask"]
            assert situation(betting.view()) == situation(view)
            raises = [move for move in betting.moves() if move > CALL]
            move = int(rng.choice(raises)) if raises and rng.random() < 0.4 else CALL
            env.step(legal_action(move, view, mask))
            betting = betting.raise_to(betting.raise_level(move)) if move > CALL else betting.call()


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        ("holdem", [Move(MIN_RAISE, 38)]),
        ("holdem", [POT, POT, CALL, Move(MIN_RAISE, 25)]),
        ("holdem", [*TO_THE_RIVER[:-1], Move(MIN_RAISE, 77)]),
        ("holdem", [*TO_THE_RIVER, Move(MIN_RAISE, 77)]),
        ("draw_poker", [Move(MIN_RAISE, 38)]),
        ("draw_poker", [POT, CALL]),
    ],
)
def test_play_follows_the_probabilities(game, moves):
    hands = {"holdem": ("9c 8c", "7h 6h", "Ad 4s"), "draw_poker": ("9c9d8c3cKc", "AcQd7s4h2h")}
    for hand in hands[game]:
        board = {"board": "9d 6s 5s Kh 2c"} if game == "holdem" else {}
        setup = {"hole_cards": [None, hand] if len(moves) > 2 else [hand, None], **board}
        seen, policy = after(moves, game, setup)
        chances = policy.probabilities(seen)
        views, masks = (np.tile(seen[key], (1000, 1)) for key in ("observation", "action_mask"))
        counts = np.bincount(policy.act_batch(views, masks), minlength=len(chances))
        for count, chance in zip(counts, chances.clip(0, 1), strict=True):
            assert binomtest(count, 1000, chance).pvalue > 1e-5


@pytest.mark.parametrize("moves", [(), (POT, CALL), TO_THE_RIVER, (*TO_THE_RIVER, POT)])
def test_each_holdings_row_is_what_it_would_play(moves):
    board = {"board": "9d 6s 5s Kh 2s"}
    seen, policy = after(moves, setup=board)
    rows = policy.holding_probabilities(seen)
    blocked = HOLDING_BITS & boards_of(seen["observation"])[-1] != 0
    assert rows.sum(axis=1) == pytest.approx(~blocked * 1.0)
    for hand in ("As Qs", "7c 2d", "9c 9h"):
        for holes in ([hand, "3c 4d"], ["3c 4d", hand]):
            other, _ = after(moves, setup={"hole_cards": holes, **board})
            holding = holding_of(other["observation"])
            assert other["observation"][HOLDINGS[holding]].all()
            assert (policy.probabilities(other) == rows[holding]).all()


def test_a_batch_solves_each_public_state_once(monkeypatch):
    lines = [after((*TO_THE_RIVER, Move(MIN_RAISE, total))) for total in (31, 47, 83)]
    views, masks = (
        np.array([seen[key] for seen, _ in lines] * 5) for key in ("observation", "action_mask")
    )
    solved, uncached = [], player._solved.__wrapped__
    monkeypatch.setattr(player, "_solved", lambda *key: solved.append(key) or uncached(*key))
    lines[0][1].act_batch(views, masks)
    assert len(solved) == len(set(solved)) == 3


def test_a_raise_strengthens_a_range():
    seen, policy = after((POT, POT, CALL))
    aces, rags = (bits(hand) == HOLDING_BITS for hand in ("As Ah", "7c 2d"))
    button, big_blind = policy.ranges(after((POT, POT))[0])
    assert (button.sum(), big_blind.sum()) == pytest.approx((1, 1))
    assert big_blind[aces] > 3 * big_blind[rags] > 0
    assert not policy.ranges(seen)[:, HOLDING_BITS & boards_of(seen["observation"])[-1] != 0].any()


def river_root(pot, behind):
    return Betting(pot / 2 + behind, 10, 0, (pot / 2, pot / 2), ((0, 0),) * 4, turn=1)


def best_response(solution, board, ranges, position):
    """What a perfect player wins in that position, holding by holding, by brute force."""
    tree, strengths = solution.tree, strengths_on(board)
    apart = (HOLDING_BITS[:, None] & HOLDING_BITS == 0).astype(float)
    wins = apart * np.sign(strengths[:, None] - strengths)

    def values(node, reach):
        if tree.turns[node] == FOLDED:
            return tree.stakes[node] * (1 - 2 * position) * (apart @ reach)
        if not (children := tree.children(node)):
            return tree.stakes[node] * (wins @ reach)
        if tree.turns[node] == position:
            return np.max([values(child, reach) for child in children], axis=0)
        chances = solution.strategy[children][:, solution.classes]
        chances = chances / chances.sum(axis=0)
        return sum(map(values, children, reach * chances))

    own, rival = ranges[position], ranges[1 - position]
    return own @ values(0, rival) / (own @ apart @ rival)


@pytest.mark.parametrize("cards", ["Ks 9d 6c 5h 2s", "Qs 8s 8d 4s Jh"])
def test_a_solved_river_leaks_little(cards):
    board = bits(cards)
    ranges = np.random.default_rng(0).random((2, len(HOLDINGS))) * (HOLDING_BITS & board == 0)
    solution = solve(street_tree(river_root(100, 400)), river_matchups(board), ranges)
    gains = [best_response(solution, board, ranges, position) for position in (0, 1)]
    assert 0 <= np.mean(gains) < 2  # chips, of a pot of 100


def test_the_turns_edges_are_those_of_every_showdown():
    board = bits("Qs 8s 7d 2c")
    ranges = np.random.default_rng(0).random((2, len(HOLDINGS))) * (HOLDING_BITS & board == 0)
    ranges /= ranges.sum(axis=1, keepdims=True)
    classes, edges = turn_matchups(board, buckets_on(board, load_tables("holdem")), ranges)
    for hands in (("As Ks", "Qd Jd"), ("Tc 9d", "8c 3d"), ("7c 7h", "Js Ts")):
        first, second = (classes[bits(hand) == HOLDING_BITS][0] for hand in hands)
        ours, theirs = np.flatnonzero(classes == first), np.flatnonzero(classes == second)
        won = met = 0
        for river in BITS[BITS & board == 0].tolist():
            weights, strengths = ranges * (HOLDING_BITS & river == 0), strengths_on(board | river)
            pairs = np.outer(weights[0, ours], weights[1, theirs])
            won += (pairs * np.sign(strengths[ours, None] - strengths[theirs])).sum()
            met += pairs.sum()
        assert edges[0, first, second] == pytest.approx(won / met)


@pytest.mark.parametrize(("hand", "folds"), [("9s 8s", 0), ("3d 2h", 1)])
def test_against_an_all_in_on_the_turn(hand, folds):
    setup = {"hole_cards": [None, hand], "board": "Qs Js Ts 7c 4d"}
    seen, policy = after([POT, CALL, CALL, CALL, Move(MIN_RAISE, 970)], setup=setup)
    assert policy.probabilities(seen)[FOLD] == folds


def test_the_solver_finds_the_clairvoyance_games_equilibrium():
    """With the nuts or air, a pot-sized bet is a bluff one time in three, and is called by half."""
    board = bits("Ks 9d 6c 4h 2s")
    nuts, air, catcher = (
        (bits(hand) == HOLDING_BITS).argmax() for hand in ("KcKd", "8c3d", "QcQd")
    )
    ranges = np.tile(HOLDING_BITS & board == 0, (2, 1)) * 1e-9
    ranges[0, [nuts, air]] = ranges[1, catcher] = 1
    root = river_root(20, 20)._replace(big_blind=20)
    solution = solve(street_tree(root), river_matchups(board), ranges)
    line = [root, root.call(), root.call().raise_to(30)]
    assert solution.move_chances(line[:2])[[nuts, air], -1] == pytest.approx([1, 0.5], abs=0.04)
    assert solution.move_chances(line)[catcher, CALL] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("total", [20, 21, 37, 333, 999, 1000])
def test_aces_are_never_folded_to_a_bet_off_the_menu(total):
    seen, policy = after([Move(MIN_RAISE, total)], setup={"hole_cards": ["As Ah", None]})
    assert policy.probabilities(seen)[FOLD] == 0


@pytest.mark.parametrize("total", [10, 11, 137, 940])
def test_the_nuts_are_never_folded_on_the_river(total):
    setup = {"hole_cards": [None, "As Ks"], "board": "Qs Js 2d 7h Ts"}
    seen, policy = after([*TO_THE_RIVER, Move(MIN_RAISE, total)], setup=setup)
    assert policy.probabilities(seen)[FOLD] == 0


def test_buckets_ignore_the_names_of_suits_and_see_a_flush_draw():
    buckets, rng = load_tables("holdem").buckets, np.random.default_rng(0)

    def bucket(cards):
        return bucket_of(*sorted(cards[:2]), int(BITS[cards[2:]].sum()), buckets)

    for size in (2, 5, 6, 7) * 200:
        cards = rng.permutation(52)[:size]
        assert bucket(cards) == bucket(cards // 4 * 4 + rng.permutation(4)[cards % 4])
    draw, nothing, top_set = (read_cards(f"{hand} Kh 9h 4c") for hand in ("7h2h", "7d2d", "KsKd"))
    assert bucket(np.array(nothing)) < bucket(np.array(draw)) < bucket(np.array(top_set))


@pytest.mark.parametrize(
    ("hand", "taken", "kept"),
    [
        ("9c 9d Ah 7s 2c", 3, "9c 9d"),
        ("9c 9d Ah 7s 2c", 2, "9c 9d Ah"),
        ("4c 4d 3h 3s Ac", 1, "4c 4d 3h 3s"),
        ("2c 2d 2h Ks Ac", 2, "2c 2d 2h"),
        ("Ad 9h 7h 4h 2h", 1, "9h 7h 4h 2h"),
        ("Kd 8c 7h 6s 5h", 1, "8c 7h 6s 5h"),
        ("Kd 8c 7h 6s 5h", 0, "Kd 8c 7h 6s 5h"),
    ],
)
def test_which_cards_are_kept(hand, taken, kept):
    assert kept_cards(bits(hand), taken) == bits(kept)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("options", [{"players": 3}, {"betting": "pot_limit"}])
def test_cfr_says_which_game_it_plays(game, options):
    with pytest.raises(UsageError, match="players=2 and betting='no_limit'"):
        make_policy("cfr", llm_envs.make(game, **options))
    assert make_scoring(llm_envs.make(game, **options)).eval_opponent != "cfr"


@pytest.mark.parametrize("game", GAMES)
def test_cfr_is_the_opponent_in_an_evaluation_only(game):
    scoring = make_scoring(llm_envs.make(game))
    assert (scoring.eval_opponent, scoring.opponent) == ("cfr", "equity")


@pytest.mark.parametrize("game", GAMES)
def test_a_seat_that_is_not_on_turn_has_no_probabilities(game):
    seen, policy = after((), game)
    with pytest.raises(UsageError, match="no legal action"):
        policy.probabilities({**seen, "action_mask": seen["action_mask"] * 0})


def test_a_flush_stands_pat_when_all_in():
    setup = {"hole_cards": ["Ah Qh 9h 5h 2h", None]}
    seen, policy = after([Move(MIN_RAISE, 100), CALL], "draw_poker", setup, stack=100)
    assert policy.probabilities(seen)[DISCARD] > 0.9


def test_the_tables_are_small():
    assert sum(table_file(game).stat().st_size for game in GAMES) < 10_000_000
