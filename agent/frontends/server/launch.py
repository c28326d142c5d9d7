"""`groundwire serve`: the server, from any directory and from a read-only install."""

import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn

from agent.frontends.server.environment import set_chainlit_root
from agent.settings import ConfigError, Settings

_CHAINLIT_FILES = (".chainlit/config.toml", "chainlit.md", "public")
_PACKAGED_FILES = Path(__file__).with_name("chainlit_root")
_CHECKOUT = Path(__file__).parents[3]
_SHUTDOWN_SECONDS = 3


class _Server(uvicorn.Server):
    on_ready: Callable[[], None]

    async def startup(self, sockets: Any = None) -> None:
        await super().startup(sockets)
        if self.started:
            self.on_ready()


def serve(settings: Settings, host: str, port: int, *, open_browser: bool) -> bool:
    """Serve until stopped. False if the server never started."""
    # Before anything else: a second server that failed only later would have resumed the first one's runs.
    listener = _listen(host, port)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"

    def announce() -> None:
        print(f"Groundwire is ready at {url}", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    # Chainlit writes into its root from the moment it is imported, so each process gets its own.
    with tempfile.TemporaryDirectory(prefix="groundwire-") as root:
        _copy_chainlit_files(Path(root))
        set_chainlit_root(root)
        from agent.frontends.chainlit_adapter import set_address
        from agent.frontends.server.assemble import assemble

        set_address(host, port)
        options: dict[str, Any] = {"log_config": None, "access_log": False, "proxy_headers": False}
        server = _Server(
            uvicorn.Config(assemble(settings), timeout_graceful_shutdown=_SHUTDOWN_SECONDS, **options)
        )
        server.on_ready = announce
        # Once it has shut down, uvicorn raises the signal again, which would skip removing the root.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        server.run([listener])
        return server.started


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise ConfigError(
            f"Cannot listen on {host} port {port} ({reason}). Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _copy_chainlit_files(root: Path) -> None:
    source = _PACKAGED_FILES if _PACKAGED_FILES.is_dir() else _CHECKOUT
    for name in _CHAINLIT_FILES:
        # File by file, since copying a folder would copy a read-only install's permissions too.
        for file in filter(Path.is_file, [source / name, *(source / name).rglob("*")]):
            target = root / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
