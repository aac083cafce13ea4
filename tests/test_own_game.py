"""docs/own_game.md, followed as a reader would, in a folder outside the package."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from llm_envs import UsageError, make
from llm_envs.core.events import EVERYONE, Event
from llm_envs.core.wording import Chronicle
from tests.command import llm_envs_command

PAGE = (Path(__file__).parents[1] / "docs" / "own_game.md").read_text()
FILES = dict(re.findall(r'```python title="(.*?)"\n(.*?)```', PAGE, re.DOTALL))


@pytest.fixture
def folder(tmp_path):
    for name, code in FILES.items():
        (tmp_path / name).write_text(code)
    return tmp_path


def run(command, folder):
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=variables, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_page_works_from_top_to_bottom(folder):
    assert len(FILES["liars_dice.py"].splitlines()) < 110
    prompt = run("python try_it.py", folder)
    assert "player_0: bid 1x4" in prompt
    assert "player_1 rolls" in prompt
    assert "player_0 rolls" not in prompt

    assert run("python search.py", folder).split() == ["True"]
    assert run("python pictured.py", folder).split() == ["True"]

    commands = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines()
    evaluation, training, tournament, tests = (run(command, folder) for command in commands)
    assert "1 is honest" in evaluation
    untrained, trained = map(float, re.findall(r"^  ([+-][\d.]+)", training, re.MULTILINE))
    assert trained > untrained + 0.3
    assert "trained/liars_dice" in tournament
    assert int(re.search(r"(\d+) passed", tests)[1]) > 20


def test_an_installed_game_has_a_plain_name(folder):
    package = folder / "dice-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: dice\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[llm_envs.games]\nliars_dice = liars_dice:LiarsDice")
    done = llm_envs_command("eval", "liars_dice", "-p", "honest", "--games", 2, cwd=folder)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("liars_dice", "module:Class"),
        ("no_such_module:Game", "No module named 'no_such_module'"),
        ("json:loads", "subclass of llm_envs.Game"),
        ("llm_envs:Game", "needs a `name`"),
    ],
)
def test_a_game_that_cannot_be_found_says_why(name, message):
    with pytest.raises(UsageError, match=message):
        make(name)


def test_the_default_text_stays_bounded_and_keeps_the_deal():
    class Numbers:
        def narrate(self, event):
            return str(*event.data)

    chronicle = Chronicle(Numbers(), 1)
    for number in range(1000):
        chronicle.hear(Event("count", EVERYONE, 0, (number,)))
    lines = chronicle.text().splitlines()
    assert lines[:2] == ["You are player_1.", "0"]
    assert lines[19:22] == ["18", "(781 events are left out.)", "800"]
    assert len(lines) == 221
