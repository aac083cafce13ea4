"""A Hugging Face model in this process. Calls that wait together are generated as one batch."""

import asyncio
import os
import time
from dataclasses import dataclass
from typing import Any

from llm_envs.core.errors import needs_extra
from llm_envs.llm.config import ModelConfig
from llm_envs.llm.model import Completion, Model, ModelError, NoSuchModel, Request
from llm_envs.llm.prices import with_cost

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
with needs_extra("hf"):
    import llguidance
    import llguidance.hf
    import torch
    import transformers

# A whole batch waits for its longest reply, and small models ramble.
DEFAULT_MAX_TOKENS = 512
LONGEST_FIELD = 300
_GATHERING_SECONDS = 0.02


@dataclass
class _Waiting:
    request: Request
    reply: asyncio.Future[Completion]


class LocalModel(Model):
    """A Hugging Face model that runs in this process."""

    def __init__(self, config: ModelConfig) -> None:
        self.config = config
        self.output = config.output or "legal_moves"
        self._waiting: list[_Waiting] = []
        self._server: asyncio.Task[None] | None = None
        try:
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                config.model, padding_side="left"
            )
            self._network: Any = transformers.AutoModelForCausalLM.from_pretrained(
                config.model, dtype="auto" if torch.accelerator.is_available() else torch.float32
            )
        except (OSError, ValueError) as error:
            raise NoSuchModel(f"{config.name} cannot be loaded: {error}") from None
        self._tokenizer: Any = tokenizer
        if not self._tokenizer.chat_template:
            raise NoSuchModel(f"{config.name} has no chat template. Use an instruct model.")
        self._network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer)

    async def complete(self, request: Request) -> Completion:
        waiting = _Waiting(request, asyncio.get_running_loop().create_future())
        self._waiting.append(waiting)
        if self._server is None or self._server.done():
            self._server = asyncio.create_task(self._serve())
        return with_cost(await waiting.reply, self.config)

    async def _serve(self) -> None:
        while self._waiting:
            await asyncio.sleep(_GATHERING_SECONDS)
            batch, self._waiting = self._waiting, []
            try:
                replies = await asyncio.to_thread(self._generate, [each.request for each in batch])
            except Exception as error:
                for each in batch:
                    if not each.reply.cancelled():
                        each.reply.set_exception(ModelError(f"{self.config.name} failed: {error}"))
                continue
            for each, reply in zip(batch, replies, strict=True):
                if not each.reply.cancelled():
                    each.reply.set_result(reply)

    def _generate(self, requests: list[Request]) -> list[Completion]:
        started, config, tokenizer = time.monotonic(), self.config, self._tokenizer
        prompts = tokenizer.apply_chat_template(
            [request.messages for request in requests],
            add_generation_prompt=True,
            padding=True,
            return_tensors="pt",
            return_dict=True,
        ).to(self._network.device)
        width = prompts["input_ids"].shape[1]
        context = getattr(self._network.config, "max_position_embeddings", 2**31)
        if width >= context:
            raise ValueError(f"a prompt of {width:,} tokens exceeds its context of {context:,}")
        cap = config.max_tokens if "max_tokens" in config.model_fields_set else DEFAULT_MAX_TOKENS
        cap = min(cap, max(request.max_tokens or cap for request in requests))
        sampling: dict[str, Any] = {}
        if config.temperature == 0:
            sampling = {"do_sample": False, "temperature": None}
        elif given := config.model_dump(include={"temperature", "top_p"}, exclude_none=True):
            sampling = {"do_sample": True, **given}
        if config.seed is not None:
            torch.manual_seed(config.seed)
        rows = self._network.generate(
            **prompts,
            **sampling | config.extra_body,
            max_new_tokens=min(cap, context - width),
            pad_token_id=tokenizer.pad_token_id,
            logits_processor=[_Schemas(self._vocabulary, requests, width)],
        )[:, width:].tolist()
        ends = self._network.generation_config.eos_token_id
        ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id}
        replies = []
        for request, row, read in zip(requests, rows, prompts["attention_mask"], strict=True):
            end = next((place for place, token in enumerate(row) if token in ends), None)
            replies.append(
                Completion(
                    tokenizer.decode(row[:end]),
                    "cut_off" if end is None else "complete",
                    model=config.model,
                    input_tokens=int(read.sum()),
                    output_tokens=len(row) if end is None else end + 1,
                    seconds=time.monotonic() - started,
                    constrained=request.schema is not None,
                )
            )
        return replies


class _Schemas:
    """A logits processor that holds each row of a batch to its own schema."""

    def __init__(self, vocabulary: Any, requests: list[Request], width: int) -> None:
        self._width = width
        self._matchers = {
            row: llguidance.LLMatcher(vocabulary, _grammar(request.schema), log_level=0)
            for row, request in enumerate(requests)
            if request.schema
        }

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        for row, matcher in self._matchers.items():
            if tokens.shape[1] > self._width and not matcher.is_stopped():
                matcher.consume_token(int(tokens[row, -1]))
            bias = bytearray(matcher.compute_logit_bias().ljust(scores.shape[1], b"\0"))
            allowed = torch.frombuffer(bias, dtype=torch.uint8)[: scores.shape[1]]
            scores[row, allowed.to(scores.device) == 0] = -torch.inf
        return scores


def _grammar(schema: dict[str, Any]) -> str:
    bounded = {
        name: field if "enum" in field else field | {"maxLength": LONGEST_FIELD}
        for name, field in schema.get("properties", {}).items()
    }
    return llguidance.LLMatcher.grammar_from_json_schema(
        schema | {"properties": bounded},
        {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
    )
