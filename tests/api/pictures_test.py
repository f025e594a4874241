"""Pictures, in each dialect."""

import base64
import json
import random
import socket
import struct
import zlib
from typing import Any

import openai
from scripted_model import END
from serving import DATA, ApiTest, Served

MODEL = DATA / "sighted" / "qwen3_vl"


def about(picture: str | bytes, text: str = "What is this?", **more: str) -> dict[str, Any]:
    url = picture if isinstance(picture, str) else "data:image/png;base64," + base64.b64encode(picture).decode()
    parts = [{"type": "image_url", "image_url": {"url": url, **more}}, {"type": "text", "text": text}]
    return {"messages": [{"role": "user", "content": parts}], "max_tokens": 2}


def sample(name: str) -> bytes:
    return (DATA / "pictures" / name).read_bytes()


def noisy_png(width: int, height: int) -> bytes:
    """Of grey pixels, which do not compress."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    noise = random.Random(1)
    rows = b"".join(b"\0" + noise.randbytes(width) for _ in range(height))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows, 0)) + chunk(b"IEND", b"")


class Pictures(ApiTest):
    def test_a_picture_has_transformers_tokens_and_is_cached_by_its_content(self) -> None:
        expected = len(json.loads((MODEL / "chats.json").read_text())[0]["tokens"])
        with Served(MODEL) as served:
            self.assertEqual(served.chat(**about(sample("wide.png"))).usage.prompt_tokens, expected)
            again = served.chat(**about(sample("wide.png"))).usage
            self.assertEqual(again.prompt_tokens_details.cached_tokens, expected - 1)
            other = served.chat(**about(sample("other_wide.png"))).usage
            self.assertLess(other.prompt_tokens_details.cached_tokens, 10)

    def test_each_dialect_makes_the_same_prompt_of_a_picture(self) -> None:
        expected = len(json.loads((MODEL / "chats.json").read_text())[0]["tokens"])
        data = base64.b64encode(sample("wide.png")).decode()
        text = "What is this?"
        items = [
            {"type": "input_image", "image_url": f"data:image/png;base64,{data}"},
            {"type": "input_text", "text": text},
        ]
        source = {"type": "base64", "media_type": "image/png", "data": data}
        blocks = [{"type": "image", "source": source}, {"type": "text", "text": text}]
        with Served(MODEL) as served:
            served.chat(**about(sample("wide.png")))
            for path, body in (
                ("/v1/responses", {"input": [{"role": "user", "content": items}]}),
                ("/v1/messages", {"messages": [{"role": "user", "content": blocks}]}),
                ("/api/chat", {"messages": [{"role": "user", "content": text, "images": [data]}]}),
                ("/api/generate", {"prompt": text, "images": [data]}),
            ):
                before = served.metric("prompt_tokens_cached_total")
                served.json(path, {**body, "max_tokens": 1, "stream": False})
                self.assertEqual(served.metric("prompt_tokens_cached_total") - before, expected - 1, path)
                # A large one counts against the limit on pictures, and not that on text.
                large = json.dumps({**body, "max_tokens": 1, "stream": False})
                large = large.replace(data, base64.b64encode(sample("wide.png") + bytes(4 << 20)).decode())
                self.assertEqual(served.send("POST", path, large)[0].status, 200, path)

    def test_a_photo_of_twelve_megapixels_is_answered(self) -> None:
        with Served(MODEL) as served:
            reply = served.chat(**about(noisy_png(4000, 3000), detail="low"))
            self.assertTrue(480 < reply.usage.prompt_tokens < 560)

    def test_pictures_make_no_room_for_text(self) -> None:
        with Served(MODEL) as served, self.assertRaises(openai.APIStatusError) as caught:
            served.chat(**about(sample("wide.png"), "a" * (5 << 20)))
        self.assertEqual(caught.exception.code, "request_too_large")

    def test_no_address_is_fetched_and_no_path_read(self) -> None:
        with Served(MODEL) as served, socket.create_server(("127.0.0.1", 0)) as own:
            path = DATA / "pictures" / "wide.png"
            for url in (f"http://127.0.0.1:{own.getsockname()[1]}/a.png", str(path), path.as_uri()):
                self.assertIn("fetches no address", self.refusal(served, **about(url)).message)
            own.setblocking(False)
            self.assertRaises(BlockingIOError, own.accept)

    def test_a_damaged_picture_is_the_clients_fault(self) -> None:
        with Served(MODEL) as served:
            error = self.refusal(served, **about(sample("large.png")[:300]))
            self.assertEqual((error.status_code, error.code), (400, "invalid_image"))

    def test_a_model_that_cannot_see_says_so(self) -> None:
        with self.scripted(["ok", END]) as served:
            self.assertIn("cannot see pictures", self.refusal(served, **about(sample("wide.png"))).message)
