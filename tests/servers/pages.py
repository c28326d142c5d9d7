"""A site whose every reply a test writes itself."""

from aiohttp import web

from tests.servers.base import LoopbackServer


class Pages(LoopbackServer):
    def __init__(self):
        self.requests = []
        self._handlers = {}

    def route(self, path, handler):
        self._handlers[path] = handler
        return self.url + path

    def add(self, path, body=b"", content_type="text/html", status=200, **headers):
        async def handler(_):
            data = body.encode() if isinstance(body, str) else body
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            return web.Response(body=data, status=status, headers={"Content-Type": content_type, **named})

        return self.route(path, handler)

    async def handle(self, request):
        self.requests.append(request)
        handler = self._handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404)
