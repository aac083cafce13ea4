"""Every request that may be billed is reserved, stored and counted, however the run ends."""

import asyncio
import json
import os
import pty
import shutil
import signal
import subprocess
import threading
import time
from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import pytest

import llm_envs
from llm_envs import UsageError
from llm_envs.arena import Store, load_run, play, resume, tournament
from llm_envs.arena.run.budget import Budget
from llm_envs.arena.run.forecast import count_tokens
from llm_envs.arena.run.journal import CallKey, Journal
from llm_envs.arena.store.log import RowLog
from llm_envs.llm import Completion, Model, ModelError, Request
from llm_envs.wrappers import LLMPolicy
from tests.arena.test_evaluation import SMALL, run
from tests.arena.test_spending import PRICE
from tests.command import COMMAND, hear_ctrl_c
from tests.provider import KEY, Response, any_legal_move, chat, first_open_cell

EVAL = [COMMAND, "eval", "battleship", "--set", "size=5", "--set", "fleet=3,2", "--no-grade"]
NO_CREDIT = Response("no credit", 402)


def calls(out):
    return Store(out).rows("FROM calls ORDER BY finished_at")


def stop_after(provider, requests, answer=any_legal_move):
    provider.answer = lambda body: NO_CREDIT if len(provider.requests) > requests else answer(body)


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 1000, "completion_tokens": 100, "cost": 0},
        {"prompt_tokens": 1000, "completion_tokens": 100, "cost": -1},
        {"cost": 0},
        {"cost": float("nan")},
        {"nothing": 0},
    ],
)
def test_a_cost_that_cannot_be_true_does_not_lift_the_budget(provider, monkeypatch, usage):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    provider.answer = lambda body: chat("pass", usage=usage)
    with pytest.raises(UsageError, match="--prices"):
        run([provider.settings(provider="openrouter")], budget=0.02)
    with pytest.raises(ModelError, match="budget"):
        run([provider.settings(provider="openrouter", price=PRICE, max_tokens=300)], budget=0.02)
    assert 0 < len(provider.requests) <= 10


@pytest.mark.parametrize("lost", [Response(" " * 999, drip=0.02), Response({"odd": "A1"}), None])
def test_each_retry_has_a_reservation_and_a_row(provider, tmp_path, lost):
    provider.answer = lambda body: lost
    player = provider.settings(price=PRICE, max_tokens=1000, timeout=2)
    with pytest.raises(ModelError, match="budget"):
        run([player], budget=0.025, out=tmp_path)
    assert [call["ending"] for call in calls(tmp_path)] == ["lost"] * len(provider.requests)
    assert len(provider.requests) == 2


def test_an_odd_200_is_stored_and_bought_three_times_at_most(provider, tmp_path):
    provider.script += [Response({"odd": "A1", "usage": chat("").body["usage"]})] * 3
    with pytest.raises(ModelError, match="not a reply"):
        run({"m": provider.settings(price=PRICE)}, out=tmp_path)
    assert [('"odd"' in call["error"], call["cost"]) for call in calls(tmp_path)] == [
        (True, 0.0002)
    ] * 3
    result = resume(out=tmp_path)["m"]
    assert (result.usage["lost_calls"], result.usage["calls"]) == (3, len(provider.requests))
    assert result.cost == pytest.approx(0.0002 * len(provider.requests))


def test_a_filtered_prompt_is_not_budgeted_for_a_reply(provider):
    player = {"m": provider.settings(price=PRICE)}
    provider.answer = lambda body: Response({"error": {"code": "invalid_prompt"}}, 400)
    assert run(player, games=1, budget=0.5)["m"].usage["refused_replies"] > 10
    provider.answer = lambda body: Response("Output blocked by content filtering policy", 400)
    with pytest.raises(ModelError, match="of it the worst case of calls of unknown cost"):
        run(player, games=1, budget=0.5)


