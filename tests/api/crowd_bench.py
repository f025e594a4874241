"""Has 32 clients use every dialect, some leaving and some sending rubbish, and watches the server's memory.

Usage: PARLOR_CLI=... crowd_bench.py MODEL EMBEDDING_MODEL SECONDS [OPTION OF parlor-cli serve...]
"""

import json
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from serving import CHAT, Json, Served, read_to_end

WORDS = ["tide", "gull", "harbour", "rope", "lamp", "stone", "north", "é", "東京", "🎄"]
RUBBISH: list[Any] = [None, -1, 1e99, "", "x" * 1000, [], [[]], {}, [{"type": 1}], {"type": "x"}, True, "\ud83c"]
TOOL = {"name": "note", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}


def some_request(rng: random.Random) -> tuple[str, Json]:
    text = " ".join(rng.choices(WORDS, k=rng.randint(1, 40)))
    messages = [{"role": "user", "content": text}]
    usual = {"max_tokens": rng.randint(1, 24), "stream": rng.random() < 0.5}
    requests: list[tuple[str, Json]] = [
        (CHAT, {"messages": messages, "n": rng.randint(1, 2), "logprobs": True}),
        (CHAT, {"messages": messages, "tools": [{"function": TOOL}], "tool_choice": "required"}),
        ("/v1/completions", {"prompt": [text, text[::-1]], "echo": True, "logprobs": 2}),
        ("/v1/responses", {"input": messages, "text": {"format": {"type": "json_object"}}}),
        ("/v1/messages", {"messages": messages, "system": "Be brief."}),
        ("/v1/messages/count_tokens", {"messages": messages}),
        ("/api/chat", {"messages": messages}),
        ("/api/generate", {"prompt": text}),
        ("/v1/embeddings", {"input": [text] * 3}),
        ("/tokenize", {"content": text}),
    ]
    path, body = rng.choice(requests)
    return path, {**body, **usual}


def spoilt(value: Any, rng: random.Random) -> Any:
    """With rubbish in place of one of its values."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key: Any = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        value[key] = spoilt(value[key], rng)
        return value
    return rng.choice(RUBBISH)


def visit(served: Served, rng: random.Random) -> str:
    path, body = some_request(rng)
    manner = rng.choices(["sound", "leaves", "spoilt", "cut", "noise"], [5, 2, 2, 1, 1])[0]
    if manner == "leaves":
        with served.begin({**body, "max_tokens": 2000, "ignore_eos": True}, path):
            time.sleep(rng.random() * 8)
        return "left"
    if manner == "noise":
        with served.connect() as connection:
            connection.sendall(rng.randbytes(2000) + b"\r\n\r\n")
            return f"rubbish: {read_to_end(connection).split()[1].decode()}"
    # The limit stays, or a reply could take minutes.
    key = rng.choice(list(body))
    text = json.dumps({**body, key: spoilt(body[key], rng), "max_completion_tokens": 8} if manner == "spoilt" else body)
    response, answer = served.send("POST", path, text[: rng.randrange(len(text))] if manner == "cut" else text)
    failed = response.status == 200 and b'"error":{' in answer
    return f"{'sound' if manner == 'sound' else 'rubbish'}: {'failed in its stream' if failed else response.status}"


def main() -> None:
    model, embedder, seconds, *options = sys.argv[1:]
    end = time.monotonic() + int(seconds)

    def keep_visiting(seed: int) -> Counter[str]:
        rng = random.Random(seed)
        return Counter(visit(served, rng) for _ in iter(lambda: time.monotonic() < end, False))

    with Served(Path(model), "--embedding-model", embedder, *options) as served, ThreadPoolExecutor(32) as clients:
        outcomes = clients.map(keep_visiting, range(32))
        while time.monotonic() < end:
            samples = []
            for _ in range(60):
                time.sleep(int(seconds) / 600)
                samples.append(served.resident_bytes() >> 20)
            print(f"{min(samples)} to {max(samples)} MiB, {sum(samples) // 60} on average", flush=True)
        for outcome, count in sorted(sum(outcomes, Counter[str]()).items()):
            print(f"{outcome}, {count} times")


if __name__ == "__main__":
    main()
