"""Anthropic's native API. Its OpenAI-style one ignores schemas."""

import json
from typing import Any

import anthropic
from pydantic import BaseModel, ValidationError

from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Completion, Ending, Request
from llm_envs.llm.served import ServedModel

_ENDINGS: dict[str | None, Ending] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refused",
}


class _Block(BaseModel):
    text: str = ""
    thinking: str = ""


class _Usage(BaseModel):
    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Response(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    model: str = ""
    usage: _Usage


class AnthropicModel(ServedModel):
    _client: anthropic.AsyncAnthropic | None = None

    async def call(self, request: Request) -> Completion:
        try:
            text = await self._connected().post(
                "/v1/messages", cast_to=str, body=self._body(request)
            )
        except anthropic.APIStatusError as error:
            raise Failure(error.response.text, error.status_code, error.response.headers) from None
        except anthropic.APIConnectionError as error:
            raise Failure(error.__cause__ or error, None) from None
        try:
            response = _Response.model_validate(json.loads(text))
        except (json.JSONDecodeError, ValidationError):
            raise Failure(text, 200) from None
        usage = response.usage
        cached = usage.cache_read_input_tokens or 0
        return Completion(
            "".join(block.text for block in response.content),
            _ENDINGS.get(response.stop_reason, "complete"),
            reasoning="".join(block.thinking for block in response.content),
            model=response.model,
            input_tokens=usage.input_tokens + cached + (usage.cache_creation_input_tokens or 0),
            output_tokens=usage.output_tokens,
            cached_tokens=cached,
        )

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    def _connected(self) -> anthropic.AsyncAnthropic:
        if self._client is None:
            self._client = anthropic.AsyncAnthropic(
                api_key=self.key,
                base_url=self.url,
                max_retries=0,
                timeout=self.config.timeout,
                open_telemetry=False,
                http_client=anthropic.DefaultAioHttpClient(),
            )
        return self._client

    def _body(self, request: Request) -> dict[str, Any]:
        config = self.config
        body = config.model_dump(include={"model", "temperature"}, exclude_none=True)
        body["max_tokens"] = request.max_tokens or config.max_tokens
        body["messages"] = [each for each in request.messages if each["role"] != "system"]
        if request.messages[0]["role"] == "system":
            body["system"] = request.messages[0]["content"]
        output: dict[str, Any] = {}
        if request.schema:
            output["format"] = {"type": "json_schema", "schema": request.schema}
        if config.reasoning_effort:
            output["effort"] = config.reasoning_effort
        return body | ({"output_config": output} if output else {})
