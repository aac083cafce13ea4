"""Lowering the cap on a reply to what a server has said that it accepts."""

import math
import re

from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Request

_LOWEST = 64
_NUMBER = r"(\d{1,9})"
# A limit on the prompt and the cap together: vLLM's context, Groq's and OpenAI's minute.
_ON_TOTAL = re.compile(
    rf"(?:maximum context length (?:is|of)|context length is only|max_model_len[=a-z_]*)"
    rf"\W*{_NUMBER}"
)
_PER_MINUTE = re.compile(rf"\(TPM\): Limit {_NUMBER}, (?:Used \d+, )?Requested {_NUMBER}")
_PROMPT = re.compile(
    rf"{_NUMBER} (?:in the messages|input tokens|of text input|tokens from the in)"
)
# A limit on the cap alone.
_ON_CAP = re.compile(
    rf"max_\w*tokens.{{0,80}}?(?:supports at most|less than or equal to|\d >)\W*{_NUMBER}"
)


class ReplyCap:
    """The limits that one model's server puts on a reply's cap."""

    def __init__(self, total: float | None = None) -> None:
        self._total = total or math.inf
        self._ceiling = math.inf
        self._token_ratio = 1.0

    def fit(self, request: Request, wanted: int) -> int:
        """The largest cap, up to `wanted`, that the server is likely to take with this prompt."""
        if self._total < math.inf:
            # A tenth is spare, since prompts differ in their tokens for each byte.
            room = self._total - 1.1 * self._token_ratio * request.likely_tokens
            wanted = min(wanted, max(_LOWEST, int(room)))
        return int(min(wanted, self._ceiling))

    def learn(self, failure: Failure, request: Request, cap: int) -> None:
        """Note any limit in the server's answer to a request that had this cap."""
        text = failure.detail.replace("\\u003e", ">")
        if found := _PER_MINUTE.search(text):
            total, prompt = int(found[1]), int(found[2]) - cap
            if prompt + cap <= total:  # It is only this minute that is used up.
                return
        elif found := _ON_TOTAL.search(text):
            counted = _PROMPT.search(text)
            total, prompt = int(found[1]), int(counted[1]) if counted else 0
        else:
            if (found := _ON_CAP.search(text)) and int(found[1]):
                self._ceiling = min(self._ceiling, int(found[1]))
            return
        if prompt >= total:  # No cap would do.
            return
        self._total = min(self._total, total)
        self._token_ratio = max(self._token_ratio, prompt / request.likely_tokens)
        # Some servers give no count of the prompt, or only a lower bound.
        while self.fit(request, cap) == cap > _LOWEST:
            self._token_ratio *= 1.5
