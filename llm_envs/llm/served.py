"""What all models behind a server share: keys, quotas, and waiting out failures."""

import asyncio
import math
import time
from abc import abstractmethod
from dataclasses import replace
from urllib.parse import urlsplit

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from llm_envs.core.errors import UsageError
from llm_envs.llm.config import ModelConfig
from llm_envs.llm.environment import read_key, variable
from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Completion, Model, ModelError, NoSuchModel, Request
from llm_envs.llm.prices import with_cost
from llm_envs.llm.quota import quota_for

# A server that has never answered is more likely mistyped than down.
_FIRST_CONTACT_SECONDS = 5.0
_SHOWN_CHARACTERS = 400
# A shorter key is a placeholder, such as "none", that a reply may hold by chance.
_SHORTEST_SECRET = 8
_WIDEST_GAP = 0.003
_backoff = wait_random_exponential(multiplier=0.5, max=30)


class ServedModel(Model):
    def __init__(self, config: ModelConfig) -> None:
        service = config.service
        self.config = config
        self.output = config.output or service.output
        chosen = config.base_url or (service.url_variable and variable(service.url_variable))
        self.url = chosen or service.url
        try:
            urlsplit(f"//{str(self.url).rpartition('//')[2]}").port  # noqa: B018
        except ValueError as error:
            raise UsageError(f"{service.url_variable} is not an address: {error}.") from None
        names = (config.api_key_env,) if config.api_key_env else service.key_variables
        self.key = read_key(names) if names else None
        self._quota = quota_for(self.url, self.key)
        self._quota.limit(config.requests_per_minute, config.tokens_per_minute)
        self._has_responded = False
        self._takes_schema = True
        self._last_reply_at = self._next_start = -math.inf
        self._under_way, self._last_seconds = 0, 0.0
        self._last_reply_tokens, self._token_ratio = 0, 1.0

    @abstractmethod
    async def call(self, request: Request) -> Completion:
        """One attempt, which raises Failure."""

    async def complete(self, request: Request) -> Completion:
        failing_since: float | None = None

        def gives_up(state: RetryCallState) -> bool:
            nonlocal failing_since
            # While other calls get through, this one is only losing a race for the quota.
            failing_since = max(failing_since or time.monotonic(), self._last_reply_at)
            patience = self.config.patience
            if not self._has_responded:
                patience = min(patience, _FIRST_CONTACT_SECONDS)
            waited = time.monotonic() - failing_since + state.upcoming_sleep
            return not _failure(state).passing or waited > patience

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Failure),
            wait=lambda state: _failure(state).retry_after + _backoff(state),
            before_sleep=lambda state: self._quota.pause(_failure(state).retry_after),
            stop=gives_up,
            reraise=True,
        )
        self._under_way += 1
        try:
            await self._keep_apart()
            completion: Completion = await retrying(self._attempt, request)
        except Failure as failure:
            where = f" at {self.config.base_url}" if self.config.base_url else ""
            detail = self._without_key(failure.detail)[:_SHOWN_CHARACTERS]
            error = NoSuchModel if failure.is_wrong_name else ModelError
            raise error(f"{self.config.name}{where} {failure.cause}: {detail!r}") from None
        finally:
            self._under_way -= 1
        self._last_seconds = completion.seconds
        return with_cost(completion, self.config)

    async def _keep_apart(self) -> None:
        """Calls that start together return together, and each waits for the others' CPU time."""
        now = time.monotonic()
        start = max(now, self._next_start)
        self._next_start = start + min(_WIDEST_GAP, 0.7 * self._last_seconds / self._under_way)
        if start > now:
            await asyncio.sleep(start - now)

    async def _attempt(self, request: Request) -> Completion:
        if not self._takes_schema:
            request = replace(request, schema=None)
        expected = round(request.likely_tokens * self._token_ratio) + self._last_reply_tokens
        await self._quota.admit(expected)
        started = time.monotonic()
        try:
            completion = await self.call(request)
        except Failure as failure:
            self._has_responded |= failure.status is not None
            if failure.refuses_schema and request.schema and not self.config.output:
                self._takes_schema = False
                return await self._attempt(request)
            raise
        self._has_responded, self._last_reply_at = True, time.monotonic()
        if completion.input_tokens and completion.output_tokens:
            self._quota.correct(completion.input_tokens + completion.output_tokens - expected)
            self._last_reply_tokens = completion.output_tokens
            self._token_ratio = completion.input_tokens / request.likely_tokens
        return replace(
            completion,
            text=self._without_key(completion.text),
            reasoning=self._without_key(completion.reasoning),
            seconds=self._last_reply_at - started,
            constrained=request.schema is not None,
        )

    def _without_key(self, text: str) -> str:
        if self.key and len(self.key) >= _SHORTEST_SECRET:
            return text.replace(self.key, "[key]")
        return text


def _failure(state: RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure
