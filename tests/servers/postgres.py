"""A throwaway PostgreSQL on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.servers.app import free_port


def find_programs():
    """The folder that holds initdb, which Debian keeps off the PATH."""
    on_path = [Path(found)] if (found := shutil.which("initdb")) else []
    candidates = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), *on_path]
    return candidates[0].parent if candidates else None


class Postgres:
    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="groundwire-pg-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        port = free_port()
        self._base = f"postgresql://tester@127.0.0.1:{port}"
        self._run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self._options = f"-p {port} -h 127.0.0.1 -k {self._folder} -c max_connections=200"
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", f"--log={self._folder}/log", f"--options={self._options}")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{self._base}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._base}/{name}"

    def _run(self, program, *arguments):
        command = [find_programs() / program, f"--pgdata={self._folder}/data", *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, capture_output=True, timeout=90
        )
