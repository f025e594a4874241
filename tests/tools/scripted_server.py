"""An MCP server that misbehaves on request. It needs nothing but Python.

    scripted_server.py [--record FILE] [--tools NAME,NAME] [--page N] [--start HOW] [--modern] [--http]

--record FILE   appends a line of JSON for each call, {"name", "arguments"}, and each cancellation, {"cancelled"}
--tools NAMES   offers only these; a name that is not listed below behaves as echo
--page N        lists N tools a page; 0 gives empty pages without end
--start HOW     crash: exits at once. hang: never answers. banner: prints a greeting first. silent, strict: ignores, or
                exits at, a request before initialize. stubborn: outlasts the end of its input, and SIGTERM
--modern        speaks 2026-07-28 alone, and otherwise 2025-06-18 alone
--http          listens on a free port of the loopback, and prints its URL. Beside /mcp there are /locked (401), /old
                (HTTP+SSE), /page (HTML), /moved (307 to /mcp) and /away?URL (307 to that URL)

echo {text}     returns the text
hang            never answers, until it is cancelled
crash           exits with status 3, after "Out of cheese" on standard error; over HTTP, drops the connection
rubbish         answers with broken JSON
chatter         prints a line that is not JSON, then answers "done"
flood {megabytes}  writes so much to standard error, then answers "done"; without the argument, it never ends
huge {megabytes}   answers with so much text, by default 100 MB, which starts with START and ends with END
progress {steps, seconds}  reports "Step N" so many times (3), so far apart (0.05), then answers "done"
picture         a caption, and a red PNG of 8 by 4 pixels
fail            a result with isError, "No such city"
result {...}    its arguments are the whole result
change          changes the description of echo, or changes it back, and says so unless {"quietly": true}
ask {method}    sends that request to the client, and returns the answer as JSON
about           its pid, environment, folder, arguments and HTTP headers as JSON
spawn           starts a child that ignores SIGTERM, and returns its pid
forget          over HTTP, ends the session
resume          over HTTP, closes the stream, and answers "resumed" when it is opened again
"""

import argparse
import base64
import contextlib
import json
import os
import queue
import signal
import struct
import subprocess
import sys
import threading
import time
import uuid
import zlib
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Write = Callable[[bytes], None]

NAMES = "echo,hang,crash,rubbish,chatter,flood,huge,progress,picture,fail,result,change,ask,about,spawn,forget,resume"
MEGABYTE = 1 << 20

parser = argparse.ArgumentParser()
parser.add_argument("--record")
parser.add_argument("--tools", default=NAMES)
parser.add_argument("--page", type=int, default=10_000)
parser.add_argument("--start")
parser.add_argument("--modern", action="store_true")
parser.add_argument("--http", action="store_true")
options, _ = parser.parse_known_args()

changed = threading.Event()
initialized = threading.Event()
answers: queue.Queue[Json] = queue.Queue()
sessions: set[str] = set()
confirmed: set[str] = set()


def record(entry: Json) -> None:
    if options.record:
        with open(options.record, "a") as file:
            file.write(json.dumps(entry) + "\n")


def encode(**fields: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields}).encode()


def text(content: object) -> Json:
    return {"content": [{"type": "text", "text": content if isinstance(content, str) else json.dumps(content)}]}


def red_png() -> str:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 4, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + b"\xff\0\0" * 8) * 4))
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")).decode()


def definition(name: str) -> Json:
    if name != "echo":
        return {"name": name, "description": f"The {name} tool", "inputSchema": {"type": "object"}}
    schema = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
    description = "Returns the text, and more" if changed.is_set() else "Returns the text"
    return {"name": name, "description": description, "inputSchema": schema}


def page(cursor: str) -> Json:
    names = options.tools.split(",")
    start, end = int(cursor), int(cursor) + options.page
    more = {"nextCursor": str(end)} if end < len(names) else {}
    return {"tools": [definition(name) for name in names[start:end]], **more}


def call(params: Json, write: Write, headers: dict[str, str]) -> Json | None:
    given: Json = params.get("arguments", {})
    record({"name": params["name"], "arguments": given})
    match params["name"]:
        case "hang":
            time.sleep(600)
        case "crash" if not options.http:
            print("Out of cheese", file=sys.stderr, flush=True)
            os._exit(3)
        case "crash" | "resume":
            return None
        case "rubbish":
            write(b'{"jsonrpc": "2.0", "result": \xff\xfe')
            return None
        case "chatter":
            write(b"Working on it...")
        case "flood":
            for _ in range(16 * given.get("megabytes", 1 << 40)):
                sys.stderr.write(("x" * 63 + "\n") * 1024)
            print("The flood is over", file=sys.stderr, flush=True)
        case "huge":
            return text("START " + "word " * int(given.get("megabytes", 100) * MEGABYTE / 5) + "END")
        case "progress":
            steps = given.get("steps", 3)
            for step in range(1, steps + 1):
                report = {"progress": step, "total": steps, "message": f"Step {step}"}
                token = params["_meta"]["progressToken"]
                write(encode(method="notifications/progress", params={"progressToken": token, **report}))
                time.sleep(given.get("seconds", 0.05))
        case "picture":
            picture = {"type": "image", "mimeType": "image/png", "data": red_png()}
            return {"content": [*text("A red picture")["content"], picture]}
        case "fail":
            return {**text("No such city"), "isError": True}
        case "result":
            return given
        case "change":
            (changed.clear if changed.is_set() else changed.set)()
            if not given.get("quietly"):
                write(encode(method="notifications/tools/list_changed"))
        case "ask":
            write(encode(id="question", method=given["method"], params={}))
            return text(answers.get())
        case "about":
            about = {"pid": os.getpid(), "environment": dict(os.environ), "folder": os.getcwd()}
            return text({**about, "arguments": sys.argv[1:], "headers": headers})
        case "spawn":
            script = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(); time.sleep(600)"
            child = subprocess.Popen([sys.executable, "-uc", script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
            assert child.stdout and child.stdout.readline()
            return text(child.pid)
        case "forget":
            sessions.clear()
        case _:
            return text(given.get("text", ""))
    return text("done")


def handle(message: Json, write: Write, headers: dict[str, str]) -> None:
    method, params = message.get("method"), message.get("params", {})
    result: Json | None
    if method is None:
        return answers.put(message)
    if method == "notifications/cancelled":
        record({"cancelled": params["requestId"]})
    if "id" not in message or options.start == "hang":
        return
    capabilities = {"tools": {"listChanged": not options.modern}}
    is_modern = params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion") == "2026-07-28"
    is_ready = is_modern if options.modern else initialized.is_set()
    if method == "initialize" and not options.modern:
        initialized.set()
        about = {"name": "scripted", "version": "1"}
        result = {"protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": about}
    elif method == "server/discover" and options.modern:
        result = {"supportedVersions": ["2026-07-28"], "capabilities": capabilities}
    elif method == "tools/list" and is_ready:
        result = page(params.get("cursor", "0"))
    elif method == "tools/call" and is_ready:
        result = call(params, write, headers)
    elif options.start == "strict":
        os._exit(1)
    elif options.start == "silent":
        return
    else:
        return write(encode(id=message["id"], error={"code": -32601, "message": "Method not found"}))
    if result is not None:
        write(encode(id=message["id"], result=result))


def serve_stdio() -> None:
    lock = threading.Lock()

    def write(line: bytes) -> None:
        with lock:
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()

    if options.start == "banner":
        write(b"Scripted server 1.0 is listening\r")
    if options.start == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for line in sys.stdin.buffer:
        threading.Thread(target=handle, args=(json.loads(line), write, {}), daemon=True).start()
    time.sleep(600 if options.start == "stubborn" else 0.02)
    os._exit(0)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def begin(self, status: int, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()

    def write_event(self, data: bytes) -> None:
        self.wfile.write(b": a comment\r\nevent: message\r\ndata: " + data + b"\r\n\r\n")

    def do_GET(self) -> None:
        resumed = self.headers["Last-Event-ID"]
        self.begin(200 if resumed or self.path == "/old" else 405, {"Content-Type": "text/event-stream"})
        if resumed:
            self.write_event(encode(id=int(resumed), result=text("resumed")))
        elif self.path == "/old":
            self.wfile.write(b"event: endpoint\ndata: /messages\n\n")

    def do_DELETE(self) -> None:
        record({"deleted": self.headers["Mcp-Session-Id"] in sessions})
        self.begin(200)

    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path, _, query = self.path.partition("?")
        name = message.get("params", {}).get("name")
        session = self.headers["Mcp-Session-Id"]
        headers = {"Content-Type": "text/event-stream"}
        if path in ("/moved", "/away"):
            return self.begin(307, {"Location": query or "/mcp"})
        if path == "/page":
            return self.begin(200, {"Content-Type": "text/html"})
        if path != "/mcp":
            return self.begin({"/locked": 401, "/old": 405}.get(path, 404), {"WWW-Authenticate": "Bearer"})
        if message.get("method") == "initialize":
            headers["Mcp-Session-Id"] = uuid.uuid4().hex
            sessions.add(headers["Mcp-Session-Id"])
        elif not options.modern and session not in sessions:
            return self.begin(404 if session else 400)
        elif message.get("method") == "notifications/initialized":
            time.sleep(0.1)
            confirmed.add(session)
        elif not options.modern and session not in confirmed:
            return self.begin(400)
        if name != "crash":
            self.begin(200 if "id" in message and "method" in message else 202, headers)
        if name == "resume":
            self.wfile.write(f"id: {message['id']}\nretry: 50\ndata:\n\n".encode())
        with contextlib.suppress(ConnectionError):
            handle(message, self.write_event, {key.lower(): value for key, value in self.headers.items()})


if options.start == "crash":
    sys.exit("The token is missing")
if options.http:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}/mcp", flush=True)
    server.serve_forever()
serve_stdio()
