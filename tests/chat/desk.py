"""A Groundwire server with its stand-in web and model, and a client that speaks the chat's socket."""

import asyncio
import re
import uuid
from contextlib import ExitStack, asynccontextmanager

import httpx
import socketio

from tests.servers.app import App
from tests.servers.judge import honest_judge
from tests.servers.model import FakeModel, researcher
from tests.servers.web import FakeWeb

LENGTH = "The Karsund Bridge is 1,280 metres long"
# A page that is being left may poll once more on the socket that it has closed.
_LATE_POLL = re.compile("ERROR engineio.server ('Session is disconnected'|Invalid session) ")


def new_question():
    """One that no earlier test has left in the cache."""
    return f"How long is the Karsund Bridge? ({uuid.uuid4().hex[:8]})"


def pieces(blocks):
    for block in blocks:
        yield from block.get("pieces", ())
        yield from (piece for row in block.get("rows", ()) for cell in row for piece in cell)
        yield from pieces(block.get("blocks", ()))


def words_in(blocks):
    return "".join(piece["text"] for piece in pieces(blocks))


class Desk(ExitStack):
    def __init__(self, folder, command=None, **env):
        super().__init__()
        self._folder, self._command, self._env = folder, command, env

    def __enter__(self):
        with ExitStack() as stack:
            self.web, self.model = stack.enter_context(FakeWeb()), stack.enter_context(FakeModel())
            self.reset()
            env = {**self.web.env, **self.model.env, **self._env}
            self.app = stack.enter_context(App(self._folder, env, self._command))
            self.url = self.app.url
            self.push(stack.pop_all())
        return self

    def reset(self):
        self.model.script, self.model.requests, self.model.faults = [], [], []
        self.model.always = researcher(self.web.url)
        self.model.judge = honest_judge
        self.web.queries = []

    def assert_no_faults(self):
        assert not self.model.faults and not self.model.script
        errors = re.findall("ERROR (?:groundwire|asyncio|uvicorn|socketio|engineio).*", log := self.app.log)
        assert all(map(_LATE_POLL.match, errors)), log


class Person:
    """One browser's cookies. They are kept by hand, since httpx sends no Secure cookie over HTTP."""

    def __init__(self, url, **headers):
        self.url, self.headers, self.cookies = url, headers, {}
        self.call("GET", "/")

    def call(self, method, path, **options):
        reply = httpx.request(
            method,
            self.url + path,
            headers=self._headers,
            trust_env=False,
            verify=False,
            timeout=60,
            **options,
        )
        self.cookies |= dict(
            line.split(";")[0].split("=", 1) for line in reply.headers.get_list("set-cookie")
        )
        return reply

    def log_in(self, name, password):
        return self.call("POST", "/login", data={"username": name, "password": password})

    def list_chats(self, search=None, first=20, cursor=None):
        body = {"pagination": {"first": first, "cursor": cursor}, "filter": {"search": search}}
        return self.call("POST", "/project/threads", json=body)

    def chat_names(self, search=None):
        return [chat["name"] for chat in self.list_chats(search).json()["data"]]

    @asynccontextmanager
    async def tab(self, thread_id="", session_id=None):
        tab = Tab(self, session_id or str(uuid.uuid4()))
        auth = {"sessionId": tab.session_id, "threadId": thread_id, "clientType": "webapp"}
        try:
            await tab.socket.connect(
                self.url, self._headers, auth, ["websocket"], socketio_path="/ws/socket.io", wait_timeout=60
            )
            await tab.socket.emit("connection_successful")
            await tab.next("task_start")
            yield tab
        finally:
            await tab.socket.disconnect()
            await tab.socket.eio.disconnect()
            if tab.socket.eio.http:
                await tab.socket.eio.http.close()

    @property
    def _headers(self):
        return {**self.headers, "Cookie": "; ".join(map("=".join, self.cookies.items()))}


class Tab:
    def __init__(self, person, session_id):
        self.session_id, self.latest = session_id, {}
        # The last answer as the desk is given it, the last button offered, and every remark.
        self.view, self.offer, self.asides = None, None, []
        self._person, self._events = person, asyncio.Queue()
        self.socket = socketio.AsyncClient(reconnection=False, handle_sigint=False)
        self.socket.on("*", lambda event, payload: self._events.put_nowait((event, payload)))

    @property
    def thread_id(self):
        return self.latest["first_interaction"]["thread_id"]

    @property
    def downloads(self):
        return [link["url"] for link in self.view["downloads"]]

    async def next(self, wanted):
        async with asyncio.timeout(60):
            while True:
                event, self.latest[event] = await self._events.get()
                self._note(event, self.latest[event])
                if event == wanted:
                    return self.latest[event]

    def _note(self, event, payload):
        for element in (
            [payload] if event == "element" else payload["elements"] if event == "resume_thread" else []
        ):
            if element["name"] == "Desk":
                self.view = element["props"]
            elif element["name"] == "Offer":
                self.offer = element["props"]
        if event == "new_message" and payload["type"] == "system_message":
            self.asides.append(payload["output"])

    async def press(self):
        await self.socket.emit("window_message", self.offer["sent"])
        return await self.reply()

    def upload(self, name, content):
        return self._person.call(
            "POST", f"/project/file?session_id={self.session_id}", files={"file": (name, content)}
        )

    async def send(self, text, mode="ask", files=(), **fields):
        message = {"id": str(uuid.uuid4()), "output": text, "modes": {"mode": mode}, **fields}
        references = [self.upload(*file).json() for file in files]
        await self.socket.emit("client_message", {"message": message, "fileReferences": references})

    async def reply(self):
        while (message := await self.next("new_message"))["type"] != "assistant_message":
            pass
        await self.next("task_end")
        return message["output"] or " ".join([*self.view["warnings"], words_in(self.view["blocks"])])

    async def ask(self, *arguments, **fields):
        await self.send(*arguments, **fields)
        return await self.reply()

    async def set(self, **panel):
        await self.socket.call("chat_settings_change", panel)
