"""docs/recipes.md, with each recipe's own lines."""

import base64
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from mcp import ClientSession, StdioServerParameters, stdio_client
from openai import OpenAI

from tests.compat.site import QUESTION
from tests.servers.app import ROOT, clean_environment
from tests.servers.base import LoopbackServer

RECIPES = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
OPEN_WEBUI, CLAUDE_DESKTOP, SPACE = re.findall(r"```\w+\n(.*?)```", RECIPES, re.DOTALL)
PROGRAMS = Path(sys.executable).parent


def test_open_webui_lists_the_modes_and_streams_an_answer(site):
    address = urlsplit(re.search(r"OPENAI_API_BASE_URL=(\S+)", OPEN_WEBUI)[1])
    as_a_container = {"Host": address.netloc}
    with OpenAI(
        api_key=site.key, base_url=site.app.url + address.path, default_headers=as_a_container
    ) as api:
        assert "quick" in [model.id for model in api.models.list()]
        messages = [{"role": "user", "content": QUESTION}]
        stream = api.chat.completions.create(model="quick", messages=messages, stream=True)
        assert "1,280 metres" in "".join(
            part.choices[0].delta.content or "" for part in stream if part.choices
        )


async def test_claude_desktops_entry_starts_with_no_path(site, tmp_path):
    entry = json.loads(CLAUDE_DESKTOP)["mcpServers"]["groundwire"]
    env = entry["env"] | clean_environment({**site.env, "GROUNDWIRE_DATA_DIR": tmp_path, "PATH": ""})
    command = StdioServerParameters(
        command=str(PROGRAMS / "groundwire"), args=entry["args"], env=env, cwd=tmp_path
    )
    async with stdio_client(command) as streams, ClientSession(*streams) as session:
        await session.initialize()
        started = await session.call_tool("start_research", {"question": QUESTION})
        collected = await session.call_tool("collect_research", {"id": started.structuredContent["id"]})
    assert "1,280 metres" in collected.content[0].text


class Hub(LoopbackServer):
    def __init__(self):
        self.files, self._large = {}, {}

    async def handle(self, request):
        path, body = request.path, await request.read()
        if path.endswith("/repos/create"):
            return web.json_response({"url": f"{self.url}/spaces/your-name/groundwire"})
        if "/preupload/" in path:
            files = [
                {"path": file["path"], "shouldIgnore": False, "uploadMode": "lfs" if is_binary else "regular"}
                for file in json.loads(body)["files"]
                for is_binary in [b"\0" in base64.b64decode(file["sample"])]
            ]
            return web.json_response({"files": files})
        if path.endswith("/objects/batch"):
            upload = {"actions": {"upload": {"href": f"{self.url}/large"}}}
            return web.json_response({"objects": [each | upload for each in json.loads(body)["objects"]]})
        if path == "/large":
            self._large[hashlib.sha256(body).hexdigest()] = body
        return self._commit(body) if "/commit/" in path else web.json_response({})

    def _commit(self, body):
        for line in map(json.loads, body.splitlines()):
            file = line["value"]
            if line["key"] == "lfsFile":
                self.files[file["path"]] = self._large[file["oid"]]
            elif line["key"] == "file":
                self.files[file["path"]] = base64.b64decode(file["content"])
                if b"\0" in self.files[file["path"]]:
                    return web.json_response({"error": "Your push contains binary files."}, status=400)
        return web.json_response(
            {"commitUrl": f"{self.url}/spaces/your-name/groundwire/commit/1", "commitOid": "1"}
        )


def test_a_space_gets_the_fonts_and_its_settings_but_no_keys(tmp_path):
    font = next((ROOT / "agent" / "export" / "fonts").glob("*.ttf")).read_bytes()
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    (checkout / "font.ttf").write_bytes(font)
    (checkout / "README.md").write_text("# Groundwire\n")
    commit = (
        "git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a; echo A=b > .env"
    )
    with Hub() as hub:
        env = clean_environment(
            {"HOME": tmp_path, "TMPDIR": tmp_path, "HF_ENDPOINT": hub.url, "HF_TOKEN": "hf_a"}
        )
        # The stand-in speaks the Hub's older protocol for large files.
        env |= dict.fromkeys((f"HF_HUB_DISABLE_{name}" for name in ("XET", "UPDATE_CHECK", "TELEMETRY")), "1")
        env["PATH"] = f"{PROGRAMS}:{env['PATH']}"
        subprocess.run(["sh", "-ec", f"{commit}\n{SPACE}"], cwd=checkout, env=env, check=True, timeout=60)
    settings = b"---\ntitle: Groundwire\nsdk: docker\napp_port: 7860\n---\n"
    assert hub.files == {"font.ttf": font, "README.md": settings + b"# Groundwire\n"}
