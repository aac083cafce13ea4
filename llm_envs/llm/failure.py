"""A request that brought no reply: what went wrong, and whether and when to try again."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from llm_envs.llm.body import Body
from llm_envs.llm.model import Completion


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NO_CREDIT = _words(
    r"insufficient_quota|credit balance|enforced_spend_limit_reached|credits are depleted"
    r"|prepayment credit|spend(ing)? cap"
)
_DAILY_LIMIT = _words(r"per[ -]?day|\b[RT]PD\b")
_NO_SCHEMAS = _words(
    r"response_format|json_schema|json mode|structured output|output.format"
    r"|handle the requested parameters"
)
_FILTERED = _words(
    r"invalid_prompt|content.?(policy|filter|management)|(bio|cyber)_policy|usage polic"
    r"|moderation|flagged|guardrail|prohibited.content|data_inspection_failed"
    r"|blocked.{0,40}(filter|policy|safety)"
)
_BAD_FIELD = _words(r"(unknown|unrecognized|unsupported) (request )?(parameter|argument|field)")
# Gemini and Groq give the wait in the body, as in "23.5s", "1m2s" or "250ms".
_WAIT_IN_BODY = _words(r"(?:retry in|try again in|retryDelay\W+) ?((?:\d+(?:\.\d+)?(?:ms|[hms]))+)")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_REASONS = {
    "the settings": (None, _words(r"handle the requested parameters")),
    "the key": (401, _words(r"API_KEY_INVALID|API key not valid|valid API key")),
    "for lack of credit": (402, _NO_CREDIT),
    "the model's name": (404, _words(r"not a valid model|model_not_found|decommissioned")),
}


class Failure(Exception):
    """A request that brought no reply. Its status is None if no response came at all."""

    def __init__(
        self,
        detail: object,
        status: int | None,
        headers: Mapping[str, str] | None = None,
        lost: Completion | None = None,
    ) -> None:
        self.detail, self.status = str(detail), status
        self.retry_after = _wait_in_header(headers or {}) or _wait_in_body(self.detail)
        self.lost = lost
        """What is known of the request, if the provider may bill for it."""
        self.timed_out = False
        self.corrected = False
        """Whether the client has changed what the server objected to."""

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed later."""
        if self.status == 429:
            return not (_NO_CREDIT.search(self.detail) or _DAILY_LIMIT.search(self.detail))
        if self.status == 402:
            return "in_flight_budget_exhausted" in self.detail
        return self.status is None or self.status in (200, 408, 409, 498) or self.status >= 500

    @property
    def refuses_schema(self) -> bool:
        return self.status in (400, 404, 422) and bool(_NO_SCHEMAS.search(self.detail))

    @property
    def is_filtered(self) -> bool:
        """Whether a content filter refused the prompt or the reply."""
        # A 200 may also hold the model's own words, or a filter's report that all is well.
        is_200 = self.status == 200
        text = Body.parse(self.detail)["error"].as_json if is_200 else self.detail
        is_error = is_200 or self.status in (400, 403, 451)
        return is_error and bool(_FILTERED.search(text)) and not _BAD_FIELD.search(text)

    @property
    def cause(self) -> str:
        if self.timed_out:
            return "timed out"
        if self.status is None:
            return "could not be reached"
        if self.status == 200:
            return "kept sending what is not a reply (HTTP 200)"
        if self.passing:
            return f"kept failing (HTTP {self.status})"
        named = (
            reason
            for reason, (status, words) in _REASONS.items()
            if self.status == status or words.search(self.detail)
        )
        reason = next(named, "for a used-up quota" if self.status == 429 else "the request")
        return f"refused {reason} (HTTP {self.status})"

    @property
    def is_wrong_name(self) -> bool:
        return "model's name" in self.cause


def _wait_in_header(headers: Mapping[str, str]) -> float:
    wait = headers.get("retry-after", "").strip()
    if wait.replace(".", "", 1).isdecimal():
        return float(wait)
    try:
        date = parsedate_tz(wait)
        return max(mktime_tz(date) - time.time(), 0.0) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0


def _wait_in_body(body: str) -> float:
    found = _WAIT_IN_BODY.search(body)
    parts = re.findall(r"([\d.]+)(ms|[hms])", found[1].lower()) if found else []
    return sum(float(amount) * _SECONDS[unit] for amount, unit in parts)
