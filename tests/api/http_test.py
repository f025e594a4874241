"""HTTP itself: the ways that clients send a request, and clients that are slow or silent."""

import gzip
import json
import socket
import time
import zlib
from select import select

from scripted_model import END
from serving import CHAT, HELLO, ApiTest, Served, read_to_end, read_until

BODY = json.dumps({"messages": HELLO}).encode()
POST = f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\n".encode()
MODELS = b"GET /v1/models HTTP/1.1\r\nHost: localhost\r\n"


def exchange(served: Served, request: bytes) -> tuple[int, bytes]:
    """The status, and the body as it was sent."""
    with served.connect() as connection:
        connection.sendall(request)
        head, _, body = read_to_end(connection).partition(b"\r\n\r\n")
    return int(head.split()[1]), body


class Http(ApiTest):
    def test_a_body_may_be_chunked_or_compressed(self) -> None:
        with self.scripted(["ok", END]) as served:
            for body, headers in (
                (iter([BODY[:7], BODY[7:]]), {}),
                (gzip.compress(BODY), {"Content-Encoding": "gzip"}),
                (zlib.compress(BODY), {"Content-Encoding": "Deflate"}),
                (BODY, {"Content-Encoding": "UTF-8"}),
            ):
                _, text = served.send("POST", CHAT, body, headers)
                self.assertEqual(json.loads(text)["choices"][0]["message"]["content"], "ok")

    def test_a_body_that_cannot_be_unpacked_is_refused(self) -> None:
        with self.scripted(["ok", END]) as served:
            for encoding, status in (("gzip", 400), ("compress", 415)):
                response, text = served.send("POST", CHAT, gzip.compress(BODY)[:-9], {"Content-Encoding": encoding})
                self.assertEqual(response.status, status)
                self.assertIn(encoding, json.loads(text)["error"]["message"])

    def test_a_client_that_asks_first_is_told_to_send_its_body(self) -> None:
        with self.scripted(["ok", END]) as served, served.connect() as connection:
            connection.sendall(POST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(BODY))
            self.assertEqual(read_until(connection, b"\r\n\r\n"), b"HTTP/1.1 100 Continue\r\n\r\n")
            connection.sendall(BODY)
            self.assertIn(b'"content":"ok"', read_to_end(connection))

    def test_a_request_may_come_a_byte_at_a_time(self) -> None:
        request = POST + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY)
        with self.scripted(["ok", END]) as served, served.connect() as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for byte in request:
                connection.sendall(bytes([byte]))
                time.sleep(0.002)
            self.assertIn(b'"content":"ok"', read_to_end(connection))

    def test_a_query_is_no_part_of_the_path(self) -> None:
        with self.scripted([]) as served:
            self.assertEqual(json.loads(served.send("GET", "/v1/models/scripted?a=/b")[1])["id"], "scripted")

    def test_the_response_to_head_has_no_body(self) -> None:
        with self.scripted([]) as served:
            self.assertEqual(exchange(served, b"HEAD /v1/models HTTP/1.1\r\n\r\n"), (405, b""))

    def test_a_stream_has_no_chunks_for_an_old_client(self) -> None:
        body = json.dumps({"messages": HELLO, "stream": True}).encode()
        with self.scripted(["ok", END]) as served:
            _, events = exchange(
                served, POST.replace(b"1.1", b"1.0") + b"Content-Length: %d\r\n\r\n" % len(body) + body
            )
            self.assertRegex(events, rb"\A(data: \{.*\}\n\n|: keep-alive\n\n)+data: \[DONE\]\n\n\Z")

    def test_headers_may_fill_64_kib_and_no_more(self) -> None:
        def padded(size: int) -> bytes:
            return (MODELS + b"X: %s\r\n" % (b"x" * 4000) * 16 + b"Y: ").ljust(size - 4, b"y") + b"\r\n\r\n"

        with self.scripted([]) as served:
            self.assertEqual([exchange(served, padded((64 << 10) + more))[0] for more in (0, 1)], [200, 400])

    def test_what_is_not_http_gets_an_error_in_json(self) -> None:
        with self.scripted([]) as served:
            for request in (b"Hello there\r\n\r\n", POST + b"Transfer-Encoding: chunked\r\n\r\nmany\r\n"):
                status, body = exchange(served, request)
                self.assertEqual((status, json.loads(body)["error"]["type"]), (400, "invalid_request_error"))

    def test_silent_and_slow_clients_are_dropped_and_hold_up_nobody(self) -> None:
        with self.scripted(["ok", END]) as served:
            start = time.monotonic()
            with served.connect() as silent, served.connect() as stalled, served.connect() as slow:
                stalled.sendall(POST + b"Content-Length: 100\r\n\r\n{")
                slow.sendall(MODELS + b"X: ")
                self.assertEqual(served.chat().choices[0].message.content, "ok")
                ended: dict[socket.socket, float] = {}
                while len(ended) < 3 and time.monotonic() - start < 60:
                    slow.sendall(b"x")
                    ready, _, _ = select(list({silent, stalled, slow} - ended.keys()), [], [], 1)
                    ended |= dict.fromkeys(ready, time.monotonic() - start)
                self.assertEqual([ended[each] // 10 for each in (silent, stalled, slow)], [1, 1, 3])
                self.assertEqual(silent.recv(100), b"")
                self.assertIn(b" 400 ", stalled.recv(100))
                self.assertIn(b" 400 ", slow.recv(100))

    def test_it_ends_at_once_though_clients_are_silent(self) -> None:
        with self.scripted([]) as served, served.connect(), served.connect() as begun:
            begun.sendall(POST)
            served.client.models.list()
            served.process.terminate()
            self.assertEqual(served.process.wait(timeout=5), 0)
