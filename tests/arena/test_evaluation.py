import json
import sys
import threading

import pytest

import llm_envs
from llm_envs.arena import Store, evaluate, resume
from llm_envs.llm import ModelError
from llm_envs.wrappers import Decision, LLMPolicy
from tests.provider import Response, chat, first_open_cell

SMALL = {"size": 5, "fleet": (3, 2)}


class InOrder(llm_envs.Policy):
    def act(self, observation):
        return observation["action_mask"].argmax()


def run(players, **settings):
    settings = {"games": 6, "options": SMALL, "out": None, "progress": False} | settings
    return evaluate("battleship", players, **settings)


def test_every_kind_of_player_meets_the_same_boards(provider):
    players = {
        "class": InOrder,
        "object": InOrder(llm_envs.make("battleship", players=1, **SMALL).game),
        "function": first_open_cell,
        "imported": "tests.provider:first_open_cell",
        "served": provider.settings(),
    }
    result = run(players)
    assert len({each.metrics["shots"] for each in result.players}) == 1
    assert len({each.metrics["regret"] for each in result.players}) == 1
    assert result["served"].usage["input_tokens"] == 100 * len(provider.requests)
    assert [each.name for each in result.yardsticks] == ["random", "sweep", "density"]


def test_a_result_depends_on_neither_company_nor_concurrency():
    def mute(messages):
        return "pass"

    alone = run([mute], concurrency=1)["mute"]
    assert run(["hunt", mute], concurrency=5)["mute"] == alone
    assert run([mute], seed=1)["mute"] != alone


def test_the_score_runs_from_the_best_blind_player_to_the_strongest():
    result = run(["sweep", "hunt", "density"], games=100)
    sweep, hunt, density = (each.metrics["shots"].mean for each in result.players)
    scores = [each.metrics["score"].mean for each in result.players]
    assert scores == pytest.approx([0, (sweep - hunt) / (sweep - density), 1])
    assert [each.name for each in result.yardsticks] == ["random"]


def test_fallback_moves_do_not_pass_for_the_models_play(tmp_path):
    result = run({"mute": lambda messages: "pass"}, out=tmp_path)
    summary = json.loads(result.to_json())["players"][0]
    assert summary["metrics"]["invalid_rate"]["mean"] == 1
    assert summary["own_play"] is False
    assert "not the model's own score" in str(result)
    assert "regret" not in summary["metrics"]
    assert result.plot.read_bytes().startswith(b"\x89PNG")


def test_games_are_played_side_by_side_up_to_the_limit(provider):
    together, lock = threading.Barrier(3), threading.Lock()
    in_flight = [0]

    def answer(body):
        with lock:
            in_flight.append(in_flight[-1] + 1)
            early = 3 < len(in_flight) <= 6  # The first call goes alone.
        if early:
            together.wait(30)
        with lock:
            in_flight.append(in_flight[-1] - 1)
        return chat(first_open_cell(body["messages"]))

    provider.answer = answer
    run([provider.settings()], concurrency=3)
    assert max(in_flight) == 3


def test_a_duel_gives_the_player_each_seat_of_each_deal(tmp_path):
    result = run(
        ["density"], options=SMALL | {"players": 2}, against="random", games=41, out=tmp_path
    )
    games = Store(tmp_path).rows(
        "FROM seats WHERE evaluated AND player = 'density' ORDER BY number"
    )
    assert result["density"].games == 42
    assert [(game["deal"], game["seat"]) for game in games[:3]] == [(0, 0), (0, 1), (1, 0)]
    assert result["density"].metrics["win_rate"].low > 0.8


def test_an_outage_stops_the_run_and_resuming_pays_for_nothing_twice(provider, tmp_path):
    unbroken = run([provider.settings()])
    needed = len(provider.requests)
    provider.requests.clear()
    working = provider.answer
    quota = Response({"error": {"code": "insufficient_quota"}}, 429)
    provider.answer = lambda body: quota if len(provider.requests) > 40 else working(body)
    with pytest.raises(ModelError, match="quota"):
        run([provider.settings()], out=tmp_path)

    (calls,) = tmp_path.glob("*/calls.jsonl")
    paid = len(calls.read_text().splitlines())
    with calls.open("a") as file:
        file.write('{"key": ["torn')
    provider.answer = working
    provider.requests.clear()
    assert resume(out=tmp_path, progress=False).players == unbroken.players
    assert 0 < paid == needed - len(provider.requests)
    with pytest.raises(llm_envs.UsageError, match="no unfinished run"):
        resume(out=tmp_path)


def test_a_function_is_passed_again_to_resume(tmp_path):
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        run({"mine": lambda messages: 1 / 0}, out=tmp_path)
    with pytest.raises(llm_envs.UsageError, match="pass it again"):
        resume(out=tmp_path)
    assert resume(out=tmp_path, players={"mine": first_open_cell})["mine"].own_play


def test_a_perfect_score_is_not_certain():
    result = evaluate("web_of_lies", ["solver", "twin=solver"], games=20, out=None, progress=False)
    assert result["twin"].metrics["accuracy"].low == pytest.approx(0.025 ** (1 / 20))
    assert result["twin"].metrics["score"].low < 0.9


def test_a_function_may_be_its_own_opponent():
    def mute(messages):
        return "pass"

    assert run([mute], against=mute, options=SMALL | {"players": 2}, games=2)["mute"].games == 2


def test_a_policy_may_ask_a_model_itself_or_be_a_subclass():
    class Consults(llm_envs.Policy):
        reads = "text"

        def act(self, observation):
            return LLMPolicy(first_open_cell, self.game).act(observation)

    class Overrules(LLMPolicy):
        async def decide(self, observation):
            self.last_decision = Decision(llm_envs.Move(int(observation["action_mask"].argmax())))
            return self.last_decision

    mute = Overrules(lambda messages: "pass", llm_envs.make("battleship", players=1, **SMALL))
    result = run([InOrder, Consults, mute])
    assert len({each.metrics["shots"] for each in result.players}) == 1


def test_a_player_that_exits_stops_the_run():
    class Quits(InOrder):
        def act(self, observation):
            sys.exit("set MY_KEY")

    for player in (Quits, lambda messages: sys.exit("set MY_KEY")):
        with pytest.raises((ModelError, llm_envs.UsageError), match="set MY_KEY"):
            run([player])
