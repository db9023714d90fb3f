"""The address of an OpenAI-compatible endpoint, and which key of the environment may be sent to it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from core.network import is_loopback
from core.problems import Problem, UserError

OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_URL = "https://api.openai.com/v1"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_PLAIN_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f.]*:[0-9a-f:.]+")
_PLAIN_PATH = re.compile(r"[\w.~%:@+=,/-]*", re.ASCII)
_IN_VARIABLE = {".": "_", "-": "__", "_": "u", ":": "c"}  # Letters become capitals, so no two hosts share a name.


@dataclass(frozen=True)
class Endpoint:
    """A base URL. Two spellings of one address are equal."""

    scheme: str
    host: str
    port: int
    path: str

    @staticmethod
    def parse(url: str, field: str | None = None) -> "Endpoint":
        """Parse a base URL, or refuse it. No refusal repeats the URL, which may hold a key."""
        try:
            parts = urlsplit(url.strip())
            if "@" in parts.netloc or parts.query or parts.fragment:
                raise UserError(Problem("endpoint_url_secret", field))
            port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
        except ValueError:
            raise UserError(Problem("endpoint_url_bad", field)) from None
        host = parts.hostname or ""
        is_plain = _PLAIN_HOST.fullmatch(host) and _PLAIN_PATH.fullmatch(parts.path)
        if parts.scheme not in _DEFAULT_PORTS or not port or not is_plain:
            raise UserError(Problem("endpoint_url_bad", field))
        return Endpoint(parts.scheme, host, port, parts.path.rstrip("/").removesuffix("/chat/completions"))

    @property
    def address(self) -> str:
        """The host, with the port unless that is the scheme's own."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.address}"

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def is_local(self) -> bool:
        return is_loopback(self.host)

    @property
    def is_clear_text(self) -> bool:
        """Whether a request crosses a network unencrypted."""
        return self.scheme == "http" and not self.is_local

    @property
    def key_variable(self) -> str:
        """The variable for this endpoint's own key, such as `TUNEBOARD_KEY_OPENROUTER_AI`.

        One for clear text has another prefix, so that a key for HTTPS is never sent unencrypted.
        """
        prefix = "TUNEBOARD_HTTP_KEY" if self.is_clear_text else "TUNEBOARD_KEY"
        host = "".join(_IN_VARIABLE.get(character, character.upper()) for character in self.host)
        return f"{prefix}_{host}" + ("" if (self.scheme, self.port) == ("https", 443) else f"_{self.port}")

    @property
    def is_openais(self) -> bool:
        """Whether the `OPENAI_*` variables go here: to `OPENAI_BASE_URL`, or else to OpenAI, never in clear text."""
        with suppress(UserError):
            home = Endpoint.parse(os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL)
            return self.origin == home.origin and not self.is_clear_text
        return False

    def key_source(self) -> str | None:
        """The variable whose key is sent here, if any. Loopback is no exception: any account can listen there."""
        if _value(self.key_variable):
            return self.key_variable
        return OPENAI_KEY if self.is_openais and _value(OPENAI_KEY) else None

    def key(self) -> str | None:
        source = self.key_source()
        if source and not re.fullmatch(r"[!-~]+", _value(source)):  # An HTTP library's refusal would quote it.
            raise UserError(Problem("endpoint_key_malformed", variable=source))
        return _value(source) if source else None


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()
