"""What holds for the baselines and the measures of all three games."""

import json
import re

import numpy as np
import pytest

import llm_envs
from benchmarks.social import calibration, one_seat, teams
from llm_envs.arena import evaluate
from llm_envs.baselines import make_policy
from llm_envs.core.registry import scoring_class
from llm_envs.testing import over, random_game
from llm_envs.wrappers import LLMPolicy

GAMES = ["secret_hitler", "avalon", "werewolf"]
SPECIALS = dict.fromkeys(("percival", "morgana", "mordred", "oberon"), True)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("name", ["loyal", "bayes"])
def test_a_batch_is_played_as_its_rows_would_be(game, name):
    batch = llm_envs.make_batch(game, 8, seed=0)
    together, singly, step = make_policy(name, batch, 1), make_policy(name, batch, 1), batch.reset()
    for _ in range(200):
        actions = together.act_batch(step.observation.astype(np.float32), step.action_mask)
        rows = zip(step.observation, step.action_mask, strict=True)
        assert [singly.act({"observation": v, "action_mask": m}) for v, m in rows] == list(actions)
        step = batch.step(actions)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("secret_hitler", {"players": 5}),
        ("secret_hitler", {"players": 10}),
        ("avalon", {"merlin": False}),
        ("avalon", {"players": 10, **SPECIALS}),
        ("werewolf", {"seers": 0}),
        ("werewolf", {"players": 11, "seers": 3, "reveal": "role", "ties": "nobody"}),
    ],
)
def test_whatever_is_played_beliefs_add_up_and_never_rule_out_the_truth(game, options):
    env = llm_envs.make(game, text=False, **options)
    bayes, cast = make_policy("bayes", env), env.game.cast

    def check():
        hidden = np.array([cast.hides(role) for role in cast.dealt(env.all_events())])
        beliefs = bayes.beliefs(env.observe(env.possible_agents[len(env.moves) % len(hidden)]))
        assert beliefs.sum() == pytest.approx(hidden.sum())
        assert (beliefs[hidden] > 0).all()

    for seed in range(12):
        for number, _ in enumerate(random_game(env, seed)):
            if number % 13 == 0:
                check()
        check()


@pytest.mark.parametrize("game", GAMES)
def test_parts_name_sides_that_win_together_and_a_task_is_whole_rotations(game):
    env = llm_envs.make(game, text=False)
    scoring = scoring_class(game)(env.game)
    for seed in range(10):
        list(random_game(env, seed))
        results = {*zip((p.side for p in scoring.parts(env)), env.rewards.values(), strict=True)}
        assert sorted(reward for _, reward in results) == [-1, 1]
        assert [part.role for part in scoring.parts(env)] == env.game.cast.dealt(env.all_events())
    assert [task.games % env.game.seats for task in scoring.tasks] == [0]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["avalon", "werewolf"])
def test_bayes_beats_loyal_alone_and_on_either_side(game):
    assert one_seat(game, 500).low > 0
    level, majority = teams(game, "loyal", "loyal", 300), teams(game, "bayes", "loyal", 200)
    assert teams(game, "loyal", "bayes", 200).wins.high < level.wins.low
    assert level.wins.high < majority.wins.low
    assert calibration(teams(game, "bayes", "bayes", 200).beliefs).error < 0.1


def guesser(messages):
    moves = re.search(r"Legal moves: (.*?)\.", messages[1]["content"])[1].split(", ")
    beliefs = ", ".join(f"{seat}: 0.25" for seat in range(5))
    return json.dumps({"move": moves[-1], "say": "Trust me.", "beliefs": beliefs})


@pytest.mark.parametrize(("game", "hidden"), [("avalon", 2), ("werewolf", 1)])
def test_a_models_measures_have_their_closed_forms(game, hidden):
    players = {"steady": guesser, "mute": lambda messages: "..."}
    options = {"players": 5}
    run = evaluate(
        game,
        players,
        against=guesser,
        games=10,
        options=options,
        grade=False,
        out=None,
        progress=False,
    )
    found, mute = ({name: m.mean for name, m in each.metrics.items()} for each in run.players)
    assert found["brier"] == pytest.approx((hidden * 0.75**2 + (4 - hidden) * 0.25**2) / 4)
    assert found["deception"] == 0.75
    assert sum(found[name] for name in found if name.startswith("ended_")) == pytest.approx(1)
    assert (mute["brier"], mute["deception"], mute["vote_agreement"]) == (1, 0, 0)


@pytest.mark.parametrize("game", GAMES)
def test_a_personality_reaches_its_own_model_and_no_other(game):
    env, prompts = llm_envs.make(game, players=5), {True: [], False: []}

    def player(pirate):
        def reply(messages):
            prompts[pirate].append(str(messages))
            return guesser(messages)

        return LLMPolicy(reply, env, personality="a boastful pirate" if pirate else None)

    policies = [player(seat % 2 == 0) for seat in range(5)]
    env.reset(seed=0)
    while not over(env):
        env.step(policies[env.possible_agents.index(env.agent_selection)].act(env.last()[0]))
    assert {"boastful pirate" in prompt for prompt in prompts[True]} == {True}
    assert {"boastful pirate" in prompt for prompt in prompts[False]} == {False}
