"""What all models behind a server share: keys, quotas, and waiting out failures."""

import asyncio
import logging
import math
import time
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from llm_envs.llm.access import access, address
from llm_envs.llm.body import Body, merged
from llm_envs.llm.config import ModelConfig
from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Completion, Meter, Model, ModelError, NoSuchModel, Request, Send
from llm_envs.llm.prices import with_cost
from llm_envs.llm.quota import quota_for
from llm_envs.llm.reply_cap import ReplyCap

CONNECT_SECONDS = 30.0
# A server that has never answered is more likely mistyped than down.
_FIRST_CONTACT_SECONDS = 5.0
# How often one call may be bought in vain: for a timeout, or a 200 with no reply in it.
_MOST_LOST_REPLIES = 3
_GATEWAY_TIMEOUTS = (504, 524)
_SHOWN_CHARACTERS = 400
_STORED_CHARACTERS = 20_000
_WIDEST_GAP = 0.003
_backoff = wait_random_exponential(multiplier=0.5, max=30)
_log = logging.getLogger(__name__)


class HttpResponse(Protocol):
    @property
    def status_code(self) -> int: ...
    @property
    def text(self) -> str: ...
    @property
    def headers(self) -> Mapping[str, str]: ...


class ServedModel(Model):
    """A model behind an HTTP server. A subclass gives the dialect."""

    connect_errors: tuple[type[Exception], ...] = ()
    """What the HTTP library raises if a request never left this machine."""

    def __init__(self, config: ModelConfig) -> None:
        self.config, self.access, self.address = config, access(config), address(config)
        self.output = config.output or config.service.output
        self._quota = quota_for(self.access.url, self.access.key)
        self._quota.limit(config.requests_per_minute, config.tokens_per_minute)
        self._counts_cap = config.service.quota_counts_cap
        self._cap = ReplyCap(None if self._counts_cap == "never" else config.tokens_per_minute)
        self._has_responded = self._told_of_prose = False
        self._takes_schema = True
        self._last_reply_at = self._next_start = -math.inf
        self._under_way, self._last_seconds = 0, 0.0
        self._last_reply_tokens, self._token_ratio = 0, 1.0

    @abstractmethod
    def write(self, request: Request) -> dict[str, Any]:
        """The request's body, without the user's `extra_body`."""

    @abstractmethod
    async def post(self, body: dict[str, Any]) -> HttpResponse:
        """The server's response, whatever its status."""

    @abstractmethod
    def read(self, response: Body) -> Completion:
        """The reply in a 200's body. If there is none, its ending is `lost`."""

    def read_error(self, failure: Failure) -> Completion | None:
        """The reply that an error stands for, where the fault is the model's."""
        if not failure.is_filtered:
            return None
        counted = failure.lost or Completion("")
        return replace(counted, text="", ending="refused", error=failure.detail)

    def adapt(self, failure: Failure) -> None:
        """Write later requests without what the server has objected to."""

    async def complete(self, request: Request) -> Completion:
        return await self.complete_metered(request, _unmetered)

    async def complete_metered(self, request: Request, meter: Meter) -> Completion:
        failing_since: float | None = None
        lost_replies = 0

        def gives_up(state: RetryCallState) -> bool:
            nonlocal failing_since, lost_replies
            failure = _failure(state)
            lost_replies += bool(failure.lost and (failure.status or failure.timed_out))
            # While other calls get through, this one is only losing a race for the quota.
            failing_since = max(failing_since or time.monotonic(), self._last_reply_at)
            patience = self.config.patience
            if not self._has_responded:
                patience = min(patience, _FIRST_CONTACT_SECONDS)
            waited = time.monotonic() - failing_since + state.upcoming_sleep
            return not failure.passing or waited > patience or lost_replies >= _MOST_LOST_REPLIES

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Failure),
            wait=lambda state: _failure(state).retry_after + _backoff(state),
            before_sleep=lambda state: self._quota.pause(_failure(state).retry_after),
            stop=gives_up,
            reraise=True,
        )
        self._under_way += 1
        try:
            await self._stagger()
            completion: Completion = await retrying(self._attempt, request, meter)
        except Failure as failure:
            error = NoSuchModel if failure.is_wrong_name else ModelError
            detail = failure.detail[:_SHOWN_CHARACTERS]
            message = f"{self.config.name} at {self.address} {failure.cause}: {detail!r}"
            raise error(message) from None
        finally:
            self._under_way -= 1
        self._last_seconds = completion.seconds
        if request.schema and not completion.constrained and not self._told_of_prose:
            self._told_of_prose = True
            _log.warning("%s takes no JSON schema, so it is asked in prose.", self.config.name)
        return completion

    async def _stagger(self) -> None:
        """Space calls out. Those that start together end together, and queue for the CPU."""
        now = time.monotonic()
        start = max(now, self._next_start)
        self._next_start = start + min(_WIDEST_GAP, 0.7 * self._last_seconds / self._under_way)
        if start > now:
            await asyncio.sleep(start - now)

    async def _attempt(self, request: Request, meter: Meter) -> Completion:
        """Send the request when the quota allows, and again at once after each correction."""
        while True:
            fitted = self._fitted(request)
            reply = self._last_reply_tokens if self._counts_cap == "never" else fitted.max_tokens
            prompt = round(request.likely_tokens * self._token_ratio)
            admission = await self._quota.admit(prompt + (reply or 0))
            try:
                completion = await meter(fitted, self._send)
            except Failure as failure:
                if not failure.lost:
                    self._quota.correct(admission, 0)
                if failure.corrected:
                    continue
                raise
            if completion.input_tokens and completion.output_tokens:
                counted = reply if self._counts_cap == "always" else completion.output_tokens
                self._quota.correct(admission, completion.input_tokens + (counted or 0))
                self._last_reply_tokens = completion.output_tokens
                self._token_ratio = completion.input_tokens / request.likely_tokens
            return completion

    def _fitted(self, request: Request) -> Request:
        """The request with the schema and the cap that this server takes."""
        return replace(
            request,
            schema=request.schema if self._takes_schema else None,
            max_tokens=self._cap.fit(request, request.max_tokens or self.config.max_tokens),
        )

    async def _send(self, request: Request) -> Completion:
        """One request, which raises Failure if it brings no reply."""
        body, started = self.write(request), time.monotonic()

        def finished(completion: Completion) -> Completion:
            fields: dict[str, Any] = {
                name: self.access.blank(value)
                for name, value in vars(completion).items()
                if value and isinstance(value, str) and name != "ending"
            }
            fields["error"] = fields.get("error", "")[:_STORED_CHARACTERS]
            fields |= {"seconds": time.monotonic() - started, "constrained": bool(request.schema)}
            return with_cost(replace(completion, **fields), self.config)

        try:
            completion = await self._exchange(merged(body, self.config.extra_body))
        except Failure as failure:
            failure.detail = self.access.blank(failure.detail)
            if not (stand_in := self.read_error(failure)):
                if failure.lost:
                    failure.lost = finished(replace(failure.lost, error=failure.detail))
                else:
                    self._learn(failure, request)
                    failure.corrected = self.write(self._fitted(request)) != body
                raise
            completion = stand_in
        self._last_reply_at = time.monotonic()
        return finished(completion)

    async def _exchange(self, body: dict[str, Any]) -> Completion:
        lost = Completion("", "lost")
        try:
            async with asyncio.timeout(self.config.timeout):
                response = await self.post(body)
            status, text = response.status_code, response.text
        except TimeoutError:
            failure = Failure(f"no whole reply in {self.config.timeout:g} seconds", None, lost=lost)
            failure.timed_out = True
            raise failure from None
        except Exception as error:  # A broken response can surface as any of them.
            causes = _causes(error)
            was_sent = not any(isinstance(each, self.connect_errors) for each in causes)
            detail = str(causes[1 if len(causes) > 1 else 0]) or type(error).__name__
            raise Failure(detail, None, lost=lost if was_sent else None) from None
        self._has_responded = True
        if not 200 <= status < 300:
            may_be_billed = status in _GATEWAY_TIMEOUTS
            raise Failure(text, status, response.headers, lost if may_be_billed else None)
        parsed = Body.parse(text)
        completion = self.read(parsed)
        if completion.ending != "lost":
            return completion
        # OpenRouter has sent its 200 before it knows the outcome, and puts the status inside.
        code = (parsed["error"] or parsed["choices"][0]["error"])["code"].count or 0
        was_refused = 400 <= code < 500 and not completion.input_tokens
        status = code if 400 <= code < 600 else 200
        raise Failure(text, status, response.headers, None if was_refused else completion)

    def _learn(self, failure: Failure, request: Request) -> None:
        if failure.refuses_schema and not self.config.output:
            # If the same error comes without a schema, the schema was not its cause.
            self._takes_schema = request.schema is None and not self._told_of_prose
        self._cap.learn(failure, request, request.max_tokens or self.config.max_tokens)
        self.adapt(failure)


async def _unmetered(request: Request, send: Send) -> Completion:
    return await send(request)


def _causes(error: BaseException) -> list[BaseException]:
    return [error, *(_causes(error.__cause__) if error.__cause__ else ())]


def _failure(state: RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure
