"""What the clients built on OpenAI's and Anthropic's SDKs share."""

import os
from abc import abstractmethod
from types import ModuleType
from typing import Any

import aiohttp
import httpx2

from llm_envs.llm.providers import PROVIDERS
from llm_envs.llm.served import CONNECT_SECONDS, HttpResponse, ServedModel


class SdkModel(ServedModel):
    """A model that is called through one of the two SDKs, which have the same interface."""

    sdk: ModuleType
    path: str
    connect_errors = (
        aiohttp.ClientConnectorError,
        aiohttp.ClientHttpProxyError,
        aiohttp.ConnectionTimeoutError,
        aiohttp.InvalidURL,
    )
    _client: Any = None

    @abstractmethod
    def new_client(self, **settings: Any) -> Any:
        """The SDK's client."""

    async def post(self, body: dict[str, Any]) -> HttpResponse:
        self._client = self._client or self.new_client(
            api_key=self.access.key or "none",
            base_url=self.access.url,
            max_retries=0,
            timeout=self.sdk.Timeout(None, connect=CONNECT_SECONDS),
            default_headers=self._headers(),
            # A redirect to another host loses the key, but would keep the user's own headers.
            http_client=self.sdk.DefaultAioHttpClient(follow_redirects=not self.access.headers),
        )
        try:
            # The plain post skips the SDK's walk over the request, which costs more than the call.
            response = await self._client.post(self.path, cast_to=httpx2.Response, body=body)
        except self.sdk.APIStatusError as error:
            response = error.response
        assert isinstance(response, httpx2.Response)
        return response

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    def _headers(self) -> dict[str, Any]:
        """The user's headers, less those that the SDK would take to any server unasked."""
        maker = PROVIDERS[self.sdk.__name__]
        url = self.access.url
        is_at_maker = maker.owns(url) or url == os.environ.get(maker.url_variable or "", "").strip()
        headers: dict[str, Any] = {}
        if not is_at_maker:
            exported = os.environ.get(f"{self.sdk.__name__.upper()}_CUSTOM_HEADERS", "")
            names = [line.partition(":")[0].strip() for line in exported.splitlines()]
            names += ["OpenAI-Organization", "OpenAI-Project"]
            headers = dict.fromkeys(filter(None, names), self.sdk.omit)
            headers = {name: no for name, no in headers.items() if name.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {self.access.key or 'none'}"
        return headers | self.access.headers
