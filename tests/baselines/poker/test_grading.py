import random

import numpy as np
import pytest

import llm_envs
from benchmarks.poker_strength import regrets, with_slips
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS
from llm_envs.baselines.poker.policies import CFR, Shark
from llm_envs.baselines.poker.retracing import retraced
from llm_envs.baselines.uniform import Random
from llm_envs.games.poker.cards import read_cards
from llm_envs.games.poker.evaluator import BITS, strength
from llm_envs.games.poker.table import CALL, FOLD, MAX_RAISE, MIN_RAISE
from llm_envs.wrappers import TextWrapper

CHECKED_TO_THE_RIVER = "call, check, check, check, check, check, check"


def spot(cards, moves="", board=None, game="holdem", **options):
    env = llm_envs.make(game, players=len(cards), **options)
    table = TextWrapper(env)
    table.reset(seed=0, options={"hole_cards": cards} | ({"board": board} if board else {}))
    for move in filter(None, moves.split(", ")):
        table.step(move)
    return make_scoring(env).grader, env.last()[0]


@pytest.mark.parametrize("opinion", [0, 1])
def test_calling_with_the_nuts_is_worth_the_pot(opinion):
    grader, seen = spot(["As Ks", None], f"{CHECKED_TO_THE_RIVER}, all in", "Qs Js Ts 2d 3c")
    values = grader.sample_values(seen, grader.candidates(seen), 0, 0.2, opinion)
    assert values == pytest.approx(np.tile([0, 101], (len(values), 1)))
    assert grader.grade(seen, FOLD) == (pytest.approx(101), "call")
    assert grader.grade(seen, CALL) == (0, "call")


def test_a_river_call_is_worth_what_counting_over_the_range_gives():
    hand, board = "Kh 8d", "Ks 9d 4c 2h 7s"
    grader, seen = spot([hand, None], f"{CHECKED_TO_THE_RIVER}, bet 20", board)
    mine, shared = (int(BITS[read_cards(cards)].sum()) for cards in (hand, board))
    weights = CFR(grader.game).ranges(seen)[0] * (HOLDING_BITS & mine == 0)
    edges = [np.sign(strength(mine | shared) - strength(each | shared)) for each in HOLDING_BITS]
    exact = 1 + 3 * np.average(edges, weights=weights)
    assert grader.sample_values(seen, [llm_envs.Move(CALL)], 0).mean() == pytest.approx(
        exact, abs=0.1
    )


def test_a_grade_does_not_depend_on_the_hidden_cards():
    one, other = (
        spot(["Qs Jd", rival], "raise to 30, call", f"2c 7d 9c {later}")
        for rival, later in (("As Ah", "Ad Ac"), ("3s 4h", "Qd Qc"))
    )
    assert one[0].grade(one[1], MAX_RAISE) == other[0].grade(other[1], MAX_RAISE)


def test_any_size_is_valued_and_a_column_does_not_depend_on_the_others():
    grader, seen = spot([None, None, "7c 2d"], betting="pot_limit")
    named, listed = llm_envs.Move(MIN_RAISE, 20), llm_envs.Move(MIN_RAISE)
    values = grader.sample_values(seen, [named, llm_envs.Move(MIN_RAISE, 33)], 3, 0.3)
    assert values[:, :1] == pytest.approx(grader.sample_values(seen, [listed], 3, 0.3))
    assert (values[:, 0] != values[:, 1]).any()


def test_a_range_narrows_with_the_betting():
    def worth_of_calling(moves):
        grader, seen = spot([None, None, None, None, "Ac Jd", None], moves)
        return grader.sample_values(seen, [llm_envs.Move(CALL)], 0).mean()

    assert worth_of_calling("raise to 30, raise to 100") < 0 < worth_of_calling("call, call")


def test_plain_blunders_are_found_at_a_full_table_and_in_the_draw():
    grader, seen = spot([None, None, "7c 2d", None, None, None])
    assert (grader.kind(seen), grader.role(seen)) == ("preflop", "under the gun")
    assert grader.grade(seen, MAX_RAISE).regret > 2
    assert grader.grade(seen, FOLD).regret == 0
    grader, seen = spot(["Ah Kh 9h 4h 2h", None], "raise to 30, call", game="draw_poker")
    assert (grader.kind(seen), grader.role(seen)) == ("draw", "big blind")
    grade = grader.grade(seen, grader.game.wording.move("discard Ah", seen))
    assert grade.best == "stand pat"
    assert grade.regret > 2


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("holdem", {"players": 4, "stack": 35, "ante": 6, "hands": 12}),
        ("holdem", {"players": 10, "betting": "fixed_limit"}),
        ("draw_poker", {"players": 8, "betting": "pot_limit", "hands": 2}),
    ],
)
def test_every_decision_of_loose_play_has_values_within_the_stakes(game, options):
    env, rng = llm_envs.make(game, text=False, **options), random.Random(0)
    env.reset(seed=0)
    grader, caller = make_scoring(env).grader, make_policy("call", env)
    while not env.over:
        seen = env.last()[0]
        moves = grader.candidates(seen)[-2:]
        values = grader.sample_values(seen, moves, 0, 0.01, rng.randrange(2))
        assert np.abs(values).max() <= grader.worst
        env.step(rng.choice(moves) if rng.random() < 0.3 else caller.act(seen))


def test_retracing_finds_the_true_order_of_most_hands():
    env, agreeing = llm_envs.make("holdem", text=False, players=6), []
    shark = make_policy("shark", env, seed=0)
    for seed in range(60):
        env.reset(seed=seed)
        while not env.over:
            seen, made = env.last()[0], [min(move, MIN_RAISE) for move in env.moves]
            env.step(shark.act(seen))
        history = retraced(env.game, env.game.reconstructed(seen))
        agreeing.append([min(each.move.action, MIN_RAISE) for each in history] == made)
    assert np.mean(agreeing) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize(("players", "best"), [(2, CFR), (6, Shark)])
def test_regret_ranks_a_ladder(players, best):
    ladder = (best, with_slips(best, 0.4), Random)
    totals = [regrets("holdem", each, best, 120 // players, players=players) for each in ladder]
    means = [lost.sum() / moves.sum() for lost, moves in totals]
    assert means == sorted(means)
