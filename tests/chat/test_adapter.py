"""Chainlit's private parts are reached in one place, and an upgrade that moves them fails here first."""

import ast
import subprocess
import sys
from importlib.metadata import version

from tests.servers.app import ROOT, clean_environment

ADAPTER = "agent/frontends/chainlit_adapter.py"
REVIEWED = "2.12"
PUBLIC = {"chainlit", "chainlit.data.base", "chainlit.input_widget", "chainlit.types", "chainlit.user"}
PROBE = """
import inspect
from agent.frontends import chainlit_adapter as adapter
import chainlit.server

handlers = adapter.sio.handlers["/"]
events = "connect disconnect clear_session connection_successful client_message stop window_message"
for event in [*events.split(), "chat_settings_change"]:
    assert event in handlers, f"the socket event {event} is gone"
assert list(inspect.signature(handlers["connect"]).parameters) == ["sid", "environ", "auth"]
assert list(inspect.signature(chainlit.server.get_html_template).parameters) == ["root_path"]
source = "".join(inspect.getsource(kind) for kind in adapter.Session.__mro__[:-1])
for name in "socket_id environ user files thread_id thread_id_to_resume chat_settings chat_started".split():
    assert name in source, f"a session no longer has {name}"
callbacks = "on_chat_start on_chat_resume on_chat_end data_layer set_starter_categories"
logins = "password_auth_callback oauth_callback header_auth_callback"
adapter.set_callbacks(**dict.fromkeys(f"{callbacks} {logins}".split(), print))
"""


def test_chainlit_is_the_release_that_the_adapter_was_reviewed_for():
    assert version("chainlit").startswith(f"{REVIEWED}."), (
        f"Review {ADAPTER} against the new Chainlit, then raise REVIEWED."
    )


def test_the_private_parts_are_where_the_adapter_expects_them(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", PROBE], cwd=tmp_path, env=clean_environment({}), capture_output=True, text=True
    )
    assert done.returncode == 0, f"Chainlit has changed under {ADAPTER}: {done.stderr[-500:]}"


def test_only_the_adapter_imports_private_parts():
    importers = set()
    for path in (ROOT / "agent").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) else []
            if any(name.startswith("chainlit") and name not in PUBLIC for name in modules):
                importers.add(path.relative_to(ROOT).as_posix())
    assert importers == {ADAPTER}
