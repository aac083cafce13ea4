"""The taskset under verifiers' own runner, against a model server on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from llm_envs.core.registry import built_in_games
from tests import provider as scripted
from tests.wrappers.seat_play import check_or_call, direct_play

# The runner's defaults are hosted services, so it runs where it can reach no other machine.
PROGRAM = """
import json, sys

def only_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        assert arguments[0] == "127.0.0.1", arguments
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        assert arguments[1][0] == "127.0.0.1", arguments

sys.addaudithook(only_loopback)
from verifiers.v1.cli.eval.main import main
for arguments in json.loads(sys.argv[1]):
    main(arguments)
"""


def chat(content, finish="stop"):
    """A response with every field that verifiers insists on."""
    response = scripted.chat(content, finish)
    response.body |= {"id": "1", "object": "chat.completion", "created": 0}
    response.body["choices"][0]["index"] = 0
    return response


@pytest.fixture
def run(provider, tmp_path):
    def run(*runs):
        """For each run, given by its further arguments, the traces."""
        local = ["--no-push", "--no-rich", "--model", "m", "--client.api-key-var", "TEST_KEY"]
        local += ["--client.base-url", f"{provider.url}/v1"]
        commands = [
            ["llm-envs-verifiers", *local, "--run.name", f"run{number}", *arguments.split()]
            for number, arguments in enumerate(runs)
        ]
        variables = {"HOME": str(tmp_path), "TEST_KEY": "none"}
        variables["PYTHONPATH"] = str(Path(__file__).parents[2])
        variables["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", f"{Path.home()}/.cache")
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, json.dumps(commands)],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stderr[-3000:]
        files = (tmp_path / f"outputs/run{number}/traces.jsonl" for number in range(len(runs)))
        episodes = (map(json.loads, file.read_text().splitlines()) for file in files)
        return [[trace for episode in each for trace in episode["traces"]] for each in episodes]

    return run


HOLDEM = '--env.taskset.game holdem --env.taskset.arguments {"opponents":"random"}'


def assert_as_in_direct_play(traces, provider):
    asked, lengths = [], set()
    for trace in traces:
        seed = trace["task"]["data"]["seed"]
        reward, chats = direct_play("holdem", seed, check_or_call, opponents="random")
        assert trace["ok"], trace["errors"]
        assert trace["rewards"]["reward"]["score"] == reward
        assert trace["metrics"]["invalid_rate"] == 0
        assert trace["agent"]["config"]["runtime"]["type"] == "subprocess"
        asked += chats
        lengths.add(len(chats))
    assert {0, 1, 2} <= lengths  # Some hands ended before the model's turn.
    sent = [request["messages"] for request in provider.requests]
    assert sorted(map(json.dumps, sent)) == sorted(map(json.dumps, asked))


@pytest.mark.parametrize("serving", ["--no-serve", pytest.param("", marks=pytest.mark.slow)])
def test_every_hand_counts_with_the_reward_of_direct_play(run, provider, serving):
    provider.answer = lambda body: chat(check_or_call(body["messages"][-1]["content"]))
    (traces,) = run(f"{HOLDEM} -n 20 {serving}")
    assert len(traces) == 20
    assert_as_in_direct_play(traces, provider)


@pytest.mark.slow
def test_any_game_is_played_out_by_fallbacks_after_a_limit(run, provider):
    provider.answer = lambda body: chat("Hmm.")
    limited = "-n 1 --no-serve --env.agent.max-turns 2 --env.taskset.game"
    results = run(*(f"{limited} {game}" for game in built_in_games()))
    for game, (trace,) in zip(built_in_games(), results, strict=True):
        reward, chats = direct_play(game, trace["task"]["data"]["seed"], lambda _: "Hmm.")
        assert trace["ok"], trace["errors"]
        assert trace["rewards"]["reward"]["score"] == reward
        assert trace["metrics"]["invalid_rate"] == bool(chats)


@pytest.mark.slow
def test_a_system_prompt_is_added_to_the_rules(run, provider, tmp_path):
    (tmp_path / "advice.txt").write_text("Bluff often.")
    provider.answer = lambda body: chat("bet")
    one_game = '-n 1 --no-serve --env.taskset.game kuhn_poker --env.taskset.arguments {"seat":0}'
    ((trace,),) = run(f"{one_game} --env.taskset.system-prompt advice.txt")
    _, chats = direct_play("kuhn_poker", trace["task"]["data"]["seed"], lambda _: "bet", seat=0)
    rules = chats[0][0]["content"]
    assert provider.requests[0]["messages"][0]["content"] == f"{rules}\n\nBluff often."


@pytest.mark.slow
def test_a_cut_off_reply_is_invalid_and_a_failed_call_is_no_result(run, provider):
    provider.script = [chat("I bet because", "length"), chat("bet")]
    provider.answer = lambda body: scripted.Response({"error": {"message": "No such key."}}, 401)
    one_game = '-n 1 --no-serve --env.taskset.game kuhn_poker --env.taskset.arguments {"seat":0}'
    (retried,), (failed,) = run(one_game, one_game)
    assert "cut off" in provider.requests[1]["messages"][-1]["content"]
    assert (retried["ok"], retried["metrics"]["invalid_rate"]) == (True, 0)
    assert (failed["ok"], failed["rewards"]) == (False, {})
