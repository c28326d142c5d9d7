"""Python's garbage collector, tuned for programs that import a lot and keep it."""

import atexit
import gc


def collect_seldom() -> None:
    """Call before the heavy imports: at its usual pace the collector takes a quarter of their time."""
    gc.set_threshold(20_000, 10, 5)
    # Otherwise the interpreter searches everything for garbage as it exits.
    atexit.register(gc.freeze)
