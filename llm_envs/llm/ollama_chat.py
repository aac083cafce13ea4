"""Ollama's native API. Its OpenAI-style one silently drops what exceeds the context.

Ollama's SDK cannot send `truncate` or `shift`, so this posts the request itself.
"""

from typing import Any

import httpx2

from llm_envs.llm.body import Body
from llm_envs.llm.config import ModelConfig
from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Completion, Ending, Request
from llm_envs.llm.served import CONNECT_SECONDS, HttpResponse, ServedModel

_OPTIONS = {"temperature", "top_p", "seed", "num_ctx"}
_SWITCHES = {"none": False, "false": False, "off": False, "true": True, "on": True}


class OllamaModel(ServedModel):
    """A model that Ollama serves."""

    connect_errors = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
    _client: httpx2.AsyncClient | None = None

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._think = _SWITCHES.get(str(config.reasoning_effort).lower(), config.reasoning_effort)

    def write(self, request: Request) -> dict[str, Any]:
        options = self.config.model_dump(include=_OPTIONS, exclude_none=True)
        body = {
            "model": self.config.model,
            "messages": request.messages,
            "options": options | {"num_predict": request.max_tokens},
            "stream": False,
            # Either would drop the start of the prompt, which holds the rules, from a full context.
            "truncate": False,
            "shift": False,
        }
        if request.schema:
            body["format"] = request.schema
        if self.config.reasoning_effort is not None:
            body["think"] = self._think
        return body

    async def post(self, body: dict[str, Any]) -> HttpResponse:
        key = {"authorization": f"Bearer {self.access.key}"} if self.access.key else {}
        self._client = self._client or httpx2.AsyncClient(
            base_url=self.access.url,
            headers=key | {name.lower(): value for name, value in self.access.headers.items()},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
            follow_redirects=not self.access.headers,
        )
        return await self._client.post("/api/chat", json=body)

    def adapt(self, failure: Failure) -> None:
        if "think value" in failure.detail and "not supported" in failure.detail:
            self._think = True  # Only some models have levels of thinking.
        if "context length" in failure.detail:
            failure.detail += ": raise the model's num_ctx"

    def read(self, response: Body) -> Completion:
        message = response["message"]
        calls = [call["function"]["arguments"].as_json for call in message["tool_calls"].items]
        ending: Ending = "cut_off" if response["done_reason"].text == "length" else "complete"
        return Completion(
            "\n".join(filter(None, [message["content"].text, *calls])),
            ending if response["done"] else "lost",
            reasoning=message["thinking"].text,
            model=response["model"].text,
            input_tokens=response["prompt_eval_count"].count,
            output_tokens=response["eval_count"].count,
        )

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()
