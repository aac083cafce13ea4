"""OpenAI's chat API, at OpenAI or any compatible server."""

import re
from dataclasses import replace
from typing import Any

import openai

from llm_envs.core.errors import UsageError
from llm_envs.llm.body import Body
from llm_envs.llm.caching import marked
from llm_envs.llm.config import ModelConfig
from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Completion, Ending, Request
from llm_envs.llm.sdk import SdkModel

_OPTIONAL = {"temperature", "top_p", "seed", "reasoning_effort"}
_GPT_VERSION = re.compile(r"gpt-(\d)(?:\.(\d+))?\b")
_FIRST_WITH_BREAKPOINTS = (5, 6)


class OpenAIModel(SdkModel):
    """A model at a server that speaks OpenAI's chat API."""

    sdk = openai
    path = "/chat/completions"

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        if isinstance(config.reasoning_effort, bool):
            raise UsageError(f"The reasoning_effort of {config.name} is a word: none, low, high.")
        self._cap_field = config.service.cap_field
        version = _GPT_VERSION.match(config.model) if config.provider == "openai" else None
        self._takes_breakpoints = bool(
            version and (int(version[1]), int(version[2] or 0)) >= _FIRST_WITH_BREAKPOINTS
        )

    def new_client(self, **settings: Any) -> openai.AsyncOpenAI:
        return openai.AsyncOpenAI(**settings)

    def write(self, request: Request) -> dict[str, Any]:
        config = self.config
        optional = config.model_dump(include=_OPTIONAL, exclude_none=True)
        if request.schema:
            schema = {"name": "move", "strict": True, "schema": request.schema}
            optional["response_format"] = {"type": "json_schema", "json_schema": schema}
        body = {"model": config.model, "messages": request.messages, **optional}
        body[self._cap_field] = request.max_tokens
        if config.provider == "openrouter":
            if optional:  # Or it may route the call to a host that ignores them.
                body["provider"] = {"require_parameters": True}
            if config.model.startswith("anthropic/"):
                body["messages"] = marked(request, cache_control={"type": "ephemeral"})
        elif self._takes_breakpoints:
            # By default the whole prompt is written to the cache, at a premium, and never read.
            body["prompt_cache_options"] = {"mode": "explicit"}
            body["messages"] = marked(request, prompt_cache_breakpoint={"mode": "explicit"})
        return body

    def adapt(self, failure: Failure) -> None:
        if failure.status not in (400, 422):
            return
        if re.search(r"(?i)use \W*max_completion_tokens|max_tokens\W* is not supp", failure.detail):
            self._cap_field = "max_completion_tokens"
        if "prompt_cache" in failure.detail:
            self._takes_breakpoints = False

    def read(self, response: Body) -> Completion:
        choice = response["choices"][0]
        message, finish = choice["message"], choice["finish_reason"].text
        ending: Ending = "cut_off" if finish == "length" else "complete"
        if response["error"] or choice["error"] or finish == "error":
            ending = "lost"
        elif message["refusal"] or finish.startswith("content_filter"):
            ending = "refused"
        elif not (isinstance(message.value, dict) or finish):
            ending = "lost"
        reasoning = message["reasoning"].text or message["reasoning_content"].text
        text = message["refusal"].text or _content(message)
        # LM Studio applies a schema to a thinking model's thoughts, and leaves the content empty.
        if not text.strip() and isinstance(Body.parse(reasoning).value, dict):
            text, reasoning = reasoning, ""
        completion = Completion(
            text,
            ending,
            reasoning,
            response["model"].text,
            service_tier=response["service_tier"].text,
            host=response["provider"].text,
        )
        return _with_usage(completion, response["usage"])

    def read_error(self, failure: Failure) -> Completion | None:
        if "json_validate_failed" not in failure.detail:
            return super().read_error(failure)
        # Groq's way of saying that the model's output did not fit the schema.
        is_cut_off = "max completion tokens reached" in failure.detail.lower()
        return Completion("", "cut_off" if is_cut_off else "complete", error=failure.detail)


def _content(message: Body) -> str:
    """A message's text, followed by the arguments of any tool that it calls."""
    content = message["content"]
    parts = [part["text"].text for part in content.items if part["type"].text in ("", "text")]
    calls = [call["function"]["arguments"].as_json for call in message["tool_calls"].items]
    return "\n".join(filter(None, [content.as_json or "".join(parts), *calls]))


def _with_usage(completion: Completion, usage: Body) -> Completion:
    cost = usage["cost"].dollars
    # With the user's own key at the upstream host, OpenRouter's figure is only its fee.
    if usage["is_byok"] or cost == 0:
        upstream = usage["cost_details"]["upstream_inference_cost"].dollars
        if upstream or usage["is_byok"]:
            cost = upstream and upstream + (cost or 0)
    prompt, reply = usage["prompt_tokens"].count, usage["completion_tokens"].count
    if not prompt:  # Some servers that do not count give zeros.
        return replace(completion, cost=cost)
    # Gemini leaves thinking out of completion_tokens, but bills it.
    output = max(reply or 0, (usage["total_tokens"].count or 0) - prompt)
    thinking = usage["completion_tokens_details"]["reasoning_tokens"].count
    if thinking is None and reply is not None and output > reply:
        thinking = output - reply
    is_counted = output or (reply == 0 and not (completion.text or completion.reasoning))
    return replace(
        completion,
        cost=cost,
        input_tokens=prompt,
        output_tokens=output if is_counted else None,
        reasoning_tokens=thinking,
        cached_tokens=usage["prompt_tokens_details"]["cached_tokens"].count or 0,
        cache_write_tokens=usage["prompt_tokens_details"]["cache_write_tokens"].count or 0,
    )
