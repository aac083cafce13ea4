import ast
import asyncio
import math
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import datasets
import huggingface_hub.constants
import inspect_ai
import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from llm_envs import Policy, UsageError, positions
from llm_envs.baselines.web_of_lies import solve
from llm_envs.core.registry import built_in_games
from llm_envs.games.poker.table import FOLD
from llm_envs.wrappers import grpo
from llm_envs.wrappers.grpo import grpo_arguments
from llm_envs.wrappers.inspect_tasks import game_task
from tests import smol
from tests.wrappers.seat_play import direct_play

END = 0


class Scripted:
    """Stands in for the trainer, with a character for a token. Replies follow from the row."""

    eos_token_ids = (END,)
    state = SimpleNamespace(global_step=0)
    args = SimpleNamespace(chat_template_kwargs=None)

    def __init__(self, *replies):
        self.replies, self.processing_class, self.chats = replies, self, []

    def encode(self, text, add_special_tokens=False):
        return list(text.encode())

    def decode(self, tokens, skip_special_tokens=True):
        return bytes(tokens).decode().strip("\0")

    def apply_chat_template(self, chats, **_):
        self.chats += chats
        return {"input_ids": [self.encode(chat[-1]["content"]) for chat in chats]}


@pytest.fixture
def scripted_generation(monkeypatch):
    def generate(prompts, trainer):
        return list(map(grpo._Sample, prompts, map(trainer.encode, trainer.replies)))

    monkeypatch.setattr(grpo, "_generate", generate)


@pytest.mark.usefixtures("scripted_generation")
def test_a_group_shares_a_deal_and_each_game_gets_its_own_reward():
    class Folds(Policy):
        def act(self, observation):
            return FOLD

    # As the big blind it would have no turn, so those deals are skipped.
    given = grpo_arguments("holdem", deals=2, opponents=Folds, reply_start="I ")
    trainer = Scripted("fold\0", "call\0", "wonder\0", "call")
    seen = []
    for row in given["train_dataset"]:
        played = given["rollout_func"]([row["prompt"]] * 4, trainer)
        assert given["reward_funcs"](**played) == [-0.5, 1, -1.5, -1.5]
        assert played["completion_ids"] == list(map(trainer.encode, trainer.replies))
        (prompt,) = set(map(trainer.decode, played["prompt_ids"]))
        assert prompt.endswith("I ")
        seen.append(prompt)
    assert seen[0] != seen[1]


@pytest.mark.slow
def test_the_grpo_example_takes_optimiser_steps_on_a_real_model(tmp_path):
    smol.require(smol.FOLDER.exists(), "`make model`")
    script = Path(__file__).parents[2] / "examples" / "grpo.py"
    done = subprocess.run(
        [sys.executable, script, "--model", smol.FOLDER, "--steps", "2", "--group", "2"],
        cwd=tmp_path,
        env=os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=500,
    )
    assert done.returncode == 0, done.stderr
    steps = [ast.literal_eval(line) for line in re.findall(r"\{'loss'.*\}", done.stdout)]
    assert len(steps) == 2
    assert all(math.isfinite(float(step["grad_norm"])) for step in steps)
    # An invalid first reply would lose at least a small blind and the penalty.
    assert any(float(step["reward"]) > -1.5 for step in steps)
    (tmp_path / "trained" / "grpo" / "model.safetensors").unlink()


def test_the_adapter_turns_trls_telemetry_off(monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    grpo_arguments("kuhn_poker", deals=1)
    assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_trl_learns_from_a_file_of_positions(tmp_path, monkeypatch):
    smol.require(smol.FOLDER.exists(), "`make model`")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, set_seed
    from trl import GRPOConfig, GRPOTrainer

    set_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(smol.FOLDER)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes))
    # An untrained model would never name a move, so it is made to choose among their names.
    names = [[tokenizer.encode(name), 30.0] for name in ("check", "bet", "fold", "call")]
    config = GRPOConfig(
        output_dir=str(tmp_path),
        max_steps=2,
        max_completion_length=1,
        generation_kwargs={"sequence_bias": names},
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=False,
    )
    path = positions.save(
        positions.generate("leduc_poker", 9, split="train"), tmp_path / "a.parquet"
    )
    rows = datasets.Dataset.from_parquet(str(path), cache_dir=str(tmp_path))
    trainer = GRPOTrainer(
        model, positions.trl_reward, config, train_dataset=rows, processing_class=tokenizer
    )
    trainer.train()
    steps = trainer.state.log_history[:2]
    assert any(0 < step["reward"] < 1 and step["grad_norm"] > 0 for step in steps)


@pytest.mark.slow
def test_the_learning_example_writes_its_curve(tmp_path):
    smol.require(smol.FOLDER.exists(), "`make model`")
    script = Path(__file__).parents[2] / "examples" / "learn.py"
    subprocess.run(
        [sys.executable, script, "--model", smol.FOLDER, "--steps", "1", "--tests", "3"],
        cwd=tmp_path,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        check=True,
    )
    (tmp_path / "trained/learn/model.safetensors").unlink()
    _, *points = (tmp_path / "trained/learn/curve.csv").read_text().splitlines()
    assert [point.split(",")[0] for point in points] == ["0", "8"]
    assert all(math.isfinite(float(cell)) for point in points for cell in point.split(","))


