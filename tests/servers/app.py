"""Groundwire itself, as the real command in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
API_KEY = "route-key-0123456789"
OTHER_API_KEY = "other-key-0123456789"
_INHERITED = ("PATH", "HOME", "TMPDIR", "SYSTEMROOT", "SSL_CERT_FILE")


def clean_environment(settings):
    """Nothing of the developer's own settings or keys."""
    kept = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {**kept, "PYTHONPATH": str(ROOT), **{name: str(value) for name, value in settings.items()}}


def groundwire(*arguments, env, cwd, stdin=b""):
    """Run a command to its end. `cwd` keeps a checkout's own .env out of it."""
    command = [sys.executable, "-m", "agent", *map(str, arguments)]
    done = subprocess.run(
        command, env=clean_environment(env), cwd=cwd, input=stdin, capture_output=True, timeout=90
    )
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, "the condition never held"
        # Ever less often, since asking takes the processor from the server that is being waited for.
        time.sleep(min(0.25, 0.03 + waited / 10))
    return value


class App:
    """`groundwire serve` on loopback. Set GROUNDWIRE_ALLOWED_HOSTS to make it behave as a public server."""

    def __init__(self, folder, env, command=None):
        self.folder = Path(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            "GROUNDWIRE_DATA_DIR": self.folder / "data",
            "GROUNDWIRE_API_KEY": f"{API_KEY},{OTHER_API_KEY}",
            **env,
        }
        self.command = command or [sys.executable, "-m", "agent", "serve"]
        self.http = httpx.Client(
            base_url=self.url, headers={"X-API-Key": API_KEY}, timeout=60, trust_env=False
        )
        self._log = self.folder / f"server-{self.port}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.http.close()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        # A killed server cannot remove its temporary files, so they go where the test's own do.
        env = clean_environment({"TMPDIR": self.folder, **self.env})
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "--port", str(self.port)], env=env, cwd=self.folder, stdout=log, stderr=log
            )
        wait_until(self._is_up, 90)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def submit(self, **body):
        reply = self.http.post("/api/runs", json=body)
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def run(self, run_id):
        return self.http.get(f"/api/runs/{run_id}").json()

    def ended(self, run_id):
        return wait_until(lambda: (run := self.run(run_id))["status"] not in ("queued", "running") and run)

    def _is_up(self):
        assert self.process.poll() is None, self.log
        try:
            return self.http.get("/api/health").status_code == 200
        except httpx.TransportError:
            return False
