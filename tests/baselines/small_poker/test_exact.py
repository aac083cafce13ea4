import numpy as np
import pyspiel
import pytest

import llm_envs
from llm_envs.arena import evaluate
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.baselines.small_poker.equilibrium import equilibrium
from llm_envs.baselines.small_poker.tree import tree_of
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.registry import game_class

GAMES = ["kuhn_poker", "leduc_poker"]


def in_open_spiel(name, tree, strategy):
    """The same strategy, by OpenSpiel's names for the information states and its actions."""
    game, deck, table = pyspiel.load_game(name), game_class(name).variant.deck, {}
    for state, chances in zip(tree.states, strategy, strict=True):
        theirs, cards = game.new_initial_state(), iter(state.example.setup["cards"])
        for action in (*state.example.moves, None):
            while theirs.is_chance_node():
                theirs.apply_action(deck.index(next(cards)))
            # Kuhn's two actions there are "pass" and "bet", whether or not a bet has been made.
            is_answer = name == "kuhn_poker" and theirs.history()[-1] == 1 and theirs.history()[2:]
            names = {0: 0, 1: 1} if is_answer else {1: 0, 2: 1}
            names = (
                names if name == "kuhn_poker" else {each: each for each in theirs.legal_actions()}
            )
            if action is not None:
                theirs.apply_action(names[action])
        assert list(names) == state.observation["action_mask"].nonzero()[0].tolist()
        table[theirs.information_state_string()] = [(names[each], chances[each]) for each in names]
    assert table.keys() == pyspiel.UniformRandomPolicy(game).policy_table().keys()
    return game, table


@pytest.mark.parametrize(
    ("name", "states", "value"), [("kuhn_poker", 12, -1 / 18), ("leduc_poker", 936, -0.085606424)]
)
def test_nash_is_an_equilibrium_with_the_known_value(name, states, value):
    tree = tree_of(game_class(name))
    assert len(tree.states) == states
    assert tree.value(0, equilibrium(tree)) == pytest.approx(value, abs=1e-8)
    assert pyspiel.exploitability(*in_open_spiel(name, tree, equilibrium(tree))) < 1e-8


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("seed", range(3))
def test_exploitability_is_open_spiels(name, seed):
    tree = tree_of(game_class(name))
    strategy = tree.uniform * np.random.default_rng(seed).random(tree.uniform.shape) ** (3 * seed)
    strategy /= strategy.sum(axis=1, keepdims=True)
    theirs = pyspiel.exploitability(*in_open_spiel(name, tree, strategy))
    assert tree.exploitability(strategy) == pytest.approx(theirs)


def test_grades_are_the_losses_that_theory_gives():
    env = llm_envs.make("kuhn_poker")
    grader = make_scoring(env).grader

    def regrets(card):
        env.reset(options={"cards": ["Q" if card != "Q" else "K", card]})
        env.step(2)
        return [grader.grade(env.observe("player_1"), action) for action in (0, 1)]

    assert regrets("K") == [(3, "call"), (0, "call")]
    assert regrets("J") == [(0, "fold"), (1, "fold")]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("seat", [0, 1])
def test_removing_luck_keeps_the_exact_mean(name, seat):
    env = llm_envs.make(name, text=False)
    tree, luck = tree_of(type(env.game)), make_scoring(env).luck_remover
    policies = [make_policy("random" if each == seat else "nash", env, each) for each in (0, 1)]
    styles = [UNKNOWN if each == seat else luck.style_of(policies[each]) for each in (0, 1)]
    raw, adjusted = [], []
    for seed in range(1500):
        env.reset(seed=seed)
        while not env.over:
            agent = env.agent_selection
            env.step(policies[int(agent[-1])].act(env.observe(agent)))
        raw.append(env.rewards[f"player_{seat}"])
        adjusted.append(luck.rewards(env.record(), styles)[seat])
    truth = tree.value(seat, np.where(tree.seats[:, None] == seat, tree.uniform, equilibrium(tree)))
    for results in (raw, adjusted):
        assert np.mean(results) == pytest.approx(truth, abs=3.5 * np.std(results) / 1500**0.5)
    assert np.var(adjusted) < np.var(raw) / 3


@pytest.mark.parametrize("seed", range(3))
def test_the_score_runs_from_the_best_blind_player_to_nash(seed):
    result = evaluate("kuhn_poker", ["call"], games=20, seed=seed, out=None)
    scores = {name: result[name].metrics["score"].mean for name in ("call", "raise", "nash")}
    assert scores == pytest.approx({"call": -1, "raise": 0, "nash": 1})
