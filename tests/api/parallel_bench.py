"""Times one client and four on parlor-cli serve, and four on llama-server, taking turns.

Usage: PARLOR_CLI=... parallel_bench.py MODEL LLAMA_SERVER THREADS ROUNDS PROMPT_TOKENS REPLY_TOKENS
"""

import json
import random
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from serving import Served

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
RANDOM = random.Random(1)


def tokens_a_second(port: int, clients: int, prompt_tokens: int, reply_tokens: int) -> float:
    """Of all the replies, over the time from the first request to the last reply, so that it counts the prompts."""

    def ask(prompt: list[int]) -> None:
        body = {"prompt": prompt, "max_tokens": reply_tokens, "ignore_eos": True, "temperature": 0}
        request = urllib.request.Request(f"http://127.0.0.1:{port}/v1/completions", json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        assert json.load(DIRECT.open(request))["usage"]["completion_tokens"] == reply_tokens

    prompts = [RANDOM.sample(range(1000, 30_000), prompt_tokens) for _ in range(clients)]
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(ask, prompts))
    return clients * reply_tokens / (time.perf_counter() - start)


def main() -> None:
    model, llama_server, threads = sys.argv[1:4]
    rounds, *sizes = map(int, sys.argv[4:])
    with socket.create_server(("127.0.0.1", 0)) as free:
        peer_port = free.getsockname()[1]
    command = [llama_server, "-m", model, "-t", threads, "-np", "4", "-c", "8192", "--port", str(peer_port)]
    peer = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with Served(Path(model), "--threads", threads, "--speculate", "off") as served:
            while peer.poll() is None:
                with suppress(OSError):
                    DIRECT.open(f"http://127.0.0.1:{peer_port}/health")
                    break
                time.sleep(0.2)
            runs = {"Parlor, one": (served.port, 1), "Parlor, four": (served.port, 4)}
            runs |= {"llama-server, one": (peer_port, 1), "llama-server, four": (peer_port, 4)}
            for port, clients in runs.values():
                tokens_a_second(port, clients, 8, 4)
            speeds = [{name: tokens_a_second(*run, *sizes) for name, run in runs.items()} for _ in range(rounds)]
    finally:
        peer.terminate()
        peer.wait()
    for name in runs:
        ratios = sorted(each["Parlor, four"] / each[name] for each in speeds)
        speed = statistics.median(each[name] for each in speeds)
        print(f"{name}: {speed:.1f} tokens/s. Parlor's four get {statistics.median(ratios):.2f} times that", end=" ")
        print(f"({ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
