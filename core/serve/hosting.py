"""How the dashboard is to be served, as the command line says."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Hosting:
    host: str
    port: int
    allow: list[Path]
    allow_remote_code: bool
    no_remote_code: bool
    open: bool
    users: Path | None
    max_upload: int  # in MiB
    max_uploads_total: int  # in MiB
    tls_cert: Path | None
    tls_key: Path | None
    no_tls: bool
    root_path: str
    trusted_host: list[str]
    framed: bool
    endpoint: list[str]
