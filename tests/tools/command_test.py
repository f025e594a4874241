"""parlor-cli tools, and through it the client's dealings with servers that are odd or broken."""

import json
import signal
import socket
import subprocess
import sys

from running import CLI, HERE, Json, ToolsTest, is_alive


class OverStandardStreams(ToolsTest):
    def test_each_way_of_starting(self) -> None:
        for options in (["--modern"], ["--page", "1"], *(["--start", way] for way in ("banner", "silent", "strict"))):
            with self.subTest(options):
                self.configure(one=self.scripted("--tools", "echo,fail,chatter", *options))
                self.assertEqual([tool["name"] for tool in self.listed()], ["echo", "fail", "chatter"])

    def test_a_broken_server_spoils_no_other(self) -> None:
        broken: dict[str, tuple[Json, str]] = {
            "missing": ({"command": "no-such-program"}, '"no-such-program" was not found'),
            "joined": ({"command": "npx -y thing"}, 'belong in "args"'),
            "plain": ({"command": str(HERE / "running.py")}, "not a program"),
            "empty": ({}, 'needs a "command" or a "url"'),
            "unlisted": ({"command": "x", "args": "-y"}, '"args" must be a list'),
            "placeholder": ({"command": "x", "env": {"KEY": "${input:key}"}}, "placeholder ${input:key}"),
            "scheme": ({"url": "ftp://127.0.0.1/"}, "http://"),
            "folder": ({**self.scripted(), "cwd": "/no/such/folder"}, "/no/such/folder does not exist"),
            "crash": (self.scripted("--start", "crash"), "status 1. Its log may say why"),
            "pages": (self.scripted("--page", "0"), "more than 200 pages"),
            "many": (self.scripted("--tools", ",".join(f"t{index}" for index in range(1001))), "000 tools"),
            "babble": ({"command": "yes"}, "lines that are not MCP"),
        }
        self.configure(**{name: entry for name, (entry, _) in broken.items()}, good=self.scripted("--tools", "echo"))
        done = self.cli("tools", "--mcp", self.file, status=1)
        self.assertEqual(done.stdout, "echo (good)\n  Returns the text\n")
        self.assertIn("The log of crash ends: The token is missing", done.stderr)
        failures = [line for line in done.stderr.splitlines()[:-1] if not line.startswith("The log of")]
        for line, (name, (_, cause)) in zip(failures, broken.items(), strict=True):
            self.assertIn(f'"{name}" failed', line)
            self.assertIn(cause, line)
        self.assertEqual(self.call("echo", text="still here"), "still here")

    def test_names_are_fit_and_unique(self) -> None:
        self.configure(a=self.scripted("--tools", "echo,calculate,x.y," + "z" * 99), b=self.scripted("--tools", "echo"))
        self.assertEqual([tool["name"] for tool in self.listed()], ["a_echo", "a_calculate", "x_y", "z" * 64, "b_echo"])
        self.call("x_y")
        self.assertEqual(self.recorded(), [{"name": "x.y", "arguments": {}}])
        self.assertIn('No server has a tool named "echo"', self.failure("echo"))

    def test_arguments_arrive_as_they_were(self) -> None:
        self.configure(one=self.scripted())
        given = {"text": "é\n😀\u2028", "big": 10**400 + 1, "list": [2**64, None]}
        self.cli("tools", "--mcp", self.file, "--call", "echo", json.dumps(given, indent=1, ensure_ascii=False))
        for bad in ("[1]", '{"a": 1', '{}, "name": "crash"'):
            self.assertIn("arguments", self.cli("tools", "--mcp", self.file, "--call", "echo", bad, status=1).stderr)
        self.assertEqual(self.recorded(), [{"name": "echo", "arguments": given}])
        self.cli("tools", "--call", "echo", status=2)

    def test_the_kinds_of_result(self) -> None:
        self.configure(one=self.scripted())
        content = [
            {"type": "text", "text": "Text"},
            {"type": "audio", "mimeType": "audio/wav", "data": "AAAA"},
            {"type": "resource", "resource": {"uri": "file:///a", "text": "Inside"}},
            {"type": "resource", "resource": {"uri": "file:///b", "blob": "AAAA"}},
            {"type": "resource_link", "uri": "file:///c", "name": "c"},
        ]
        self.assertEqual(
            self.call("result", content=content, structuredContent={"z": 1, "a": 2}).splitlines(),
            ["Text", "[Left out: audio, audio/wav]", "[Resource: file:///a]", "Inside"]
            + ["[Left out: a file, file:///b]", "[Link: c, file:///c]", '{"z":1,"a":2}'],
        )
        repeated = [{"type": "text", "text": '{"z": 1}'}]
        self.assertEqual(self.call("result", content=repeated, structuredContent={"z": 1}), '{"z": 1}')
        self.assertIn("not a picture", self.call("result", content=[{"type": "image", "data": "AAAA"}]))
        self.assertEqual(self.call("picture"), "A red picture\n[A picture of 8 by 4 pixels]")
        self.assertEqual(self.call("chatter"), "done")
        self.assertIn("No such city", self.failure("fail"))
        self.assertIn("more input", self.failure("result", resultType="input_required", requestState="x"))
        as_json = json.loads(self.cli("tools", "--mcp", self.file, "--json", "--call", "picture", "{}").stdout)
        self.assertEqual((as_json["text"], as_json["is_error"]), ("A red picture", False))
        self.assertRegex(as_json["pictures"][0], "^data:image/png;base64,iVBOR")

    def test_the_servers_requests(self) -> None:
        for server in (self.scripted(), {"url": self.listen(self.scripted("--http"))}):
            self.configure(one=server)
            self.assertEqual(json.loads(self.call("ask", method="ping"))["result"], {})
            self.assertEqual(json.loads(self.call("ask", method="elicitation/create"))["result"], {"action": "decline"})
            for method in ("sampling/createMessage", "roots/list"):
                self.assertEqual(json.loads(self.call("ask", method=method))["error"]["code"], -32601)

    def test_a_server_gets_its_own_variables_and_no_shell(self) -> None:
        program = self.folder / ".local/bin/my-python"
        program.parent.mkdir(parents=True)
        program.symlink_to(sys.executable)
        self.environment |= {"HF_TOKEN": "secret", "PATH": "/usr/bin"}
        entry = self.scripted("$HOME; *", "~/notes")
        self.configure(one={**entry, "command": "my-python", "env": {"KEY": "é", "PORT": 80}, "cwd": "~/.local"})
        about = json.loads(self.call("about"))
        self.assertNotIn("HF_TOKEN", about["environment"])
        self.assertLessEqual({"KEY": "é", "PORT": "80", "HOME": str(self.folder)}.items(), about["environment"].items())
        self.assertEqual(about["arguments"][-2:], ["$HOME; *", f"{self.folder}/notes"])
        self.assertEqual(about["folder"], f"{self.folder}/.local")

    def test_no_process_outlives_the_command(self) -> None:
        self.configure(one=self.scripted("--start", "stubborn"))
        pids = [json.loads(self.call("about"))["pid"], int(self.call("spawn"))]
        self.wait_until(lambda: not any(map(is_alive, pids)))

    def test_nor_a_kill_during_a_call(self) -> None:
        pids = self.folder / "pids"
        server = self.scripted("--start", "stubborn")
        wrapper = ["-c", f'sleep 600 & echo $$ $! >{pids}; exec "$@"', "sh", server["command"], *server["args"]]
        self.configure(one={"command": "sh", "args": wrapper})
        process = self.start(CLI, "tools", "--mcp", self.file, "--call", "hang", "{}")
        self.wait_until(self.recorded)
        family = [int(pid) for pid in pids.read_text().split()]
        self.assertEqual([is_alive(pid) for pid in family], [True, True])
        process.kill()
        self.wait_until(lambda: not any(map(is_alive, family)))
        self.listed()
        self.assertEqual(len(self.recorded()), 1)

    def test_ctrl_c_cancels(self) -> None:
        for server in (self.scripted(), {"url": self.listen(self.scripted("--http"))}):
            self.configure(one=server)
            self.record.unlink(missing_ok=True)
            process = self.start(CLI, "tools", "--mcp", self.file, "--call", "hang", "{}", stderr=subprocess.PIPE)
            self.wait_until(self.recorded)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(30), 130)
            self.wait_until(lambda: any("cancelled" in entry for entry in self.recorded()))

    def test_the_file(self) -> None:
        self.assertIn("No server is set up", self.cli("tools").stderr)
        self.assertIn("mcp.json cannot be read", self.cli("tools", "--mcp", self.file, status=1).stderr)
        text = json.dumps({"mcpServers": {"one": self.scripted("--tools", "echo")}}, indent=2)
        usual = self.folder / ".config/parlor/mcp.json"
        usual.parent.mkdir(parents=True)
        for encoding in ("utf-8-sig", "utf-16"):
            usual.write_text(text, encoding, newline="\r\n")
            self.assertIn("echo (one)", self.cli("tools").stdout)
        self.assertIn("echo (one)", self.cli("tools", "--mcp", "-", piped=text).stdout)
        self.file.write_text('{"mcpServers": {\n"one": {"env": {"KEY": "secret\\q"}}}}')
        refusal = self.cli("tools", "--mcp", self.file, status=1).stderr
        self.assertRegex(refusal, "mcp.json is not valid JSON.*line 2")
        self.assertNotIn("secret", refusal)


