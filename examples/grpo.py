"""Train a language model on hold'em with TRL's GRPO. Needs `pip install ".[trl]"`.

    python examples/grpo.py --steps 3

The sizes are small enough for a CPU. They show that it runs; learning takes far more.
"""

import argparse
import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from llm_envs.wrappers.grpo import grpo_arguments

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=3)
parser.add_argument("--group", type=int, default=4, help="games on each deal")
parser.add_argument("--out", default="trained/grpo")
given = parser.parse_args()

model = AutoModelForCausalLM.from_pretrained(given.model, dtype=torch.float32)
tokenizer = AutoTokenizer.from_pretrained(given.model)

# So small a model cannot keep to JSON. It is given the start of each reply, and stopped at the
# quote that closes its move.
REPLY_START = "My move: '"
closing = [tokenizer.encode(text, add_special_tokens=False)[0] for text in ("'", "'.", "',")]
usual_end = model.generation_config.eos_token_id
model.generation_config.eos_token_id = closing

gpu = torch.cuda.is_available()
config = GRPOConfig(
    output_dir=given.out,
    max_steps=given.steps,
    num_generations=given.group,
    per_device_train_batch_size=given.group,
    max_completion_length=8,
    learning_rate=1e-5,
    logging_steps=1,
    save_strategy="no",
    report_to="none",
    use_cpu=not gpu,
    bf16=gpu,
    activation_checkpointing=False,
)
game = grpo_arguments("holdem", opponents="equity", reply_start=REPLY_START)
trainer = GRPOTrainer(model, processing_class=tokenizer, args=config, **game)
trainer.train()
model.generation_config.eos_token_id = usual_end
trainer.save_model()