def inspect(tasks, answer, tmp_path, stop_reason="stop", **settings):
    def generate(messages, *_):
        output = ModelOutput.from_content("mockllm", answer(messages), stop_reason)
        output.usage = ModelUsage()  # Without it, Inspect would download a tokenizer.
        return output

    model = get_model("mockllm/model", custom_outputs=generate, memoize=False)
    logs = inspect_ai.eval(tasks, model, log_dir=str(tmp_path), display="none", **settings)
    assert [log.error for log in logs if log.status != "success"] == []
    return [{s.name: s.metrics["mean"].value for s in log.results.scores} for log in logs]


@pytest.fixture(autouse=True)
def inspect_stays_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_inspect_scores_right_answers_and_refuses_cut_off_ones(tmp_path):
    def answer(messages):
        return f"The answer is **{solve(messages[1].text.split('End your reply')[0])}**."

    task = game_task("web_of_lies", games=3)
    assert inspect(task, answer, tmp_path) == [{"reward": 1, "invalid_rate": 0}]
    assert inspect(task, answer, tmp_path, "max_tokens") == [{"reward": 0, "invalid_rate": 1}]
    with pytest.raises(UsageError, match="Did you mean 'players'"):
        game_task("holdem", playrs=3)


@pytest.mark.parametrize(
    ("stop_reason", "reply", "told"),
    [
        ("stop", "K9", "K9 is not on the board"),
        ("max_tokens", "I fire at B2 because", "cut off"),
        ("content_filter", '{"move": "B2"}', "only a game"),
    ],
)
def test_inspect_shows_a_model_its_rejected_reply(tmp_path, stop_reason, reply, told):
    chats = []

    def answer(messages):
        chats.append([(message.role, message.text) for message in messages])
        return reply

    task = game_task("battleship", games=1, size=5, fleet=[5, 5, 5, 5], retries=1)
    assert inspect(task, answer, tmp_path, stop_reason)[0]["invalid_rate"] == 1
    *first, echoed, (role, correction) = chats[1]
    assert (first, echoed, role) == (chats[0], ("assistant", reply), "user")
    assert told in correction


@pytest.mark.usefixtures("scripted_generation")
def test_grpo_shows_a_model_its_rejected_reply():
    given = grpo_arguments("holdem", deals=1, opponents="call", retries=1, reply_start="I ")
    trainer = Scripted("call beca")
    given["rollout_func"]([given["train_dataset"][0]["prompt"]], trainer)
    chats = trainer.chats
    *first, echoed, correction = chats[1]
    assert (first, echoed) == (chats[0], {"role": "assistant", "content": "I call beca"})
    assert "cut off" in correction["content"]


@pytest.mark.parametrize(
    ("limit", "size"), [("token", 250), ("message", 3), ("time", 1), ("working", 1)]
)
def test_a_game_that_meets_a_limit_is_played_out_by_fallbacks_and_scored(tmp_path, limit, size):
    async def generate(messages, *_):
        if limit in ("time", "working"):
            await asyncio.sleep(60)
        output = ModelOutput.from_content("mockllm", "Hmm.")
        output.usage = ModelUsage(total_tokens=100)
        return output

    model = get_model("mockllm/model", custom_outputs=generate, memoize=False)
    board = {"size": 5, "fleet": [3]}
    task, settings = game_task("battleship", games=2, **board), {f"{limit}_limit": size}
    (log,) = inspect_ai.eval(task, model, log_dir=str(tmp_path), display="none", **settings)
    assert (log.status, log.results.completed_samples) == ("success", 2)
    for sample in log.samples:
        reward, _ = direct_play("battleship", int(sample.metadata["seed"]), lambda _: "", **board)
        assert sample.limit.type == limit
        assert sample.scores["game_result"].value == {"reward": reward, "invalid_rate": 1}


def test_inspect_finds_a_task_for_each_game(tmp_path):
    names = [f"llm_envs/{game}" for game in built_in_games()]
    results = inspect(names, lambda _: "", tmp_path, task_args={"games": 2, "retries": 0}, limit=1)
    assert len(results) == len(names)
    assert all(math.isfinite(result["reward"]) for result in results)
    assert results[names.index("llm_envs/battleship")]["invalid_rate"] == 1


@pytest.mark.usefixtures("stalling", "scripted_generation")
def test_both_trainers_stop_at_the_limit_of_moves(tmp_path):
    arguments = {"seat": 0, "opponents": "waits"}
    given = grpo_arguments("stalling", deals=1, **arguments)
    played = given["rollout_func"](
        [given["train_dataset"][0]["prompt"]] * 2, Scripted("wait\0", "stop\0")
    )
    assert (played["game_return"], played["game_truncated"]) == ([2, -2], [True, False])
    task = game_task("stalling", games=1, **arguments)
    assert inspect(task, lambda _: "wait", tmp_path) == [{"reward": 2, "invalid_rate": 0}]
