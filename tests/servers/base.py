"""A real HTTP server on loopback, on its own thread and event loop."""

import asyncio
import threading

from aiohttp import web


class LoopbackServer:
    """Subclasses implement `handle`. Use as a context manager."""

    # An SSL context makes it speak HTTPS.
    tls = None

    async def handle(self, request):
        raise NotImplementedError

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result(10)
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(10)
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=50_000_000)
        app.router.add_route("*", "/{path:.*}", self.handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048, ssl_context=self.tls).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"http{'s' * bool(self.tls)}://{self.address}"
