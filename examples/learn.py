"""Teach SmolLM2-135M where to fire in Battleship, on a CPU. Needs `pip install ".[hf]"`.

    python examples/learn.py

The model is fine-tuned on the best moves of training positions, and scored on test positions that
it never saw. For the curve it is made to give a legal move in the right format, before training
too, so that learning the format gains it nothing. A score of 0 is a random legal move's, and 1 the
best move's.
"""

import argparse
import csv
import json
import os
import random
import time
from collections import Counter
from itertools import takewhile
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import numpy as np
import torch
from matplotlib.figure import Figure
from scipy import stats
from transformers import AutoModelForCausalLM, AutoTokenizer, get_linear_schedule_with_warmup

from llm_envs import positions

BOARD = {"size": 5, "fleet": [3]}
BATCH, TEST_BATCH, CHECKPOINTS = 8, 25, 4
IGNORED = -100  # The label of a token that is not trained on.

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=120, help=f"of {BATCH} new positions each")
parser.add_argument("--tests", type=int, default=200, help="test positions")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, default="trained/learn")
given = parser.parse_args()
if given.steps < 1 or given.tests < 2:
    parser.error("It takes at least one step and two test positions.")
if given.out.exists():
    parser.error(f"{given.out} exists already. Name another folder with --out.")

tokenizer = AutoTokenizer.from_pretrained(given.model, padding_side="left")
model = AutoModelForCausalLM.from_pretrained(given.model, dtype=torch.float32)
# A CPU with instructions for bfloat16 is over twice as fast in it, and any other is far slower.
precision = torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def draw(split, count):
    return list(positions.generate("battleship", count, given.seed, split=split, **BOARD))


def prompt_tokens(row):
    return tokenizer.apply_chat_template(row["prompt"], add_generation_prompt=True)["input_ids"]


def reply_tokens(move):
    return tokenizer.encode(json.dumps({"move": move}) + tokenizer.eos_token)


def batch_of(sequences):
    """The model's inputs. The rules, with which all prompts begin, are run through it only once."""
    columns = list(zip(*sequences, strict=False))[:-1]
    shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    rules = torch.tensor([sequences[0][:shared]])
    cache = model.base_model(rules, use_cache=True).cache
    cache.batch_repeat_interleave(len(sequences))
    rest = tokenizer.pad({"input_ids": [each[shared:] for each in sequences]}, return_tensors="pt")
    rules = rules.expand(len(sequences), -1)
    tokens = torch.cat([rules, rest.input_ids], dim=1)
    return tokens, torch.cat([torch.ones_like(rules), rest.attention_mask], dim=1), cache


def reply_loss(rows):
    """The cross-entropy of the best moves' replies."""
    replies = [reply_tokens(row["best"]) for row in rows]
    longest = max(map(len, replies))
    labels = torch.tensor([[IGNORED] * (longest - len(reply)) + reply for reply in replies])
    chats = [prompt_tokens(row) + reply[:-1] for row, reply in zip(rows, replies, strict=True)]
    tokens, mask, cache = batch_of(chats)
    start = cache.get_seq_length()
    logits = model(
        tokens[:, start:],
        attention_mask=mask,
        position_ids=mask.cumsum(dim=1)[:, start:] - 1,
        cache=cache,
        logits_to_keep=longest,
    ).logits
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten())


@torch.no_grad()
def answer(rows, forced):
    """The model's likeliest replies. `forced` allows only those that give a legal move."""
    tokens, mask, cache = batch_of([prompt_tokens(row) for row in rows])
    legal = [[reply_tokens(move) for move in row["values"]] for row in rows]

    def allowed(index, so_far):
        begun = so_far[tokens.shape[1] :].tolist()
        fitting = (reply for reply in legal[index] if reply[:-1][: len(begun)] == begun)
        return [reply[len(begun)] for reply in fitting] or [tokenizer.eos_token_id]

    written = model.generate(
        tokens,
        attention_mask=mask,
        cache=cache,
        max_new_tokens=16,
        do_sample=False,
        prefix_allowed_tokens_fn=allowed if forced else None,
    )
    return tokenizer.batch_decode(written[:, tokens.shape[1] :], skip_special_tokens=True)


