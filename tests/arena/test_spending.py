"""Nothing is lost, nothing is paid for twice, and no outage is a loss."""

import errno
import json
import random
import subprocess
import threading
from io import FileIO

import pytest

import llm_envs
from llm_envs import UsageError
from llm_envs.arena import Store, evaluate, leaderboard, load_run, play, resume, tournament
from llm_envs.arena.plan.evaluations import plan_evaluation
from llm_envs.arena.run.forecast import forecast
from llm_envs.llm import ModelConfig, ModelError, connect
from llm_envs.wrappers import LLMPolicy
from tests.arena.test_evaluation import SMALL, run
from tests.command import COMMAND
from tests.provider import Response, any_legal_move, chat, first_open_cell

# Each of the test server's replies costs 0.0002.
PRICE = {"input": 1, "output": 10}


def test_kill_9_at_random_points_against_a_failing_server(provider, tmp_path):
    chance, answered, lock = random.Random(0), [], threading.Lock()
    process, kill_at = None, None

    def answer(body):
        with lock:
            if kill_at and len(answered) >= kill_at:
                process.kill()
                return None
            if chance.random() < 0.2:
                return chance.choice([Response("down", 503), Response("slow", 429), None])
            answered.append(body)
        return any_legal_move(body)

    provider.answer = any_legal_move
    player, options = {"m": provider.settings(price=PRICE)}, SMALL | {"players": 2}
    unbroken = run(player, options=options, against="hunt", games=8)
    provider.answer = answer
    command = [COMMAND, "eval", "battleship", "-p", f"m={json.dumps(player['m'])}", "--games", "8"]
    command += ["--against", "hunt", "--set", "size=5", "--set", "fleet=3,2", "--set", "players=2"]
    needed = unbroken["m"].usage["calls"]
    kills = sorted(chance.sample(range(2, needed - 10), 2))
    for kill_at in [*kills, None]:
        process = subprocess.Popen([*command, "--concurrency", "4"], cwd=tmp_path)
        assert process.wait(200) == (-9 if kill_at else 0)
        Store(tmp_path / "results").player_stats()
        command = [COMMAND, "resume"]
    (folder,) = (tmp_path / "results").iterdir()
    resumed = load_run(folder.name, folder.parent)["m"]
    assert resumed.metrics == unbroken["m"].metrics
    assert resumed.usage["calls"] - resumed.usage["lost_calls"] == needed
    assert needed <= len(answered) <= needed + 4 * len(kills)


def test_the_budget_is_never_passed_and_counts_the_earlier_part(provider, tmp_path):
    player = [provider.settings(price=PRICE, max_tokens=300)]
    unbroken = run(player)
    provider.requests.clear()
    with pytest.raises(ModelError, match=r"budget of \$0.0100 is reached"):
        run(player, budget=0.01, out=tmp_path)
    assert 0.005 < 0.0002 * len(provider.requests) <= 0.01
    with pytest.raises(ModelError, match="budget"):
        resume(out=tmp_path)
    assert 0.0002 * len(provider.requests) <= 0.01
    with pytest.raises(ModelError, match="budget"):
        resume(out=tmp_path, budget=0.015, workers=2)
    assert 0.01 < 0.0002 * len(provider.requests) <= 0.015
    result = resume(out=tmp_path, budget=1)
    assert result.players == unbroken.players
    assert result.players[0].cost == pytest.approx(0.0002 * len(provider.requests))


def test_a_reply_cut_off_by_the_budget_is_not_held_against_the_model(provider, tmp_path):
    provider.script.append(chat("I think", "length"))
    with pytest.raises(ModelError, match="budget"):
        run([provider.settings(price=PRICE)], budget=0.02, out=tmp_path)
    assert provider.requests[0]["max_tokens"] == 1024
    (result,) = resume(out=tmp_path, budget=10).players
    assert "cut_off_replies" not in result.usage
    assert result.usage["calls"] == len(provider.requests)


def test_a_budget_needs_a_price(provider, tmp_path):
    with pytest.raises(UsageError, match="price of openai:m is not known"):
        run([provider.settings()], budget=1, out=tmp_path)
    assert not provider.requests
    (tmp_path / "prices.toml").write_text('["openai:m"]\ninput = 1\noutput = 10\n')
    result = run([provider.settings()], budget=1, prices=tmp_path / "prices.toml")
    assert result.players[0].cost == pytest.approx(0.0002 * len(provider.requests))


def test_a_wrong_model_costs_one_call_and_leaves_nothing(provider, tmp_path):
    provider.answer = lambda body: Response({"error": {"code": "model_not_found"}}, 404)
    with pytest.raises(ModelError, match="model's name"):
        run(["hunt", provider.settings()], out=tmp_path)
    assert len(provider.requests) == 1
    assert not list(tmp_path.iterdir())


def test_a_full_disk_stops_the_run_and_tears_no_line(provider, tmp_path, monkeypatch):
    class Filling(FileIO):
        def write(self, data):
            if self.tell() + len(data) > 30_000:
                super().write(data[:10])
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    unbroken = run([provider.settings()])
    needed, opened = len(provider.requests), type(tmp_path).open
    with monkeypatch.context() as patched:
        patched.setattr(
            type(tmp_path),
            "open",
            lambda path, mode="r", *more, **named: (
                Filling(path, mode) if mode == "ab" else opened(path, mode, *more, **named)
            ),
        )
        with pytest.raises(OSError, match="No space left"):
            run([provider.settings()], out=tmp_path, concurrency=2)
    assert resume(out=tmp_path).players == unbroken.players
    assert len(provider.requests) <= 2 * needed + 2


