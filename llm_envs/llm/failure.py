"""A call that brought no reply: whether to try again, and when."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

_LASTING_LIMIT = re.compile(r"insufficient_quota|per[ -]?day|\b[RT]PD\b", re.IGNORECASE)
_NO_SCHEMAS = re.compile(
    r"response_format|json_schema|json mode|structured output|output.format"
    r"|handle the requested parameters",
    re.IGNORECASE,
)
# Gemini and Groq give the wait in the body, as in "23.5s", "1m2s" or "250ms".
_WAIT_IN_BODY = re.compile(
    r"(?:retry in|try again in|retryDelay\W+) ?((?:\d+(?:\.\d+)?(?:ms|[hms]))+)", re.IGNORECASE
)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_REASONS = {
    "the key": (401, re.compile(r"API_KEY_INVALID|API key not valid|valid API key")),
    "for lack of credit": (402, re.compile(r"insufficient_quota|credit balance")),
    "the model's name": (404, re.compile(r"not a valid model|model_not_found|decommissioned")),
}


class Failure(Exception):
    """A status of None means no response at all."""

    def __init__(
        self, detail: object, status: int | None, headers: Mapping[str, str] | None = None
    ) -> None:
        self.detail, self.status = str(detail), status
        self.retry_after = _wait_in_header(headers or {}) or _wait_in_body(self.detail)

    @property
    def passing(self) -> bool:
        if self.status == 429:
            return not _LASTING_LIMIT.search(self.detail)
        return self.status is None or self.status in (200, 408, 409, 498) or self.status >= 500

    @property
    def refuses_schema(self) -> bool:
        return self.status in (400, 404, 422) and bool(_NO_SCHEMAS.search(self.detail))

    @property
    def cause(self) -> str:
        if self.status is None:
            return "could not be reached"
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
    date = parsedate_tz(wait)
    return max(mktime_tz(date) - time.time(), 0.0) if date else 0.0


def _wait_in_body(body: str) -> float:
    found = _WAIT_IN_BODY.search(body)
    parts = re.findall(r"([\d.]+)(ms|[hms])", found[1].lower()) if found else []
    return sum(float(amount) * _SECONDS[unit] for amount, unit in parts)
