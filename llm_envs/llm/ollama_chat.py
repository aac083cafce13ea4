"""Ollama's native API. Its OpenAI-style one silently drops what exceeds the context."""

from json import JSONDecodeError
from typing import Any

import httpx
import ollama
from pydantic import ValidationError

from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Completion, Request
from llm_envs.llm.served import ServedModel


class _WholePromptClient(ollama.AsyncClient):
    """Has the server refuse a prompt that does not fit. The SDK has no argument for that."""

    async def _request_raw(self, *args: Any, json: dict[str, Any], **kwargs: Any) -> Any:
        whole = json | {"truncate": False}
        return await super()._request_raw(*args, json=whole, **kwargs)  # type: ignore[no-untyped-call]


class OllamaModel(ServedModel):
    _client: _WholePromptClient | None = None

    async def call(self, request: Request) -> Completion:
        config = self.config
        options = config.model_dump(include={"temperature", "num_ctx"}, exclude_none=True)
        effort: Any = config.reasoning_effort
        try:
            response = await self._connected().chat(
                config.model,
                request.messages,
                format=request.schema,
                think=False if effort == "none" else effort,
                options=options | {"num_predict": request.max_tokens or config.max_tokens},
            )
        except ollama.ResponseError as error:
            hint = ": raise the model's num_ctx" if "context length" in str(error.error) else ""
            raise Failure(f"{error.error}{hint}", error.status_code) from None
        except (ConnectionError, httpx.TransportError) as error:
            raise Failure(str(error) or type(error).__name__, None) from None
        except (JSONDecodeError, ValidationError) as error:
            raise Failure(error, 200) from None
        if not response.done:
            raise Failure("the server stopped before the reply was done", 200)
        return Completion(
            response.message.content or "",
            "cut_off" if response.done_reason == "length" else "complete",
            reasoning=response.message.thinking or "",
            model=response.model or "",
            input_tokens=response.prompt_eval_count,
            output_tokens=response.eval_count,
        )

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()  # type: ignore[no-untyped-call]

    def _connected(self) -> _WholePromptClient:
        if self._client is None:
            self._client = _WholePromptClient(
                self.url,
                timeout=self.config.timeout,
                headers={"authorization": f"Bearer {self.key}"} if self.key else None,
                limits=httpx.Limits(max_connections=None),
            )
        return self._client
