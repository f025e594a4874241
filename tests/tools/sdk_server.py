"""sdk_server.py [json|sse|old] is a server on the official SDK, 1.x or 2.x. With an argument, it listens on a free port
of the loopback and prints its URL. It then answers in plain JSON, in event streams, or by the old HTTP+SSE transport.
"""

import importlib
import socket
import sys
from importlib.metadata import version
from typing import Annotated, Any

import uvicorn
from pydantic import Field

IS_NEW = not version("mcp").startswith("1.")
sdk = importlib.import_module("mcp.server.mcpserver" if IS_NEW else "mcp.server.fastmcp")
Context: Any = sdk.Context
form = sys.argv[1] if len(sys.argv) > 1 else None
settings = {"json_response": form == "json"}
server = sdk.MCPServer("sample") if IS_NEW else sdk.FastMCP("sample", **settings)


def add(second: int, first: int) -> int:
    """Adds two numbers"""
    return first + second


def weather(city: Annotated[str, Field(json_schema_extra={"x-mcp-header": "City"})]) -> dict[str, str]:
    return {"city": city, "sky": "clear"}


async def revision(context: Context) -> str:
    await context.report_progress(1, 2, "Halfway")
    return str(context.request_context.protocol_version if IS_NEW else context.session.client_params.protocolVersion)


for tool in (add, weather, revision):
    server.add_tool(tool)

if form is None:
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", 0))
    app = server.sse_app() if form == "old" else server.streamable_http_app(**(settings if IS_NEW else {}))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/{'sse' if form == 'old' else 'mcp'}", flush=True)
    uvicorn.Server(uvicorn.Config(app)).run([listener])
