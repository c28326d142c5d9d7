"""A company's proxy. It wants a password, and leads every name to one server of the test's."""

import asyncio
import base64
from contextlib import suppress
from urllib.parse import urlsplit

PASSWORD = "p@ss-0123456789"
_CREDENTIALS = b"Basic " + base64.b64encode(f"staff:{PASSWORD}".encode())


class Proxy:
    """Use as an asynchronous context manager. `asked` lists the targets of the requests that it got."""

    def __init__(self, upstream):
        self.upstream, self.asked, self._writers = upstream, [], []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.url = f"http://staff:{PASSWORD.replace('@', '%40')}@{self.address}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for writer in self._writers:
            writer.close()

    async def _serve(self, reader, writer):
        self._writers.append(writer)
        first, _, headers = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
        method, target, _ = first.decode().split()
        self.asked.append(target)
        if _CREDENTIALS not in headers:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            writer.close()
            return
        onward_reader, onward = await asyncio.open_connection(*self.upstream.address.split(":"))
        self._writers.append(onward)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            path = urlsplit(target)._replace(scheme="", netloc="").geturl()
            onward.write(f"{method} {path} HTTP/1.1\r\nConnection: close\r\n".encode() + headers)
        await asyncio.gather(_relay(reader, onward), _relay(onward_reader, writer))


async def _relay(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65_536):
            writer.write(data)
    writer.close()
