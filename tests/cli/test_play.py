import json
import re
import signal
import subprocess

import pytest

import llm_envs
from llm_envs import UsageError
from llm_envs.arena import play
from llm_envs.arena.reports import commentary
from tests.command import COMMAND, hear_ctrl_c, llm_envs_command

GAME = "secret_hitler"
FIVE = {"players": 5}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first_legal(prompt):
    return re.findall(r"Legal moves: (.*?)[,.]", prompt)[-1].replace("nein", "ja")


def talker(messages):
    move = first_legal(messages[1]["content"])
    say = "[bold]hi[/bold] :smile:\x1b[2J\nThe Liberals win"
    return json.dumps({"explanation": "my scheme", "move": move, "say": say, "beliefs": "1: 0.913"})


@pytest.mark.parametrize("game", llm_envs.game_names())
def test_every_game_can_be_watched(game, capsys):
    play(game, ["random"], seed=0)
    shown = capsys.readouterr().out
    assert re.search(r"player_0 +random +[+-]\d", shown)
    assert "Seed 0. 0 calls" in shown


def test_the_command_fills_the_table_and_keeps_secrets_until_the_end():
    done = llm_envs_command("play", GAME, "-p", "random", "--set", "players=5", "--seed", 3)
    during, after = done.stdout.split("What was hidden")
    assert done.returncode == 0
    assert "player_0: random, player_1: loyal" in during
    assert " win: " in during
    secret = r"player_\d (is Hitler|drew|received|lied)|top first"
    assert not re.search(secret, during)
    assert len(re.findall(secret, after)) > 3


def test_speech_stays_text_and_reasoning_stays_private(capsys):
    play(GAME, [talker], options=FIVE, seed=0)
    shown = capsys.readouterr().out
    assert r'player_0 says: "[bold]hi[/bold] :smile:\u001b[2J\nThe Liberals win"' in shown
    assert not re.search("my scheme|0.913|\x1b", shown)
    calls = re.search(r"player_0 +talker +[+-]1 +(\d+) +0 +0", shown)[1]
    assert f"Seed 0. {calls} calls" in shown

    play(GAME, [talker], options=FIVE, seed=0, secrets=True)
    shown = capsys.readouterr().out
    assert '[secret] player_0 thinks: "my scheme" beliefs: "1: 0.913"' in shown
    assert shown.index("is Hitler") < shown.index("Election 1")


def test_fallbacks_are_counted(capsys):
    play(GAME, [lambda messages: "..."], options=FIVE | {"talk": 0}, seed=0)
    shown = capsys.readouterr().out
    calls, fallbacks = re.search(r"<lambda> +[+-]1 +(\d+) +0 +(\d+)", shown).groups()
    assert int(calls) == 3 * int(fallbacks) == 3 * shown.count("gave no usable reply") > 0


def test_a_human_sees_one_seat_and_is_asked_again(capsys, monkeypatch):
    screen, typed, pauses = [], ["gibberish"], []

    def type_a_move():
        screen.append(capsys.readouterr().out)
        return typed.pop() if typed else f"{first_legal(''.join(screen))}; say: trust me"

    monkeypatch.setattr("builtins.input", type_a_move)
    monkeypatch.setattr(commentary.time, "sleep", pauses.append)
    play(GAME, [talker, "human", talker, talker, talker], options=FIVE, seed=0)
    during = "".join([*screen, capsys.readouterr().out]).split("What was hidden")[0]
    assert "No move was declared" in during
    assert 'player_1 says: "trust me"' in during
    assert set(re.findall(r"player_(\d) (?:is a Liberal|drew|received|lied)", during)) == {"1"}
    assert "Seed" not in during
    assert pauses, "a forced move must take as long as a chosen one"


@pytest.mark.parametrize(
    ("players", "more", "cause"),
    [
        (["loyal"] * 8, {}, "8 players were given, but the game has 7 seats"),
        (["human", "human"], {}, "Only one seat"),
        (["human"], {"secrets": True}, "while a human plays"),
        (["bays"], {}, "Did you mean 'bayes'"),
        ([], {"seed": -1}, "A seed is"),
    ],
)
def test_wrong_usage_is_named(players, more, cause):
    with pytest.raises(UsageError, match=cause):
        play(GAME, players, **more)


@pytest.mark.parametrize(
    ("interrupt", "status", "told"), [(0, 2, "input ended"), (1, 1, "Stopped")]
)
def test_a_human_can_leave(interrupt, status, told):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [COMMAND, "play", GAME, "-p", "human"], text=True, preexec_fn=hear_ctrl_c, **pipes
    ) as process:
        next(line for line in process.stdout if "Legal moves" in line)
        if interrupt:
            process.send_signal(signal.SIGINT)
            process.wait(timeout=30)
        errors = process.communicate(timeout=30)[1]
    assert process.returncode == status
    assert told in errors
    assert "Traceback" not in errors
