import pytest

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.core.registry import load_game, scoring_class
from llm_envs.testing import over
from llm_envs.wrappers import TextWrapper

STYLE = ("vpip", "pfr", "aggression", "showdown_rate", "won_at_showdown")


def styles(game, moves, setup, **options):
    env = llm_envs.make(game, **options)
    table = TextWrapper(env)
    table.reset(seed=0, options=setup)
    for move in moves.split(", "):
        table.step(move)
    assert all(env.terminations.values())
    for seat in range(env.game.seats):
        judge = scoring_class(game).judge(env, seat, 0, False)
        judge.policies = [make_policy("random", env)] * env.game.seats
        measures = judge.outcome(0.0)
        yield [measures[name] for name in STYLE]


def test_style_in_a_hand():
    moves = "raise to 30, fold, call, check, bet 20, raise to 60, call, check, check, bet 50, call"
    setup = {"hole_cards": [None, "As Ah", "Ks Kh"], "board": "2c 7d 9c 3d 4h"}
    assert list(styles("holdem", moves, setup, players=3)) == [
        [(0, 1), (0, 1), (0, 0), (0, 1), (0, 0)],
        [(1, 1), (0, 1), (2, 2), (1, 1), (1, 1)],
        [(1, 1), (1, 1), (1, 3), (1, 1), (0, 1)],
    ]


def test_a_blind_is_not_voluntary_and_a_hand_counts_once():
    limped = "call, check, bet 10, fold"
    raised = "raise to 20, raise to 40, raise to 80, fold"
    assert list(styles("holdem", f"{limped}, {raised}", {}, hands=2)) == [
        [(1, 2), (1, 2), (1, 1), (0, 2), (0, 0)],
        [(2, 2), (1, 2), (0, 1), (0, 2), (0, 0)],
    ]


def test_style_in_a_draw():
    moves = "call, check, stand pat, stand pat, bet 10, call"
    setup = {"hole_cards": ["As Ah Ad 2c 3c", "Ks Kh 9d 4c 5c"]}
    assert list(styles("draw_poker", moves, setup)) == [
        [(0, 1), (0, 1), (1, 1), (1, 1), (1, 1)],
        [(1, 1), (0, 1), (0, 1), (1, 1), (0, 1)],
    ]


def test_each_seat_is_its_own_side_and_its_role_is_its_position():
    env = llm_envs.make("holdem", players=3)
    env.reset(options={"button": 0})
    assert scoring_class("holdem")(env.game).parts(env) == [
        ("player_0", "button"),
        ("player_1", "small blind"),
        ("player_2", "big blind"),
    ]


@pytest.mark.parametrize(
    ("game", "strongest"), [("holdem", ["cfr", "shark"]), ("draw_poker", ["cfr"])]
)
def test_each_task_has_a_yardstick_that_plays_it(game, strongest):
    scoring = scoring_class(game)
    assert [scoring(load_game(game, task.options)).strongest for task in scoring.tasks] == strongest


@pytest.mark.parametrize("game", ["holdem", "draw_poker"])
def test_fold_takes_what_is_free_and_pays_for_nothing(game):
    env = llm_envs.make(game, players=3, hands=30, text=False)
    env.reset(seed=0)
    policies = [make_policy(name, env, seed=0) for name in ("fold", "call", "equity")]
    named = set()
    while not over(env):
        seat, seen = env.possible_agents.index(env.agent_selection), env.last()[0]
        action = policies[seat].act(seen)
        if seat == 0:
            assert action == env.game.wording.fallback(seen).action
            named.add(env.game.wording.move_name(action, seen))
        env.step(action)
    assert named - {"stand pat"} == {"fold", "check"}
    assert "fold" in scoring_class(game).blind