def rewards(rows, forced):
    with precision:
        batches = (rows[start : start + TEST_BATCH] for start in range(0, len(rows), TEST_BATCH))
        replies = [reply for batch in batches for reply in answer(batch, forced)]
    return np.array(list(map(positions.reward, rows, replies)))


def fixed_order_rewards(train, test):
    """Those of a player who reads nothing, and takes the legal cell that did best in training."""
    gains, counts = Counter(), Counter()
    for row in train:
        low, high = min(row["values"].values()), max(row["values"].values())
        for move, value in row["values"].items():
            gains[move] += (value - low) / (high - low) - row["chance"]
            counts[move] += 1
    moves = (max(row["values"], key=lambda move: gains[move] / (counts[move] or 1)) for row in test)
    return np.array(list(map(positions.reward, test, moves)))


def score(gains, chance):
    """Rewards gained, as a share of the best moves' gain over chance, with a 95% margin."""
    room = 1 - chance
    share = gains.sum() / room.sum()
    error = stats.sem(gains - share * room) / room.mean()
    return share, error * stats.t.ppf(0.975, len(gains) - 1)


def report(label, result):
    print(f"{label:<44}{result[0]:6.2f} ± {result[1]:.2f}", flush=True)


def save_curve(curve, fixed_order):
    with (given.out / "curve.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("positions", "score", "margin"), *curve])
    seen, scores, margins = np.array(curve).T
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.errorbar(seen, scores, margins, marker="o", capsize=3, label="the model, 95% interval")
    axes.axhline(fixed_order, color="gray", linestyle="--", label="a fixed order of cells")
    axes.axhline(0, color="gray", linestyle=":", label="a random legal move")
    axes.set(xlabel="training positions seen", ylabel="score on test positions", ylim=(-0.2, 1))
    axes.legend(loc="upper left")
    figure.savefig(given.out / "curve.png", dpi=120)


train = draw("train", given.steps * BATCH)
random.Random(given.seed).shuffle(train)
# A position that came up twice would narrow the interval.
test = list({row["prompt"][-1]["content"]: row for row in draw("test", given.tests)}.values())
test.sort(key=lambda row: len(row["prompt"][-1]["content"]))  # For less padding.
chance = np.array([row["chance"] for row in test])
fixed_order = fixed_order_rewards(train, test)
print(f"Scores on {len(test)} test positions, with 95% intervals")
report("a fixed order of cells", score(fixed_order - chance, chance))
untrained = rewards(test, forced=True)
curve = [(0, *score(untrained - chance, chance))]
report("untrained, among legal moves", curve[0][1:])

model.get_input_embeddings().requires_grad_(False)
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4, betas=(0.9, 0.95), fused=True)
schedule = get_linear_schedule_with_warmup(optimizer, given.steps // 10, given.steps)
checkpoints = np.linspace(0, given.steps, CHECKPOINTS + 1).round()
for step in range(1, given.steps + 1):
    with precision:
        loss = reply_loss(train[(step - 1) * BATCH : step * BATCH])
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()
    if step in checkpoints:
        trained = rewards(test, forced=True)
        curve.append((step * BATCH, *score(trained - chance, chance)))
        report(f"after {step * BATCH} positions, among legal moves", curve[-1][1:])

report("  its lead over the untrained model", score(trained - untrained, chance))
report("  its lead over the fixed order", score(trained - fixed_order, chance))
report("trained, writing freely", score(rewards(test, forced=False) - chance, chance))
model.save_pretrained(given.out)
tokenizer.save_pretrained(given.out)
save_curve(curve, score(fixed_order - chance, chance)[0])
print(f"Wrote {given.out}, in {time.process_time() / 60:.1f} CPU minutes.")