class OverHttp(ToolsTest):
    def setUp(self) -> None:
        super().setUp()
        self.base = self.listen(self.scripted("--http")).removesuffix("/mcp")
        self.configure(web={"url": self.base + "/moved", "headers": {"Authorization": "Bearer secret"}})

    def test_a_session_has_its_headers_and_is_ended(self) -> None:
        headers = json.loads(self.call("about"))["headers"]
        self.assertEqual((headers["authorization"], headers["mcp-protocol-version"]), ("Bearer secret", "2025-06-18"))
        self.assertEqual(self.recorded()[-1], {"deleted": True})

    def test_a_stream_is_resumed(self) -> None:
        self.assertEqual(self.call("resume"), "resumed")

    def test_a_call_is_not_sent_again_when_its_connection_drops(self) -> None:
        self.assertIn("no answer", self.failure("crash"))
        self.assertEqual([entry["name"] for entry in self.recorded() if "name" in entry], ["crash"])

    def test_each_refusal_has_its_cause_and_no_secret(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as other, socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            for url, cause in {
                f"{self.base}/locked?key=secret": "OAuth",
                f"{self.base}/old": "HTTP+SSE",
                f"{self.base}/page": "not valid JSON",
                f"{self.base}/nothing?key=secret": "HTTP 404",
                f"{self.base}/away?http://127.0.0.1:{other.getsockname()[1]}/mcp": "redirects to",
                f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/?key=secret": "refused",
            }.items():
                with self.subTest(url):
                    self.configure(web={"url": url, "headers": {"X-Key": "secret"}})
                    refusal = self.cli("tools", "-v", "--mcp", self.file, status=1).stderr
                    self.assertIn(cause, refusal)
                    self.assertNotIn("secret", refusal)
            other.setblocking(False)
            self.assertRaises(BlockingIOError, other.accept)
