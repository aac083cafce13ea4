"""OpenAI's chat API, at OpenAI or any compatible server."""

import json
import os
from typing import Any

import openai
from pydantic import BaseModel, ValidationError

from llm_envs.llm.config import ModelConfig
from llm_envs.llm.model import Completion, Ending, Request
from llm_envs.llm.served import Failure, ServedModel

_OPENAI = "https://api.openai.com/v1"


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0


class _Error(BaseModel):
    code: int | str | None = None


class _Response(BaseModel):
    """The SDK does not check a response's shape, and a 200 may hold anything."""

    choices: list[_Choice] | None = None
    error: _Error | str | None = None
    model: str | None = None
    usage: _Usage | None = None


class OpenAIModel(ServedModel):
    def __init__(self, config: ModelConfig) -> None:
        self._url = config.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI
        self._at_openai = self._url.rstrip("/") == _OPENAI
        # OpenAI's key must not go to whichever server a player names.
        own_key = "OPENAI_API_KEY" if self._at_openai or not config.base_url else None
        super().__init__(config, config.api_key_env or own_key)
        if self._at_openai:
            # OpenAI is slow to answer a schema that it has not seen before.
            self.output = config.output or "json"
        self._client: openai.AsyncOpenAI | None = None

    async def call(self, request: Request) -> Completion:
        try:
            # The plain post skips the SDK's walk over the request, which costs more than the call.
            text = await self._connected().post(
                "/chat/completions", cast_to=str, body=self._body(request)
            )
        except openai.APIStatusError as error:
            if "json_validate_failed" in error.response.text:
                return Completion("")  # Groq's way of saying that the model's output was bad.
            wait = error.response.headers.get("retry-after", "")
            seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else 0.0
            raise Failure(error.response.text, error.status_code, seconds) from None
        except openai.APIConnectionError as error:
            raise Failure(error.__cause__ or error, None) from None
        return _completion(text)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    def _connected(self) -> openai.AsyncOpenAI:
        if self._client is None:
            elsewhere = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
            self._client = openai.AsyncOpenAI(
                api_key=self.key or "none",
                base_url=self._url,
                max_retries=0,
                timeout=self.config.timeout,
                default_headers=None if self._at_openai else elsewhere,  # type: ignore[arg-type]
                http_client=openai.DefaultAioHttpClient(),
            )
        return self._client

    def _body(self, request: Request) -> dict[str, Any]:
        config = self.config
        body = config.model_dump(
            include={"model", "temperature", "reasoning_effort"}, exclude_none=True
        )
        body["messages"] = request.messages
        body["max_completion_tokens" if self._at_openai else "max_tokens"] = config.max_tokens
        if request.schema:
            schema = {"name": "move", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body


def _completion(text: str) -> Completion:
    try:
        # Python's parser, unlike pydantic's, takes half an emoji at the end of a cut-off reply.
        response = _Response.model_validate(json.loads(text))
    except (json.JSONDecodeError, ValidationError):
        raise Failure(text, 200) from None
    if response.error or not response.choices or response.choices[0].finish_reason == "error":
        code = response.error.code if isinstance(response.error, _Error) else None
        raise Failure(text, code if isinstance(code, int) and code >= 400 else 200)
    choice = response.choices[0]
    message = choice.message or _Message()
    ending: Ending = "cut_off" if choice.finish_reason == "length" else "complete"
    if message.refusal or (choice.finish_reason or "").startswith("content_filter"):
        ending = "refused"
    content = message.refusal or message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    usage = response.usage
    return Completion(
        content,
        ending,
        reasoning=message.reasoning or message.reasoning_content or "",
        model=response.model or "",
        input_tokens=usage.prompt_tokens if usage else None,
        # Some providers leave thinking out of completion_tokens, but bill it.
        output_tokens=(
            max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens)
            if usage
            else None
        ),
    )
