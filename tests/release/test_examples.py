"""The examples of release 0.1.0, read from the repository's history, run on today's code."""

import json
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import typer

from llm_envs import arena
from llm_envs.cli.main import app
from llm_envs.games.poker.phh import to_phh
from tests.provider import chat
from tests.test_notebooks import SMALL
from tests.test_own_game import run

RELEASE = "7a2bfe0492dbf1d17ea766b0db1c709a04f9f3cc"


def git(*arguments):
    command = ["git", "-C", Path(__file__).parents[2], *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


try:
    PATHS = git("ls-tree", "-r", "--name-only", RELEASE, "README.md", "docs", "notebooks").split()
except (OSError, subprocess.CalledProcessError):
    pytest.skip("This copy lacks the release's commit.", allow_module_level=True)

pytestmark = pytest.mark.slow
PAGES = {path: git("show", f"{RELEASE}:{path}") for path in PATHS if path.endswith(".md")}
OWN_GAME = PAGES["docs/own_game.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


EXAMPLES = {
    f"{Path(path).name}-{number}": code
    for path, page in PAGES.items()
    for number, code in enumerate(blocks(page, "python"))
}
COMMANDS = {
    line.partition(" #")[0].strip()
    for page in PAGES.values()
    if page != OWN_GAME
    for line in "".join(blocks(page, "sh")).splitlines()
    # These three serve, train or wait for a person. Their flags are checked below.
    if line.startswith("llm-envs") and not re.search(r"view(?! GAME_ID)|train|human", line)
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(provider, monkeypatch):
    """The name of a model on loopback, whose replies are mostly no move."""
    provider.answer = lambda body: chat('{"move": "call"}')
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    return "openai:m"


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_python_example_runs(name):
    exec(compile(EXAMPLES[name], name, "exec"), {"__name__": "example"})


def test_every_name_and_flag_that_was_shown_exists():
    text = "".join(PAGES.values())
    for name in set(re.findall(r"(?<![\"\w])llm_envs(?:\.\w+)+", text)):
        pkgutil.resolve_name(name)
    commands = typer.main.get_command(app).commands.values()
    flags = {
        flag
        for command in commands
        for each in command.params
        for flag in (*each.opts, *each.secondary_opts)
    }
    text = re.sub(r".*(python -m|pytest|inspect eval|jupyter).*", "", text)
    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]+", text)) - flags <= {"--help"}


def test_every_column_that_was_shown_exists():
    store = arena.Store(Path(__file__).with_name("runs"))
    tables = PAGES["docs/store.md"].partition("## Tables")[2].partition("## Exports")[0]
    for table, columns in re.findall(r"^\| `(\w+)` \|.*?\|(.*)", tables, re.MULTILINE):
        assert set(re.findall(r"`(\w+)`", columns)) <= set(store.sql(f"FROM {table} LIMIT 0"))


@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_a_command_runs(command, model, monkeypatch):
    """With few games, and as a dry run where a model would be evaluated."""
    stored = arena.tournament("holdem", ["call", "random"], games=3, options={"players": 3})
    Path("hands.phhs").write_text(to_phh(arena.StoredGame.load(f"{stored.run}.0").replay()))
    puzzle = {"input": "Ada lies. Does Ada tell the truth?", "target": "no"}
    Path("bbeh_web_of_lies.json").write_text(json.dumps({"examples": [puzzle] * 2}))
    command = command.replace("GAME_ID", f"{stored.run}.0").replace("10000", "3")
    # Without a name, `resume` wants a run that is unfinished.
    command = re.sub(r"resume( RUN)?", f"resume {stored.run}", command)
    if command.startswith("llm-envs play"):
        command = command.replace("ollama:llama3", model)
    if command.startswith(("llm-envs eval", "llm-envs tournament")):
        command += " --games 2 --dry-run" if ":" in command else " --games 2"
    assert not app(shlex.split(command)[1:], standalone_mode=False)


def test_the_files_that_were_shown_are_read():
    Path("prices.toml").write_text(*blocks(PAGES["docs/cost.md"], "toml"))
    Path("cup.toml").write_text(*blocks(PAGES["docs/tournaments.md"], "toml"))
    Path("prompt.txt").write_text(*blocks(PAGES["docs/llms.md"], "text"))
    command = "tournament cup.toml -p call -p openai:gpt-4o --games 2 --dry-run"
    files = "--prices prices.toml --template prompt.txt"
    assert not app(f"{command} {files}".split(), standalone_mode=False)
    assert list(arena.read_tournament(Path("cup.toml"))["players"]) == ["equity", "rock"]


def test_the_own_game_works_from_top_to_bottom(tmp_path):
    for name, code in re.findall(r'```python title="(.*?)"\n(.*?)```', OWN_GAME, re.DOTALL):
        Path(name).write_text(code)
    assert "player_0: bid 1x4" in run(f"{sys.executable} try_it.py", tmp_path)
    commands = "".join(blocks(OWN_GAME, "sh")).replace("40000", "1").splitlines()
    *_, tests = (run(command, tmp_path) for command in commands)
    assert int(re.search(r"(\d+) passed", tests)[1]) > 20


@pytest.mark.parametrize("path", [path for path in PATHS if path.endswith(".ipynb")])
def test_a_notebook_runs(path, model):
    cells = json.loads(git("show", f"{RELEASE}:{path}"))["cells"]
    parameters, *rest = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    names = {}
    exec(parameters, names)
    names |= SMALL[Path(path).stem] | {"MODEL": model}
    plt.switch_backend("agg")
    with plt.rc_context():
        for code in rest:
            exec(code, names)
    assert plt.get_fignums()
    plt.close("all")
    if "folder" in names:
        names["folder"].cleanup()
