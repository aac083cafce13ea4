"""What all models behind a server share: keys, and which failures are worth waiting out."""

import os
import re
import time
from abc import abstractmethod
from dataclasses import replace

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from llm_envs.core.errors import UsageError
from llm_envs.llm.config import ModelConfig
from llm_envs.llm.model import Completion, Model, ModelError, Request

# A server that has never answered is more likely mistyped than down.
_FIRST_CONTACT_SECONDS = 5.0
_SHOWN_CHARACTERS = 400
_LASTING_LIMIT = re.compile(r"insufficient_quota|per[ -]?day|\b[RT]PD\b", re.IGNORECASE)
_NO_SCHEMAS = re.compile(r"response_format|json_schema|structured output", re.IGNORECASE)
_backoff = wait_random_exponential(multiplier=0.5, max=30)


class Failure(Exception):
    """One call that brought no reply. A status of None means no response at all."""

    def __init__(self, detail: object, status: int | None, retry_after: float = 0.0) -> None:
        self.detail, self.status, self.retry_after = str(detail), status, retry_after

    @property
    def passing(self) -> bool:
        if self.status == 429:
            return not _LASTING_LIMIT.search(self.detail)
        return self.status is None or self.status in (200, 408, 409) or self.status >= 500


class ServedModel(Model):
    def __init__(self, config: ModelConfig, key_variable: str | None) -> None:
        self.config = config
        self.output = config.output or "legal_moves"
        self.key = _read_key(key_variable) if key_variable else None
        self._has_responded = False
        self._takes_schema = True

    @abstractmethod
    async def call(self, request: Request) -> Completion:
        """One attempt, which raises Failure."""

    async def complete(self, request: Request) -> Completion:
        failing_since: float | None = None

        def gives_up(state: RetryCallState) -> bool:
            nonlocal failing_since
            failing_since = failing_since or time.monotonic()
            patience = self.config.patience
            if not self._has_responded:
                patience = min(patience, _FIRST_CONTACT_SECONDS)
            waited = time.monotonic() - failing_since + state.upcoming_sleep
            return not _failure(state).passing or waited > patience

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Failure),
            wait=lambda state: _failure(state).retry_after + _backoff(state),
            stop=gives_up,
            reraise=True,
        )
        try:
            completion: Completion = await retrying(self._attempt, request)
        except Failure as failure:
            raise ModelError(self._explain(failure)) from None
        return completion

    async def _attempt(self, request: Request) -> Completion:
        if not self._takes_schema:
            request = replace(request, schema=None)
        started = time.monotonic()
        try:
            completion = await self.call(request)
        except Failure as failure:
            self._has_responded |= failure.status is not None
            refuses_schema = failure.status in (400, 422) and _NO_SCHEMAS.search(failure.detail)
            if refuses_schema and request.schema and not self.config.output:
                self._takes_schema = False
                return await self._attempt(request)
            raise
        self._has_responded = True
        seconds = time.monotonic() - started
        return replace(completion, seconds=seconds, constrained=request.schema is not None)

    def _explain(self, failure: Failure) -> str:
        if failure.status is None:
            cause = "could not be reached"
        elif failure.passing:
            cause = f"kept failing (HTTP {failure.status})"
        else:
            reasons = {401: "the key", 402: "for lack of credit", 429: "for a used-up quota"}
            cause = f"refused {reasons.get(failure.status, 'the request')} (HTTP {failure.status})"
        detail = failure.detail.replace(self.key, "[key]") if self.key else failure.detail
        where = f" at {self.config.base_url}" if self.config.base_url else ""
        name = f"{self.config.provider}:{self.config.model}"
        return f"{name}{where} {cause}: {detail[:_SHOWN_CHARACTERS]!r}"


def _failure(state: RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise UsageError(f"Set the environment variable {variable} to the API key.")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds a character that no API key has.")
    return key
