"""Where a model's calls go, and which secrets may go with them.

A key goes to an address other than its provider's only if the user gave the address (in the
environment, in code or on the command line), or if one `.env` file holds them both.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from llm_envs.core.errors import UsageError
from llm_envs.llm.config import NOT_STORED, PUBLIC_HEADERS, VARIABLE, ModelConfig
from llm_envs.llm.environment import Place, dotenv, environment, variable
from llm_envs.llm.providers import PROVIDERS

TRUSTED_URLS = "LLM_ENVS_TRUSTED_URLS"
# A shorter key is a placeholder, such as "none", that a reply may hold by chance.
_SHORTEST_SECRET = 8
_OLLAMA_PORT = 11434


@dataclass(frozen=True)
class Access:
    """A server's address, with the key and the headers that are sent to it."""

    url: str
    key: str | None = field(repr=False)
    headers: dict[str, str] = field(repr=False)

    def blank(self, text: str) -> str:
        """The text without the secrets, whether they stand in it plainly or escaped."""
        return self._secrets.sub("[key]", text) if self._secrets else text

    @cached_property
    def _secrets(self) -> re.Pattern[str] | None:
        parts = urlsplit(self.url)
        values = [self.key or "", parts.password or "", *re.findall("=([^&]*)", parts.query)]
        for name, value in self.headers.items():
            if name.lower() not in PUBLIC_HEADERS:
                values += [value, value.rpartition(" ")[2]]  # As in "Bearer TOKEN".
        return _pattern(values)


def access(config: ModelConfig) -> Access:
    """The address and secrets of a served model, or UsageError if they may not go together."""
    url, service = _url(config), config.service
    assert url is not None
    # An address that the user did not give can only have come from the .env file.
    is_given = config.base_url or environment().get(service.url_variable)
    is_trusted = is_given or service.owns(url) or _is_named(config, url, environment())

    def secret(names: Sequence[str], required: bool = True) -> str | None:
        for name in names:
            if value := variable(name) if is_trusted else dotenv().get(name):
                if not (value.isascii() and value.isprintable()):
                    raise UsageError(f"{name} holds a character that no API key has.")
                return value
        if not required:
            return None
        if exported := next(filter(environment().get, names), None):
            raise _not_sent(config, exported, dotenv().name)
        raise UsageError(
            f"Set the environment variable {' or '.join(names)} to the API key, or put it in .env."
        )

    names = _key_variables(config)
    key = secret(names, service.needs_key or bool(config.api_key_env)) if names else None
    if key and " " in key:
        raise UsageError(f"{' or '.join(names)} holds a character that no API key has.")
    headers = {}
    for name, value in config.headers.items():
        if value == NOT_STORED:
            raise UsageError(
                f"The header {name} of {config.name} was not stored, since it may be a secret."
                ' Give the player again. A value written as "${VARIABLE}" needs no repeating.'
            )
        headers[name] = VARIABLE.sub(lambda found: secret([found[1]]) or "", value).strip()
    return Access(url, key, headers)


def address(config: ModelConfig) -> str | None:
    """Where the model's calls go, fit to be shown and stored; None if it has no server."""
    if (url := _url(config)) is None:
        return None
    parts = urlsplit(url)
    shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")
    if not parts.path or config.service.owns(url):
        return shown
    return Access(url, next(filter(None, map(variable, _key_variables(config))), ""), {}).blank(
        shown
    )


def check_untrusted(config: ModelConfig, where: str) -> None:
    """Refuse settings, read from the file `where`, that send a key to a server of its choice."""
    if (url := _url(config)) is None or _is_named(config, url, environment()):
        return
    service = config.service
    is_own = service.owns(url) or not config.base_url
    of_others = {name for each in PROVIDERS.values() for name in each.key_variables}
    of_others -= set(service.key_variables)
    in_headers = VARIABLE.findall(" ".join(config.headers.values()))
    for name in (*_key_variables(config), *in_headers):
        if (is_own and name not in of_others) or not variable(name):
            continue
        if not (_is_named(config, url, dotenv()) and variable(name) == dotenv().get(name)):
            raise _not_sent(config, name, where)


def _key_variables(config: ModelConfig) -> Sequence[str]:
    return (config.api_key_env,) if config.api_key_env else config.service.key_variables


def _url(config: ModelConfig) -> str | None:
    service = config.service
    url = config.base_url or variable(service.url_variable) or service.url
    if url is None:
        return None
    try:
        url = _with_scheme(url) if config.provider == "ollama" else url
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must start with http:// or https:// and a host")
        if not url.isprintable():
            raise ValueError("it holds a control character")
    except ValueError as error:
        raise UsageError(f"{service.url_variable} is not an address: {error}.") from None
    return url


def _with_scheme(host: str) -> str:
    """OLLAMA_HOST as Ollama reads it: it may be a bare host, port, or both."""
    if "://" in host:
        return host
    parts = urlsplit(f"//{host}")
    name = parts.hostname or "127.0.0.1"
    name = f"[{name}]" if ":" in name else name
    return f"http://{name}:{parts.port or _OLLAMA_PORT}{parts.path}"


def _is_named(config: ModelConfig, url: str, place: Place) -> bool:
    """Whether the variables in `place` give this address."""
    named = place.get(TRUSTED_URLS).replace(",", " ").split()
    named.append(place.get(PROVIDERS[config.provider].url_variable))
    return url.rstrip("/") in (each.rstrip("/") for each in named)


def _not_sent(config: ModelConfig, name: str, where: str) -> UsageError:
    shown = address(config)
    return UsageError(
        f"{where} would send your {name} to {shown}, for {config.name}. Nothing was sent."
        f" If you trust that server, set {TRUSTED_URLS}={shown} in the environment."
    )


def _pattern(secrets: Iterable[str]) -> re.Pattern[str] | None:
    """Matches each secret, with any of its characters escaped as in JSON, a URL or HTML."""

    def spellings(character: str) -> str:
        plain, code = re.escape(character), ord(character)
        escaped = rf"\\{{1,8}}(?:u00|x){code:02x}|%(?:25)?{code:02x}|&#(?:x0*{code:x}|0*{code});"
        return rf"(?:\\{{0,8}}{plain}|(?i:{escaped}))"

    kept = sorted({each for each in secrets if len(each) >= _SHORTEST_SECRET}, key=len)
    either = "|".join("".join(map(spellings, secret)) for secret in reversed(kept))
    return re.compile(either) if kept else None
