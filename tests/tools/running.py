"""What the tests that run parlor-cli with tools share."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

CLI = os.environ["PARLOR_CLI"]
HERE = Path(__file__).parent
Json = dict[str, Any]


def is_alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class ToolsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.record = self.folder / "record"
        self.file = self.folder / "mcp.json"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        self.environment = {**inherited, "HOME": str(self.folder)}

    def scripted(self, *options: str) -> Json:
        script = [str(HERE / "scripted_server.py"), "--record", str(self.record)]
        return {"command": sys.executable, "args": [*script, *options]}

    def configure(self, **servers: Json) -> None:
        self.file.write_text(json.dumps({"mcpServers": servers}))

    def recorded(self) -> list[Json]:
        return [json.loads(line) for line in self.record.read_text().splitlines()] if self.record.exists() else []

    def start(self, *command: object, **how: Any) -> "subprocess.Popen[str]":
        streams: Json = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **how}
        process = subprocess.Popen([str(word) for word in command], text=True, env=self.environment, **streams)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def listen(self, server: Json) -> str:
        """Starts a server that prints its URL."""
        process = self.start(server["command"], *server["args"], stderr=subprocess.DEVNULL)
        assert process.stdout
        url = process.stdout.readline().strip()
        self.assertRegex(url, "^http://127.0.0.1:")
        return url

    def cli(self, *arguments: object, status: int = 0, piped: str = "") -> "subprocess.CompletedProcess[str]":
        command = [CLI, *map(str, arguments)]
        done = subprocess.run(command, input=piped, capture_output=True, text=True, env=self.environment, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def listed(self) -> list[Json]:
        tools: list[Json] = json.loads(self.cli("tools", "--mcp", self.file, "--json").stdout)
        return tools

    def call(self, name: str, **arguments: object) -> str:
        return self.cli("tools", "--mcp", self.file, "--call", name, json.dumps(arguments)).stdout.removesuffix("\n")

    def failure(self, name: str, **arguments: object) -> str:
        return self.cli("tools", "--mcp", self.file, "--call", name, json.dumps(arguments), status=1).stderr

    def wait_until(self, condition: Callable[[], object]) -> None:
        end = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), end, "It did not come about")
            time.sleep(0.02)
