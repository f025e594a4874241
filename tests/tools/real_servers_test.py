"""Servers that others wrote: the official SDK's, and two of the reference servers."""

import json
import os
import subprocess
from pathlib import Path

from running import HERE, Json, ToolsTest

BUILD = Path(os.environ["PARLOR_BUILD"])


def sdk(major: int, *form: str) -> Json:
    return {"command": str(BUILD / f"mcp{major}-venv/bin/python"), "args": [str(HERE / "sdk_server.py"), *form]}


class RealServers(ToolsTest):
    def check_sample(self, server: Json, revision: str) -> None:
        self.configure(sample=server)
        tools = self.listed()
        self.assertEqual([tool["name"] for tool in tools], ["add", "weather", "revision"])
        self.assertEqual((tools[0]["server"], tools[0]["description"]), ("sample", "Adds two numbers"))
        done = self.cli("tools", "--mcp", self.file, "--call", "revision", "{}")
        self.assertEqual(done.stdout, revision + "\n")
        self.assertEqual(self.call("add", first=10**30, second=1), str(10**30 + 1))
        if "url" in server:
            self.assertEqual(json.loads(self.call("weather", city=" 東京")), {"city": " 東京", "sky": "clear"})
            self.assertIn("second", self.failure("add", first=1))

    def test_the_sdk_over_standard_input_and_output(self) -> None:
        self.check_sample(sdk(1), "2025-11-25")
        self.check_sample(sdk(2), "2026-07-28")

    def test_the_sdk_over_http(self) -> None:
        for major, revision in ((1, "2025-11-25"), (2, "2026-07-28")):
            for form in ("json", "sse"):
                with self.subTest(major=major, form=form):
                    self.check_sample({"url": self.listen(sdk(major, form))}, revision)

    def test_the_old_transport_is_named(self) -> None:
        self.configure(old={"url": self.listen(sdk(1, "old"))})
        self.assertIn("HTTP+SSE", self.cli("tools", "--mcp", self.file, status=1).stderr)

    def test_the_time_server(self) -> None:
        self.configure(time={"command": str(BUILD / "mcp2-venv/bin/mcp-server-time")})
        self.assertEqual({tool["name"] for tool in self.listed()}, {"get_current_time", "convert_time"})
        result = self.call("convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo")
        self.assertIn("T21:00:00+09:00", json.loads(result)["target"]["datetime"])

    def test_the_git_server(self) -> None:
        author = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        for command in (["init", "-q"], [*author, "commit", "-q", "--allow-empty", "-m", "Plant the tulips"]):
            subprocess.run(["git", "-C", self.folder, *command], check=True, env=self.environment)
        self.configure(git={"command": str(BUILD / "mcp2-venv/bin/mcp-server-git")})
        self.assertIn("git_status", [tool["name"] for tool in self.listed()])
        self.assertIn("Plant the tulips", self.call("git_log", repo_path=str(self.folder)))
