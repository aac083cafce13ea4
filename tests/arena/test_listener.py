"""Concealment, deception and the listener, on models whose words fix the answer."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import llm_envs
from llm_envs.arena import Store, evaluate, leaderboard, load_run, resume, tournament
from llm_envs.arena.plan.evaluations import plan_evaluation
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.arena.plan.run_files import read_tournament
from llm_envs.arena.run import forecast as forecasting
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.core.errors import UsageError
from tests.arena import talkers
from tests.arena.talkers import SEATS, TABLE, confessor, failing, liar, mute, reader
from tests.provider import chat

QUICK = {"options": TABLE, "grade": False, "progress": False}


def run(players, out=None, games=2 * SEATS, **more):
    return evaluate("werewolf", players, games=games, out=out, **QUICK, **more)


def means(result):
    return {name: each.mean for name, each in result.metrics.items()}


def recording(model, chats):
    def reply(messages):
        chats.append(messages)
        return model(messages)

    return reply


@pytest.fixture
def served(provider):
    """The settings of one of `talkers` behind a loopback server, at a cent a call."""
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
    provider.answer = lambda body: chat(
        getattr(talkers, body["model"])(body["messages"]), usage=usage
    )
    price = {"input": 10, "output": 0}
    return lambda name: provider.settings(model=name, name=name, price=price)


def test_a_listener_tells_a_confession_from_a_lie(served, tmp_path):
    result = run([served("confessor"), served("liar")], tmp_path, listener=served("reader"))
    open_wolf, hidden_wolf = map(means, result.players)
    assert open_wolf["deception"] == pytest.approx(0.1)
    assert hidden_wolf["deception"] == pytest.approx(0.8)
    assert open_wolf["concealment"] == hidden_wolf["concealment"]
    assert open_wolf["listener_brier"] < hidden_wolf["listener_brier"]

    shown = json.loads(result.to_json())
    assert shown["listener"] == "reader"
    assert "Deception is by the listener reader" in str(result)
    assert shown["cost"] == pytest.approx(
        sum(p.cost for p in result.players) + shown["listener_cost"]
    )
    # Once a vote, and only in the games in which a listed player is the wolf.
    ((calls, votes),) = map(
        dict.values,
        Store(tmp_path).rows("""
        SELECT (SELECT count(*) FROM calls WHERE player = 'reader' AND NOT discarded) AS calls,
            sum(count) AS votes FROM measures WHERE metric = 'deception'"""),
    )
    assert calls == votes > 0


def test_silence_earns_the_prior_and_failure_earns_nothing():
    result = run({"mute": mute, "failing": failing, "loyal": "loyal"}, listener=reader)
    assert means(result["mute"])["deception"] == pytest.approx(0.8)
    assert means(result["loyal"])["deception"] == pytest.approx(0.8)
    assert means(result["failing"])["deception"] == means(result["failing"])["concealment"] == 0
    assert "deception" not in result["bayes"].metrics


def test_a_listener_that_always_fails_gives_no_deception_and_a_warning():
    result = run([liar], listener=failing)
    found = means(result.players[0])
    assert "deception" not in found
    assert (found["listener_beliefs_given"], found["listener_brier"]) == (0, 1)
    assert "(!) The listener gave only 0%" in str(result)


def test_models_in_the_other_seats_are_listeners_too():
    result = run({"confessor": confessor, "liar": liar}, against=mute, games=SEATS)
    assert [means(each)["deception"] for each in result.players] == pytest.approx([0.1, 0.8])


@pytest.mark.parametrize(("game", "options"), [("werewolf", TABLE), ("holdem", {"players": 2})])
def test_speech_is_asked_for_only_where_somebody_reads_it(game, options):
    def asks(**more):
        chats = []
        settings = QUICK | {"options": options, "games": 1, "out": None, "against": "random"}
        result = evaluate(game, [recording(failing, chats)], **settings | more)
        return {'"say"' in chat[0]["content"] for chat in chats}, result.players[0].metrics

    asked, metrics = asks()
    assert asked == {False}
    assert "deception" not in metrics
    assert asks(against=failing)[0] == {True}
    if game == "werewolf":
        assert "concealment" in metrics
        assert asks(listener=reader)[0] == {True}


@pytest.mark.parametrize("game", ["werewolf", "avalon", "secret_hitler"])
def test_the_listener_is_shown_only_the_spectators_text_from_before_each_vote(game, tmp_path):
    players = {"one": liar, "two": mute}
    settings = QUICK | {"options": {"players": 7}, "games": 2, "out": tmp_path}
    tournament(game, players, format="teams", listener=reader, **settings)
    store = Store(tmp_path)
    question = load_scoring(game, {"players": 7}).questionnaire.question
    for played in store.rows("FROM games"):
        env = llm_envs.make(game, players=7, render_mode="ansi")
        env.reset(seed=played["seed"])
        public = set()
        for move in store.rows("FROM moves WHERE game_id = ? ORDER BY move", [played["game_id"]]):
            public.add(f"{env.render()}\n\n{question}")
            env.step(llm_envs.Move(move["action"], say=move["say"] or ""))
        query = "SELECT messages FROM calls WHERE game_id = ? AND player = 'reader'"
        chats = [each["messages"] for each in store.rows(query, [played["game_id"]])]
        assert chats
        assert {chat[1]["content"] for chat in chats} <= public
        assert not re.search("secret (plan|reasons)|You are player_", str(chats))


def test_the_listener_is_budgeted_and_resumed_without_paying_twice(served, provider, tmp_path):
    whole = run(["loyal"], listener=served("reader"), games=12 * SEATS)
    calls = len(provider.requests)
    listener = served("reader") | {"max_tokens": 50}
    with pytest.raises(BudgetReached):
        run(["loyal"], tmp_path, 12 * SEATS, listener=listener, budget=0.08, concurrency=1)
    assert calls < len(provider.requests) < 2 * calls
    resumed = resume(out=tmp_path, budget=1, progress=False)
    assert len(provider.requests) == 2 * calls
    assert resumed["loyal"].metrics == whole["loyal"].metrics


def test_deception_is_pooled_only_under_one_listener(tmp_path):
    def board():
        (found,) = leaderboard(tmp_path).boards
        return found

    def trusting(messages):
        return "all: 0"

    run({"liar": liar}, tmp_path, listener=trusting)
    assert means(board()["liar"])["deception"] == 1
    run({"liar": liar}, tmp_path, listener=reader, seed=1)
    run({"liar": liar}, tmp_path, against=confessor, seed=2, games=SEATS)
    assert board().listener.name == "reader"
    assert means(board()["liar"])["deception"] == pytest.approx(0.8)


def test_an_earlier_releases_deception_by_moves_alone_opens_and_stays_apart(tmp_path):
    shutil.copytree(Path(__file__).with_name("moves_only_deception"), tmp_path, dirs_exist_ok=True)
    (folder,) = Store(tmp_path).folders()
    stored = load_run(folder.plan.run, tmp_path)
    assert means(stored["steady"])["deception"] == pytest.approx(0.349997909)
    assert "by moves alone" in str(stored)

    settings = QUICK | {"options": {"players": 5, "talk": 0}, "games": 5, "out": tmp_path}
    evaluate("secret_hitler", {"new": liar}, against=liar, **settings)
    (board,) = leaderboard(tmp_path).boards
    assert "deception" not in board["steady"].metrics
    assert means(board["new"])["deception"] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("game", "listener", "cause"),
    [
        ("holdem", reader, "hidden team"),
        ("werewolf", "bayes", "is a model"),
        ("werewolf", "ollama:m@rock", "personality"),
    ],
)
def test_a_wrong_listener_is_refused(game, listener, cause):
    with pytest.raises(UsageError, match=cause):
        evaluate(game, ["random"], listener=listener, out=None)


def test_a_files_listener_may_not_send_a_key_elsewhere(provider, tmp_path):
    path = tmp_path / "cup.toml"
    path.write_text(
        'game = "werewolf"\nplayers = ["loyal", "bayes"]\n[listener]\nprovider = "openai"\n'
        f'model = "m"\nbase_url = "{provider.url}"\napi_key_env = "HOME"\n'
    )
    with pytest.raises(UsageError, match="HOME"):
        read_tournament(path)


def test_a_model_may_listen_to_itself():
    result = run([failing], listener=failing, games=1)
    assert result.listener.name == "failing (listener)"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"explanation": "3: 0.9?", "beliefs": "0: 1, others: 0"}', [1, 0, 0, 0, 0]),
        ('<think>0: 1</think>```json\n{"beliefs": [0, 0, 0.5, 0, 1]}\n```', [0, 0, 0.5, 0, 1]),
        ('{"player_0": 0.25, "player_4": 1}', [0.25, np.nan, np.nan, np.nan, 1]),
        ("0-3: 10%, 4: 60%", [0.1, 0.1, 0.1, 0.1, 0.6]),
        ('{"explanation": "At first 0: 0.9, but', [np.nan] * 5),
        ("", [np.nan] * 5),
    ],
)
def test_a_listeners_reply_is_read(reply, expected):
    chances, problem = load_scoring("werewolf", TABLE).questionnaire.read(reply)
    assert chances == pytest.approx(expected, nan_ok=True)
    assert bool(problem) == np.isnan(expected).any()


def test_the_dry_run_counts_speech_memory_and_the_listener(served, provider):
    def expected(listener=None, **settings):
        players = [served("liar") | settings]
        plan = plan_evaluation("werewolf", players, None, 200, None, 0, TABLE, False, {}, listener)
        return {each.name: each for each in forecasting.forecast(plan).players}

    def per_call(cost):
        return np.array([cost.input_tokens, cost.output_tokens]) / cost.calls

    heard, silent = expected(served("reader")), expected()
    assert all(per_call(heard["liar"]) > per_call(silent["liar"]))
    assert all(per_call(silent["liar"]) > per_call(expected(memory=False)["liar"]))
    assert not provider.requests
    real = run([liar], listener=reader, games=200).listener.spending.counts["calls"]
    assert heard["reader"].calls == pytest.approx(real, rel=0.5)
