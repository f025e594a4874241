"""Starts parlor-cli serve on a free port of loopback, with a home of its own, and talks to it."""

import http.client
import json
import os
import socket
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlparse

import openai
from scripted_model import END, write_model

Json = dict[str, Any]

CLI = os.environ["PARLOR_CLI"]
CHAT = "/v1/chat/completions"
DATA = Path(__file__).parents[1] / "reference" / "data"
HELLO = [{"role": "user", "content": "Hello"}]

# The scripted model that has no script writes for minutes within this context.
ROOMY = ("--context", "500000")
ENDLESS = {"messages": HELLO, "ignore_eos": True}

# Sampling that leaves every token that is allowed its chance.
UNFILTERED: Json = {"temperature": 1, "top_p": 1, "extra_body": {"top_k": 0, "min_p": 0}}


class Served:
    def __init__(self, model: Path, *options: str, key: str | None = None) -> None:
        self._home = tempfile.TemporaryDirectory()
        self.library = Path(self._home.name, ".lmstudio/models/owner")
        environment = {"HOME": self._home.name, "OLLAMA_MODELS": self._home.name}
        environment |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        command = [CLI, "serve", str(model), "--port", "0", *options, *(["--api-key", key] if key else [])]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment)
        assert self.process.stdout
        url = self.process.stdout.readline().decode().strip()
        assert url, self.process.communicate()[1]
        self.port = urlparse(url).port or 0
        self.root = url.removesuffix("/v1")
        self.client = openai.OpenAI(
            base_url=url, api_key=key or "none", max_retries=0, http_client=openai.DefaultHttpxClient(trust_env=False)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()
        self.process.terminate()
        log = self.process.communicate(timeout=30)[1]
        self._home.cleanup()
        assert self.process.returncode == 0, log

    def chat(self, **fields: Any) -> Any:
        return self.client.chat.completions.create(**{"model": "any", "messages": HELLO, "temperature": 0, **fields})

    def complete(self, **fields: Any) -> Any:
        return self.client.completions.create(**{"model": "any", "prompt": "Hello", "temperature": 0, **fields})

    def streamed_chat(self, **fields: Any) -> Any:
        """As the client itself puts the chunks together."""
        with self.client.chat.completions.stream(
            **{"model": "any", "messages": HELLO, "temperature": 0, **fields}
        ) as s:
            s.until_done()
            return s.current_completion_snapshot

    def send(self, method: str, path: str, body: Any = None, headers: Json | None = None) -> tuple[Any, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            response = connection.getresponse()
            return response, response.read()
        finally:
            connection.close()

    def json(self, path: str, body: Json | None = None, status: int = 200) -> Any:
        response, text = self.send("GET" if body is None else "POST", path, body)
        assert response.status == status, (response.status, text)
        return json.loads(text)

    def metric(self, name: str) -> float:
        lines = self.send("GET", "/metrics")[1].decode().splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"llamacpp:{name} "))

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=120)

    def begin(self, body: Json, path: str = CHAT) -> socket.socket:
        """Sends a request, and leaves its response unread."""
        text = json.dumps(body).encode()
        connection = self.connect()
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(text)}\r\n\r\n".encode() + text
        )
        return connection

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def read_until(connection: socket.socket, text: bytes, count: int = 1) -> bytes:
    received = b""
    while received.count(text) < count:
        more = connection.recv(4096)
        assert more, received
        received += more
    return received


def events_in(stream: bytes) -> list[Any]:
    return [json.loads(line[6:]) for line in stream.decode().split("\n") if line.startswith("data: {")]


def read_to_end(connection: socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(65536), b""))


class ApiTest(unittest.TestCase):
    def scripted(self, script: Sequence[str | bytes], *options: str, key: str | None = None, **model: Any) -> Served:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()), "scripted")
        return Served(write_model(folder, script, **model), "--threads", "1", *options, key=key)

    def both_ways(self, served: Served, **fields: Any) -> Any:
        """The whole reply's choice, once the streamed one has been found to agree with it."""

        def essence(choice: Any) -> Any:
            message = choice.message
            calls = [(call.function.name, call.function.arguments) for call in message.tool_calls or []]
            odds = (
                [(entry.bytes, len(entry.top_logprobs)) for entry in choice.logprobs.content] if choice.logprobs else []
            )
            return message.content or "", getattr(message, "reasoning_content", None), calls, odds, choice.finish_reason

        whole = served.chat(**fields).choices[0]
        self.assertEqual(essence(served.streamed_chat(**fields).choices[0]), essence(whole))
        return whole

    def refusal(self, served: Served, **fields: Any) -> Any:
        """The error of a chat request, which must be a 400."""
        with self.assertRaises(openai.BadRequestError) as caught:
            served.chat(**fields)
        return caught.exception

    def assert_any_order_of_roles_reaches_the_prompt(self, template: str) -> None:
        roles = ["developer", "system", "user", "assistant", "system", "user"]
        with self.scripted(["ok", END], template=template) as served:

            def prompt_tokens(longer: int | None) -> int:
                messages = [{"role": role, "content": "ab" if i == longer else "a"} for i, role in enumerate(roles)]
                return int(served.chat(messages=messages).usage.prompt_tokens)

            self.assertEqual([prompt_tokens(index) - prompt_tokens(None) for index in range(6)], [1] * 6)
