"""`export chat` and `export preferences`, against replays of the games and Kuhn poker's values."""

import json
import re
import shutil
from pathlib import Path

import pytest

from llm_envs import Move, Policy, UsageError, make
from llm_envs.arena import Store, evaluate, export, tournament
from llm_envs.baselines.web_of_lies import solve
from llm_envs.core.registry import built_in_games, scoring_class
from llm_envs.games.poker.table import CALL, MIN_RAISE
from llm_envs.wrappers import TextWrapper
from tests.command import llm_envs_command

ABOUT = {"game", "game_id", "seat", "player", "role", "reward", "regret"}


@pytest.fixture
def lines(tmp_path):
    def exported(format, **settings):
        path = export(format, tmp_path / "lines.jsonl", out=tmp_path / "runs", **settings)
        found = list(map(json.loads, path.read_text().splitlines()))
        path.unlink()
        return found

    return exported


def move_in(message):
    return json.loads(message["content"])["move"]


@pytest.mark.parametrize("game", built_in_games())
def test_the_written_replies_play_the_stored_game_again(game, tmp_path, lines):
    out = tmp_path / "runs"
    tournament_of_one = {"games": 1, "against": "random", "grade": False, "out": out}
    if make(game, **scoring_class(game).eval_options).game.seats == 1:
        del tournament_of_one["against"]
    evaluate(game, ["random"], **tournament_of_one)
    stored = Store(out).rows("FROM games WHERE list_unique(players) = 1 AND players[1] = 'random'")
    row = max(stored, key=lambda row: row["moves"])
    found = lines("chat", player="random", game_id=row["game_id"], grade=False)
    env, replies = TextWrapper(make(game, **json.loads(row["options"]))), iter(found)
    env.reset(seed=row["seed"])
    while not env.over:
        seen = env.env.observe(env.agent_selection)
        if len(moves := env.infos[env.agent_selection]["legal_moves"]) == 1:
            env.step(moves[0])
            continue
        line = next(replies)
        assert set(line) == {"messages", *ABOUT}
        assert (line["game"], f"player_{line['seat']}") == (game, env.agent_selection)
        assert line["reward"] == row["rewards"][line["seat"]]
        assert seen["text"].strip() in line["messages"][1]["content"]
        env.step(line["messages"][2]["content"])
    assert next(replies, None) is None
    moves = [move if isinstance(move, Move) else Move(move) for move in env.moves]
    assert [each for move in moves for each in (move.action, *move.then)] == row["actions"]


def test_a_run_of_baselines_gives_its_own_players_with_every_regret(tmp_path, lines):
    evaluate("kuhn_poker", ["call"], games=40, against="random", out=tmp_path / "runs")
    chats, pairs = lines("chat"), lines("preferences")
    assert {line["player"] for line in chats + pairs} == {"call"}
    assert {line["role"] for line in chats} == {"player_0", "player_1"}
    assert None not in {line["regret"] for line in chats}
    assert len(pairs) == sum(line["regret"] > 0 for line in chats)
    calls = [pair for pair in pairs if move_in(pair["rejected"][0]) == "call"]
    assert calls
    for pair in calls:  # Only a call with the jack is a mistake, and it loses a chip.
        assert set(pair) == {"prompt", "chosen", "rejected", *ABOUT}
        assert "holds J" in pair["prompt"][1]["content"]
        assert (move_in(pair["chosen"][0]), pair["regret"], pair["reward"]) == ("fold", 1, -2)
    assert {line["player"] for line in lines("chat", player="random")} == {"random"}
    with pytest.raises(UsageError, match="Did you mean 'random'"):
        lines("chat", player="randm")
    with pytest.raises(UsageError, match="has any regret"):
        lines("preferences", player="nash")
    assert not (tmp_path / "lines.jsonl").exists()


def test_a_models_own_words_are_kept_and_its_opponents_left_out(tmp_path, lines):
    def model(messages):
        move = "call" if "fold" in messages[1]["content"] else "dance"
        return json.dumps({"explanation": "I feel lucky.", "move": move})

    tournament("kuhn_poker", {"lucky": model, "random": "random"}, games=40, out=tmp_path / "runs")
    chats, pairs = lines("chat"), lines("preferences")
    assert {(line["player"], move_in(line["messages"][2])) for line in chats} == {("lucky", "call")}
    for line in chats:
        assert set(line) == {"messages", *ABOUT}
        assert "lucky" in line["messages"][2]["content"]
        if "holds J" in line["messages"][1]["content"]:
            assert (line["regret"], line["reward"]) == (1, -2)
    # Its fallbacks are no choices of its own, and the two replies differ only in their move.
    assert {(pair["chosen"][0]["content"], pair["rejected"][0]["content"]) for pair in pairs} == {
        ('{"explanation": "", "move": "fold"}', '{"explanation": "", "move": "call"}')
    }


class OddBettor(Policy):
    def act(self, observation):
        for total in range(31, 60):
            if not self.game.amount_problem(observation["observation"], MIN_RAISE, total):
                return Move(MIN_RAISE, total, say="Odd, no?")
        return CALL


def test_exact_amounts_and_speech_are_written_out(tmp_path, lines):
    settings = {"games": 2, "against": "call", "grade": False, "out": tmp_path / "runs"}
    evaluate("holdem", [OddBettor], **settings)
    system, _, reply = lines("chat", grade=False)[0]["messages"]
    assert '"say"' in system["content"]
    assert json.loads(reply["content"]) == {
        "explanation": "",
        "move": "raise to 31",
        "say": "Odd, no?",
    }


@pytest.mark.parametrize(
    ("language", "form"),
    [("en", r"The answer is \*\*[a-z, ]+\*\*\."), ("zh", r"答案是 \*\*.+\*\*。")],
)
def test_a_puzzle_is_one_reply_in_its_own_language(tmp_path, lines, language, form):
    evaluate(
        "web_of_lies", ["random"], games=5, options={"language": language}, out=tmp_path / "runs"
    )
    assert len(lines("chat")) == 5
    for pair in lines("preferences"):
        assert re.fullmatch(form, chosen := pair["chosen"][0]["content"])
        assert (pair["regret"], pair["reward"]) == (1, 0)
        if language == "en":
            assert f"**{solve(pair['prompt'][1]['content'].split('End your')[0])}**" in chosen


def test_the_command_exports_the_baselines_of_a_released_store(tmp_path):
    shutil.copytree(Path(__file__).parent / "format_1", out := tmp_path / "runs")
    (run,) = (folder.name for folder in out.glob("*battleship*"))
    for format in ("chat", "preferences"):
        path = tmp_path / f"{format}.jsonl"
        done = llm_envs_command("export", format, "--run", run, "--to", path, "--out", out)
        assert done.returncode == 0, done.stderr
        assert json.loads(path.read_text().splitlines()[0])["regret"] >= 0