def test_a_run_is_read_while_it_goes_and_cannot_be_resumed_twice(tmp_path):
    seen = []

    def chat_and_look(messages):
        if not seen and (games := Store(tmp_path).rows("FROM games WHERE players = ['m']")):
            seen.append((games, Store(tmp_path).rows("SELECT status FROM runs")))
            with pytest.raises(UsageError, match="still going"):
                resume(out=tmp_path, players={"m": chat_and_look})
            run(["hunt"], out=tmp_path)
        return first_open_cell(messages)

    run({"m": chat_and_look}, out=tmp_path, games=2, concurrency=1)
    assert (len(seen[0][0]), seen[0][1]) == (1, [{"status": "running"}])
    assert Store(tmp_path).rows("SELECT status FROM runs") == [{"status": "finished"}] * 2


def test_a_changed_player_is_not_resumed(provider, tmp_path):
    provider.script.append(Response("no credit", 402))
    with pytest.raises(ModelError):
        run({"m": provider.settings()}, out=tmp_path)
    with pytest.raises(UsageError, match="have changed"):
        resume(out=tmp_path, players={"m": provider.settings(model="other")})


def test_a_vote_is_asked_for_at_once(provider):
    together, votes = threading.Barrier(5), []

    def answer(body):
        moves = body["response_format"]["json_schema"]["schema"]["properties"]["move"]["enum"]
        if "ja" in moves and len(votes) < 5:
            votes.append(body)
            together.wait(20)
        return any_legal_move(body)

    provider.answer = answer
    players = [provider.settings(patience=0)] * 5
    play("secret_hitler", players, options={"players": 5, "talk": 0}, seed=0, out=None)
    assert (len(votes), together.broken) == (5, False)


def test_a_dry_run_is_close_and_calls_nobody(provider):
    provider.answer = any_legal_move
    player = {"m": provider.settings(price=PRICE)}
    planned = plan_evaluation("battleship", player, None, 20, None, 0, SMALL, False, {})
    (estimate,) = forecast(planned).players
    assert not provider.requests
    evaluate("battleship", player, games=20, options=SMALL, grade=False, out=None)
    sent = sum(len(each["content"]) for body in provider.requests for each in body["messages"])
    assert estimate.calls == pytest.approx(len(provider.requests), rel=0.15)
    assert sent / 4 < estimate.input_tokens < sent / 2
    assert estimate.cost == pytest.approx(
        (estimate.input_tokens + 10 * estimate.output_tokens) / 1e6, rel=0.01
    )


def test_a_wrong_model_among_several_is_found_before_any_game(provider, tmp_path):
    missing = Response({"error": {"code": "model_not_found"}}, 404)
    provider.answer = lambda body: missing if body["model"] == "d" else any_legal_move(body)
    players = {name: provider.settings(model=name) for name in "abcd"}
    with pytest.raises(ModelError, match="openai:d"):
        tournament("battleship", players, options=SMALL, out=tmp_path)
    assert (len(provider.requests), list(tmp_path.iterdir())) == (4, [])


@pytest.mark.parametrize("wrap", [lambda model, env: model, LLMPolicy])
def test_the_budget_holds_for_a_connected_model(provider, wrap):
    model = connect(ModelConfig(**provider.settings(price=PRICE, max_tokens=300)))
    player = wrap(model, llm_envs.make("battleship", players=1, **SMALL))
    with pytest.raises(ModelError, match="budget"):
        run({"m": player}, budget=0.01)
    assert 0 < 0.0002 * len(provider.requests) <= 0.01


def test_prices_given_on_resuming_apply_to_the_earlier_calls_and_are_kept(provider, tmp_path):
    provider.script += [*[chat("pass")] * 20, Response("no credit", 402)]
    with pytest.raises(ModelError, match="credit"):
        run([provider.settings(max_tokens=300)], out=tmp_path, concurrency=1)
    (prices := tmp_path / "prices.toml").write_text("[m]\ninput = 1\noutput = 10\n")
    for more in ({"prices": prices}, {}):
        with pytest.raises(ModelError, match="budget"):
            resume(out=tmp_path, budget=0.01, **more)
    assert 0.004 < 0.0002 * (len(provider.requests) - 1) <= 0.01
    assert "cost at least $" in str(resume(out=tmp_path, budget=1))


def test_resuming_remembers_a_charge_above_the_price(provider, tmp_path):
    provider.answer = lambda body: chat("pass", usage={"prompt_tokens": 9, "cost": 0.6})
    with pytest.raises(ModelError, match="budget"):
        run([provider.settings(price=PRICE)], out=tmp_path, budget=1)
    with pytest.raises(ModelError, match="budget"):
        resume(out=tmp_path)
    assert len(provider.requests) == 1


@pytest.mark.parametrize("count", [0, None])
def test_a_server_that_does_not_count_tokens_is_charged_its_worst_case(provider, count):
    usage = dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), count)
    provider.answer = lambda body: chat(first_open_cell(body["messages"]), usage=usage)
    with pytest.raises(ModelError, match="budget"):
        run([provider.settings(price=PRICE, max_tokens=300)], budget=0.02)
    assert 0 < len(provider.requests) < 7


def test_an_unfinished_tournament_is_rated_on_whole_deals(provider, tmp_path):
    quota = Response("no credit", 402)
    provider.answer = lambda body: quota if len(provider.requests) > 70 else any_legal_move(body)
    with pytest.raises(ModelError):
        tournament(
            "battleship", ["hunt", provider.settings()], options=SMALL, out=tmp_path, concurrency=3
        )
    numbers = set(Store(tmp_path).sql("FROM games").number)
    whole = min(set(range(100)) - numbers) // 2 * 2
    assert leaderboard(tmp_path).boards[0].games == whole > 0
