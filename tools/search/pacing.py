"""How often a service is asked, across all the runs of a process."""

import asyncio
import time

_FAILURES_BEFORE_REST = 3
_FIRST_REST_SECONDS = 30
_LONGEST_REST_SECONDS = 300


class Pacer:
    def __init__(self, seconds_between: float) -> None:
        self._seconds_between = seconds_between
        self._next_turn = 0.0
        self._failures = 0
        self._rest_seconds = 0
        self.rests_until = 0.0

    @property
    def wait(self) -> float:
        return max(0.0, self._next_turn - time.monotonic())

    @property
    def is_resting(self) -> bool:
        return self.rests_until > time.monotonic()

    async def take_turn(self) -> None:
        wait = self.wait
        self._next_turn = time.monotonic() + wait + self._seconds_between
        await asyncio.sleep(wait)

    def succeeded(self) -> None:
        self._failures = self._rest_seconds = 0
        self.rests_until = 0.0

    def failed(self, *, rest: bool, retry_after: float) -> None:
        self._failures += 1
        self._next_turn = max(self._next_turn, time.monotonic() + retry_after)
        if rest or self._failures >= _FAILURES_BEFORE_REST:
            # Requests that fail together are one failure, and do not each double the rest.
            if not self.is_resting:
                self._rest_seconds = min(_LONGEST_REST_SECONDS, 2 * self._rest_seconds or _FIRST_REST_SECONDS)
            self.rests_until = time.monotonic() + self._rest_seconds
