"""How the dashboard is to be served, as the command line says."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Hosting:
    host: str
    port: int
    allow: list[Path]
    no_remote_code: bool
    open: bool
    users: Path | None
    max_upload: int  # in MiB
    tls_cert: Path | None
    tls_key: Path | None
