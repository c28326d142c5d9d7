"""A cache that is bounded in bytes, so that memory stays level whatever the size of the pages."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

# The key and the bookkeeping, so that tiny values cannot pile up without limit.
_ENTRY_BYTES = 500


class Cache(Generic[T]):
    """Drops the least recently used entries first. Safe to share between threads."""

    def __init__(self, max_bytes: int) -> None:
        self._room = self._max_bytes = max_bytes
        self._entries: OrderedDict[Hashable, tuple[T, int, float]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key not in self._entries:
                return None
            value, _, expires = self._entries[key]
            if expires <= time.monotonic():
                self._drop(key)
                return None
            self._entries.move_to_end(key)
            return value

    def put(self, key: Hashable, value: T, size: int, seconds: float = math.inf) -> None:
        size += _ENTRY_BYTES
        with self._lock:
            if key in self._entries:
                self._drop(key)
            if size > self._max_bytes or seconds <= 0:
                return
            self._entries[key] = (value, size, time.monotonic() + seconds)
            self._room -= size
            while self._room < 0:
                self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> None:
        self._room += self._entries.pop(key)[1]
