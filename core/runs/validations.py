"""A run's curves, for those who ask again and again. Each call reads only what the log has gained."""

import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from core.runs import log

Point = tuple[int, float]  # a step and a value


@dataclass
class _Followed:
    key: str | None  # of the training metric to follow; None for the validations
    cursor: log.Cursor = field(default_factory=log.Cursor)
    events: list[log.Event] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def catch_up(self, trainer_log: Path) -> "_Followed":
        with self.lock:
            while True:
                tail = log.read_new(trainer_log, self.cursor)
                events, points = ([], []) if tail.restarted else (self.events, self.points)
                if key := self.key:
                    self.points = [*points, *((one["current_steps"], one[key]) for one in tail.events if key in one)]
                else:
                    self.events = [*events, *filter(log.is_validation, tail.events)]
                self.cursor = tail.cursor
                if not tail.more:
                    return self


@lru_cache(256)
def _validations(_trainer_log: Path) -> _Followed:
    return _Followed(None)


@lru_cache(16)
def _training(_trainer_log: Path, key: str) -> _Followed:
    return _Followed(key)


def validations_in(trainer_log: Path) -> list[log.Event]:
    return _validations(trainer_log).catch_up(trainer_log).events


def training_curve(trainer_log: Path, key: str) -> list[Point]:
    """Each logged value of a training metric, such as `loss`."""
    return _training(trainer_log, key).catch_up(trainer_log).points
