"""The file of a shared dashboard's users. It holds hashes of their passwords and tokens, never the secrets."""

import hashlib
import hmac
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from itsdangerous import BadData, URLSafeTimedSerializer

from core.files import lock_file, write_json
from core.problems import Problem, UserError

SESSION_SECONDS = 14 * 24 * 3600
SHORTEST_PASSWORD = 8
_HASHER = PasswordHasher()


@dataclass(frozen=True)
class Users:
    """It is read at each question, so a change holds at once in a dashboard that is running."""

    path: Path

    def names(self) -> list[str]:
        return sorted(self._read()["users"])

    def set_password(self, name: str, password: str) -> None:
        """Adds the user if need be, and ends their sessions."""
        if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
            raise UserError(Problem("bad_user_name"))
        if len(password) < SHORTEST_PASSWORD:
            raise UserError(Problem("password_too_short", count=SHORTEST_PASSWORD))
        with self._changing() as users:
            users[name] = users.get(name, {}) | {"password": _HASHER.hash(password)}

    def new_token(self, name: str) -> str:
        """It takes the place of the user's earlier one."""
        token = f"tb_{secrets.token_urlsafe(32)}"
        with self._changing(name) as users:
            users[name]["token"] = _digest(token)
        return token

    def remove(self, name: str) -> None:
        with self._changing(name) as users:
            del users[name]

    def log_in(self, name: str, password: str) -> str | None:
        """Returns a session. An unknown name takes as long as a wrong password."""
        file = self._read()
        known = file["users"].get(name, {}).get("password")
        with suppress(VerificationError, InvalidHashError):
            if _HASHER.verify(known or _nobodys_hash(), password) and known:
                return URLSafeTimedSerializer(file["secret"]).dumps([name, _digest(known)])
        return None

    def of_session(self, session: str) -> str | None:
        file = self._read()
        with suppress(BadData):
            name, stamp = URLSafeTimedSerializer(file["secret"]).loads(session, SESSION_SECONDS)
            if name in file["users"] and stamp == _digest(file["users"][name]["password"]):
                return name
        return None

    def of_token(self, token: str) -> str | None:
        users = self._read()["users"].items()
        return next((name for name, user in users if hmac.compare_digest(user.get("token", ""), _digest(token))), None)

    def _read(self) -> dict[str, Any]:
        try:
            file = json.loads(self.path.read_bytes())
            return {"secret": str(file["secret"]), "users": dict(file["users"])}
        except (FileNotFoundError, IsADirectoryError, KeyError, TypeError, ValueError):
            raise UserError(Problem("users_unreadable", path=self.path)) from None

    @contextmanager
    def _changing(self, known: str | None = None) -> Iterator[dict[str, Any]]:
        mask = os.umask(0o077)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with lock_file(self.path.with_name(f".{self.path.name}.lock")):
                file: dict[str, Any] = (
                    self._read() if self.path.exists() else {"secret": secrets.token_urlsafe(32), "users": {}}
                )
                if known is not None and known not in file["users"]:
                    raise UserError(Problem("user_unknown", name=known, path=self.path))
                yield file["users"]
                write_json(self.path, file)
        finally:
            os.umask(mask)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@cache
def _nobodys_hash() -> str:
    return _HASHER.hash(secrets.token_hex())