def test_a_filtered_prompt_is_a_refusal_and_thinking_is_counted(provider, tmp_path):
    usage = chat("").body["usage"] | {"completion_tokens_details": {"reasoning_tokens": 7}}
    provider.script.append(Response({"error": {"code": "content_filter"}}, 400))
    provider.answer = lambda body: chat(first_open_cell(body["messages"]), usage=usage)
    result = run({"m": provider.settings()}, out=tmp_path)
    thinking = 7 * (len(provider.requests) - 1)
    assert (result["m"].usage["refused_replies"], result["m"].usage["reasoning_tokens"]) == (
        1,
        thinking,
    )
    assert Store(tmp_path).model_metrics().reasoning_tokens.tolist() == [thinking]
    assert f"{thinking:,} of them reasoning" in " ".join(str(result).split())


@pytest.mark.parametrize("damage", ["deleted", "first line", "middle line"])
def test_damage_to_the_journal_costs_no_budget_and_the_run_still_ends(provider, tmp_path, damage):
    chance = count()

    def answer(body):  # A call that is made again gets another reply.
        moves = body["response_format"]["json_schema"]["schema"]["properties"]["move"]["enum"]
        return chat(json.dumps({"move": moves[next(chance) % len(moves)]}))

    provider.answer = answer
    with pytest.raises(ModelError, match="budget"):
        run([provider.settings(price=PRICE, max_tokens=300)], budget=0.01, out=tmp_path, games=4)
    (journal,) = tmp_path.glob("*/calls.jsonl")
    lines = journal.read_bytes().splitlines(keepends=True)
    lines[0 if damage == "first line" else len(lines) // 2] = b'{"number": 0, "se\x00\n'
    journal.unlink() if damage == "deleted" else journal.write_bytes(b"".join(lines))
    for _ in range(2):
        with pytest.raises(ModelError, match="budget"):
            resume(out=tmp_path)
    assert 0.0002 * len(provider.requests) < 0.007  # The rest is kept for a worst case.
    resume(out=tmp_path, budget=1)
    store = Store(tmp_path)
    assert store.rows("SELECT cost FROM runs")[0]["cost"] == pytest.approx(
        0.0002 * len(provider.requests)
    )
    joined = store.rows(
        "SELECT reply, name FROM calls JOIN moves USING (game_id, seat, decision)"
        " WHERE NOT discarded"
    )
    assert joined
    assert all(json.loads(row["reply"])["move"] == row["name"] for row in joined)


class AsksTwice(LLMPolicy):
    """Shows an example, and first holds two chats of two turns at once."""

    def request(self, observation):
        request = super().request(observation)
        example = [{"role": "user", "content": "Ready?"}, {"role": "assistant", "content": "Yes."}]
        return replace(request, messages=[*request.messages, *example])

    async def decide(self, observation):
        async def consult(topic):
            for turn in range(2):
                await self.model.complete(Request([{"role": "user", "content": f"{topic}{turn}"}]))

        await asyncio.gather(consult("slow"), consult("fast"))
        return await super().decide(observation)


@pytest.mark.parametrize("stop", [7, 13])
def test_a_policy_that_asks_at_once_resumes_and_joins(provider, tmp_path, stop):
    def answer(body):
        first = body["messages"][0]["content"]
        time.sleep(0.03 if first == "slow0" else 0)
        return any_legal_move(body) if "response_format" in body else chat(first)

    stop_after(provider, stop, answer)
    env = llm_envs.make("battleship", players=1, **SMALL)
    player = {"m": AsksTwice(llm_envs.llm.ModelConfig(**provider.settings()), env)}
    with pytest.raises(ModelError, match="credit"):
        run(player, out=tmp_path, games=1)
    provider.answer = answer
    resume(out=tmp_path, players=player)
    rows = Store(tmp_path).rows(
        "SELECT count(*) AS calls, count(DISTINCT calls.attempt) AS ids,"
        " bool_or(calls.attempt = played_attempt AND contains(reply, name)) AS joined"
        " FROM calls JOIN moves USING (game_id, seat, decision) GROUP BY decision"
    )
    assert {tuple(row.values()) for row in rows} == {(5, 5, True)}


def test_stored_replies_are_found_in_any_order_but_not_for_a_changed_game(tmp_path):
    def opened():
        return Journal(RowLog(tmp_path / "calls.jsonl", int), (), lambda call: None)

    def earlier(journal, attempt, text):
        request = Request([{"role": "user", "content": text}])
        return asyncio.run(journal.earlier(CallKey(0, 0, 0, attempt), request))

    journal = opened()
    for attempt, text in enumerate("abc"):
        request = Request([{"role": "user", "content": text}])
        journal.write(
            CallKey(0, 0, 0, attempt), request, Completion(text), player="m", discarded=False
        )
    journal._log.close()
    with pytest.raises(UsageError, match="no longer leads"):
        earlier(opened(), 0, "z")
    journal = opened()
    assert [earlier(journal, *each).attempt for each in enumerate("acb")] == [0, 2, 1]
    assert (earlier(journal, 1, "d"), journal.new_key(CallKey(0, 0, 0, 1)).attempt) == (None, 3)


def test_an_unpriced_call_from_a_run_without_a_budget_counts_later(provider):
    config, budget = llm_envs.llm.ModelConfig(**provider.settings(price=PRICE)), Budget(1)
    budget.recall(config, {"text": "", "messages": [{"content": "Hi"}], "max_tokens": 1000})
    assert budget.spent == pytest.approx(0.01, rel=0.01)


def test_the_costs_that_a_callers_own_model_reports_count():
    class Own(Model):
        calls = 0

        async def complete(self, request):
            Own.calls += 1
            return Completion("pass", cost=0.3)

    with pytest.raises(ModelError, match="budget"):
        run({"m": Own()}, budget=1)
    assert Own.calls == 3


def test_a_price_that_matches_no_player_is_an_error(provider, tmp_path):
    (prices := tmp_path / "prices.toml").write_text('["openai:n"]\ninput = 1\noutput = 10\n')
    players = ["hunt", provider.settings()]
    provider.script.append(NO_CREDIT)
    with pytest.raises(ModelError):
        run(players, out=tmp_path)
    for start in (
        lambda: run(players, prices=prices),
        lambda: tournament("battleship", players, prices=prices, out=None),
        lambda: play("battleship", players, prices=prices, out=None),
        lambda: resume(out=tmp_path, prices=prices),
    ):
        with pytest.raises(UsageError, match=r"'openai:n' .* matches no player.* openai:m"):
            start()


def test_a_run_keeps_its_address_and_no_secret(provider, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    stop_after(provider, 2, lambda body: Response(chat(KEY).body | {"model": "tk-HIDDEN-01"}))
    player = {"m": {"provider": "openai", "model": "m", "headers": {"X-Token": "tk-HIDDEN-01"}}}
    with pytest.raises(ModelError):
        run(player, out=tmp_path, games=1)
    assert provider.url in caplog.text
    assert {call["address"] for call in calls(tmp_path)} == {provider.url}
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("*/*"))
    assert (KEY.encode() in stored, b"HIDDEN" in stored) == (False, False)
    with pytest.raises(UsageError, match="X-Token of openai:m was not stored"):
        resume(out=tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/other")
    with pytest.raises(UsageError, match=f"{provider.url}.*{provider.url}/other"):
        resume(out=tmp_path, players=player)
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    provider.answer = lambda body: chat(first_open_cell(body["messages"]))
    assert resume(out=tmp_path, players=player)["m"].games == 1


def test_a_run_from_elsewhere_cannot_choose_where_a_key_goes(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", KEY)
    provider.script.append(NO_CREDIT)
    player = {"m": provider.settings(api_key_env="SECRET")}
    with pytest.raises(ModelError):
        run(player, out=tmp_path / "theirs", games=1)
    shutil.copytree(tmp_path / "theirs", tmp_path / "mine")
    monkeypatch.setattr("llm_envs.arena.store.folder.RunFolder.is_own", False)
    with pytest.raises(UsageError, match="would send your SECRET"):
        resume(out=tmp_path / "mine")
    assert len(provider.requests) == 1
    assert resume(out=tmp_path / "mine", players=player)["m"].games == 1


def test_python_play_and_resume_show_a_forecast_and_ask(provider, tmp_path, monkeypatch, capsys):
    player = provider.settings(price={"input": 1, "output": 10_000})
    settings = {"games": 20, "grade": False, "out": tmp_path, "progress": False}
    stop_after(provider, 12)
    with pytest.raises(ModelError, match="credit"):
        tournament("kuhn_poker", ["call", player], concurrency=1, **settings)
    assert "kuhn_poker: 20 games" in capsys.readouterr().err
    left, made = 20 - len(Store(tmp_path).rows("FROM games")), len(provider.requests)
    monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True, readline=lambda: "n"))
    with pytest.raises(UsageError, match="Nothing was spent"):
        resume(out=tmp_path)
    assert f"kuhn_poker: {left} games" in capsys.readouterr().err
    with pytest.raises(UsageError, match="Nothing was spent"):
        play("kuhn_poker", ["human", player], out=None)
    assert len(provider.requests) == made
    provider.answer = any_legal_move
    assert resume(out=tmp_path, budget=1000, progress=False)["call"].games == 20


def test_a_grid_counts_for_more_tokens_than_prose():
    """The counts are those of the o200k tokenizer."""
    for text, tokens in [
        ("You are the president, and must pass a law.", 11),
        ("A . . o X . .", 7),
        ("9      12", 4),
    ]:
        assert count_tokens(Request([{"role": "user", "content": text}])) == tokens + 4


def start(tmp_path, *arguments, **streams):
    command, streams = [*EVAL, *arguments], streams | {"stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=tmp_path, preexec_fn=hear_ctrl_c, **streams)


def read_until(process, words):
    said = b""
    while words not in said:
        line = process.stderr.read1()
        assert line, said
        said += line
    return said.decode()


@pytest.mark.parametrize(("signals", "ending"), [(1, "complete"), (2, "lost")])
def test_sigterm_waits_for_calls_in_flight_until_it_comes_again(
    provider, tmp_path, signals, ending
):
    asked, released = threading.Event(), threading.Event()

    def answer(body):
        asked.set()
        released.wait(100)
        return any_legal_move(body)

    provider.answer = answer
    flags = ["--max-tokens", "77", "--reasoning-effort", "low"]
    with start(tmp_path, "-p", json.dumps(provider.settings()), *flags) as process:
        assert asked.wait(200)
        process.send_signal(signal.SIGTERM)
        read_until(process, b"Waiting for the calls in flight")
        process.send_signal(signal.SIGINT) if signals == 2 else released.set()
        said = process.communicate(timeout=60)[1].decode()
    released.set()
    assert (process.returncode, "Traceback" in said, "llm-envs resume" in said) == (1, False, True)
    assert [call["ending"] for call in calls(tmp_path / "results")] == [ending]
    assert (provider.requests[0]["max_tokens"], provider.requests[0]["reasoning_effort"]) == (
        77,
        "low",
    )


def test_a_blocked_function_does_not_keep_the_process_alive(tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import sys, time\n"
        "def chat(messages):\n"
        "    print('asked', file=sys.stderr, flush=True)\n"
        "    time.sleep(999)\n"
    )
    with start(tmp_path, "-p", "stuck:chat") as process:
        read_until(process, b"asked")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1


@pytest.mark.parametrize(("typed", "goes_on"), [(b"n\n", False), (None, True)])
def test_a_dear_run_shows_its_forecast_and_asks_at_a_terminal(provider, tmp_path, typed, goes_on):
    player = json.dumps(provider.settings(price={"input": 1, "output": 1000}))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed or b"")
    streams = {"stdin": terminal if typed else subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with start(tmp_path, "-p", f"m={player}", "--games", "2", "--json", **streams) as process:
        out, said = process.communicate(timeout=200)
    os.close(keyboard)
    os.close(terminal)
    assert b"if it thinks" in said
    assert (b"Go on?" in said, bool(provider.requests)) == (not goes_on, goes_on)
    if goes_on:
        assert load_run(json.loads(out)["run"], tmp_path / "results")["m"].games == 2
