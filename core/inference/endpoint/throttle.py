"""How many requests may be in flight, and when the next may leave."""

import random
import time

FIRST_DELAY_SECONDS = 1.0
_LONGEST_DELAY_SECONDS = 60.0


def backoff(tries: int) -> float:
    """The seconds to wait after so many failures in a row: exponential, with jitter."""
    return min(FIRST_DELAY_SECONDS * 2 ** (tries - 1), _LONGEST_DELAY_SECONDS) * random.uniform(0.75, 1)


class Throttle:
    """The first request goes alone, so that a wrong key or argument is sent once.

    A 429 pauses all requests and halves their number, which each round of answers then raises by one.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._window = 1.0
        self._was_slowed = False
        self._slowed_at = 0.0
        self._resume_at = 0.0
        self.pauses = 0  # since the last answer

    def allows(self, in_flight: int) -> bool:
        return in_flight < int(self._window) and time.monotonic() >= self._resume_at

    def speed_up(self) -> None:
        self.pauses = 0
        self._window = min(self._window + 1 / self._window, self._most) if self._was_slowed else self._most

    def slow_down(self, sent_at: float, seconds: float | None) -> float:
        """Returns the pause. Requests that were in flight together count as one."""
        now = time.monotonic()
        if sent_at >= self._slowed_at:
            self._window = max(self._window / 2, 1)
            self._was_slowed = True
            self._slowed_at = now
            self.pauses += 1
        # Even "Retry-After: 0" must not use up the tries in a moment.
        pause = max(seconds or 0, backoff(max(self.pauses, 1)))
        self._resume_at = max(self._resume_at, now + pause)
        return pause
