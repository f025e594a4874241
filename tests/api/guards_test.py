"""Who is answered, and the limits on a request. Every listener here is on loopback."""

import gzip
import json
import subprocess
from typing import Any

import openai
from scripted_model import END
from serving import CHAT, CLI, HELLO, ApiTest, Served, read_to_end, read_until

BODY = {"messages": HELLO}
LIMIT = 4 << 20


class Guards(ApiTest):
    def outcome(self, served: Served, body: Any = BODY, path: str = CHAT, **headers: str) -> tuple[int, str | None]:
        response, text = served.send("POST", path, body, {name.replace("_", "-"): v for name, v in headers.items()})
        return response.status, json.loads(text).get("error", {}).get("code")

    def test_another_address_needs_a_key(self) -> None:
        # The refusal comes before the model is opened, so nothing could listen even without it.
        for address in ("0.0.0.0", "::", "127.example"):
            result = subprocess.run([CLI, "serve", "missing.gguf", "--host", address], capture_output=True, env={})
            self.assertEqual(result.returncode, 1)
            self.assertIn(b"needs an API key", result.stderr)
        empty = subprocess.run([CLI, "serve", "missing.gguf", "--host", ""], capture_output=True, env={})
        self.assertEqual(empty.returncode, 2)

    def test_a_port_is_not_shared(self) -> None:
        with self.scripted([]) as served:
            assert isinstance(served.process.args, list)
            command = [*served.process.args[:3], "--port", str(served.port)]
            result = subprocess.run(command, capture_output=True, timeout=60)
            self.assertEqual(result.returncode, 1)
            self.assertIn(b"another program is using that port", result.stderr)

    def test_only_the_very_key_is_accepted(self) -> None:
        with self.scripted(["ok", END], key="secret") as served:
            self.assertEqual(served.chat().choices[0].message.content, "ok")
            for wrong in ("secre", "secrets", "secretsecret", "Secret"):
                self.assertRaises(openai.AuthenticationError, served.client.with_options(api_key=wrong).models.list)
            self.assertEqual(self.outcome(served), (401, "invalid_api_key"))

    def test_the_guards_cover_every_route_in_its_own_shape(self) -> None:
        def is_openai(error: Any, status: int) -> bool:
            return list(error["error"]) == ["message", "type", "param", "code"]

        def is_anthropic(error: Any, status: int) -> bool:
            types = {401: "authentication_error", 403: "permission_error", 413: "request_too_large"}
            return bool(error["type"] == "error" and error["error"]["type"] == types[status])

        def is_ollama(error: Any, status: int) -> bool:
            return isinstance(error["error"], str)

        def is_llama_cpp(error: Any, status: int) -> bool:
            return bool(error["error"]["code"] == status)

        routes = [
            (is_openai, "POST", "/v1/chat/completions /v1/completions /v1/responses /v1/embeddings /v1/rerank /rerank"),
            (is_openai, "GET", "/v1/models /v1/models/scripted /v1/responses/resp_1 /nowhere"),
            (is_openai, "DELETE", "/v1/responses/resp_1"),
            (is_anthropic, "POST", "/v1/messages /v1/messages/count_tokens"),
            (is_ollama, "POST", "/api/chat /api/generate /api/embed /api/embeddings /api/show"),
            (is_ollama, "GET", "/api/tags /api/ps /api/version / /api/nowhere"),
            (is_llama_cpp, "POST", "/completion /infill /tokenize /detokenize"),
            (is_llama_cpp, "GET", "/props /metrics"),
        ]
        key = {"x-api-key": "secret"}
        refusals: list[tuple[int, dict[str, str], bytes]] = [(401, {}, b""), (401, {"x-api-key": "secre"}, b"")]
        refusals += [(403, {**key, "Origin": "https://page.example"}, b""), (403, {**key, "Host": "page.example"}, b"")]
        with self.scripted(["ok", END], key="secret") as served:
            for has_shape, method, paths in routes:
                too_large = [(413, key, b"{}".ljust(LIMIT + 1))] if method == "POST" else []
                for path in paths.split():
                    for status, headers, body in refusals + too_large:
                        response, text = served.send(method, path, body, headers)
                        self.assertEqual(response.status, status, path)
                        self.assertTrue(has_shape(json.loads(text), status), (path, text))
            self.assertEqual(served.send("GET", "/props", None, key)[0].status, 200)
            self.assertEqual(served.json("/health"), {"status": "ok"})
            for headers in ({"Origin": "https://page.example"}, {"Host": "page.example"}):
                self.assertEqual(served.send("GET", "/health", None, headers)[0].status, 403)

    def test_a_key_is_not_url_decoded(self) -> None:
        with self.scripted(["ok", END], key="%41+%00%") as served:
            self.assertEqual(served.chat().choices[0].message.content, "ok")
            for wrong in ("A+%00%", "%2541+%2500%"):
                self.assertRaises(openai.AuthenticationError, served.client.with_options(api_key=wrong).models.list)
            self.assertEqual(
                served.send("GET", "/v1/models/%73cripted", None, {"Authorization": "Bearer %41+%00%"})[0].status, 200
            )

    def test_it_ends_cleanly_in_mid_request(self) -> None:
        with self.scripted([], "--context", "100000", max_position_embeddings=100_000) as served:
            with served.begin({**BODY, "stream": True, "temperature": 0}) as running:
                read_until(running, b'"content"', 3)
                served.process.terminate()
                self.assertNotIn(b"[DONE]", read_to_end(running))
            self.assertEqual(served.process.wait(timeout=30), 0)

    def test_web_pages_are_turned_away(self) -> None:
        with self.scripted(["ok", END]) as served:
            for origin in ("https://page.example", "null", "http://localhost:3000"):
                self.assertEqual(self.outcome(served, Origin=origin), (403, "origin_not_allowed"))
            for host in ("page.example", "localhost.page.example", "127.0.0.1.page.example:80", "192.0.2.1"):
                self.assertEqual(self.outcome(served, Host=host), (403, "host_not_allowed"))
            for host in ("localhost", f"LOCALHOST:{served.port}", "[::1]:80"):
                self.assertEqual(self.outcome(served, Host=host), (200, None))

            # The body of a request that was turned away is not taken for another request.
            inner = "GET /v1/models HTTP/1.1\r\nHost: localhost\r\n\r\n"
            outer = f"POST {CHAT} HTTP/1.1\r\nOrigin: https://page.example\r\nContent-Length: {len(inner)}\r\n\r\n"
            with served.connect() as connection:
                connection.sendall(outer.encode())
                self.assertIn(b" 403 ", read_until(connection, b"}}"))
                connection.sendall(inner.encode())
                self.assertEqual(connection.recv(100), b"")

    def test_allowed_origins_and_hosts_are_answered(self) -> None:
        options = ["--allow-origin", "https://page.example/", "--allow-host", "desk.example"]
        with self.scripted(["ok", END], *options, key="k") as served:
            asking = {"Origin": "https://page.example", "Access-Control-Request-Headers": "authorization"}
            response, _ = served.send("OPTIONS", CHAT, headers=asking)
            self.assertEqual(
                (response.status, response.headers["Access-Control-Allow-Headers"]), (204, "authorization")
            )
            response, _ = served.send(
                "POST", CHAT, BODY, {**asking, "Host": "desk.example:1", "Authorization": "Bearer k"}
            )
            self.assertEqual(
                (response.status, response.headers["Access-Control-Allow-Origin"]), (200, asking["Origin"])
            )
            self.assertEqual(self.outcome(served, Origin="https://page.example.net"), (403, "origin_not_allowed"))

    def test_a_request_over_a_limit_is_refused(self) -> None:
        def padded(size: int) -> bytes:
            return json.dumps(BODY).encode().ljust(size)

        def nested(depth: int) -> str:
            return json.dumps(BODY)[:-1] + ', "extra": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

        with self.scripted(["ok", END]) as served:
            self.assertEqual(self.outcome(served, padded(LIMIT)), (200, None))
            self.assertEqual(self.outcome(served, nested(64)), (200, None))
            too_large = (413, "request_too_large")
            self.assertEqual(self.outcome(served, padded(LIMIT + 1)), too_large)
            self.assertEqual(self.outcome(served, iter([padded(LIMIT)] * 13)), too_large)
            self.assertEqual(
                self.outcome(served, gzip.compress(padded(13 * LIMIT)), Content_Encoding="gzip"), too_large
            )
            wide = {**BODY, **{f"k{index}": 0 for index in range(1000)}}
            for body in (nested(65), nested(500_000), wide, {**BODY, "extra": [0] * 200_000}, "", "[]", "{", b'"\xff"'):
                self.assertEqual(self.outcome(served, body), (400, "invalid_json"))
            self.assertEqual(self.outcome(served, **{f"X{index}": "x" * 4000 for index in range(20)})[0], 400)

    def test_wrong_routes_are_refused_and_idle_headers_ignored(self) -> None:
        with self.scripted(["ok", END]) as served:
            self.assertEqual(self.outcome(served, path="/v1/audio/speech"), (404, "unknown_url"))
            self.assertEqual(self.outcome(served, path="/v1/models"), (405, "method_not_allowed"))
            self.assertEqual(self.outcome(served, {"prompt": [10**6]}, "/v1/completions"), (400, "invalid_prompt"))
            for kind in ("application/x-www-form-urlencoded", "multipart/form-data; boundary=a"):
                self.assertEqual(self.outcome(served, Content_Type=kind, Range="bytes=0-1"), (200, None))
