"""OpenAI's chat API, at OpenAI or any compatible server."""

import json
from dataclasses import replace
from typing import Any

import openai
from pydantic import BaseModel, ValidationError

from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Completion, Ending, Request
from llm_envs.llm.providers import PROVIDERS
from llm_envs.llm.served import ServedModel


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


class _PromptDetails(BaseModel):
    cached_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None
    cost: float | None = None


class _Error(BaseModel):
    code: int | str | None = None


class _Response(BaseModel):
    """The SDK does not check a response's shape, and a 200 may hold anything."""

    choices: list[_Choice] | None = None
    error: _Error | str | None = None
    model: str | None = None
    usage: _Usage | None = None


class OpenAIModel(ServedModel):
    _client: openai.AsyncOpenAI | None = None

    async def call(self, request: Request) -> Completion:
        try:
            # The plain post skips the SDK's walk over the request, which costs more than the call.
            text = await self._connected().post(
                "/chat/completions", cast_to=str, body=self._body(request)
            )
        except openai.APIStatusError as error:
            if "json_validate_failed" in error.response.text:
                return Completion("")  # Groq's way of saying that the model's output was bad.
            raise Failure(error.response.text, error.status_code, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise Failure(error.__cause__ or error, None) from None
        return _completion(text)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    def _connected(self) -> openai.AsyncOpenAI:
        if self._client is None:
            # The SDK would send the user's OpenAI account to any server.
            elsewhere = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
            at_openai = self.config.service is PROVIDERS["openai"]
            self._client = openai.AsyncOpenAI(
                api_key=self.key or "none",
                base_url=self.url,
                max_retries=0,
                timeout=self.config.timeout,
                default_headers=None if at_openai else elsewhere,  # type: ignore[arg-type]
                http_client=openai.DefaultAioHttpClient(),
            )
        return self._client

    def _body(self, request: Request) -> dict[str, Any]:
        config = self.config
        body = config.model_dump(
            include={"model", "temperature", "reasoning_effort"}, exclude_none=True
        )
        body["messages"] = request.messages
        body[config.service.cap_field] = request.max_tokens or config.max_tokens
        if request.schema:
            schema = {"name": "move", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
            if config.provider == "openrouter":
                # Or it may route the call to a host that ignores the schema.
                body["provider"] = {"require_parameters": True}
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
    completion = Completion(
        content, ending, message.reasoning or message.reasoning_content or "", response.model or ""
    )
    usage = response.usage or _Usage()
    if not usage.prompt_tokens:  # Some servers that do not count give zeros.
        return replace(completion, cost=usage.cost)
    return replace(
        completion,
        input_tokens=usage.prompt_tokens,
        # Some providers leave thinking out of completion_tokens, but bill it.
        output_tokens=max(
            usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens
        ),
        cached_tokens=(usage.prompt_tokens_details or _PromptDetails()).cached_tokens or 0,
        cost=usage.cost,
    )
