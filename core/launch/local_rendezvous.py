"""A rendezvous for one machine that opens no port. Whoever reaches torchrun's own store can pose as a rank.

The agent keeps its store in memory, and the workers share one in a file of the run's.
"""

import os
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from torch.distributed import FileStore, HashStore, Store
from torch.distributed.constants import default_pg_timeout
from torch.distributed.elastic.rendezvous import (
    RendezvousInfo,
    RendezvousParameters,
    RendezvousStoreInfo,
    rendezvous_handler_registry,
)
from torch.distributed.elastic.rendezvous.static_tcp_rendezvous import StaticTCPRendezvous

from core.model.private.torch import replace_env_rendezvous

STORE_VARIABLE = "TUNEBOARD_RANKS_STORE"
_BACKEND = "tuneboard-local"
_ADDRESS = "127.0.0.1"
_TIMEOUT_SECONDS = 600


class _LocalRendezvous(StaticTCPRendezvous):
    def __init__(self, port: int, parameters: RendezvousParameters) -> None:
        super().__init__(_ADDRESS, port, 0, 1, parameters.run_id, _TIMEOUT_SECONDS)

    def get_backend(self) -> str:
        return _BACKEND

    def next_rendezvous(self) -> RendezvousInfo:
        """A world of one agent. Libraries expect `MASTER_ADDR` and `MASTER_PORT`, but nothing listens there."""
        return RendezvousInfo(HashStore(), 0, 1, RendezvousStoreInfo(self.master_addr, self.master_port))


def register_local_backend(port: int) -> str:
    """In the agent: make the rendezvous known to torchrun, and return its name."""
    rendezvous_handler_registry.register(_BACKEND, lambda parameters: _LocalRendezvous(port, parameters))
    return _BACKEND


def use_file_rendezvous() -> None:
    """In a worker: if the agent has named a file, make whichever library starts the process group use it."""
    if STORE_VARIABLE in os.environ:
        replace_env_rendezvous(_file_rendezvous)


def _file_rendezvous(url: str, timeout: timedelta = default_pg_timeout, **_: Any) -> Iterator[tuple[Store, int, int]]:
    store = FileStore(f"{os.environ[STORE_VARIABLE]}-{os.environ.get('TORCHELASTIC_RESTART_COUNT', '0')}")
    store.set_timeout(timeout)
    yield store, int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
