"""Logging to the console and a daily file, with keys hidden and each record on one line."""

import atexit
import logging
import queue
from logging.handlers import QueueHandler, QueueListener, TimedRotatingFileHandler

from agent.settings import Settings
from tools.text.plaintext import one_line, printable

_KEPT_FILES = 14
# These log whole requests, or every page that fails to parse.
_NOISY = ("alembic", "dbos", "ddgs", "httpcore", "httpx", "httpx2", "mcp", "openai", "primp")


class _SafeFormatter(logging.Formatter):
    def __init__(self, settings: Settings, *, tracebacks: bool) -> None:
        super().__init__()
        self._settings, self._tracebacks = settings, tracebacks

    def format(self, record: logging.LogRecord) -> str:
        text = f"{self.formatTime(record)} {record.levelname} {record.name} {one_line(record.getMessage())}"
        if record.exc_info and self._tracebacks:
            text += "\n  " + printable(self.formatException(record.exc_info)).replace("\n", "\n  ")
        return self._settings.redact(text)


class _Handoff(QueueHandler):
    def prepare(self, record: logging.LogRecord) -> logging.LogRecord:
        return record


def start_logging(settings: Settings, console_level: int) -> None:
    """Handlers write on their own thread, so a slow disk never stalls the event loop."""
    console = logging.StreamHandler()
    console.setLevel(console_level)
    console.setFormatter(_SafeFormatter(settings, tracebacks=console_level <= logging.INFO))
    handlers: list[logging.Handler] = [console]
    try:
        folder = settings.data_dir / "logs"
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(exist_ok=True)
        file = TimedRotatingFileHandler(
            folder / "groundwire.log", when="midnight", utc=True, backupCount=_KEPT_FILES, encoding="utf-8"
        )
        file.setFormatter(_SafeFormatter(settings, tracebacks=True))
        handlers.append(file)
    except OSError:
        pass  # The disk's state reaches the user as a warning on the result.
    logging.raiseExceptions = False
    records: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
    listener = QueueListener(records, *handlers, respect_handler_level=True)
    listener.start()
    atexit.register(listener.stop)
    logging.basicConfig(level=logging.WARNING, handlers=[_Handoff(records)], force=True)
    logging.getLogger("groundwire").setLevel(min(console_level, logging.INFO))
    for name in _NOISY:
        logging.getLogger(name).setLevel(logging.WARNING)
