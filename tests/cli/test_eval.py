import json
import signal
import subprocess
import threading

import pytest

from tests.command import COMMAND, hear_ctrl_c, llm_envs_command

SMALL = ("battleship", "--set", "size=5", "--set", "fleet=3,2", "--games", "5")


def test_the_table_and_the_plot(tmp_path):
    done = llm_envs_command("eval", *SMALL, "-p", "hunt", "-p", "[bold]$x$=density", cwd=tmp_path)
    assert done.returncode == 0
    for expected in ("shots", "coverage", "misses/cell", "regret", "invalid", "score", "[bold]$x$"):
        assert expected in done.stdout
    assert (tmp_path / done.stdout.split("Plot: ")[1].strip()).exists()


def test_json_alone_goes_to_stdout_with_a_player_from_the_users_folder(tmp_path):
    (tmp_path / "mine.py").write_text("def chat(messages):\n    return 'pass'\n")
    done = llm_envs_command("eval", *SMALL, "-p", "mine:chat", "--json", "--no-grade", cwd=tmp_path)
    summary = json.loads(done.stdout)
    (player,) = summary["players"]
    assert (summary["game"], player["name"], player["games"]) == ("battleship", "mine:chat", 5)
    assert set(player["metrics"]["shots"]) == {"mean", "low", "high"}
    assert (tmp_path / "results" / summary["run"] / "summary.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("eval battlship -p random", "Did you mean 'battleship'"),
        ("eval battleship -p densty", "Did you mean 'density'"),
        ("eval battleship -p olama:x", "Did you mean 'ollama'"),
        ("eval battleship -p hunt -p hunt", "Two players"),
        ("eval battleship -p x={provider:ollama}", "not valid JSON"),
        ("eval battleship -p openai:gpt", "OPENAI_API_KEY"),
        ("eval battleship -p hunt --set size", "OPTION=VALUE"),
        ("eval battleship -p hunt --set size=99", "5 to 26"),
        ("eval battleship -p hunt --games 0", "'games'"),
        ("eval battleship -p hunt --against hunt", "one seat"),
        ("tournament secret-hitler -p bayes -p loyal", "Did you mean 'secret_hitler'"),
        ("sql ;", "query is empty"),
        ("replay nothing", "not a game's ID"),
        ("resume", "no unfinished run"),
    ],
)
def test_wrong_usage_exits_2_with_the_cause(tmp_path, arguments, cause):
    done = llm_envs_command(*arguments.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_ctrl_c_says_how_to_continue(provider, tmp_path):
    under_way, release, working = threading.Event(), threading.Event(), provider.answer

    def answer(body):
        if len(provider.requests) > 20:
            under_way.set()
            release.wait(60)
        return working(body)

    provider.answer = answer
    command = [COMMAND, "eval", *SMALL, "-p", f"m={json.dumps(provider.settings())}"]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as process:
        assert under_way.wait(120)
        process.send_signal(signal.SIGINT)
        assert any("Waiting for the calls in flight" in line for line in process.stderr)
        release.set()
        advice = process.stderr.read().split("To continue: llm-envs ")[1]
    assert process.returncode == 1
    resumed = llm_envs_command(*advice.split(), "--json", cwd=tmp_path)
    assert json.loads(resumed.stdout)["players"][0]["own_play"]


def test_games_lists_options_and_baselines():
    listing = llm_envs_command("games").stdout
    assert "random, sweep, hunt, ppo, density, posterior" in listing
    assert "5,4,3,3,2" in listing
