"""Anthropic's native API. Its OpenAI-style one ignores schemas."""

import re
from typing import Any

import anthropic

from llm_envs.core.errors import UsageError
from llm_envs.llm.body import Body
from llm_envs.llm.caching import marked
from llm_envs.llm.config import ModelConfig
from llm_envs.llm.model import Completion, Ending, Request
from llm_envs.llm.sdk import SdkModel

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refused",
}
_EFFORTS = ("none", "low", "medium", "high", "xhigh", "max")
_THINKS_BY_DEFAULT = re.compile(r"claude-[a-z]+-[5-9]")
_ALWAYS_THINKS = re.compile(r"claude-(fable|mythos|(opus|sonnet)-5-[5-9]\b)")


class AnthropicModel(SdkModel):
    """A model at Anthropic, or at a server that speaks its messages API."""

    sdk = anthropic
    path = "/v1/messages"

    def __init__(self, config: ModelConfig) -> None:
        for setting in ("temperature", "top_p", "seed"):
            if getattr(config, setting) is not None:
                raise UsageError(
                    f"Anthropic's API takes no {setting}: remove it from {config.name}."
                )
        efforts = _EFFORTS[1:] if _ALWAYS_THINKS.match(config.model) else _EFFORTS
        if config.reasoning_effort not in (None, *efforts):
            raise UsageError(
                f"The reasoning_effort of {config.name} is one of {', '.join(efforts)},"
                f" not {config.reasoning_effort}."
            )
        super().__init__(config)

    def new_client(self, **settings: Any) -> anthropic.AsyncAnthropic:
        return anthropic.AsyncAnthropic(**settings, open_telemetry=False)

    def write(self, request: Request) -> dict[str, Any]:
        config, messages = self.config, marked(request, cache_control={"type": "ephemeral"})
        body: dict[str, Any] = {"model": config.model, "max_tokens": request.max_tokens}
        body["messages"] = [each for each in messages if each["role"] != "system"]
        for text in (each["content"] for each in messages if each["role"] == "system"):
            blocks = [{"type": "text", "text": text}] if isinstance(text, str) else text
            body.setdefault("system", []).extend(blocks)
        output: dict[str, Any] = {}
        if request.schema:
            output["format"] = {"type": "json_schema", "schema": request.schema}
        if config.reasoning_effort not in (None, "none"):
            output["effort"] = config.reasoning_effort
        if output:
            body["output_config"] = output
        if "thinking" in config.extra_body:
            return body
        if config.reasoning_effort == "none":
            body["thinking"] = {"type": "disabled"}
        elif _THINKS_BY_DEFAULT.match(config.model):
            # The thinking is billed either way, but its text is returned only on request.
            body["thinking"] = {"type": "adaptive", "display": "summarized"}
        return body

    def read(self, response: Body) -> Completion:
        blocks, stop = response["content"].items, response["stop_reason"].text
        text = response["content"].text + "".join(
            block["text"].text or block["input"].as_json for block in blocks
        )
        is_reply = isinstance(response["content"].value, list | str) or stop in _ENDINGS
        is_void = stop == "schema_enforcement_failed"
        usage = response["usage"]
        cached = usage["cache_read_input_tokens"].count or 0
        written = usage["cache_creation_input_tokens"].count or 0
        uncached = usage["input_tokens"].count
        return Completion(
            "" if is_void else text,
            _ENDINGS.get(stop, "complete") if is_reply else "lost",
            reasoning="".join(block["thinking"].text for block in blocks),
            model=response["model"].text,
            input_tokens=None if uncached is None else (uncached + cached + written or None),
            output_tokens=usage["output_tokens"].count,
            cached_tokens=cached,
            cache_write_tokens=written,
            reasoning_tokens=usage["output_tokens_details"]["thinking_tokens"].count,
            service_tier=usage["service_tier"].text,
            error=f"{stop}: {text}" if is_void else "",
        )
